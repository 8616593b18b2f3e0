"""What the statistics of probabilities add to the three-moment interval."""

import numpy as np

from fourfold.formulas.arrays import Array
from fourfold.formulas.probabilities import Forecasts, harm_of_false_alarm
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.sample import Sample
from fourfold.intervals.shares import mean_interval
from fourfold.intervals.three_moment import Moments
from fourfold.intervals.unseen import Unseen

# Log loss has no worst row. The unseen one is taken from a true class that was given e^-5, or 0.7%.
WORST_SURPRISE = 5.0
# Like probabilities differ most in a doubtful row, and a good model has few. This is the least `coarseness`.
COARSENESS_OF_LOSS = 0.005
# With fewer rows of a class, a fitted slope is biased, and the samples that would be steepest have none.
_FEW_FOR_A_LINE = 20
_FEW_FOR_A_WEIGHTED_LINE = 200
# Likewise if the classes hardly overlap, so that the fitted p (1 - p) sum to less than this.
_LEAST_OVERLAP = 10
# Past this standard error, a weighted intercept turns on a few heavy rows, and far from linearly.
_ROUGH_INTERCEPT = 0.35


def unseen_in_loss(value: float, worst: float, share: float) -> Unseen:
    """Of a mean loss, from a row that costs nothing or `worst`, and has this share of the weight."""
    return Unseen(value * share, worst * share)


def worst_surprise(typical: float) -> float:
    """A surer model has more to lose: `typical` is what a row of the other class would cost at its scores."""
    return min(max(WORST_SURPRISE, typical), 2 * WORST_SURPRISE)


def too_few_for_a_line(class_sizes: tuple[float, float], overlap: float, weighted: bool) -> bool:
    if weighted:
        return min(class_sizes) < _FEW_FOR_A_WEIGHTED_LINE
    return min(class_sizes) < _FEW_FOR_A_LINE or bool(overlap < _LEAST_OVERLAP)


def too_rough_for_an_intercept(se: float, weighted: bool) -> bool:
    return weighted and se > _ROUGH_INTERCEPT


def outcome_noise(forecasts: Forecasts, weights: Array | float) -> Array:
    """The variance of the positives at each score, if the scores were their true chances."""
    chances = forecasts.scores
    positive, negative = weights.reshape(2, -1) if isinstance(weights, np.ndarray) else (weights, weights)
    return np.asarray(forecasts.rows * chances * (1 - chances) * (positive + (negative - positive) * chances))


def with_least_variance(moments: Moments, variance: float) -> Moments:
    """For a measure of miscalibration: it varies at least as much as calibrated outcomes do."""
    if not variance > moments.variance:
        return moments
    return moments._replace(variance=variance)


def with_noise_in_bins(moments: Moments, gaps: Array, variances: Array) -> Moments:
    """Noise alone gives every bin of the ECE a gap. Both arrays are of shares of all the rows."""
    beyond_noise = np.sqrt(np.maximum(gaps**2 - variances, 0)).sum()
    return with_least_variance(moments, variances.sum())._replace(bias=moments.value - beyond_noise)


def net_benefit_interval(
    bands: Sample, flagged: Array, weights: Array, threshold: float, spec: IntervalSpec
) -> Interval:
    harm = harm_of_false_alarm(threshold)
    amounts = np.append(flagged * 1.0, -harm * flagged)
    return mean_interval(bands, amounts, np.ones(len(amounts)), weights, (-harm, 1), spec)
