"""Sums over the last axis, so that one formula serves one sample or many resamples."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def dot(first: Array, second: Array) -> Any:
    # BLAS starts its own threads on long vectors, and they fight ours.
    if first.shape[-1] <= 8192:
        return first.dot(second) if second.ndim == 1 else np.vecdot(first, second)
    return np.einsum("...i,...i->...", first, second)


def running_sums(values: Array) -> Array:
    """As `cumsum`. Each addition waits for the last, so long ones run in two lanes, as complex numbers."""
    size = len(values)
    if size < 2000:
        return np.add.accumulate(values)
    lanes = np.empty(size // 2 + 1, complex)
    both = lanes.view(float)
    both[0] = both[-1] = 0.0
    both[1 : size + 1] = values
    np.add.accumulate(lanes, out=lanes)
    sums: Array = both[:size] + both[1 : size + 1]
    return sums


def sum_by(index: Array, values: Array, size: int) -> Array:
    """Add up the last axis of `values` into `size` bins."""
    if values.strides == (0,) and len(values):
        # One value stands for all, and NumPy would write it out.
        return np.asarray(np.bincount(index, None, size) * values[0])
    if values.ndim == 1:
        return np.bincount(index, values, size)
    if values.ndim == 2 and values.flags.f_contiguous and len(index) <= len(values):
        # Many resamples of a few cells, stored cell by cell.
        by_bin = np.zeros((size, len(values)))
        for place, column in zip(index.tolist(), values.T, strict=True):
            by_bin[place] += column
        return by_bin.T
    samples = int(np.prod(values.shape[:-1]))
    bins = index + size * np.arange(samples)[:, None]
    sums = np.bincount(bins.ravel(), values.ravel(), samples * size)
    return sums.reshape(*values.shape[:-1], size)
