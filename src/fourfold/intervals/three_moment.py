"""The default interval of a statistic with no published one that holds. See docs/interval-methods.md.

It is the interval of the influence function, corrected for skewness (Hall 1992). A small sample hides its
own skewness, so that is taken with one more row, of the worst kind, than the sample shows.

The constants were chosen with the coverage study. Functions that give no `Interval` also work on arrays.
"""

from dataclasses import replace
from math import isnan, nan, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from fourfold.formulas.arrays import Array
from fourfold.intervals import methods
from fourfold.intervals.closed_forms import p_value_of
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.sample import Powers, Sample, Spread
from fourfold.intervals.unseen import Unseen

# The most that the variance is multiplied by when a few clusters hold nearly all the rows.
_MOST_CORRECTION = 3
_LEAST_FREEDOM = 3
_TINY = 1e-300


class Moments(NamedTuple):
    """All that the interval needs."""

    value: Any
    variance: Any
    third: Any
    fall: Any
    rise: Any
    bias: Any = 0.0
    freedom: Any = None

    @property
    def has_too_few_clusters(self) -> bool:
        """A couple of large clusters that happen to agree look like no clustering at all."""
        return self.freedom is not None and bool(self.freedom < _LEAST_FREEDOM - 1e-9)

    def resting_on(self, cases: float) -> "Moments":
        """With Student's t, for a variance that so many cases show."""
        return self._replace(freedom=max(cases - 1, _LEAST_FREEDOM))

    def on_scale(self, value: float, slope: float) -> "Moments":
        """Those of a rising function of the statistic, which has this value and slope."""
        powers = zip(self[1:6], (2, 3, 1, 1, 1), strict=True)
        variance, third, fall, rise, bias = (each * slope**power for each, power in powers)
        return Moments(value, variance, third, fall, rise, bias, self.freedom)


def moments_of(value: float, spread: Spread, unseen: Unseen, bias: float = 0.0) -> Moments:
    """Of independent rows. A class of one row shows no variance, which leaves it all to the unseen row."""
    if isnan(spread.variance):
        return Moments(value, 0.0, 0.0, *unseen, bias)
    return Moments(value, spread.variance, spread.third, *unseen, bias)


class ClusterSizes(NamedTuple):
    """Of the rows that a statistic rests on."""

    clusters: Any
    """1 over the share of the rows in a typical cluster, where the large ones count by their variance."""
    rows: Any
    """The effective rows of one."""
    bunch: Any
    """The rows that an unseen error stands for, unless errors are seen to bunch more."""
    largest: Any = 1.0
    """The effective rows of the largest."""

    @classmethod
    def of(cls, sample: Sample, exposure: Array | None = None) -> "ClusterSizes":
        assert sample.clusters is not None
        return cls.of_powers(sample.clusters.powers(exposure), sample.unclustered.effective_size(exposure))

    @classmethod
    def of_powers(cls, sizes: Powers, rows: float) -> "ClusterSizes":
        found = cls.of_sums(sizes.total, sizes.squares, sizes.cubes, rows)
        return found._replace(largest=rows * sizes.largest / sizes.total) if sizes.total > 0 else found

    @classmethod
    @np.errstate(all="ignore")
    def of_sums(cls, total: Any, squares: Any, cubes: Any, rows: Any) -> "ClusterSizes":
        """From the powers of the clusters' weights, and the effective number of all their rows."""
        size = np.maximum(rows * squares / total**2, 1.0)
        clusters = total * squares / cubes
        # The unseen cluster is one of the large ones that count.
        return cls(clusters, size, np.clip(np.sqrt(rows / clusters), 1, size))


@np.errstate(all="ignore")
def in_clusters(rows: Moments, spread: tuple[Any, Any, Any], sizes: ClusterSizes, freedom: Any) -> Moments:
    """From the moments of the rows taken as independent, and the clusters' `Spread` on `freedom` degrees."""
    variance, information, third = spread
    # A large cluster pulls the estimate towards itself, which hides part of its spread. The jackknife
    # would undo that by about this much more than Bessel's correction does.
    leverage = np.divide(sizes.clusters, np.maximum(sizes.clusters - 1, _TINY)) * freedom / (freedom + 1)
    correction = np.minimum(np.maximum(leverage, 1), sqrt(_MOST_CORRECTION)) ** 2
    wider, effect = variance * correction > rows.variance, np.divide(variance, rows.variance)
    seen = np.minimum(np.fmax(effect, 1), sizes.rows)
    bunch = np.maximum(seen, sizes.bunch)
    # What clustering adds to the variance is known only from the clusters that it rests on (Satterthwaite).
    sure = np.where(effect > 1, 2 + information / (1 - 1 / effect) ** 2, np.inf)
    return Moments(
        rows.value,
        np.where(wider, variance * correction, rows.variance)[()],
        np.where(wider, third * correction, rows.third)[()],
        rows.fall * bunch,
        rows.rise * bunch,
        rows.bias * seen,
        np.minimum(np.minimum(sizes.clusters, sure), freedom),
    )


