"""Precision over all thresholds, where positives have another share."""

from functools import cached_property
from typing import Any

import numpy as np

from fourfold.blocks import BLOCK
from fourfold.counting.ranking import Ranking
from fourfold.counting.score_counts import Effects, sweep_of
from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.base_rates import class_factors, gradient_before_moving, moved_sweep
from fourfold.formulas.ranking import Sweep, average_precision, average_precision_gradient, precision_shifts
from fourfold.intervals.rankings import effects_on_precision, unseen_in_precision
from fourfold.intervals.sample import Spread
from fourfold.intervals.three_moment import Moments
from fourfold.intervals.unseen import Unseen, effect_sums
from fourfold.statistics.ranking_statistics import RankingStatistic
from fourfold.wording import equation, exact, figure


class MovedAveragePrecisionStatistic(RankingStatistic):
    metric = average_precision
    stratified = True
    streamed = False

    def __init__(self, ranking: Ranking, prevalence: float) -> None:
        self.ranking, self.prevalence = ranking, prevalence
        self.value = min(float(sum(ranking.map_positives(self._of))), 1.0)
        self.band_sizes: Array | None = None

    @cached_property
    def _in_bands(self) -> "MovedAveragePrecisionStatistic | None":
        """A ladder takes many intervals, and the slopes change slowly down a long ranking."""
        counts = self.ranking.counts
        if len(counts.scores) <= BLOCK or counts.membership is not None:
            return None
        bands, sizes = counts.in_bands
        banded = MovedAveragePrecisionStatistic(bands, self.prevalence)
        banded.band_sizes = np.tile(sizes, 2)
        return banded

    @cached_property
    def moments_of_rows(self) -> Moments:
        if self._in_bands is None:
            return super().moments_of_rows
        return self._in_bands.moments_of_rows._replace(value=self.value)

    @cached_property
    def spread(self) -> Spread:
        return super().spread if self._in_bands is None else self._in_bands.spread

    def _of(self, sweep: Sweep) -> Any:
        return average_precision(moved_sweep(sweep, self.prevalence))

    def at(self, counts: Array) -> Array:
        return np.asarray(self._of(sweep_of(counts)))

    @np.errstate(all="ignore")
    def gradient(self) -> Array:
        counts = self.ranking.counts
        slopes = average_precision_gradient(moved_sweep(counts.sweep, self.prevalence), self.value)
        return gradient_before_moving(
            np.concatenate(slopes), self.sample.totals, counts.in_class[0], self.prevalence
        )

    def unseen_among(self, effects: Effects) -> Unseen:
        counts = effects.counts
        weights = effects.weights * class_factors(counts.weights.totals, counts.in_class[0], self.prevalence)
        values = effects_on_precision(moved_sweep(counts.sweep, self.prevalence), effects.values, weights)
        return Unseen.typical(
            effect_sums(values, self.band_sizes if effects.cells is None else effects.cells)
        )

    @cached_property
    def unseen(self) -> Unseen:
        share = self.top_positive / self.ranking.counts.sweep.all_positives
        return unseen_in_precision(super().unseen, self.value, share)

    @property
    def bias(self) -> float:
        sweep = moved_sweep(self.ranking.counts.sweep, self.prevalence)
        weights = self.sample.row_weights[: len(sweep.tp)] / self.ranking.counts.sweep.all_positives
        return float(dot(precision_shifts(sweep)[1], weights))

    def working(self) -> list[str]:
        share, rest = exact(self.prevalence), f"(1 - {exact(self.prevalence)})"
        return [
            "By Bayes' rule, at each threshold:",
            f"  precision = {share} * recall / ({share} * recall + {rest} * fpr)",
            *equation(self.metric.name, self.metric.text, figure(self.value)),
        ]
