"""Bytes to UTF-8, which is all that Polars reads."""

import codecs
from collections.abc import Iterator

from fourfold.errors import InputError
from fourfold.inputs.files.sources import Content, chunks_of, spooled

_SAMPLE_BYTES = 200_000


def as_utf8(content: Content, encoding: str | None) -> Content:
    encoding = encoding or _detected(content)
    try:
        "".encode(encoding)
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise InputError(f"`encoding=` is {encoding!r}; give a name like utf-8, cp1252 or utf-16.") from None
    if name in ("ascii", "utf-8", "utf-8-sig"):
        return content
    chunks = (text.encode(errors="replace") for text in decoded(content, name))
    return content.derived(name, lambda: spooled(content.place, chunks))


def _detected(content: Content) -> str:
    import chardet

    sample = content.view()[:_SAMPLE_BYTES]
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=False)
    return found["encoding"] or "utf-8"


def decoded(content: Content, encoding: str = "utf-8-sig") -> Iterator[str]:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        with content.open() as stream:
            for chunk in chunks_of(stream):
                text = decoder.decode(chunk)
                line += text.count("\n")
                yield text
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise not_text(content.place, line, encoding) from None


def not_text(place: str, line: int, encoding: str = "utf-8") -> InputError:
    return InputError(
        f"Line {line:,} of {place} is not {encoding.removesuffix('-sig')} text. Name the file's `encoding=`, "
        "such as cp1252 for Western European Windows, or save it as CSV, Excel, ODS, Parquet or JSON."
    )


def as_text(data: bytes, place: str) -> str:
    """The start of a file, or all of a short one."""
    try:
        return data.decode("utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise not_text(place, 1 + data.count(b"\n", 0, error.start)) from None
