"""From a caller's columns of labels and of a judge's replies to a JudgedSample."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from fourfold.arguments import Label, Labelling, choices_of
from fourfold.counting.combinations import count_combinations
from fourfold.counting.encoding import Coded, as_scores, encode, rows_among, score_grades
from fourfold.counting.ranking import rows_by_value
from fourfold.counting.units import row_units
from fourfold.errors import InputError, check_choice
from fourfold.formulas.arrays import Array
from fourfold.inputs.class_refusals import (
    refuse_doubtful_labels,
    refuse_misspelled_positive,
    refuse_scores_as_labels,
)
from fourfold.inputs.classes import Classes, Stated, check_positives, negative_name, settle_classes
from fourfold.inputs.columns import Column
from fourfold.inputs.design import Design
from fourfold.inputs.labels import as_label, conventional_pair, numeric_value
from fourfold.inputs.numbers import Weights, as_numbers, row_weights
from fourfold.inputs.row_status import IGNORED, NO_PREDICTION, NO_TRUTH, USED, kept_rows
from fourfold.inputs.score_scale import ScoreScale
from fourfold.inputs.several_columns import several_columns
from fourfold.samples.doubtful_labels import absent_from_truth, refuse_doubtful_table, unused_ignore
from fourfold.samples.gathering import gather_groups
from fourfold.samples.grouping import GroupColumn, Grouping
from fourfold.samples.judged_sample import JudgedRows, JudgedSample, JudgedShare, System
from fourfold.samples.scored_truth import labels_by_code
from fourfold.samples.table_sample import TableSample
from fourfold.wording import counted, exact, listing, quoted

MAX_RATE_CLASSES = 1000
MAX_CORRECTED_CLASSES = 100
_GLANCED = 1000


class Meaning(NamedTuple):
    """What the caller said about the values."""

    stated: Stated
    labelling: Labelling
    scale: ScoreScale
    threshold: Any

    @classmethod
    def of(
        cls, labelling: Labelling, positive: Any, labels: Any, ignore: Any, threshold: Any, scale: ScoreScale
    ) -> Self:
        check_choice("labelled", labelling, choices_of(Labelling))
        return cls(Stated.of(labels, None, positive, ignore), labelling, scale, threshold)


class _Judge(NamedTuple):
    """Exactly one of the three, or none where there is no judge."""

    replies: Coded | None = None
    flagged: Array | None = None
    """1, 0 or NaN, from a score that was cut."""
    chances: dict[Label, Array] | None = None
    """By class. Those of the positive class are under None, if there are no others."""

    def is_missing(self) -> Any:
        if self.replies is not None:
            return rows_among(self.replies, {None})
        numbers = [self.flagged] if self.flagged is not None else list((self.chances or {}).values())
        return np.isnan(numbers).any(axis=0)

    @property
    def is_yes_or_no(self) -> bool:
        return self.flagged is not None or None in (self.chances or {})


def read_judged(
    given: Mapping[str | None, tuple[Any, Any]], meaning: Meaning, design: Design
) -> JudgedSample:
    """`given` has each system's truth and judge. A lone system is named None."""
    is_judged = _check_request([predicted for _, predicted in given.values()], meaning)
    asked: dict[str, Any] = {}
    judge_roles = []
    for name, (truth, predicted) in given.items():
        asked[_role("truth", name)] = truth
        own = _judge_columns(predicted, meaning, design.data)
        judge_roles.append({label: _role("predicted", name, label) for label in own})
        asked |= {judge_roles[-1][label]: column for label, column in own.items()}
    columns, grouped = gather_groups(asked, design)
    truths = [encode(columns[_role("truth", name)], "truth") for name in given]
    seen = list(dict.fromkeys(label for truth in truths for label in labels_by_code(truth).values()))
    notes = list(unused_ignore(absent_from_truth(meaning.stated.ignore, seen)))
    seen = [label for label in seen if label is not None and label not in meaning.stated.ignore]
    judges = [
        _judge({label: columns[role] for label, role in roles.items()}, seen, meaning)
        for roles in judge_roles
    ]
    settled = _classes(truths, judges, seen, meaning.stated)
    numbers, classes, positive = _counted_classes(settled, any(each.is_yes_or_no for each in judges), meaning)
    systems = [
        _system(name, truth, judge, numbers, len(classes))
        for name, truth, judge in zip(given, truths, judges, strict=True)
    ]
    status = np.full(len(truths[0].codes), USED, np.uint8)
    for truth, judge, system in zip(truths, judges, systems, strict=True):
        if is_judged:
            status[judge.is_missing()] = NO_PREDICTION
        else:
            status[system.truth == len(classes)] = NO_TRUTH
            status[rows_among(truth, meaning.stated.ignore - {None})] = IGNORED
    weights = row_weights(columns, lambda: status != USED)
    groups = None if grouped is None else grouped.groups
    rows, status = _merged(systems, weights, row_units(columns), groups, status, len(classes))
    whole = _share(rows, status, np.arange(len(status)))
    whole.audit.need_rows()
    whole.audit.announce()
    notes += _stray_replies(judges, numbers)
    sample = JudgedSample(*whole, classes, positive, meaning.labelling, None, tuple(notes))
    if grouped and rows.groups:
        sample.grouping = _grouping(sample, rows, status, replace(grouped, groups=rows.groups))
        sample.check_groups()
    return sample


