"""The public names of the agreement area."""

from fourfold.evaluation.agreement.judge import Judgement
from fourfold.evaluation.agreement.planning import Plan, plan
from fourfold.evaluation.agreement.ratings import Ratings
from fourfold.evaluation.hypothesis_test import HypothesisTest

__all__ = ["HypothesisTest", "Judgement", "Plan", "Ratings", "plan"]