def _skew(m: Moments, side: int) -> Any:
    """How fast the variance grows as the true value moves to one side."""
    unseen = m.rise if side > 0 else m.fall
    return (side * m.third + unseen**3) / (m.variance + unseen**2 + _TINY)


def _reach(plain: Any, skew: Any, z: float) -> Any:
    """For a count of rare events this is the mid-P limit, to within a tenth of an event."""
    shift = skew * (2 * z**2 + 1) / 6
    return shift + (plain**2 + shift**2) ** 0.5


@np.errstate(all="ignore")
def three_moment_limits(m: Moments, bounds: tuple[Any, Any], spec: IntervalSpec) -> tuple[Any, Any]:
    """They are NaN where there is only one cluster."""
    limits, plain = [], spec.critical(m.freedom) * np.sqrt(m.variance)
    for side, bound in zip((-1, 1), bounds, strict=True):
        reach = _reach(plain, _skew(m, side), spec.z) + np.maximum(-side * m.bias, 0)
        # What the corrections add fades towards the end of the scale, as the effect of further errors would.
        whole = np.minimum(reach, plain)
        room = np.minimum(np.maximum(side * (bound - m.value) - whole, _TINY), 1e100)
        reach = whole - room * np.expm1((whole - reach) / room)
        # Were all between the value and that end just one event, the exact limit would stop here.
        limits.append(
            m.value + side * np.minimum(reach, (1 - spec.tail) * np.maximum(side * (bound - m.value), 0))
        )
    return limits[0], limits[1]


def three_moment(m: Moments, bounds: tuple[float, float], spec: IntervalSpec) -> Interval:
    return spec.answer(*three_moment_limits(m, bounds, spec), methods.THREE_MOMENT, m.has_too_few_clusters)


def three_moment_test(m: Moments, spec: IntervalSpec) -> Interval:
    """For a difference, with the p-value at which the interval just reaches 0.

    Skewness only ever widens it. When two models are equally good, a sample that favours one is also
    skewed that way, so narrowing the other side would raise false alarms.
    """
    down, up = (max(float(_skew(m, side)), 0.0) for side in (-1, 1))
    se = sqrt(m.variance)
    plain, too_high, too_low = spec.critical(m.freedom) * se, max(m.bias, 0.0), max(-m.bias, 0.0)
    below, above = _reach(plain, down, spec.z) + too_high, _reach(plain, up, spec.z) + too_low
    if isnan(below + above):
        return spec.answer(nan, nan, methods.THREE_MOMENT)
    distance, skew = (m.value - too_high, down) if m.value > 0 else (-m.value - too_low, up)
    p_value = _p_value(max(distance, 0.0), se, skew, m.freedom)
    found = spec.answer(m.value - below, m.value + above, methods.THREE_MOMENT, m.has_too_few_clusters)
    return replace(found, p_value=p_value)


def _p_value(distance: float, se: float, skew: float, freedom: float | None) -> float:
    beyond, variance = distance * (distance - skew / 3), se**2 + 2 * skew * distance / 3
    if beyond <= 0 or variance == 0:
        return 1.0 if beyond <= 0 else 0.0
    # This is the critical value if it is the normal one. Student's lies above it, and is searched for.
    short = sqrt(beyond / variance)
    if freedom is None or se == 0:
        return p_value_of(short, None)
    if skew == 0:
        return p_value_of(short, freedom)
    long, normal = distance / se, NormalDist()
    for _ in range(34):
        middle = sqrt(short * long)
        z = -normal.inv_cdf(max(p_value_of(middle, freedom) / 2, _TINY))
        short, long = (middle, long) if _reach(middle * se, skew, z) < distance else (short, middle)
    return p_value_of(short, freedom)
