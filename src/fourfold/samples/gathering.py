"""From a caller's arguments and their design to columns of one length, groups and weights."""

from collections.abc import Collection
from math import prod
from typing import Any

import numpy as np

from fourfold.arguments import Label
from fourfold.blocks import BLOCK
from fourfold.counting.counted import Counted, is_lazy
from fourfold.counting.encoding import Coded, encode, judged_row_weights
from fourfold.counting.groups import column_by_rule, encode_groups
from fourfold.counting.ids import encode_ids
from fourfold.counting.masks import count_by_image
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.inputs.column_sets import group_columns
from fourfold.inputs.columns import Column, category_order, gather, looked_up, names_in, refuse_shuffled_index
from fourfold.inputs.design import Design
from fourfold.inputs.group_rules import column_of, rule_of
from fourfold.inputs.labels import is_missing
from fourfold.inputs.numbers import Weights, as_amounts
from fourfold.inputs.score_scale import PLAIN_SCALE, ScoreScale
from fourfold.inputs.shapes import Shape, along_leading_axes, as_shaped, flat_like, is_plain_column
from fourfold.samples.fold_column import FoldColumn, weights_over_repeats
from fourfold.samples.grouping import GroupColumn


def gather_groups(
    given: dict[str, Any], design: Design, of_labels: bool = False
) -> tuple[dict[str, Column], GroupColumn | None]:
    """The columns by role, those of the design among them, and each row's group.

    The first of `given` is the truth. `of_labels` says that all of them are labels, which may be counted.
    Under "folds" there is a `FoldColumn`.
    """
    has_names = design.by is not None or design.folds is not None or design.data is not None
    if not has_names and is_plain_column(next(iter(given.values()))):
        return gather(None, given | design.columns()), None
    named = {} if design.by is None else group_columns(design.by, design.data)
    by = {f"`by=` ({name})" if len(named) > 1 else "`by=`": column for name, column in named.items()}
    of_folds = {} if design.folds is None else group_columns(design.folds, design.data, "folds")
    folds = {f"`folds=` ({name})": column for name, column in of_folds.items()}
    found = _with_rules_applied(given | design.columns(), by | folds, design.data)
    truth = as_shaped(next(iter(found.values())))
    if truth is None:
        columns = gather(None, found)
    else:
        columns = _cells_as_rows(found, list(given), [*by, *folds], truth.shape, of_labels)
    if folds:
        own = {name: columns.pop(role) for name, role in zip(of_folds, folds, strict=True)}
        columns["folds"] = FoldColumn.of(own, columns[next(iter(given))], columns.get("cluster"))
    if not by:
        return columns, None
    orders = tuple(category_order(found[role]) for role in by)
    return columns, GroupColumn(tuple(named), encode_groups([columns.pop(role) for role in by]), orders)


def _with_rules_applied(others: dict[str, Any], by: dict[str, Any], data: Any) -> dict[str, Any]:
    """The columns by role, where a `by` like "time:week" has become the weeks."""
    frame = data.columns if isinstance(data, Counted) else data
    has_colon = any(isinstance(each, str) and ":" in each for each in by.values())
    names = names_in(frame) if has_colon else None
    rules = {role: rule for role, each in by.items() if names and (rule := rule_of(each, names))}
    found = looked_up(frame, others | by | {role: rule.column for role, rule in rules.items()})
    if rules:
        refuse_shuffled_index(*found.values())
    for role, rule in rules.items():
        counts = data.weights.rows if isinstance(data, Counted) else found.get("count")
        if counts is not None and rule.parts:
            counts = gather(None, {role: found[role], "`count=`": counts})["`count=`"]
        found[role] = column_by_rule(rule, found[role], counts)
    return found


def _cells_as_rows(
    found: dict[str, Any], given: list[str], by: list[str], shape: Shape, of_labels: bool
) -> dict[str, Column]:
    """A column of the design may have one value for each image or sequence, which its cells then share."""
    columns: dict[str, Column] = {role: flat_like(found[role], shape, role) for role in given}
    design = {
        role: along_leading_axes(each, shape, role) for role, each in found.items() if role not in given
    }
    # With no design, images are counted apart only to keep each pass short.
    unbound = prod(shape[1:]) if prod(shape[1:]) >= BLOCK else prod(shape)
    step = min((cells for _, cells in design.values()), default=unbound)
    images = sizes = None
    if of_labels and step > 1:
        labels, images, sizes = count_by_image(list(columns.values()), step)
        columns = dict(zip(given, labels, strict=True))

    def spread(values: Array, cells: int) -> Array:
        return values.repeat(cells) if images is None else values[images * step // cells]

    def spread_codes(coded: Coded, cells: int) -> Coded:
        narrow = coded.codes.astype(np.min_scalar_type(len(coded.values)))
        return coded._replace(codes=spread(narrow, cells))

    for role, (column, cells) in design.items():
        if role in ("cluster", "strata"):
            columns[role] = spread_codes(encode_ids(column, f"`{role}=`"), cells)
        elif role in by:
            columns[role] = spread_codes(encode(column, "`by=`"), cells)
        elif cells > 1:
            columns[role] = spread(as_amounts(column, f"`{role}=`", role == "count", "place"), cells)
        else:
            columns[role] = column
    if sizes is not None:
        columns["count"] = sizes * columns.get("count", 1)
    return columns


def gather_or_count(
    given: dict[str, Any],
    design: Design,
    ignore: Collection[Label],
    resolution: float | None = None,
    scale: ScoreScale = PLAIN_SCALE,
) -> tuple[dict[str, Column], GroupColumn | None, Weights | None]:
    """Like `gather_groups`, with the weights. A lazy frame gives one row for each combination of values."""
    data = design.data
    if data is not None and is_lazy(data) and design.folds is None:
        in_engine = _counted_in_engine(given, design, ignore, resolution, scale)
        data = data if in_engine is None else in_engine
    if not isinstance(data, Counted):
        columns, grouped = gather_groups(given, design, of_labels="score" not in given)
        has_weights = "count" in columns or "sample_weight" in columns
        weights = judged_row_weights(columns, ignore) if has_weights else None
        return columns, grouped, weights_over_repeats(columns, weights)
    columns, grouped = gather_groups(given, design._replace(count=None, sample_weight=None, data=data))
    for role in {"cluster", "strata"} & columns.keys():
        _refuse_missing_ids(columns[role], f"`{role}=`")
    return columns, grouped, data.weights


def _counted_in_engine(
    given: dict[str, Any],
    design: Design,
    ignore: Collection[Label],
    resolution: float | None,
    scale: ScoreScale,
) -> Counted | None:
    """None unless every column is given by name."""
    from fourfold.counting.engines import Query, count_in_engine

    groups = [] if design.by is None else list(group_columns(design.by, design.data).values())
    if not all(isinstance(name, str) for name in [*given.values(), *groups, *design.columns().values()]):
        return None
    if any(":" in name for name in groups):
        groups = [column_of(name, names_in(design.data) or ()) for name in groups]
    labels = dict(given)
    score = None if scale.grades else labels.pop("score", None)
    units = [name for name in (design.cluster, design.strata) if name is not None]
    names = [*labels.values(), *groups, *units]
    query = Query(names, score, resolution, design.count, design.sample_weight, scale.lower)
    return count_in_engine(design.data, query, ignore)


def _refuse_missing_ids(column: Column, role: str) -> None:
    """Counted rows have no row number for a message to name."""
    ids = encode(column, role)
    if np.isin(ids.codes, [code for code, value in enumerate(ids.values) if is_missing(value)]).any():
        raise InputError(f"{role} is missing in some rows. Give every row an id.")
