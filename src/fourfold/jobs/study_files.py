"""From a job's options to one model's columns, and to the object that judges them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fourfold.analyses.pairing import FOLDS_OF_STAGES
from fourfold.analyses.questions import NOTHING_TO_AVERAGE
from fourfold.errors import InputError
from fourfold.files.joining import Joined, join_by_position, join_on
from fourfold.inputs.classes import Stated
from fourfold.inputs.columns import find_column
from fourfold.inputs.group_rules import column_of
from fourfold.inputs.labels import as_labels
from fourfold.inputs.patterns import match_columns
from fourfold.jobs.options import as_columns, as_names
from fourfold.jobs.reading import Reading
from fourfold.jobs.study_columns import (
    StudyColumns,
    StudyFile,
    check_positions,
    listed_scores,
    marked_classes,
    score_columns,
    truth_columns,
)
from fourfold.jobs.top_class import check_top_class
from fourfold.objects.confusion import Confusion
from fourfold.objects.label_calls import LabelCalls
from fourfold.objects.multiclass import Multiclass
from fourfold.objects.multilabel import Multilabel
from fourfold.objects.scores import Scores
from fourfold.objects.stages import Stages
from fourfold.reports.content.gate import add_gate
from fourfold.reports.document import Document
from fourfold.results.gate import Gate
from fourfold.samples.by_label import ByLabel
from fourfold.samples.stage_sample import NO_SLICES
from fourfold.wording import counted, listing

if TYPE_CHECKING:
    import polars as pl

Judged = Confusion | Scores | Multiclass | Multilabel | LabelCalls | Stages


@dataclass(frozen=True, eq=False)
class Study:
    """What was read, row for row, and the object that was built from it.

    Of a file that was streamed, there is one row for each combination of values.
    """

    build: Callable[[], Judged]
    truth: "pl.Series | dict[str, pl.Series]"
    prediction: "pl.Series | dict[str, pl.Series]"
    """The predicted classes or the scores; with several, under their labels."""
    others: "dict[str, pl.Series]"
    """The key, groups, clusters and weights, under their names."""
    by: list[str]
    place: str
    about: list[str]
    notes: list[str] = field(default_factory=list)
    joined: Joined | None = None
    slices: list[str] = field(default_factory=list)
    folds: list[str] = field(default_factory=list)
    unused_truth: int = 0

    @cached_property
    def subject(self) -> Judged:
        """A paired comparison needs only the rows, and so never builds it."""
        return self.build()

    @property
    def unmatched_truth(self) -> int:
        """The rows of the truth's file that have no partner."""
        return self.joined.unmatched[1].rows if self.joined else 0

    @property
    def unpredicted(self) -> int:
        """Those of them that are not said to be of other sets."""
        return max(self.unmatched_truth - self.unused_truth, 0)

    def unpredicted_notes(self) -> list[str]:
        """For a report with requirements."""
        if not self.unpredicted:
            return []
        allowed = f", and `unused_truth=` allows {self.unused_truth:,}" if self.unused_truth else ""
        return [
            f"No requirement can pass while the truth file has {counted(self.unmatched_truth, 'row')} with "
            f"no prediction{allowed}. If all of them are of other sets, such as that for validation, give "
            f"`unused_truth={self.unmatched_truth}`, or take them out of that file."
        ]

    def add_to(self, document: Document, gate: Gate | None) -> None:
        """What the reading calls for, and the verdicts."""
        document.notes[:0] = self.notes
        if self.joined:
            document.input |= {
                "unmatched_predictions": self.joined.unmatched[0].rows,
                "unmatched_truth": self.unmatched_truth,
            }
        if gate is not None:
            add_gate(document, gate)
            document.notes += self.unpredicted_notes()


def checked_study(file: str, columns: StudyColumns, reading: Reading, stream: bool = False) -> Study:
    """With the checks on its scores that need its options or its other columns."""
    study = read_study(file, columns, reading, stream)
    check_positive(study.subject, columns)
    if columns.score:
        check_top_class(study.subject, file, columns.score, columns, reading)
    return study


