"""Intervals that need no resampling."""

from dataclasses import replace
from math import erfc, exp, inf, nan, sqrt
from typing import Any, NamedTuple

import numpy as np

from fourfold.intervals import methods
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.methods import Method

# A count that comes from a share and a size may be out by this much.
_ROUNDING = 5e-7


class Proportion(NamedTuple):
    share: float
    size: float
    """The trials; with weights or clusters, the effective number."""
    freedom: float | None = None


def share_error(shares: Any, sizes: Any) -> Any:
    return (shares * (1 - shares) / sizes) ** 0.5


def wilson_limits(
    shares: Any, sizes: Any, spec: IntervalSpec, freedom: float | None = None
) -> tuple[Any, Any]:
    """Of one share, or of an array of them."""
    shrinkage = spec.critical(freedom) ** 2 / sizes
    centre, half = shares + shrinkage / 2, np.sqrt(shrinkage * shares * (1 - shares) + shrinkage**2 / 4)
    low, high = (centre - half) / (1 + shrinkage), (centre + half) / (1 + shrinkage)
    return np.minimum(np.maximum(low, 0), shares), np.minimum(np.maximum(high, shares), 1)


def wilson(proportion: Proportion, spec: IntervalSpec) -> Interval:
    share, size, freedom = proportion
    return spec.answer(*wilson_limits(share, size, spec, freedom), methods.WILSON)


def modified_wilson_limits(
    shares: Any, sizes: Any, spec: IntervalSpec, freedom: float | None = None
) -> tuple[Any, Any, Any]:
    """Wilson's interval covers as little as 84% next to 0 and 1; there a Poisson bound mends it.

    After the limits comes whether it did.
    """
    low, high = wilson_limits(shares, sizes, spec, freedom)
    most = 3 - (sizes < 50 + _ROUNDING)

    def bound(rare: Any) -> Any:
        is_few = (rare * sizes > _ROUNDING) & (rare * sizes < most + _ROUNDING)
        if not np.count_nonzero(is_few):
            return inf
        from scipy.special import gammaincinv

        shrunk = sizes * (spec.z / spec.critical(freedom)) ** 2
        return np.where(is_few, gammaincinv(rare * shrunk * is_few, 2 * spec.tail) / shrunk, inf)

    lowest, highest = bound(shares), 1 - bound(1 - shares)
    return np.minimum(low, lowest), np.maximum(high, highest), (lowest < low) | (highest > high)


def wilson_method(is_modified: bool) -> Method:
    return methods.MODIFIED_WILSON if is_modified else methods.WILSON


def modified_wilson(proportion: Proportion, spec: IntervalSpec) -> Interval:
    share, size, freedom = proportion
    low, high, is_modified = modified_wilson_limits(share, size, spec, freedom)
    return spec.answer(low, high, wilson_method(is_modified))


def dice_error(jaccard: Any, sizes: Any) -> Any:
    """The delta method's, by the slope of 2J / (1 + J)."""
    return 2 / (1 + jaccard) ** 2 * share_error(jaccard, sizes)


def dice_from_jaccard(jaccard: Interval) -> Interval:
    """F1 is 2J / (1 + J), and the Jaccard index J is a plain proportion."""
    low, high = (2 * end / (1 + end) for end in jaccard)
    return replace(
        jaccard, low=low, high=high, method=methods.VIA_JACCARD.get(jaccard.method, jaccard.method)
    )


def clopper_pearson(proportion: Proportion, spec: IntervalSpec) -> Interval:
    from scipy.special import betaincinv

    share, size, freedom = proportion
    size *= (spec.z / spec.critical(freedom)) ** 2
    hits, misses = share * size, (1 - share) * size
    low = betaincinv(hits, misses + 1, spec.tail) if hits else 0.0
    high = betaincinv(hits + 1, misses, 1 - spec.tail) if misses else 1.0
    return spec.answer(low, high, methods.CLOPPER_PEARSON)


def wald(
    value: float, se: float, spec: IntervalSpec, method: Method, freedom: float | None = None
) -> Interval:
    half = spec.critical(freedom) * se
    return spec.answer(value - half, value + half, method)


def log_wald(value: float, se: float, spec: IntervalSpec, freedom: float | None = None) -> Interval:
    if not 0 < value < inf:
        return spec.answer(nan, nan, methods.LOG_NORMAL.noting("none with an empty cell"))
    factor = exp(min(spec.critical(freedom) * se / value, 700))
    return spec.answer(value / factor, value * factor, methods.LOG_NORMAL)


def p_value_of(statistic: float, freedom: float | None) -> float:
    """Two-sided, from Student's t or the normal distribution."""
    if freedom is None:
        return erfc(abs(statistic) / sqrt(2))
    from scipy.special import stdtr

    return 2 * float(stdtr(freedom, -abs(statistic)))
