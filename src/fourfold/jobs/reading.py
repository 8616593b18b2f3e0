"""The options that say how a file is read, and the reading of a job's files with them."""

import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fourfold.arguments import Label
from fourfold.counting.counted import Counted
from fourfold.counting.groups import column_by_rule
from fourfold.errors import InputError
from fourfold.files import Source, column_names, first_row, load
from fourfold.files.cells import folded, trimmed
from fourfold.files.findings import Findings
from fourfold.files.reader import naming_encoding, read_request, roles_of, sheet_count, word_columns
from fourfold.files.request import Request, Role
from fourfold.inputs.classes import AsWritten
from fourfold.inputs.group_rules import GroupRule, rule_of
from fourfold.jobs.options import File, Names, Option, as_names
from fourfold.jobs.progress import report_progress
from fourfold.wording import counted, quoted

if TYPE_CHECKING:
    import polars as pl


def place_of(file: str) -> str:
    return "standard input" if file == "-" else PurePath(file).name


def _given(names: Sequence[str | None]) -> list[str]:
    return [name for name in names if name is not None]


@dataclass
class _Opened:
    """What a command has read so far. Copies of a Reading share it."""

    held: dict[str, Any] = field(default_factory=dict)
    """The frames and uploads, under the names that messages call them."""
    sources: dict[str, Source] = field(default_factory=dict)
    findings: list[Findings] = field(default_factory=list)
    encodings: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class SourceOptions:
    sheet: Annotated[str | None, Option("The sheet of a workbook, by name or number.", "NAME")] = None
    encoding: Annotated[
        str | None, Option("The encoding of a text file, such as cp1252, if it is misread.", "NAME")
    ] = None


@dataclass(frozen=True, kw_only=True)
class ReadingOptions(SourceOptions):
    """Each goes to the field of the reader's `Request` that has its name."""

    header_row: Annotated[
        int | None, Option("The number of the row that names the columns, if another is taken for it.", "N")
    ] = None
    missing: Annotated[
        Names | Label,
        Option(
            'Texts that mean a missing value; "" if only an empty cell does.',
            "A,B",
            holds="list",
            repeatable=True,
            title="Missing values",
        ),
    ] = None
    case: Annotated[
        Literal["merge", "keep"] | None,
        Option("What to do with labels that differ only in letter case or a full stop.", title="Letter case"),
    ] = None
    decimal: Annotated[
        Literal["point", "comma"] | None,
        Option("The decimal mark, where 1,234 leaves it open.", title="Decimal mark"),
    ] = None


