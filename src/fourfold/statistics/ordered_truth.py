"""Obuchowski's index, with the size of each stage held fixed as that of each class is for an AUC."""

from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from fourfold.counting.units import sample_of
from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.ordered_truth import obuchowski, pairs_in_order
from fourfold.formulas.ranking import Sweep, auc
from fourfold.inputs.numbers import Weights
from fourfold.intervals.closed_forms import wald
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.methods import Method
from fourfold.intervals.rankings import chance_of_tie
from fourfold.intervals.sample import Sample
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.unseen import Unseen, effect_sums
from fourfold.samples.row_cells import cells_in_scores
from fourfold.samples.shared_rows import SharedRows
from fourfold.samples.stage_sample import StageSample
from fourfold.wording import amount, and_more, equation, figure

OBUCHOWSKI = Method(
    "Obuchowski",
    "normal intervals with the variance of DeLong's placements within each stage",
    (obuchowski.citation,),
)
_MOST_PAIRS_SHOWN = 15


class ObuchowskiStatistic(Statistic):
    """Its cells are the distinct scores of each stage that has rows."""

    metric = obuchowski
    stratified = True

    def __init__(self, stages: StageSample) -> None:
        rows, sizes = stages.rows.used, np.array(list(stages.sizes.values()))
        present = np.flatnonzero(sizes) if stages.n else np.zeros(1, np.intp)
        self.stages, self.lower = [stages.stages[at] for at in present], stages.scale.lower
        self.sizes, self.rows = sizes[present], rows.shared
        self.places = (np.cumsum(sizes > 0) - 1).take(stages.places)
        self.scores, self.cells = 1, self.places
        if rows.size:
            ranks = cells_in_scores(rows.scores[0], np.ones(rows.size, dtype=bool))
            self.scores = int(ranks.max()) + 1
            self.cells = self.places * self.scores + ranks
        self.row_weights = rows.weights or Weights.of_ones(rows.size)
        self.weights = self.row_weights.sum_by(self.cells, len(present) * self.scores)
        self.counts = self.weights.totals.reshape(-1, self.scores)
        self.in_order, self.pairs = obuchowski.formula(self.counts)
        # With sampling weights, rounding can carry a perfect score a hair past 1.
        self.value = min(float(self.in_order / self.pairs), 1.0) if len(present) > 1 else np.nan

    @cached_property
    def _strata(self) -> Array:
        """One row shows no variance, so a stage of one row goes with the nearest that has more."""
        several = np.flatnonzero(self.sizes > 1)
        if not len(several):
            return np.zeros(len(self.sizes), np.intp)
        return np.asarray(abs(np.arange(len(self.sizes))[:, None] - several).argmin(axis=1))

    @property
    def shared_rows(self) -> SharedRows:
        return replace(self.rows, strata=self._strata[self.places])

    @cached_property
    def sample(self) -> Sample:
        plain = sample_of(self.weights, self.rows.cluster, self.cells, self.row_weights)
        return replace(plain, strata=self._strata.repeat(self.scores))

    def at(self, counts: Array) -> Array:
        return np.asarray(obuchowski(counts.reshape(*counts.shape[:-1], -1, self.scores)))

    def gradient(self) -> Array:
        return self._gradient

    @cached_property
    @np.errstate(all="ignore")
    def _gradient(self) -> Array:
        right, totals = pairs_in_order(self.counts), self.counts.sum(axis=1)
        usual = dot(self.counts, right) / totals
        # A lone row is measured against the index, as it would always equal its own stage's mean.
        usual = np.where(self.sizes > 1, usual, self.value * (totals.sum() - totals))
        right -= usual[:, None]
        right /= self.pairs
        return right.ravel()

    @cached_property
    def unseen(self) -> Unseen:
        """As for an AUC, a wrong order comes in degrees."""
        return Unseen.typical(effect_sums(self.gradient() * self.sample.row_weights))

    @property
    def coarseness(self) -> float:
        return chance_of_tie(self.weights.rows.reshape(-1, self.scores).sum(axis=0, dtype=float))

    def classical(self, spec: IntervalSpec) -> Interval:
        return wald(self.value, self.se, spec, OBUCHOWSKI).within(*self.bounds)

    def working(self) -> list[str]:
        pairs, totals = list(combinations(range(len(self.stages)), 2)), self.counts.sum(axis=1)
        steps = [
            f"  {self.stages[high]} against {self.stages[low]}: {amount(totals[low] * totals[high])} pairs, "
            f"AUC {figure(auc(Sweep.of(self.counts[high], self.counts[low])))}"
            for low, high in pairs[:_MOST_PAIRS_SHOWN]
        ]
        text = self.metric.text.replace("scores higher", "scores lower") if self.lower else self.metric.text
        filled = f"{amount(self.in_order)} / {amount(self.pairs)}"
        return [
            "It is the mean of the AUCs of all pairs of stages, weighted by their pairs of rows.",
            *steps,
            *and_more(len(pairs) - _MOST_PAIRS_SHOWN, "pairs of stages"),
            *equation(self.metric.name, text, filled, figure(self.value)),
        ]
