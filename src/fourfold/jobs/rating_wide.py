"""A file with a row for each item: a column for each rater, a column for each class, or one cell for all."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.errors import InputError
from fourfold.inputs.columns import find_column
from fourfold.inputs.label_sets import members_of
from fourfold.inputs.patterns import with_patterns_matched
from fourfold.inputs.rater_columns import (
    find_raters,
    names_an_id,
    refuse_models_as_people,
    refuse_repeated_items,
    refuse_second_part,
    refuse_stacked_files,
    refuse_too_many,
)
from fourfold.inputs.vote_columns import find_lists, find_votes
from fourfold.jobs.rating_files import RatingFile, Read, one_row_an_item, set_aside
from fourfold.objects.ratings import Ratings
from fourfold.wording import counted, listing, quoted

if TYPE_CHECKING:
    import polars as pl


def read_wide_file(source: RatingFile, raters: list[str] | None, item: str | None) -> Read:
    if raters is None:
        refuse_too_many(source.reading.first_row(source.file))
    else:
        raters = _named_raters(source, raters, item)
    source = source.with_raters(source.names)
    with _or_a_file_each(source):
        source.check_first_row([*(raters or ()), item, *source.judges])
    people, aside = raters and [name for name in raters if name not in source.judges], dict[str, str]()
    if people is None:
        for name in filter(None, [item, *source.judges]):
            find_column(name, source.names(*source.judges), str(source.file))
        with _or_a_file_each(source):
            sample = source.sample(source.free_columns(item, *source.judges) or source.names())
        if not source.judges and (listed := find_lists(sample, source.split)):
            return _read_lists(source, listed, item)
        with _or_a_file_each(source), _or_a_list(source, sample):
            people, aside = find_raters(sample, source.fewest_people, source.split)
        refuse_models_as_people(people, source.judges)
    if len(people) < source.fewest_people:
        if people and (source.split or any(map(members_of, source.sample(people)[people[0]]))):
            return _read_lists(source, people[0], item)
        raise InputError(
            f"`raters=` names {counted(len(people), 'rater')}; agreement needs two or more. If each of its "
            "cells lists the ratings of an item, give the text between them in `split=`."
        )
    columns = [*people, *source.judges]
    item = item or _find_item(source, columns, is_guessed=raters is None)
    frame, ids, about = _items(source, source.read(columns, [item]), item)
    options = {"raters": columns, "item": ids, "count": source.reading.count, **source.arguments()}
    if source.occasion or source.repeats == "all":
        options["repeats"] = source.repeats
    ratings = source.built(lambda table: Ratings(table, **options), frame, columns)
    lead = f"{'People' if source.judges else 'Raters'}: {listing(people, 12)}.{_ids(item)}"
    return Read({"": ratings}, [lead, *set_aside(aside, people, "raters", "--raters"), *about])


def _named_raters(source: RatingFile, raters: list[str], item: str | None) -> list[str]:
    """A pattern passes over ids, and the columns that another option names."""
    if any("*" in name for name in raters):
        free = [name for name in source.free_columns(item) if not names_an_id(name)]
        raters = with_patterns_matched(raters, free, str(source.file))
    refuse_second_part(raters, item=item, occasion=source.occasion, cluster=source.reading.cluster)
    return raters


def read_vote_file(source: RatingFile, item: str | None) -> Read:
    classes, aside = source.order or source.labels, dict[str, str]()
    source.check_first_row([*(classes or ()), item])
    if classes is None:
        classes, aside = find_votes(source.sample(source.free_columns(item)))
    item = item or _find_item(source, classes, is_guessed=False)
    frame = source.read(classes, [item])
    frame = frame.with_columns(_as_votes(frame[name]) for name in classes)
    frame, ids, about = _items(source, frame, item)
    options = source.design() | {"labels": classes, "count": source.reading.count}
    ratings = Ratings.from_counts(frame, item=ids, **options)
    lead = f"Votes for: {listing(classes, 12)}.{_ids(item)}"
    return Read({"": ratings}, [lead, *set_aside(aside, classes, "votes", "--labels"), *about])


def _as_votes(column: "pl.Series") -> "pl.Series":
    """A pivot table leaves a cell empty where a class has no vote."""
    import polars as pl

    votes = column.cast(pl.String).cast(pl.Float64, strict=False)
    if (others := column.filter(votes.is_null()).drop_nulls()).len():
        raise InputError(
            f"Column {quoted(column.name)} has {quoted(others[0])}, which is no number of votes. Correct it; "
            "if it means none, name it in `missing=`."
        )
    return votes.fill_nan(0).fill_null(0)


def _read_lists(source: RatingFile, column: str, item: str | None) -> Read:
    if source.occasion or source.repeats == "all":
        raise InputError(
            f"The cells of {quoted(column)} do not say who gave each rating, so no rater can be set against "
            "themselves. Leave out `occasion=` and `repeats='all'`."
        )
    item = item or _find_item(source, [column], is_guessed=False)
    frame, ids, about = _items(source, source.read([column], [item]), item)
    options = {"split": source.split, "item": ids, "count": source.reading.count, **source.design()}
    ratings = source.built(lambda data: Ratings.from_lists(column, data=data, **options), frame, [column])
    return Read(
        {"": ratings}, [f"Each cell of {quoted(column)} lists an item's ratings.{_ids(item)}", *about]
    )


def _ids(item: str | None) -> str:
    return f" Ids: {quoted(item)}." if item else ""


def _items(
    source: RatingFile, frame: "pl.DataFrame", item: str | None
) -> tuple["pl.DataFrame", Any, list[str]]:
    """The rows to keep, their ids, and what is to be said of those."""
    if item is None:
        if source.repeats or source.occasion:
            option = "occasion" if source.occasion else "repeats"
            raise InputError(f"`{option}=` is about the rows of one item, so name the items' ids in `item=`.")
        about = ["Items are numbered from 1, in the order of the rows that are not empty."]
        return frame, np.arange(1, len(frame) + 1, dtype=np.int32), about
    if source.occasion or source.repeats == "all":
        return frame, item, []
    with _or_a_file_each(source):
        frame, about = one_row_an_item(frame, item, source.repeats)
    return frame, item, about


def _find_item(source: RatingFile, columns: list[str], is_guessed: bool) -> str | None:
    """Where the raters too were guessed, rows without ids must not look like several for each item."""
    item = source.find_ids(others := source.other_columns(columns))
    if item is None and is_guessed and not (source.reading.cluster or source.occasion):
        with _or_a_file_each(source):
            for column in source.keys(list(others)):
                if repeats := column.drop_nulls().unique_counts().to_list():
                    refuse_repeated_items(column.name, others[column.name], repeats)
            refuse_stacked_files(_files(source))
    return item


def _files(source: RatingFile) -> int:
    return 1 + len(source.reading.open(source.file).others)


@contextmanager
def _or_a_file_each(source: RatingFile) -> Iterator[None]:
    """What is wrong with several files, read end to end, may be that each is a rater's."""
    try:
        yield
    except InputError as error:
        if _files(source) == 1:
            raise
        raise InputError(f"{pairing_remedy(source.names())} Otherwise: {error}") from None


def pairing_remedy(columns: list[str]) -> str:
    keys = [name for name in columns if names_an_id(name)]
    key = min(keys, key=len) if keys else columns[0] if len(columns) > 1 else "COL"
    return f'If each rater has a file, pair the rows by a key with `on="{key}"`, or add `by_position=True`.'


@contextmanager
def _or_a_list(source: RatingFile, sample: dict[str, Any]) -> Iterator[None]:
    try:
        yield
    except InputError:
        for between in "|;,/ " if source.split is None else "":
            if column := find_lists(sample, between):
                raise InputError(
                    f"The cells of {quoted(column)} may each list the ratings of an item. If so, add "
                    f"`split='{between}'`. If not, name the raters with `raters='A,B,C'`."
                ) from None
        raise
