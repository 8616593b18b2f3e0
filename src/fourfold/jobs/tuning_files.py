"""Cases that are both judged and among those on which the cut-offs were chosen.

A file of cut-offs holds no ids. It says where the tuning rows are, and their ids are read from there.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from fourfold.errors import InputError
from fourfold.files.sources import paths_of
from fourfold.jobs.options import File, Option
from fourfold.jobs.reading import Reading, ReadingOptions, place_of
from fourfold.jobs.rows import ModelJob, ScoreJob
from fourfold.wording import counted

if TYPE_CHECKING:
    import polars as pl

_OPTIONS = {"on": str, "sheet": str, "header_row": int, "encoding": str}
"""Those that it takes to find the same rows again."""


class Tuning(NamedTuple):
    """What one file of cut-offs tells of the rows on which they were chosen."""

    file: Any
    """The file of cut-offs, as it was given."""
    record: Mapping[str, Any]
    seems_the_same: bool
    """The judged rows have their class sizes and their range, which the report warns of."""


def tuning_record(job: ModelJob, file: File, start: Path) -> dict[str, Any]:
    """The paths `start` from the folder of the report, so that the study's folder can be moved."""
    files = {"file": _located(file, start), "truth_file": _located(job.truth_file, start)}
    return files | {name: getattr(job, name) for name in _OPTIONS}


def _located(file: Any, start: Path) -> dict[str, Any] | None:
    """None for a frame, an upload or a pipe."""
    if isinstance(file, str | os.PathLike) and (size := _size(file)):
        # On Windows, no relative path leads to another drive.
        with suppress(ValueError):
            return {"path": Path(os.path.relpath(os.path.expanduser(file), start)).as_posix(), "bytes": size}
    return None


def _size(file: str | os.PathLike[str]) -> int:
    return sum(path.stat().st_size for path in paths_of(file) if path.is_file())


def _found(located: Any, cutoffs: Any) -> str | None:
    """The file, if it is still there and of the same size. An upload leads to no file of this machine."""
    if not (isinstance(cutoffs, str | os.PathLike) and isinstance(located, dict)):
        return None
    path = os.path.normpath(
        os.path.join(os.path.dirname(os.path.expanduser(cutoffs)), str(located.get("path")))
    )
    return path if 0 < _size(path) == located.get("bytes") else None


@dataclass(frozen=True, kw_only=True)
class CutJob(ScoreJob):
    """A job that may cut scores where they were tuned on other rows."""

    tuning_file: Annotated[
        File | None,
        Option(
            "The rows on which the cut-offs were chosen, to check that they hold no judged case.",
            "FILE",
            holds="file",
        ),
    ] = None
    new_cases: Annotated[
        bool, Option("No judged case is one on which the cut-offs were chosen, though ids may match.")
    ] = False

    def check_new_cases(self, judged: "Mapping[str, pl.Series]", tuning: Tuning | None) -> list[str]:
        """`judged` has the columns of ids. Returns a note if they cannot be checked."""
        column = self.cluster or self.on
        if self.new_cases and (self.tuning_file is not None or tuning is None):
            raise InputError(
                "`new_cases=True` skips the check against the rows on which `cutoffs=` were chosen. It needs "
                "those, and no `tuning_file=`."
            )
        if self.require and tuning is not None and tuning.seems_the_same:
            raise InputError(
                "These seem to be the rows on which the cut-offs were chosen, where a requirement is too "
                "easily met. Judge other rows, or give `require=` to `fourfold threshold`, which allows for "
                "that. If they only have the same class sizes and range, add `new_cases=True`."
            )
        if self.tuning_file is not None and column is None:
            raise InputError("`tuning_file=` is checked by the cases' ids. Name their column in `cluster=`.")
        if self.new_cases or column is None or (tuning is None and self.tuning_file is None):
            return []
        tuning = tuning or Tuning(None, {}, False)
        place, tuned = self._tuned_ids(column, tuning)
        if tuned is None:
            if self.tuning_file is not None:
                raise InputError(f"{place} has no column {column!r}, and no truth file gives it one. Add it.")
            return [
                f"The rows on which the cut-offs were chosen were not found with their {column!r}, so they "
                "may hold some of these cases. To check, name them in `tuning_file=`."
            ]
        ids = _distinct(judged[column])
        if not (tuning.seems_the_same and ids == tuned):
            _refuse_shared(ids, tuned, column, place)
        return []

    def _options_for(self, record: Mapping[str, Any]) -> dict[str, Any]:
        """As they were then, if that is known. Anyone can edit the file, so their types are checked."""
        given = record if record.get("file") else {name: getattr(self, name) for name in _OPTIONS}
        return {
            name: given[name] if isinstance(given.get(name), kind) else None
            for name, kind in _OPTIONS.items()
        }

    def _tuned_ids(self, column: str, tuning: Tuning) -> tuple[str, set[str] | None]:
        """With the name of their file."""
        record = tuning.record
        given = _found(record.get("file"), tuning.file) if self.tuning_file is None else self.tuning_file
        if given is None:
            return "", None
        options = self._options_for(record)
        on = options.pop("on") or self.on
        reading = replace(
            self.reading, options=ReadingOptions(**options), count=None, weight=None, groups=frozenset()
        )
        file = reading.name_of(given, "the tuning frame")
        truth_file = _found(record.get("truth_file"), tuning.file)
        rows = _keys(reading, file, [column, on])
        if truth_file is None and column not in rows.columns and self.truth_file is not None:
            truth_file = reading.name_of(self.truth_file, "the truth's frame")
        if truth_file is not None and on in rows.columns:
            truths = _keys(reading, truth_file, [column, on])
            rows = rows.join(truths, on=on) if on in truths.columns else rows
        return place_of(file), _distinct(rows[column]) if column in rows.columns and rows.height else None


def _keys(reading: Reading, file: str, wanted: list[str | None]) -> "pl.DataFrame":
    """Those of the columns that the file has."""
    import polars as pl

    reading.open(file)
    keys = []
    for name in filter(None, dict.fromkeys(wanted)):
        with suppress(InputError):
            reading.names(file, [name])
            keys.append(name)
    return reading.read(file, [], keys=keys) if keys else pl.DataFrame()


def _distinct(ids: "pl.Series") -> set[str]:
    return set(ids.drop_nulls().unique().cast(str))


def _are_row_numbers(ids: set[str]) -> bool:
    return any(ids == set(map(str, range(first, first + len(ids)))) for first in (0, 1))


def _refuse_shared(judged: set[str], tuned: set[str], column: str, place: str) -> None:
    """It names no id, as ids may identify people."""
    if not (shared := len(judged & tuned)):
        return
    if _are_row_numbers(judged) and _are_row_numbers(tuned):
        raise InputError(
            f"Column {column!r} counts up from the start both here and in {place}, on which the cut-offs "
            "were chosen, so it may only number each file's cases. If they are different cases, add "
            "`new_cases=True`. If not, the figures would be optimistic: split the cases between the files."
        )
    raise InputError(
        f"Of the {counted(len(judged), 'value')} of {column!r} here, {place} has {shared:,} too, and the "
        f"cut-offs were chosen on that file. The figures would be optimistic. Split the rows by {column!r}, "
        "and choose the cut-offs again. If equal ids are not the same cases, add `new_cases=True`."
    )
