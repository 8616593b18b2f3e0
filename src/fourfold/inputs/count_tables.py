"""A square table of counts, given as rows of numbers, a frame, typed text or a file."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fourfold.errors import InputError, counted, listing, warn
from fourfold.formulas.arrays import Array
from fourfold.inputs.columns import as_array, library_of
from fourfold.inputs.files.cells import TOTAL_WORDS, is_number, western
from fourfold.inputs.files.headers import Cells
from fourfold.inputs.labels import Label, as_label, as_labels
from fourfold.inputs.numbers import as_amounts
from fourfold.inputs.typed_tables import cells_in, plain_count, split_names

Names = Sequence[Label] | None


class CountGrid(NamedTuple):
    counts: Array
    """Square, with rows and columns in the same order."""
    names: tuple[Label, ...] | None = None
    notes: tuple[str, ...] = ()


def as_count_grid(table: Any, classes: int | None = None) -> CountGrid:
    """`classes` is how many the caller has named."""
    if isinstance(table, CountGrid):
        return table
    if isinstance(table, str):
        grid = grid_of_cells(cells_in(table), classes)
        for note in grid.notes:
            warn(note)
        return grid
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _from_pandas(table, classes)
    if library_of(table) == "polars" and len(table.shape) == 2 and not table.dtypes[0].is_numeric():
        rows, columns = as_labels(table[:, 0]), as_labels(table.columns[1:])
        return _named(_rectangle(table[:, 1:].to_numpy()), rows, columns, classes)
    return CountGrid(_square(_rectangle(table.to_numpy() if hasattr(table, "to_numpy") else as_array(table))))


def grid_of_cells(cells: Cells, classes: int | None = None) -> CountGrid:
    body, *sides = split_names(cells)
    counts = _rectangle([[plain_count(cell) if cell[:1].isdigit() else cell for cell in row] for row in body])
    rows, columns = (
        None if names is None else [as_label(western(name) if is_number(name) else name) for name in names]
        for names in sides
    )
    return _named(counts, rows, columns, classes)


def _from_pandas(frame: Any, classes: int | None) -> CountGrid:
    rows, columns = (
        None if type(side).__name__ == "RangeIndex" else as_labels(side)
        for side in (frame.index, frame.columns)
    )
    counts = _rectangle(frame.to_numpy())
    if rows is None and columns is None:
        return CountGrid(_square(counts))
    return _named(counts, rows, columns, classes)


def _named(counts: Array, rows: Names, columns: Names, classes: int | None) -> CountGrid:
    """Take off the totals, and bring rows and columns into one order. A class may be missing from a side."""
    total_row, total_column = _ends_in_total(counts, rows, "column"), _ends_in_total(counts.T, columns, "row")
    notes = []
    if rows is None or columns is None:
        # A side with no names has totals if it is longer than the other, and they add up.
        height, width = counts.shape[0] - total_row, counts.shape[1] - total_column
        if rows is columns and height == width != classes and _adds_up(counts) and _adds_up(counts.T):
            total_row = total_column = True
            notes = [
                "The last row and column are the sums of the others, and were taken as totals. "
                f"If they are a class, name all {height} classes in `labels=`."
            ]
        total_row |= rows is None and height == width + 1 and _adds_up(counts)
        total_column |= columns is None and width == height + 1 and _adds_up(counts.T)
    height, width = counts.shape[0] - total_row, counts.shape[1] - total_column
    counts, rows, columns = counts[:height, :width], rows and rows[:height], columns and columns[:width]
    if not rows or not columns:
        return CountGrid(_square(counts), _distinct(rows or columns), tuple(notes))
    rows, columns = _matched(rows, columns)
    if not set(rows) & set(columns):
        if classes == height == width:
            return CountGrid(counts, notes=("The table's rows and columns were paired by position.",))
        raise InputError(
            f"The rows are {listing(rows)} and the columns {listing(columns)}. Name each class once, the "
            "same way on both; or, if both are in one order, list the classes in `labels=`."
        )
    names = {name: at for at, name in enumerate(dict.fromkeys([*_distinct(rows), *_distinct(columns)]))}
    square = np.zeros((len(names), len(names)))
    square[:height, [names[name] for name in columns]] = counts
    return CountGrid(square, tuple(names))


def _distinct(names: Names) -> Any:
    if names and (None in names or len(set(names)) < len(names)):
        raise InputError(f"The table names {listing(names)} on one side. Name each class once.")
    return tuple(names) if names else None


def _matched(rows: Sequence[Label], columns: Sequence[Label]) -> tuple[Sequence[Label], Sequence[Label]]:
    """The row "Actual cat" belongs with the column "Predicted Cat"."""
    if set(rows) == set(columns):
        return rows, columns
    for mine, theirs in ((rows, columns), (_without_shared_words(rows), _without_shared_words(columns))):
        spelled = {str(name).casefold(): name for name in mine}
        same = [name if name in mine else spelled.get(str(name).casefold(), name) for name in theirs]
        if set(mine) & set(same):
            return mine, same
    return rows, columns


def _without_shared_words(names: Sequence[Label]) -> Sequence[Label]:
    texts = [str(name) for name in names]
    for pattern in (r"^[^ :=_]+[ :=_]+(?=.)", r"(?<=.)[ _][^ _]+$"):
        while (shared := re.findall(pattern, texts[0])) and all(
            re.findall(pattern, text) == shared for text in texts
        ):
            texts = [re.sub(pattern, "", text) for text in texts]
    return as_labels(texts)


def _adds_up(counts: Array) -> bool:
    return len(counts) > 2 and counts[-1].any() and np.array_equal(counts[:-1].sum(axis=0), counts[-1])


def _ends_in_total(counts: Array, names: Names, across: str) -> bool:
    """pandas calls its margins All, which is a class unless it adds up."""
    for name in (names or [])[:-1]:
        if re.match(TOTAL_WORDS, str(name)):
            raise InputError(f"The table has {name!r} among its classes. Put totals last, or leave them out.")
    if not names or len(counts) < 2:
        return False
    sums = counts[:-1].sum(axis=0)
    if not re.match(TOTAL_WORDS, str(names[-1])):
        return names[-1] in ("All", "all", "(all)", "n", "N", "Σ", None) and np.array_equal(sums, counts[-1])
    for at in np.flatnonzero(sums != counts[-1])[:1]:
        raise InputError(
            f"The total of {across} {at + 1} is given as {counts[-1, at]:,.0f}, but its counts add up to "
            f"{sums[at]:,.0f}. Correct one of them. If {names[-1]!r} is a class, give it another name."
        )
    return True


def _rectangle(table: Any) -> Array:
    try:
        lengths = [len(row) for row in table]
    except TypeError:
        raise InputError("A count table is a list of rows, like [[20, 5], [3, 72]].") from None
    if len(set(lengths)) > 1:
        expected = len(lengths) if len(lengths) in lengths else max(lengths, key=lengths.count)
        raise _not_square(lengths, next(at for at, length in enumerate(lengths) if length != expected))
    rows = [
        as_amounts(row, f"Row {number} of the table", whole=True, unit="column")
        for number, row in enumerate(table, 1)
    ]
    return np.array(rows).reshape(len(lengths), max(lengths, default=0))


def _square(counts: Array) -> Array:
    if counts.shape[0] != counts.shape[1]:
        raise _not_square([counts.shape[1]] * len(counts), 0)
    return counts


def _not_square(lengths: list[int], at: int) -> InputError:
    return InputError(
        f"The table has {counted(len(lengths), 'row')}, but row {at + 1} has "
        f"{counted(lengths[at], 'number')}. It must be square, with a row and a column for each class."
    )
