"""The options of every command that reads a file of rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fourfold.cli.options import Encoding, Sheet, split_list, split_lists
from fourfold.cli.progress import report_progress
from fourfold.counting.counted import Counted
from fourfold.inputs.files import Source, column_names, first_row, load, read
from fourfold.inputs.files.cells import trimmed
from fourfold.inputs.files.reader import roles_of
from fourfold.inputs.files.request import Request

if TYPE_CHECKING:
    import polars as pl


def place_of(file: str) -> str:
    return "standard input" if file == "-" else PurePath(file).name


def about_clusters(cluster: str | None) -> list[str]:
    return [f"Intervals allow for the clusters in column {cluster!r}."] if cluster else []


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
        """The lines of a report that say what a row stands for."""
        lines = [
            self.count and f"Each row stands for as many as column {self.count!r} says.",
            self.weight and f"Counts are sums of the sampling weights in column {self.weight!r}.",
        ]
        return list(filter(None, lines))
