"""Judge classifiers and raters. Every number comes with an interval and its working."""

from fourfold.errors import DataWarning, InputError
from fourfold.evaluation.agreement.judge import Judgement
from fourfold.evaluation.agreement.planning import Plan, plan
from fourfold.evaluation.agreement.ratings import Ratings
from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.estimate import Estimate
from fourfold.evaluation.hypothesis_test import HypothesisTest
from fourfold.evaluation.scores import Scores
from fourfold.evaluation.scoring.comparison import Comparison, compare, compare_independent, compare_models
from fourfold.evaluation.scoring.differences import Difference
from fourfold.evaluation.scoring.scorer import scorer
from fourfold.evaluation.simulation import simulate
from fourfold.evaluation.study.gate import Gate, require
from fourfold.evaluation.study.groups import Groups, GroupTable
from fourfold.evaluation.study.label_calls import LabelCalls
from fourfold.evaluation.study.multiclass import Multiclass
from fourfold.evaluation.study.multilabel import Multilabel
from fourfold.evaluation.tables import Summary, Table
from fourfold.evaluation.thresholds import Cutoff
from fourfold.inputs.files import read
from fourfold.intervals.interval import Interval

__version__ = "0.1.0"

__all__ = [
    "Comparison",
    "Confusion",
    "Cutoff",
    "DataWarning",
    "Difference",
    "Estimate",
    "Gate",
    "GroupTable",
    "Groups",
    "HypothesisTest",
    "InputError",
    "Interval",
    "Judgement",
    "LabelCalls",
    "Multiclass",
    "Multilabel",
    "Plan",
    "Ratings",
    "Scores",
    "Summary",
    "Table",
    "compare",
    "compare_independent",
    "compare_models",
    "plan",
    "read",
    "require",
    "scorer",
    "simulate",
]
