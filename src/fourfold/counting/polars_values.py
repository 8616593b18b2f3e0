"""The distinct values of a Polars column, and ids that are whole numbers."""

import numpy as np
import polars as pl

from fourfold.blocks import sort_in_place
from fourfold.formulas.arrays import Array

_START = 20_000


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


def count_distinct(column: pl.Series) -> int:
    """Text by its 64-bit hashes, which sort several times faster than millions of texts are grouped."""
    if column.dtype != pl.Int32:
        column = column.to_frame("cell").lazy().select(pl.col("cell").hash()).collect().to_series()
    keys = column.to_numpy(writable=True)
    sort_in_place(keys)
    return int(np.count_nonzero(keys[1:] != keys[:-1])) + min(len(keys), 1)


def compact_ids(column: pl.Series) -> pl.Series:
    """The same ids, as numbers where `whole_numbers` allows."""
    return column if (numbers := whole_numbers(column)) is None else pl.Series(column.name, numbers)


def whole_numbers(column: pl.Series) -> Array | None:
    """A long text column as numbers, if each is spelled as Python would, with no sign or leading zero."""
    if (
        column.dtype != pl.String
        or len(column) <= _START
        or not column.head(100).str.contains("^[0-9]+$").all()
    ):
        return None
    cast = (
        column.to_frame("cell")
        .lazy()
        .select(pl.col("cell").cast(pl.Int32, strict=False))
        .collect()
        .to_series()
    )
    if cast.has_nulls():
        return None
    numbers = cast.to_numpy()
    powers = (10**power for power in range(1, len(str(numbers.max()))))
    digits = len(numbers) + sum(np.count_nonzero(numbers >= power) for power in powers)
    return numbers if digits == column.str.len_bytes().cast(pl.Int64).sum() else None
