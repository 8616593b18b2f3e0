"""Intervals that need no resampling."""

from collections.abc import Callable
from math import exp, inf, isfinite, isnan, nan, sqrt
from typing import NamedTuple

import numpy as np

from fourfold.formulas.arrays import Array
from fourfold.intervals.interval import Interval, Request
from fourfold.intervals.sample import Spread


class Proportion(NamedTuple):
    share: float
    size: float
    """The trials; with weights or clusters, the effective number."""
    freedom: float | None = None


def wilson(proportion: Proportion, request: Request) -> Interval:
    share, size, freedom = proportion
    pull = request.critical(freedom) ** 2 / size
    centre, half = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    low = 0.0 if share == 0 else (centre - half) / (1 + pull)
    high = 1.0 if share == 1 else (centre + half) / (1 + pull)
    return request.answer(low, high, "Wilson")


def wilson_limits(shares: Array, sizes: Array | float, request: Request) -> tuple[Array, Array]:
    """Wilson's interval for many shares at once."""
    pull = request.z**2 / sizes
    centre, half = shares + pull / 2, np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    return np.clip(low, 0, shares), np.clip(high, shares, 1)


def modified_wilson(proportion: Proportion, request: Request) -> Interval:
    """Wilson's interval covers as little as 84% next to 0 and 1; there a Poisson bound mends it."""
    share, size, freedom = proportion
    interval = wilson(proportion, request)
    most = 2 if round(size, 6) <= 50 else 3

    def bound(rare: float, wilsons: float) -> float:
        if not 0 < round(rare * size, 6) <= most:
            return wilsons
        from scipy.special import gammaincinv

        shrunk = size * (request.z / request.critical(freedom)) ** 2
        return min(wilsons, float(gammaincinv(rare * shrunk, 2 * request.tail)) / shrunk)

    low, gap = bound(share, interval.low), bound(1 - share, 1 - interval.high)
    if (low, gap) == (interval.low, 1 - interval.high):
        return interval
    return request.answer(low, 1 - gap, "modified Wilson")


def clopper_pearson(proportion: Proportion, request: Request) -> Interval:
    from scipy.special import betaincinv

    share, size, freedom = proportion
    size *= (request.z / request.critical(freedom)) ** 2
    hits, misses = share * size, (1 - share) * size
    low = betaincinv(hits, misses + 1, request.tail) if hits else 0.0
    high = betaincinv(hits + 1, misses, 1 - request.tail) if misses else 1.0
    return request.answer(low, high, "Clopper-Pearson")


def wald(value: float, se: float, request: Request, method: str, freedom: float | None = None) -> Interval:
    half = request.critical(freedom) * se
    return request.answer(value - half, value + half, method)


def log_wald(value: float, se: float, request: Request, freedom: float | None = None) -> Interval:
    if not 0 < value < inf:
        return request.answer(nan, nan, "log (none with an empty cell)")
    factor = exp(min(request.critical(freedom) * se / value, 700))
    return request.answer(value / factor, value * factor, "log")


# The model's variance counts for as much as this many informative rows.
_MODEL_ROWS = 2


def unsure(spread: Spread, request: Request, freedom: float | None) -> float:
    """How much to widen an interval whose variance rests on few rows, beyond what `freedom` does.

    This is Student's t on Satterthwaite's degrees of freedom, to first order.
    """
    satterthwaite = 2 * (_MODEL_ROWS + spread.information)
    student = request.z * (1 + (request.z**2 + 1) / (4 * satterthwaite))
    return max(1.0, student / request.critical(freedom))


def score_interval(
    value: float,
    model: Callable[[float], float],
    spread: Spread,
    bounds: tuple[float, float],
    request: Request,
    method: str,
    freedom: float | None = None,
) -> Interval:
    """Every true value that the estimate lies within z standard errors of, as in Wilson's interval.

    `model` gives the variance at a true value. It is rescaled towards the observed variance as far
    as the data can support, so small samples lean on the model and large ones on themselves.
    """
    scale, rows = 1.0, _MODEL_ROWS + spread.information
    if isfinite(spread.variance) and model(value) > 0:
        scale = (spread.information * spread.variance / model(value) + _MODEL_ROWS) / rows
    reach = request.critical(freedom) ** 2 * scale * unsure(spread, request, freedom) ** 2
    if isnan(reach * model(value)):
        return request.answer(nan, nan, method)

    def edge(outside: float) -> float:
        inside = value
        for _ in range(48):
            middle = (inside + outside) / 2
            if (middle - value) ** 2 <= reach * model(middle):
                inside = middle
            else:
                outside = middle
        return outside

    return request.answer(edge(bounds[0]), edge(bounds[1]), method)


def auc_variance(auc: float, positives: float, negatives: float) -> float:
    """Hanley and McNeil's model, with the smaller class as the more spread out: the cautious way round."""
    fewer, more = sorted((positives, negatives))
    area = max(auc, 1 - auc)
    shape = (fewer - 1) * (1 - area) / (2 - area) + (more - 1) * area / (1 + area)
    return auc * (1 - auc) * (1 + shape) / (positives * negatives)
