"""A column as small integer codes and its distinct raw values, each library doing its own grouping."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from fourfold.arguments import Label
from fourfold.blocks import BLOCK, blocks, filled, gathered, in_parallel, light_passes, sort_in_place
from fourfold.counting.few_labels import few_in_arrow, few_in_numpy, few_in_polars
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.inputs.classes import common_order
from fourfold.inputs.columns import Column, category_order, library_of
from fourfold.inputs.labels import as_label, as_labels, numeric_value
from fourfold.inputs.numbers import NotANumber, Weights, as_numbers, row_weights
from fourfold.inputs.score_scale import GRADES_REMEDY, PLAIN_SCALE, ScoreScale
from fourfold.wording import listing

BOOLEANS = False, True
FEW_ROWS = BLOCK // 4
"""Up to here, narrowing codes to bytes costs more than it saves."""


class Coded(NamedTuple):
    """Row i holds values[codes[i]]. Some values may be unused, and `codes` may be the caller's array."""

    codes: Array
    values: Sequence[Any]
    order: tuple[Any, ...] | None = None
    """The categories of an ordered categorical."""

    def take(self, rows: Array) -> "Coded":
        """A few rows of a column of many values keep only their own, so that later passes stay short."""
        codes = self.codes[rows]
        if len(self.values) <= 4 * len(codes) + 256:
            return Coded(codes, self.values, self.order)
        used, codes = np.unique(codes, return_inverse=True)
        return Coded(codes, [self.values[code] for code in used.tolist()], self.order)


def encode(column: Column, role: str) -> Coded:
    try:
        if isinstance(column, np.ndarray):
            return _encode_array(column)
        if isinstance(column, Coded):
            return column
        return _BY_LIBRARY.get(library_of(column), encode_objects)(column)
    except (TypeError, NotImplementedError):
        raise InputError(f"{role} holds lists or other compound values; pass one label a row.") from None


def _encode_array(array: Array) -> Coded:
    kind = array.dtype.kind
    if kind == "b":
        codes = array.view(np.uint8)
        # Pillow's masks hold true as 255. On a short array argmax is far quicker than max.
        if len(codes) and codes[codes.argmax()] > 1:
            codes = codes.clip(max=1)
        return Coded(codes, BOOLEANS)
    if kind in "iuf" and len(array):
        return _encode_small_integers(array) or _encode_close_integers(array) or _encode_by_sorting(array)
    if kind in "US" and len(array) > 500 and (found := few_in_numpy(array)):
        return Coded(*found)
    if kind in "US" and len(array) > BLOCK // 16 and array.itemsize:
        return _encode_text(array) or encode_objects(array.tolist())
    return encode_objects(array.tolist())


def _encode_small_integers(array: Array) -> Coded | None:
    """A short column of the usual 0, 1, 2 and so on is its own codes."""
    if len(array) > FEW_ROWS or array.dtype.kind != "i":
        return None
    highest = _highest_or_negative(array)
    return Coded(array, range(highest + 1)) if 0 <= highest < 64 else None


