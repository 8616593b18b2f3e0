"""One score against a yes/no truth, ranked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, Self

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.batches import cells_held, compact
from fourfold.counting.bins import as_resolution, binned
from fourfold.counting.encoding import Coded, as_scores, score_grades
from fourfold.counting.packed_scores import PackedScores
from fourfold.counting.ranking import Ranking, rank
from fourfold.counting.score_counts import ScoreCounts
from fourfold.counting.units import check_units
from fourfold.errors import InputError, Note, warn
from fourfold.formulas.probabilities import Forecasts, ece
from fourfold.formulas.ranking import auc
from fourfold.inputs.audit import Audit
from fourfold.inputs.classes import Stated
from fourfold.inputs.design import Design
from fourfold.inputs.numbers import as_share
from fourfold.inputs.score_scale import PLAIN_SCALE, ScoreScale, logistic
from fourfold.inputs.shapes import notes_on_cells
from fourfold.samples.base import BaseSample, joined_notes
from fourfold.samples.findings import Finding
from fourfold.samples.folds import Folds
from fourfold.samples.gathering import gather_or_count
from fourfold.samples.grouping import Grouping, add_groupings, check_groupings
from fourfold.samples.repeats import RowPattern, row_pattern
from fourfold.samples.scored_truth import Ranked, Sides, read_scored_truth, settle_sides
from fourfold.samples.table_sample import (
    TableSample,
    TableShare,
    counted_rows,
    refuse_moved_batches,
    unjudged_calls,
)
from fourfold.wording import exact, listing, quoted

_FEWEST_NEGATIVES = 20
TOP_CLASS_NOTE = Note(
    "No score is under 0.5, and they fit the truth badly. They may be the confidence of the predicted class, "
    "not the probability of the positive one. If so, use 1 - score where the prediction is negative.",
    "top-class",
)


@dataclass(eq=False)
class ScoreSample(BaseSample):
    ranking: Ranking
    """Of the keys of `scale`. Every threshold that goes in or out is on the user's own scale."""
    sides: Sides
    stated: Stated
    audit: Audit
    clustered: bool = False
    """Its rows have units: clusters, strata or both."""
    resolution: float | None = None
    scale: ScoreScale = PLAIN_SCALE
    absent: frozenset[Label] = frozenset()
    """The values of `ignore` that no row has."""
    whole_range: tuple[float, float] | None = None
    """For a group or a label, the range of the whole: its own few scores may lie within [0, 1] by chance."""
    prevalence: float | None = None
    grouping: Grouping[Ranked] | None = None
    unjudged: Ranking | None = None
    """The scores of the rows that have no truth."""
    notes: tuple[str, ...] = ()
    """What the reading called for."""
    folds: Folds[Ranked] | None = None
    row_pattern: RowPattern = None
    _last_table = None

    @classmethod
    def read(
        cls,
        truth: Any,
        score: Any,
        stated: Stated,
        design: Design,
        resolution: float | None = None,
        scale: ScoreScale = PLAIN_SCALE,
        split: str | None = None,
    ) -> Self:
        resolution, notes = (
            None if resolution is None else as_resolution(resolution),
            notes_on_cells(truth, design),
        )
        columns, grouped, weights = gather_or_count(
            {"truth": truth, "score": score}, design, stated.ignore, resolution, scale
        )
        if split is not None:
            finding = Finding.of(split, stated)
            (columns["truth"], notes), stated = finding.in_truth(columns["truth"]), finding.stated
        scale = scale.graded(score_grades(columns["score"]))
        if resolution:
            scale.check_resolution()
            columns["score"] = scale.keys_of(binned(as_scores(columns["score"], "score", scale), resolution))
        (rows, lowest, sides, audit, absent), read = read_scored_truth(columns, weights, stated, scale)
        ranking = compact(rank(rows, lowest)) if resolution else rank(rows, lowest, may_wait=True)
        sample = cls(ranking, sides, stated, audit, rows.cluster is not None, resolution, scale, absent)
        sample.notes = notes
        sample.row_pattern = row_pattern(rows.is_positive, rows.scores, weights, rows.cluster)
        if audit.missing_truth:
            sample.unjudged = read.unjudged()
        if len(sides.negatives) > 1 and stated.labels is None and not sides.several:
            warn(sample.pooled_negatives_note())
        if 0.5 <= lowest < 0.9 and sample.may_be_top_class():
            warn(TOP_CLASS_NOTE)
        if "folds" in columns:
            sample.folds = columns["folds"].split(grouped, lambda index: read.take(index).ranked())
        if grouped:
            sample.grouping = grouped.split(lambda index: read.take(index).ranked())
            sample.check_groups()
        return sample

    @property
    def positive(self) -> Label:
        return self.sides.positive

    @property
    def labels(self) -> list[Label]:
        return [*self.sides.negatives, self.positive]

    @cached_property
    def score_range(self) -> tuple[float, float]:
        """Of the keys. `scale.ends` gives that of the scores."""
        return self.ranking.score_range()

    @property
    def default_threshold(self) -> float | None:
        return self.scale.default_threshold(self.whole_range or self.score_range)

    @property
    def is_plain(self) -> bool:
        """Every row is independent and weighs the same."""
        return isinstance(self.ranking, PackedScores) or not (self.clustered or self.ranking.weights.sampled)

    @property
    def units(self) -> Coded | None:
        rows = None if isinstance(self.ranking, PackedScores) else self.ranking.membership
        return None if rows is None else rows.cluster

    def probabilities(self, need: str) -> Ranking:
        """The ranking, if its scores can be read as the chances of the rows as they were sampled."""
        if reason := self.scale.why_no_probabilities(self.score_range):
            remedy = "Turn them into probabilities first"
            if not (self.scale.lower or self.scale.grades):
                remedy = "If they are logits, say `logits=True`; else turn them into probabilities first"
            raise InputError(
                f"{need} needs probabilities, from 0 to 1, and {reason}. {remedy}. AUC works on any scale."
            )
        self.refuse_other_prevalence(need)
        return self._chances if self.scale.logits else self.ranking

    @cached_property
    def _chances(self) -> ScoreCounts:
        """The cells stay those of the logits, even where two of them round to one probability."""
        counts = self.ranking.counts
        return ScoreCounts(logistic(counts.scores), counts.weights, counts.membership)

    def without_logits(self) -> Self:
        """For what must tell scores apart only where a threshold can: charts, and the choice of a cut-off."""
        return self._as_probabilities if self.scale.logits else self

    @cached_property
    def _as_probabilities(self) -> Self:
        def converted(ranking: Ranking) -> Ranking:
            rows = ranking.rows()
            return rank(rows._replace(scores=logistic(rows.scores)), 0.0)

        return replace(
            self,
            ranking=converted(self.ranking),
            unjudged=self.unjudged and converted(self.unjudged),
            scale=self.scale._replace(logits=False),
            whole_range=None,
            grouping=None,
            folds=None,
        )

    def refuse_other_prevalence(self, need: str) -> None:
        if self.prevalence is not None:
            raise InputError(
                f"{need} cannot be moved to another prevalence: it depends on it, and is known only at the "
                "sample's. Ask for it apart, without `prevalence=`."
            )

    def at_prevalence(self, prevalence: float) -> Self:
        if not all(self.ranking.class_rows):
            raise InputError("`prevalence=` needs both classes in the truth, to know the rates of each.")
        return replace(self, prevalence=as_share(prevalence, "prevalence"))

    def as_observed(self) -> Self:
        return self if self.prevalence is None else replace(self, prevalence=None)

    def countable(self, threshold: Any) -> Any:
        """The threshold itself, unless it cuts through a bin that has rows: then the edge that flags it."""
        if self.resolution is None:
            return self.scale.checked(threshold)
        key = self.scale.key_of(threshold)
        edge = float(binned(np.array([key]), self.resolution)[0])
        is_filled = edge != key and any(self.ranking.map_scores(lambda scores, _: edge in scores))
        return self.scale.threshold_of(edge if is_filled else key)

    def at(self, threshold: Any) -> TableSample:
        asked = self.scale.checked(threshold)
        if (threshold := self.countable(asked)) != asked:
            warn(moved_threshold_note(asked, threshold))
        # A report asks more than once, and with clusters each table is a pass over the rows.
        table = self._last_table
        if table is None or table.threshold != threshold:
            table = self._last_table = self._cut_at(threshold)
        return table

    def _cut_at(self, threshold: Any) -> TableSample:
        key = self.scale.key_of(threshold)
        sides = self.sides.negative, self.positive

        def cut(ranked: Ranked) -> TableShare:
            is_positive, flagged, weights, cluster = ranked.ranking.split_at(key)
            columns = [Coded(rows.astype(np.uint8), sides) for rows in (is_positive, flagged)]
            if self.clustered and not cluster:
                # A group with no usable row has no clusters.
                cluster = Coded(np.zeros(len(flagged), np.uint8), ("",))
            return TableShare(counted_rows(columns, weights, cluster), ranked.audit._replace(rows_used=0))

        counts, left_out = cut(Ranked(self.ranking, self.audit))
        if self.n:
            stated = Stated(positive=self.positive)
        elif self.sides.seen:
            # In a group with no rows, nothing else names the classes.
            stated = Stated((self.sides.negative_name, self.positive), False, self.positive)
        else:
            stated = Stated(positive=self.stated.positive)
        grouping = self.grouping.map(cut) if self.grouping else None
        table = TableSample(counts, stated, True, threshold, left_out, self.prevalence, grouping)
        table.lower, table.folds = self.scale.lower, self.folds.map(cut) if self.folds else None
        table.row_pattern = self.row_pattern
        if self.unjudged:
            _, flagged, weights, _ = self.unjudged.split_at(key)
            table.unjudged = unjudged_calls(self.positive, flagged, weights)
        return table

    def pooled_negatives_note(self) -> str:
        return (
            f"The truth has more than two classes: {listing(self.sides.negatives)} all count as negative "
            f"against {quoted(self.positive)}. To leave one out, use `ignore=`."
        )

    def may_be_top_class(self) -> bool:
        """Some tools save the probability of whichever class was predicted. Of two, that is 0.5 or more."""
        lowest, highest = self.score_range
        if (
            self.scale != PLAIN_SCALE
            or not 0.5 <= lowest < 0.9
            or highest > 1
            or len(self.labels) != 2
            or self.ranking.class_rows[1] < _FEWEST_NEGATIVES
        ):
            return False
        counts = self.ranking.counts
        forecasts = Forecasts.of_cells(counts.scores, counts.weights.totals)
        return bool(
            len(counts.scores) > 2 and auc(counts.sweep) < 0.8 and ece(forecasts, np.arange(11) / 10) > 0.15
        )

    def member(self, share: Ranked) -> Self:
        whole_range = self.whole_range or self.score_range
        return replace(
            self,
            ranking=share.ranking.within_group() if isinstance(share.ranking, ScoreCounts) else share.ranking,
            audit=share.audit,
            unjudged=share.unjudged,
            row_pattern=None,
            absent=frozenset(),
            whole_range=whole_range,
            grouping=None,
            folds=None,
        )

    def scarcest(self, label: Label) -> float:
        return min(self.ranking.class_rows)

    def independent_class_rows(self) -> tuple[float, ...]:
        return () if self.clustered else self.ranking.class_rows

    def may_wait_for(self, other: Self) -> bool:
        refuse_moved_batches(self.prevalence, other.prevalence)
        if self.n and other.n:
            check_units(self.units, other.units)
        if self.positive != other.positive and self.sides.seen and other.sides.seen:
            raise InputError(
                f"The batches have different positive classes, {listing([self.positive, other.positive])}. "
                "State one `positive=` for both."
            )
        if self.resolution != other.resolution:
            raise InputError(
                f"The batches differ in `resolution=`: {self.resolution} and {other.resolution}. "
                "Give the same for both."
            )
        self.scale.check_same(other.scale)
        check_groupings(self.grouping, other.grouping)
        fits = self.n > 0 and {*other.sides.seen} <= {*self.sides.negatives, *self.sides.positives}
        return self.stated.joined(other.stated) == self.stated and fits

    @classmethod
    def sum_of(cls, batches: Sequence[Self]) -> Self:
        stated = reduce(Stated.joined, (each.stated for each in batches))
        seen = dict.fromkeys(label for each in batches for label in each.sides.seen)
        sides = settle_sides(tuple(seen), stated)
        ranking, audit, unjudged = Ranked.added(
            [Ranked(each.ranking, each.audit, each.unjudged) for each in batches]
        )
        return replace(
            batches[0],
            ranking=ranking,
            sides=sides,
            stated=stated,
            audit=audit,
            unjudged=unjudged,
            notes=joined_notes(batches),
            whole_range=None,
            clustered=any(each.clustered for each in batches if each.n),
            absent=stated.ignore.intersection(*(each.absent for each in batches)),
            grouping=add_groupings([each.grouping for each in batches], Ranked.added),
        )

    @property
    def cells_held(self) -> int:
        return cells_held(self.ranking)


def moved_threshold_note(asked: float, used: float) -> str:
    return (
        f"The threshold {exact(asked)} cuts through a bin of `resolution=`, so the table is the exact one "
        f"for the bin's edge, {exact(used)}."
    )
