"""The estimates as CSV, one a row, then any other tables. It is made from the results, not the layout."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from types import NoneType
from typing import Any

from fourfold.reports.document import Document
from fourfold.reports.formats.json_format import strict

_NUMBER = re.compile(r"-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|-Infinity")


def render_csv(document: Document) -> str:
    """Each row also says how many rows were read and used, which no report may lose."""
    document = document.complete()
    audit = {key: document.input[key] for key in ("rows_read", "rows_used") if key in document.input}
    records = [
        {**record, **audit} for record in strict(document.every_estimate() or _other_results(document))
    ]
    tables = {key: document.extras[key] for key in document.tables} | document.listed()
    if tables or document.rows:
        records = [{**record, "table": "estimates"} for record in records]
        records += [{**row, "table": key} for key, rows in strict(tables).items() for row in rows]
    names = dict.fromkeys(key for record in records for key in record)
    return csv_text({name: [record.get(name) for record in records] for name in names})


def csv_text(columns: Mapping[str, Sequence[Any]]) -> str:
    text = io.StringIO()
    # Rows end in CRLF as the format asks, which also has the writer quote either character in a label.
    writer = csv.writer(text)
    writer.writerow(map(_cell, columns))
    writer.writerows(zip(*map(_cells, columns.values()), strict=True))
    return text.getvalue()


def _cells(column: Sequence[Any]) -> Iterable[Any]:
    return column if set(map(type, column)) <= {float, int, NoneType} else map(_cell, column)


def _other_results(document: Document) -> list[dict[str, Any]]:
    """A result with no estimates, such as a plan, is its first table, or else one row."""
    row = dict(document.input)
    for key, value in document.extras.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return value
        row |= value if isinstance(value, dict) else {key: value}
    return [row]


def _cell(value: Any) -> Any:
    if type(value) is str and value[:1].isalnum():
        return value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = " | ".join(map(str, value))
    if not isinstance(value, str) or _NUMBER.fullmatch(value):
        return value
    # A spreadsheet would run this as a formula. After an apostrophe it is text.
    is_formula = value.lstrip().startswith(("=", "+", "-", "@")) or value.startswith(("\t", "\r"))
    return f"'{value}" if is_formula else value
