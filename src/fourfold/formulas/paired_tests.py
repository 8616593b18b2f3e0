"""Tests that compare models."""

from math import erfc, nan, sqrt
from typing import NamedTuple

import numpy as np

from fourfold.formulas.arrays import Array


class McNemar(NamedTuple):
    only_first: int
    """The rows that count for the first model alone; for accuracy, those that only it got right."""
    only_second: int
    p_exact: float
    chi2: float
    p_chi2: float
    chi2_corrected: float
    p_chi2_corrected: float


def mcnemar(only_first: int, only_second: int) -> McNemar:
    """Two-sided: exact, then chi-square without and with the continuity correction."""
    from scipy.special import betainc

    fewer, more = sorted((only_first, only_second))
    exact = 1.0 if fewer == more else min(2 * float(betainc(more, fewer + 1, 0.5)), 1.0)
    plain, corrected = (max(more - fewer - less, 0) ** 2 / (more + fewer) if more else nan for less in (0, 1))
    return McNemar(
        only_first, only_second, exact, plain, erfc(sqrt(plain / 2)), corrected, erfc(sqrt(corrected / 2))
    )


def holm(p_values: Array) -> Array:
    """Holm's adjustment. A test that could not be made (NaN) stays so, and is not counted."""
    order = p_values.argsort()[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted
