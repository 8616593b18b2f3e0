"""The public face of the reader. Polars is imported only when a file is read."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from fourfold.errors import InputError, warn
from fourfold.files.cells import folded, is_missing_word, trimmed
from fourfold.files.headers import positions_of
from fourfold.files.kinds import Kind, kind_of
from fourfold.files.request import Request, Role
from fourfold.files.sources import Content, Readable, Source, load
from fourfold.inputs.classes import as_argument
from fourfold.wording import listing

if TYPE_CHECKING:
    import polars as pl

    from fourfold.files.layout import Layout

Names = str | Sequence[str]


def read(
    source: Readable,
    columns: Names | None = None,
    *,
    numbers: Names = (),
    keys: Names = (),
    ids: Names = (),
    count: str | None = None,
    sample_weight: str | None = None,
    missing: Names | None = None,
    case: Literal["merge", "keep"] | None = None,
    decimal: Literal["point", "comma"] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: bool = True,
    split: str | None = None,
) -> "pl.DataFrame":
    """Read a file as people save it: CSV, Excel, ODS, Parquet, Feather, JSON, NumPy, SPSS, Stata or SAS.

    Parameters
    ----------
    source : Readable
        A path, a glob of files, "-" for standard input, bytes, or a file opened in binary mode.
    columns : Names, optional
        The columns of labels. By default every column is read, and numbers come as numbers.
    numbers : Names, default ()
        Columns that must hold numbers.
    keys : Names, default ()
        Columns that stay exact text, such as groups and join keys.
    ids : Names, default ()
        Like `keys`, but every row must have a value.
    count : str, optional
        A column of whole numbers that are not negative.
    sample_weight : str, optional
        A column of numbers that are not negative.
    missing : Names, optional
        The texts that mean a missing value; "" says that NA among words is a label.
    case : {"merge", "keep"}, optional
        What to do with labels that differ only in letter case or a full stop.
    decimal : {"point", "comma"}, optional
        The decimal mark, for numbers like 1,234.
    sheet : str or int, optional
        The sheet of a workbook, by name or number.
    encoding : str, optional
        The encoding of a text file, such as "cp1252", if it is misread.
    header : bool, default True
        False says that the first row is data. The columns are then named "1", "2" and so on.
    split : str, optional
        What stands between the labels of a cell that lists several, so that "1,5" is no number.

    Returns
    -------
    pl.DataFrame
        The columns that were asked for.

    Examples
    --------
    >>> import fourfold as ff
    >>> ff.read(b"ill;risk\\nyes;0,9\\nno;0,2\\n").rows()
    [('yes', 0.9), ('no', 0.2)]
    """
    roles = roles_of(columns, numbers, keys, ids, count, sample_weight)
    request = Request(
        roles, tuple(map(trimmed, _texts(missing))), case, decimal, sheet, encoding, header, split
    )
    with naming_encoding(request.findings.encodings), _offering_keys(request):
        frame = read_request(load(source), request, every=columns is None)
    for note in request.findings.notes:
        warn(note)
    return frame


@contextmanager
def _offering_keys(request: Request) -> Iterator[None]:
    """A column that nobody named may never be judged. `missing=` and `case=` answer for every column."""
    from fourfold.files.rows import CellError

    try:
        yield
    except CellError as error:
        if error.column in request.roles:
            raise
        keys = as_argument([*request.named(Role.KEY), error.column])
        raise InputError(
            f"{error} If this column holds groups or ids, or is not used, `keys={keys}` keeps it as it is."
        ) from None


def read_request(source: Source, named: Request, every: bool) -> "pl.DataFrame":
    """With `every`, the columns that were not named are read too."""
    from fourfold.files.cleaning import Checked, collect_rows, finish, joined
    from fourfold.files.formats import parsing

    if not every and not named.roles:
        raise InputError("No column was named. Name some, or pass None for all of them.")
    request, roles = named, dict(named.roles)
    parts: list[Checked] = []
    for content in source:
        with _opened(content, named, every) as layout:
            if every and not parts:
                request = replace(named, roles=dict.fromkeys(_names(layout, named), Role.ANY) | roles)
            elif every and (
                extra := set(map(folded, _names(layout, named))) - set(map(folded, request.roles))
            ):
                raise InputError(
                    f"{content.place} has the columns {listing(sorted(extra))}, "
                    f"and {source.first.place} does not. Name the columns to read."
                )
            parts.append(collect_rows(layout, request))
            request.findings.first_row = layout.start
    with parsing(source.first.place):
        return finish(joined(parts, request), request)


@contextmanager
def naming_encoding(notes: Sequence[str]) -> Iterator[None]:
    """A name or label that is not found may have been garbled, so an error tells of an assumed code page."""
    try:
        yield
    except InputError as error:
        if notes and not str(error).isascii() and notes[0] not in str(error):
            raise InputError(f"{error} {notes[0]}") from None
        raise


def roles_of(
    columns: Names | None,
    numbers: Names,
    keys: Names,
    ids: Names,
    count: str | None,
    sample_weight: str | None,
) -> dict[str, Role]:
    """A column that is named twice takes the stricter role."""
    given = {Role.LABEL: columns, Role.NUMBER: numbers, Role.KEY: keys, Role.ID: ids}
    given |= {Role.WEIGHT: sample_weight, Role.COUNT: count}
    roles: dict[str, Role] = {}
    for role, names in given.items():
        for name in _texts(names):
            roles[name] = max(role, roles.get(name, role), key=lambda role: role.value)
    return roles


def column_names(
    source: Readable,
    known: Names = (),
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: bool = True,
    header_row: int | None = None,
) -> list[str]:
    """The names of the columns. The `known` ones tell which row is the header, and keep their spelling."""
    roles = dict.fromkeys(_texts(known), Role.ANY)
    request = Request(roles, sheet=sheet, encoding=encoding, header=header, header_row=header_row)
    with naming_encoding(request.findings.encodings), _opened(load(source).first, request, True) as layout:
        return _names(layout, request)


def first_row(
    source: Readable,
    *,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
) -> list[str]:
    """The cells of the row that would be the header, to judge whether it is one."""
    from fourfold.files.formats import layout_of, parsing

    content = load(source).first
    with parsing(content.place):
        layout = layout_of(content, Request(sheet=sheet, encoding=encoding, header_row=header_row))
    used = [at for row in [layout.first_row, *layout.head] for at, cell in enumerate(row) if cell]
    return layout.first_row[min(used, default=0) : max(used, default=0) + 1]


def top_rows(
    source: Source, *, sheet: str | None = None, encoding: str | None = None
) -> dict[int, list[str]]:
    """The first rows that are not empty, titles too, by their numbers."""
    from fourfold.files.formats import layout_of, parsing

    with parsing(source.first.place):
        layout = layout_of(source.first, Request(sheet=sheet, encoding=encoding))
    rows = dict(enumerate([*layout.above, layout.first_row], 1)) | dict(enumerate(layout.head, layout.start))
    return {number: row for number, row in rows.items() if any(row)}


def word_columns(source: Source, request: Request) -> list[str]:
    """Of the named columns, those that start with words and no number."""
    from fourfold.files.rows import stripped

    with _opened(source.first, request, False) as layout:
        positions = positions_of(list(request.roles), layout.names, layout.place)
        starts = {
            name: stripped(cells).drop_nulls() for name, cells in layout.first_values(positions).items()
        }
    return [name for name, cells in starts.items() if len(cells) and all(map(_is_word, cells))]


def _is_word(cell: str) -> bool:
    return (
        cell[0].isalpha()
        and not is_missing_word(cell)
        and cell.lower() not in ("true", "false", "inf", "none")
    )


def sheet_count(source: Source) -> int:
    """0 for a file that is not a workbook."""
    if kind_of(source.first) is not Kind.WORKBOOK:
        return 0
    from fourfold.files.sheets import sheet_names

    return len(sheet_names(source.first))


def _texts(given: Names | None) -> list[str]:
    if given is None:
        return []
    return (
        [str(name) for name in given]
        if isinstance(given, Iterable) and not isinstance(given, str)
        else [str(given)]
    )


@contextmanager
def _opened(content: Content, request: Request, every: bool) -> Iterator["Layout"]:
    from fourfold.files.formats import layout_of, parsing
    from fourfold.files.repeated_names import settle_repeated_names

    with parsing(content.place), content.unchanged():
        layout = layout_of(content, request)
        settle_repeated_names(layout, request.roles, every)
        yield layout


def _names(layout: "Layout", request: Request) -> list[str]:
    asked = {at: name for name, at in positions_of(list(request.roles), layout.names, layout.place).items()}
    return [asked.get(position, name) for position, name in enumerate(layout.names) if name]
