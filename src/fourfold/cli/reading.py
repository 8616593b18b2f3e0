"""The options of every command that reads a file of rows."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fourfold.cli.progress import report_progress
from fourfold.counting.counted import Counted
from fourfold.inputs.files import Source, column_names, first_row, load, read
from fourfold.inputs.files.cells import trimmed
from fourfold.inputs.files.reader import roles_of
from fourfold.inputs.files.request import Request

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
Resolution = Annotated[
    float | None,
    Option(metavar="WIDTH", help="Count scores in bins of this relative width, like 0.0001, for huge files."),
]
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
        return read(
            self._load(file),
            None if columns is None else _given(columns),
            numbers=_given(numbers),
            ids=_given(ids),
            count=self.count,
            sample_weight=self.weight,
            keys=_given(keys),
            missing=self._missing,
            decimal=self.decimal,
            case=self.case,
            sheet=self.sheet,
            encoding=self.encoding,
            header=header,
            split=split,
        )

    def count_if_long(
        self,
        file: str,
        labels: Sequence[str | None],
        score: str | None,
        by: Sequence[str],
        cluster: str | None,
        resolution: float | None,
    ) -> Counted | None:
        """The counts of a file that is too long to hold, read piece by piece. None for any other."""
        from fourfold.inputs.files.pieces import is_long

        if not is_long(source := self._load(file)):
            return None
        from fourfold.counting.engines import Query
        from fourfold.counting.streams import count_file

        roles = roles_of(_given(labels), _given([score]), by, _given([cluster]), self.count, self.weight)
        request = Request(roles, self._missing, self.case, self.decimal, self.sheet, self.encoding)
        query = Query(_given([*labels, *by, cluster]), score, resolution, self.count, self.weight)
        counts = count_file(source, request, query, lambda share: report_progress("Reading", share))
        report_progress("Working")
        return counts

    @property
    def _missing(self) -> tuple[str, ...]:
        return tuple(trimmed(name) for text in self.missing or () for name in split_list(text) or [""])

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
