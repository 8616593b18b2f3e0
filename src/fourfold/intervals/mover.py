"""Intervals recovered from those of two rates (MOVER: Zou and Donner 2008; Donner and Zou 2012)."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fourfold.formulas.arrays import Array
from fourfold.intervals import methods
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.three_moment import Moments, in_clusters, moments_of, three_moment_limits
from fourfold.intervals.unseen import Unseen

# An empty cell has no log, and is centred on this part of a row: about the median of Gamma(1/2).
_EMPTY_CELL = 0.25


class Limits(NamedTuple):
    """A value with its limits. Each may be an array."""

    value: Any
    low: Any
    high: Any


def _correlation(first: Statistic, second: Statistic) -> float:
    one, other = first.spread.variance, second.spread.variance
    both = first.sample.spread(first.gradient() + second.gradient()).variance
    if not (one > 0 and other > 0):
        return 0.0
    return float(np.clip((both - one - other) / 2 / np.sqrt(one * other), -1, 1))


def _either_is_approximate(first: Statistic, second: Statistic, spec: IntervalSpec) -> bool:
    return first.limits(spec).approximate or second.limits(spec).approximate


def _joined(one: Any, other: Any, correlation: Any) -> Any:
    return np.sqrt(np.maximum(one**2 + other**2 - 2 * correlation * one * other, 0))


@np.errstate(all="ignore")
def _least_ratio(top: Limits, bottom: Limits, correlation: Any) -> Any:
    product = top.value * bottom.value - correlation * (top.value - top.low) * (bottom.high - bottom.value)
    above, below = top.low * (2 * top.value - top.low), bottom.high * (2 * bottom.value - bottom.high)
    root = np.sqrt(np.maximum(product**2 - above * below, 0))
    return np.where(above > 0, np.divide(above, product + root), 0.0)


@np.errstate(all="ignore")
def ratio_limits(top: Limits, bottom: Limits, correlation: Any = 0.0) -> tuple[Any, Any]:
    return _least_ratio(top, bottom, correlation), 1 / _least_ratio(bottom, top, correlation)


@np.errstate(all="ignore")
def odds_ratio_limits(totals: Array, squares: Array, unseen: Array, spec: IntervalSpec) -> tuple[Any, Any]:
    """From the limits of each count, on the log scale. The last axis has TP, FP, FN and TN.

    `unseen` is the weight of one more row in each. Unlike MOVER on two rates, it treats both ways of
    turning the table alike.
    """
    third = np.where(totals > 0, squares**2 / totals, 0)
    low, high = three_moment_limits(Moments(totals, squares, third, 0.0, unseen), (0, np.inf), spec)
    centre = np.log(np.where(totals > 0, totals, _EMPTY_CELL * unseen))
    below, above, right = centre - np.log(low), np.log(high) - centre, np.array([True, False, False, True])
    middle = np.where(right, centre, -centre).sum(axis=-1)
    down, up = (
        np.linalg.norm(np.where(right, *sides), axis=-1) for sides in ((below, above), (above, below))
    )
    return np.exp(middle - down), np.exp(middle + up)


def ratio_interval(first: Statistic, second: Statistic, linked: bool, spec: IntervalSpec) -> Interval:
    """Of the ratio of two rates of one sample, which are independent unless `linked`."""
    top, bottom = (Limits(each.value, *each.limits(spec)) for each in (first, second))
    low, high = ratio_limits(top, bottom, _correlation(first, second) if linked else 0.0)
    return spec.answer(low, high, methods.MOVER, _either_is_approximate(first, second, spec))


def through_two_rates(
    formula: Callable[[Array, Array], Array],
    first: Statistic,
    second: Statistic,
    linked: bool,
    spec: IntervalSpec,
) -> Interval:
    """Of any formula of two rates: each rate goes to its limits in turn, and the changes add as squares."""
    one, other = first.value, second.value
    values = formula(
        np.array([one, *first.limits(spec), one, one]), np.array([other] * 3 + [*second.limits(spec)])
    )
    changes = values[1:].reshape(2, 2) - values[0]
    link = -_correlation(first, second) * np.sign(np.diff(changes)).prod() if linked else 0.0
    reaches = (np.fmax.reduce(side * changes, axis=1, initial=0) for side in (-1, 1))
    below, above = (_joined(of_first, of_second, link) for of_first, of_second in reaches)
    method = methods.MOVER if formula is np.subtract else methods.TWO_RATE
    return spec.answer(
        values[0] - below, values[0] + above, method, _either_is_approximate(first, second, spec)
    )


@np.errstate(all="ignore")
def odds_ratio_interval(ratio: Statistic, parts: Array, weights: Array, spec: IntervalSpec) -> Interval:
    """`parts` has what a row in each cell adds to TP, FP, FN and TN, and `weights` what it would weigh."""
    sample = ratio.sample
    totals, squares, unseen = parts @ sample.totals, parts**2 @ sample.squares, (parts * weights).max(axis=1)
    unseen = np.where(unseen > 0, unseen, weights.max())
    # Clusters, strata or pooled classes link the counts. The filled ones show by how much.
    gradient = np.where(totals > 0, np.array([1, -1, -1, 1]) / totals, 0) @ parts
    gradient -= (gradient @ sample.totals) / sample.totals.sum()
    apart = np.nansum(squares / totals**2)
    moments = moments_of(0.0, sample.unclustered.spread(gradient), Unseen(1.0, 1.0))
    if sample.freedom is not None:
        moments = in_clusters(moments, sample.spread(gradient), ratio.cluster_sizes, sample.freedom)
    effect = moments.variance / apart if totals.all() else max(moments.variance / apart, 1.0)
    student = (spec.critical(moments.freedom) / spec.z) ** 2
    limits = odds_ratio_limits(totals, squares * effect * student, unseen * moments.rise, spec)
    return spec.answer(*limits, methods.FOUR_CELL, moments.has_too_few_clusters)
