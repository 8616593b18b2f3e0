"""The options of every command that reads a file of rows."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fourfold.inputs.files import Source, column_names, first_row, load, read

if TYPE_CHECKING:
    import polars as pl

File = Annotated[
    str,
    Argument(
        metavar="FILE", help="CSV, Excel, ODS, Parquet or JSON; a quoted glob; or - for standard input."
    ),
]
Labels = Annotated[str | None, Option(metavar="A,B,C", help="The classes.")]
Order = Annotated[
    str | None, Option(metavar="A,B,C", help="The classes of an ordered scale; adds the weighted statistics.")
]
Positive = Annotated[str | None, Option(metavar="LABEL", help="The positive class.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook, by name or number.")]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The encoding of a text file, such as cp1252, if it is misread."),
]


def split_list(text: str | None) -> list[str] | None:
    """A,B,C. A name with a comma in it goes in double quotes."""
    return (
        None
        if text is None
        else [name.strip() for name in next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))]
    )


def split_lists(texts: Sequence[str] | None) -> list[str] | None:
    return None if texts is None else [name for text in texts for name in split_list(text) or []]


def _given(names: Sequence[str | None]) -> list[str]:
    return [name for name in names if name is not None]


@dataclass(frozen=True)
class Reading:
    missing: Annotated[
        list[str] | None,
        Option(metavar="A,B", help='Texts that mean a missing value; "" if only an empty cell does.'),
    ] = None
    ignore: Annotated[
        list[str] | None, Option(metavar="A,B", help="Values of the truth whose rows are left out.")
    ] = None
    count: Annotated[
        str | None, Option(metavar="COL", help="Each row stands for this many identical rows.")
    ] = None
    weight: Annotated[str | None, Option(metavar="COL", help="Sampling weights.")] = None
    case: Annotated[
        str | None,
        Option(metavar="merge|keep", help="What to do with labels that differ only in letter case."),
    ] = None
    decimal: Annotated[
        str | None, Option(metavar="point|comma", help="The decimal mark, where 1,234 leaves it open.")
    ] = None
    sheet: Sheet = None
    encoding: Encoding = None

    def __post_init__(self) -> None:
        # A copy made for one of two joined files asks for these as numbers, if its file has them.
        vars(self)["_amounts"] = self.count, self.weight

    def read(
        self,
        file: str,
        columns: Sequence[str | None] | None,
        numbers: Sequence[str | None] = (),
        keys: Sequence[str | None] = (),
        header: bool = True,
        ids: Sequence[str | None] = (),
        split: str | None = None,
    ) -> "pl.DataFrame":
        """Columns of labels (all, if None), numbers, keys and ids, and the weights. None is skipped."""
        count, weight = (
            name if name in (*numbers, self.count, self.weight) else None for name in vars(self)["_amounts"]
        )
        return read(
            self._load(file),
            None if columns is None else _given(columns),
            numbers=_given(numbers),
            ids=_given(ids),
            count=count,
            sample_weight=weight,
            keys=_given(keys),
            missing=[name for text in self.missing or () for name in split_list(text) or [""]],
            decimal=self.decimal,
            case=self.case,
            sheet=self.sheet,
            encoding=self.encoding,
            header=header,
            split=split,
        )

    def names(self, file: str, known: Sequence[str | None] = (), header: bool = True) -> list[str]:
        """The file's column names. The `known` ones tell which row is the header."""
        names = _given([*known, self.count, self.weight])
        return column_names(self._load(file), names, sheet=self.sheet, encoding=self.encoding, header=header)

    def first_row(self, file: str) -> list[str]:
        return first_row(self._load(file), sheet=self.sheet, encoding=self.encoding)

    @cached_property
    def _loaded(self) -> dict[str, Source]:
        return {}

    def _load(self, file: str) -> Source:
        """Standard input and other pipes can be read only once."""
        if file not in self._loaded:
            self._loaded[file] = load(file)
        return self._loaded[file]

    def arguments(self) -> dict[str, Any]:
        """These options as arguments of a constructor."""
        return {"ignore": split_lists(self.ignore), "count": self.count, "sample_weight": self.weight}

    def described(self) -> list[str]:
        counted = [f"Each row stands for as many as column {self.count!r} says."] * bool(self.count)
        return counted + [f"Counts are sums of the sampling weights in column {self.weight!r}."] * bool(
            self.weight
        )
