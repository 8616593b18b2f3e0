"""A share or a mean over some cells of a sample, such as a band of scores."""

from math import nan

import numpy as np

from fourfold.formulas.arrays import Array, dot
from fourfold.intervals.closed_forms import Proportion, wilson_limits
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.sample import Sample
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.three_moment import ClusterSizes, in_clusters, moments_of, three_moment
from fourfold.intervals.unseen import Unseen

_NEXT_TO_NO_ROWS = 0.01


def effective_proportion(value: float, sample: Sample, gradient: Array, exposure: Array | None) -> Proportion:
    """On as many independent rows as would give its variance; clusters never add any (Kish 1965)."""
    variance = sample.unclustered.spread(gradient).variance
    if variance > 0:
        size = value * (1 - value) / variance / sample.design_effect(gradient, exposure)
    else:
        size = sample.effective_size(exposure)
    return Proportion(value, size, sample.freedom_among(exposure))


@np.errstate(all="ignore")
def bunch_in_largest(rate: Statistic) -> float:
    """The rows that an unseen error stands for, in a cluster as large as any and as alike as is seen.

    It is the third moment of that cluster's errors over their variance, if they are rare and beta-binomial.
    """
    sizes = rate.cluster_sizes
    effect = np.fmax(np.divide(rate.spread.variance, rate.spread_of_rows.variance), 1)
    alike = (min(effect, sizes.rows) - 1) / max(sizes.rows - 1, 1)
    return float(1 + 2 * alike / (1 + alike) * (sizes.largest - 1))


def equivalent_rows(rate: Statistic, spec: IntervalSpec) -> float:
    """The equal, independent rows on which Wilson's interval reaches as far as the rate's default one."""
    if not rate.has_design and (proportion := rate.proportion()):
        return proportion.size
    # A cluster is worth a row at least. With weights, a heavy row that was not seen can outweigh them all.
    is_counted = rate.has_clusters and not rate.sample.is_weighted
    least = rate.sample.effective_size(rate.exposure) if is_counted else _NEXT_TO_NO_ROWS
    end = max(rate.limits(spec), key=lambda limit: abs(limit - rate.value))
    if not abs(end - rate.value) > 0:
        return least
    return max(spec.z**2 * end * (1 - end) / (end - rate.value) ** 2, least)


def design_inflation(rate: Statistic, spec: IntervalSpec) -> float:
    """How many times fewer rows a rate is worth than its sampling weights alone would say."""
    if not rate.has_design:
        return 1.0
    return max(rate.sample.unclustered.effective_size(rate.exposure) / equivalent_rows(rate, spec), 1.0)


def mean_interval(
    sample: Sample,
    amounts: Array,
    among: Array,
    weights: Array,
    bounds: tuple[float, float],
    spec: IntervalSpec,
) -> Interval:
    """Of the mean of each cell's amount over the cells marked `among`. An unseen row would have `weights`."""
    total = float(dot(sample.totals, among)) or nan
    value = float(np.clip(dot(sample.totals, amounts * among) / total, *bounds))
    gradient = among * (amounts - value) / total
    moments = moments_of(value, sample.unclustered.spread(gradient), Unseen.among(gradient * weights))
    if sample.freedom is not None:
        sizes = ClusterSizes.of(sample, None if among.all() else among)
        moments = in_clusters(moments, sample.spread(gradient), sizes, sample.freedom)
    found = three_moment(moments, bounds, spec)
    return spec.answer(*bounds, found.method) if np.isnan(found.low) else found


def limits_in_bands(bands: Sample, filled: Array, weights: Array, spec: IntervalSpec) -> tuple[Array, Array]:
    """Of the share of positives in each of the `filled` bands. Wilson's, for equal and independent rows."""
    positives, negatives = bands.totals.reshape(2, -1)[:, filled]
    if not bands.has_design:
        return wilson_limits(
            positives / (positives + negatives), (positives + negatives) / weights.max(), spec
        )
    is_negative, band = np.divmod(np.arange(len(weights)), len(weights) // 2)
    intervals = [
        mean_interval(bands, 1.0 - is_negative, (band == at) * 1.0, weights, (0, 1), spec) for at in filled
    ]
    low, high = np.array([tuple(each) for each in intervals]).T
    return low, high
