"""One estimate minus another, made on the same rows or on independent samples."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from math import isfinite, isnan, nan, sqrt
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.formulas import partial_area, ranking
from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.paired_tests import McNemar, mcnemar
from fourfold.intervals import methods
from fourfold.intervals.differences import (
    independent_difference,
    normal_test,
    tango,
    unseen_in_pair,
    welch_freedom,
    with_unseen_cluster,
)
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.rankings import auc_error
from fourfold.intervals.resampling import bootstrap_draws, percentiles
from fourfold.intervals.sample import Sample, Spread
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.three_moment import ClusterSizes, Moments, three_moment_test
from fourfold.intervals.unseen import Unseen
from fourfold.samples.shared_rows import SharedRows
from fourfold.statistics.joint import JointStatistic, Part
from fourfold.wording import equation, figure


class DifferenceStatistic(Statistic):
    def __init__(self, first: Statistic, second: Statistic, names: tuple[str, str]) -> None:
        self.first, self.second, self.names = first, second, names
        self.metric, self.value = first.metric, first.value - second.value

    @abstractmethod
    def resampled(self, spec: IntervalSpec) -> Iterator[Array]:
        """The difference in each bootstrap resample."""

    @property
    def bounds(self) -> tuple[float, float]:
        (low, high), (other_low, other_high) = self.first.bounds, self.second.bounds
        return low - other_high, high - other_low

    def interval(self, spec: IntervalSpec) -> Interval:
        if spec.method in ("wilson", "exact"):
            raise InputError(
                f"The {spec.method} interval is for one proportion, not a difference. "
                "Use the default, 'bootstrap', or 'classical', which has McNemar's exact test."
            )
        return super().interval(spec)

    def default(self, spec: IntervalSpec) -> Interval:
        if not isfinite(self.value):
            return spec.answer(nan, nan, methods.NO_INTERVAL)
        return three_moment_test(self.moments, spec)

    @property
    def is_approximate(self) -> bool:
        return self.first.is_approximate or self.second.is_approximate or self.metric.is_ratio

    def classical(self, spec: IntervalSpec) -> Interval:
        return normal_test(self.value, self.se, spec, methods.DELTA_METHOD).within(*self.bounds)

    @property
    def has_design(self) -> bool:
        return self.first.has_design or self.second.has_design

    @property
    def is_of_auc(self) -> bool:
        return (self.metric.rescales or self.metric) is ranking.auc

    @np.errstate(all="ignore")
    def bootstrap(self, spec: IntervalSpec) -> Interval:
        values = np.concatenate(list(self.resampled(spec)))
        interval = percentiles(values, spec, methods.PERCENTILE_BOOTSTRAP)
        # Rounding can leave a tie a hair to one side of 0.
        across = min(np.count_nonzero(values < 1e-14), np.count_nonzero(values > -1e-14))
        return replace(interval, p_value=min(2 * int(across + 1) / (len(values) - interval.dropped + 1), 1.0))

    def why_undefined(self) -> str:
        for name, each in zip(self.names, (self.first, self.second), strict=True):
            if isnan(each.value):
                return f"for {name}, {each.why_undefined()}"
        return "both values are infinite"

    def working(self) -> list[str]:
        first, second = self.first, self.second
        sides = " - ".join(self.names), f"{figure(first.value)} - {figure(second.value)}"
        lines = equation("difference", *sides, figure(self.value))
        if not isfinite(self.se):
            return lines
        errors = " and ".join(figure(sqrt(each.spread.variance)) for each in (first, second))
        return [
            *lines,
            f"The two standard errors are {errors}, and that of the difference is {figure(self.se)}.",
        ]


def _subtract(values: Array) -> Any:
    return values[..., 0] - values[..., 1]


class PairedStatistic(DifferenceStatistic):
    def __init__(self, parts: Sequence[Part], rows: SharedRows, is_plain_metric: bool) -> None:
        """`is_plain_metric` says that it is no average, and has no options."""
        super().__init__(parts[0].statistic, parts[1].statistic, (parts[0].name, parts[1].name))
        self.joint, self.is_plain_metric = (
            JointStatistic(self.metric, parts, rows, _subtract),
            is_plain_metric,
        )

    @property
    def sample(self) -> Sample:
        return self.joint.sample

    @property
    def freedom(self) -> float | None:
        return self.joint.freedom

    def at(self, counts: Array) -> Array:
        return self.joint.at(counts)

    def gradient(self) -> Array:
        return self.joint.gradient()

    @cached_property
    def unseen(self) -> Unseen:
        return unseen_in_pair(self.first, self.second, self.spread_of_rows, self._rank_distance)

    def _rank_distance(self) -> float:
        """1 less Spearman's correlation of two scores within the classes; 0 for other outputs."""
        one, other = self.first.ranks_in_class(), self.second.ranks_in_class()
        if one is None or other is None:
            return 0.0
        one, other, totals = self.joint.from_part(0, one), self.joint.from_part(1, other), self.sample.totals
        return float(dot(totals, (one - other) ** 2) / (dot(totals, one**2 + other**2) or 1.0))

    @cached_property
    def moments(self) -> Moments:
        moments = super().moments
        if self.freedom is not None:
            return with_unseen_cluster(moments, self.freedom)
        cases = self.first.scarcer_class_size
        return moments if cases is None else moments.resting_on(cases)

    @property
    def is_approximate(self) -> bool:
        """A metric of part of a ranking may turn on where one row, or a few heavy ones, fall in each."""
        if self.metric not in (ranking.average_precision, partial_area.partial_auc):
            return super().is_approximate
        return super().is_approximate or self.sample.is_weighted or self.spread_of_rows.information < 2

    @cached_property
    def cluster_sizes(self) -> ClusterSizes:
        """A hard cluster is hard for both models, so they differ in bunches only as far as is seen."""
        return min(self.first.cluster_sizes, self.second.cluster_sizes)._replace(bunch=1.0)

    @property
    def se(self) -> float:
        return auc_error(self)[0] if self.is_of_auc and isfinite(self.value) else super().se

    def resampled(self, spec: IntervalSpec) -> Iterator[Array]:
        return map(self.at, bootstrap_draws(self.sample, spec))

    @cached_property
    def discordant(self) -> tuple[int, int, float] | None:
        """For a rate of plain rows: those that count for each model alone, and all of its trials."""
        plain = self.metric.has_fixed_trials and self.is_plain_metric and not self.has_design
        share = self.first.proportion() if plain else None
        if share is None or isnan(self.value):
            return None
        # With b and c rows for one model alone, the difference is (b - c) / n and n^2 times
        # its variance is b + c - (b - c)^2 / n.
        lead = self.value * share.size
        either = self.spread.variance * share.size**2 + lead * self.value
        return round((either + lead) / 2), round((either - lead) / 2), share.size

    def mcnemar(self) -> McNemar | None:
        return self.discordant and mcnemar(*self.discordant[:2])

    def default(self, spec: IntervalSpec) -> Interval:
        return tango(*self.discordant, spec) if self.discordant else super().default(spec)

    def classical(self, spec: IntervalSpec) -> Interval:
        if self.is_of_auc:
            se, method = auc_error(self)
            return normal_test(self.value, se, spec, method).within(*self.bounds)
        interval, test = super().classical(spec), self.mcnemar()
        return (
            interval
            if test is None
            else replace(interval, method=methods.EXACT_MCNEMAR, p_value=test.p_exact)
        )


