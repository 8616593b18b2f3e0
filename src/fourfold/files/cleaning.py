"""From a layout to checked rows: first each file's rows alone, then the labels of them all together."""

import re
from dataclasses import dataclass
from functools import partial

import polars as pl

from fourfold.counting.polars_values import distinct
from fourfold.errors import InputError
from fourfold.files import non_data_rows
from fourfold.files.cells import MISSING_WORDS
from fourfold.files.guessed_types import are_measurements, guess_numbers
from fourfold.files.headers import positions_of
from fourfold.files.label_columns import (
    Labels,
    as_key_column,
    groups_in_one_case,
    settle_case,
    settle_missing_words,
)
from fourfold.files.layout import Layout, Types
from fourfold.files.non_data_rows import Batch
from fourfold.files.number_columns import as_number_column, check_amounts, without_codes
from fourfold.files.request import Request, Role
from fourfold.files.rows import Origins, is_text, stripped, without
from fourfold.files.score_columns import as_score_column
from fourfold.inputs.classes import MAX_CLASSES

_FREE_TEXT = 100
"""A column that nobody described, with more distinct values than this, is not taken for labels."""
_PLAIN_NUMBER = re.compile(r"([+-]?[0-9.]+([eE][+-]?[0-9]+)?)?")


@dataclass(eq=False)
class Checked:
    """Rows whose numbers are parsed. Those to be dropped are still there, so that row numbers hold."""

    frame: pl.DataFrame
    values: dict[str, list[str]]
    kept: pl.Series | None
    origins: Origins


def scan_types(layout: Layout, positions: dict[str, int], request: Request) -> Types:
    """Polars parses the numbers of a column that starts plainly; the rest is text."""
    types: dict[int, type[pl.DataType]] = {}
    for name, position in positions.items():
        role, start = request.roles[name], [row[position] for row in layout.head[:100] if position < len(row)]
        numeric = role.numeric or (role is Role.ANY and are_measurements(start))
        plain = numeric and request.decimal != "comma" and all(map(_PLAIN_NUMBER.fullmatch, start))
        kind = (pl.Int64 if role is Role.COUNT else pl.Float64) if plain else pl.String
        types[position] = kind if types.get(position, kind) is kind else pl.String
    return types


def collect_rows(layout: Layout, request: Request) -> Checked:
    positions = positions_of(list(request.roles), layout.names, layout.place)
    for name in positions:
        if re.fullmatch(r"\*|\^.*\$", name, re.DOTALL):
            raise InputError(f"Polars would take the column name {name!r} for a pattern. Rename the column.")
    scanned = layout.collect(scan_types(layout, positions, request))
    frame = pl.DataFrame([scanned[str(position)].alias(name) for name, position in positions.items()])
    batch = Batch(frame, _label_values(frame, request), layout, positions, request)
    dropped = non_data_rows.empty_rows(batch)
    if (repeats := non_data_rows.repeated_headers(batch)) is not None:
        dropped = repeats if dropped is None else dropped | repeats
        batch.frame = pl.DataFrame([without(column, repeats) for column in frame])
        batch.values = _label_values(batch.frame, request)
    else:
        non_data_rows.refuse_totals_and_units(batch, None if dropped is None else ~dropped)
    if layout.is_cut_short():
        raise InputError(
            f"{layout.place} is cut short: it stops in the middle of {layout.row_name(frame.height - 1)}. "
            "Fetch or save it again. If that row is whole, end it with a line break."
        )
    return check_batch(batch, None if dropped is None else ~dropped)


def _label_values(frame: pl.DataFrame, request: Request) -> dict[str, list[str]]:
    limits = {Role.LABEL: MAX_CLASSES, Role.ANY: _FREE_TEXT}
    most = {name: limits[role] for name, role in request.roles.items() if role in limits}
    # A look at the start spares the counting of a column of ids or scores.
    names = [name for name in most if is_text(frame[name]) and not _starts_varied(frame[name], most[name])]
    found = {name: distinct(frame[name]) for name in names}
    return {name: values.to_list() for name, values in found.items() if len(values) <= most[name]}


def _starts_varied(column: pl.Series, most: int) -> bool:
    return column.head(1000).n_unique() > _FREE_TEXT and column.head(2 * most + 1000).n_unique() > most + 1