@dataclass(frozen=True)
class Reading:
    options: ReadingOptions
    ignore: list[str] | None = None
    count: str | None = None
    weight: str | None = None
    cluster: str | None = None
    strata: str | None = None
    groups: frozenset[str] = frozenset()
    _opened: _Opened = field(default_factory=_Opened)

    @property
    def units(self) -> list[str]:
        """The columns of ids that every row must have."""
        return _given([self.cluster, self.strata])

    def name_of(self, file: File, for_a_frame: str = "the frame") -> str:
        """The name by which the other methods know a file."""
        if isinstance(file, str | os.PathLike):
            return os.fspath(file)
        known = next((name for name, each in self._opened.held.items() if each is file), None)
        name = known or (file.first.place if isinstance(file, Source) else for_a_frame)
        self._opened.held[name] = file
        return name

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
        """Columns of labels (all, if None), numbers, keys and ids, and the weights. None is skipped.

        A key like "time:week" comes back as a column of that name, which holds the weeks.
        """
        rules = self._rules(file, _given(keys), [*(columns or ()), *numbers], header)
        plain = [key for key in _given(keys) if key not in rules]
        named = roles_of(_given(columns or ()), _given(numbers), plain, _given(ids), self.count, self.weight)
        ruled = {rule.column: Role.KEY if rule.period else Role.NUMBER for rule in rules.values()}
        request = self._request(
            file, named | {name: named.get(name, role) for name, role in ruled.items()}, header, split
        )
        with self.naming_encoding():
            frame = read_request(self.open(file), request, columns is None)
        if not rules:
            return frame
        groups = [self._groups(frame, rule).alias(key) for key, rule in rules.items()]
        return frame.drop(ruled.keys() - named.keys()).with_columns(groups)

    def spaced_rows(self, file: str, keys: list[str], size: int, header: bool = True) -> "pl.DataFrame":
        """About `size` rows of these columns, as text."""
        from fourfold.files.pieces import spaced_rows

        request = self._request(file, dict.fromkeys(keys, Role.KEY), header)
        with self.naming_encoding():
            return spaced_rows(self.open(file), request, size)

    def _rules(
        self, file: str, keys: list[str], known: Sequence[str | None], header: bool
    ) -> dict[str, GroupRule]:
        if not any(":" in key for key in keys):
            return {}
        names = self.names(file, known, header)
        own = set(map(folded, names))
        return {key: rule for key in keys if folded(key) not in own and (rule := rule_of(key, names))}

    def _groups(self, frame: "pl.DataFrame", rule: GroupRule) -> "pl.Series":
        from fourfold.files.rows import is_text, without

        column = frame[rule.column]
        if is_text(column):
            column = without(column, column.is_in(self._missing))
        self.check_thresholds(rule.column, rule.cuts)
        return column_by_rule(rule, column, frame[self.count] if self.count else None)

    def _request(
        self, file: str, roles: dict[str, Role], header: bool = True, split: str | None = None
    ) -> Request:
        findings = Findings(self._opened.encodings)
        self._opened.findings.append(findings)
        options = {each.name: getattr(self.options, each.name) for each in fields(ReadingOptions)}
        options |= {"missing": self._missing, "sheet": self._sheet_of(file)}
        return Request(roles, **options, header=header, split=split, findings=findings, groups=self.groups)

    def count_if_long(
        self,
        file: str,
        labels: Sequence[str | None],
        score: str | None,
        by: Sequence[str],
        resolution: float | None,
        lower: bool = False,
    ) -> Counted | None:
        """The counts of a file that is too long to hold, read piece by piece. None for any other."""
        from fourfold.files.pieces import is_long

        if not is_long(source := self.open(file)):
            return None
        from fourfold.counting.engines import Query
        from fourfold.files.streams import count_file

        roles = roles_of(_given(labels), _given([score]), by, self.units, self.count, self.weight)
        request = self._request(file, roles)
        query = Query(
            list(dict.fromkeys(_given([*labels, *by, *self.units]))),
            score,
            resolution,
            self.count,
            self.weight,
            lower,
        )
        with self.naming_encoding():
            counts = count_file(source, request, query, lambda share: report_progress("Reading", share))
        report_progress("Working")
        return counts

    @property
    def _missing(self) -> tuple[str, ...]:
        names = as_names(self.options.missing)
        return () if names is None else tuple(map(trimmed, names or [""]))

    def names(self, file: str, known: Sequence[str | None] = (), header: bool = True) -> list[str]:
        """The file's column names. The `known` ones tell which row is the header."""
        names = _given([*known, self.count, self.weight])
        return column_names(self.open(file), names, header=header, **self._where(file))

    def first_row(self, file: str) -> list[str]:
        return first_row(self.open(file), **self._where(file))

    def _where(self, file: str) -> dict[str, Any]:
        options = self.options
        return {"sheet": self._sheet_of(file), "encoding": options.encoding, "header_row": options.header_row}

    def word_columns(self, file: str, names: Iterable[str]) -> list[str]:
        return word_columns(self.open(file), self._request(file, dict.fromkeys(names, Role.NUMBER)))

    def open(self, file: str) -> Source:
        """Standard input and other pipes can be read only once."""
        if file not in self._opened.sources:
            self._opened.sources[file] = load(
                self._opened.held.get(file, file), file if file in self._opened.held else None
            )
        return self._opened.sources[file]

    def _sheet_of(self, file: str) -> str | None:
        """Of several files, the option is for those that have sheets to choose from."""
        if self.options.sheet is None:
            return None
        own = sheet_count(self.open(file))
        return (
            self.options.sheet
            if own > 1 or own == max(map(sheet_count, self._opened.sources.values()))
            else None
        )

    @property
    def notes(self) -> list[str]:
        """What was assumed in reading the files so far."""
        return list(dict.fromkeys(note for each in self._opened.findings for note in each.notes))

    @property
    def skipped_rows(self) -> tuple[int, ...]:
        """Of the file that was read last."""
        return self._opened.findings[-1].skipped_rows

    @property
    def first_row_number(self) -> int:
        """Of the file that was read last."""
        return self._opened.findings[-1].first_row

    def naming_encoding(self) -> AbstractContextManager[None]:
        return naming_encoding(self._opened.encodings)

    def check_thresholds(self, column: str, cut_offs: Iterable[Any]) -> None:
        """Nobody knows on which side of 0.2 the value <0.30 lies."""
        for cut in (each for each in cut_offs if isinstance(each, float)):
            for findings in self._opened.findings:
                if column in findings.limits and (limit := findings.limits[column].straddling(cut)):
                    raise InputError(
                        f"Column {column!r} has {quoted(limit.text)}, which may lie on either side of the "
                        f"cut-off {cut:g}. Choose a cut-off within the range that was measured."
                    )

    def labels(self, labels: list[str] | None) -> AsWritten:
        """The stated classes, with the answers that spare an object from asking what the reader has asked."""
        return AsWritten(labels, keep_case=self.options.case == "keep", keep_gaps="" in self._missing)

    def arguments(self) -> dict[str, Any]:
        """These options as arguments of a constructor."""
        return {
            "ignore": self.ignore,
            "count": self.count,
            "sample_weight": self.weight,
            "cluster": self.cluster,
            "strata": self.strata,
        }

    def described(self) -> list[str]:
        """The lines of a report that say what a row stands for, and how it was drawn."""
        lines = [
            self.count and f"Each row stands for as many as column {self.count!r} says.",
            self.weight and f"Counts are sums of the sampling weights in column {self.weight!r}.",
            self.strata and f"Intervals allow for the strata in column {self.strata!r}.",
        ]
        return list(filter(None, lines))

    def about_clusters(self, clusters: int | None = None) -> list[str]:
        which = "clusters" if clusters is None else counted(clusters, "cluster")
        return [f"Intervals allow for the {which} in column {self.cluster!r}."] if self.cluster else []
