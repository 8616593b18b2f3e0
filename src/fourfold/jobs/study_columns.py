"""The columns of one model's study, and the columns that their patterns stand for."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from fourfold.analyses.pairing import FOLDS_WITH_SLICES
from fourfold.counting.bins import as_resolution
from fourfold.errors import InputError
from fourfold.files.joining import refuse_other_gaps, refuse_other_order
from fourfold.inputs.classes import NOTHING_STATED
from fourfold.inputs.columns import find_column
from fourfold.inputs.labels import as_label, as_labels, conventional_pair
from fourfold.inputs.patterns import every_match, match_columns
from fourfold.inputs.score_scale import ScoreScale
from fourfold.jobs.options import as_names
from fourfold.jobs.reading import Reading, place_of
from fourfold.samples.label_truth import as_calls
from fourfold.wording import counted, listing

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, kw_only=True)
class StudyColumns:
    """A job's options for one model, each as the text that a command line would hold."""

    truth: str
    predicted: str | None = None
    score: str | None = None
    positive: tuple[str, ...] = ()
    labels: str | None = None
    order: str | None = None
    split: str | None = None
    truth_file: str | None = None
    on: str | None = None
    by: Sequence[str] = ()
    slices: Sequence[str] = ()
    folds: Sequence[str] = ()
    resolution: float | None = None
    by_position: bool = False
    unused_truth: int = 0
    over: str | None = None
    lower: bool | None = None
    score_order: str | None = None
    logits: bool | None = None

    @property
    def positives(self) -> tuple[str, ...] | None:
        """As a constructor takes them."""
        return self.positive or None

    @property
    def holds_numbers(self) -> bool:
        """Whether the model's output is read as numbers, and not as labels."""
        return self.score is not None and self.score_order is None

    @property
    def scale(self) -> dict[str, Any]:
        """What the scores mean, as arguments of a constructor."""
        return {"lower": self.lower, "score_order": as_names(self.score_order), "logits": self.logits}

    def classes(self, reading: Reading) -> dict[str, Any]:
        """What the truth means, as arguments of a comparison."""
        return {
            "labels": reading.labels(as_names(self.labels)),
            "order": as_names(self.order),
            "positive": self.positives,
            "over": as_names(self.over),
            "split": self.split,
            "ignore": reading.ignore,
        }

    def check(self) -> None:
        if self.slices and self.resolution is not None:
            raise InputError("A search of `slices=` needs the rows themselves. Leave out `resolution=`.")
        if self.slices and self.folds:
            raise InputError(FOLDS_WITH_SLICES)
        if self.resolution is not None:
            as_resolution(self.resolution)
        if (self.predicted is None) == (self.score is None):
            raise InputError("Give either `predicted='COL'`, for classes, or `score='COL'`, for scores.")
        if self.on is not None and self.by_position:
            raise InputError("Give `on=` or `by_position=True`, not both.")
        if (self.truth_file is None) == (self.on is not None or self.by_position):
            raise InputError(
                "`truth_file=` and `on=` go together: the file, and the key column that both files have. "
                "If they have none, `by_position=True` pairs their rows in order."
            )
        if self.score is None and (
            given := [name for name, value in self.scale.items() if value is not None]
        ):
            raise InputError(
                f"`{given[0]}=` is for scores, so it needs `score='COL'` in place of `predicted=`."
            )
        scale = ScoreScale.of(*self.scale.values())
        if self.resolution is not None:
            scale.check_resolution()


class StudyFile:
    """One of the files of a study: the predictions, or the truth that is joined to them."""

    def __init__(self, file: str, reading: Reading, known: Sequence[str | None]) -> None:
        self.source, self.known = file, known
        # The weights may be in either file, so they are asked for by name.
        reading.open(file)
        self.reading = replace(reading, count=None, weight=None)
        self._amounts = {"count": reading.count, "weight": reading.weight}
        self.place = place_of(file)
        self.notes: list[str] = []

    @cached_property
    def names(self) -> list[str]:
        return self.reading.names(
            self.source, [name for name in self.known if name and not _may_be_several(name)]
        )

    def with_own_amounts(self, own: Sequence[str]) -> Reading:
        amounts: dict[str, Any] = {option: name for option, name in self._amounts.items() if name in own}
        return replace(self.reading, **amounts)

    def has_one(self, option: str) -> bool:
        return not _may_be_several(option) or option in self.names


def check_positions(
    main: StudyFile, second: StudyFile, skipped: list[tuple[int, ...]], taken: Sequence[str]
) -> None:
    """Files of one length may still be out of step. The `taken` columns are no keys."""
    places = main.place, second.place
    refuse_other_gaps(skipped, places)
    shared = [name for name in main.names if name in second.names and name not in taken]
    frames = []
    # A fault in a column that nobody named must not stop the command.
    with suppress(InputError):
        frames = [each.reading.read(each.source, [], keys=shared) for each in (main, second) if shared]
    if frames:
        refuse_other_order(frames[0], frames[1], places)


def _may_be_several(option: str) -> bool:
    return "*" in option or "," in option