def check_batch(batch: Batch, kept: pl.Series | None) -> Checked:
    request, origins, columns = batch.request, batch.origins, []
    for column in batch.frame:
        role = request.roles[column.name]
        if role is Role.NUMBER:
            written = partial(_as_written, batch, column.name) if batch.layout.head else None
            column = as_score_column(column, request, origins, written)
        elif role.numeric:
            column = as_number_column(column, role, request, origins)
        elif role in (Role.KEY, Role.ID) and request.cleans_keys:
            column = as_key_column(column, role, request)
        if role is Role.COUNT:
            non_data_rows.refuse_margins(batch, column, _other_columns(batch))
        if role in (Role.COUNT, Role.WEIGHT):
            check_amounts(column, role, _counted_rows(batch, column, kept), origins)
        if role is Role.ID and (gaps := column.is_null() & (True if kept is None else kept)).any():
            raise origins.fault(batch.frame[column.name], gaps, ". Give every row an id.")
        columns.append(column)
    return Checked(pl.DataFrame(columns), batch.values, kept, origins)


def _counted_rows(batch: Batch, amounts: pl.Series, kept: pl.Series | None) -> pl.Series | None:
    """A row that lacks a label may lack its weight too. The object that counts the rows decides."""
    labels = batch.request.named(Role.LABEL)
    if batch.request.roles[amounts.name] is Role.COUNT or not labels or not amounts.has_nulls():
        return kept
    gaps = [*MISSING_WORDS, *map(str.lower, batch.request.missing)]
    lacking = (stripped(batch.frame[name]).str.to_lowercase().is_in(gaps).fill_null(True) for name in labels)
    excused = pl.select(pl.any_horizontal(lacking)).to_series() & amounts.is_null()
    return ~excused if kept is None else kept & ~excused


def _as_written(batch: Batch, name: str) -> pl.Series:
    return batch.layout.collect({batch.positions[name]: pl.String}).to_series()


def _other_columns(batch: Batch) -> pl.DataFrame:
    """The first few that were not asked for, where the word Total would stand."""
    others = [at for at in range(min(len(batch.layout.names), 4)) if at not in batch.positions.values()]
    return batch.layout.collect(dict.fromkeys(others, pl.String)) if others else pl.DataFrame()


def joined(parts: list[Checked], request: Request) -> Checked:
    if len(parts) == 1:
        return parts[0]
    frame = pl.concat([part.frame for part in parts], how="vertical_relaxed")
    kept = [
        pl.repeat(True, part.frame.height, eager=True) if part.kept is None else part.kept for part in parts
    ]
    origins = Origins([stretch for part in parts for stretch in part.origins.stretches])
    return Checked(frame, _label_values(frame, request), pl.concat(kept), origins)


def finish(rows: Checked, request: Request) -> pl.DataFrame:
    """Settle the labels, which can be judged only with every row in view, and drop the empty rows."""
    columns = {column.name: column for column in rows.frame}
    open_ended = [
        column
        for name, column in columns.items()
        if request.roles[name] in (Role.ANY, Role.LABEL) and is_text(column)
        if request.roles[name] is Role.ANY or name not in rows.values
    ]
    numbers = guess_numbers(open_ended, rows.values, request, rows.origins)
    labelled = [
        Labels.of(columns[name], values, request, rows.origins)
        for name, values in rows.values.items()
        if name not in numbers
    ]
    settle_missing_words(labelled, request, rows.origins)
    settle_case(labelled, request, rows.origins)
    for name, column in columns.items():
        if column.dtype.is_numeric() and not request.roles[name].numeric:
            columns[name] = without_codes(column, request)
        elif name in request.groups and request.roles[name] in (Role.KEY, Role.ID) and is_text(column):
            columns[name] = groups_in_one_case(column, request)
        elif column.dtype == pl.Enum and request.missing:
            columns[name] = without(column, column.cast(pl.String).is_in(request.missing))
    free_text = [
        column for column in open_ended if column.name not in numbers and column.name not in rows.values
    ]
    columns |= {column.name: as_key_column(column, Role.ANY, request) for column in free_text}
    columns |= numbers | {labels.column.name: labels.cleaned() for labels in labelled}
    frame = pl.DataFrame(columns)
    if rows.kept is None:
        return frame
    last = rows.kept.arg_true().max()
    request.findings.skipped_rows = tuple((~rows.kept.head(last if isinstance(last, int) else 0)).arg_true())
    return frame.filter(rows.kept)