def check_positive(subject: Any, columns: StudyColumns) -> None:
    if columns.split and columns.positive and isinstance(subject.sample, ByLabel) and len(subject.labels) > 1:
        raise InputError(
            "With `split=` and one score a label, every label is judged. Leave out `positive=`; "
            "`labels=` picks some of them."
        )


def read_study(file: str, columns: StudyColumns, reading: Reading, stream: bool = False) -> Study:
    """`stream` lets a long file be counted piece by piece, for a caller that does not need the rows."""
    columns.check()
    predicted, apart = columns.predicted or columns.score or "", columns.truth_file
    main = StudyFile(file, reading, [predicted, columns.truth if apart is None else columns.on])
    second = main if apart is None else StudyFile(apart, reading, [columns.truth, columns.on])
    by, slices, folds = (
        as_columns(each, lambda: main.names + second.names)
        for each in (columns.by, columns.slices, columns.folds)
    )
    keys = list(dict.fromkeys(filter(None, [columns.on, *reading.units, *by, *slices, *folds])))
    amounts = list(filter(None, [reading.count, reading.weight]))
    scores = score_columns(main, columns, [*keys, *amounts, *([columns.truth] if second is main else [])])
    truths = truth_columns(second, columns, scores)
    if second is main and (shared := [name for label, name in truths.items() if scores[label] == name]):
        option = "score" if columns.score else "predicted"
        raise InputError(
            f"`truth=` and `{option}=` both name {listing(shared)}. Give patterns that tell them apart."
        )
    scores = {label: scores[label] for label in truths} or scores
    if columns.resolution is not None and (scores or columns.score is None):
        raise InputError("`resolution=` bins one column of scores. Name one in `score=`, or leave it out.")
    counts, joined = None, None
    needs_rows = slices or folds or any(":" in name and name not in main.names for name in by)
    if stream and second is main and not scores and columns.split is None and not needs_rows:
        labels, score = (
            ([columns.truth], predicted) if columns.holds_numbers else ([columns.truth, predicted], None)
        )
        counts = reading.count_if_long(file, labels, score, by, columns.resolution, bool(columns.lower))
    frames: Any
    if counts is None:
        frames, joined = _read(
            main, second, columns, list(scores.values()) or [predicted], truths, keys, amounts
        )
    else:
        frames, amounts = (counts.columns, counts.columns), []
    truth: Any = {label: frames[1][name] for label, name in truths.items()} or frames[1][columns.truth]
    prediction: Any = {label: frames[0][name] for label, name in scores.items()} or frames[0][predicted]
    others = {name: frames[0 if second is main or _holds(main, name) else 1][name] for name in keys + amounts}
    if counts is None and columns.score and not scores and prediction.dtype.is_nested():
        prediction = listed_scores(prediction, truth, columns)
    if columns.predicted and scores and not truths and columns.split is None:
        prediction = marked_classes(prediction)
    rows = {"data": counts or others, "by": by or None, **reading.arguments()}

    def build() -> Judged:
        with reading.naming_encoding():
            subject = _subject(truth, prediction, dict(rows), folds, columns, reading)
        subject.audit.need_rows()
        return subject

    about = [
        f"Truth: {columns.truth}. {'Score' if columns.score else 'Prediction'}: {predicted}.",
        *reading.described(),
    ]
    if joined:
        about.append(joined.described())
    if reading.cluster:
        from fourfold.counting.polars_values import compact_ids, count_distinct

        ids = compact_ids(others[reading.cluster])
        about += reading.about_clusters(count_distinct(ids))
        if counts is None:
            rows["cluster"] = ids
    notes = [*reading.notes, *main.notes, *(joined.notes() if joined else [])]
    if truths and columns.truth.strip("*") and "*" in columns.truth:
        matching = match_columns(columns.truth, second.names).values()
        if unscored := [name for name in matching if name not in (*truths.values(), *scores.values(), *keys)]:
            notes.append(f"Truth columns with no score column, and so not judged: {listing(unscored)}.")
    return Study(
        build,
        truth,
        prediction,
        others,
        by,
        main.place,
        about,
        notes,
        joined,
        slices,
        folds,
        columns.unused_truth,
    )


