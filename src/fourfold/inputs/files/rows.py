"""Rows that were collected, and where each came from."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from fourfold.errors import InputError, quoted
from fourfold.inputs.files.cells import SPACES, UNSAVED_FORMULA
from fourfold.inputs.files.layout import Layout

_START = 20_000


@dataclass(frozen=True)
class Stretch:
    """Consecutive rows of one file."""

    layout: Layout
    height: int
    offset: int = 0


@dataclass(frozen=True)
class Origins:
    stretches: list[Stretch]
    repeats: pl.Series | None = None
    """Once rows are counted, how many of the file's each stands for."""

    def place(self, index: int) -> str:
        for stretch in self.stretches:
            if index < stretch.height:
                break
            index -= stretch.height
        return f"{stretch.layout.row_name(stretch.offset + index)} of {stretch.layout.place}"

    def first(self, column: pl.Series, where: pl.Series) -> tuple[Any, str]:
        index = where.arg_true()[0]
        return column[index], self.place(index)

    def fault(self, column: pl.Series, where: pl.Series, remedy: str) -> InputError:
        """Name the first cell of `column` that `where` marks."""
        value, place = self.first(column, where)
        value = value.strip(SPACES) if isinstance(value, str) else value
        found = "no value" if value in (None, "") else quoted(value)
        return InputError(f"Column {column.name!r} has {found} in {place}{remedy}")

    def error_cell(self, column: pl.Series, where: pl.Series) -> InputError:
        if column.filter(where)[0] == UNSAVED_FORMULA:
            return self.fault(column, where, ": a formula with no result. Open the workbook and save it.")
        return self.fault(column, where, ", a spreadsheet error. Correct the cell, or name it in `missing=`.")


def distinct(column: pl.Series) -> pl.Series:
    """A long column seldom has labels that its start lacks, and comparing is faster than hashing."""
    seen = column.head(_START).unique().drop_nulls()
    if len(column) <= _START:
        return seen
    rows, cell = column.to_frame("cell").lazy(), pl.col("cell")
    if 0 < len(seen) <= 8:
        matched = rows.select(pl.sum_horizontal((cell == value).sum() for value in seen)).collect().item()
        if matched == column.count():
            return seen
    return rows.select(cell.unique()).collect().to_series().drop_nulls()


def is_text(column: pl.Series) -> bool:
    return column.dtype in (pl.String, pl.Categorical)


def stripped(column: pl.Series) -> pl.Series:
    """As text with no spaces around it, and null if nothing is left."""
    text = column.cast(pl.String).str.strip_chars(SPACES)
    return without(text, text == "")


def without(column: pl.Series, where: pl.Series) -> pl.Series:
    return pl.select(pl.when(~where.fill_null(False)).then(column)).to_series() if where.any() else column
