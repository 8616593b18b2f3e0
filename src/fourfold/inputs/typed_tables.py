"""A table of counts as it was typed, printed or pasted: its cells, and which of them are names."""

import csv
import re
from typing import NamedTuple

from fourfold.errors import InputError
from fourfold.inputs.files.cells import filled, is_number, trimmed, western
from fourfold.inputs.files.headers import Cells

MAX_TABLE_CHARACTERS = 20_000_000
_RULE = re.compile(r"[-=+:|_\s]*|```\w*|\\(hline|\w+rule|begin.*|end.*)|\"?sep=.\"?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,.' ][0-9]{3})+")


class TypedTable(NamedTuple):
    body: Cells
    row_names: list[str] | None
    column_names: list[str] | None


def check_table_size(characters: int) -> None:
    if characters > MAX_TABLE_CHARACTERS:
        raise InputError(
            f"The table has more than {MAX_TABLE_CHARACTERS:,} characters, which is the limit. "
            "For a file with one case a row, use `fourfold evaluate`."
        )


def cells_in(text: str) -> Cells:
    check_table_size(len(text))
    text = trimmed(text) if "\t" not in text else text
    if re.search(r"\[\s*\[", text):  # A list of lists, or an array as NumPy prints it.
        text = "\n".join(re.findall(r"\[([^\[\]]*)\]", " ".join(text.split())))
    text = re.sub(r"\A\[([^\[\]]*)\]\Z", r"\1", text).replace("\\\\", "\n")
    lines = [line for line in text.splitlines() if not _RULE.fullmatch(line.strip())]
    # A semicolon ends a row, unless line breaks do that and it stands between the cells.
    if len(lines) < 2 or not all(";" in line for line in lines[-2:]):
        lines = [row for line in lines for row in line.split(";") if trimmed(row)]
    for separator in "\t|&;,":
        if _separates(separator, lines):
            try:
                rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
                return [[trimmed(cell) for cell in row] for row in rows]
            except csv.Error:
                break
    return [_words(line) for line in lines]


def _separates(separator: str, lines: list[str]) -> bool:
    counts = [line for line in lines if re.search(r"\d", line)][-2:]
    if not counts or not all(separator in line for line in counts):
        return False
    # Not if some cell would hold two counts, as in "1,200 35" or "20, 5 3".
    cells = [cell for line in counts for cell in line.split(separator)[separator != "," :]]
    return separator not in ",;" or not any(
        re.fullmatch(r"\s*\d+(\s+\d+)+\s*", cell)
        and (separator == "," or not _GROUPED.fullmatch(cell.strip()))
        for cell in cells
    )


def _words(line: str) -> list[str]:
    """Split at spaces. Words before the counts are one name, and wide gaps part the names of a header."""
    words = [
        piece.strip('"')
        for word in re.findall(r'"[^"]*"|\S+', trimmed(line))
        for piece in ([word] if word[0] == '"' or _GROUPED.fullmatch(word) else word.split(","))
        if piece
    ]
    if words and not _is_count(words[-1]) and not any(map(_is_count, words)):
        spaced = re.split(r"\s{2,}", trimmed(line))
        return spaced if len(spaced) > 1 and '"' not in line else words
    name = next((at for at, word in enumerate(words) if _is_count(word)), 0)
    return [" ".join(words[:name]), *words[name:]] if name > 1 else words


def _is_count(cell: str) -> bool:
    return is_number(cell) or bool(_GROUPED.fullmatch(western(cell)))


def plain_count(cell: str) -> str:
    """A count is whole, so 1,200 and 1.200 both group thousands, and 12,0 has a decimal comma."""
    cell = western(cell)
    return re.sub("[,.' ]", "", cell) if _GROUPED.fullmatch(cell) else cell.replace(",", ".")


def split_names(cells: Cells) -> TypedTable:
    rows = _without_margins(cells)
    if not rows:
        raise InputError('The table has no counts. Give rows of them, like "20 5; 3 72".')
    above: Cells = []
    while len(rows) > 1 and _is_heading(rows):
        above.append(rows.pop(0))
    # A line like "Actual" may be merged down the side, outside the names.
    while len(rows[-1]) > 2 and sum(bool(row[0]) for row in rows) < 2 < len(rows) + 1 and _all_named(rows, 1):
        rows = [row[1:] for row in rows]
    header = next((row for row in reversed(above) if filled(row) > 1), None)
    names = [cell for cell in header or () if cell]
    side = any(row[0] and not _is_count(row[0]) for row in rows) and _all_named(rows, 0)
    if header and not side:
        # The rows may be named by numbers.
        corner = not header[0] or (not _is_count(header[0]) and any(map(_is_count, header[1:])))
        side = len(rows[0]) > len(names) or (corner and len(names) > len(rows[0]) - 1)
    body = [row[side:] for row in rows]
    return TypedTable(
        body, [row[0] for row in rows] if side else None, _last(names, body) if header else None
    )


def _last(names: list[str], body: Cells) -> list[str]:
    """Without the title in the corner."""
    width = len(body[0])
    if len(names) < width:
        names = " ".join(names).split()
    if not width <= len(names) <= width + 1:
        raise InputError(
            f"The table has {len(names)} names above {width} columns of counts. Give one name for each, "
            "with commas or tabs between them if a name has a space in it."
        )
    return names[len(names) - width :]


def _all_named(rows: Cells, position: int) -> bool:
    """A word in one row alone is a mistake, unless it is the last, which says Total."""
    words = [bool(row[position : position + 1]) and not _is_count(row[position]) for row in rows]
    return all(words[:-1]) or words[-1] or sum(words) > 1


def _without_margins(cells: Cells) -> Cells:
    rows = [row for row in cells if any(row)]
    used = [at for row in rows for at, cell in enumerate(row) if cell]
    start, stop = min(used, default=0), max(used, default=0) + 1
    return [row[start:stop] for row in rows]


def _is_heading(rows: Cells) -> bool:
    first, below = rows[0], rows[1:]
    if not any(map(_is_count, first)) or (
        filled(first) == 1 < filled(below[-1]) and not _is_count(max(first))
    ):
        return True
    # Classes named by numbers: the names above the columns are those that start the rows.
    starts = {row[0] for row in below}
    names = [cell for cell in first if _is_count(cell)]
    if len(set(names)) < len(names) or not starts & set(names):
        return False
    short = len(first) < len(below[-1]) and len(set(names) - starts) == 0
    return short or (not _is_count(first[0]) and (not first[0] or any(map(_is_count, starts))))
