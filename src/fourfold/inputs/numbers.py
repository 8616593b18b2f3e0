"""Columns and arguments that must be numbers: scores, weights, counts."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf, isnan, nan
from numbers import Integral
from operator import itemgetter
from typing import Any

import numpy as np

from fourfold.errors import InputError
from fourfold.formulas.arrays import Array, sum_by
from fourfold.inputs.columns import Column, library_of
from fourfold.inputs.labels import is_missing
from fourfold.wording import quoted

EXACT_INTEGERS = 2**53
MAX_SHARES = 1000


class NotANumber(InputError):
    """A column holds a word where a number is due."""


def as_numbers(column: Column, role: str, unit: str = "row") -> Array:
    """float32 or float64 with exactly the given values, and NaN where one is missing."""
    if type(column) is np.ndarray and column.dtype in (np.float64, np.float32):
        return column
    if library_of(column) == "polars" and str(column.dtype).endswith("Int128"):
        column = column.to_list()
    elif library_of(column) == "pyarrow" and hasattr(column.type, "index_type"):
        # On the way to NumPy, a null in a chunked dictionary would take the value of its neighbour.
        column = column.cast(column.type.value_type)
    try:
        array = np.asarray(column)
    except ValueError:
        raise InputError(f"{role} holds lists of unequal length; pass one number a row.") from None
    if array.ndim != 1:
        raise InputError(f"{role} has the shape {array.shape}; pass one number a row.")
    if array.dtype.kind in "OUST" or (array.dtype.kind == "f" and _may_be_rounded(column, array)):
        values = column.to_pylist() if library_of(column) == "pyarrow" else column
        return np.array([_number(value, role, unit, row) for row, value in enumerate(values)], dtype=float)
    if array.dtype.kind not in "biuf":
        raise InputError(f"{role} holds {array.dtype} values; pass real numbers.")
    narrow = array.dtype.kind == "f" and array.itemsize <= 4
    numbers = array.astype(np.float32 if narrow else np.float64, copy=False)
    if array.itemsize >= 8 and numbers is not array:
        with np.errstate(invalid="ignore"):
            exact = np.array_equal(numbers.astype(array.dtype), array, equal_nan=array.dtype.kind == "f")
        if not exact:
            raise _would_round(role)
    return numbers


def _may_be_rounded(column: Column, array: Array) -> bool:
    """Frames hand over whole numbers with gaps as floats."""
    kind = getattr(column, "type" if library_of(column) == "pyarrow" else "dtype", None)
    if kind is None or isinstance(kind, np.dtype) or "int" not in str(kind).lower():
        return False
    return bool((abs(array) >= EXACT_INTEGERS).any())


def _would_round(role: str) -> InputError:
    return InputError(f"{role} has values that float64 would round. Subtract an offset, or pass their ranks.")


def _number(value: Any, role: str, unit: str, place: int) -> float:
    try:
        number = nan if is_missing(value) else float(value)
    except (TypeError, ValueError, OverflowError):
        raise NotANumber(
            f"{role} has {quoted(value)} in {unit} {place + 1:,}, which is not a number. "
            "Correct it or leave it empty."
        ) from None
    if abs(number) >= EXACT_INTEGERS and isinstance(value, Integral) and int(number) != int(value):
        raise _would_round(role)
    return number


def are_hard_calls(scores: Array) -> bool:
    """Predicted classes in place of scores. A glance at the first few mostly tells that they are not."""
    return len(np.unique(scores[:20])) <= 3 and len(np.unique(scores[~np.isnan(scores)])) == 2


def as_number(value: Any, argument: str) -> float:
    if getattr(value, "ndim", None) == 0:
        value = value.item()  # A tensor or an array that holds one number.
    # An estimate or a chosen cut-off counts as its number.
    if not hasattr(value, "__float__") or hasattr(value, "__len__") or isnan(value):
        raise InputError(f"`{argument}=` is {value!r}; give a number.")
    return float(value)


def as_share(value: Any, argument: str) -> float:
    """A number strictly between 0 and 1."""
    if not 0 < as_number(value, argument) < 1:
        raise InputError(f"`{argument}=` is {value!r}; give a share between 0 and 1, like 0.02 for 2%.")
    return float(value)


def as_shares(values: Any, argument: str) -> Array:
    """One or several numbers, each strictly between 0 and 1."""
    several = isinstance(values, Iterable) and not isinstance(values, str)
    shares = [as_share(value, argument) for value in (values if several else [values])]
    if not 1 <= len(shares) <= MAX_SHARES:
        raise InputError(f"`{argument}=` has {len(shares):,} values; give from 1 to {MAX_SHARES:,}.")
    return np.array(shares)


def as_range(value: Any, argument: str) -> tuple[float, float]:
    if isinstance(value, tuple | list | np.ndarray) and len(value) == 2:
        low, high = sorted(as_number(end, argument) for end in value)
        if 0 <= low < high <= 1:
            return low, high
    raise InputError(f"`{argument}=` is {value!r}; give two different ends within 0 to 1, like (0.9, 1).")


def as_beta(beta: float) -> float:
    if not 1e-6 <= as_number(beta, "beta") <= 1e6:
        raise InputError(f"`beta=` is {beta!r}; give a positive number, like 2 to favour recall.")
    return float(beta)


def as_costs(costs: Any) -> tuple[float, float]:
    if isinstance(costs, Mapping) and costs and set(costs) <= {"fn", "fp"}:
        miss, false_alarm = (as_number(costs.get(key, 1), "cost") for key in ("fn", "fp"))
        if min(miss, false_alarm) >= 0 and 0 < max(miss, false_alarm) < 1e100:
            return miss, false_alarm
    raise InputError(
        f"`cost=` is {costs!r}; give the cost of a miss as fn and that of a false alarm as fp. "
        "They must be finite, not negative, and not both 0."
    )


@dataclass(eq=False)
class Weights:
    """For each row or cell: the rows that it stands for, and the sums of their sampling weights."""

    rows: Array
    totals: Array
    squares: Array

    @classmethod
    def of_rows(cls, rows: Array) -> "Weights":
        return cls(rows, rows, rows)

    @classmethod
    def of_ones(cls, size: int) -> "Weights":
        return cls.of_rows(np.ones(size))

    @property
    def sampled(self) -> bool:
        """There are sampling weights. Without them the three arrays are one."""
        return self.totals is not self.rows

    def map(self, change: Any) -> "Weights":
        if not self.sampled:
            return Weights.of_rows(change(self.rows))
        return Weights(change(self.rows), change(self.totals), change(self.squares))

    def take(self, index: Array) -> "Weights":
        return self.map(itemgetter(index))

    def sum_by(self, index: Array, size: int) -> "Weights":
        return self.map(lambda values: sum_by(index, values, size).astype(float, copy=False))

    @classmethod
    def join(cls, parts: "list[Weights]") -> "Weights":
        rows = np.concatenate([part.rows for part in parts])
        if not any(part.sampled for part in parts):
            return cls.of_rows(rows)
        totals = np.concatenate([part.totals for part in parts])
        return cls(rows, totals, np.concatenate([part.squares for part in parts]))


class SampledRows(Weights):
    """Single rows, each with a sampling weight above 0. A value needs nothing but those."""

    def __init__(self, totals: Array) -> None:
        self.totals = totals

    @cached_property
    def rows(self) -> Array:  # type: ignore[override]
        return np.ones(len(self.totals))

    @cached_property
    def squares(self) -> Array:  # type: ignore[override]
        return self.totals**2

    @property
    def sampled(self) -> bool:
        return True

    def take(self, index: Array) -> Weights:
        return SampledRows(self.totals[index])


def is_one_row_each(weights: Weights | None) -> bool:
    return weights is None or isinstance(weights, SampledRows)


def as_amounts(
    column: Column, role: str, whole: bool, unit: str = "row", left_out: Callable[[], Array] | None = None
) -> Array:
    return _amounts_and_range(column, role, whole, unit, left_out)[0]


def _amounts_and_range(
    column: Column, role: str, whole: bool, unit: str = "row", left_out: Callable[[], Array] | None = None
) -> tuple[Array, float, float]:
    amounts = as_numbers(column, role, unit).astype(np.float64)
    # Both are NaN if any amount is.
    least, most = (amounts[amounts.argmin()], amounts[amounts.argmax()]) if len(amounts) else (0.0, 0.0)
    if not 0 <= least <= most < inf or (whole and (amounts != np.floor(amounts)).any()):
        if left_out is not None:
            # Each such row still counts as one in the audit.
            filled = np.where(np.isnan(amounts) & left_out(), 1.0, amounts)
            return _amounts_and_range(filled, role, whole, unit)
        good = (amounts >= 0) & (amounts < inf)
        if whole:
            good &= amounts == np.floor(amounts)
        row = int(good.argmin())
        found = "no value" if isnan(amounts[row]) else f"{amounts[row]:g}"
        remedy = "a whole number of rows, 0 or more" if whole else "finite, and 0 or more"
        raise InputError(f"{role} has {found} in {unit} {row + 1:,}. It must be {remedy}.")
    if whole and amounts.sum() >= EXACT_INTEGERS:
        raise InputError(f"{role} adds up to {amounts.sum():.3g}; the limit is 2^53 rows.")
    return amounts, least, most


def row_weights(columns: dict[str, Column], left_out: Callable[[], Array] | None = None) -> Weights | None:
    """The weights in the `count` and `sample_weight` columns, or None if there are neither.

    `left_out` gives the rows that are not judged, whose weights may be blank.
    """
    rows = as_amounts(columns["count"], "`count=`", True, left_out=left_out) if "count" in columns else None
    if "sample_weight" not in columns:
        return None if rows is None else Weights.of_rows(rows)
    weight, least, largest = _amounts_and_range(
        columns["sample_weight"], "`sample_weight=`", whole=False, left_out=left_out
    )
    if largest and not 1e-50 <= largest <= 1e50:
        raise InputError(
            f"The largest `sample_weight=` is {largest:g}. Scale the weights to be nearer 1; "
            "no result changes."
        )
    if rows is None and least > 0:
        return SampledRows(weight)
    rows = np.ones(len(weight)) if rows is None else rows
    # A row of weight 0 is left out altogether, like one of count 0.
    return Weights(rows * (weight > 0), rows * weight, rows * weight**2)
