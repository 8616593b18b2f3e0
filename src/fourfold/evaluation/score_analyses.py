"""The methods of Scores that give curves and cut-offs."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from fourfold.counting.ranking import Ranking
from fourfold.errors import InputError, check_choice
from fourfold.evaluation import curves
from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.tables import Table
from fourfold.evaluation.thresholds import Cutoff, best_by_youden
from fourfold.formulas import per_class


class ScoreAnalyses(ABC):
    _ranking: Ranking

    @abstractmethod
    def at(self, threshold: float) -> Confusion: ...

    def roc(self) -> Table:
        """The columns threshold, fpr and tpr, from flagging nobody to flagging everybody."""
        thresholds, tally = curves.candidates(self._ranking.counts)
        return Table(
            "roc", {"threshold": thresholds, "fpr": per_class.fpr(tally), "tpr": per_class.recall(tally)}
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
        )

    pr = precision_recall

    def thresholds(self, metrics: Iterable[str] | None = None) -> Table:
        """The four counts and every metric (or the named ones) at every threshold, highest first."""
        thresholds, tally = curves.candidates(self._ranking.counts)
        counts = dict(zip(("tp", "fp", "fn", "tn"), tally, strict=True))
        return Table(
            "thresholds", {"threshold": thresholds, **counts, **curves.metric_columns(tally, metrics)}
        )

    def choose_threshold(self, rule: str = "youden") -> Cutoff:
        """The observed score with the largest recall + specificity."""
        check_choice("rule", rule, ["youden"])
        if not all(self._ranking.class_rows):
            raise InputError("Choosing a threshold needs both positives and negatives in the truth.")
        threshold, midpoint, ties = best_by_youden(self._ranking.counts)
        return Cutoff(threshold, midpoint, ties, rule, self.at(threshold))
