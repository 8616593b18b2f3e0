"""Text with a few labels, as a truth mostly is. Comparing the rows with each is quicker than hashing them.

Each function gives the rows' codes and their values: None, then the labels as they first appear.
It gives None for a column that this does not suit.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from fourfold.blocks import BLOCK, blocks, in_parallel
from fourfold.formulas.arrays import Array

_MOST_LABELS = 5
_MOST_BYTES = 12
_GLANCE = 100

_Found = tuple[Array, list[Any]] | None
_RowsLike = Callable[[int], tuple[Any, Array] | None]
"""For a row of a block: its label, and a mark on the rows that have it."""


def few_in_numpy(texts: Array) -> _Found:
    # Its comparison is slow enough that hashing wins with more.
    if len(set(texts[:_GLANCE].tolist())) > 3:
        return None

    def in_block(at: slice) -> _RowsLike:
        own = texts[at]
        return lambda row: (own.item(row), own == own[row : row + 1])

    return _coded(np.ones(len(texts), bool), in_block)


def few_in_polars(column: Any) -> _Found:
    # On a long column its own hashing wins with more than three.
    if column.head(_GLANCE).n_unique() > (_MOST_LABELS if len(column) <= 8 * BLOCK else 3):
        return None

    def in_block(at: slice) -> _RowsLike:
        own = column.slice(at.start, at.stop - at.start)
        return lambda row: (label := own[row], own.eq_missing(label).to_numpy())

    known = column.is_not_null().to_numpy() if column.has_nulls() else np.ones(len(column), bool)
    # Each call of Polars costs as much as comparing thousands of rows.
    return _coded(known, in_block, 8 * BLOCK)


def few_in_arrow(column: Any) -> _Found:
    """pandas holds its text so. Arrow's own comparison is slow, so the bytes are read place by place."""
    if len(column) < 2000 or str(column.type) not in ("string", "large_string"):
        return None
    if str(column.type) == "string":
        column = column.cast("large_string")
    if hasattr(column, "chunks"):
        column = column.combine_chunks()
    _, offsets, text = column.buffers()
    edges = np.frombuffer(offsets, np.int64, len(column) + 1, 8 * column.offset)
    letters = np.frombuffer(text or b"", np.uint8)

    def in_block(at: slice) -> _RowsLike:
        starts, lengths, places = edges[at], edges[1:][at] - edges[at], list[Array]()

        def rows_like(row: int) -> tuple[str, Array] | None:
            if lengths[row] > _MOST_BYTES:
                return None
            label = letters[starts[row] : starts[row] + lengths[row]].tobytes()
            # What is read past the end of a shorter row does not count, as its length differs.
            places.extend(
                letters[place:].take(starts, mode="wrap") for place in range(len(places), len(label))
            )
            same = lengths == len(label)
            for in_place, letter in zip(places, label, strict=False):
                same &= in_place == letter
            return label.decode(), same

        return rows_like

    return _coded(
        np.asarray(column.is_valid()) if column.null_count else np.ones(len(column), bool), in_block
    )


def _coded(known: Array, in_block: Callable[[slice], _RowsLike], block: int = BLOCK) -> _Found:
    def rows_by_label(at: slice) -> dict[Any, Array] | None:
        found, left, rows_like = dict[Any, Array](), known[at], in_block(at)
        while left[row := int(left.argmax())]:
            if len(found) == _MOST_LABELS or (like := rows_like(row)) is None:
                return None
            found[like[0]] = same = like[1] & left
            left = left ^ same
        return found

    parts = blocks(len(known), block)
    if not parts or (first := rows_by_label(parts[0])) is None:
        return None
    codes, numbers = np.zeros(len(known), np.uint8), dict[Any, int]()
    for at, found in zip(parts, [first, *in_parallel(rows_by_label, parts[1:])], strict=True):
        if found is None or len(numbers) > _MOST_LABELS:
            return None
        for label, rows in found.items():
            codes[at] += rows.view(np.uint8) * numbers.setdefault(label, len(numbers) + 1)
    return codes, [None, *numbers]
