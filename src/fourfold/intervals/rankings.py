"""What the intervals of a ranking need: moments taken stretch by stretch, and AUC's classical variance."""

from math import sqrt

import numpy as np

from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.ranking import Sweep, precision_shifts
from fourfold.intervals import methods
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.methods import Method
from fourfold.intervals.sample import Sample, Spread, bessel
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.three_moment import Moments, three_moment
from fourfold.intervals.unseen import Unseen, effect_sums

# A partial AUC whose range holds fewer rows than this rests on one cut-off.
_FEWEST_IN_RANGE = 2
# Two models that rank every row alike may still put an unseen row this many places apart.
_UNSEEN_PLACES = 3
# A negative above all else costs the first ten positives 1/2 + 1/3 + ... + 1/11 of their precision.
_TOP_NEGATIVE = 2
# Effects change smoothly along the scores, so in a long stretch about this many stand for all.
_MOST_EFFECTS = 4096


def is_too_narrow(rows_in_range: float) -> bool:
    return rows_in_range < _FEWEST_IN_RANGE


def chance_of_tie(rows: Array) -> float:
    """From the rows at each score. It is never 0, which leaves room for a swap that was not seen."""
    return float((dot(rows, rows - 1) + _UNSEEN_PLACES**2) / rows.sum() ** 2)


def coarseness_among(cases: float) -> float:
    """Where a metric turns on so few rows of a ranking, one place is a large step however long the rest."""
    return (_UNSEEN_PLACES / 2 / max(cases, 1)) ** 2


def power_sums(rows: Array, slopes: Array) -> Array:
    """Over the rows of one class in one stretch: the 2nd, 4th and 3rd powers, then the `effect_sums`."""
    step = 1 + len(slopes) // _MOST_EFFECTS
    spaced = slopes[step // 2 :: step]
    effects = effect_sums(spaced) * (len(slopes) / len(spaced))
    squares = slopes * slopes
    terms = rows * squares
    variance = terms.sum()
    if np.isnan(variance) and np.isinf(slopes).any():
        # An infinite effect in an empty cell adds nothing.
        filled = np.where(rows > 0, slopes, 0.0)
        if np.isfinite(filled).all():
            return np.append(power_sums(rows, filled)[:3], effects)
    return np.array([variance, dot(terms, squares), dot(terms, slopes), *effects])


def of_power_sums(sums: Array, corrections: Array) -> tuple[Spread, Unseen]:
    """`sums` has those for each stretch and class, and `corrections` has each class's Bessel factor."""
    by_class = sums.sum(axis=0)
    return Spread.of(*corrections @ by_class[:, :3]), Unseen.typical(by_class[:, 3:].sum(axis=0))


def effects_on_precision(sweep: Sweep, effects: Array, weights: Array) -> Array:
    """A negative that outweighs the positives above it costs less than the gradient says: they have only
    so much precision to lose. `weights` has that of one more row in each cell. It changes `effects`.
    """
    positive, negative = weights.reshape(2, -1)
    # What there is to lose changes only at the positives.
    shares = _share_of_loss(sweep.at_positives(), max(negative[0] - positive[0], 0))
    runs = np.diff(np.flatnonzero(sweep.positives > 0), prepend=-1, append=len(negative) - 1)
    effects[len(positive) :] *= np.append(shares, 0.0).repeat(runs)
    return effects


def _share_of_loss(sweep: Sweep, excess: float) -> Array:
    drag = precision_shifts(sweep)[2]
    kept = (sweep.tp + sweep.fp) / (sweep.tp + sweep.fp + excess + 1e-300)
    whole, real = (each[::-1].cumsum()[::-1] for each in (drag, drag * kept))
    return np.asarray(real / (whole + 1e-300))


def unseen_in_precision(unseen: Unseen, value: float, share: float) -> Unseen:
    """A row above every score, with this share of the positives' weight, has no cell."""
    return Unseen(max(unseen.fall, _TOP_NEGATIVE * value * share), max(unseen.rise, (1 - value) * share))


def planned_auc_interval(auc: float, positives: float, negatives: float, spec: IntervalSpec) -> Interval:
    """The default interval to expect, with the variance of Hanley and McNeil's model.

    The smaller class is taken as the more spread out, which is the cautious way round.
    """
    fewer, more = sorted((positives, negatives))
    area = max(auc, 1 - auc)
    shape = (fewer - 1) * (1 - area) / (2 - area) + (more - 1) * area / (1 + area)
    variance = auc * (1 - auc) * (1 + shape) / (positives * negatives)
    # A placement anywhere from 0 to 1 has, weighted by its square, three quarters of the largest effect.
    fall, rise = 0.75 * auc / fewer, 0.75 * (1 - auc) / fewer
    return three_moment(Moments(auc, variance, variance * (rise - fall) / 2, fall, rise), (0, 1), spec)


@np.errstate(all="ignore")
def obuchowski_variance(sample: Sample, gradient: Array) -> float:
    """Obuchowski's (1997) variance of an AUC, or of a difference of two, in clusters."""
    clusters, classes = sample.clusters, sample.strata
    assert clusters is not None and classes is not None
    sides = [(classes == number) * 1.0 for number in (0, 1)]
    first, second = (clusters.sums(gradient * side) for side in sides)
    one, other = (bessel(int(np.count_nonzero(clusters.sums(side)))) for side in sides)
    both = 2 * bessel(clusters.size) * dot(first, second)
    return float(np.maximum(one * dot(first, first) + other * dot(second, second) + both, 0))


def auc_error(auc: Statistic) -> tuple[float, Method]:
    """The classical standard error of an AUC, or of a paired difference of two, and whose it is."""
    sample = auc.sample if auc.has_clusters else None
    if (
        sample
        and sample.strata is not None
        and sample.strata.max() == 1
        and not sample.unclustered.has_design
    ):
        return sqrt(obuchowski_variance(sample, auc.gradient())), methods.OBUCHOWSKI
    return sqrt(auc.spread.variance), methods.DELONG
