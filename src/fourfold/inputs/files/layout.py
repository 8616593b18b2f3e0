"""Where a file's table is, and how to scan it. Each format has a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from fourfold.inputs.files.headers import Cells

Types = Mapping[int, type[pl.DataType]]
"""The positions of the wanted columns, each with the type that it had best be parsed as."""
TAIL_ROWS = 8


@dataclass(eq=False)
class Layout(ABC):
    place: str
    names: list[str]
    """A name for each position; "" for an index or an empty column."""
    first_row: list[str]
    """The header as it was written."""
    head: Cells
    """The first rows under the header, for formats that people edit."""
    start: int
    """The number that the user sees beside the first row under the header."""
    offset: int = field(default=0, kw_only=True)
    """For a piece of a long file, the rows before it."""

    @abstractmethod
    def scan(self, types: Types) -> pl.LazyFrame:
        """Every row under the header, the empty ones too. Columns are named by position."""

    def collect(self, types: Types) -> pl.DataFrame:
        return self.scan(types).collect()

    def tail(self) -> Cells:
        """The last few rows that are not empty, for formats that people edit."""
        return []

    @property
    def separator(self) -> str | None:
        return None

    def row_name(self, index: int) -> str:
        return f"row {self.start + self.offset + index:,}"


@dataclass(eq=False)
class FrameLayout(Layout):
    """A table whose columns have their types already."""

    frame: pl.LazyFrame

    def scan(self, types: Types) -> pl.LazyFrame:
        return self.frame.select(pl.nth(position).alias(str(position)) for position in types)
