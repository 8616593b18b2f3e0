"""One score against a yes/no truth."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from fourfold.counting.combinations import count_combinations
from fourfold.counting.encoding import Coded
from fourfold.counting.ranking import Ranking, merge_rankings, rank
from fourfold.errors import InputError, listing, quoted, warn
from fourfold.evaluation.confusion import Confusion, Origin
from fourfold.evaluation.display import Displayed
from fourfold.evaluation.estimate import Estimate
from fourfold.evaluation.ranking_evidence import AucEvidence, AveragePrecisionEvidence, KsEvidence
from fourfold.evaluation.score_analyses import ScoreAnalyses
from fourfold.evaluation.scored_truth import Sides, scored_truth, settle_sides
from fourfold.evaluation.tables import Summary
from fourfold.evaluation.wording import exact
from fourfold.inputs.audit import Audit
from fourfold.inputs.classes import Stated
from fourfold.inputs.columns import gather
from fourfold.inputs.labels import Label
from fourfold.inputs.numbers import as_number


class Scores(ScoreAnalyses, Displayed):
    """Scores against a yes/no truth: curves, their areas, and the table at any threshold.

    A higher score means `positive`, which may be left out for true/false, 1/0, 1/-1, yes/no and
    positive/negative. Scores are used exactly as given. The other arguments are those of `Confusion`.
    """

    def __init__(
        self,
        truth: Any,
        score: Any,
        *,
        positive: Any = None,
        labels: Any = None,
        ignore: Any = None,
        count: Any = None,
        sample_weight: Any = None,
        cluster: Any = None,
        data: Any = None,
    ) -> None:
        columns = gather(data, {"truth": truth, "score": score}, count, sample_weight, cluster)
        stated = Stated.of(labels, None, positive, ignore)
        rows, lowest, sides, audit = scored_truth(columns, stated)
        self._settle(rank(rows, lowest), sides, stated, audit, cluster is not None)
        if len(sides.negatives) > 1 and labels is None:
            warn(self._pooled_negatives())

    def _settle(self, ranking: Ranking, sides: Sides, stated: Stated, audit: Audit, clustered: bool) -> None:
        self._ranking, self._sides, self._stated, self._audit, self._clustered = (
            ranking,
            sides,
            stated,
            audit,
            clustered,
        )

    def __add__(self, other: "Scores") -> Self:
        if not isinstance(other, Scores):
            return NotImplemented
        if self._clustered != other._clustered:
            raise InputError("Only one of the batches has `cluster=`. Give it for both or for neither.")
        if self.positive != other.positive:
            raise InputError(
                f"The batches have different positive classes, {listing([self.positive, other.positive])}. "
                "State one `positive=` for both."
            )
        stated = self._stated.joined(other._stated)
        sides = settle_sides(tuple(dict.fromkeys(self._sides.seen + other._sides.seen)), stated)
        total = type(self).__new__(type(self))
        total._settle(
            merge_rankings([self._ranking, other._ranking]),
            sides,
            stated,
            self._audit.joined(other._audit),
            self._clustered,
        )
        return total

    def __radd__(self, other: int) -> Self:
        """So that sum() can start from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    @property
    def positive(self) -> Label:
        return self._sides.positive

    @property
    def labels(self) -> list[Label]:
        return [*self._sides.negatives, self.positive]

    @property
    def n(self) -> int:
        return self._audit.rows_used

    @property
    def positives(self) -> int:
        """The number of positive rows."""
        return self._ranking.class_rows[0]

    @property
    def negatives(self) -> int:
        return self._ranking.class_rows[1]

    @property
    def audit(self) -> Audit:
        """The rows that were read, used and left out."""
        return self._audit

    @property
    def range(self) -> tuple[float, float]:
        """The lowest and the highest score."""
        return self._ranking.score_range()

    @property
    def default_threshold(self) -> float | None:
        """0.5 for scores within [0, 1]. Other scales have no customary cut-off."""
        lowest, highest = self.range
        return 0.5 if lowest >= 0 and highest <= 1 else None

    def auc(self) -> Estimate:
        """The area under the ROC curve: the chance that a positive outranks a negative. Ties count half."""
        return Estimate(AucEvidence(self._ranking), self._audit.rows_used)

    def average_precision(self) -> Estimate:
        """The area under the precision-recall curve, in steps and never interpolated."""
        return Estimate(AveragePrecisionEvidence(self._ranking), self.n)

    def ks(self) -> Estimate:
        """The largest gap between the two classes' score distributions."""
        return Estimate(KsEvidence(self._ranking), self.n)

    def at(self, threshold: float) -> Confusion:
        """The table when rows with score >= threshold are called positive."""
        threshold = as_number(threshold, "threshold")
        is_positive, flagged, weights, cluster = self._ranking.split_at(threshold)
        sides = self._sides.negative, self.positive
        columns = [Coded(rows.astype(np.uint8), sides) for rows in (is_positive, flagged)]
        counts = count_combinations([*columns, cluster] if cluster else columns, weights)
        origin = Origin(threshold=threshold, left_out=self._audit._replace(rows_used=0))
        return Confusion._of(counts, Stated(positive=self.positive), origin)

    def summary(
        self, threshold: float | None = None, confidence: float = 0.95, method: str | None = None
    ) -> Summary:
        """The ranking metrics, and the table's at `threshold` (0.5 for scores within [0, 1])."""
        auc = self.auc()
        estimates, notes = [auc, self.average_precision(), self.ks()], list(self._notes(auc, confidence))
        if threshold is None:
            threshold = self.default_threshold
            notes.append(self._threshold_note())
        if threshold is not None:
            at_threshold = self.at(threshold).summary(confidence, method)
            estimates += at_threshold.estimates
            notes += at_threshold.notes
        return Summary(estimates, self._audit, notes, confidence, method)

    def _threshold_note(self) -> str:
        if self.default_threshold is not None:
            return (
                "The scores lie within [0, 1], so they were cut at 0.5. "
                "Set another cut-off with `threshold=`."
            )
        lowest, highest = map(exact, self.range)
        return (
            f"The scores run from {lowest} to {highest}, so no cut-off was assumed. "
            "Give one with `threshold=` for the confusion matrix."
        )

    def _pooled_negatives(self) -> str:
        return (
            "The truth has more than two classes: "
            f"{listing(self._sides.negatives)} all count as negative against "
            f"{quoted(self.positive)}. To leave one out, use `ignore=`."
        )

    def _notes(self, auc: Estimate, confidence: float) -> Iterator[str]:
        if len(self._sides.negatives) > 1:
            yield self._pooled_negatives()
        if auc.interval(confidence).high < 0.5:
            yield (
                f"The AUC is clearly under 0.5: {quoted(self.positive)} rows tend to get the lower scores. "
                "Check `positive=` and the direction of the score. Nothing was flipped."
            )
        distinct = sum(self._ranking.map_sweeps(lambda sweep: len(sweep.tp)))
        if distinct <= 2:
            yield (
                f"The scores take only {('one value', 'two values')[distinct - 1]}, "
                "so this AUC is just the balanced "
                "accuracy of hard predictions. Use the model's probabilities or raw scores."
            )