@cache
def _unsigned(kind: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype(kind.str.replace("i", "u"))


def _highest_or_negative(whole: Array) -> int:
    """One pass gives the highest number, or a negative one if there is any: unsigned, those are higher."""
    return int(whole.item(whole.view(_unsigned(whole.dtype)).argmax()))


@np.errstate(invalid="ignore")
def _truncated(values: Array) -> Array:
    return values.astype(np.int32)


def _encode_close_integers(array: Array) -> Coded | None:
    """Whole numbers in a narrow range are coded by their distance from the lowest."""
    low_bytes = np.empty(len(array), np.uint8)

    def scan(block: slice) -> tuple[int, int, bool]:
        values, own = array[block], low_bytes[block]
        whole = _truncated(values) if array.dtype.kind == "f" else values
        own[:] = whole
        is_exact = whole is values or bool((whole == values).all())
        if 0 <= (highest := _highest_or_negative(whole)) < 256:
            return own.item(own.argmin()), highest, is_exact
        return int(whole.min()), int(whole.max()), is_exact

    lows, highs, exact = zip(*light_passes(scan, blocks(len(array)), len(array)), strict=True)
    low, high = min(lows), max(highs)
    if not all(exact) or high - low > max(len(array), 256) or high >= 2**63:
        return None
    if high - low >= 256:
        codes = filled(len(array), np.min_scalar_type(high - low), lambda at: array[at].astype(np.intp) - low)
        return Coded(codes, range(low, high + 1))
    if low:
        low_bytes -= low % 256
    return Coded(low_bytes, range(low, high + 1))


def _distinct(array: Array) -> Array:
    """Several times faster than np.unique, which hashes."""
    rising = np.sort(array)
    # Comparing this way round keeps one NaN at most.
    return np.append(rising[:1], rising[1:][(rising[1:] != rising[:-1]) & (rising[:-1] == rising[:-1])])


def distinct_and_places(array: Array) -> tuple[Array, Array]:
    """As np.unique with `return_inverse`, and far faster on a long array."""
    if len(array) <= BLOCK // 16:
        return np.unique(array, return_inverse=True)
    if len(_distinct(array[:BLOCK])) <= BLOCK // 2:
        values = _distinct(np.concatenate(in_parallel(lambda at: _distinct(array[at]), blocks(len(array)))))
        if len(values) <= BLOCK:
            return values, _places_among(values, array)
    shift = len(array).bit_length()
    if array.dtype.kind != "i" or int(array.max()) - int(low := array.min()) >> 63 - shift:
        return np.unique(array, return_inverse=True)
    # Values sort faster than their order is found, so each carries its row in its lowest bits.
    keys = filled(
        len(array),
        np.int64,
        lambda at: np.subtract(array[at], low, dtype=np.int64) << shift | np.arange(at.start, at.stop),
    )
    sort_in_place(keys)
    rows, places = keys & (1 << shift) - 1, np.empty(len(array), np.intp)
    is_first = np.append(True, (keys[1:] ^ keys[:-1]) >> shift > 0)
    places[rows] = is_first.cumsum() - 1
    return array.take(rows[is_first]), places


def _places_among(values: Array, array: Array) -> Array:
    """A few whole numbers mostly differ in their last bits. A look-up by those is quicker than a search."""
    if array.dtype in (np.int64, np.uint64) and len(array) > 4 * BLOCK:
        last_bits, places = 16 * BLOCK - 1, np.empty(16 * BLOCK, np.intp)
        places[values & last_bits] = np.arange(len(values))
        if (values[places[values & last_bits]] == values).all():
            return filled(len(array), np.intp, lambda at: places.take((array[at] & last_bits).view(np.int64)))
    return filled(len(array), np.intp, lambda at: values.searchsorted(array[at]))


def _encode_by_sorting(array: Array) -> Coded:
    values, codes = distinct_and_places(array)
    return Coded(codes, list(values) if len(values) <= BLOCK else values)  # type: ignore[arg-type]


def _encode_text(array: Array) -> Coded | None:
    """Text of a fixed width is grouped by a hash of its characters. None if two texts share one."""
    unit = np.dtype(np.uint32 if array.dtype.kind == "U" else np.uint8)
    factors = np.full(array.itemsize // unit.itemsize, 0x9E3779B97F4A7C15, np.uint64).cumprod()

    def characters(texts: Array) -> Array:
        return np.ascontiguousarray(texts).view(unit).reshape(len(texts), -1)

    hashes = filled(len(array), np.uint64, lambda at: np.einsum("ij,j", characters(array[at]), factors))
    distinct, codes = distinct_and_places(hashes)
    first = np.full(len(distinct), len(array))
    np.minimum.at(first, codes, np.arange(len(array)))
    texts, order = array[first], first.argsort()
    matches = in_parallel(
        lambda at: np.array_equal(characters(texts.take(codes[at])), characters(array[at])),
        blocks(len(array)),
    )
    # Values are numbered as they first appear, like those of a list.
    return Coded(gathered(order.argsort(), codes), texts[order].tolist()) if all(matches) else None


def encode_objects(objects: Sequence[Any]) -> Coded:
    numbers: dict[Any, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, objects), np.intp, len(objects))
    return Coded(codes, list(numbers))


def _after_missing(codes: Array, values: list[Any], ordered: bool) -> Coded:
    """For codes in which -1 stands for a missing value."""
    narrow = np.uint8 if len(values) < 256 else np.int32
    return Coded(
        np.add(codes, 1, dtype=narrow, casting="unsafe"), [None, *values], tuple(values) if ordered else None
    )


def _encode_pandas(column: Any) -> Coded:
    kind, held = column.dtype, getattr(column, "array", column)
    if isinstance(kind, np.dtype) and kind.kind in "biuf":
        return _encode_array(column.to_numpy())
    if kind.name == "category":
        return _after_missing(held.codes, held.categories.tolist(), held.ordered)
    if kind.kind == "f":
        # As Python floats, float32 values would lose the spelling by which labels match.
        return _encode_array(np.asarray(column))
    if getattr(kind, "storage", None) == "pyarrow" and kind.type is str:
        return _encode_arrow(held.__arrow_array__())
    codes, values = column.factorize()
    return _after_missing(codes, values.tolist(), ordered=False)


def _encode_polars(column: Any) -> Coded:
    import polars as pl

    from fourfold.counting.polars_values import distinct

    if column.dtype in (pl.String, pl.Categorical, pl.Enum):
        # Polars takes a name like "*" or "^a$" for a pattern.
        column, ordered = column.alias("label"), column.dtype == pl.Enum
        if column.dtype == pl.String and (found := few_in_polars(column)):
            return Coded(*found)
        classes = column.dtype if ordered else pl.Enum(distinct(column).cast(pl.String).sort())
        # A lazy query runs on every core.
        rows, values = column.to_frame().lazy(), classes.categories.to_list()
        codes = pl.first().cast(classes).to_physical().cast(pl.Int8 if len(values) < 127 else pl.Int32)
        return _after_missing(
            rows.select(codes.fill_null(-1)).collect().to_series().to_numpy(), values, ordered
        )
    if column.dtype.is_float() or (
        not column.has_nulls()
        and (column.dtype.is_integer() or column.dtype == pl.Boolean)
        and column.dtype != pl.Int128
    ):
        return _encode_array(column.to_numpy())
    return encode_objects(column.to_list())


def _encode_arrow(column: Any) -> Coded:
    kind = str(column.type)
    if kind.startswith(("float", "double")) or (kind.startswith(("int", "uint")) and not column.null_count):
        return _encode_array(np.asarray(column))
    if getattr(column, "num_chunks", 0) == 1:
        column = column.chunk(0)
    if found := few_in_arrow(column):
        return Coded(*found)
    coded = column.dictionary_encode()
    if hasattr(coded, "chunks"):
        if any(chunk.dictionary.null_count for chunk in coded.chunks):
            # Arrow cannot unify dictionaries that hold a null.
            coded = coded.cast(coded.type.value_type).dictionary_encode()
        coded = coded.unify_dictionaries().combine_chunks()
    codes = coded.indices.cast("int32").fill_null(-1) if coded.null_count else coded.indices
    return _after_missing(codes.to_numpy(), coded.dictionary.to_pylist(), coded.type.ordered)


_BY_LIBRARY = {"pandas": _encode_pandas, "polars": _encode_polars, "pyarrow": _encode_arrow}


def rows_among(column: Coded, labels: Collection[Label]) -> Array:
    """Which rows hold one of these labels. None stands for a missing value."""
    return np.array([as_label(value) in labels for value in column.values], dtype=bool)[column.codes]


def judged_row_weights(columns: dict[str, Column], ignore: Collection[Label]) -> Weights | None:
    """As `row_weights`, where a row whose `truth` is missing or ignored needs no weight."""
    return row_weights(columns, lambda: rows_among(encode(columns["truth"], "truth"), {None, *ignore}))


def score_grades(column: Column) -> tuple[Label, ...] | None:
    """The grades of an ordered categorical, lowest first. None if its values serve as the scores."""
    if type(column) is np.ndarray or (order := category_order(column)) is None:
        return None
    grades = tuple(dict.fromkeys(grade for grade in as_labels(order) if grade is not None))
    values = [value for value in map(numeric_value, grades) if value is not None]
    return None if len(values) == len(grades) and values == sorted(values) else grades


def as_scores(column: Column, role: str, scale: ScoreScale = PLAIN_SCALE) -> Array:
    """Each row's key on the scale, and NaN where its score is missing."""
    if (grades := scale.grades or score_grades(column)) is None:
        return scale.keys_of(_plain_scores(column, role))
    places, coded = {grade: place + 1.0 for place, grade in enumerate(grades)}, encode(column, role)
    values = {code: as_label(coded.values[code]) for code in np.bincount(coded.codes).nonzero()[0].tolist()}
    if others := [value for value in values.values() if value is not None and value not in places]:
        raise InputError(
            f"{role} has {listing(others, 4)}, and the grades of `score_order=` are {listing(grades, 30)}. "
            "Spell them the same way, and list every grade; make a missing one empty."
        )
    lookup = np.full(len(coded.values), np.nan)
    lookup[list(values)] = [places.get(value, np.nan) for value in values.values()]
    return scale.keys_of(lookup)[coded.codes]


def _plain_scores(column: Column, role: str) -> Array:
    try:
        return as_numbers(column, role)
    except NotANumber as error:
        raise InputError(f"{error} {GRADES_REMEDY}") from None


def join(parts: Sequence[Coded], narrow: bool = False) -> Coded:
    """Several columns end to end, under one set of codes. `narrow` codes may be bytes."""
    shared = encode_objects([value for part in parts for value in part.values])
    starts = np.cumsum([0, *(len(part.values) for part in parts)])
    lookup = shared.codes.astype(np.uint8) if narrow and len(shared.values) < 256 else shared.codes
    codes = [gathered(lookup[start:], part.codes) for start, part in zip(starts, parts, strict=False)]
    return Coded(np.concatenate(codes), shared.values, common_order([part.order for part in parts]))
