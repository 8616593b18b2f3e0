"""The methods of Scores that give curves and cut-offs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from fourfold.errors import InputError, check_choice, warn
from fourfold.evaluation import curves
from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.estimate import Estimate
from fourfold.evaluation.scoring.partial_evidence import PartialAucEvidence, as_range
from fourfold.evaluation.scoring.probability_metrics import ProbabilityMetrics
from fourfold.evaluation.tables import Table
from fourfold.evaluation.thresholds import Cutoff, best_by_youden
from fourfold.evaluation.wording import exact
from fourfold.formulas import per_class
from fourfold.formulas.partial_area import Strip


class ScoreAnalyses(ProbabilityMetrics, ABC):
    @abstractmethod
    def at(self, threshold: float) -> Confusion: ...

    def partial_auc(
        self, specificity: Any = None, sensitivity: Any = None, standardize: bool = False
    ) -> Estimate:
        """The area within a range of `specificity`, (0.9, 1) unless given, or of `sensitivity`.

        `standardize` gives McClish's scale, on which chance is 0.5 and a perfect curve 1.
        """
        if specificity is not None and sensitivity is not None:
            raise InputError("Give `specificity=` or `sensitivity=`, not both.")
        if sensitivity is None:
            low, high = as_range((0.9, 1) if specificity is None else specificity, "specificity")
            name, strip = "specificity", Strip(1 - high, 1 - low, of_recall=False)
        else:
            low, high = as_range(sensitivity, "sensitivity")
            name, strip = "sensitivity", Strip(low, high, of_recall=True)
        found = PartialAucEvidence(self._ranking, strip, bool(standardize))
        if standardize and found.value < 0.5 - 1e-12:
            warn(
                "The ROC curve is under the diagonal in this range, where the standardized partial AUC "
                "has no agreed meaning. Report the raw area."
            )
        variant = f"{name} {exact(low)} to {exact(high)}" + ", standardized" * bool(standardize)
        return Estimate(found, self._audit.rows_used, variant)

    def roc(self) -> Table:
        """The columns threshold, fpr and tpr, from flagging nobody to flagging everybody."""
        thresholds, tally = curves.candidates(self._ranking.counts)
        return Table(
            "roc",
            {"threshold": thresholds, "fpr": per_class.fpr(tally), "tpr": per_class.recall(tally)},
            source=self,
        )

    def precision_recall(self) -> Table:
        """The columns threshold, recall and precision, at each observed score."""
        counts = self._ranking.counts
        tally = counts.sweep.tally()
        return Table(
            "precision_recall",
            {
                "threshold": counts.scores,
                "recall": per_class.recall(tally),
                "precision": per_class.precision(tally),
            },
            source=self,
        )

    pr = precision_recall

    def thresholds(self, metrics: Iterable[str] | None = None) -> Table:
        """The four counts and every metric (or the named ones) at every threshold, highest first."""
        thresholds, tally = curves.candidates(self._ranking.counts)
        counts = dict(zip(("tp", "fp", "fn", "tn"), tally, strict=True))
        return Table(
            "thresholds",
            {"threshold": thresholds, **counts, **curves.metric_columns(tally, metrics)},
            source=self,
        )

    def choose_threshold(self, rule: str = "youden") -> Cutoff:
        """The observed score with the largest recall + specificity."""
        check_choice("rule", rule, ["youden"])
        if not all(self._ranking.class_rows):
            raise InputError("Choosing a threshold needs both positives and negatives in the truth.")
        threshold, midpoint, ties = best_by_youden(self._ranking.counts)
        return Cutoff(threshold, midpoint, ties, rule, self.at(threshold))
