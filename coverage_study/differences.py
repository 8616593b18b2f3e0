"""Paired differences between two models."""

from dataclasses import replace

import numpy as np

import fourfold as ff
from coverage_study.family import Family
from coverage_study.scores import SHAPES, probabilities
from coverage_study.settings import Setting, spread_over

_EQUAL = ", no difference"
_LEAD = 0.15


class Differences(Family):
    name = "differences"

    def settings(self, draw):
        yield Setting(self.name, 250, 0.02, 0.05, "normal" + _EQUAL, tilt=0.1)
        yield from spread_over(
            self.name, 12, draw, [shape + kind for kind in (_EQUAL, "") for shape in SHAPES]
        )

    def truths(self, setting):
        truths = super().truths(setting)
        return dict.fromkeys(truths, 0.0) if _EQUAL in setting.shape else truths

    def judge(self, setting, rows, rng):
        alike = 0.2 + 0.75 * setting.tilt
        other_luck = alike * rows.luck + np.sqrt(1 - alike**2) * rng.standard_normal(len(rows.luck))
        other_skill = setting.skill - _LEAD * (_EQUAL not in setting.shape) * (0.5 + setting.skill)
        setting = replace(setting, shape=setting.shape.removesuffix(_EQUAL), tilt=0.5)
        first = probabilities(setting, rows.truth, rows.luck, setting.skill)
        return rows, first, probabilities(setting, rows.truth, other_luck, other_skill)

    def estimates(self, setting, judged):
        rows, first, second = judged

        def difference(metric, **options):
            return ff.compare(rows.truth, first, second, metric, labels=[0, 1], **rows.columns, **options)

        # A hair above the middle score, which is one of the tied ones.
        cut = setting.prevalence + 1e-9
        return {
            "Difference in AUC": difference("auc"),
            "Difference in average precision": difference("average_precision"),
            "Difference in Brier": difference("brier"),
            "Difference in accuracy": difference("accuracy", threshold=cut),
            "Difference in F1": difference("f1", threshold=cut),
        }
