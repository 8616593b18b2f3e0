"""A difference: its classical test, and what its default interval needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import hypot, inf, isfinite, isnan, sqrt

from fourfold.intervals import methods
from fourfold.intervals.closed_forms import p_value_of, wald
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.methods import Method
from fourfold.intervals.sample import Spread
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.unseen import Unseen

# Beyond this, a confidence rounds to 1, and an interval is taken to grow in proportion to z.
_RANGE_OF_Z = 1e-6, 7.0
# Once more rows than this show how two models differ, the unseen one counts for less.
_FEW_ROWS = 5


def unseen_in_pair(first: Statistic, second: Statistic, spread: Spread) -> Unseen:
    """A row that one model gets right and the other wrong, as far as the two are seen to differ at all.

    `spread` is that of the difference. Scores that are much alike are so in the unseen row too, but a
    predicted class or a grade can only differ by a whole step.
    """
    apart = first.moments_of_rows.variance + second.moments_of_rows.variance
    seen = spread.variance / apart if apart > 0 and not isnan(spread.variance) else 1.0
    seen /= max(spread.information / _FEW_ROWS, 1.0)
    unlike = sqrt(min(seen / 2 + max(first.coarseness, second.coarseness), 1.0))
    one, other = first.moments_of_rows, second.moments_of_rows
    return Unseen(one.fall + other.rise, one.rise + other.fall).scaled(unlike)


def independent_difference(first: Statistic, second: Statistic, spec: IntervalSpec) -> Interval:
    """By MOVER, so that whatever each estimate's own interval allows for is kept."""
    value, one, other = first.value - second.value, first.limits(spec), second.limits(spec)
    low = value - hypot(first.value - one.low, other.high - second.value)
    high = value + hypot(one.high - first.value, second.value - other.low)
    higher, lower = (first, second) if value > 0 else (second, first)

    def reach_towards_zero(z: float) -> float:
        asked = replace(spec, confidence=1 - p_value_of(z, None))
        return hypot(higher.value - higher.interval(asked).low, lower.interval(asked).high - lower.value)

    return replace(
        spec.answer(low, high, methods.MOVER_OF_SAMPLES),
        p_value=p_value_of(_where_it_reaches(reach_towards_zero, abs(value)), None),
        approximate=one.approximate or other.approximate,
    )


def _where_it_reaches(reach: Callable[[float], float], distance: float) -> float:
    """The z at which a rising reach equals the distance, by false position (the Illinois method)."""
    kept, last = _RANGE_OF_Z
    if not (kept_excess := reach(kept) - distance) < 0:
        return 0.0
    if (excess := reach(last) - distance) <= 0:
        return last * distance / (excess + distance) if excess + distance > 0 else inf
    for _ in range(60):
        z = last - excess * (last - kept) / (excess - kept_excess)
        if not isfinite(excess + kept_excess):
            z = (kept + last) / 2
        found = reach(z) - distance
        if abs(found) < 1e-10 * distance:
            break
        kept, kept_excess = (last, excess) if found * excess < 0 else (kept, kept_excess / 2)
        last, excess = z, found
    return z


def welch_freedom(parts: Sequence[tuple[float, float]]) -> float:
    """From each part's variance and degrees of freedom."""
    return sum(variance for variance, _ in parts) ** 2 / sum(
        variance**2 / freedom for variance, freedom in parts
    )


def normal_test(
    value: float, se: float, spec: IntervalSpec, method: Method, freedom: float | None = None
) -> Interval:
    statistic = value / se if se else inf if value else 0.0
    return replace(wald(value, se, spec, method, freedom), p_value=p_value_of(statistic, freedom))
