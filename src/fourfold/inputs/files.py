"""Read a file of rows. Text stays text, so that the rules of meaning see what was written."""

import sys
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from fourfold.errors import InputError, quoted
from fourfold.inputs.columns import find_column

if TYPE_CHECKING:
    import polars as pl

_MISSING_NUMBERS = ["", "na", "n/a", "null"]


def read(
    source: str | Path,
    columns: Sequence[str] | None = None,
    *,
    numbers: Sequence[str] = (),
    missing: Sequence[str] | None = None,
) -> "pl.DataFrame":
    """A CSV or Parquet file, or "-" for standard input, as a Polars frame.

    `columns` limits it to those columns, and `numbers` names the ones that must hold numbers.
    `missing` lists the texts that stand for a missing value.
    """
    import polars as pl

    place = "standard input" if source == "-" else str(source)
    try:
        frame = _scan(source)
        names = frame.collect_schema().names()
        wanted = list(dict.fromkeys([*(names if columns is None else columns), *numbers]))
        for name in wanted:
            find_column(name, names, place)
        table = frame.select(pl.nth([names.index(name) for name in wanted])).collect()
    except OSError as error:
        raise InputError(f"Cannot read {place}: {error.strerror or error}. Check the path.") from None
    except pl.exceptions.PolarsError as error:
        raise InputError(f"Cannot read {place} as CSV or Parquet: {str(error).splitlines()[0]}") from None
    return pl.DataFrame([_cleaned(column, column.name in numbers, missing or ()) for column in table])


def _scan(source: str | Path) -> "pl.LazyFrame":
    import polars as pl

    content = sys.stdin.buffer.read() if source == "-" else Path(source).read_bytes()
    if content.startswith(b"PAR1"):
        return pl.scan_parquet(BytesIO(content))
    return pl.scan_csv(content, infer_schema=False)


def _cleaned(column: "pl.Series", is_number: bool, missing: Sequence[str]) -> "pl.Series":
    import polars as pl

    if column.dtype != pl.String:
        return column
    text = column.str.strip_chars()
    if missing:
        text = text.set(text.is_in(list(missing)).fill_null(False), None)
    if not is_number:
        return text
    numbers = text.cast(pl.Float64, strict=False)
    for row in (numbers.is_null() & ~text.str.to_lowercase().is_in(_MISSING_NUMBERS)).arg_true()[:1]:
        raise InputError(
            f"Column {column.name!r} has {quoted(text[row])} in row {row + 2:,}, which is not a number. "
            "Correct it, or name it in `missing=`."
        )
    return numbers
