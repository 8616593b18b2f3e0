"""Apply the rules of meaning to a yes/no truth and its scores."""

from collections.abc import Sequence
from functools import lru_cache
from math import isnan
from typing import NamedTuple

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.batches import add_rankings, compact
from fourfold.counting.encoding import Coded, as_scores, encode
from fourfold.counting.ranking import Ranking, lowest_score, rank, rows_by_value, rows_with
from fourfold.counting.score_counts import ScoredRows
from fourfold.counting.units import row_units
from fourfold.errors import InputError, warn
from fourfold.formulas.arrays import Array
from fourfold.inputs.audit import Audit, total_audit
from fourfold.inputs.class_refusals import (
    refuse_doubtful_labels,
    refuse_listed_positive,
    refuse_misspelled_positive,
    refuse_scores_as_labels,
)
from fourfold.inputs.classes import (
    MAX_CLASSES,
    Stated,
    check_positives,
    negative_name,
    settle_classes,
    too_many_classes,
)
from fourfold.inputs.columns import Column
from fourfold.inputs.labels import as_label, conventional_pair
from fourfold.inputs.numbers import Weights, is_one_row_each
from fourfold.inputs.row_status import IGNORED, NO_PREDICTION, NO_TRUTH, USED, kept_rows
from fourfold.inputs.score_scale import PLAIN_SCALE, ScoreScale
from fourfold.samples.doubtful_labels import absent_from_truth, odd_spellings
from fourfold.samples.tabulate import Negative, labels_in_use
from fourfold.wording import listing, quoted

_OF_MANY_CLASSES = (
    " To leave out the rows of a value, use `ignore=`. If they are stages, list them from lowest to highest "
    "in `order=` (in Python, of `Stages`)."
)


class Sides(NamedTuple):
    """The positive class, and the truth's values that stand against it."""

    positive: Label
    negatives: tuple[Label, ...]
    seen: tuple[Label, ...]
    several: tuple[Label, ...] = ()
    """The classes that `positive` stands for, if there are several."""

    @property
    def positives(self) -> tuple[Label, ...]:
        return self.several or (self.positive,)

    @property
    def negative_name(self) -> Label:
        return self.negative.name if isinstance(self.negative, Negative) else self.negative

    @property
    def negative(self) -> Label:
        """The raw value of the negative side in a table of counts."""
        if len(self.negatives) != 1:
            return Negative(negative_name(self.positives), pooled=len(self.negatives) > 1)
        return (
            self.negatives[0] if self.negatives[0] in self.seen else Negative(self.negatives[0], pooled=False)
        )


class Ranked(NamedTuple):
    """Some rows in the order of their scores, and what was left out on the way."""

    ranking: Ranking
    audit: Audit
    unjudged: Ranking | None = None
    """The scores of the rows that have no truth, all as negatives."""

    @classmethod
    def of(cls, rows: ScoredRows, audit: Audit) -> "Ranked":
        return cls(rank(rows, lowest_score(rows.scores)), audit)

    @classmethod
    def added(cls, parts: Sequence["Ranked"]) -> "Ranked":
        unjudged = [each.unjudged for each in parts if each.unjudged]
        return cls(
            add_rankings([each.ranking for each in parts]),
            total_audit(each.audit for each in parts),
            add_rankings(unjudged) if unjudged else None,
        )


class ScoredTruth(NamedTuple):
    rows: ScoredRows
    lowest: float
    sides: Sides
    audit: Audit
    absent: frozenset[Label]
    """The values of `ignore` that no row has."""


def settle_sides(seen: tuple[Label, ...], stated: Stated) -> Sides:
    # True equals 1, so the types are part of what is remembered.
    settle = _remembered_sides if len(seen) <= 4 else _sides_and_notes
    sides, notes = settle(seen, stated, tuple(map(type, (*seen, stated.positive, *(stated.labels or ())))))
    for note in notes:
        warn(note)
    return sides


def _sides_and_notes(
    seen: tuple[Label, ...], stated: Stated, _types: tuple[type, ...]
) -> tuple[Sides, tuple[str, ...]]:
    refuse_scores_as_labels(seen, (), "truth")
    refuse_doubtful_labels(seen, stated)
    if stated.positives:
        return _several_against_the_rest(seen, stated), ()
    classes = settle_classes(stated, seen)
    if not classes.labels:
        # A batch with no usable row. It takes the classes of those that it is added to.
        return Sides(1, (0,), seen), ()
    if classes.positive is None:
        raise InputError(
            f"The truth has {listing(classes.labels)}, and nothing says which class a high score stands for. "
            f"Name it with `positive=`, like {quoted(classes.labels[-1])}."
            + (_OF_MANY_CLASSES if len(classes.labels) > 2 else "")
        )
    negatives = tuple(label for label in classes.labels if label != classes.positive)
    if len(negatives) > 1 and not classes.stated:
        _refuse_doubtful_negatives(classes.positive, negatives)
    return Sides(classes.positive, negatives, seen), tuple(odd_spellings(classes))


