"""What the samples of many labels share: their rows, and each label as a sample of its own."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.units import check_units
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.inputs.audit import Audit
from fourfold.inputs.classes import Stated
from fourfold.inputs.labels import as_label
from fourfold.inputs.score_scale import PLAIN_SCALE, ScoreScale
from fourfold.samples.adding import in_pairs
from fourfold.samples.base import BaseSample, joined_notes
from fourfold.samples.folds import Folds
from fourfold.samples.grouping import Grouping, add_groupings, check_groupings
from fourfold.samples.label_rows import LabelRows
from fourfold.samples.repeats import row_pattern
from fourfold.samples.score_sample import ScoreSample
from fourfold.samples.table_sample import (
    TableSample,
    refuse_moved_batches,
)
from fourfold.wording import counted, listing, quoted


def sides_of(label: Label) -> tuple[Label, Label]:
    return f"not {label}", label


One = TypeVar("One", ScoreSample, TableSample)


@dataclass(eq=False)
class ByLabel(BaseSample, Generic[One]):
    """Each label is a sample of its own, made when first needed."""

    rows: LabelRows
    _: KW_ONLY
    prevalence: float | None = None
    """The share of positives at which every label is to be judged."""
    grouping: Grouping[LabelRows] | None = None
    over: tuple[Label, ...] | None = None
    """The labels that averages run over, if not all."""
    scale: ScoreScale = PLAIN_SCALE
    """That of the scores, or of those that were cut."""
    notes: tuple[str, ...] = ()
    """What the reading of the truth called for."""
    absent: frozenset[Label] = frozenset()
    """The values of `ignore` that no cell has."""
    folds: Folds[LabelRows] | None = None

    order_matters: ClassVar[bool] = True

    def __post_init__(self) -> None:
        rows = self.rows
        self.audit: Audit = rows.audit
        self.row_pattern = row_pattern(rows.is_positive, rows.scores[0], rows.weights, rows.cluster)
        self.kept: dict[Any, Any] = {}
        """Work on one label that serves its averages too."""

    @abstractmethod
    def sample_of(self, number: int) -> One: ...

    @abstractmethod
    def cells(self, number: int) -> Array:
        """Each used row's cell in a statistic of this label."""

    def one(self, number: int) -> One:
        if number not in self.kept:
            self.kept[number] = self.sample_of(number)
        return cast(One, self.kept[number])

    @property
    def labels(self) -> list[Label]:
        return list(self.rows.labels)

    @cached_property
    def numbers(self) -> dict[Label, int]:
        return {label: number for number, label in enumerate(self.rows.labels)}

    def number_of(self, label: Any) -> int:
        if as_label(label) not in self.numbers:
            raise InputError(f"There is no label {quoted(label)}. The labels are {listing(self.labels, 30)}.")
        return self.numbers[as_label(label)]

    @cached_property
    def positives(self) -> dict[Label, int]:
        rows = self.rows.used
        marks = map(self.known_positives, range(len(rows.labels)))
        return {
            label: int(rows.weights.rows.sum(where=marked) if rows.weights else np.count_nonzero(marked))
            for label, marked in zip(rows.labels, marks, strict=True)
        }

    def known_positives(self, number: int) -> Array:
        is_positive, kept = self.rows.used.is_positive[number], self.rows.used.kept(number)
        return np.asarray(is_positive if kept is None else is_positive & kept)

    @cached_property
    def averaged(self) -> Self:
        """With just the labels of `over`."""
        rows = self.rows.only(list(map(self.number_of, self.over or ())))
        return replace(self.member(rows), rows=rows, over=None)

    @cached_property
    def pooled(self) -> Self:
        """Every cell as a row of one label, for the micro average."""
        return self.member(self.rows.used.pooled())

    def pooled_cells(self) -> Array:
        """One line a label, with -1 for the cells that are not used."""
        cells, kept = self.pooled.cells(0), self.pooled.rows.kept(0)
        if kept is not None and not kept.all():
            cells, used = np.full(len(kept), -1, dtype=cells.dtype), cells
            cells[kept] = used
        return cells.reshape(len(self.rows.labels), -1)

    def refuse_other_prevalence(self, need: str) -> None:
        if self.prevalence is not None:
            raise InputError(
                f"{need} depends on how the labels occur together, which another `prevalence=` does not say. "
                "Ask for one label, or for the macro average."
            )

    @property
    def missing_predictions(self) -> int:
        return self.rows.cell_audit.missing_prediction

    def cells_note(self) -> str:
        cells = self.rows.cell_audit
        reasons = {
            "unknown": cells.missing_truth,
            "with no score": cells.missing_prediction,
            "ignored": cells.ignored,
        }
        left_out = ", ".join(f"{size:,} {reason}" for reason, size in reasons.items() if size)
        return (
            f"Of {counted(cells.rows_read, 'cell')}, these were left out, each for its own label: {left_out}."
        )

    def member(self, share: LabelRows) -> Self:
        return replace(
            self, rows=share.within_group(), notes=(), absent=frozenset(), grouping=None, folds=None
        )

    def independent_class_rows(self) -> tuple[float, ...]:
        return () if self.rows.cluster else tuple(self.positives.values())

    def in_the_truth(self) -> frozenset[Label]:
        return frozenset(label for label, rows in self.positives.items() if rows)

    def labels_to_judge(self) -> list[Label]:
        return self.labels if self.over is None else list(self.over)

    def scarcest(self, label: Label) -> float:
        if label is None:
            return min(self.n, sum(self.positives.values()))
        return self.one(self.number_of(label)).scarcest(None)

    def may_wait_for(self, other: Self) -> bool:
        refuse_moved_batches(self.prevalence, other.prevalence)
        check_groupings(self.grouping, other.grouping)
        check_units(self.rows.cluster, other.rows.cluster)
        self.scale.check_same(other.scale)
        Stated(over=self.over).joined(Stated(over=other.over))
        return {*self.labels} == {*other.labels}

    @classmethod
    def sum_of(cls, batches: Sequence[Self]) -> Self:
        joined = partial(in_pairs, LabelRows.joined)
        grouping = add_groupings([each.grouping for each in batches], joined)
        return replace(
            batches[0],
            rows=joined([each.rows for each in batches]),
            grouping=grouping,
            notes=joined_notes(batches),
            absent=frozenset.intersection(*(each.absent for each in batches)),
        )

    @property
    def cells_held(self) -> int:
        return self.rows.scores.size
