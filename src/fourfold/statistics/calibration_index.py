"""The gap between a smooth calibration curve and the diagonal, and its interval."""

from dataclasses import replace
from functools import cached_property
from math import nan

import numpy as np

from fourfold.counting.ranking import Ranking
from fourfold.formulas.arrays import Array, sum_by
from fourfold.formulas.probabilities import Forecasts
from fourfold.formulas.smooth_calibration import Lowess, ici
from fourfold.intervals.calibration import outcome_noise, unseen_in_loss, with_least_variance
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.three_moment import Moments
from fourfold.intervals.unseen import Unseen
from fourfold.statistics.ranking_statistics import RankingStatistic
from fourfold.wording import equation, figure, percent

# Beyond this many distinct scores, those in each of as many equal steps are pooled at their mean.
_MOST_SCORES = 10_000


class IciStatistic(RankingStatistic):
    metric = ici
    streamed = False

    def __init__(self, ranking: Ranking, quantile: float | None) -> None:
        self.ranking, self.quantile, self.value = ranking, quantile, nan
        self.rows = sum(ranking.class_rows)
        if not self.rows:
            return
        counts = ranking.counts
        self.scores, self.pool = counts.scores, np.arange(len(counts.scores))
        if len(self.scores) > _MOST_SCORES:
            step = (self.scores[0] - self.scores) / (self.scores[0] - self.scores[-1]) * _MOST_SCORES
            self.pool = (np.diff(step.astype(np.intp), prepend=0) > 0).cumsum()
            rows = counts.sweep.positives + counts.sweep.negatives
            self.scores = np.bincount(self.pool, rows * self.scores) / np.bincount(self.pool, rows)
        self.forecasts = self._pooled(counts.weights.totals)
        self.smoother = Lowess.of(self.forecasts, self.rows)
        self.value = min(float(self.at(counts.weights.totals)), 1.0)

    def _pooled(self, counts: Array) -> Forecasts:
        cells = np.append(self.pool, self.pool + len(self.scores))
        return Forecasts.of_cells(self.scores, sum_by(cells, counts, 2 * len(self.scores)))

    def at(self, counts: Array) -> Array:
        return np.asarray(ici(self._pooled(counts), self.smoother, self.quantile, self.rows))

    def gradient(self) -> Array:
        f, gaps = self.forecasts, self.smoother.gaps(self.forecasts)
        if self.quantile is None:
            influence, own = f.rows / f.total, (abs(gaps) - self.value) / f.total
        else:
            # As if the score at which the gap has this size had been named beforehand.
            influence, own = np.arange(len(gaps)) == abs(abs(gaps) - self.value).argmin(), 0.0
        return np.concatenate(
            [(side + own)[self.pool] for side in self.smoother.effects(f, influence * np.sign(gaps))]
        )

    def interval(self, spec: IntervalSpec) -> Interval:
        # Noise alone takes the curve off the diagonal, so the estimate runs high.
        return replace(super().interval(spec), approximate=True)

    @cached_property
    def unseen(self) -> Unseen:
        """It is as if the gaps were a mean loss: the curve near one row says little of the whole."""
        return unseen_in_loss(self.value, 1 - self.value, self.heaviest_row / self.forecasts.total)

    @cached_property
    def moments(self) -> Moments:
        whole = Forecasts.of_cells(self.ranking.counts.scores, self.sample.totals)
        due = outcome_noise(whole, self.ranking.counts.unseen_weights.of_cells).sum() / whole.total**2
        return with_least_variance(super().moments, due * self.design_effect)

    @property
    def exposure(self) -> None:
        return None

    @property
    def is_approximate(self) -> bool:
        return True

    def working(self) -> list[str]:
        taken = "mean" if self.quantile is None else f"{percent(self.quantile)} quantile"
        return [
            "The observed rate is smoothed by lowess, "
            "each line fitted to the nearest two thirds of the rows.",
            *equation("ici", self.metric.text.replace("mean", taken), figure(self.value)),
        ]
