"""The statistics of scores that are probabilities, and the interval that each gets."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from math import fsum, inf, isfinite, isinf, nan, sqrt
from typing import Any, TypeVar

import numpy as np

from fourfold.blocks import blocks, in_parallel
from fourfold.counting.packed_scores import PackedScores
from fourfold.counting.ranking import Ranking
from fourfold.formulas import probabilities, recalibration
from fourfold.formulas.arrays import Array
from fourfold.formulas.metric import Metric
from fourfold.formulas.probabilities import Forecasts
from fourfold.intervals import methods
from fourfold.intervals.calibration import (
    COARSENESS_OF_LOSS,
    net_benefit_interval,
    outcome_noise,
    too_few_for_a_line,
    too_rough_for_an_intercept,
    unseen_in_loss,
    with_least_variance,
    with_noise_in_bins,
    worst_surprise,
)
from fourfold.intervals.closed_forms import wald
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.rankings import of_power_sums, power_sums
from fourfold.intervals.sample import Spread
from fourfold.intervals.three_moment import Moments
from fourfold.intervals.unseen import Unseen, unseen_weights_by_score
from fourfold.samples.bands import Bands, banded
from fourfold.statistics.ranking_spreads import Slopes
from fourfold.statistics.ranking_statistics import RankingStatistic
from fourfold.wording import amount, and_more, counted, equation, exact, figure

Result = TypeVar("Result")
# With more distinct scores, the lines of resamples are fitted to pools of them.
_MOST_REFITTED = 2000


class ProbabilityStatistic(RankingStatistic):
    """A statistic of the scores' values, not only of their order."""

    def __init__(self, ranking: Ranking, metric: Metric | None = None, **options: Any) -> None:
        self.ranking, self.options = ranking, options
        self.value = self.evaluate()

    def evaluate(self) -> float:
        parts = self.stream(lambda forecasts: self.metric.formula(forecasts, **self.options))
        self.numerator, self.denominator = np.sum(parts, axis=0)
        with np.errstate(all="ignore"):
            return float(self.numerator / self.denominator)

    def stream(self, work: Callable[[Forecasts], Result]) -> list[Result]:
        return self.ranking.map_forecasts(work)

    @property
    def forecasts(self) -> Forecasts:
        counts = self.ranking.counts
        return Forecasts.of_cells(counts.scores, counts.weights.totals)

    @abstractmethod
    def effects(self, forecasts: Forecasts) -> tuple[Array, Array]:
        """The effect of one more positive, and of one more negative, at each score."""

    def slopes_of_blocks(self) -> Slopes:
        forecasts = self.forecasts

        def slopes_at(at: slice) -> tuple[Array, Array]:
            part = forecasts.stretch(at)
            positive, negative = (
                each if np.isfinite(each.sum()) else np.where(np.isfinite(each) | (rows > 0), each, 0.0)
                for each, rows in zip(self.effects(part), part[1:], strict=True)
            )
            return positive, negative

        return slopes_at

    def at(self, counts: Array) -> Array:
        return np.asarray(self.metric(Forecasts.of_cells(self.ranking.counts.scores, counts), **self.options))

    def stream_moments(self) -> tuple[Spread, Unseen]:
        @np.errstate(all="ignore")
        def powers(forecasts: Forecasts) -> Array:
            sides = zip(forecasts[1:], self.effects(forecasts), strict=True)
            return np.array([power_sums(*side) for side in sides])

        return of_power_sums(np.array(self.stream(powers)), np.ones(2))

    @property
    def exposure(self) -> Array | None:
        return None if self.metric.of_all_rows else super().exposure


class RowMeanStatistic(ProbabilityStatistic):
    """The mean over rows of an amount that depends on the score and the class."""

    @abstractmethod
    def amounts(self, scores: Array) -> tuple[Array, Array]: ...

    def effects(self, forecasts: Forecasts) -> tuple[Array, Array]:
        if_positive, if_negative = self.amounts(forecasts.scores)
        return (if_positive - self.value) / self.denominator, (if_negative - self.value) / self.denominator

    @property
    def coarseness(self) -> float:
        return max(super().coarseness, COARSENESS_OF_LOSS)


class BrierStatistic(RowMeanStatistic):
    metric = probabilities.brier

    def evaluate(self) -> float:
        if not isinstance(self.ranking, PackedScores):
            return super().evaluate()
        self.numerator = fsum(self.ranking.map_rows(lambda *rows: probabilities.squared_error(*rows).sum()))
        self.denominator = float(sum(self.ranking.class_rows))
        return float(self.numerator / self.denominator)

    def amounts(self, scores: Array) -> tuple[Array, Array]:
        return probabilities.squared_errors(scores)

    @cached_property
    def unseen(self) -> Unseen:
        return unseen_in_loss(self.value, 1 - self.value, self.heaviest_row / self.denominator)


