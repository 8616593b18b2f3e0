"""Every family of the study, by name."""

from coverage_study.combined import ClassProbabilities, Gaps
from coverage_study.differences import Differences
from coverage_study.ratings import Categories, Measurements
from coverage_study.scores import Probabilities, Ranking
from coverage_study.tables import ManyClasses, TwoClasses

_KINDS = (
    TwoClasses,
    ManyClasses,
    Ranking,
    Probabilities,
    ClassProbabilities,
    Categories,
    Measurements,
    Differences,
    Gaps,
)
FAMILIES = {kind.name: kind() for kind in _KINDS}

# The methods were chosen on draws 0 and 1 of the settings.
PUBLISHED_DRAW = 2
SAMPLES = 2000
