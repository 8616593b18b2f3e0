"""Ratings held sparsely: one entry a rating, sorted by item, then by rater, then by occasion."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.encoding import Coded, encode, join
from fourfold.counting.ids import encode_ids, polars_ids
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.formulas.rated_items import entries_of
from fourfold.inputs.columns import Column, library_of
from fourfold.inputs.label_sets import as_cell
from fourfold.inputs.labels import as_label, in_display_order, numeric_value
from fourfold.inputs.numbers import Weights
from fourfold.wording import counted, quoted

# With more distinct numbers than this, they are handled as an array and not one by one.
MANY_VALUES = 1000


class LeftOut(NamedTuple):
    missing: int = 0
    ignored: int = 0
    repeated: int = 0


_NONE_LEFT_OUT = LeftOut()


@dataclass(frozen=True, eq=False)
class Sheet:
    bounds: Array
    """Where each item's entries start, and where the last ends."""
    rater: Array | None
    rating: Coded
    raters: tuple[str, ...] = ()
    times: Array | None = None
    """In a table of counts, the raters that an entry stands for."""
    ids: Any = None
    """The items' ids, as texts or whole numbers, if they have any."""
    weights: Weights | None = None
    cluster: Coded | None = None
    left_out: LeftOut = _NONE_LEFT_OUT
    group: Coded | None = None
    occasion: Coded | None = None
    """For each entry. Its values are in the order of time."""

    @property
    def size(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def item(self) -> Array:
        return np.repeat(np.arange(self.size), np.diff(self.bounds))

    @cached_property
    def rated_items(self) -> Array:
        return (self.bounds[1:] > self.bounds[:-1]).nonzero()[0]

    @cached_property
    def again(self) -> Array:
        """Marks the entries whose rater has rated the item before."""
        assert self.rater is not None
        again = np.append(False, self.rater[1:] == self.rater[:-1])[: len(self.rater)]
        again[self.bounds[self.bounds < len(again)]] = False
        return again

    def without_repeats(self, repeated: Array) -> "Sheet":
        left_out = self.left_out._replace(repeated=self.left_out.repeated + self.amount(repeated))
        return replace(self.only(~repeated), left_out=left_out)

    def only(self, kept: Array) -> "Sheet":
        """The marked entries, and all the items."""
        entries = np.flatnonzero(kept)
        before = np.zeros(len(kept) + 1, np.int32 if len(kept) < 2**31 else np.intp)
        before[1:] = kept
        return replace(
            self,
            bounds=before.cumsum(out=before, dtype=before.dtype).take(self.bounds).astype(np.intp),
            rater=None if self.rater is None else self.rater.take(entries),
            rating=self.rating._replace(codes=self.rating.codes.take(entries)),
            times=None if self.times is None else self.times.take(entries),
            occasion=_at(self.occasion, entries),
        )

    def take(self, items: Array) -> "Sheet":
        """Some items, with all their entries."""
        entries, _ = entries_of(self.bounds, items)
        return Sheet(
            np.append(0, (self.bounds[items + 1] - self.bounds[items]).cumsum()),
            None if self.rater is None else self.rater[entries],
            # The codes may be the numbers of the whole's classes, so they stay as they are.
            self.rating._replace(codes=self.rating.codes[entries]),
            self.raters,
            None if self.times is None else self.times[entries],
            items if self.ids is None else self.ids[items],
            self.weights and self.weights.take(items),
            self.cluster and self.cluster.take(items),
            occasion=_at(self.occasion, entries),
        )

    def amount(self, marked: Array | None = None) -> int:
        """How many ratings the marked entries stand for."""
        if self.times is None and self.weights is None:
            return len(self.rating.codes) if marked is None else int(np.count_nonzero(marked))
        each = np.ones(len(self.item)) if self.weights is None else self.weights.rows[self.item]
        each = each if self.times is None else each * self.times
        return int(each.sum() if marked is None else each[marked].sum())

    def names(self, items: Array) -> Array:
        """The ids of these items, as text, or their row numbers from 0."""
        if self.ids is None:
            return items
        return np.fromiter(map(str, self.ids[items].tolist()), object, len(items))


def _at(column: Coded | None, entries: Array) -> Coded | None:
    return column and column._replace(codes=column.codes.take(entries))


def as_number_array(values: Sequence[Any]) -> Array | None:
    """Many distinct values as an array, if they are all numbers."""
    if len(values) <= MANY_VALUES:
        return None
    if isinstance(values, np.ndarray | range):
        return np.asarray(values, dtype=float)
    numeric = all(issubclass(kind, int | float | np.number | None) for kind in set(map(type, values)))
    return np.array(values, dtype=float) if numeric else None


def cleaned(sheet: Sheet, ignore: frozenset[Label]) -> Sheet:
    """Without the missing and ignored ratings, and those of items that weigh nothing."""
    codes, values, _ = sheet.rating
    if (numbers := as_number_array(values)) is not None:
        missing = np.isnan(numbers)
        ignored = np.isin(numbers, [label for label in ignore if isinstance(label, int | float)])
    else:
        labels = [as_label(value) for value in values]
        missing = np.array([label is None for label in labels], dtype=bool)
        ignored = np.array([label in ignore for label in labels], dtype=bool) & ~missing
    if sheet.weights is not None and not sheet.weights.rows.all():
        sheet = sheet.only(sheet.weights.rows[sheet.item] > 0)
        codes = sheet.rating.codes
    if not (missing | ignored).any():
        return sheet
    missing, ignored = _marked(missing, codes), _marked(ignored, codes)
    if not (missing.any() or ignored.any()):
        return sheet
    left_out = LeftOut(sheet.amount(missing), sheet.amount(ignored))
    return replace(sheet.only(~(missing | ignored)), left_out=left_out)


def _marked(values: Array, codes: Array) -> Array:
    """The entries that hold a marked value. Mostly just one is marked."""
    (places,) = values.nonzero()
    if not len(places):
        return np.zeros(len(codes), dtype=bool)
    return np.asarray(codes == int(places[0])) if len(places) == 1 else np.isin(codes, places)


def encode_table(columns: Any, roles: Sequence[str]) -> Coded:
    """The cells of a table, row by row. The codes are a copy."""
    if not isinstance(columns, np.ndarray):
        columns = [
            each.to_numpy() if library_of(each) == "polars" and each.dtype.is_float() else each
            for each in columns
        ]
        if all(_is_plain(column, columns[0]) for column in columns):
            return encode_table(np.array(columns), roles)
        parts = [_encode_cells(column, role) for column, role in zip(columns, roles, strict=True)]
        coded = join(parts, narrow=True)
        return coded._replace(codes=np.stack(np.split(coded.codes, len(parts)), axis=1).ravel())
    return encode_ratings(columns.T.ravel(), "The table")


def _encode_cells(column: Column, role: str) -> Coded:
    try:
        return encode(column, role)
    except InputError:
        # Lists and sets cannot be grouped until they are text.
        cells = column.to_pylist() if hasattr(column, "to_pylist") else column
        return encode(list(map(as_cell, cells.to_list() if hasattr(cells, "to_list") else cells)), role)


def _is_plain(column: Column, first: Column) -> bool:
    kind = getattr(column, "dtype", None)
    return isinstance(kind, np.dtype) and kind.kind in "iuf" and kind == getattr(first, "dtype", None)


def encode_ratings(column: Column, role: str) -> Coded:
    if isinstance(column, np.ndarray) and column.dtype.kind == "f" and len(column):
        lowest = np.fmin.reduce(column)
        if abs(lowest) < 1000 and np.isnan(column.min()):
            # Whole numbers are coded much faster with a number in place of NaN. It gets the code 0.
            codes, values, _ = encode(np.fmax(column, lowest - 1), role)
            marked: Any = np.append(np.nan, values[1:]) if len(values) > MANY_VALUES else [None, *values[1:]]
            return Coded(codes, marked)
    coded = _encode_cells(column, role)
    # The codes may be the caller's own array.
    return coded._replace(codes=coded.codes.copy())


def from_rows(rating: Coded, raters: Sequence[str]) -> Sheet:
    width = len(raters)
    rater = np.tile(np.arange(width, dtype=np.min_scalar_type(width)), len(rating.codes) // width)
    return Sheet(np.arange(0, len(rating.codes) + 1, width), rater, rating, tuple(raters))


def ids_in_order(column: Column, role: str) -> Coded:
    """Ids numbered as they first appear. Whole numbers stay in an array, as there may be millions."""
    if texts := polars_ids(column):
        return texts
    if isinstance(column, np.ndarray) and column.dtype.kind == "i" and (column[1:] > column[:-1]).all():
        return Coded(np.arange(len(column)), column.copy())  # type: ignore[arg-type]
    codes, values, _ = encode(column, role)
    whole = isinstance(values, range) or (isinstance(values, np.ndarray) and values.dtype.kind in "iu")
    if not whole:
        codes, values, _ = encode_ids(column, role)
    first = np.full(len(values), len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    order = first.argsort()[: np.count_nonzero(first < len(codes))]
    places = np.zeros(len(values), np.intp)
    places[order] = np.arange(len(order))
    if isinstance(values, range):
        return Coded(places[codes], order + values.start)  # type: ignore[arg-type]
    return Coded(places[codes], np.asarray(values, None if whole else object)[order])  # type: ignore[arg-type]


def raters_by_name(rater: Coded) -> tuple[Array, tuple[str, ...]]:
    texts = [str(name) for name in rater.values]
    names = tuple(map(str, in_display_order(texts)))
    numbers = {name: number for number, name in enumerate(names)}
    return np.array([numbers[text] for text in texts], np.int32)[rater.codes], names


def occasions_in_order(occasion: Coded) -> Coded:
    """By their stated order, by the numbers in their names, or else as they first appear."""
    names = [str(value) for value in occasion.values]
    order = names
    if occasion.order:
        order = [name for name in map(str, occasion.order) if name in names]
    elif all(numeric_value(name) is not None for name in names):
        order = list(map(str, in_display_order(names)))
    elif all(re.fullmatch(r"\D*\d+\D*|\d{4}-\d\d-\d\d.*", name) for name in names):
        order = sorted(names, key=lambda name: [int(digits) for digits in re.findall(r"\d+", name)])
    places = {name: place for place, name in enumerate(order)}
    return Coded(np.array([places[name] for name in names])[occasion.codes], order, occasion.order)


def arranged(item: Array, loose: Sheet, size: int, ignore: frozenset[Label], repeats: str | None) -> Sheet:
    """Sort entries that came in any order, of which `item` gives the items, and settle any repeats."""
    assert loose.rater is not None
    keys = item * len(loose.raters) + loose.rater
    if loose.occasion is not None:
        keys = keys * len(loose.occasion.values) + loose.occasion.codes
    order = keys.argsort(kind="stable" if repeats else None)
    bounds = np.append(0, np.bincount(item, minlength=size).cumsum())
    rating, occasion = loose.rating._replace(codes=loose.rating.codes[order]), _at(loose.occasion, order)
    sheet = replace(loose, bounds=bounds, rater=loose.rater[order], rating=rating, occasion=occasion)
    sheet = cleaned(sheet, ignore)
    again = sheet.again
    if sheet.occasion is not None:
        again = again & (np.diff(sheet.occasion.codes, prepend=-1) == 0)
    if repeats == "all" or not again.any():
        return sheet
    if repeats is None:
        raise _repeated(sheet, again)
    return sheet.without_repeats(again if repeats == "first" else np.append(again[1:], False))


def _repeated(sheet: Sheet, again: Array) -> InputError:
    first, extra, pairs = again.argmax(), int(again.sum()), int((again[1:] & ~again[:-1]).sum())
    item, rater = sheet.names(sheet.item[[first]])[0], sheet.raters[np.asarray(sheet.rater)[first]]
    found = f"{counted(extra, 'rating')} repeat{'s' if extra == 1 else ''} an earlier (item, rater) pair"
    if pairs != extra:
        found += f" ({counted(pairs, 'different pair')})"
    found += f", such as item {quoted(item, 80)} by {quoted(rater)}"
    remedy = "Say which to keep: set `repeats=` to 'first' or 'last'."
    if sheet.occasion is not None:
        when = sheet.occasion.values[sheet.occasion.codes[first]]
        return InputError(f"{found} on occasion {quoted(when)}. {remedy}")
    return InputError(
        f"{found}. {remedy} If raters were meant to rate again, keep them with `repeats='all'`, or name "
        "the column of the occasions in `occasion=`."
    )


def per_item(item: Coded, values: Array, role: str) -> Array:
    """One value an item, from rows that must agree on it."""
    chosen = np.zeros(len(item.values), values.dtype)
    chosen[item.codes] = values
    if (differs := chosen[item.codes] != values).any():
        name = str(item.values[item.codes[differs.argmax()]])
        raise InputError(
            f"{role} differs between the ratings of item {quoted(name)}. Give one for each item."
        )
    return chosen


def coded_per_item(item: Coded, column: Coded | None, role: str) -> Coded | None:
    return column and column._replace(codes=per_item(item, column.codes, role))


def joined(one: Sheet, other: Sheet, repeats: str | None) -> Sheet:
    """Join by item and rater, or append the items if they have no ids."""
    for what, mine, theirs in (
        ("item ids", one.ids, other.ids),
        ("`cluster=`", one.cluster, other.cluster),
        ("raters", one.rater, other.rater),
        ("`occasion=`", one.occasion, other.occasion),
    ):
        if (mine is None) != (theirs is None):
            raise InputError(f"Only one of the batches has {what}. Build both in the same way.")
    sheets = one, other
    weights = None
    if one.weights or other.weights:
        weights = Weights.join([each.weights or Weights.of_ones(each.size) for each in sheets])
    rater, raters = _joined_raters(one, other)
    both = Sheet(
        np.append(one.bounds, other.bounds[1:] + one.bounds[-1]),
        rater,
        join([one.rating, other.rating]),
        raters,
        None if one.times is None or other.times is None else np.append(one.times, other.times),
        None,
        weights,
        one.cluster and other.cluster and join([one.cluster, other.cluster]),
        group=one.group and other.group and join([one.group, other.group]),
        occasion=one.occasion and other.occasion and occasions_in_order(join([one.occasion, other.occasion])),
    )
    if one.ids is not None:
        kind = None if one.ids.dtype == other.ids.dtype else object
        both = by_id(both, ids_in_order(np.concatenate([one.ids, other.ids], dtype=kind), "item"), repeats)
    elif rater is not None:
        both = arranged(both.item, both, both.size, frozenset(), None)
    counts = zip(one.left_out, other.left_out, both.left_out, strict=True)
    return replace(both, left_out=LeftOut(*map(sum, counts)))


def _joined_raters(one: Sheet, other: Sheet) -> tuple[Array | None, tuple[str, ...]]:
    if one.rater is None or other.rater is None:
        return None, ()
    both = join([Coded(one.rater, one.raters), Coded(other.rater, other.raters)])
    if all(list(each.raters) == in_display_order(each.raters) for each in (one, other)):
        return raters_by_name(both)
    return both.codes, tuple(both.values)


def by_id(both: Sheet, ids: Coded, repeats: str | None, ignore: frozenset[Label] = frozenset()) -> Sheet:
    """The items that share an id become one."""
    weights = both.weights
    merged = replace(
        both,
        ids=ids.values,
        weights=weights and weights.map(lambda values: per_item(ids, values, "The weight or count")),
        cluster=coded_per_item(ids, both.cluster, "`cluster=`"),
        group=coded_per_item(ids, both.group, "`by=`"),
    )
    if both.rater is not None:
        return arranged(ids.codes[both.item], merged, len(ids.values), ignore, repeats)
    # Counts of the same item add up.
    assert both.times is not None
    item = ids.codes[both.item]
    order, bounds = item.argsort(), np.append(0, np.bincount(item, minlength=len(ids.values)).cumsum())
    rating = both.rating._replace(codes=both.rating.codes[order])
    return replace(merged, bounds=bounds, rating=rating, times=both.times[order])
