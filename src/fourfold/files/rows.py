"""Rows that were collected, and where each came from."""

import json
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import polars as pl

from fourfold.errors import InputError
from fourfold.files.cells import SPACES, UNSAVED_FORMULA
from fourfold.files.layout import Layout
from fourfold.wording import quoted


class CellError(InputError):
    """A fault in one `column`."""

    def __init__(self, message: str, column: str = "") -> None:
        super().__init__(message)
        self.column = column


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
        value = str(value.to_list()) if isinstance(value, pl.Series) else value
        value = value.strip(SPACES) if isinstance(value, str) else value
        found = "no value" if value in (None, "") else quoted(value)
        return CellError(f"Column {column.name!r} has {found} in {place}{remedy}", column.name)

    def error_cell(self, column: pl.Series, where: pl.Series) -> InputError:
        if column.filter(where)[0] == UNSAVED_FORMULA:
            return self.fault(column, where, ": a formula with no result. Open the workbook and save it.")
        return self.fault(column, where, ", a spreadsheet error. Correct the cell, or name it in `missing=`.")


def is_text(column: pl.Series) -> bool:
    return column.dtype in (pl.String, pl.Categorical)


def stripped(column: pl.Series) -> pl.Series:
    """As text with no spaces around it, and null if nothing is left."""
    text = _as_text(column).str.strip_chars(SPACES)
    return without(text, text == "")


def _as_text(column: pl.Series) -> pl.Series:
    """As a CSV file of the same table would have it."""
    if column.dtype == pl.Datetime:
        return without_midnight(column.cast(pl.String).str.replace(r"\.0+($|[+-])", "$1"))
    if column.dtype == pl.Duration:
        return column.dt.to_string("polars")
    if column.dtype == pl.Binary:
        values = column.unique().drop_nulls()
        return column.replace_strict(values, list(map(_bytes_as_text, values)), return_dtype=pl.String)
    if column.dtype.is_nested():
        texts = [
            None if each is None else json.dumps(each, ensure_ascii=False, default=str)
            for each in column.to_list()
        ]
        return pl.Series(column.name, texts, pl.String)
    return column.cast(pl.String)


def without_midnight(times: pl.Series) -> pl.Series:
    """Excel and pandas store a date as its midnight."""
    return times.str.replace(r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00([+-][0-9:]+)?$", "$1")


def _bytes_as_text(value: bytes) -> str:
    if (text := value.decode(errors="surrogateescape")).isprintable():
        return text
    return str(UUID(bytes=value)) if len(value) == 16 else value.hex()


def without(column: pl.Series, where: pl.Series) -> pl.Series:
    return pl.select(pl.when(~where.fill_null(False)).then(column)).to_series() if where.any() else column