# Batches meet the same few classes again and again.
_remembered_sides = lru_cache(maxsize=32)(_sides_and_notes)


def _several_against_the_rest(seen: tuple[Label, ...], stated: Stated) -> Sides:
    classes = settle_classes(stated._replace(positive=None), seen)
    if classes.labels:
        check_positives(stated.positives, classes.labels)
    negatives = tuple(label for label in classes.labels if label not in stated.positives)
    for positive in () if classes.stated else stated.positives:
        refuse_misspelled_positive(positive, negatives)
        refuse_listed_positive(positive, negatives)
    return Sides(stated.positive, negatives, seen, stated.positives)


def _refuse_doubtful_negatives(positive: Label, negatives: tuple[Label, ...]) -> None:
    """One class may stand against the rest, but a slip, or "unsure" beside yes and no, is no class."""
    refuse_misspelled_positive(positive, negatives)
    refuse_listed_positive(positive, negatives)
    doubtful = [label for label in negatives if str(label).strip(".,;:?!*'\"") == positive]
    if not doubtful and isinstance(positive, str | bool):
        others = [label for label in negatives if not conventional_pair([positive, label])]
        doubtful = others if len(others) < len(negatives) else []
    if doubtful:
        raise InputError(
            f"The truth has {listing(doubtful)}, which would count as negative against {quoted(positive)}. "
            "Correct it, or leave it out with `ignore=`. If it is negative, list every class in `labels=`."
        )


class ReadRows(NamedTuple):
    """Every row that was read, with what became of it."""

    rows: ScoredRows
    status: Array | None
    """None when every row is used."""

    def take(self, index: Array) -> "ReadRows":
        return ReadRows(self.rows.take(index), None if self.status is None else self.status[index])

    def used(self) -> tuple[ScoredRows, Audit]:
        if self.status is None:
            return self.rows, Audit(len(self.rows.scores))
        kept, audit = kept_rows(self.status, self.rows.weights)
        return self.rows if kept.all() else self.rows.take(kept), audit

    def ranked(self) -> Ranked:
        return Ranked.of(*self.used())._replace(unjudged=self.unjudged())

    def without_truth(self) -> ScoredRows | None:
        """Those that have a score, with their counts. Their sampling weights may be blank."""
        if self.status is None:
            return None
        scores, weights = self.rows.scores, self.rows.weights
        index = np.flatnonzero(self.status == NO_TRUTH)
        index = index[~np.isnan(scores[index])]
        if weights is not None:
            index = index[weights.rows[index] > 0]
        if not len(index):
            return None
        repeats = weights and Weights.of_rows(weights.rows[index])
        return ScoredRows(scores[index], np.zeros(len(index), dtype=bool), repeats)

    def unjudged(self) -> Ranking | None:
        rows = self.without_truth()
        return None if rows is None else compact(rank(rows, lowest_score(rows.scores)))


def labels_by_code(column: Coded) -> dict[int, Label]:
    """The label of each code that some row has."""
    return {code: as_label(column.values[code]) for code, rows in enumerate(rows_by_value(column)) if rows}


def truth_status(truth: Coded, labels: dict[int, Label], stated: Stated) -> Array:
    """For each row: USED, NO_TRUTH or IGNORED. `labels` has the label of each code in use."""
    status = np.full(len(truth.values), USED, dtype=np.uint8)
    status[[code for code, label in labels.items() if label in stated.ignore]] = IGNORED
    status[[code for code, label in labels.items() if label is None]] = NO_TRUTH
    return np.asarray(status[truth.codes])


def read_scored_truth(
    columns: dict[str, Column], weights: Weights | None, stated: Stated, scale: ScoreScale = PLAIN_SCALE
) -> tuple[ScoredTruth, ReadRows]:
    truth, scores = encode(columns["truth"], "truth"), as_scores(columns["score"], "score", scale)
    if len(truth.values) > MAX_CLASSES and not isinstance(truth.values, range):
        raise too_many_classes("truth")
    cluster = row_units(columns)
    if not len(scores):
        Audit(0).announce()
    lowest, audit = lowest_score(scores), Audit(len(scores))
    labels = labels_by_code(truth)
    absent = absent_from_truth(stated.ignore, labels.values()) if stated.ignore else stated.ignore
    kept = status = None
    if not is_one_row_each(weights) or isnan(lowest) or stated.ignore or None in labels.values():
        status = truth_status(truth, labels, stated)
        status[np.isnan(scores) & (status == USED)] = NO_PREDICTION
        kept, audit = kept_rows(status, weights)
        audit.announce()
        labels = labels_in_use(truth._replace(codes=truth.codes[kept]), "truth")
    sides = settle_sides(tuple(dict.fromkeys(labels.values())), stated)
    is_positive = rows_with(truth, [code for code, label in labels.items() if label in sides.positives])
    read = rows = ScoredRows(scores, is_positive, weights, cluster)
    if kept is not None and not kept.all():
        rows = rows.take(kept)
        lowest = lowest_score(rows.scores)
    return ScoredTruth(rows, lowest, sides, audit, absent), ReadRows(read, status)
