"""The public names of the study area."""

from fourfold.evaluation.study.gate import Gate, require
from fourfold.evaluation.study.groups import Groups, GroupTable
from fourfold.evaluation.study.label_calls import LabelCalls
from fourfold.evaluation.study.multiclass import Multiclass
from fourfold.evaluation.study.multilabel import Multilabel

__all__ = ["Gate", "GroupTable", "Groups", "LabelCalls", "Multiclass", "Multilabel", "require"]
