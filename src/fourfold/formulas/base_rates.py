"""Counts moved to another prevalence by Bayes' rule: each class is scaled, its rates are kept."""

import numpy as np

from fourfold.formulas.arrays import Array
from fourfold.formulas.ranking import Sweep


@np.errstate(all="ignore")
def class_factors(counts: Array, is_positive: Array, prevalence: float) -> Array:
    """What to multiply each cell by. The total stays the same."""
    positives, negatives = _class_sums(counts, is_positive)
    total = positives + negatives
    factors = prevalence * total / positives, (1 - prevalence) * total / negatives
    return np.asarray(np.where(is_positive, *factors))


def _class_sums(cells: Array, is_positive: Array) -> list[Array]:
    return [cells.sum(axis=-1, where=side, keepdims=True) for side in (is_positive, ~is_positive)]


def gradient_before_moving(gradient: Array, counts: Array, is_positive: Array, prevalence: float) -> Array:
    """Turn a gradient at the moved counts into one at the counts that were observed."""
    means = np.divide(_class_sums(counts * gradient, is_positive), _class_sums(counts, is_positive))
    moved: Array = gradient - np.where(is_positive, *means)
    moved *= class_factors(counts, is_positive, prevalence)
    return moved


@np.errstate(all="ignore")
def moved_sweep(s: Sweep, prevalence: float) -> Sweep:
    """The total stays the same."""
    total = s.all_positives + s.all_negatives
    positives, negatives = prevalence * total, (1 - prevalence) * total
    up = np.expand_dims(np.divide(positives, s.all_positives), -1)
    down = np.expand_dims(np.divide(negatives, s.all_negatives), -1)
    return Sweep(s.positives * up, s.negatives * down, s.tp * up, s.fp * down, positives, negatives)


@np.errstate(all="ignore")
def precision_from_ratio(likelihood_ratio: Array, prevalence: float) -> Array:
    return np.asarray(1 / (1 + (1 - prevalence) / (prevalence * likelihood_ratio)))
