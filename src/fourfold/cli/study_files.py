"""From the options of `evaluate` to its columns, and to the object that judges them."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from fourfold.cli.reading import Labels, Order, Positive, Reading, Resolution, split_list
from fourfold.counting.bins import as_resolution
from fourfold.counting.counted import Counted
from fourfold.errors import InputError, counted, listing, quoted
from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.scores import Scores
from fourfold.evaluation.study.multiclass import Multiclass
from fourfold.evaluation.study.multilabel import Multilabel
from fourfold.inputs.columns import find_column
from fourfold.inputs.joining import Joined, join_on
from fourfold.inputs.labels import as_label
from fourfold.inputs.patterns import match_columns

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, kw_only=True)
class Columns:
    truth: Annotated[
        str, Option(metavar="COL", help="The true classes; or one yes/no column a label, as 'y_*' or A,B,C.")
    ]
    predicted: Annotated[str | None, Option(metavar="COL", help="The column with the predicted classes.")] = (
        None
    )
    score: Annotated[
        str | None,
        Option(
            metavar="COL",
            help="Scores, higher for positive; or one column a class or label, as 'prob_*' or A,B,C.",
        ),
    ] = None
    positive: Positive = None
    labels: Labels = None
    order: Order = None
    split: Annotated[
        str | None, Option(metavar="TEXT", help="A truth cell lists several labels, with this between them.")
    ] = None
    truth_file: Annotated[str | None, Option(metavar="FILE", help="Take the truth from this file.")] = None
    on: Annotated[
        str | None, Option(metavar="COL", help="The key that pairs its rows with those of FILE.")
    ] = None
    by: Annotated[
        list[str] | None, Option(metavar="COL", help="Also judge each group. Repeat it to cross columns.")
    ] = None
    cluster: Annotated[
        str | None,
        Option(metavar="COL", help="Rows with the same value, such as one patient's, belong together."),
    ] = None
    resolution: Resolution = None

    def check(self) -> None:
        if self.resolution is not None:
            as_resolution(self.resolution)
        if (self.predicted is None) == (self.score is None):
            raise InputError("Give either --predicted COL, for classes, or --score COL, for scores.")
        if (self.truth_file is None) != (self.on is None):
            raise InputError(
                "--truth-file and --on go together: the file, and the key column that both files have."
            )
        if self.split is not None and self.score is None:
            raise InputError("--split needs one score (or 0/1 call) for each label, like --score 'prob_*'.")


@dataclass(frozen=True, eq=False)
class Study:
    """What was read, row for row, and the object that was built from it.

    Of a file that was streamed, there is one row for each combination of values.
    """

    judged: Confusion | Scores | Multiclass | Multilabel
    truth: "pl.Series | dict[str, pl.Series]"
    prediction: "pl.Series | dict[str, pl.Series]"
    """The predicted classes or the scores; with several, under their labels."""
    others: "dict[str, pl.Series]"
    """The key, groups, clusters and weights, under their names."""
    title: str
    about: list[str]
    notes: list[str] = field(default_factory=list)
    joined: Joined | None = None


class _File:
    def __init__(self, file: str, reading: Reading, known: Sequence[str | None]) -> None:
        self.source, self.known = file, known
        # The weights may be in either file, so they are asked for by name. The copy shares what is loaded.
        reading._load(file)
        self.reading = copy(reading)
        vars(self.reading).update(count=None, weight=None)
        self._amounts = {"count": reading.count, "weight": reading.weight}
        self.place = "standard input" if file == "-" else PurePath(file).name

    @cached_property
    def names(self) -> list[str]:
        return self.reading.names(
            self.source, [name for name in self.known if name and not _may_be_several(name)]
        )

    def with_own_amounts(self, own: Sequence[str]) -> Reading:
        reading = copy(self.reading)
        vars(reading).update({option: name for option, name in self._amounts.items() if name in own})
        return reading

    def has_one(self, option: str) -> bool:
        return not _may_be_several(option) or option in self.names


def _may_be_several(option: str) -> bool:
    return "*" in option or "," in option


def read_study(file: str, columns: Columns, reading: Reading, stream: bool = False) -> Study:
    """`stream` lets a long file be counted piece by piece, for a caller that does not need the rows."""
    columns.check()
    predicted, apart = columns.predicted or columns.score or "", columns.truth_file
    main = _File(file, reading, [predicted, columns.on or columns.truth])
    second = main if apart is None else _File(apart, reading, [columns.truth, columns.on])
    by = [
        name
        for text in columns.by or []
        for name in ([text] if main.has_one(text) or second.has_one(text) else split_list(text) or [])
    ]
    keys = list(dict.fromkeys(filter(None, [columns.on, columns.cluster, *by])))
    amounts = list(filter(None, [reading.count, reading.weight]))
    scores = _score_columns(main, columns, [*keys, *amounts, *[columns.truth] * (second is main)])
    truths = _truth_columns(second, columns, scores)
    if second is main and (shared := [name for label, name in truths.items() if scores[label] == name]):
        raise InputError(
            f"--truth and --score both name {listing(shared)}. Give patterns that tell them apart."
        )
    scores = {label: scores[label] for label in truths} or scores
    if columns.resolution is not None and (scores or columns.score is None):
        raise InputError("--resolution bins one column of scores. Name one in --score, or leave it out.")
    counts, joined = None, None
    if stream and second is main and not scores:
        labels = [columns.truth, columns.predicted]
        counts = reading.count_if_long(file, labels, columns.score, by, columns.cluster, columns.resolution)
    frames: Any
    if counts is None:
        frames, joined = _read(main, second, columns, scores, truths, keys, amounts)
    else:
        frames, amounts = (counts.columns, counts.columns), []
    truth = {label: frames[1][name] for label, name in truths.items()} or frames[1][columns.truth]
    prediction = {label: frames[0][name] for label, name in scores.items()} or frames[0][predicted]
    others = {name: frames[0 if second is main or name in main.names else 1][name] for name in keys + amounts}
    judged = _judge(truth, prediction, counts or others, by, columns, reading)
    about = [
        f"Truth: {columns.truth}. {'Score' if columns.score else 'Prediction'}: {predicted}.",
        *reading.described(),
    ]
    if joined:
        about.append(joined.described())
    if columns.cluster:
        clusters = counted(others[columns.cluster].n_unique(), "cluster")
        about.append(f"Intervals allow for the {clusters} in column {columns.cluster!r}.")
    notes = joined.notes() if joined else []
    if truths and columns.truth.strip("*") and "*" in columns.truth:
        matching = match_columns(columns.truth, second.names).values()
        if unscored := [name for name in matching if name not in (*truths.values(), *scores.values(), *keys)]:
            notes.append(f"Truth columns with no score column, and so not judged: {listing(unscored)}.")
    return Study(judged, truth, prediction, others, f"Evaluation of {main.place}", about, notes, joined)


def _score_columns(file: _File, columns: Columns, taken: list[str]) -> dict[str, str]:
    """Each label's column, or nothing if there is just one prediction."""
    if columns.score is None:
        if "*" in (columns.predicted or "") and columns.predicted not in file.names:
            raise InputError("--predicted names one column of classes. For one column a label, use --score.")
        return {}
    if file.has_one(columns.score):
        if columns.split is None:
            return {}
        if columns.positive is None:
            raise InputError(
                "With --split, give one score a label, like --score 'prob_*', "
                "or name this score's label in --positive."
            )
        return {columns.positive: columns.score}
    if "*" not in columns.score:
        return {name: name for name in split_list(columns.score) or []}
    return match_columns(columns.score, [name for name in file.names if name not in taken], file.place)