def _role(role: str, *details: Label) -> str:
    known = [str(detail) for detail in details if detail is not None]
    return f"{role} ({', '.join(known)})" if known else role


def _check_request(judges: Sequence[Any], meaning: Meaning) -> bool:
    """Returns whether there is a judge."""
    if len({judge is None for judge in judges}) > 1:
        raise InputError("Only some of the systems have a judge. Give `predicted=` for each, or for none.")
    if judges[0] is not None:
        if meaning.stated.ignore:
            raise InputError(
                "`ignore=` can leave out only rows that have a label, and would keep the others like them. "
                "Count that value as a class of its own. If it means no label, make it empty, or read the "
                "file with `missing=`."
            )
        return True
    of_a_judge = {
        "labelled": meaning.labelling != "random",
        "threshold": meaning.threshold is not None,
        "lower": meaning.scale.lower,
        "score_order": meaning.scale.grades is not None,
    }
    for argument, is_given in of_a_judge.items():
        if is_given:
            raise InputError(f"`{argument}=` is about a judge or a test. Name its column in `predicted=`.")
    return False


def _judge_columns(predicted: Any, meaning: Meaning, data: Any) -> dict[Label, Any]:
    """One under None, or one for each class."""
    if predicted is None:
        return {}
    several = several_columns(predicted, data, meaning.stated.labels, "predicted") or {None: predicted}
    return several if len(several) > 1 else {None: next(iter(several.values()))}


def _judge(columns: dict[Label, Column], seen: Collection[Label], meaning: Meaning) -> _Judge:
    scale, threshold = meaning.scale, meaning.threshold
    if not columns:
        return _Judge()
    if None not in columns:
        if threshold is not None or scale.lower or scale.grades:
            raise InputError(
                "`threshold=`, `lower=` and `score_order=` are for one score. Name one in `predicted=`."
            )
        return _Judge(chances={label: _as_chances(column, meaning) for label, column in columns.items()})
    column = columns[None]
    if threshold is not None:
        scale = scale.graded(score_grades(column))
        keys = as_scores(column, "predicted", scale)
        return _Judge(flagged=np.where(np.isnan(keys), np.nan, keys >= scale.key_of(threshold)))
    if scale.lower or scale.grades:
        raise InputError(
            "`lower=` and `score_order=` say how to cut a score. Give its cut-off in `threshold=`."
        )
    known = {*seen, *(meaning.stated.labels or ())}
    # A glance mostly tells, and spares a sort of all the distinct probabilities.
    if not _has_fractions(encode(column[:_GLANCED], "predicted"), known):
        replies = encode(column, "predicted")
        if not _has_fractions(replies, known):
            return _Judge(replies)
    return _Judge(chances={None: _as_chances(column, meaning)})


def _has_fractions(column: Coded, classes: Collection[Label]) -> bool:
    """Half grades and codes like 250.1 are classes, where the truth has such."""
    if any((numeric_value(label) or 0) % 1 for label in classes):
        return False
    return any((numeric_value(as_label(value)) or 0) % 1 for value in column.values)


