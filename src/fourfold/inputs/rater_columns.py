"""Which columns of a table are raters, and whether its first row is ratings. Both read a sample of rows."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from fourfold.inputs.labels import Label, as_label, numeric_value

SAMPLE = 1000
ID, TEXT = "an id", "free text"

_NUMBER = " ?(id|no|nr|num|number|name)"
_BY_NAME = {
    ID: f"(.* )?(id|uid|uuid|mrn)|id .*|unnamed.*|index|idx|name|patient{_NUMBER}|"
    f"(item|case|row|file|image|slide|sample|subject)({_NUMBER})?",
    TEXT: r"(.* )?(comments?|notes|remarks?|reasons?|rationale|explanation)( \d+)?|note|text|prompt",
    "a summary of ratings": "agree(d|ment)?|(final|consensus|majority|adjudicated|gold|truth|ground truth|"
    "mean|average|total)( (label|rating|grade|score|standard|vote))?",
    "a fact about the item": "age|sex|gender|site|batch|fold|split|group|year|weight|count|(.* )?date|time",
}
_MISSING_WORDS = {"na", "n/a", "nan", "null", "#n/a", "."}


class Sorting(NamedTuple):
    raters: list[str]
    aside: dict[str, str]
    """The columns that are surely not raters, each with what it is."""
    doubtful: list[str]
    """Those that may or may not be."""


class _Column:
    def __init__(self, cells: Iterable[Any]) -> None:
        cells = list(cells)
        meanings = {cell: _meaning(cell) for cell in set(cells) if str(cell).lower() not in _MISSING_WORDS}
        labels = [label for cell in cells if (label := meanings.get(cell)) is not None]
        self.size = len(labels)
        self.tally: Counter[Label] = Counter(map(_folded, labels))
        values = {label: numeric_value(label) for label in set(labels)}
        self.numbers = [number for label in labels if (number := values[label]) is not None]
        self.is_numeric = len(self.numbers) > 0.8 * self.size

    @property
    def all_differ(self) -> bool:
        return len(self.tally) == self.size > 2

    @property
    def is_whole(self) -> bool:
        return self.is_numeric and not any(number % 1 for number in self.numbers)

    @property
    def counts_up(self) -> bool:
        steps = {after - before for before, after in pairwise(self.numbers)}
        return self.is_whole and self.size > 3 and (steps == {1} or (self.size > 7 and min(steps) > 0))

    def share_in(self, other: "_Column") -> float:
        return sum(times for label, times in self.tally.items() if label in other.tally) / self.size

    def belongs_with(self, other: "_Column") -> bool:
        if self.is_numeric and other.is_numeric:
            return True
        shares = self.share_in(other), other.share_in(self)
        return max(shares) >= 0.5 and min(shares) >= 0.1


def _meaning(cell: Any) -> Label:
    decimal_comma = isinstance(cell, str) and re.fullmatch(r"-?[0-9]+,[0-9]+", cell)
    return as_label(cell.replace(",", ".") if decimal_comma else cell)


def _folded(label: Label) -> Label:
    return label.strip().casefold() if isinstance(label, str) else label


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def names_an_id(name: str) -> bool:
    return bool(re.fullmatch(_BY_NAME[ID], _words(name)))


def sort_columns(sample: Mapping[str, Sequence[Any]]) -> Sorting:
    columns, aside = {name: _Column(cells) for name, cells in sample.items()}, {}
    for name, column in columns.items():
        kinds = (kind for kind, pattern in _BY_NAME.items() if re.fullmatch(pattern, _words(name)))
        if kind := next(kinds, None if column.size else "empty"):
            aside[name] = kind
    rest = {name: column for name, column in columns.items() if name not in aside}
    aside |= {name: kind for name in rest if (kind := _by_content(name, rest))}
    rest = {name: column for name, column in rest.items() if name not in aside}
    groups = sorted(_groups(rest), key=len, reverse=True)
    raters = groups[0] if groups else []
    doubtful = [name for group in groups[1:] if len(group) > 1 or len(raters) < 2 for name in group]
    aside |= {name: "on no scale that the raters use" for name in rest if name not in raters + doubtful}
    doubtful += [name for name in raters if _stands_out(name, {each: rest[each] for each in raters})]
    return Sorting([name for name in raters if name not in doubtful], aside, doubtful)


def _others(name: str, columns: dict[str, _Column]) -> list[_Column]:
    """Enough of the other columns to compare one with."""
    return [columns[other] for other in list(columns)[:30] if other != name]


def _by_content(name: str, columns: dict[str, _Column]) -> str | None:
    column, others = columns[name], _others(name, columns)
    if column.all_differ and _words(name) in ("", "patient", "participant", "no", "nr", "number", "n"):
        return ID
    if not others or (column.is_numeric and not (column.is_whole and column.all_differ)):
        return None
    if column.is_numeric:
        return ID if column.size > 2 * median(len(other.tally) for other in others) + 2 else None
    if len(column.tally) > column.size / 2 > 1 and all(column.share_in(other) < 0.3 for other in others):
        return ID if column.all_differ and not any(" " in str(label) for label in column.tally) else TEXT
    return None


def _groups(columns: dict[str, _Column]) -> list[list[str]]:
    """Columns that share a scale, directly or through others."""
    groups: list[list[str]] = []
    for name, column in columns.items():
        linked = [group for group in groups if any(column.belongs_with(columns[other]) for other in group)]
        groups = [group for group in groups if group not in linked]
        groups.append([*(other for group in linked for other in group), name])
    return groups


def _stands_out(name: str, raters: dict[str, _Column]) -> bool:
    column, others = raters[name], [other for other in _others(name, raters) if other.is_numeric]
    if not column.is_numeric or not others:
        return False
    if column.counts_up and name == next(iter(raters)):
        return True
    lowest, highest = (median(end(other.numbers) for other in others) for end in (min, max))
    reach = max(2 * (highest - lowest), 2)
    finer = len(column.tally) > 3 * max(len(other.tally) for other in others) + 3
    return len(others) > 1 and (finer or not lowest - reach <= median(column.numbers) <= highest + reach)


def looks_like_ratings(first_row: Sequence[str], sample: Iterable[Sequence[Any]]) -> bool:
    """A header's cells are neither numbers nor values of the rows below."""
    header = _Column(first_row)
    graded = (column for column in map(_Column, sample) if not column.all_differ)
    return bool(header.numbers) or any(header.tally.keys() & column.tally for column in graded)
