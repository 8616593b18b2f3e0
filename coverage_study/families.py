"""Every family of the study, by name."""

from coverage_study.combined import ClassProbabilities, Gaps, Labels
from coverage_study.differences import Differences, Independent
from coverage_study.ratings import (
    Categories,
    Consensus,
    Judges,
    Measurements,
    RankedJudges,
    RatingsWithGaps,
    Sets,
    TwoMethods,
)
from coverage_study.scores import Probabilities, Ranking, Zones
from coverage_study.tables import ManyClasses, TwoClasses

_KINDS = (
    TwoClasses,
    ManyClasses,
    Ranking,
    Zones,
    Probabilities,
    ClassProbabilities,
    Labels,
    Categories,
    Sets,
    Judges,
    RankedJudges,
    Measurements,
    RatingsWithGaps,
    TwoMethods,
    Consensus,
    Differences,
    Independent,
    Gaps,
)
FAMILIES = {kind.name: kind() for kind in _KINDS}

# The methods were chosen on other draws of the settings.
PUBLISHED_DRAW = 61
SAMPLES = 800
