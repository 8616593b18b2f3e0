"""The order of the rows by score, for weights and clusters, which must follow their rows.

NumPy sorts values several times faster than it finds their order. So each row becomes one integer: the
leading bits of its score, then its row number. Rows that the leading bits cannot tell apart are sorted again.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise

import numpy as np

from fourfold.counting.blocks import BLOCK, filled, gathered, in_parallel, sort_in_place
from fourfold.formulas.arrays import Array


class ScoreOrder:
    """The distinct scores, highest first, and each row's cell among them, laid out as in `ScoreCounts`."""

    def __init__(self, scores: Array, is_positive: Array) -> None:
        rows, falling = _falling(scores)
        # One more at the end, which closes the last stretch.
        starts = np.ones(len(rows) + 1, dtype=bool)
        np.not_equal(falling[1:], falling[:-1], out=starts[1:-1])
        self.distinct = (falling if starts.all() else falling.compress(starts[:-1])).astype(float, copy=False)
        self.distinct += 0.0  # This turns -0.0 into 0.0.
        self._size, is_negative = len(rows), ~is_positive

        def stretch(ends: tuple[int, int]) -> tuple[Array, Array, int]:
            places, its_rows = starts[slice(*ends)].cumsum(dtype=np.int32), rows[slice(*ends)]
            return its_rows, places - 1 + places[-1] * is_negative.take(its_rows), int(places[-1])

        # Stretches split no tie, so each has cells of its own.
        edges = {len(rows), *(at + int(starts[at:].argmax()) for at in range(0, len(rows), BLOCK))}
        self._stretches = in_parallel(stretch, list(pairwise(sorted(edges))))

    def sums(self, amounts: Array) -> Array:
        """The rows' amounts, added up in each cell."""
        sums, amounts = np.empty((2, len(self.distinct))), np.ascontiguousarray(amounts)

        def add(rows: Array, cells: Array, first: int, scores: int) -> None:
            sums[:, first : first + scores] = np.bincount(cells, amounts.take(rows), 2 * scores).reshape(
                2, -1
            )

        self._each_stretch(add)
        return sums.ravel()

    def cell_of_each_row(self) -> Array:
        found = np.empty(self._size, np.intp)

        def place(rows: Array, cells: Array, first: int, scores: int) -> None:
            found[rows] = cells + (first + (cells >= scores) * (len(self.distinct) - scores))

        self._each_stretch(place)
        return found

    def _each_stretch(self, work: Callable[[Array, Array, int, int], None]) -> None:
        """`work` takes its rows, their cells within it, the scores before it and the scores in it."""
        before = accumulate((scores for _, _, scores in self._stretches), initial=0)
        parts = [
            (rows, cells, first, scores)
            for (rows, cells, scores), first in zip(self._stretches, before, strict=False)
        ]
        in_parallel(lambda part: work(*part), parts)


def _falling(scores: Array) -> tuple[Array, Array]:
    if len(scores) < BLOCK // 8:
        rows = scores.argsort()[::-1]
        return rows, scores[rows]
    row_bits = (1 << len(scores).bit_length()) - 1

    def key(block: slice) -> Array:
        bits = np.subtract(0.0, scores[block], dtype=float).view(np.int64)
        # As integers, the floats below zero run backwards.
        bits ^= (bits >> 63) & (2**63 - 1)
        return np.asarray(bits & ~row_bits | np.arange(block.start, block.stop))

    keys = filled(len(scores), np.int64, key)
    sort_in_place(keys)
    alike = filled(len(keys) - 1, bool, lambda at: (keys[1:][at] ^ keys[at]) & ~row_bits == 0)
    rows = np.bitwise_and(keys, row_bits, out=keys)
    falling = gathered(scores, rows)
    if (falling[1:] > falling[:-1]).any():
        close = np.flatnonzero(np.append(alike, False) | np.append(False, alike))
        order = close[(-falling[close]).argsort(kind="stable")]
        rows[close], falling[close] = rows[order], falling[order]
    return rows, falling
