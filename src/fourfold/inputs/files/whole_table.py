"""Every cell of a small file, for a table of counts."""

from fourfold.errors import InputError
from fourfold.inputs.files.decoding import as_text, as_utf8
from fourfold.inputs.files.headers import Cells
from fourfold.inputs.files.request import Request
from fourfold.inputs.files.sources import Readable, load, reading
from fourfold.inputs.typed_tables import cells_in, check_table_size


def read_cells(source: Readable, sheet: str | None = None, encoding: str | None = None) -> Cells:
    content, others = (loaded := load(source)).first, loaded.others
    if others:
        raise InputError(f"{source!s} matches {len(others) + 1} files. Name the one that holds the table.")
    with reading(content.place):
        check_table_size(len(content.view()))
        if content.is_workbook():
            from fourfold.inputs.files.sheets import cells_of, read_sheet

            return cells_of(read_sheet(content, Request(sheet=sheet))[1])
        return cells_in(as_text(as_utf8(content, encoding).view()[:], content.place))