def _truth_columns(file: _File, columns: Columns, scores: dict[str, str]) -> dict[str, str]:
    """Each label's column, or nothing if the truth is one column."""
    if file.has_one(columns.truth):
        return {}
    if not scores:
        if "*" not in columns.truth:
            find_column(columns.truth, file.names, file.place)
        raise InputError("With one truth column a label, give one score a label too, like --score 'prob_*'.")
    if columns.split is not None:
        raise InputError("--split reads the labels from one truth column, and --truth names several.")
    if "*" in columns.truth:
        found = match_columns(columns.truth, file.names, file.place)
    else:
        found = {name: name for name in split_list(columns.truth) or []}
    # A score pattern like 'y_*' also matches the truth columns of 'y_*_true'.
    scored = [label for label, name in scores.items() if label in found or name not in found.values()]
    wanted = split_list(columns.labels) or (scored or list(scores) if "*" in columns.truth else list(found))
    for kind, known in (("truth", found), ("score", scores)):
        if lacking := [label for label in wanted if label not in known]:
            raise InputError(
                f"There is no {kind} column for {listing(lacking)}; there are {listing(known, 30)}. "
                "Columns are matched by name: rename them, or choose the labels with --labels."
            )
    return {label: found[label] for label in wanted}


def _read(
    main: _File,
    second: _File,
    columns: Columns,
    scores: dict[str, str],
    truths: dict[str, str],
    keys: list[str],
    amounts: list[str],
) -> "tuple[tuple[pl.DataFrame, pl.DataFrame], Joined | None]":
    """The frames with the predictions and with the truth, row for row."""
    truth = list(truths.values()) or [columns.truth]
    numbers: list[Any] = list(scores.values()) or [columns.score]
    if second is main or columns.on is None:
        labels = [*truth, columns.predicted]
        reading = main.with_own_amounts(amounts)
        frame = reading.read(main.source, labels, numbers, keys, ids=[columns.cluster], split=columns.split)
        return (frame, frame), None
    for file in (main, second):
        find_column(columns.on, file.names, file.place)
    for name in keys + amounts:
        find_column(name, list(dict.fromkeys(main.names + second.names)), f"{main.place} or {second.place}")

    def own(names: list[str], in_main: bool) -> list[str]:
        return [name for name in names if (name in main.names) == in_main]

    first = main.with_own_amounts(own(amounts, True)).read(
        main.source, [columns.predicted], numbers, own(keys, True)
    )
    other = second.with_own_amounts(own(amounts, False)).read(
        second.source, truth, keys=[columns.on, *own(keys, False)], split=columns.split
    )
    joined = join_on(columns.on, first, other, (main.place, second.place))
    return (joined.first, joined.second), joined


