"""Intervals for the coefficients of many raters, and for each rater or pair of raters."""

from dataclasses import replace
from math import inf

import numpy as np

from fourfold.formulas.arrays import Array, sum_by
from fourfold.formulas.intraclass import MeanSquares, icc, stepped_up
from fourfold.intervals import methods
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.sample import Spread
from fourfold.intervals.three_moment import (
    ClusterSizes,
    Moments,
    in_clusters,
    three_moment,
    three_moment_limits,
)

# The constants were chosen with the coverage study.
# On a scale with more grades than this, ratings count as measurements.
MOST_COARSE_GRADES = 7
# When the variance rests on this many items, a made-up one changes nothing.
_LARGE = 100
# The variance of normal ratings counts for as much as this many items.
_NORMAL_ITEMS = 5


def needs_no_unseen_item(spread: Spread) -> bool:
    return spread.information >= _LARGE


def has_f_ratio(value: float, items: float, ratings: float) -> bool:
    return items > 1 + 1e-9 and ratings > 1 and -1 / (ratings - 1) + 1e-9 < value < 1 - 1e-12


@np.errstate(all="ignore")
def rescaled_f(m: Moments, information: float, items: float, ratings: float, spec: IntervalSpec) -> Interval:
    """The F interval of a share of variance, on the degrees of freedom that its observed variance implies.

    `items` is their effective number, and each has `ratings`.
    """
    from scipy.special import fdtri

    ratio = (1 + (ratings - 1) * m.value) / (1 - m.value)
    freedom = np.array([items - 1, items * (ratings - 1)])
    normal = (2 / freedom).sum() * (ratio * (1 - m.value) ** 2 / ratings) ** 2
    # A small sample rarely shows its tails, so its variance runs low.
    seen = m.variance / normal * (items / (items - 1)) ** 3 if m.variance > 0 else 1.0
    # Heavy tails leave the variance resting on few items, and so with few degrees of freedom.
    sure = min(information + 1 if information else inf, inf if m.freedom is None else m.freedom)
    scale = (items * seen + _NORMAL_ITEMS) / (items + _NORMAL_ITEMS) * (spec.critical(sure) / spec.z) ** 2
    ratios = ratio / fdtri(*(freedom / scale), [1 - spec.tail, spec.tail])
    low, high = 1 - ratings / (ratios + ratings - 1)
    return spec.answer(low, high, methods.RESCALED_F, m.has_too_few_clusters)


@np.errstate(all="ignore")
def intraclass_interval(
    m: Moments, squares: MeanSquares, form: str, measured: tuple[float, float] | None, spec: IntervalSpec
) -> Interval:
    """That of a single rating, stepped up if `form` is of a mean.

    For measurements, `measured` has the information of the variance and the effective number of items.
    """
    single, averaged = float(icc(squares, f"{form[0]},1")), squares.averaged if form[-1] == "k" else 1
    m = m.on_scale(single, (1 + (averaged - 1) * single) ** 2 / averaged)
    if measured and has_f_ratio(single, measured[1], squares.k):
        found = rescaled_f(m, *measured, squares.k, spec)
    else:
        found = three_moment(m, (-inf, 1), spec)
    if form[0] == "2" and single < 1:
        found = _with_other_raters(found.holding(single), single, squares, spec)
    low, high = np.where(np.isneginf([*found]), -inf, stepped_up(np.array([*found]), averaged))
    return replace(found, low=float(low), high=float(high))


def _with_other_raters(found: Interval, value: float, squares: MeanSquares, spec: IntervalSpec) -> Interval:
    """Add the doubt about the raters' variance, which F understates once items outnumber raters."""
    from scipy.special import chdtri

    freedom = squares.freedom.raters
    raters = squares.raters * freedom / chdtri(freedom, [1 - spec.tail, spec.tail])
    limits = [[*found], icc(squares._replace(raters=raters), "2,1")]
    below, above = np.hypot(*np.log((1 - np.minimum(limits, 1)) / (1 - value)))
    low, high = 1 - (1 - value) * np.exp(below), 1 - (1 - value) / np.exp(above)
    return spec.answer(low, high, methods.with_raters(found.method), found.approximate)


@np.errstate(all="ignore")
def limits_of_each(
    values: Array,
    owner: Array,
    slopes: Array,
    weights: tuple[Array, Array],
    cluster: Array | None,
    worst: tuple[Array, Array],
    bounds: tuple[float, float],
    spec: IntervalSpec,
) -> tuple[Array, Array]:
    """Three-moment limits for many raters, or pairs, at once. Strata are not used, which errs wide.

    Each entry is an item of one `owner`, with its gradient, the sum of its weights and of their squares,
    and its cluster. `worst` has how far one unseen item of weight 1 would lower and raise each value.
    """
    size, (totals, squares) = len(values), weights
    total, square = sum_by(owner, totals, size), sum_by(owner, squares, size)
    terms = squares * slopes**2
    cubes = terms * slopes * np.where(totals > 0, squares / totals, 0)
    fall, rise = (each * square / total for each in worst)
    moments = Moments(values, sum_by(owner, terms, size), sum_by(owner, cubes, size), fall, rise)
    if cluster is not None:
        width = int(cluster.max(initial=0)) + 1
        keys, unit = np.unique(owner.astype(np.intp) * width + cluster, return_inverse=True)
        influence, sizes = (np.bincount(unit, each) for each in (totals * slopes, totals))
        count, variance, third, fourth, *powers = (
            sum_by(keys // width, each, size)
            for each in (sizes > 0, influence**2, influence**3, influence**4, sizes**2, sizes**3)
        )
        shape, bessel = (
            ClusterSizes.of_sums(total, powers[0], powers[1], total**2 / square),
            count / (count - 1),
        )
        spread = variance * bessel, variance**2 / fourth * bessel, third * bessel
        moments = in_clusters(moments, spread, shape, count - 1)
    low, high = three_moment_limits(moments, bounds, spec)
    undefined = np.isnan(values)
    return (
        np.where(undefined, np.nan, np.minimum(np.fmax(low, bounds[0]), values)),
        np.where(undefined, np.nan, np.maximum(np.fmin(high, bounds[1]), values)),
    )


@np.errstate(all="ignore")
def agreement_limits(
    rater: Array,
    matches: Array,
    others: Array,
    weights: tuple[Array, Array],
    cluster: Array | None,
    spec: IntervalSpec,
) -> tuple[Array, Array]:
    """Of each rater's share of `matches` among the `others` who rated the same items: one entry a rating."""
    size, totals = int(rater.max()) + 1, weights[0]
    pairs = sum_by(rater, totals * others, size)
    shares = sum_by(rater, totals * matches, size) / pairs
    slopes = (matches - shares[rater] * others) / pairs[rater]
    # The unseen item has as many other ratings as a typical one, and they all differ, or all match.
    step = sum_by(rater, totals * others**2, size) / pairs**2
    shared = others > 0
    used = totals * shared, weights[1] * shared
    return limits_of_each(
        shares, rater, slopes, used, cluster, (shares * step, (1 - shares) * step), (0, 1), spec
    )