class LogLossStatistic(RowMeanStatistic):
    metric = probabilities.log_loss

    def amounts(self, scores: Array) -> tuple[Array, Array]:
        return probabilities.surprises(scores)

    def interval(self, spec: IntervalSpec) -> Interval:
        if isinf(self.value):
            return spec.answer(inf, inf, methods.CERTAIN)
        return super().interval(spec)

    @cached_property
    def unseen(self) -> Unseen:
        share = self.heaviest_row / self.denominator
        return unseen_in_loss(self.value, worst_surprise(super().unseen.rise / share), share)


class NetBenefitStatistic(RowMeanStatistic):
    metric = probabilities.net_benefit

    def amounts(self, scores: Array) -> tuple[Array, Array]:
        return probabilities.benefits(scores, **self.options)

    @cached_property
    def _bands(self) -> Bands:
        return banded(self.ranking, lambda scores: (scores >= self.options["threshold"]).astype(np.intp), 2)

    @cached_property
    def _band_weights(self) -> Array:
        return unseen_weights_by_score(self._bands.sample, self._bands.rows).of_cells

    @cached_property
    def unseen(self) -> Unseen:
        amounts = np.concatenate(self.amounts(np.array([-inf, inf])))
        return Unseen.among((amounts - self.value) * self._band_weights / self.denominator)

    @property
    def coarseness(self) -> float:
        return 1.0

    def default(self, spec: IntervalSpec) -> Interval:
        flagged, threshold = np.array([False, True]), self.options["threshold"]
        return net_benefit_interval(self._bands.sample, flagged, self._band_weights, threshold, spec)

    def working(self) -> list[str]:
        _, tp, _, fp = map(amount, self._bands.sample.totals)
        cut = exact(self.options["threshold"])
        filled = f"({tp} - {fp} * {cut} / (1 - {cut})) / {amount(self.denominator)}"
        return equation(self.metric.name, self.metric.text, filled, figure(self.value))


class ObservedExpectedStatistic(ProbabilityStatistic):
    metric = probabilities.observed_expected

    def effects(self, forecasts: Forecasts) -> tuple[Array, Array]:
        if_negative = -self.value * forecasts.scores / self.denominator
        return if_negative + 1 / self.denominator, if_negative

    def working(self) -> list[str]:
        filled = f"{amount(self.numerator)} / {figure(self.denominator)}"
        return equation(self.metric.name, self.metric.text, filled, figure(self.value))


class EceStatistic(ProbabilityStatistic):
    metric = probabilities.ece

    @np.errstate(all="ignore")
    def evaluate(self) -> float:
        parts = self.stream(lambda f: np.append(probabilities.bin_gaps(f, **self.options), f.total))
        sums = np.sum(parts, axis=0)
        self.gaps, self.denominator = sums[:-1], sums[-1]
        self.numerator = abs(self.gaps).sum()
        return float(self.numerator / self.denominator)

    def effects(self, forecasts: Forecasts) -> tuple[Array, Array]:
        sign = np.copysign(1, self.gaps)[probabilities.bin_of(forecasts.scores, **self.options)]
        if_negative = (-sign * forecasts.scores - self.value) / self.denominator
        return if_negative + sign / self.denominator, if_negative

    def interval(self, spec: IntervalSpec) -> Interval:
        # Noise alone gives every bin a gap, so the estimate runs high.
        return replace(super().interval(spec), approximate=True)

    @cached_property
    def moments(self) -> Moments:
        def noise(f: Forecasts, weights: Array | float = 1.0) -> Array:
            return probabilities.sums_in_bins(f.scores, outcome_noise(f, weights), **self.options)

        if self.has_weights:
            whole, weights = self.forecasts, self.ranking.counts.unseen_weights
            parts = in_parallel(
                lambda at: noise(whole.stretch(at), weights.of_stretch(at)), blocks(len(whole.scores))
            )
        else:
            parts = self.stream(noise)
        variances = np.sum(parts, axis=0) / self.denominator**2
        return with_noise_in_bins(
            super().moments, self.gaps / self.denominator, variances * self.design_effect
        )

    @property
    def is_approximate(self) -> bool:
        return True

    def working(self) -> list[str]:
        edges = self.options["edges"]
        steps = [
            f"  {figure(low, 3)} to {figure(high, 3)}: {figure(gap)}"
            for low, high, gap in zip(edges[:20], edges[1:], self.gaps, strict=False)
        ]
        more = and_more(len(self.gaps) - 20, "bins")
        return ["Observed minus expected positives in each bin:", *steps, *more, *super().working()]


