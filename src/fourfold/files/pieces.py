"""A long file as a series of short tables, each of which is read and checked like a file of its own."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any

import polars as pl

from fourfold.errors import InputError
from fourfold.files import csv_text
from fourfold.files.cleaning import Checked, collect_rows
from fourfold.files.delimited import DelimitedLayout
from fourfold.files.formats import TYPED_LAYOUTS, layout_of, parsing
from fourfold.files.headers import Cells
from fourfold.files.kinds import Kind, kind_of
from fourfold.files.label_columns import as_key_column
from fourfold.files.layout import FrameLayout, Layout
from fourfold.files.repeated_names import settle_repeated_names
from fourfold.files.request import Request, Role
from fourfold.files.rows import Origins, Stretch
from fourfold.files.sources import CHUNK, Content, Source

ROWS_AT_ONCE = 20_000_000
BYTES_AT_ONCE = 2**30
"""Input with more rows, or more text, is read in pieces."""
PIECE_ROWS = 2**22
PIECE_BYTES = 2**25


def is_long(source: Source) -> bool:
    """Judged from the start of the first file, and the sizes of the others."""
    first = source.first
    with parsing(first.place):
        view, kind = first.view(), kind_of(first)
        if kind not in (Kind.TEXT, Kind.PARQUET, Kind.FEATHER) or not len(view):
            return False
        scale = max(
            1 + len(source.others), 1 + sum(path.stat().st_size for path in source.others) / len(view)
        )
        if kind in TYPED_LAYOUTS:
            return _height(TYPED_LAYOUTS[kind](first)) * scale > ROWS_AT_ONCE
        start, size = view[:CHUNK], len(view) * scale
    lines = max(start.count(b"\n"), start.count(b"\r"))
    return size > BYTES_AT_ONCE or size * lines / len(start) > ROWS_AT_ONCE


def checked_pieces(source: Source, request: Request) -> Iterator[tuple[Checked, float]]:
    """Each piece's rows, and the share of the input that is then done."""
    for number, content in enumerate(source):
        with parsing(content.place), content.unchanged():
            layout = layout_of(content, request)
            settle_repeated_names(layout, request.roles, every=False)
            for rows, share in _pieces_of(layout, request):
                for name in request.named(Role.NUMBER):
                    if rows.frame[name].dtype.is_nested():
                        raise InputError(
                            f"Column {name!r} holds lists, and {content.place} is too long to hold. "
                            "Give each class's score a column of its own."
                        )
                yield rows, (number + share) / (1 + len(source.others))


def spaced_rows(source: Source, request: Request, size: int) -> pl.DataFrame:
    """About `size` rows of some keys, evenly spaced within each file. One piece is held at a time."""
    parts, done = [], 0.0
    for rows, share in checked_pieces(source, replace(request, cleans_keys=False)):
        frame = rows.frame if rows.kept is None else rows.frame.filter(rows.kept)
        frame = frame.gather_every(max(int(len(frame) // max((share - done) * size, 1)), 1))
        with parsing(source.first.place):
            parts.append(pl.DataFrame([as_key_column(column, Role.KEY, request) for column in frame]))
        done = share
    return pl.concat(parts)


def _pieces_of(whole: Layout, request: Request) -> Iterator[tuple[Checked, float]]:
    if isinstance(whole, DelimitedLayout) and len(whole.content.view()) > PIECE_BYTES:
        yield from _text_pieces(whole, request)
    elif isinstance(whole, FrameLayout) and not whole.head and (height := _height(whole)) > PIECE_ROWS:
        for offset in range(0, height, PIECE_ROWS):
            piece = replace(whole, frame=whole.frame.slice(offset, PIECE_ROWS), offset=offset)
            yield collect_rows(piece, request), min((offset + PIECE_ROWS) / height, 1)
    else:
        yield collect_rows(whole, request), 1.0


def _height(layout: FrameLayout) -> int:
    return int(layout.frame.select(pl.len()).collect().item())


@dataclass(eq=False)
class _TextPiece(DelimitedLayout):
    """Whole rows of a text file, after one empty line. Messages number them as the file does."""

    whole: DelimitedLayout
    is_last: bool

    def tail(self) -> Cells:
        return super().tail() if self.is_last else []

    def is_cut_short(self) -> bool:
        return self.is_last and self.whole.is_cut_short()

    def row_name(self, index: int) -> str:
        return self.whole.row_name(self.offset + index)

    def tidy(self) -> None:
        try:
            super().tidy()
        except InputError:
            self.whole.tidy()  # Fails too, and names the row of the file.
            raise


def _text_pieces(whole: DelimitedLayout, request: Request) -> Iterator[tuple[Checked, float]]:
    if not whole.regular:
        whole.tidy()
    offset, content, skip = 0, whole.content, whole.skip_lines
    shared = {field.name: getattr(whole, field.name) for field in fields(whole)}
    while True:
        for text, share in _whole_rows(content, skip, whole.delimiter):
            if text is None:
                break
            own = Content(whole.place, text)
            changed: dict[str, Any] = {
                "original": own,
                "content": own,
                "start": 2,
                "skip_lines": 1,
                "offset": offset,
            }
            rows = collect_rows(_TextPiece(**shared | changed, whole=whole, is_last=share == 1), request)
            # Origins in the whole file let go of the piece's text.
            yield replace(rows, origins=Origins([Stretch(whole, rows.frame.height, offset)])), share
            offset += rows.frame.height
        else:
            return
        # A stray quote hides where rows end, so the rest comes from a tidied copy.
        done = whole.start - 1 + offset
        content = csv_text.tidied(whole.original, whole.delimiter, done, len(whole.names), whole.written)
        skip = 1


def _whole_rows(content: Content, skip: int, separator: str) -> Iterator[tuple[bytes | None, float]]:
    """Runs of rows, or None where quotes are irregular. Reading, unlike mapping, leaves no pages behind."""
    size = len(content.view())
    with content.open() as stream:
        for _ in range(skip):
            stream.readline()
        while (left := size - stream.tell()) > 0:
            # The last run is never short, since a totals row is judged against the rows above it.
            lines = [b"\n", stream.read(left if left < 1.5 * PIECE_BYTES else PIECE_BYTES), stream.readline()]
            has_quotes = any(b'"' in line for line in lines)
            quotes = sum(line.count(b'"') for line in lines) if has_quotes else 0
            stop = stream.tell() + csv_text.MAX_LINE_BYTES
            while quotes % 2 and stream.tell() < min(stop, size):
                lines.append(stream.readline())
                quotes += lines[-1].count(b'"')
            text = b"".join(lines)
            del lines
            is_regular = not has_quotes or csv_text.quotes_are_regular(text, separator)
            yield text if is_regular else None, stream.tell() / size
