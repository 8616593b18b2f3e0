"""A test with three results: rule out, undecided and rule in. They are zones of a score, or were given."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from fourfold.arguments import Label, Zone, choices_of
from fourfold.counting.combinations import Counts
from fourfold.counting.encoding import Coded, encode
from fourfold.errors import InputError
from fourfold.inputs.classes import Stated
from fourfold.inputs.columns import gather
from fourfold.inputs.design import Design
from fourfold.inputs.labels import as_labels
from fourfold.inputs.score_scale import ScoreScale, condition, threshold_text
from fourfold.samples.base import BaseSample
from fourfold.samples.score_sample import ScoreSample
from fourfold.samples.scored_truth import Ranked, labels_by_code, settle_sides
from fourfold.samples.table_sample import TableSample, counted_rows
from fourfold.wording import listing

ZONES = RULE_OUT, UNDECIDED, RULE_IN = choices_of(Zone)


@dataclass(eq=False)
class ZoneSample(BaseSample):
    scores: ScoreSample
    """Results that were given are held as the scores 0, 1 and 2."""
    cuts: tuple[Any, Any]
    """The threshold that flags all but the ruled out, and that which flags the ruled in."""
    indeterminate: tuple[Label, ...] = ()
    """For results that were given, those that are neither positive nor negative."""
    targets: tuple[float, float] | None = None
    """The recall and the specificity for which the cut-offs were chosen on these rows."""

    def __post_init__(self) -> None:
        if self.scores.folds:
            raise InputError(
                "Zones pool the rows, as a fold's zone is too small for a mean over folds. Leave out "
                "`folds=`; if cases come several times, give their ids in `cluster=`."
            )
        self.audit, self.grouping = self.scores.audit, self.scores.grouping
        self.row_pattern = self.scores.row_pattern

    @classmethod
    def at(cls, scores: ScoreSample, one: Any, other: Any) -> Self:
        first, second = sorted(map(scores.countable, (one, other)), key=scores.scale.key_of)
        return cls(scores, (first, second))

    @classmethod
    def read(cls, truth: Any, predicted: Any, indeterminate: Any, stated: Stated, design: Design) -> Self:
        columns = gather(design.data, {"truth": truth, "predicted": predicted})
        true, results = (encode(column, role) for role, column in columns.items())
        seen = dict.fromkeys(labels_by_code(true).values())
        sides = settle_sides(tuple(each for each in seen if each not in {None, *stated.ignore}), stated)
        labels, undecided = labels_by_code(results), as_labels(indeterminate)
        if both := [each for each in undecided if each in (*sides.positives, *sides.negatives)]:
            raise InputError(
                f"{listing(both)} is both a class of the truth and in `indeterminate=`. To leave out the "
                "rows with such a truth, name it in `ignore=` too."
            )
        places = {None: np.nan, **dict.fromkeys(sides.negatives, 0), **dict.fromkeys(sides.positives, 2)}
        places |= dict.fromkeys(undecided, 1)
        if unknown := [each for each in dict.fromkeys(labels.values()) if each not in places]:
            raise InputError(
                f"The results have {listing(unknown)}, and the truth has {listing(sides.seen)}. Code them "
                "the same way, or name those that are neither positive nor negative in `indeterminate=`."
            )
        scores = np.full(len(results.values), np.nan)
        scores[list(labels)] = [places[each] for each in labels.values()]
        sample = ScoreSample.read(
            truth, scores[results.codes], stated, design, None, ScoreScale(trusted=True)
        )
        if sample.missing_predictions and not set(undecided) & set(labels.values()):
            raise InputError(
                f"No result is {listing(undecided)}, and some are missing. If it was read as missing, read "
                "the file with `missing=''`. Else leave out `indeterminate=`."
            )
        return cls(sample, (1.0, 2.0), undecided)

    @property
    def labels(self) -> list[Label]:
        return self.scores.labels

    @property
    def prevalence(self) -> float | None:
        return self.scores.prevalence

    @cached_property
    def counts(self) -> Counts:
        """By truth, zone and any sampling unit."""
        rows = self.scores.ranking.rows()
        first, second = (rows.scores >= np.float64(self.scores.scale.key_of(cut)) for cut in self.cuts)
        zones = Coded(first.astype(np.uint8) + second, ZONES)
        return counted_rows(
            [Coded(rows.is_positive.astype(np.uint8), (0, 1)), zones], rows.weights, rows.cluster
        )

    def rows_in(self, zone: str) -> tuple[int, int]:
        """Its positives and its negatives."""
        (truth, zones, *_), weights = self.counts
        inside = zones.codes == ZONES.index(zone)
        negatives, positives = np.bincount(truth.codes[inside], weights.rows[inside], 2)
        return int(positives), int(negatives)

    def table(self, flagged: Collection[str], judged: Collection[str] = ZONES) -> TableSample:
        """Of the rows in the `judged` zones. It is at the sample's own prevalence if some are left out."""
        is_flagged, is_judged = (np.isin(ZONES, list(some)) for some in (flagged, judged))
        (truth, zones, *units), weights = self.counts.take(
            np.flatnonzero(is_judged[self.counts.columns[1].codes])
        )
        calls = Coded(is_flagged[zones.codes].astype(np.uint8), (0, 1))
        counts = counted_rows([truth, calls], weights, units[0] if units else None)
        return TableSample(
            counts, Stated((0, 1), False, 1), prevalence=self.prevalence if is_judged.all() else None
        )

    def described(self, zone: str) -> str:
        """Who is in it, like "8 <= score < 12"."""
        if self.indeterminate:
            return {RULE_OUT: "negative", RULE_IN: "positive"}.get(zone, listing(self.indeterminate))
        lower, (outer, inner) = self.scores.scale.lower, map(threshold_text, self.cuts)
        if zone == RULE_IN:
            return condition(self.cuts[1], lower)
        if zone == RULE_OUT:
            return f"score {'>' if lower else '<'} {outer}"
        if outer == inner:
            return "nobody"
        return f"{inner} < score <= {outer}" if lower else f"{outer} <= score < {inner}"

    def member(self, share: Ranked) -> Self:
        return replace(self, scores=self.scores.member(share), targets=None)

    def scarcest(self, label: Label) -> float:
        return self.scores.scarcest(None)

    def may_wait_for(self, other: Self) -> bool:
        if (self.cuts, self.indeterminate) != (other.cuts, other.indeterminate):
            raise InputError("The batches have different zones. Add their scores first, then cut the sum.")
        return self.scores.may_wait_for(other.scores)

    @classmethod
    def sum_of(cls, batches: Sequence[Self]) -> Self:
        return replace(batches[0], scores=ScoreSample.sum_of([each.scores for each in batches]), targets=None)

    @property
    def cells_held(self) -> int:
        return self.scores.cells_held
