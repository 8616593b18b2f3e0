"""Columns of labels and of keys. The work on labels is done on their few distinct values."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from fourfold.counting.groups import MAX_GROUPS
from fourfold.counting.polars_values import distinct, whole_numbers
from fourfold.errors import InputError
from fourfold.files.cells import MISSING_WORDS, is_error, is_missing_word, is_number, trimmed, western
from fourfold.files.label_studio import unwrapped
from fourfold.files.request import Request, Role
from fourfold.files.rows import Origins, stripped, without
from fourfold.inputs.labels import as_label, possible_gaps, without_case
from fourfold.wording import quoted

_LONG = 20_000


@dataclass(eq=False)
class Labels:
    """A column as it was written, and the label for each of its values; None if it is missing."""

    column: pl.Series
    meanings: dict[str, str | None]
    repeats: pl.Series | None = None

    @classmethod
    def of(cls, column: pl.Series, values: list[str], request: Request, origins: Origins) -> "Labels":
        missing = {as_label(text) for text in request.missing} | {None}
        texts = {value: unwrapped(_unquoted(value)) for value in sorted(values)}
        texts = {value: text for value, text in texts.items() if as_label(text) not in missing}
        several_scores = len(request.named(Role.NUMBER)) > 1
        single = {text for text in texts.values() if not (request.split and request.split in text)}
        respelled = _respelled(single, origins.stretches[0].layout.separator, several_scores)
        kept = {value: respelled.get(text, text) for value, text in texts.items()}
        meanings = {value: None if as_label(kept.get(value)) in missing else kept[value] for value in values}
        labels = cls(column, meanings, origins.repeats)
        if errors := [text for text in labels.texts if is_error(text)]:
            raise origins.error_cell(column, labels.rows_with(errors))
        return labels

    @property
    def texts(self) -> list[str]:
        return sorted({text for text in self.meanings.values() if text is not None})

    @cached_property
    def uses(self) -> Counter[str | None]:
        """The number of rows with each label."""
        uses: Counter[str | None] = Counter()
        column = self.column.alias("value")
        counts = (
            column.value_counts().iter_rows()
            if self.repeats is None
            else zip(column, self.repeats, strict=True)
        )
        for value, rows in counts:
            uses[self.meanings.get(value)] += rows
        return uses

    def rows_with(self, texts: Collection[str]) -> pl.Series:
        values = [value for value, text in self.meanings.items() if text in texts]
        return self.column.cast(pl.String).is_in(values)

    def rename(self, names: dict[str, str | None]) -> None:
        self.meanings = {value: text and names.get(text, text) for value, text in self.meanings.items()}

    def cleaned(self) -> pl.Series:
        changed = {value: text for value, text in self.meanings.items() if value != text}
        return self.column.cast(pl.String).replace(changed) if changed else self.column


def _unquoted(value: str) -> str:
    """Polars leaves the quotes on a field that has a space before them."""
    quoted_late = re.fullmatch(r' +"(.*)" *', value, re.DOTALL)
    return trimmed(quoted_late[1].replace('""', '"') if quoted_late else value)


def _respelled(texts: set[str], separator: str | None, several_scores: bool) -> dict[str, str]:
    """Grades in other digits, with decimal commas or as per cents, as Python spells them."""
    numbers = {text: western(text) for text in texts if is_number(text)}
    if any(text not in numbers and not is_missing_word(text) for text in texts):
        return numbers
    # Between commas, "1,2" in quotes is more likely two labels than a number.
    commas = [number for number in numbers.values() if "," in number]
    # So it is beside a score for each label.
    if several_scores and not all(number.endswith(",0") for number in commas):
        return numbers
    half_grades = all(number.endswith((",0", ",5")) for number in commas)
    likely = separator != "," or any(number.startswith("0,") or number.endswith("%") for number in commas)
    if half_grades or (likely and not any("." in number for number in numbers.values())):
        numbers = {text: number.replace(",", ".") for text, number in numbers.items()}
    if all(re.fullmatch("[0-9.+-]+ ?%", number) for number in numbers.values()):
        return {text: repr(float(number.rstrip(" %") + "e-2")) for text, number in numbers.items()}
    return numbers


def _is_word(text: str) -> bool:
    return not (is_number(text) or is_missing_word(text) or isinstance(as_label(text), bool))


def settle_missing_words(columns: list[Labels], request: Request, origins: Origins) -> None:
    """Among numbers NA is missing. Among words it may be Namibia; and a dash may be a label anywhere."""
    texts = {text for labels in columns for text in labels.texts}
    any_words = any(map(_is_word, texts))
    marks = [gap for gap in possible_gaps(set(map(as_label, texts))) if not any(map(str.isalnum, str(gap)))]
    for labels in columns:
        found = [text for text in labels.texts if is_missing_word(text)]
        wordy = any(map(_is_word, labels.texts)) if len(found) < len(labels.texts) else any_words
        if not wordy:
            labels.rename(dict.fromkeys(found))
            found = []
        if request.roles[labels.column.name] is Role.LABEL:
            found += [text for text in labels.texts if text in marks]
        if found and "" not in request.missing:
            every = [*request.missing, *found]
            argument = json.dumps(every if len(every) > 1 else every[0], ensure_ascii=False)
            remedy = (
                ", which may be a label or a missing value. To leave such rows out, give "
                f'`missing={argument}`; to keep them as labels, `missing=""`.'
            )
            raise origins.fault(labels.column, labels.rows_with(found), remedy)


def settle_case(columns: list[Labels], request: Request, origins: Origins) -> None:
    if request.case == "keep":
        return
    spellings: dict[str, dict[str, Labels]] = defaultdict(dict)
    for labels in columns:
        for text in labels.texts:
            if isinstance(as_label(text), str):
                spellings[_spelling(text)].setdefault(text, labels)
    merged: dict[str, str | None] = {}
    for twins in (twins for twins in spellings.values() if len(twins) > 1):
        usual, *others = sorted(twins, key=lambda text: (columns.index(twins[text]), -twins[text].uses[text]))
        if request.case is None:
            remedy = (
                f", and column {twins[usual].column.name!r} has {quoted(usual)}. If they are one label, "
                'give `case="merge"`; if they are different labels, `case="keep"`.'
            )
            rare = twins[others[0]]
            raise origins.fault(rare.column, rare.rows_with(others[:1]), remedy)
        merged |= dict.fromkeys(others, usual)
    for labels in columns if merged else ():
        labels.rename(merged)


def _spelling(text: str) -> str:
    # Full-width letters are a case of their own.
    return without_case(unicodedata.normalize("NFKC", text))


def groups_in_one_case(column: pl.Series, request: Request) -> pl.Series:
    if request.case == "keep" or len(values := distinct(column)) > MAX_GROUPS:
        return column
    if len(set(map(_spelling, values))) == len(values):
        return column
    usual: dict[str, str] = {}
    counts = (
        column.alias("group").drop_nulls().value_counts().sort("count", "group", descending=[True, False])
    )
    merged = {text: usual.setdefault(_spelling(text), text) for text in counts["group"]}
    if request.case is None:
        rare = next(text for text in merged if merged[text] != text)
        raise InputError(
            f"Column {column.name!r} has both {quoted(merged[rare])} and {quoted(rare)}. If they are one "
            'and the same, give `case="merge"`; if they differ, `case="keep"`.'
        )
    return column.replace(merged)


def as_key_column(column: pl.Series, role: Role, request: Request) -> pl.Series:
    """Exact text, but for spaces around it. NA is a key unless all the others are numbers."""
    if column.dtype == pl.String and len(column) > _LONG and column.head(_LONG).n_unique() < _LONG / 10:
        # Mostly the few distinct keys need no change, and then no row does.
        values = distinct(column)
        if _as_keys(values, role, request).equals(values):
            return column
    if not request.missing and whole_numbers(column) is not None:
        return column
    return _as_keys(column, role, request)


def _as_keys(column: pl.Series, role: Role, request: Request) -> pl.Series:
    if column.dtype.is_float():
        column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    text = stripped(column)
    if (text.str.len_bytes() != text.str.len_chars()).any():
        text = text.str.normalize("NFC")
    short = text.filter(text.str.len_bytes() <= max(map(len, MISSING_WORDS)))
    words = short.filter(short.str.to_lowercase().is_in(MISSING_WORDS)).unique().to_list()
    if words:
        rest = without(text, text.is_in(words))
        if rest.count() and rest.cast(pl.Float64, strict=False).count() == rest.count():
            text = rest
    return without(text, text.is_in(request.missing)) if role is not Role.KEY and request.missing else text
