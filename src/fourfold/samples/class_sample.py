"""One true class a row, and a score for every class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, ClassVar, Self

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.encoding import Coded
from fourfold.counting.label_columns import across_labels, as_log_odds
from fourfold.counting.score_counts import ScoredRows
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.inputs.classes import NOTHING_STATED, Stated
from fourfold.inputs.column_sets import label_columns
from fourfold.inputs.columns import gather, refuse_shuffled_index
from fourfold.inputs.design import Design
from fourfold.inputs.labels import as_labels, in_display_order
from fourfold.inputs.row_status import NO_TRUTH
from fourfold.inputs.score_scale import PLAIN_SCALE, ScoreScale
from fourfold.inputs.shapes import as_class_grid
from fourfold.samples.label_rows import LabelRows, score_lines
from fourfold.samples.label_sample import LabelSample
from fourfold.samples.label_truth import truth_of_classes
from fourfold.samples.score_sample import ScoreSample
from fourfold.samples.scored_truth import Ranked
from fourfold.samples.table_sample import TableSample, TableShare, counted_rows
from fourfold.wording import figure

_GLANCE = 20


@dataclass(eq=False)
class ClassSample(LabelSample):
    stated: Stated = NOTHING_STATED
    whole: "ClassSample | None" = None
    """For a group, the whole, which settles whether the scores are probabilities."""

    whole_rows: ClassVar[bool] = True

    @classmethod
    def read(
        cls,
        truth: Any,
        scores: Any,
        labels: Any,
        order: Any,
        stated: Stated,
        design: Design,
        scale: ScoreScale = PLAIN_SCALE,
        class_axis: int | None = None,
    ) -> Self:
        """`stated` has `ignore` and `over`."""
        Stated.of(labels, order)  # They must name the same classes.
        refuse_shuffled_index(truth, scores, *design)
        truth, scores, shape = as_class_grid(truth, scores, design.data, class_axis)
        names, columns = label_columns(
            scores, design.data, Stated.of(labels).labels or order, "probabilities"
        )
        if len(names) < 2:
            raise InputError(
                "There is one score column, and each class needs its own. For one score use `Scores`."
            )
        known = truth_of_classes(gather(design.data, {"truth": truth})["truth"], names, stated)
        if order is None and known.order:
            grades = [label for label in dict.fromkeys(as_labels(known.order)) if label in names]
            order = grades if len(grades) == len(names) else None
        lines, scale = score_lines(names, columns, scale)
        del scores, columns  # They may be a copy as large as the lines.
        if scale.logits:
            _refuse_second_softmax(lines)
            lines = as_log_odds(lines)
        sample = cls.of_lines(names, lines, scale, known._replace(shape=shape), stated.over, design)
        sample = replace(sample, stated=Stated(names) if order is None else Stated.of(order=order))
        sample.audit.announce()
        return sample

    def member(self, share: LabelRows) -> Self:
        return replace(
            self,
            rows=share.within_group(),
            notes=(),
            absent=frozenset(),
            whole=self.whole or self,
            grouping=None,
            folds=None,
        )

    def may_wait_for(self, other: Self) -> bool:
        return super().may_wait_for(other) and (self.stated == other.stated or not other.stated.ordered)

    @classmethod
    def sum_of(cls, batches: Sequence[Self]) -> Self:
        total = super().sum_of(batches)
        total.whole = None
        if orders := [each.stated for each in batches if each.stated.ordered]:
            total.stated = reduce(Stated.joined, orders)
        return total

    def table(self) -> TableSample:
        """When each row is given its top class."""
        counts, left_out = self.top_counted()
        grouping = self.grouping.map(lambda rows: self.member(rows).top_counted()) if self.grouping else None
        folds = self.folds.map(lambda rows: self.member(rows).top_counted()) if self.folds else None
        stated = self.stated._replace(over=self.over)
        table = TableSample(
            counts, stated, left_out=left_out, grouping=grouping, unjudged=self._unjudged_calls(), folds=folds
        )
        table.row_pattern = self.row_pattern
        return table

    def _unjudged_calls(self) -> dict[Label, float] | None:
        rows = self.rows
        if not self.audit.missing_truth:
            return None
        index = np.flatnonzero((rows.cell_status[0] == NO_TRUTH) & ~np.isnan(rows.scores).any(axis=0))
        top = self._top_of(rows.scores[:, index])
        sizes = np.bincount(top, None if rows.weights is None else rows.weights.rows[index], len(rows.labels))
        return dict(zip(rows.labels, sizes.tolist(), strict=True))

    def top_counted(self) -> TableShare:
        rows = self.rows.used
        counts = counted_rows(list(self.true_and_top), rows.weights, rows.cluster)
        return TableShare(counts, self.audit._replace(rows_used=0))

    @property
    def true_and_top(self) -> tuple[Coded, Coded]:
        return Coded(self.true_classes, self.rows.labels), Coded(self.top[0], self.rows.labels)

    def as_scores(self, scores: Array, hits: Array) -> ScoreSample:
        rows = self.rows.used
        return self.ranked(
            "right", Ranked.of(ScoredRows(scores, hits, rows.weights, rows.cluster), self.audit)
        )

    def top_class_confidence(self, need: str) -> tuple[Array, Array]:
        """The score of each row's top class, and whether that class is right."""
        self.need_probabilities(need)
        return self.top[1], self.top[0] == self.true_classes

    @cached_property
    def true_classes(self) -> Array:
        marks = self.rows.used.is_positive
        classes = np.zeros(marks.shape[1], dtype=np.intp)
        for number, marked in enumerate(marks):
            classes[marked.nonzero()[0]] = number
        return classes

    @cached_property
    def true_scores(self) -> Array:
        return np.asarray(self.rows.used.scores[self.true_classes, np.arange(self.rows.used.size)])

    @cached_property
    def _sorted_classes(self) -> Array:
        """Ties are broken by name, so that the order of the columns changes nothing."""
        return np.array([self.numbers[label] for label in in_display_order(self.labels)])

    @cached_property
    def top(self) -> tuple[Array, Array]:
        """Each row's top class, and its score."""
        scores = self.rows.used.scores
        top = self._top_of(scores)
        return top, scores[top, np.arange(len(top))]

    def _top_of(self, scores: Array) -> Array:
        order = self._sorted_classes
        return np.asarray(order[across_labels(lambda block: scores[order, block].argmax(axis=0), scores)])

    @cached_property
    def places(self) -> Array:
        """How many classes come before each row's true one."""
        scores, own, ranks = self.rows.used.scores, self.true_scores, self._sorted_classes.argsort()
        own_ranks = ranks[self.true_classes]

        def ahead(block: slice) -> Array:
            wins_tie = (scores[:, block] == own[block]) & (ranks[:, None] < own_ranks[block])
            return np.asarray(((scores[:, block] > own[block]) | wins_tie).sum(axis=0))

        return across_labels(ahead, scores)

    @cached_property
    def not_probabilities(self) -> str | None:
        """Why the scores are not one distribution a row, or None."""
        if self.whole is not None:
            return self.whole.not_probabilities
        if self.scale.logits or self.default_threshold is None:
            return self.scale.why_no_probabilities(self.score_range)
        sums = self.rows.used.scores.sum(axis=0, dtype=float)
        worst = sums[abs(sums - 1).argmax()] if len(sums) else 1.0
        # Probabilities that were rounded to two decimals still pass.
        rounding = min(0.005 * len(self.labels), 0.05) + 1e-6
        return f"a row's scores add up to {figure(worst)}, not 1" if abs(worst - 1) > rounding else None

    def need_probabilities(self, need: str) -> None:
        if self.not_probabilities:
            raise InputError(
                f"{need} needs probabilities, and {self.not_probabilities}. Pass one distribution a row, "
                "or logits with `logits=True`. If a row can have several labels, use Multilabel."
            )

    def refuse_possible_logits(self) -> None:
        """One class's logits do not rank the rows as its probabilities do, so the two readings differ."""
        if self.default_threshold is None and not (self.scale.lower or self.scale.grades):
            lowest, highest = (f"{end:.4g}" for end in self.score_range)
            raise InputError(
                f"The scores run from {lowest} to {highest}, so they are no probabilities. If they are "
                "logits or log-probabilities, say `logits=True`, which takes their softmax. To rank the "
                "rows by each class's scores as they are, say `logits=False`."
            )


def _refuse_second_softmax(lines: Array) -> None:
    start = lines[:, :_GLANCE]
    if start.shape[1] == _GLANCE and (start > 0).all() and (abs(start.sum(axis=0) - 1) < 0.01).all():
        raise InputError(
            "Each row's scores add up to 1, so they are probabilities already. Leave out `logits=`."
        )
