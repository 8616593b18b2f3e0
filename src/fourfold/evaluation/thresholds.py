"""Choosing a cut-off."""

from dataclasses import dataclass
from math import isfinite

import numpy as np

from fourfold.counting.score_counts import ScoreCounts
from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.wording import exact, figure
from fourfold.formulas.ranking import rate_gaps


@dataclass(frozen=True, repr=False)
class Cutoff:
    """A chosen threshold. Rows are positive when score >= threshold."""

    threshold: float
    """An observed score."""
    midpoint: float
    """Halfway to the next lower score, as pROC reports it. It gives the same table."""
    ties: int
    """How many thresholds are equally good. The lowest is given."""
    rule: str
    confusion: Confusion

    def __repr__(self) -> str:
        recall, specificity = self.confusion.recall().value, self.confusion.specificity().value
        return (
            f"score >= {exact(self.threshold)} ({self.rule}): recall {figure(recall, 3)}, "
            f"specificity {figure(specificity, 3)}"
        )


def best_by_youden(counts: ScoreCounts) -> tuple[float, float, int]:
    """The threshold, its midpoint and the number of ties."""
    sweep = counts.sweep
    gaps = rate_gaps(sweep)
    # Whole counts tie exactly; sums of sampling weights tie only up to rounding.
    slack = 1e-13 * sweep.all_positives * sweep.all_negatives * counts.weights.sampled
    best = np.flatnonzero(gaps >= gaps.max() - slack)
    threshold, next_lower = float(counts.scores[best[-1]]), float(counts.scores[best[-1] :][:2][-1])
    midpoint = threshold / 2 + next_lower / 2
    return threshold, midpoint if isfinite(midpoint) and midpoint > next_lower else threshold, len(best)
