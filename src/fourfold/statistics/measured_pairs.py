"""The bias, the limits of agreement and the concordance of two raters, joined to their samples."""

from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from math import inf, isfinite, nan, sqrt
from typing import Any

import numpy as np

from fourfold.formulas import measured_pairs
from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.intraclass import in_range_units
from fourfold.formulas.measured_pairs import Differences, Moments, Z
from fourfold.formulas.metric import Metric
from fourfold.formulas.rated_items import slopes_at
from fourfold.intervals import measurements, methods
from fourfold.intervals.closed_forms import wald
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.sample import Sample
from fourfold.intervals.statistic import Statistic
from fourfold.samples.measured_pairs import MeasuredPairs
from fourfold.wording import amount, counted, equation, figure, quoted_apart

# A 95% interval whose standard error is this many times too small covers about 92%.
_NOT_NORMAL = 1.1


class _OfMeans(Statistic):
    """A formula of the means of some features, with one row of them for each cell."""

    def __init__(self, metric: Metric, pairs: MeasuredPairs, sample: Sample, features: Array) -> None:
        self.metric, self.pairs, self._sample, self.features = metric, pairs, sample, features
        self.means = self._means(sample.totals)
        self.value = float(self.of_means(self.means))

    @abstractmethod
    def of_means(self, means: Array) -> Any: ...

    @np.errstate(all="ignore")
    def _means(self, counts: Array) -> Array:
        return np.asarray(counts @ self.features / counts.sum(axis=-1, keepdims=True))

    @property
    def sample(self) -> Sample:
        return self._sample

    def at(self, counts: Array) -> Array:
        return np.asarray(self.of_means(self._means(counts)))

    def gradient(self) -> Array:
        slopes = slopes_at(self.of_means, self.means)
        return np.asarray((self.features - self.means) @ slopes / self.sample.totals.sum())

    @cached_property
    def size(self) -> float:
        """The independent units. Unequal ones count for less."""
        return self.sample.effective_size(np.ones(len(self.features)))


class _OfDifferences(_OfMeans):
    def __init__(self, metric: Metric, pairs: MeasuredPairs) -> None:
        self.subjects = subjects = pairs.subjects
        self.n = float(subjects.rows.sum())
        self.centre = float(np.median(subjects.difference)) if self.n else nan
        centred = subjects.difference - self.centre
        features = measured_pairs.subject_features(centred, subjects.pairs, subjects.squares)
        super().__init__(metric, pairs, subjects.sample, features)

    @np.errstate(all="ignore")
    def _differences(self, means: Array) -> Differences:
        return measured_pairs.differences_of(means, self.centre, self.n)

    def of_means(self, means: Array) -> Any:
        return self.metric(self._differences(means))

    @cached_property
    def differences(self) -> Differences:
        return Differences(*map(float, self._differences(self.means)))

    def gradient(self) -> Array:
        return super().gradient() if self.differences.sd > 0 else np.zeros(len(self.features))

    @property
    def is_repeated(self) -> bool:
        return self.pairs.n > self.n

    @property
    def freedom(self) -> float | None:
        return self.pairs.sample.freedom

    @cached_property
    def plain_se(self) -> float:
        """From the influence function, for a simple random sample of `size` subjects."""
        totals = self.sample.totals
        return sqrt(dot(totals, self.gradient() ** 2) * totals.sum() / self.size)

    @cached_property
    def stretch(self) -> float:
        """The standard error under the weights and strata, over that of a simple random sample."""
        if not self.plain_se > 0:
            return 1.0
        ratio = sqrt(self.spread.variance) / self.plain_se
        return ratio if self.sample.design_strata is not None else max(ratio, 1.0)

    def interval(self, spec: IntervalSpec) -> Interval:
        if not isfinite(self.value) or (self.size > 1 + 1e-9 and self.differences.sd > 0):
            return super().interval(spec)
        return spec.answer(-inf, inf, methods.WHOLE_RANGE.noting("the differences do not vary"))

    def _lead(self) -> list[str]:
        first, second = quoted_apart(self.pairs.names)
        lines = [f"{self.metric.name} = {self.metric.text}", f"A difference is {first} minus {second}."]
        if not self.is_repeated:
            return [*lines, f"There are {counted(self.pairs.n, 'pair')}.", ""]
        pairs = f"{counted(self.pairs.n, 'pair')} of {counted(self.n, 'subject')}"
        return [*lines, f"There are {pairs}. Each subject counts once, with its mean difference.", ""]


class BiasStatistic(_OfDifferences):
    @property
    def se(self) -> float:
        return self.stretch * sqrt(self.differences.between / self.size) if self.n > 1 else nan

    def _test(self, spec: IntervalSpec, method: methods.Method, freedom: float | None) -> Interval:
        from scipy.special import ndtr, stdtr

        ratio = -abs(self.value) / self.se if self.se else -inf if self.value else 0.0
        p_value = 2 * float(ndtr(ratio) if freedom is None else stdtr(freedom, ratio))
        return replace(wald(self.value, self.se, spec, method, freedom), p_value=p_value)

    def default(self, spec: IntervalSpec) -> Interval:
        return self._test(spec, measurements.STUDENT, self.size - 1)

    def classical(self, spec: IntervalSpec) -> Interval:
        if self.is_repeated:
            return self._test(spec, measurements.NORMAL_OF_SUBJECTS, None)
        return self.default(spec)

    def working(self) -> list[str]:
        total = self.sample.totals.sum()
        filled = f"{self.value * total:.6g} / {amount(total)}"
        steps = equation("bias", "sum of the differences / their number", filled, figure(self.value, 6))
        return [*self._lead(), *steps]


