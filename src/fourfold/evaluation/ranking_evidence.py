"""The statistics of a ranking, and the interval that each gets."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from math import nan
from typing import Any

import numpy as np

from fourfold.counting.packed_scores import PackedScores
from fourfold.counting.ranking import Ranking
from fourfold.counting.score_counts import sweep_of
from fourfold.evaluation.table_working import equation
from fourfold.evaluation.wording import amount, exact, figure
from fourfold.formulas import ranking as formulas
from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.metric import Metric
from fourfold.formulas.ranking import Sweep
from fourfold.intervals.closed_forms import newcombe_variance, score_interval, wald
from fourfold.intervals.evidence import Evidence
from fourfold.intervals.interval import Interval, Request
from fourfold.intervals.sample import Clusters, Sample, Spread, bessel


class RankingEvidence(Evidence):
    """A fraction whose numerator is a sum (or the largest) over stretches of the sweep."""

    combine: Any = sum
    stratified = True
    """The statistic does not depend on the prevalence, so each class is resampled on its own."""

    def __init__(self, ranking: Ranking) -> None:
        self.ranking = ranking
        parts = ranking.map_sweeps(self.metric.formula)
        self.numerator, self.denominator = self.combine([part[0] for part in parts]), parts[0][1]
        # With sampling weights, rounding can carry a perfect score a hair past 1.
        self.value = min(float(self.numerator / self.denominator), 1.0) if self.denominator else nan

    def slopes(self, sweep: Sweep) -> tuple[Array, Array]:
        return _GRADIENTS[self.metric](sweep, self.value)

    @cached_property
    def sample(self) -> Sample:
        counts = self.ranking.counts
        strata = np.arange(2, dtype=np.uint8).repeat(len(counts.scores)) if self.stratified else None
        rows = counts.membership
        clusters = rows and Clusters.of(rows.cluster.codes, rows.cell, rows.weights.totals)
        return Sample(counts.weights.totals, counts.weights.squares, strata, clusters)

    @property
    def freedom(self) -> float | None:
        return None if isinstance(self.ranking, PackedScores) else self.sample.freedom

    @np.errstate(all="ignore")
    def statistic(self, counts: Array) -> Array:
        return np.asarray(self.metric(sweep_of(counts)))

    @np.errstate(all="ignore")
    def gradient(self) -> Array:
        return np.concatenate(self.slopes(self.ranking.counts.sweep))

    @cached_property
    def class_sizes(self) -> tuple[float, float]:
        """The effective numbers of positives and negatives."""
        if isinstance(self.ranking, PackedScores):
            return self.ranking.class_rows
        positive = np.arange(len(self.sample.totals)) < len(self.ranking.scores)
        with np.errstate(invalid="ignore"):
            return self.sample.effective_size(positive * 1.0), self.sample.effective_size(~positive * 1.0)

    def _score_interval(self, model: Callable[[float], float], request: Request, method: str) -> Interval:
        return score_interval(self.value, model, self.spread, self.bounds, request, method, self.freedom)


class AucEvidence(RankingEvidence):
    metric = formulas.auc

    @cached_property
    def spread(self) -> Spread:
        if not isinstance(self.ranking, PackedScores):
            return self.sample.spread(self.gradient())

        def moments(sweep: Sweep) -> list[float]:
            # A placement needs only its own stretch, so DeLong's variance streams like the value.
            squares = fourths = 0.0
            for rows, size, slope in zip(sweep[:2], self.class_sizes, self.slopes(sweep), strict=True):
                slope *= slope
                terms = rows * slope
                squares += terms.sum() * bessel(size)
                fourths += dot(terms, slope) * bessel(size)
            return [squares, fourths]

        return Spread.of(*np.sum(self.ranking.map_sweeps(moments), axis=0))

    def default(self, request: Request) -> Interval:
        return self._score_interval(
            lambda auc: newcombe_variance(auc, *self.class_sizes), request, "Newcombe score"
        )

    def classical(self, request: Request) -> Interval:
        return wald(self.value, self.se, request, "DeLong").within(*self.bounds)

    def working(self) -> list[str]:
        tied = sum(self.ranking.map_sweeps(formulas.tied_pairs))
        positives, negatives = self.ranking.map_sweeps(lambda sweep: sweep[4:])[0]
        filled = f"({amount(self.numerator - tied / 2)} + {amount(tied)} / 2) / {amount(self.denominator)}"
        return [
            "AUC is the chance that a random positive outranks a random negative.",
            f"pairs = {amount(positives)} positives * {amount(negatives)} negatives = "
            f"{amount(self.denominator)}",
            *equation("auc", self.metric.text, filled, figure(self.value)),
        ]


class AveragePrecisionEvidence(RankingEvidence):
    metric = formulas.average_precision
    stratified = False

    def default(self, request: Request) -> Interval:
        return self._score_interval(lambda value: value * (1 - value) / self.class_sizes[0], request, "score")

    @np.errstate(all="ignore")
    def working(self) -> list[str]:
        counts = self.ranking.counts
        sweep, rises = counts.sweep, np.flatnonzero(counts.sweep.positives)
        steps = [
            f"  score >= {exact(counts.scores[at])}: "
            f"{amount(sweep.tp[at])} / {amount(sweep.tp[at] + sweep.fp[at])}"
            f" * {amount(sweep.positives[at])} / {amount(self.denominator)}"
            for at in rises[:5]
        ]
        more = [f"  and {len(rises) - 5:,} more thresholds at which recall rises"] * (len(rises) > 5)
        total = f"{figure(self.numerator)} / {amount(self.denominator)}"
        return [
            f"average_precision = {self.metric.text}",
            *steps,
            *more,
            *equation("average_precision", total, figure(self.value)),
        ]


class KsEvidence(RankingEvidence):
    metric = formulas.ks
    combine = max

    def default(self, request: Request) -> Interval:
        scarcity = sum(1 / size for size in self.class_sizes)
        interval = self._score_interval(lambda gap: (1 - gap**2) / 4 * scarcity, request, "score")
        # The largest of many gaps overstates the true one.
        return replace(interval, approximate=True)

    def working(self) -> list[str]:
        counts = self.ranking.counts
        sweep = counts.sweep
        at = abs(formulas.rate_gaps(sweep)).argmax()
        rates = (
            f"{amount(hits[at])} / {amount(size)}" for hits, size in zip(sweep[2:4], sweep[4:], strict=True)
        )
        filled = "|{} - {}|, at score >= {}".format(*rates, exact(counts.scores[at]))
        return equation("ks", self.metric.text, filled, figure(self.value))


_GRADIENTS: dict[Metric, Callable[[Sweep, float], tuple[Array, Array]]] = {
    formulas.auc: formulas.auc_gradient,
    formulas.average_precision: formulas.average_precision_gradient,
    formulas.ks: formulas.ks_gradient,
}
