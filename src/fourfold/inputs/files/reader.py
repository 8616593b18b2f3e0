"""The public face of the reader. Polars is imported only when a file is read."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from fourfold.errors import InputError, listing
from fourfold.inputs.files.cells import folded, trimmed
from fourfold.inputs.files.headers import positions_of
from fourfold.inputs.files.request import Request, Role
from fourfold.inputs.files.sources import Content, Readable, load

if TYPE_CHECKING:
    import polars as pl

    from fourfold.inputs.files.layout import Layout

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
    case: str | None = None,
    decimal: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: bool = True,
    split: str | None = None,
) -> "pl.DataFrame":
    """A CSV, Excel, ODS, Parquet or JSON file, a glob of them, or "-" for standard input, as a Polars frame.

    `columns` names the columns of labels. If it is None every column is read, and numbers come as numbers.
    `numbers` must hold numbers, and `count` and `sample_weight` ones that are not negative.
    `keys` (groups, join keys) stay exact text; so do `ids`, which every row must have.
    `missing` lists the texts that mean a missing value; "" says that NA among words is a label.
    `case` is "merge" or "keep", for labels that differ only in letter case.
    `decimal` is "point" or "comma", for numbers like 1,234.
    With `header=False` the columns are named "1", "2" and so on.
    `split` is what stands between the labels of a cell that lists several, so that "1,5" is no number.
    """
    from fourfold.inputs.files.cleaning import Checked, collect_rows, finish, joined
    from fourfold.inputs.files.formats import parsing

    roles = roles_of(columns, numbers, keys, ids, count, sample_weight)
    if columns is not None and not roles:
        raise InputError("No column was named. Name some, or pass None for all of them.")
    named = Request(
        roles, tuple(map(trimmed, _texts(missing))), case, decimal, sheet, encoding, header, split
    )
    request = named
    parts: list[Checked] = []
    source = load(source)
    for content in source:
        layout = _layout(content, named)
        if columns is None:
            every = _names(layout, named)
            if not parts:
                request = replace(named, roles={name: roles.get(name, Role.ANY) for name in every} | roles)
            elif extra := set(map(folded, every)) - set(map(folded, request.roles)):
                raise InputError(
                    f"{content.place} has the columns {listing(sorted(extra))}, "
                    f"and {source.first.place} does not. Name the columns to read."
                )
        with parsing(content.place):
            parts.append(collect_rows(layout, request))
    with parsing(source.first.place):
        return finish(joined(parts, request), request)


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
) -> list[str]:
    """The names of the columns. The `known` ones tell which row is the header, and keep their spelling."""
    request = Request(dict.fromkeys(_texts(known), Role.ANY), sheet=sheet, encoding=encoding, header=header)
    return _names(_layout(load(source).first, request), request)


def first_row(source: Readable, *, sheet: str | int | None = None, encoding: str | None = None) -> list[str]:
    """The cells of the row that would be the header, to judge whether it is one."""
    layout = _layout(load(source).first, Request(sheet=sheet, encoding=encoding))
    used = [at for row in [layout.first_row, *layout.head] for at, cell in enumerate(row) if cell]
    return layout.first_row[min(used) : max(used) + 1]


def _texts(given: Names | None) -> list[str]:
    if given is None:
        return []
    return (
        [str(name) for name in given]
        if isinstance(given, Iterable) and not isinstance(given, str)
        else [str(given)]
    )


def _layout(content: Content, request: Request) -> "Layout":
    from fourfold.inputs.files.formats import layout_of, parsing

    with parsing(content.place):
        return layout_of(content, request)


def _names(layout: "Layout", request: Request) -> list[str]:
    asked = {at: name for name, at in positions_of(list(request.roles), layout.names, layout.place).items()}
    return [asked.get(position, name) for position, name in enumerate(layout.names) if name]
