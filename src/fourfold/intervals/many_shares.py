"""Intervals for a whole array of shares."""

import numpy as np

from fourfold.formulas.arrays import Array
from fourfold.intervals.interval import Request


def wilson_limits(shares: Array, sizes: Array | float, request: Request) -> tuple[Array, Array]:
    """Wilson's interval for many shares at once."""
    pull = request.z**2 / sizes
    centre, half = shares + pull / 2, np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    low, high = (centre - half) / (1 + pull), (centre + half) / (1 + pull)
    return np.clip(low, 0, shares), np.clip(high, shares, 1)
