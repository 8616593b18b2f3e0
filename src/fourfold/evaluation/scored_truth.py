"""Apply the rules of meaning to a yes/no truth and its scores."""

from functools import lru_cache
from math import isnan
from typing import NamedTuple

import numpy as np

from fourfold.counting.encoding import Coded, encode, encode_ids
from fourfold.counting.ranking import lowest_score, rows_by_value, rows_with
from fourfold.counting.score_counts import ScoredRows
from fourfold.errors import InputError, listing, quoted
from fourfold.evaluation.tabulate import Negative, labels_in_use
from fourfold.inputs.audit import Audit
from fourfold.inputs.classes import (
    MAX_CLASSES,
    Stated,
    refuse_scores_as_labels,
    settle_classes,
    too_many_classes,
)
from fourfold.inputs.columns import Column
from fourfold.inputs.labels import Label, as_label
from fourfold.inputs.numbers import as_numbers, row_weights


class Sides(NamedTuple):
    """The positive class, and the truth's values that stand against it."""

    positive: Label
    negatives: tuple[Label, ...]
    seen: tuple[Label, ...]

    @property
    def negative(self) -> Label:
        """The raw value of the negative side in a table of counts."""
        if len(self.negatives) != 1:
            return Negative(f"not {self.positive}", pooled=len(self.negatives) > 1)
        return (
            self.negatives[0] if self.negatives[0] in self.seen else Negative(self.negatives[0], pooled=False)
        )


class ScoredTruth(NamedTuple):
    rows: ScoredRows
    lowest: float
    sides: Sides
    audit: Audit


def settle_sides(seen: tuple[Label, ...], stated: Stated) -> Sides:
    refuse_scores_as_labels(seen, (), "truth")
    classes = settle_classes(stated, seen)
    if classes.positive is None:
        raise InputError(
            f"The truth has {listing(classes.labels)}, and nothing says which class a high score stands for. "
            f"Name it with `positive=`, like {quoted(classes.labels[-1])}."
            + " To leave out the rows of a value, use `ignore=`."
            * (len(classes.labels) > 2)
        )
    return Sides(
        classes.positive, tuple(label for label in classes.labels if label != classes.positive), seen
    )


_cached_sides = lru_cache(maxsize=32)(settle_sides)


def scored_truth(columns: dict[str, Column], stated: Stated) -> ScoredTruth:
    truth, scores = encode(columns["truth"], "truth"), as_numbers(columns["score"], "score")
    if len(truth.values) > MAX_CLASSES and not isinstance(truth.values, range):
        raise too_many_classes("truth")
    weights = row_weights(columns)
    cluster = encode_ids(columns["cluster"], "`cluster=`") if "cluster" in columns else None
    if not len(scores):
        Audit(0).announce()
    lowest, audit = lowest_score(scores), Audit(len(scores))
    labels = {code: as_label(truth.values[code]) for code, rows in enumerate(rows_by_value(truth)) if rows}
    kept = None
    if weights is not None or isnan(lowest) or stated.ignore or None in labels.values():
        kept, audit = _leave_out(truth, labels, scores, None if weights is None else weights.rows, stated)
        audit.announce()
        if not audit.rows_used:
            raise InputError(f"There are no rows to judge. {audit}")
        labels = labels_in_use(truth._replace(codes=truth.codes[kept]), "truth")
    settle = _cached_sides if type(truth.values) is range else settle_sides
    sides = settle(tuple(dict.fromkeys(labels.values())), stated)
    is_positive = rows_with(truth, [code for code, label in labels.items() if label == sides.positive])
    rows = ScoredRows(scores, is_positive, weights, cluster)
    if kept is not None and not kept.all():
        rows = rows.take(kept)
        lowest = lowest_score(rows.scores)
    return ScoredTruth(rows, lowest, sides, audit)


def _leave_out(
    truth: Coded, labels: dict[int, Label], scores: np.ndarray, repeats: np.ndarray | None, stated: Stated
) -> tuple[np.ndarray, Audit]:
    no_truth = rows_with(truth, [code for code, label in labels.items() if label is None])
    ignored = rows_with(truth, [code for code, label in labels.items() if label in stated.ignore]) & ~no_truth
    no_score = np.isnan(scores) & ~no_truth & ~ignored
    kept = ~(no_truth | ignored | no_score)
    sizes = (
        np.count_nonzero(rows) if repeats is None else repeats.sum(where=rows)
        for rows in (kept, no_truth, no_score, ignored)
    )
    return kept if repeats is None else kept & (repeats > 0), Audit(*map(int, sizes))
