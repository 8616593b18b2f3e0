"""Passes over a table with one column a label, held with one line a label so that each is in one piece."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from fourfold.blocks import BLOCK, blocks, in_parallel
from fourfold.formulas.arrays import Array

Result = TypeVar("Result")


def _row_blocks(lines: Array) -> list[slice]:
    return blocks(lines.shape[1], max(BLOCK // len(lines), 256))


def by_label(grid: Array) -> Array:
    """A copy of a rows-by-labels array, turned a block at a time so that it stays in cache."""
    if grid.T.flags.c_contiguous:
        return stacked(list(grid.T))
    turned = np.empty(grid.shape[::-1], grid.dtype)
    in_parallel(lambda block: np.copyto(turned[:, block], grid[block].T), _row_blocks(turned))
    return turned


def stacked(columns: Sequence[Array]) -> Array:
    lines = np.empty((len(columns), len(columns[0])), np.result_type(*{column.dtype for column in columns}))
    each_label(lambda number: np.copyto(lines[number], columns[number]), range(len(columns)), lines.shape[1])
    return lines


def each_label(work: Callable[[int], Result], numbers: Sequence[int], rows: int) -> list[Result]:
    """Labels side by side, where each has enough rows to be worth a thread."""
    return in_parallel(work, numbers, least=2 if rows >= BLOCK // 4 else len(numbers) + 1)


def across_labels(work: Callable[[slice], Array], lines: Array) -> Array:
    """One figure a row, from `work` on each block of rows."""
    return np.concatenate(in_parallel(work, _row_blocks(lines) or [slice(0)]))


def extremes(lines: Array) -> tuple[Array, Array]:
    """The lowest and the highest of each line, or NaN where it has one."""
    found = each_label(lambda at: (lines[at].min(), lines[at].max()), range(len(lines)), lines.shape[1])
    lowest, highest = np.array(found).T
    return lowest, highest


def as_log_odds(lines: Array) -> Array:
    """From logits to each class's log-odds under their softmax. Its probability could round to 0 or 1."""
    odds = np.empty(lines.shape)

    @np.errstate(all="ignore")
    def convert(block: slice) -> None:
        logits = lines[:, block].astype(float)
        highest = logits.max(axis=0)
        is_top = logits == highest
        logits -= highest
        if np.isinf(highest).any():
            logits[is_top] = 0
        # The top class is kept out of the sum, in which the others would vanish beside it.
        shares = np.exp(logits) * ~is_top
        others = (shares.sum(axis=0) - shares) + (is_top.sum(axis=0) - is_top)
        np.subtract(logits, np.log(others), out=odds[:, block])

    in_parallel(convert, _row_blocks(lines))
    return odds