class UnpairedStatistic(DifferenceStatistic):
    def __init__(
        self, first: Statistic, second: Statistic, names: tuple[str, str], rows: tuple[int, int]
    ) -> None:
        super().__init__(first, second, names)
        self.rows = rows

    def default(self, spec: IntervalSpec) -> Interval:
        if not isfinite(self.value):
            return super().default(spec)
        return independent_difference(self.first, self.second, spec)

    @cached_property
    def sample(self) -> Sample:
        """The two samples' cells end to end. Each sample's own design gives its spread and resamples."""
        one, other = self.first.sample, self.second.sample
        return Sample(np.append(one.totals, other.totals), np.append(one.squares, other.squares))

    def at(self, counts: Array) -> Array:
        one, other = np.split(counts, [len(self.first.sample.totals)], axis=-1)
        return np.asarray(self.first.at(one) - self.second.at(other))

    def gradient(self) -> Array:
        return np.append(self.first.gradient(), -self.second.gradient())

    @cached_property
    def spread(self) -> Spread:
        information = min(each.spread.information for each in (self.first, self.second))
        return Spread(self.first.se**2 + self.second.se**2, information)

    @property
    def freedom(self) -> float | None:
        known = [each.freedom for each in (self.first, self.second)]
        return min((each for each in known if each is not None), default=None)

    def resampled(self, spec: IntervalSpec) -> Iterator[Array]:
        def values(statistic: Statistic, seed: int) -> Array:
            draws = bootstrap_draws(statistic.sample, replace(spec, seed=seed))
            return np.concatenate([statistic.at(batch) for batch in draws])

        yield values(self.first, 2 * spec.seed) - values(self.second, 2 * spec.seed + 1)

    def classical(self, spec: IntervalSpec) -> Interval:
        if not self.is_of_auc or not self.se > 0:
            return super().classical(spec)
        sides = zip((self.first, self.second), self.rows, strict=True)
        welch = welch_freedom([(each.se**2, each.freedom or rows - 1) for each, rows in sides])
        return normal_test(self.value, self.se, spec, methods.DELONG_WELCH, welch).within(*self.bounds)