class LimitStatistic(_OfDifferences):
    @property
    def _outwards(self) -> int:
        return -1 if self.metric is measured_pairs.lower_limit else 1

    @cached_property
    def _within_freedom(self) -> float:
        return (self.pairs.n - self.n) * self.size / self.n

    @cached_property
    def _normal_se(self) -> float:
        (_, between, within), size = self.differences, self.size
        if not size > 1 or not self.differences.sd > 0:
            return nan
        of_variance = between**2 / (size - 1) + (within**2 / self._within_freedom if within else 0)
        return sqrt(between / size + Z**2 * of_variance / (2 * (between + within)))

    @property
    def se(self) -> float:
        return self.stretch * self._normal_se

    @property
    def is_normal(self) -> bool:
        """The differences show no skew or tails that would make the interval too short."""
        return not self.plain_se > _NOT_NORMAL * self._normal_se

    def interval(self, spec: IntervalSpec) -> Interval:
        if spec.method == "exact" and not self.is_repeated:
            spec = replace(spec, method=None)
        return super().interval(spec)

    def _reaching(self, spec: IntervalSpec, reach: tuple[float, float], method: methods.Method) -> Interval:
        inner, outer = (self._outwards * self.stretch * each for each in reach)
        low, high = sorted((self.value - inner, self.value + outer))
        return replace(spec.answer(low, high, method), approximate=not self.is_normal)

    def default(self, spec: IntervalSpec) -> Interval:
        if self.is_repeated or self.size > measurements.MOST_FOR_NONCENTRAL_T:
            reach = measurements.mover_reach(self.differences, self.size, self._within_freedom, spec)
            return self._reaching(spec, reach, measurements.MOVER_LIMITS)
        reach = measurements.exact_reach(self.differences, self.size, spec)
        return self._reaching(spec, reach, measurements.NONCENTRAL_T)

    def classical(self, spec: IntervalSpec) -> Interval:
        if self.is_repeated:
            return self.default(spec)
        return wald(self.value, self.se, spec, measurements.BLAND_ALTMAN, self.size - 1)

    def working(self) -> list[str]:
        mean, between, within = self.differences
        sd, sign = f"{self.differences.sd:.6g}", "-" if self._outwards < 0 else "+"
        lines = [f"SD of the differences = {sd}"]
        if self.is_repeated:
            formula = "sqrt(variance of the subjects' means + (1 - mean of 1 / pairs) * variance within)"
            lines = equation("SD", formula, f"sqrt({between:.6g} + {within:.6g})", sd)
        steps = equation(self.metric.name, f"{mean:.6g} {sign} {Z:.6f} * {sd}", figure(self.value, 6))
        return [*self._lead(), *lines, *steps]


class ConcordanceStatistic(_OfMeans):
    def __init__(self, pairs: MeasuredPairs) -> None:
        values, self.unit = in_range_units(np.append(pairs.first, pairs.second))
        features = measured_pairs.pair_features(*np.split(values, 2))
        super().__init__(measured_pairs.concordance, pairs, pairs.sample, features)
        self.value = float(np.clip(self.value, -1, 1))

    def of_means(self, means: Array) -> Any:
        return self.metric(measured_pairs.moments_of(means))

    @property
    def pair_moments(self) -> Moments:
        return measured_pairs.moments_of(self.means)

    @cached_property
    def _rows(self) -> float:
        return self.sample.unclustered.effective_size(np.ones(len(self.features)))

    @property
    def _is_plain(self) -> bool:
        sample = self.sample
        return sample.clusters is None and sample.design_strata is None and self._rows > self.pairs.n - 1e-6

    @cached_property
    def _lin_se(self) -> float:
        return sqrt(measured_pairs.lin_variance(self.pair_moments, self._rows))

    @property
    def se(self) -> float:
        return self._lin_se if self._is_plain and isfinite(self.value) else super().se

    def classical(self, spec: IntervalSpec) -> Interval:
        method = measurements.LIN if self._is_plain else methods.DELTA_METHOD
        return measurements.fisher_interval(self.value, self.se, self.freedom, spec, method)

    def default(self, spec: IntervalSpec) -> Interval:
        size = self.size
        if size < 3 or abs(self.value) > 1 - 1e-14:
            return spec.answer(*self.bounds, methods.WHOLE_RANGE.noting("too few pairs that differ"))
        # A small sample rarely shows its tails, so its own standard error runs low.
        free = sqrt(self.spread.variance) * size / (size - 2)
        freedom = max(min(size - 2, 2 * self.spread.information), 1)
        se = float(np.fmax(free, self._lin_se))
        return measurements.fisher_interval(self.value, se, freedom, spec, measurements.LIN_WIDENED)

    def working(self) -> list[str]:
        shift, *variances = self.pair_moments
        first, second, covariance = (f"{each * self.unit**2:.6g}" for each in variances)
        filled = f"2 * {covariance} / ({first} + {second} + {abs(shift) * self.unit:.6g}^2)"
        steps = equation(self.metric.name, self.metric.text, filled, figure(self.value, 6))
        return [f"The variances and the covariance have n = {self.pairs.n:,} as their divisor.", *steps]
