"""Metrics of how scores rank the two classes, read from one sweep down the distinct scores.

Each is a fraction whose numerator can be taken block by block, so no long sweep is ever held whole.
"""

from typing import Any, NamedTuple

import numpy as np

from fourfold.formulas.arrays import Array, dot, running_sums
from fourfold.formulas.metric import declare
from fourfold.formulas.tally import Tally

_ONE_CLASS = "it needs both positives and negatives"


class Sweep(NamedTuple):
    """All or a stretch of the distinct scores, highest first, along the last axis."""

    positives: Array
    """The positives with exactly this score."""
    negatives: Array
    tp: Array
    """The positives with this score or a higher one."""
    fp: Array
    all_positives: Any
    all_negatives: Any

    @classmethod
    def of(cls, positives: Array, negatives: Array) -> "Sweep":
        tp, fp = positives.cumsum(axis=-1), negatives.cumsum(axis=-1)
        return cls(positives, negatives, tp, fp, tp[..., -1], fp[..., -1])

    @classmethod
    def of_positives(cls, positives: Array, negatives: Array, at: Array) -> "Sweep":
        """As `at_positives`, from the `positives` at the places `at` and the `negatives` at every score."""
        tp, fp = running_sums(positives), running_sums(negatives)
        return cls(positives, negatives.take(at), tp, fp.take(at), tp[-1] if len(tp) else 0.0, fp[-1])

    def stretch(self, at: slice) -> "Sweep":
        return Sweep(self.positives[at], self.negatives[at], self.tp[at], self.fp[at], *self[4:])

    def at_positives(self) -> "Sweep":
        """Only the scores that some positive has, which is enough for a sum over the positives."""
        at = (self.positives > 0).nonzero()[0]
        return Sweep(self.positives[at], self.negatives[at], self.tp[at], self.fp[at], *self[4:])

    def tally(self) -> Tally:
        """The two-by-two table at each threshold."""
        positives, negatives = (np.expand_dims(n, -1) for n in (self.all_positives, self.all_negatives))
        return Tally(self.tp, self.fp, positives - self.tp, negatives - self.fp)


def sweep_at_positives(positives: Array, negatives: Array) -> Sweep:
    at = (positives > 0).nonzero()[0]
    return Sweep.of_positives(positives.take(at), negatives, at)


def ranks_in_class(s: Sweep) -> tuple[Array, Array]:
    """The mid-rank of each score among the positives, and among the negatives, from -0.5 to 0.5."""
    return (s.tp - s.positives / 2) / s.all_positives - 0.5, (s.fp - s.negatives / 2) / s.all_negatives - 0.5


def auc_gradient(s: Sweep, value: float) -> tuple[Array, Array]:
    """The effect of one more positive, and one more negative, at each score: DeLong's placements."""
    outranks = 1 - (s.fp - s.negatives / 2) / s.all_negatives
    outranked = (s.tp - s.positives / 2) / s.all_positives
    return (outranks - value) / s.all_positives, (outranked - value) / s.all_negatives


@declare(
    "ranking",
    "AUC",
    "(pairs where the positive scores higher + tied pairs / 2) / pairs",
    is_fraction=True,
    undefined=_ONE_CLASS,
    citation=(
        "Hanley and McNeil (1982), The meaning and use of the area under a receiver operating "
        "characteristic (ROC) curve, Radiology 143:29"
    ),
    free_of_prevalence=True,
    place_in_summary=1,
    gradient=auc_gradient,
    sums_over_positives=True,
    convention="In the AUC, tied scores count half.",
)
def auc(s: Sweep) -> Any:
    below = s.all_negatives - s.fp if s.fp.ndim == 1 else s.all_negatives[..., None] - s.fp
    return dot(s.positives, below) + tied_pairs(s) / 2, s.all_positives * s.all_negatives


@declare(
    "ranking",
    "Gini coefficient",
    "2 * AUC - 1",
    bounds=(-1, 1),
    undefined=_ONE_CLASS,
    citation=(
        "Hand and Till (2001), A simple generalisation of the area under the ROC curve for multiple "
        "class classification problems, Machine Learning 45:171"
    ),
    rescales=auc,
    free_of_prevalence=True,
    place_in_summary=4,
)
def gini(area: Any) -> Any:
    return 2 * area - 1


def tied_pairs(s: Sweep) -> Any:
    return dot(s.negatives, s.positives)


def _flagged(s: Sweep) -> Any:
    # A resample can leave the top scores empty; their terms are then 0, not 0/0.
    return np.maximum(s.tp + s.fp, 1e-150)


def precision_shifts(s: Sweep) -> tuple[Array, Array, Array]:
    """Precision, and how one more positive and one more negative at or above each score move its term."""
    flagged = _flagged(s)
    precision, share = s.tp / flagged, s.positives / flagged
    drag = share * precision
    return precision, share - drag, drag


def average_precision_gradient(s: Sweep, value: float, below: Any = (0.0, 0.0)) -> tuple[Array, Array]:
    """For a stretch, `below` holds the sums of the two shifts over all lower scores."""
    precision, *shifts = precision_shifts(s)
    lift, drag = (running_sums(shift[::-1])[::-1] for shift in shifts)
    return (precision + lift + (below[0] - value)) / s.all_positives, (drag + below[1]) / -s.all_positives


@declare(
    "ranking",
    "average precision",
    "sum over thresholds of precision * rise in recall",
    is_fraction=True,
    undefined="there are no positives",
    citation=(
        "Boyd, Eng and Page (2013), Area under the precision-recall curve: point estimates and "
        "confidence intervals, ECML PKDD, Lecture Notes in Computer Science 8190:451"
    ),
    place_in_summary=2,
    gradient=average_precision_gradient,
    sums_over_positives=True,
    convention="Average precision is summed in steps, without interpolation.",
)
def average_precision(s: Sweep) -> Any:
    return dot(s.positives, s.tp / _flagged(s)), s.all_positives


def rate_gaps(s: Sweep) -> Any:
    """Recall minus false positive rate at each threshold, times the pairs, so that ties are exact."""
    return s.tp * np.expand_dims(s.all_negatives, -1) - s.fp * np.expand_dims(s.all_positives, -1)


def ks_gradient(s: Sweep, value: float) -> tuple[Array, Array]:
    """That of the gap at the best threshold, as if it had been fixed beforehand."""
    gaps = rate_gaps(s)
    best = abs(gaps).argmax()
    flagged, sign = np.arange(len(gaps)) <= best, np.copysign(1, gaps[best])
    return (
        sign * (flagged - s.tp[best] / s.all_positives) / s.all_positives,
        sign * (s.fp[best] / s.all_negatives - flagged) / s.all_negatives,
    )


@declare(
    "ranking",
    "Kolmogorov-Smirnov",
    "largest |recall - false positive rate| over thresholds",
    is_fraction=True,
    undefined=_ONE_CLASS,
    citation=(
        "Smirnov (1939), On the estimation of the discrepancy between empirical curves of "
        "distribution for two independent samples, Bulletin Mathematique de l'Universite de Moscou "
        "2(2):3"
    ),
    free_of_prevalence=True,
    place_in_summary=3,
    gradient=ks_gradient,
)
def ks(s: Sweep) -> Any:
    return abs(rate_gaps(s)).max(axis=-1), s.all_positives * s.all_negatives
