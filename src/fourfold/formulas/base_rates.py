"""Counts moved to another prevalence by Bayes' rule: each class is scaled, its rates are kept."""

import numpy as np

from fourfold.formulas.arrays import Array, sum_by


@np.errstate(all="ignore")
def class_factors(counts: Array, is_positive: Array, prevalence: float) -> Array:
    """What to multiply each cell by. The total stays the same."""
    side = is_positive.astype(np.intp)
    totals = sum_by(side, counts, 2)
    wanted = np.array([1 - prevalence, prevalence]) * totals.sum(axis=-1, keepdims=True)
    factors: Array = (wanted / totals)[..., side]
    return factors


def gradient_before_moving(gradient: Array, counts: Array, is_positive: Array, prevalence: float) -> Array:
    """Turn a gradient at the moved counts into one at the counts that were observed."""
    side = is_positive.astype(np.intp)
    means = sum_by(side, counts * gradient, 2) / sum_by(side, counts, 2)
    moved: Array = (gradient - means[side]) * class_factors(counts, is_positive, prevalence)
    return moved
