"""A column of ids as codes. There may be millions of different ones."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from fourfold.blocks import gathered
from fourfold.counting.encoding import Coded, encode, encode_objects
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.inputs.columns import Column, library_of
from fourfold.inputs.labels import as_label, is_missing


class NumberedIds(Sequence[str]):
    """Whole numbers, each turned into text when it is read. A pickle holds them as a plain list."""

    def __init__(self, numbers: range | Array) -> None:
        self._numbers = numbers

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, place: Any) -> Any:
        found = self._numbers[place]
        return NumberedIds(found) if isinstance(place, slice) else str(found)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._numbers)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def polars_ids(column: Column) -> Coded | None:
    """Polars text with none missing, numbered as it first appears. Suits many different values."""
    if library_of(column) != "polars":
        return None
    import polars as pl

    if column.dtype not in (pl.String, pl.Categorical) or column.has_nulls():
        return None
    column = column.alias("id")
    rows = column.to_frame().lazy().with_row_index()
    first = rows.select(pl.col("index").min().over("id")).collect().to_series().to_numpy()
    is_first = first == np.arange(len(first))
    ids = column.filter(is_first).cast(pl.String)
    if (ids.str.strip_chars() == "").any():
        return None
    return Coded(gathered(is_first.cumsum() - 1, first), ids.to_numpy())


def encode_ids(column: Column, role: str) -> Coded:
    """Ids are text, and none may be missing. A `Coded` column has been through here before."""
    if isinstance(column, Coded):
        return column
    if library_of(column) == "polars":
        from fourfold.counting.polars_values import compact_ids

        column = compact_ids(column)
    if ids := polars_ids(column):
        return Coded(ids.codes, list(ids.values))
    codes, values, _ = encode(column, role)
    if isinstance(values, range) or (isinstance(values, np.ndarray) and values.dtype.kind in "iu"):
        return Coded(codes.astype(np.intp), NumberedIds(values))
    missing = np.array([is_missing(value) for value in values], dtype=bool)[codes]
    if missing.any():
        raise InputError(f"{role} is missing in row {missing.argmax() + 1:,}. Give every row an id.")
    if len(values) and values[0] is None and set(map(type, values[1:])) <= {str}:
        return Coded(codes.astype(np.intp) - 1, values[1:])
    texts = encode_objects([value if isinstance(value, str) else str(as_label(value)) for value in values])
    return Coded(texts.codes[codes], texts.values)
