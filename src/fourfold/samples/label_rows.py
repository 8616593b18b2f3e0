"""The rows of a problem with one score a class or label. Counts alone would lose what ties the labels."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.encoding import Coded, as_scores, join, score_grades
from fourfold.counting.label_columns import by_label, stacked
from fourfold.counting.score_counts import ScoredRows
from fourfold.counting.units import check_units, has_strata, within_group
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.inputs.audit import Audit, total_audit
from fourfold.inputs.columns import as_column
from fourfold.inputs.numbers import Weights
from fourfold.inputs.row_status import IGNORED, NO_PREDICTION, NO_TRUTH, USED, kept_rows
from fourfold.inputs.score_scale import ScoreScale
from fourfold.samples.scored_truth import ReadRows
from fourfold.samples.shared_rows import SharedRows
from fourfold.wording import listing, quoted


def score_lines(labels: tuple[Label, ...], columns: Any, scale: ScoreScale) -> tuple[Array, ScoreScale]:
    """A copy of the scores' keys, with one line a label. `columns` is a grid or a list of columns."""
    if isinstance(columns, np.ndarray):
        if columns.dtype in (np.float32, np.float64) and scale.grades is None:
            return scale.keys_of(by_label(columns)), scale
        columns = list(columns.T)
    roles = [f"The score of {quoted(label)}" for label in labels]
    columns = list(map(as_column, columns, roles))
    scales = {scale.graded(score_grades(column)) for column in columns}
    if len(scales) > 1:
        raise InputError("The score columns have different grades. Give them all the same categories.")
    lines = [as_scores(column, role, scale) for column, role in zip(columns, roles, strict=True)]
    if len({len(line) for line in lines}) > 1:
        raise InputError("The score columns differ in length. Give each one value a row.")
    return stacked(lines), scales.pop()


@dataclass(frozen=True, eq=False)
class LabelRows:
    """Each array has one line a label, and one entry in it for each row."""

    labels: tuple[Label, ...]
    scores: Array
    is_positive: Array
    status: Array | None = None
    """What became of each cell; None when all are used."""
    weights: Weights | None = None
    cluster: Coded | None = None

    @property
    def size(self) -> int:
        return int(self.scores.shape[1])

    @property
    def shared(self) -> SharedRows:
        return SharedRows(self.size, self.weights, self.cluster)

    def take(self, rows: Array) -> "LabelRows":
        scores, is_positive = (lines.take(rows, axis=1) for lines in (self.scores, self.is_positive))
        status = None if self.status is None else self.status.take(rows, axis=1)
        weights, cluster = self.weights and self.weights.take(rows), self.cluster and self.cluster.take(rows)
        return LabelRows(self.labels, scores, is_positive, status, weights, cluster)

    def within_group(self) -> "LabelRows":
        return replace(self, cluster=within_group(self.cluster)) if has_strata(self.cluster) else self

    def only(self, numbers: list[int]) -> "LabelRows":
        """With just these labels."""
        return replace(
            self,
            labels=tuple(self.labels[number] for number in numbers),
            scores=self.scores[numbers],
            is_positive=self.is_positive[numbers],
            status=None if self.status is None else self.status[numbers],
        )

    def one(self, number: int) -> ReadRows:
        rows = ScoredRows(self.scores[number], self.is_positive[number], self.weights, self.cluster)
        return ReadRows(rows, self.cell_status[number] if self.weights or self.status is not None else None)

    def kept(self, number: int) -> Array | None:
        return None if self.status is None else np.asarray(self.status[number] == USED)

    @property
    def cell_status(self) -> Array:
        return np.broadcast_to(np.uint8(USED), self.scores.shape) if self.status is None else self.status

    @cached_property
    def _whole_rows(self) -> tuple[Array | None, Audit]:
        if self.status is None:
            return kept_rows(self.cell_status[0], self.weights) if self.weights else (None, Audit(self.size))
        status = np.full(self.size, NO_TRUTH, dtype=np.uint8)
        for reason in (IGNORED, NO_PREDICTION, USED):
            status[(self.status == reason).any(axis=0)] = reason
        return kept_rows(status, self.weights)

    @property
    def kept_rows(self) -> Array | None:
        """None when every row is used."""
        return self._whole_rows[0]

    @property
    def audit(self) -> Audit:
        """A row is used if any of its cells is."""
        return self._whole_rows[1]

    @cached_property
    def cell_audit(self) -> Audit:
        if self.status is None:
            return Audit(self.audit.rows_used * len(self.labels))
        return total_audit(kept_rows(line, self.weights)[1] for line in self.status)

    @property
    def used(self) -> "LabelRows":
        return self._only_used or self

    @cached_property
    def _only_used(self) -> "LabelRows | None":
        """None in place of self: a cycle would hold the arrays until the next garbage collection."""
        kept = self._whole_rows[0]
        rows = self if kept is None or kept.all() else self.take(kept.nonzero()[0])
        rows = rows if rows.status is None or rows.status.any() else replace(rows, status=None)
        return None if rows is self else rows

    def all_right(self) -> Array:
        """For calls in place of scores: the rows in which every known label is right."""
        wrong = self.scores != self.is_positive
        if self.status is not None:
            wrong &= self.status == USED
        return np.asarray(~wrong.any(axis=0))

    def pooled(self) -> "LabelRows":
        """Every cell as a row of one label, for the micro average."""
        scores, is_positive = self.scores.reshape(1, -1), self.is_positive.reshape(1, -1)
        status = None if self.status is None else self.status.reshape(1, -1)
        weights = self.weights and self.weights.map(lambda values: np.tile(values, len(self.labels)))
        return LabelRows(("any label",), scores, is_positive, status, weights)

    def joined(self, other: "LabelRows") -> "LabelRows":
        if set(self.labels) != set(other.labels):
            raise InputError(
                f"The batches differ in {listing(set(self.labels) ^ set(other.labels))}. "
                "Give both a score column for every label."
            )
        check_units(self.cluster, other.cluster)
        places = {label: place for place, label in enumerate(other.labels)}

        def both(mine: Array, theirs: Array) -> Array:
            return np.concatenate([mine, theirs[[places[label] for label in self.labels]]], axis=1)

        weights = [part.weights or Weights.of_ones(part.size) for part in (self, other)]
        return LabelRows(
            self.labels,
            both(self.scores, other.scores),
            both(self.is_positive, other.is_positive),
            None
            if self.status is None and other.status is None
            else both(self.cell_status, other.cell_status),
            Weights.join(weights) if self.weights or other.weights else None,
            join([self.cluster, other.cluster]) if self.cluster and other.cluster else None,
        )
