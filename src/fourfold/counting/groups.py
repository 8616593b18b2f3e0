"""Sort rows into the groups that one or more columns form."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from fourfold.arguments import Label
from fourfold.blocks import gathered
from fourfold.counting.encoding import Coded, encode
from fourfold.counting.ranking import rows_by_value
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.inputs.columns import Column, as_column
from fourfold.inputs.group_rules import GroupRule
from fourfold.inputs.labels import as_label

if TYPE_CHECKING:
    import polars as pl

MAX_GROUPS = 100_000


def encode_groups(columns: Sequence[Column]) -> Coded:
    """Each row's group: a label, a tuple of them for several columns, or None if one is missing."""
    first, *others = (_as_labels(encode(column, "`by=`")) for column in columns)
    if not others:
        return first
    codes, groups = first.codes, [(label,) for label in first.values]
    for column in others:
        width = len(column.values)
        pairs = encode(codes.astype(np.intp) * width + column.codes, "`by=`")
        codes, used = _in_use(pairs)
        groups = [(*groups[pair // width], column.values[pair % width]) for pair in used]
    return _merged(codes, [None if None in group else group for group in groups])


def column_by_rule(rule: GroupRule, column: Column, counts: Column | None = None) -> "pl.Series":
    """Each row's period or range, as ordered categories. `counts` says how many rows each stands for."""
    import polars as pl

    from fourfold.counting.periods import periods_of
    from fourfold.counting.ranges import ranges_of

    column = as_column(column, "`by=`")
    found = periods_of(column, rule) if rule.period else ranges_of(column, rule, counts)
    return pl.Series(found.values, dtype=pl.Enum(found.order or ())).gather(found.codes)


def _in_use(column: Coded) -> tuple[Array, list[int]]:
    filled = np.array(rows_by_value(column)) > 0
    if np.count_nonzero(filled) > MAX_GROUPS:
        raise InputError(
            f"`by=` makes more than {MAX_GROUPS:,} groups, which is the limit. Use coarser ones."
        )
    codes = column.codes
    if not filled.all():
        codes = gathered((filled.cumsum() - 1).astype(codes.dtype), codes)
    return codes, [column.values[code] for code in filled.nonzero()[0].tolist()]


def _as_labels(column: Coded) -> Coded:
    codes, values = _in_use(column)
    return _merged(codes, [as_label(value) for value in values])


def _merged(codes: Array, labels: list[Label]) -> Coded:
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    if len(numbers) < len(labels):
        codes = np.array([numbers[label] for label in labels])[codes]
    return Coded(codes, list(numbers))


def rows_of_groups(groups: Coded) -> dict[Label, Array]:
    """The rows of each group that has any, in their own order."""
    # NumPy sorts one- and two-byte codes by counting, in linear time.
    codes = groups.codes.astype(np.min_scalar_type(len(groups.values)), copy=False)
    parts = np.split(codes.argsort(kind="stable"), np.cumsum(rows_by_value(groups))[:-1])
    return {group: rows for group, rows in zip(groups.values, parts, strict=False) if len(rows)}
