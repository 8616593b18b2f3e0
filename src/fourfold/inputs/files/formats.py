"""A file's format, told from its content, since names mislead and pipes have none."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import polars as pl

from fourfold.errors import InputError
from fourfold.inputs.files.decoding import as_utf8
from fourfold.inputs.files.delimited import delimited_layout
from fourfold.inputs.files.layout import Layout
from fourfold.inputs.files.records import json_layout, parquet_layout
from fourfold.inputs.files.request import Request
from fourfold.inputs.files.sources import Content, reading

_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*["}]|\[\s*([\[{]|\]\s*\Z))')


def is_parquet(content: Content) -> bool:
    return content.view()[:5] == b"PAR1\x15"


def layout_of(content: Content, request: Request) -> Layout:
    if content.is_workbook():
        from fourfold.inputs.files.sheets import sheet_layout

        return sheet_layout(content, request)
    if request.sheet is not None:
        raise InputError(f"{content.place} is not a workbook, so it has no sheets. Leave out `sheet=`.")
    if is_parquet(content):
        return parquet_layout(content)
    text = as_utf8(content, request.encoding)
    if _JSON.match(text.view()):
        return text.derived("json", lambda: json_layout(text))
    return delimited_layout(text, request)


@contextmanager
def parsing(place: str) -> Iterator[None]:
    """What a parser says of a damaged file, as an InputError."""
    try:
        with reading(place):
            yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0][:200].rstrip(".")
        raise InputError(f"Cannot read {place}: {reason}. Save it again.") from None