def _judge(
    truth: Any,
    prediction: Any,
    others: "dict[str, pl.Series] | Counted",
    by: list[str],
    columns: Columns,
    reading: Reading,
) -> Confusion | Scores | Multiclass | Multilabel:
    rows = {"data": others, "cluster": columns.cluster, "by": by or None, **reading.arguments()}
    rows["labels"], order = split_list(columns.labels), split_list(columns.order)
    if columns.predicted is not None:
        confusion = Confusion(truth, prediction, order=order, positive=columns.positive, **rows)
        if not confusion.n:
            raise InputError(f"There are no rows to judge. {confusion.audit}")
        return confusion
    if isinstance(prediction, dict) and not isinstance(truth, dict) and columns.split is None:
        if columns.positive is not None:
            raise InputError(
                f"With one score a class, every class is judged. For {quoted(as_label(columns.positive))} "
                "alone, name its one column in --score; else leave out --positive."
            )
        return Multiclass(truth, prediction, order=order, **rows)
    if order is not None:
        raise InputError("--order is for classes, so it needs --predicted COL, or one score for each class.")
    if isinstance(prediction, dict):
        positive = None if columns.split else columns.positive
        return Multilabel(truth, prediction, split=columns.split, positive=positive, **rows)
    return Scores(truth, prediction, positive=columns.positive, resolution=columns.resolution, **rows)
