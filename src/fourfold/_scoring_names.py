"""The public names of the scoring area."""

from fourfold.evaluation.scoring.comparison import Comparison, compare, compare_independent, compare_models
from fourfold.evaluation.scoring.differences import Difference
from fourfold.evaluation.scoring.scorer import scorer

__all__ = ["Comparison", "Difference", "compare", "compare_independent", "compare_models", "scorer"]
