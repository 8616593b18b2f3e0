"""Rows that were counted elsewhere, which stand in for a data frame."""

from typing import NamedTuple

from fourfold.inputs.columns import Column, library_of
from fourfold.inputs.numbers import Weights


class Counted(NamedTuple):
    """The raw values of each combination that occurs, under the columns' names, and its rows and weights."""

    columns: dict[str, Column]
    weights: Weights


def is_lazy(data: object) -> bool:
    """Told without importing any engine."""
    library = library_of(data)
    return library in ("duckdb", "_duckdb", "dask", "pyspark") or (
        library in ("polars", "narwhals") and type(data).__name__ == "LazyFrame"
    )
