"""The options of every command that reads a file of rows."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fourfold.inputs.files import read

if TYPE_CHECKING:
    import polars as pl

File = Annotated[str, Argument(metavar="FILE", help="A CSV or Parquet file, or - for standard input.")]
Labels = Annotated[str | None, Option(metavar="A,B,C", help="The classes.")]
Order = Annotated[
    str | None, Option(metavar="A,B,C", help="The classes of an ordered scale; adds the weighted statistics.")
]
Positive = Annotated[str | None, Option(metavar="LABEL", help="The positive class.")]


def split_list(text: str | None) -> list[str] | None:
    """A,B,C. A name with a comma in it goes in double quotes."""
    return (
        None
        if text is None
        else [name.strip() for name in next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))]
    )


def split_lists(texts: Sequence[str] | None) -> list[str] | None:
    return None if texts is None else [name for text in texts for name in split_list(text) or []]


@dataclass(frozen=True)
class Reading:
    missing: Annotated[list[str] | None, Option(metavar="A,B", help="Texts that mean a missing value.")] = (
        None
    )
    ignore: Annotated[
        list[str] | None, Option(metavar="A,B", help="Values of the truth whose rows are left out.")
    ] = None
    count: Annotated[
        str | None, Option(metavar="COL", help="Each row stands for this many identical rows.")
    ] = None
    weight: Annotated[str | None, Option(metavar="COL", help="Sampling weights.")] = None

    def read(
        self, file: str, columns: Sequence[str | None] | None, numbers: Sequence[str | None] = ()
    ) -> "pl.DataFrame":
        """The named columns (all, if None) and those of the weights. A name that is None is skipped."""
        return read(
            file,
            None if columns is None else [name for name in columns if name is not None],
            numbers=[name for name in (*numbers, self.count, self.weight) if name is not None],
            missing=split_lists(self.missing),
        )

    def arguments(self) -> dict[str, Any]:
        """These options as arguments of a constructor."""
        return {"ignore": split_lists(self.ignore), "count": self.count, "sample_weight": self.weight}

    def described(self) -> list[str]:
        counted = [f"Each row stands for as many as column {self.count!r} says."] * bool(self.count)
        return counted + [f"Counts are sums of the sampling weights in column {self.weight!r}."] * bool(
            self.weight
        )