def _holds(file: StudyFile, name: str) -> bool:
    return column_of(name, file.names) in file.names


def _read(
    main: StudyFile,
    second: StudyFile,
    columns: StudyColumns,
    outputs: list[str],
    truths: dict[str, str],
    keys: list[str],
    amounts: list[str],
) -> "tuple[tuple[pl.DataFrame, pl.DataFrame], Joined | None]":
    """The frames with the predictions and with the truth, row for row."""
    truth = list(truths.values()) or [columns.truth]
    numbers, calls = (outputs, []) if columns.holds_numbers else ([], outputs)
    if second is main:
        reading = main.with_own_amounts(amounts)
        frame = reading.read(
            main.source, [*truth, *calls], numbers, keys, ids=reading.units, split=columns.split
        )
        return (frame, frame), None
    for file in (main, second) if columns.on is not None else ():
        find_column(columns.on or "", file.names, file.place)
    for name in keys + amounts:
        both = list(dict.fromkeys(main.names + second.names))
        find_column(column_of(name, both), both, f"{main.place} or {second.place}")

    def own(names: list[str], in_main: bool) -> list[str]:
        return [name for name in names if _holds(main, name) == in_main]

    first = main.with_own_amounts(own(amounts, True)).read(
        main.source, calls, numbers, own(keys, True), split=columns.split
    )
    skipped = main.reading.skipped_rows
    other = second.with_own_amounts(own(amounts, False)).read(
        second.source, truth, keys=[columns.on, *own(keys, False)], split=columns.split
    )
    places = main.place, second.place
    if columns.on is not None:
        joined = join_on(columns.on, first, other, places)
    else:
        joined = join_by_position(first, other, places)
        check_positions(main, second, [skipped, second.reading.skipped_rows], [*truth, *outputs])
    return (joined.first, joined.second), joined


def _subject(
    truth: Any,
    prediction: Any,
    rows: dict[str, Any],
    folds: list[str],
    columns: StudyColumns,
    reading: Reading,
) -> Judged:
    if folds:
        rows["folds"] = folds
    rows["labels"], order = reading.labels(as_names(columns.labels)), as_names(columns.order)
    over, has_many = as_names(columns.over), isinstance(prediction, dict)
    if columns.predicted is not None and not has_many:
        return Confusion(
            truth, prediction, order=order, positive=columns.positives, split=columns.split, over=over, **rows
        )
    if has_many and not isinstance(truth, dict) and columns.split is None:
        if columns.positive:
            raise InputError(
                f"With one score a class, every class is judged. For {listing(as_labels(columns.positive))} "
                "alone, name its one column in `score=`; else leave out `positive=`."
            )
        return Multiclass(truth, prediction, order=order, over=over, **columns.scale, **rows)
    if order is not None:
        if has_many or columns.split is not None:
            raise InputError(
                "`order=` is for a truth of one class a row. For a score that is a grade, use `score_order=`."
            )
        if not columns.positive:
            for name in ("over", "resolution"):
                if getattr(columns, name) is not None:
                    raise InputError(
                        f"`{name}=` does not apply to the stages of an ordered truth. Leave it out."
                    )
            if folds:
                raise InputError(FOLDS_OF_STAGES)
            if columns.slices:
                raise InputError(NO_SLICES)
            return Stages(truth, prediction, order=order, **columns.scale, **rows)
        # With its positive stages named, an order only lists the classes.
        Stated.of(rows["labels"], order)
        rows["labels"] = reading.labels(order)
    rows |= {"split": columns.split, "positive": columns.positives}
    if has_many and columns.predicted is not None:
        return LabelCalls(truth, prediction, over=over, **rows)
    if has_many:
        return Multilabel(truth, prediction, over=over, **columns.scale, **rows)
    if over is not None:
        raise InputError(NOTHING_TO_AVERAGE)
    return Scores(truth, prediction, resolution=columns.resolution, **columns.scale, **rows)
