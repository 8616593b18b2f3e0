"""A square table of counts, given as rows of numbers, a frame, or typed text."""

import re
from typing import Any, NamedTuple

import numpy as np

from fourfold.errors import InputError, counted, listing
from fourfold.formulas.arrays import Array
from fourfold.inputs.columns import as_array
from fourfold.inputs.labels import Label, as_labels
from fourfold.inputs.numbers import as_amounts


class CountGrid(NamedTuple):
    counts: Array
    """Square, with rows and columns in the same order."""
    names: tuple[Label, ...] | None = None


def as_count_grid(table: Any) -> CountGrid:
    if isinstance(table, CountGrid):
        return table
    if isinstance(table, str):
        return CountGrid(
            _square([re.split(r"[\s,]+", row.strip()) for row in re.split(r"[;\n]", table) if row.strip()])
        )
    if hasattr(table, "iloc") and hasattr(table, "columns"):
        return _from_pandas(table)
    return CountGrid(_square(table.to_numpy() if hasattr(table, "to_numpy") else as_array(table)))


def _from_pandas(frame: Any) -> CountGrid:
    """A crosstab names its rows and columns, and may lack a class on either side."""
    rows, columns = as_labels(frame.index), as_labels(frame.columns)
    if type(frame.index).__name__ == "RangeIndex":
        unnamed = type(frame.columns).__name__ == "RangeIndex"
        return CountGrid(_square(frame.to_numpy()), None if unnamed else columns)
    if len(set(rows)) < len(rows) or len(set(columns)) < len(columns) or not set(rows) & set(columns):
        raise InputError(
            f"The rows are {listing(rows)} and the columns {listing(columns)}. Name each class once, "
            "the same way on both."
        )
    names = tuple(dict.fromkeys(rows + columns))
    counts = np.zeros((len(names), len(names)))
    counts[np.ix_(range(len(rows)), [names.index(name) for name in columns])] = _numbers(frame.to_numpy())
    return CountGrid(counts, names)


def _numbers(rows: Any) -> list[Array]:
    return [
        as_amounts(row, f"Row {number} of the table", whole=True, unit="column")
        for number, row in enumerate(rows, 1)
    ]


def _square(table: Any) -> Array:
    try:
        lengths = [len(row) for row in table]
    except TypeError:
        raise InputError("A count table is a list of rows, like [[20, 5], [3, 72]].") from None
    for number, length in enumerate(lengths, 1):
        if length != len(lengths):
            raise InputError(
                f"The table has {counted(len(lengths), 'row')}, "
                f"but row {number} has {counted(length, 'number')}. "
                "It must be square, with a row and a column for each class."
            )
    return np.array(_numbers(table)).reshape(len(lengths), len(lengths))
