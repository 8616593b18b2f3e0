"""A difference: its published tests, and what its three-moment interval needs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import hypot, inf, isfinite, isnan, sqrt

from fourfold.formulas.paired_tests import variance_at
from fourfold.intervals import methods
from fourfold.intervals.closed_forms import p_value_of, wald
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.methods import Method
from fourfold.intervals.sample import Spread
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.three_moment import Moments, three_moment_test
from fourfold.intervals.unseen import Unseen, like_those_seen

# Beyond this, a confidence rounds to 1, and an interval is taken to grow in proportion to z.
_RANGE_OF_Z = 1e-6, 7.0
# This many rows, or clusters, show how two models differ. With fewer, an unseen one counts for more.
_FEW = 5
# In standard errors, the most that an unseen cluster moves a difference.
_WORST_CLUSTER = 2
# The rows that a metric turns on lie at the ends, where like rankings differ more than on the whole.
_BEYOND_RANKS = 2
# From here on the ranks could move a limit by under 0.001 standard errors, which is not worth a pass.
_AMPLE = 1000


def tango(only_first: int, only_second: int, rows: float, spec: IntervalSpec) -> Interval:
    """The differences of two paired rates that a score test does not reject. At 0 that test is McNemar's."""
    difference, discordant = (only_first - only_second) / rows, (only_first + only_second) / rows

    def limit(outside: float) -> float:
        inside = difference
        for _ in range(60):
            null = (inside + outside) / 2
            if rows * (difference - null) ** 2 > spec.z**2 * variance_at(null, difference, discordant):
                outside = null
            else:
                inside = null
        return inside

    statistic = (only_first - only_second) / sqrt(max(only_first + only_second, 1))
    return replace(spec.answer(limit(-1), limit(1), methods.TANGO), p_value=p_value_of(statistic, None))


def unseen_in_pair(
    first: Statistic, second: Statistic, spread: Spread, rank_distance: Callable[[], float]
) -> Unseen:
    """A row that one model gets right and the other wrong, as far as the two are seen to differ at all.

    `spread` is that of the difference. Scores that are much alike are so in the unseen row too, but a
    predicted class or a grade can only differ by a whole step. Once many rows show how the models differ,
    the unseen one is like those, however far it could move either model alone.
    """
    one, other = first.moments_of_rows, second.moments_of_rows
    apart, rows = one.variance + other.variance, spread.information
    seen = spread.variance / apart if apart > 0 and not isnan(spread.variance) else 1.0
    if rows < _AMPLE:
        # The few rows that count may agree by chance. All the others show how far the two rankings differ.
        seen = max(seen, _BEYOND_RANKS * rank_distance())
    ties = max(first.coarseness, second.coarseness)
    unlike = sqrt(min(seen / 2 * max(_FEW / max(rows, 1.0), 1.0) + ties, 1.0))
    worst = Unseen(one.fall + other.rise, one.rise + other.fall).scaled(unlike)
    if not rows > _FEW:
        return worst
    # Rows whose classes differ one way say nothing of those that differ the other way, which may be heavy.
    lean = spread.third / spread.variance * sqrt(rows / spread.variance)
    shown = (rows * (1 - lean) / 2, rows * (1 + lean) / 2) if ties == 1 else (rows, rows)
    fall, rise = (
        max(effect * _fading(count), min(effect, like_those_seen(spread)))
        for effect, count in zip(worst, shown, strict=True)
    )
    return Unseen(fall, rise)


def _fading(rows: float) -> float:
    """The share of the worst effect that is left to an unseen row, when so many were seen."""
    return 1 / max(rows / _FEW, 1.0) ** 2


def with_unseen_cluster(moments: Moments, freedom: float) -> Moments:
    """A handful of clusters may all favour one model, though a rarer kind favours the other by far more."""
    effect = sqrt(moments.variance) * min((_FEW / max(freedom, 1)) ** 2, _WORST_CLUSTER)
    return moments._replace(fall=max(moments.fall, effect), rise=max(moments.rise, effect))


def moments_of_samples(first: Statistic, second: Statistic) -> Moments:
    """Of a difference between two independent rankings.

    Once many rows show what the errors are like, the unseen one is like those of the sample with the worse.
    """
    one, other = first.moments, second.moments
    parts = [Spread(each.moments.variance, max(each.spread.information, 1)) for each in (first, second)]
    rows = welch_freedom([part[:2] for part in parts])
    like_seen = (
        like_those_seen(part) / (max(own.fall, own.rise) or inf)
        for part, own in zip(parts, (one, other), strict=True)
    )
    share = min(max(_fading(rows), *like_seen), 1.0)
    freedom = welch_freedom([(each.variance, each.freedom or inf) for each in (one, other)])
    return Moments(
        one.value - other.value,
        one.variance + other.variance,
        one.third - other.third,
        share * max(one.fall, other.rise),
        share * max(one.rise, other.fall),
        one.bias - other.bias,
        None if one.freedom is other.freedom is None else freedom,
    )


def independent_difference(first: Statistic, second: Statistic, spec: IntervalSpec) -> Interval:
    one, other = first.limits(spec), second.limits(spec)
    if first.metric.family == "ranking" and one.method == other.method == methods.THREE_MOMENT:
        found = three_moment_test(moments_of_samples(first, second), spec)
    else:
        found = _mover_test(first, second, spec)
    return replace(found, approximate=one.approximate or other.approximate)


def _mover_test(first: Statistic, second: Statistic, spec: IntervalSpec) -> Interval:
    """Whatever each estimate's own interval allows for is kept."""
    value, one, other = first.value - second.value, first.limits(spec), second.limits(spec)
    low = value - hypot(first.value - one.low, other.high - second.value)
    high = value + hypot(one.high - first.value, second.value - other.low)
    higher, lower = (first, second) if value > 0 else (second, first)

    def reach_towards_zero(z: float) -> float:
        asked = replace(spec, confidence=1 - p_value_of(z, None))
        return hypot(higher.value - higher.interval(asked).low, lower.interval(asked).high - lower.value)

    p_value = p_value_of(_where_it_reaches(reach_towards_zero, abs(value)), None)
    return replace(spec.answer(low, high, methods.MOVER_OF_SAMPLES), p_value=p_value)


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
    doubt = sum(variance**2 / freedom for variance, freedom in parts if variance > 0)
    if not doubt > 0:
        return min(freedom for _, freedom in parts)
    return sum(variance for variance, _ in parts) ** 2 / doubt


def normal_test(
    value: float, se: float, spec: IntervalSpec, method: Method, freedom: float | None = None
) -> Interval:
    statistic = value / se if se else inf if value else 0.0
    return replace(wald(value, se, spec, method, freedom), p_value=p_value_of(statistic, freedom))
