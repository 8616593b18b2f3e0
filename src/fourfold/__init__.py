"""Judge classifiers and raters. Every number comes with an interval and its working."""

from fourfold._agreement_names import *  # noqa: F403
from fourfold._scoring_names import *  # noqa: F403
from fourfold._study_names import *  # noqa: F403
from fourfold.errors import DataWarning, InputError
from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.estimate import Estimate
from fourfold.evaluation.scores import Scores
from fourfold.evaluation.simulation import simulate
from fourfold.evaluation.tables import Summary, Table
from fourfold.evaluation.thresholds import Cutoff
from fourfold.inputs.files import read
from fourfold.intervals.interval import Interval

__version__ = "0.1.0"

__all__ = [
    "Confusion",
    "Cutoff",
    "DataWarning",
    "Estimate",
    "InputError",
    "Interval",
    "Scores",
    "Summary",
    "Table",
    "read",
    "simulate",
]