class LineStatistic(ProbabilityStatistic):
    """A coefficient of the logistic regression of the outcome on the log-odds."""

    @property
    def free_slope(self) -> bool:
        return self.metric is recalibration.calibration_slope or self.options["joint"]

    def evaluate(self) -> float:
        self.line, self._terms = recalibration.Line(nan, nan), recalibration.LikelihoodTerms(*[nan] * 6)
        if any(self.ranking.class_rows):
            self.line, self._terms = recalibration.fit_streamed_line(self.stream, self.free_slope)
        return float(self.line[self.metric is recalibration.calibration_slope])

    def at(self, counts: Array) -> Array:
        forecasts = Forecasts.of_cells(self.ranking.counts.scores, counts)
        near = self.line if isfinite(self.value) else None
        if near and counts.ndim > 1 and len(forecasts.scores) > _MOST_REFITTED:
            forecasts = recalibration.in_pools(forecasts, self._pools)
        line = recalibration.fit_line(forecasts, self.free_slope, near)
        return np.asarray(line[self.metric is recalibration.calibration_slope])

    @cached_property
    def _pools(self) -> Array:
        return recalibration.narrow_pools(self.ranking.counts.scores, self.line, self._terms)

    @cached_property
    @np.errstate(all="ignore")
    def _leverage(self) -> recalibration.Line:
        """The effect of a unit residual on the value, by the log-odds of its score."""
        _, _, weight, centre, _, scatter = self._terms
        if self.metric is recalibration.calibration_slope:
            return recalibration.Line(-centre / scatter, 1 / scatter)
        if self.free_slope:
            return recalibration.Line(1 / weight + centre**2 / scatter, -centre / scatter)
        return recalibration.Line(1 / weight, 0.0)

    def effects(self, forecasts: Forecasts) -> tuple[Array, Array]:
        chances, leverage = recalibration.fitted(forecasts, self.line, self._leverage)
        return (1 - chances) * leverage, -chances * leverage

    @property
    def se(self) -> float:
        if not isfinite(self.value):
            return nan
        plain = isinstance(self.ranking, PackedScores) or not (
            self.ranking.membership or self.ranking.weights.sampled
        )
        return sqrt(self._model_variance if plain else self.spread.variance)

    @property
    def _model_variance(self) -> float:
        """The inverse of the information, which is the leverage's own coefficient, for rows of weight 1."""
        return float(self._leverage[self.metric is recalibration.calibration_slope])

    @property
    def _is_weighted(self) -> bool:
        return self.has_design and self.sample.is_weighted

    @cached_property
    def moments_of_rows(self) -> Moments:
        moments = super().moments_of_rows
        if self.free_slope and not self._is_weighted:
            return with_least_variance(moments, self._model_variance * self.heaviest_row)
        return moments

    @cached_property
    def moments(self) -> Moments:
        """A slope's estimate is skewed the other way from its influence values, so theirs is left out."""
        return super().moments._replace(third=0.0) if self.free_slope else super().moments

    @property
    def is_approximate(self) -> bool:
        if not self.free_slope:
            return too_rough_for_an_intercept(self.se, self._is_weighted)
        return too_few_for_a_line(self.class_sizes, self._terms.weight / self.heaviest_row, self._is_weighted)

    def classical(self, spec: IntervalSpec) -> Interval:
        return wald(self.value, self.se, spec, methods.WALD)

    def why_undefined(self) -> str:
        if not any(self.ranking.class_rows):
            return "there are no rows"
        counts = self.ranking.counts
        if wrong := recalibration.sure_and_wrong(Forecasts.of_cells(counts.scores, counts.weights.rows)):
            return f"a probability of exactly 0 or 1 was wrong in {counted(wrong, 'row')}"
        return recalibration.calibration_slope.undefined if self.free_slope else self.metric.undefined

    def working(self) -> list[str]:
        intercept, slope = (figure(float(part)) for part in self.line)
        return [
            "The line is fitted by maximum likelihood"
            + (
                ". Perfect calibration has a = 0, b = 1."
                if self.free_slope
                else ", with its slope held at 1."
            ),
            f"logit(chance of a positive) = {intercept} + {slope} * logit(probability)",
            f"{self.metric.name} = {figure(self.value)}",
        ]


class SlopeStatistic(LineStatistic):
    metric = recalibration.calibration_slope


class InterceptStatistic(LineStatistic):
    metric = recalibration.calibration_intercept