def _as_chances(column: Column, meaning: Meaning) -> Array:
    if meaning.labelling != "random":
        other_way = (
            ", or name the bands that were drawn from in `strata=`"
            if meaning.labelling == "by-prediction"
            else ""
        )
        raise InputError(
            f"`labelled='{meaning.labelling}'` needs the judge's classes, and these are scores. Cut them "
            f"with `threshold=`{other_way}."
        )
    chances = as_numbers(column, "predicted").astype(float, copy=False)
    if (outside := (chances < 0) | (chances > 1)).any():
        raise InputError(
            f"predicted has {exact(chances[outside.argmax()])} in row {outside.argmax() + 1:,}, which is "
            "neither a class nor a probability. Cut such scores with `threshold=`."
        )
    return chances


def _replies(judges: Sequence[_Judge]) -> Counter[Label]:
    """How many rows have each."""
    rows: Counter[Label] = Counter()
    for replies in (judge.replies for judge in judges if judge.replies is not None):
        for value, times in zip(replies.values, rows_by_value(replies), strict=True):
            rows[as_label(value)] += times
    del rows[None]
    return +rows


def _classes(truths: Sequence[Coded], judges: Sequence[_Judge], seen: list[Label], stated: Stated) -> Classes:
    if not seen:
        raise InputError("The truth has no label in any row. A rate needs some rows whose class is known.")
    refuse_scores_as_labels(seen, (), "truth")
    refuse_doubtful_labels(seen, stated, leave_out="missing")
    for truth, judge in zip(truths, judges, strict=True):
        if judge.replies is not None:
            _refuse_other_coding(truth, judge.replies, seen, stated)
    # A rare class may be missing from the labelled rows. A reply that comes once is a stray.
    others = [
        label for label, rows in _replies(judges).items() if rows > 1 or label in stated.positive_classes
    ]
    others += [label for judge in judges for label in judge.chances or () if label is not None]
    if len(seen) == 2 and conventional_pair(seen):
        others = [label for label in others if label in stated.positive_classes]
    classes = settle_classes(stated._replace(positive=None) if stated.positives else stated, seen, others)
    check_positives(stated.positives, classes.labels)
    for positive in () if classes.stated else stated.positive_classes:
        refuse_misspelled_positive(
            positive, [each for each in classes.labels if each not in stated.positives]
        )
    return classes


def _counted_classes(
    classes: Classes, is_yes_or_no: bool, meaning: Meaning
) -> tuple[dict[Label, int], tuple[Label, ...], Label]:
    """Each label's number, the classes so numbered, and any positive one. They may be just two sides."""
    labels, several = classes.labels, meaning.stated.positives
    most = MAX_CORRECTED_CLASSES if meaning.labelling == "by-class" else MAX_RATE_CLASSES
    if not (several or is_yes_or_no or len(labels) > most):
        return classes.numbers, labels, classes.positive
    if several or classes.positive is not None:
        positives, name = (
            (several, meaning.stated.positive) if several else ((classes.positive,), classes.positive)
        )
        negatives = [label for label in labels if label not in positives]
        sides = negatives[0] if len(negatives) == 1 else negative_name(positives), name
        return {label: int(label in positives) for label in labels}, sides, name
    if is_yes_or_no:
        raise InputError(
            f"The truth has {listing(labels)}, and nothing says which class a high score stands for. "
            f"Name it with `positive=`, like {quoted(labels[-1])}."
        )
    raise InputError(
        f"There are {len(labels):,} classes, and the limit for their rates is {most:,}. Name one in "
        "`positive=`."
    )


