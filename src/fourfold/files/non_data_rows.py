"""Rows that are not cases. Empty ones and repeated headers are dropped; totals and units are reported."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import polars as pl

from fourfold.errors import InputError
from fourfold.files.cells import (
    SPACES,
    TOTAL_WORDS,
    filled,
    is_missing_word,
    is_number,
    trimmed,
    western,
)
from fourfold.files.layout import Layout
from fourfold.files.request import Request, Role
from fourfold.files.rows import Origins, Stretch, is_text, stripped
from fourfold.wording import quoted

_SUMMARY_WORDS = "(?i)^(all|overall|mean|average|avg|median|count|sd|mittelwert|moyenne|media|.+ totals?):?$"
_SUBTOTAL = re.compile(f"{TOTAL_WORDS}|. (sub)?total$")
_UNITS = re.compile(r"(?i)[(\[].*[)\]]|%|units?")
_FOOTNOTE = re.compile(
    r"(?i)```|[#*]+ |(notes?|source):|(exported|generated|printed) |\(?[0-9]+ (rows|records)"
)
_REMEDY = "Delete the row; if it is a case like the others, move it to the middle of the table."


@dataclass(eq=False)
class Batch:
    """Rows of one file as they were scanned, under the names that were asked for."""

    frame: pl.DataFrame
    values: dict[str, list[str]]
    """The distinct values of the label columns that hold text."""
    layout: Layout
    positions: dict[str, int]
    request: Request

    @cached_property
    def origins(self) -> Origins:
        return Origins([Stretch(self.layout, self.frame.height)])

    def wanted(self, row: list[str]) -> dict[str, str]:
        return {name: row[at] if at < len(row) else "" for name, at in self.positions.items()}

    def is_blank(self, name: str) -> pl.Series:
        column = self.frame[name]
        if name not in self.values:
            if not is_text(column):
                return column.is_null()
            # A lazy query holds no second copy of the text.
            return column.to_frame("cell").lazy().select(_is_blank("cell")).collect().to_series()
        blanks = [value for value in self.values[name] if not trimmed(value)]
        return column.is_null() | column.is_in(blanks) if blanks else column.is_null()

    def is_label(self, name: str) -> bool:
        return self.request.roles[name] in (Role.LABEL, Role.ANY)

    def occurrences(self, cell: str) -> int:
        """In how many rows a label column holds this text: 0, 1, or 2 for more."""
        positions = [self.positions[name] for name in self.values]
        if sum(any(row[at : at + 1] == [cell] for at in positions) for row in self.layout.head[:50]) > 1:
            return 2
        found = pl.repeat(False, self.frame.height, eager=True)
        for name, values in self.values.items():
            if same := [value for value in values if trimmed(value) == cell]:
                found |= self.frame[name].is_in(same).fill_null(False)
        return min(int(found.sum()), 2)


def _is_blank(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.String).str.strip_chars(SPACES).fill_null("") == ""


def empty_rows(batch: Batch) -> pl.Series | None:
    """Rows with nothing in any column. One with only an id is a case with missing values."""
    if not batch.layout.head:
        return None
    empty = None
    for name in sorted(
        batch.positions, key=lambda name: is_text(batch.frame[name]) and name not in batch.values
    ):
        empty = batch.is_blank(name) if empty is None else empty & batch.is_blank(name)
        if not empty.any():
            return None
    assert empty is not None
    width, tail = len(batch.layout.names), batch.layout.tail()
    at_end = empty.slice(empty.arg_true()[0]).all() and tail and any(batch.wanted(tail[-1]).values())
    if at_end or len(set(batch.positions.values())) == width:
        return empty
    others = [position for position in range(width) if position not in batch.positions.values()]
    blank = [_is_blank(str(position)) for position in others]
    scanned = batch.layout.scan(dict.fromkeys(others, pl.String))
    return empty & scanned.select(pl.all_horizontal(blank)).collect().to_series()


def repeated_headers(batch: Batch) -> pl.Series | None:
    """As left by joining files end to end."""
    titles = {name: batch.layout.names[position] for name, position in batch.positions.items()}
    if not batch.request.header or len(titles) < 2 or not all(map(is_text, batch.frame)):
        return None
    if any(titles[name] not in map(trimmed, values) for name, values in batch.values.items()):
        return None
    first = batch.frame.to_series().cast(pl.String)
    if not first.str.contains(titles[first.name], literal=True).any():
        return None
    texts = [stripped(batch.frame[name]) for name in titles]
    repeats = pl.select(
        pl.all_horizontal(text == titles[text.name] for text in texts).fill_null(False)
    ).to_series()
    # Raters A and B may give the grades A and B.
    values = any(text.filter(~repeats).is_in(list(titles.values())).any() for text in texts)
    return repeats if repeats.any() and not values and not any(map(is_number, titles.values())) else None


def refuse_totals_and_units(batch: Batch, kept: pl.Series | None) -> None:
    indexes = range(batch.frame.height) if kept is None else kept.arg_true()
    if len(indexes) < 2:
        return
    head = [] if batch.layout.offset else [row for row in batch.layout.head if any(row)]
    tail = batch.layout.tail()
    edges = [
        *zip(indexes[:1], head, strict=False),
        *zip(reversed(indexes[-len(tail) :]), reversed(tail), strict=False),
    ]
    for index, row in sorted(dict(edges).items()):
        if _is_named_total(batch, row, [*head, *tail] if len(indexes) > len(head) else head):
            raise _stray(batch, index, row, "a totals row")
    if (at := _first_subtotal(head)) is not None and at < len(indexes):
        raise _stray(batch, indexes[at], head[at], "a subtotal", "Delete the totals rows.")
    if tail and _is_unnamed_total(batch, indexes[-1], tail[-1]):
        raise _stray(batch, indexes[-1], tail[-1], "a totals row")
    if head and batch.request.header and _is_units(batch, head[0]):
        raise _stray(batch, indexes[0], head[0], "a row of units")
    if head and batch.request.header and _is_second_header(batch, head):
        raise _stray(batch, indexes[0], head[0], "a second header")
    if tail and len(indexes) > 2 and _is_footnote(batch, tail[-1], indexes[-1] - indexes[-2] > 1):
        raise _stray(batch, indexes[-1], tail[-1], "a note under the table")


def _stray(batch: Batch, index: int, row: list[str], kind: str, remedy: str = _REMEDY) -> InputError:
    place = batch.origins.place(index)
    shown = quoted(", ".join(cell for cell in row if cell), 60)
    return InputError(f"{place[0].upper()}{place[1:]}, {shown}, looks like {kind}. {remedy}")


def _is_named_total(batch: Batch, row: list[str], sample: list[list[str]]) -> bool:
    """Total can be a grade, so the word must be in this row alone, and the row unlike a case."""
    wanted = batch.wanted(row)
    for position, word in enumerate(row[:3]):
        plain = re.match(TOTAL_WORDS, word)
        if not (plain or re.match(_SUMMARY_WORDS, word)) or word in batch.request.missing:
            continue
        if batch.occurrences(word) > 1 or sum(word in other[position : position + 1] for other in sample) > 1:
            continue
        labels = [cell for name, cell in wanted.items() if batch.is_label(name) and cell != word]
        unlike = not all(wanted.values()) or any(
            is_number(cell) and batch.occurrences(cell) == 1 for cell in labels
        )
        if not plain:
            # Average and ALL are labels too, so these need a figure, and no label that other rows have.
            unlike &= any(map(is_number, wanted.values())) and not any(
                batch.occurrences(cell) > 1 for cell in labels if cell
            )
        leads = not any(row[:position]) and (not labels or word not in wanted.values())
        if unlike or (plain and leads):
            return True
    return False


def _first_subtotal(rows: list[list[str]]) -> int | None:
    """Among the cases, rows called Total are subtotals if each adds up or counts the rows since the last."""
    words = {cell for cell in {cell for row in rows for cell in row[:3]} if _SUBTOTAL.search(cell)}
    marked = [at for at, row in enumerate(rows) if not words.isdisjoint(row[:3])]
    blocks = [(rows[before + 1 : at], rows[at]) for before, at in pairwise([-1, *marked])]
    # A grand total follows the last subtotal at once, and a lone case is its own sum.
    telling = [(block, row) for block, row in blocks if len(block) > 1]
    if not telling or len(telling) < len(blocks) / 2 or not all(_sums_up(*each) for each in telling):
        return None
    return marked[0]


def _sums_up(block: list[list[str]], row: list[str]) -> bool:
    """After the word it holds their sum, or under words their number, and no case has that value."""
    word = next(at for at, cell in enumerate(row) if _SUBTOTAL.search(cell))
    for at, total in enumerate(map(_amount, row)):
        cells = [other[at] for other in block if at < len(other) and other[at]]
        numbers = [number for number in map(_amount, cells) if number is not None]
        expected = sum(numbers) if numbers else len(cells)
        if at > word and total and total not in numbers and math.isclose(total, expected):
            return True
    return False


def _amount(cell: str) -> float | None:
    return float(western(cell).rstrip(" %").replace(",", ".")) if is_number(cell) else None


def _is_unnamed_total(batch: Batch, index: int, row: list[str]) -> bool:
    """A last row in which each number is the sum or the mean of those above it, whatever it is called."""
    cells = {name: cell for name, cell in batch.wanted(row).items() if cell}
    names = [name for name, cell in cells.items() if not is_number(cell)]
    if any(not batch.is_label(name) or batch.occurrences(cells.pop(name)) > 1 for name in names):
        return False
    # In a full row of ordinary labels, one number can be a sum by chance.
    if len(cells) < (1 if names or filled(row) < len(batch.layout.names) else 2):
        return False
    # A value that the first rows have too is no total, and that spares the adding of a long column.
    for other in map(batch.wanted, batch.layout.head[: min(index, 100)]):
        if any(other[name] == cell for name, cell in cells.items()):
            return False
    for name in cells:
        column = batch.frame[name].head(index + 1)
        text = stripped(column).str.replace(",", ".", literal=True) if is_text(column) else column
        numbers = text.cast(pl.Float64, strict=False).fill_nan(None).to_numpy()
        last, above = numbers[-1], pl.Series(numbers[:-1]).drop_nans().to_numpy()
        if len(above) < 3 or last in above or not math.isfinite(last):
            return False
        if not math.isclose(last, above.sum()) and not (
            last % 0.5 and math.isclose(last, above.mean(), rel_tol=1e-5)
        ):
            return False
    return True


def _is_units(batch: Batch, row: list[str]) -> bool:
    """Words under the header that no other row has, above columns of numbers or in brackets."""
    cells = {
        name: cell for name, cell in batch.wanted(row).items() if cell and cell not in batch.request.missing
    }
    cells = {
        name: cell for name, cell in cells.items() if batch.request.roles[name] not in (Role.KEY, Role.ID)
    }
    if not cells or any(is_number(cell) or is_missing_word(cell) for cell in cells.values()):
        return False
    if any(batch.occurrences(cell) > 1 for cell in cells.values()):
        return False
    below = [batch.wanted(other) for other in batch.layout.head if other is not row and any(other)]
    if below and any(_UNITS.fullmatch(cell) for cell in cells.values()):
        # Bands like (0, 5] are labels.
        return not any(_UNITS.fullmatch(other[name]) for other in below for name in cells)
    return (
        len(cells) > 1
        and len(below) > 1
        and all(
            is_number(other[name]) or not other[name] or is_missing_word(other[name])
            for other in below
            for name in cells
        )
    )


def _is_second_header(batch: Batch, head: list[list[str]]) -> bool:
    """Each column of labels starts with words of its own, above rows that keep to a few classes."""
    first, *below = ([cells[name] for name in batch.values] for cells in map(batch.wanted, head[:100]))
    if len(set(first)) < max(len(first), 2) or len(below) < 4:
        return False
    if any(
        not cell or is_number(cell) or is_missing_word(cell) or cell in batch.request.missing
        for cell in first
    ):
        return False
    uses = Counter(cell for row in below for cell in row if cell)
    return min(uses.values(), default=0) > 2 and all(batch.occurrences(cell) == 1 for cell in first)


def _is_footnote(batch: Batch, row: list[str], apart: bool) -> bool:
    """A sentence alone in the first column."""
    if filled(row) != 1 or len(batch.layout.names) < 2 or not row[0] or batch.occurrences(row[0]) > 1:
        return False
    return (apart and " " in row[0]) or bool(_FOOTNOTE.match(row[0]))


def refuse_margins(batch: Batch, counts: pl.Series, others: pl.DataFrame) -> None:
    """In a table of counts a total may stand in any row. It shows by what the rows add up to."""
    texts = [stripped(column) for column in [*batch.frame, *others] if is_text(column)]
    words = [
        text.str.contains(TOTAL_WORDS) | text.str.contains(r"(?i)^\(?all\)?$|. total$") for text in texts
    ]
    if not any(word.any() for word in words):
        return
    marked = pl.select(pl.any_horizontal(words).fill_null(False)).to_series()
    labels = [name for name in batch.positions if batch.is_label(name)]
    gaps = pl.select(pl.any_horizontal(False, *map(batch.is_blank, labels))).to_series()
    inside, outside = float(counts.filter(marked).sum()), float(counts.filter(~marked).sum())
    where = marked if outside and inside and inside % outside == 0 else marked & gaps
    if where.any():
        index = where.arg_true()[0]
        row = [text[index] or "" for text in texts]
        place = batch.origins.place(index)
        raise InputError(
            f"{place[0].upper()}{place[1:]}, {quoted(', '.join(filter(None, row)), 60)}, looks like a totals "
            "row, which would count its cases twice. Delete the totals rows."
        )
