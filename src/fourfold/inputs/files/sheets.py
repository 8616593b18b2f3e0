"""Excel and ODS workbooks."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO

import fastexcel
import polars as pl

from fourfold.errors import InputError, listing, quoted
from fourfold.inputs.files.cells import SPACES, UNSAVED_FORMULA, folded, trimmed
from fourfold.inputs.files.headers import MAX_HEADER_ROW, Cells, column_titles, find_header
from fourfold.inputs.files.layout import TAIL_ROWS, FrameLayout
from fourfold.inputs.files.request import Request
from fourfold.inputs.files.sources import Content, check_unpacked_size

MAX_SHEET_CELLS = 50_000_000
_SHEET_PARTS = re.compile(r"xl/worksheets/[^/]+\.xml|content\.xml")
# fastexcel reads an error as an empty cell. Marked as text, it comes through, and can be reported.
_ERRORS_AS_TEXT = (
    (b' t="e"', rb'(<(?:\w+:)?c [^>]*)t="e"', rb'\1t="str"'),
    (b'value-type="error"', rb' office:(?:string-)?value="0?"(?=[^>]*value-type="error")', b""),
    (
        b"</f><v",
        rb'<c (r="\w+")(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f><v(?: ?/>|></v>)',
        rb'<c \1 t="str"><v>%s</v>' % UNSAVED_FORMULA.encode(),
    ),
)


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
    at, _ = find_header(rows, request.known)
    skip = at + request.header
    names = column_titles(rows[at], rows[skip:], request.header)
    return SheetLayout(place, names, rows[at], rows[skip:], skip + 1, frame.slice(skip).lazy())


def read_sheet(content: Content, request: Request) -> tuple[str, pl.DataFrame]:
    """What to call the sheet that is meant, and its cells as text, from row 1."""
    with _as_workbook(content.place):
        book = fastexcel.read_excel(_prepared(content))
        name = _chosen_sheet(book, request, content.place)
        texts, numbers = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind).to_polars()
            for kind in ("string", "float")
        )
    place = f"sheet {name!r} of {content.place}" if len(book.sheet_names) > 1 else content.place
    if texts.is_empty():
        raise InputError(f"There is nothing in {place}. Check that it is the right one.")
    # As text, fastexcel rounds numbers to nine decimals, which would tie scores.
    return place, pl.DataFrame(
        number.cast(pl.String).zip_with(
            (text.cast(pl.Float64, strict=False) != number).fill_null(False), text
        )
        for text, number in zip(texts, numbers, strict=True)
    )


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


def _prepared(content: Content) -> bytes:
    """The workbook, checked against the limits, and with its error cells as text."""
    packed = content.view()[:]
    if not packed.startswith(b"PK"):
        return packed
    with zipfile.ZipFile(BytesIO(packed)) as archive:
        check_unpacked_size(content.place, sum(part.file_size for part in archive.infolist()), len(packed))
        changed = {}
        for name in filter(_SHEET_PARTS.fullmatch, archive.namelist()):
            marked = sheet = archive.read(name)
            _check_extent(sheet, content.place)
            for sign, pattern, replacement in _ERRORS_AS_TEXT:
                marked = re.sub(pattern, replacement, marked) if sign in marked else marked
            if marked != sheet:
                changed[name] = marked
        if not changed:
            return packed
        with zipfile.ZipFile(copy := BytesIO(), "w") as rewritten:
            for name in dict.fromkeys(archive.namelist()):
                rewritten.writestr(name, changed.get(name) or archive.read(name))
    return copy.getvalue()


def _check_extent(sheet: bytes, place: str) -> None:
    """Memory goes by the rectangle around the cells, so one stray cell far away can exhaust it."""
    end = max(sheet.rfind(b"</v>"), sheet.rfind(b"</is>"), 0)
    last = re.compile(rb'<c r="[A-Z]+([0-9]{1,9})"').match(sheet, max(sheet.rfind(b'<c r="', 0, end), 0))
    if not last:
        return
    letters = max(re.findall(rb'<c r="([A-Z]{2,3})[0-9]+"[^>/]*>', sheet), key=_column_number, default=b"Z")
    if int(last[1]) * _column_number(letters) > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet of {place} reaches column {quoted(letters.decode())} and row {int(last[1]):,}; "
            "the limit "
            f"is {MAX_SHEET_CELLS:,} cells. Delete stray cells, or save the table as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