def _refuse_other_coding(truth: Coded, replies: Coded, seen: list[Label], stated: Stated) -> None:
    # The positive class may be missing from the labelled rows.
    table = TableSample(count_combinations([truth, replies]), stated._replace(positive=None, positives=()))
    refuse_doubtful_table(table.table, table.stated, table.n)
    said = [label for label in labels_by_code(replies).values() if label is not None]
    refuse_doubtful_labels(list(dict.fromkeys([*seen, *said])), stated, "prediction", "missing")
    known = {*seen, *stated.positive_classes}
    grades = [label for label in said if label not in known and numeric_value(label) is not None]
    if len(seen) == 2 and conventional_pair(seen) and grades and stated.labels is None:
        raise InputError(
            f"The truth has {listing(seen)}, and predicted also has {listing(grades)}. If those are scores, "
            "cut them with `threshold=`; if classes, list every class in `labels=`; if they mean no reply, "
            "read the file with `missing=`."
        )


def _system(
    name: str | None, truth: Coded, judge: _Judge, numbers: Mapping[Label, int], classes: int
) -> System:
    def numbered(column: Coded) -> Array:
        return np.array([numbers.get(as_label(value), classes) for value in column.values], np.intp)[
            column.codes
        ]

    if judge.replies is not None:
        return System(name, numbered(truth), numbered(judge.replies))
    if judge.flagged is not None:
        return System(name, numbered(truth), (judge.flagged == 1).astype(np.intp))
    if judge.chances is None:
        return System(name, numbered(truth))
    if judge.is_yes_or_no:
        return System(
            name, numbered(truth), chances=np.array([1 - judge.chances[None], judge.chances[None]]).T
        )
    if set(numbers) != set(judge.chances):
        raise InputError(
            f"The classes are {listing(numbers)}, and predicted has columns for {listing(judge.chances)}. "
            "Give one for each class, named after it or listed in `labels=`."
        )
    chances = np.zeros((classes, len(truth.codes)))
    for label, column in judge.chances.items():
        chances[numbers[label]] += column
    return System(name, numbered(truth), chances=chances.T)


def _merged(
    systems: Sequence[System],
    weights: Weights | None,
    units: Coded | None,
    groups: Coded | None,
    status: Array,
    classes: int,
) -> tuple[JudgedRows, Array]:
    """Rows that are alike become one. Probabilities are rarely alike, and many systems' calls neither."""
    if len(systems) > 2 or any(system.chances is not None for system in systems):
        return JudgedRows(tuple(systems), weights or Weights.of_ones(len(status)), units, groups), status
    columns = [
        Coded(column, range(classes + 1))
        for system in systems
        for column in system[1:3]
        if column is not None
    ]
    columns += [Coded(status, range(IGNORED + 1)), *filter(None, [units, groups])]
    counts = count_combinations(columns, weights)
    kinds = iter(counts.columns)
    merged = tuple(
        System(system.name, next(kinds).codes, next(kinds).codes if system.has_judge else None)
        for system in systems
    )
    status = next(kinds).codes
    return JudgedRows(merged, counts.weights, units and next(kinds), groups and next(kinds)), status


def _share(rows: JudgedRows, status: Array, index: Array) -> JudgedShare:
    kept, audit = kept_rows(status[index], rows.weights.take(index))
    return JudgedShare(rows if kept.sum() == len(status) else rows.take(index[kept]), audit)


def _grouping(
    sample: JudgedSample, rows: JudgedRows, status: Array, grouped: GroupColumn
) -> Grouping[JudgedShare]:
    """Rows that were labelled by class and have no group show the judge's errors in every group."""
    grouping = grouped.split(lambda index: index)
    shared = np.empty(0, np.intp)
    if sample.labelling == "by-class" and None in grouping.shares:
        ungrouped = grouping.shares.pop(None)
        is_labelled = np.all([sample.labelled(system)[ungrouped] for system in rows.systems], axis=0)
        shared = ungrouped[is_labelled]
        if not is_labelled.all():
            grouping.shares[None] = ungrouped[~is_labelled]
    shares = {
        group: _share(rows, status, index if group is None else np.append(index, shared))
        for group, index in grouping.shares.items()
    }
    return Grouping(grouping.by, shares, grouping.orders)


def _stray_replies(judges: Sequence[_Judge], numbers: Collection[Label]) -> list[str]:
    strays = {label: rows for label, rows in _replies(judges).items() if label not in numbers}
    if not strays:
        return []
    return [
        f"In {counted(sum(strays.values()), 'row')} the judge's reply is no class: {listing(strays, 3)}. "
        "These count as a call for none of them."
    ]
