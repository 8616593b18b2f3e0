"""Apply the rules of meaning to counted raw values. There are few of those, however many rows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.combinations import Counts
from fourfold.counting.encoding import BOOLEANS, Coded
from fourfold.formulas.arrays import Array
from fourfold.formulas.tally import Cells
from fourfold.inputs.audit import Audit
from fourfold.inputs.class_refusals import refuse_scores_as_labels
from fourfold.inputs.classes import MAX_CLASSES, Classes, Order, Stated, settle_classes, too_many_classes
from fourfold.inputs.labels import as_label, in_display_order
from fourfold.samples.count_table import CountTable

_FEW_OFF_SCALE = 20


class Negative(NamedTuple):
    """Stands for the negative class of scores, where a batch has none or several to name it by."""

    name: Label
    pooled: bool


class _Numbering(NamedTuple):
    classes: Classes
    off_scale: tuple[Label, ...]
    truth: Array
    """The class number of each raw code."""
    predicted: Array


def tabulate(counts: Counts, stated: Stated) -> tuple[CountTable, Audit]:
    """`counts` has the columns truth and predicted, and may have cluster."""
    truth, predicted = counts.columns[:2]
    whole_numbers = _are_whole_numbers(truth) and _are_whole_numbers(predicted)
    left_out = 0, 0, 0
    if stated.ignore or not whole_numbers:
        counts, left_out = _leave_out(counts, stated.ignore)
        truth, predicted = counts.columns[:2]
    numbering = (_cached_numbering if whole_numbers else _numbering)(
        truth.values, _used(truth), truth.order, predicted.values, _used(predicted), predicted.order, stated
    )
    classes, weights = numbering.classes, counts.weights
    cells = Cells(
        numbering.truth[truth.codes],
        numbering.predicted[predicted.codes],
        weights.totals,
        len(classes.labels),
        len(numbering.off_scale),
    )
    # A few predictions between the grades are just wrong. Many different ones, in most rows, are scores.
    if len(numbering.off_scale) > _FEW_OFF_SCALE and (
        weights.rows[cells.predicted >= cells.classes].sum() > weights.rows.sum() / 2
    ):
        refuse_scores_as_labels(numbering.off_scale, classes.labels, "predicted")
    cluster = counts.columns[2] if len(counts.columns) > 2 else None
    return CountTable(classes, cells, weights, cluster, numbering.off_scale), Audit(
        int(np.add.reduce(weights.rows)), *left_out
    )


def _are_whole_numbers(column: Coded) -> bool:
    return type(column.values) is range or column.values is BOOLEANS


def _used(column: Coded) -> frozenset[int]:
    codes = column.codes
    return frozenset((codes if len(codes) < 1000 else np.bincount(codes).nonzero()[0]).tolist())


def labels_in_use(column: Coded, role: str) -> dict[int, Label]:
    used = _used(column)
    if len(used) > MAX_CLASSES:
        raise too_many_classes(role)
    return {code: as_label(column.values[code]) for code in sorted(used)}


def _leave_out(counts: Counts, ignore: frozenset[Label]) -> tuple[Counts, tuple[int, int, int]]:
    def having(column: Coded, labels: dict[int, Label], wanted: Any) -> Array:
        marked = np.zeros(len(column.values), dtype=bool)
        marked[[code for code, label in labels.items() if label in wanted]] = True
        return marked[column.codes]

    truth, predicted = counts.columns[:2]
    truth_labels = labels_in_use(truth, "truth")
    no_truth, ignored = having(truth, truth_labels, {None}), having(truth, truth_labels, ignore - {None})
    no_prediction = having(predicted, labels_in_use(predicted, "predicted"), {None}) & ~no_truth & ~ignored
    kept, rows = ~(no_truth | no_prediction | ignored), counts.weights.rows
    if kept.all():
        return counts, (0, 0, 0)
    columns = [column._replace(codes=column.codes[kept]) for column in counts.columns]
    left_out = int(rows[no_truth].sum()), int(rows[no_prediction].sum()), int(rows[ignored].sum())
    return Counts(columns, counts.weights.take(kept)), left_out


def _numbering(
    truth_values: Sequence[Any],
    truth_used: frozenset[int],
    truth_order: Order | None,
    predicted_values: Sequence[Any],
    predicted_used: frozenset[int],
    predicted_order: Order | None,
    stated: Stated,
) -> _Numbering:
    truth = {code: as_label(truth_values[code]) for code in sorted(truth_used)}
    predicted = {code: as_label(predicted_values[code]) for code in sorted(predicted_used)}
    # Scores always have a negative side, even when no row falls on it.
    predicted |= {
        code: value for code, value in enumerate(predicted_values[:2]) if isinstance(value, Negative)
    }
    _name_negatives(truth, predicted, stated.positive)
    orders = [order for order in (truth_order, predicted_order) if order]
    classes = settle_classes(stated, truth.values(), predicted.values(), orders)
    if not classes.stated:
        refuse_scores_as_labels(predicted.values(), truth.values(), "predicted")
        refuse_scores_as_labels(truth.values(), predicted.values(), "truth")
    off_scale = tuple(in_display_order(set(predicted.values()) - classes.numbers.keys()))
    numbers = {label: number for number, label in enumerate(classes.labels + off_scale)}

    def lookup(labels: dict[int, Label]) -> Array:
        table = np.zeros(max(labels, default=0) + 1, dtype=np.intp)
        table[list(labels)] = [numbers[label] for label in labels.values()]
        return table

    return _Numbering(classes, off_scale, lookup(truth), lookup(predicted))


# Small integer batches meet the same few classes again and again.
_cached_numbering = lru_cache(maxsize=32)(_numbering)


def _name_negatives(truth: dict[int, Label], predicted: dict[int, Label], positive: Label) -> None:
    labels = {*truth.values(), *predicted.values()} - {positive}
    unnamed = [label for label in labels if isinstance(label, Negative)]
    if unnamed:
        named, widest = list(labels.difference(unnamed)), max(unnamed, key=lambda negative: negative.pooled)
        name = named[0] if len(named) == 1 and not widest.pooled else widest.name
        for column in (truth, predicted):
            column.update({code: name for code, label in column.items() if label != positive})
