"""Excel and ODS workbooks."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import fastexcel
import polars as pl

from fourfold.errors import InputError, listing
from fourfold.inputs.files.cells import SPACES, folded, trimmed
from fourfold.inputs.files.headers import MAX_HEADER_ROW, Cells, column_titles, find_header, first_data_row
from fourfold.inputs.files.layout import TAIL_ROWS, FrameLayout
from fourfold.inputs.files.request import Request
from fourfold.inputs.files.sources import Content
from fourfold.inputs.files.workbook_xml import prepared


@dataclass(eq=False)
class SheetLayout(FrameLayout):
    def tail(self) -> Cells:
        used = pl.any_horizontal(pl.all().str.strip_chars(SPACES) != "")
        return cells_of(self.frame.filter(used).tail(TAIL_ROWS).collect())


def cells_of(frame: pl.DataFrame) -> Cells:
    return [[trimmed(cell or "") for cell in row] for row in frame.rows()]


def sheet_layout(content: Content, request: Request) -> SheetLayout:
    place, frame = read_sheet(content, request)
    rows = cells_of(frame.head(MAX_HEADER_ROW + 100))
    at = find_header(rows, request.known)[0] if request.header else first_data_row(rows)
    skip = at + request.header
    names = column_titles(rows[at], rows[skip:], request.header)
    return SheetLayout(place, names, rows[at], rows[skip:], skip + 1, frame.slice(skip).lazy())


def read_sheet(content: Content, request: Request) -> tuple[str, pl.DataFrame]:
    """What to call the sheet that is meant, and its cells as text, from row 1."""
    with _as_workbook(content.place):
        book = content.derived("book", lambda: fastexcel.read_excel(prepared(content)))
        name = _chosen_sheet(book, request, content.place)
        cells = content.derived(("sheet", name), lambda: _as_text(book, name))
    place = f"sheet {name!r} of {content.place}" if len(book.sheet_names) > 1 else content.place
    if cells.is_empty():
        raise InputError(f"There is nothing in {place}. Check that it is the right one.")
    return place, cells


def _as_text(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """As text fastexcel rounds numbers to nine decimals, which would tie scores; those are read again."""

    def loaded(kind: fastexcel.DType) -> pl.DataFrame:
        return book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()

    columns = []
    for text, number in zip(loaded("string"), loaded("float"), strict=True):
        rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
        columns.append(number.cast(pl.String).zip_with(rounded, text) if rounded.any() else text)
    return pl.DataFrame(columns)


@contextmanager
def _as_workbook(place: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
        OSError,
    ):
        raise InputError(
            f"Cannot read {place} as a workbook. If it is a zip archive, unpack it; if it has a password or "
            "is damaged, save it again."
        ) from None


def _chosen_sheet(book: fastexcel.ExcelReader, request: Request, place: str) -> str:
    names = book.sheet_names
    if request.sheet is not None:
        asked = str(request.sheet)
        by_number = {str(number): name for number, name in enumerate(names, 1)}
        name = (by_number | {folded(name): name for name in names}).get(folded(asked))
        if name is None:
            raise InputError(f"There is no sheet {asked!r} in {place}. The sheets are {listing(names, 30)}.")
        return name
    if len(names) == 1:
        return names[0]
    fits = {}
    for name in names:
        sheet = book.load_sheet(name, header_row=None, dtypes="string")
        rows = cells_of(sheet.to_polars().head(MAX_HEADER_ROW))
        is_table = len(rows) > 1 and sheet.width > 1
        fits[name] = find_header(rows, request.known)[1], is_table, bool(rows), sheet.visible == "visible"
    best = [name for name in names if fits[name] == max(fits.values())]
    if len(best) != 1:
        raise InputError(f"{place} has the sheets {listing(best, 30)}. Choose one with `sheet=`.")
    return best[0]
