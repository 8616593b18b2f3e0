"""Parquet, JSON and JSON Lines, which name their own columns."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.files.cells import trimmed
from fourfold.inputs.files.decoding import decoded
from fourfold.inputs.files.headers import check_width, column_titles
from fourfold.inputs.files.layout import FrameLayout
from fourfold.inputs.files.sources import Content

MAX_JSON_BYTES = 512 * 2**20
"""For JSON that must be parsed whole. Regular JSON Lines has no limit."""
_SPACE = re.compile(r"\s*")
Columns = dict[str, list[Any]]


@dataclass(eq=False)
class RecordLayout(FrameLayout):
    def row_name(self, index: int) -> str:
        return f"record {self.offset + index + 1:,}"


def _layout(place: str, frame: pl.LazyFrame) -> RecordLayout:
    names = [trimmed(name) for name in frame.collect_schema().names()]
    check_width(len(names), place)
    if not any(names):
        raise _not_a_table(place)
    return RecordLayout(place, column_titles(names, [], has_header=True), names, [], 1, frame)


def parquet_layout(content: Content) -> RecordLayout:
    return _layout(content.place, pl.scan_parquet(content.for_polars(), glob=False, hive_partitioning=False))


def json_layout(content: Content) -> RecordLayout:
    lines = _flat_lines(content)
    return _layout(content.place, _parsed_whole(content) if lines is None else lines)


def _flat_lines(content: Content) -> pl.LazyFrame | None:
    """JSON Lines that Polars can scan, with every value as text."""
    if not re.match(rb"\s*\{[^\n]*\}\s*\n\s*\{", content.view()):
        return None
    try:
        with content.open() as stream:
            schema = pl.scan_ndjson(stream, infer_schema_length=None).collect_schema()
    except pl.exceptions.PolarsError:
        return None
    if any(kind.is_nested() for kind in schema.values()):
        return None
    # Polars keeps its own copy of the handle.
    with content.open() as stream:
        return pl.scan_ndjson(stream, schema=dict.fromkeys(schema, pl.String))


def _parsed_whole(content: Content) -> pl.LazyFrame:
    if len(content.view()) > MAX_JSON_BYTES:
        raise InputError(
            f"{content.place} is over {MAX_JSON_BYTES >> 20} MB, the limit for JSON that is not one flat "
            "record a line. Save it as JSON Lines, CSV or Parquet."
        )
    try:
        values = list(_values("".join(decoded(content))))
        columns = _columns(values[0] if len(values) == 1 else values, content.place)
        return pl.LazyFrame({name: _series(column) for name, column in columns.items()})
    except json.JSONDecodeError as error:
        raise InputError(
            f"{content.place} is not valid JSON in line {error.lineno:,}, column {error.colno:,}: "
            f"{error.msg}. Correct it there."
        ) from None
    except (RecursionError, UnicodeError):
        raise _not_a_table(content.place) from None


def _values(text: str) -> Iterator[Any]:
    """Numbers keep their spelling, as they do in CSV."""
    decoder, at = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str), 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = decoder.raw_decode(text, space.end())
        yield value


def _columns(data: Any, place: str) -> Columns:
    """The shapes that pandas, R and web services write."""
    if isinstance(data, list) and all(isinstance(row, dict) for row in data):
        return _from_records([_flat(row) for row in data], place)
    if isinstance(data, list) and all(isinstance(row, list) for row in data):
        return _from_records([{str(at): cell for at, cell in enumerate(row, 1)} for row in data], place)
    if not isinstance(data, dict) or not data:
        raise _not_a_table(place)
    names, rows = data.get("columns"), data.get("data")
    if isinstance(names, list) and isinstance(rows, list):
        if not all(
            isinstance(row, list) and len(row) == len(set(map(str, names))) == len(names) for row in rows
        ):
            raise _not_a_table(place)
        return {str(name): [row[at] for row in rows] for at, name in enumerate(names)}
    tables = [rows for rows in data.values() if isinstance(rows, list) and rows and isinstance(rows[0], dict)]
    if tables:
        return _columns(tables[0] if len(tables) == 1 else None, place)
    if all(isinstance(column, list) for column in data.values()):
        if len(set(map(len, data.values()))) > 1:
            raise _not_a_table(place)
        return data
    if all(isinstance(column, dict) for column in data.values()):
        index = dict.fromkeys(key for column in data.values() for key in column)
        if len(index) < len(data) and not all(key.isdigit() for key in index):
            return _columns(list(data.values()), place)
        _check_cells(len(index), len(data), sum(map(len, data.values())), place)
        return {name: [column.get(key) for key in index] for name, column in data.items()}
    return _columns([data], place)


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


def _from_records(records: list[dict[str, Any]], place: str) -> Columns:
    names = dict.fromkeys(name for record in records for name in record)
    _check_cells(len(records), len(names), sum(map(len, records)), place)
    return {name: [record.get(name) for record in records] for name in names}


def _check_cells(rows: int, columns: int, values: int, place: str) -> None:
    """Records that share no names would make a vast and empty table."""
    if rows * columns > max(10_000_000, 100 * values):
        raise _not_a_table(place)


def _series(values: list[Any]) -> pl.Series:
    texts = [
        value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in values
    ]
    return pl.Series(texts, dtype=pl.String)


def _not_a_table(place: str) -> InputError:
    return InputError(
        f'{place} does not hold one table. Give a list of records, like [{{"truth": 1, "score": 0.9}}].'
    )
