"""Count how often each combination of raw values occurs."""

from collections.abc import Sequence
from math import log, prod
from typing import NamedTuple

import numpy as np

from fourfold.blocks import BLOCK, blocks, filled, in_parallel, light_passes, sort_in_place
from fourfold.counting.encoding import FEW_ROWS, Coded, distinct_and_places, join
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.inputs.numbers import Weights

_MOST_BINS = 1 << 14
"""So many stay in cache."""


class Counts(NamedTuple):
    """One row for each combination that occurs, in the order of the codes."""

    columns: list[Coded]
    weights: Weights

    def take(self, index: Array) -> "Counts":
        return Counts([column.take(index) for column in self.columns], self.weights.take(index))


def count_combinations(columns: Sequence[Coded], weights: Weights | None = None) -> Counts:
    shape = [len(column.values) or 1 for column in columns]
    keys, sums = _count_keys([column.codes for column in columns], shape, weights)
    distinct = [
        Coded(codes, column.values, column.order)
        for codes, column in zip(_unravelled(keys, shape), columns, strict=True)
    ]
    return Counts(distinct, sums)


def _unravelled(keys: Array, shape: list[int]) -> Sequence[Array]:
    if len(keys) <= BLOCK // 256:
        return np.unravel_index(keys, shape)
    # That is slow on many keys, and its columns share one array, which each look-up would copy.
    columns = [np.empty(len(keys), np.intp) for _ in shape]

    def fill(at: slice) -> None:
        rest = keys[at]
        for column, size in zip(columns[::-1], shape[::-1], strict=True):
            leading = rest // size
            column[at], rest = rest - leading * size, leading

    in_parallel(fill, blocks(len(keys)))
    return columns


def _count_keys(codes: list[Array], shape: list[int], weights: Weights | None) -> tuple[Array, Weights]:
    rows, size, occurring = len(codes[0]), prod(shape), None
    if size >= 2**63:
        raise InputError(
            "The columns have too many different values to be counted together. Use fewer groups."
        )
    if weights is None and shape == [2, 2]:
        counts = _count_two_by_two(*codes)
    elif weights is None and rows > FEW_ROWS and size <= min(BLOCK, rows):
        counts = _count_in_blocks(codes, shape)
    elif weights is None and size > rows > BLOCK:
        occurring, counts = _count_by_sorting(codes, shape)
    else:
        index = _keys(codes, shape, np.intp) if rows <= BLOCK else _long_keys(codes, shape)
        if size > 4 * rows + 4096:
            occurring, index = distinct_and_places(index)
        if weights is None:
            counts = np.bincount(index)
        else:
            weights = weights.sum_by(index, 0)
            counts = weights.rows
    used = counts.nonzero()[0]
    sums = Weights.of_rows(counts[used].astype(float)) if weights is None else weights.take(used)
    return used if occurring is None else occurring[used], sums


def _keys(codes: list[Array] | Array, shape: list[int], dtype: type) -> Array:
    keys: Array = codes[0].astype(dtype, copy=False)
    for place in range(1, len(codes)):
        keys = keys * shape[place]
        keys += codes[place].astype(dtype, copy=False)
    return keys


def _long_keys(codes: list[Array], shape: list[int]) -> Array:
    return filled(len(codes[0]), np.intp, lambda at: _keys([column[at] for column in codes], shape, np.intp))


def _count_by_sorting(codes: list[Array], shape: list[int]) -> tuple[Array, Array]:
    keys = _long_keys(codes, shape)
    sort_in_place(keys)
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    return keys[starts], np.diff(starts, append=len(keys))


def _count_two_by_two(first: Array, second: Array) -> Array:
    ones, others, both = (int(np.count_nonzero(each)) for each in (first, second, first & second))
    return np.array([len(first) - ones - others + both, others - both, ones - both, both])


def _count_in_blocks(codes: list[Array], shape: list[int]) -> Array:
    size = prod(shape)

    def count(block: slice) -> Array:
        part = [column[block] for column in codes]
        if size >= 256:
            return np.bincount(_keys(part, shape, np.intp), minlength=size)
        return _count_bytes(_keys(part, shape, np.uint8), size)

    parts = light_passes(count, blocks(len(codes[0]), 8 * BLOCK), len(codes[0]))
    return np.asarray(sum(parts))


def _count_bytes(keys: Array, size: int) -> Array:
    """Several keys are read as the digits of one number, which divides the counting by as many."""
    digits = max(1, int(log(min(_MOST_BINS, len(keys) / 16), max(size, 2))))
    whole = len(keys) // digits * digits
    numbers = _keys(keys[:whole].reshape(digits, -1), [size] * digits, np.uint16)
    bins, counts = np.zeros(size**digits, np.intp), np.bincount(keys[whole:], minlength=size)
    # Unlike np.bincount, it makes no pass to find their range.
    np.add.at(bins, numbers.astype(np.intp), 1)
    for _ in range(digits - 1):
        grid = bins.reshape(size, -1)
        counts += np.add.reduce(grid, 1)
        bins = np.add.reduce(grid, 0)
    return counts + bins


def merge(parts: Sequence[Counts]) -> Counts:
    columns = [join(column) for column in zip(*(part.columns for part in parts), strict=True)]
    return count_combinations(columns, Weights.join([part.weights for part in parts]))
