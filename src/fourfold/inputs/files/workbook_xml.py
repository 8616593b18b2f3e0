"""A look inside a workbook's XML, for what fastexcel does not check or report."""

import re
import zipfile
from io import BytesIO

from fourfold.errors import InputError
from fourfold.inputs.files.cells import UNSAVED_FORMULA
from fourfold.inputs.files.sources import Content, check_unpacked_size

MAX_SHEET_CELLS = 20_000_000
_REPEATED_ROWS = re.compile(rb'number-rows-repeated="([0-9]{1,18})"')
_REPEATED_CELLS = re.compile(rb'number-columns-repeated="([0-9]{1,18})"')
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


def prepared(content: Content) -> bytes:
    """The workbook, checked against the limits, and with its error cells as text."""
    packed = content.view()[:]
    if not packed.startswith(b"PK"):
        return packed
    with zipfile.ZipFile(BytesIO(packed)) as archive:
        check_unpacked_size(content.place, sum(part.file_size for part in archive.infolist()), len(packed))
        changed = {}
        for name in filter(_SHEET_PARTS.fullmatch, archive.namelist()):
            marked = sheet = archive.read(name)
            _check_extent(*(_ods_extent if name == "content.xml" else _xlsx_extent)(sheet), content.place)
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


def _check_extent(rows: int, columns: int, place: str) -> None:
    """Memory goes by the rectangle around the cells, so one stray cell far away can exhaust it."""
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet of {place} reaches column {columns:,} and row {rows:,}; the limit is "
            f"{MAX_SHEET_CELLS:,} cells. Delete stray cells, or save the table as CSV."
        )


def _xlsx_extent(sheet: bytes) -> tuple[int, int]:
    end = max(sheet.rfind(b"</v>"), sheet.rfind(b"</is>"), 0)
    last = re.compile(rb'<c r="[A-Z]+([0-9]{1,9})"').match(sheet, max(sheet.rfind(b'<c r="', 0, end), 0))
    rows = int(last[1]) if last else 0
    # The first 19 columns cannot reach the limit, and are most of the cells.
    far = re.finditer(rb'<c r="([T-Z]|[A-Z]{2,3})[0-9]+"[^>/]*>', sheet)
    return rows, max(map(_column_number, {cell[1] for cell in far}), default=1)


def _ods_extent(sheets: bytes) -> tuple[int, int]:
    """ODS writes a run of equal rows or cells once, with its length."""
    extents = [(0, 0)]
    for sheet in sheets.split(b"<table:table ")[1:]:
        rows = height = width = 0
        for row in sheet.split(b"<table:table-row")[1:]:
            rows += sum(map(int, _REPEATED_ROWS.findall(row))) or 1
            if (end := row.rfind(b"office:value-type")) >= 0:
                cells = row[: row.find(b">", end)]
                repeats = sum(int(times) - 1 for times in _REPEATED_CELLS.findall(cells))
                height, width = rows, max(width, cells.count(b"<table:table-cell") + repeats)
        extents.append((height, width))
    return max(extents, key=lambda extent: extent[0] * extent[1])


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