def score_columns(file: StudyFile, columns: StudyColumns, taken: list[str]) -> dict[str, str]:
    """Each label's column of scores or of calls, or nothing if there is just one prediction."""
    option = columns.score or columns.predicted or ""
    if file.has_one(option):
        if columns.split is not None and not columns.positive:
            raise InputError(
                "With `split=`, give one column a label, like `score='prob_*'` or `predicted='A,B,C'`, "
                "or name this column's label in `positive=`."
            )
        is_one_label = columns.split is not None and columns.score and len(columns.positive) == 1
        return {columns.positive[0]: option} if is_one_label and columns.resolution is None else {}
    if "*" not in option:
        return {name: name for name in as_names(option) or []}
    names = [name for name in file.names if name not in taken]
    if columns.score is None or columns.score_order is not None:
        return match_columns(option, names, file.place)
    found = match_columns(columns.score, names, file.place)
    words = file.reading.word_columns(file.source, found.values())
    scores = {label: name for label, name in found.items() if name not in words}
    matched = every_match(columns.score, names, file.place)
    if scores and (left := [name for label, name in matched.items() if label not in scores]):
        file.notes.append(
            f"Columns that match {columns.score!r} but hold no scores: {listing(left)}. Set aside."
        )
    return scores or found


def listed_scores(
    lists: "pl.Series", truth: "pl.Series", columns: StudyColumns
) -> "pl.Series | dict[str, pl.Series]":
    """From a list in each cell to each class's column; for a pair, to that of the positive class."""
    size = len(next((each for each in lists if each is not None), ()))
    labels, split = columns.labels or columns.order, columns.split
    names = as_names(labels) or list(map(str, range(size)))
    known = as_labels(names)
    seen = set() if labels or split else set(as_labels(truth.unique())) - {None}
    if len(names) != size or (seen and not seen & set(known)):
        raise InputError(
            f"Column {lists.name!r} has {size} scores in each row, and does not say whose they are. "
            "List their classes, in that order, in `labels=`."
        )
    scores = {name: lists.list.get(at) for at, name in enumerate(names)}
    if size > 2 or split:
        return scores
    pair = conventional_pair(known)
    chosen = as_label(columns.positive[0]) if columns.positive else pair and pair[1]
    # With no such class either column will do, since the object then asks for `positive=`.
    place = known.index(chosen) if chosen in known else 1
    own, other = scores[names[place]], scores[names[1 - place]]
    if columns.logits:
        return own - other
    if (
        columns.logits is None
        and not columns.lower
        and not all(each.is_between(0, 1).all() for each in (own, other))
    ):
        raise InputError(
            f"Column {lists.name!r} has pairs of scores outside [0, 1]. If they are logits or "
            "log-probabilities, say `logits=True`. To rank the rows by the positive class's score as it is, "
            "say `logits=False`."
        )
    return own


def marked_classes(marks: "dict[str, pl.Series]") -> "pl.Series":
    """Beside a truth of one class a row, a yes/no column for each class marks the one that was predicted."""
    import polars as pl

    calls = np.array(as_calls(list(marks.values()), NOTHING_STATED))
    totals = calls.sum(axis=0)
    if (wrong := (totals != 1) & ~np.isnan(totals)).any():
        raise InputError(
            f"The truth has one class a row, and {counted(wrong.sum(), 'row')} of the predictions have a yes "
            f"in none or in several of {listing(marks)}. If a row may have several labels, give the truth's "
            "separator in `split=`, or one truth column a label."
        )
    classes = pl.Series("predicted", list(marks)).gather(calls.argmax(axis=0))
    return classes.scatter(np.flatnonzero(np.isnan(totals)), None)


def truth_columns(file: StudyFile, columns: StudyColumns, scores: dict[str, str]) -> dict[str, str]:
    """Each label's column, or nothing if the truth is one column."""
    if file.has_one(columns.truth):
        return {}
    if not scores:
        if "*" not in columns.truth:
            find_column(columns.truth, file.names, file.place)
        raise InputError(
            "With one truth column a label, give one score a label too, like `score='prob_*'`, or one "
            "call, like `predicted='A,B,C'`."
        )
    if columns.split is not None:
        raise InputError("`split=` reads the labels from one truth column, and `truth=` names several.")
    if "*" in columns.truth:
        found = match_columns(columns.truth, file.names, file.place)
    else:
        found = {name: name for name in as_names(columns.truth) or []}
    # A score pattern like 'y_*' also matches the truth columns of 'y_*_true'.
    scored = [label for label, name in scores.items() if label in found or name not in found.values()]
    wanted = as_names(columns.labels) or (scored or list(scores) if "*" in columns.truth else list(found))
    for kind, known in (("truth", found), ("score" if columns.score else "predicted", scores)):
        if lacking := [label for label in wanted if label not in known]:
            raise InputError(
                f"There is no {kind} column for {listing(lacking)}; there are {listing(known, 30)}. "
                "Columns are matched by name: give a pattern like 'p_*', whose * stands for the label; "
                "rename them; or choose the labels with `labels=`."
            )
    return {label: found[label] for label in wanted}
