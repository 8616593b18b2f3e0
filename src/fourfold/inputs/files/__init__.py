"""Read a file of rows. Text stays text, so that the rules of meaning see what was written."""

import glob
import gzip
import sys
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fourfold.errors import InputError, quoted
from fourfold.inputs.columns import find_column

if TYPE_CHECKING:
    import polars as pl

_MISSING_NUMBERS = ["", "na", "n/a", "null"]


class Source(NamedTuple):
    name: str
    content: bytes


def paths_of(source: str | Path) -> list[Path]:
    return [Path(source)] if Path(source).exists() else [Path(p) for p in sorted(glob.glob(str(source)))]


def load(source: "str | Path | bytes | Source", name: str | None = None) -> Source:
    if isinstance(source, Source):
        return source
    if isinstance(source, bytes):
        return Source(name or "the file", source)
    if source == "-":
        return Source("standard input", sys.stdin.buffer.read())
    try:
        return Source(name or str(source), Path(source).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror or error}. Check the path.") from None


def column_names(
    source: "str | Path | bytes | Source",
    known: Sequence[str] = (),
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    header: bool = True,
) -> list[str]:
    return _scan(source, header).collect_schema().names()


def first_row(
    source: "str | Path | bytes | Source", *, sheet: str | None = None, encoding: str | None = None
) -> list[str]:
    return [cell or "" for cell in _scan(source, False).head(1).collect().row(0)]


def read(
    source: "str | Path | bytes | Source",
    columns: Sequence[str] | None = None,
    *,
    numbers: Sequence[str] = (),
    keys: Sequence[str] = (),
    missing: Sequence[str] | None = None,
    case: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    header: bool = True,
) -> "pl.DataFrame":
    """A CSV or Parquet file, or "-" for standard input, as a Polars frame.

    `columns` limits it to those columns, and `numbers` names the ones that must hold numbers.
    `missing` lists the texts that stand for a missing value.
    """
    import polars as pl

    source = load(source)
    place = source.name
    try:
        frame = _scan(source, header)
        names = frame.collect_schema().names()
        wanted = list(dict.fromkeys([*(names if columns is None else columns), *numbers, *keys]))
        for name in wanted:
            find_column(name, names, place)
        table = frame.select(pl.nth([names.index(name) for name in wanted])).collect()
    except OSError as error:
        raise InputError(f"Cannot read {place}: {error.strerror or error}. Check the path.") from None
    except pl.exceptions.PolarsError as error:
        raise InputError(f"Cannot read {place} as CSV or Parquet: {str(error).splitlines()[0]}") from None
    return pl.DataFrame([_cleaned(column, column.name in numbers, missing or ()) for column in table])


def _scan(source: "str | Path | bytes | Source", header: bool) -> "pl.LazyFrame":
    import polars as pl

    content = load(source).content
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    if content.startswith(b"PAR1"):
        return pl.scan_parquet(BytesIO(content))
    frame = pl.scan_csv(content, infer_schema=False, has_header=header)
    return frame if header else frame.rename({n: str(i) for i, n in enumerate(frame.collect_schema(), 1)})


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
