"""Figures that combine several estimates: averages over classes, and gaps between groups."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

import fourfold as ff
from coverage_study import designs
from coverage_study.family import Family
from coverage_study.scores import SHAPES, Ranking, probabilities, separation
from coverage_study.settings import spread_over


class ClassProbabilities(Family):
    name = "class-probabilities"

    def settings(self, draw):
        return spread_over(self.name, 6, draw, ["normal", "wide positives"], classes=(3, 4, 3, 5, 10))

    def judge(self, setting, rows, rng):
        gap, size = separation(setting.skill), len(rows.truth)
        scores = rng.standard_normal((size, setting.classes))
        scores[np.arange(size), rows.truth] = gap + rows.luck * (1 if setting.shape == "normal" else 2)
        chances = softmax(gap * scores + np.log(setting.shares), axis=1)
        return ff.Multiclass(rows.truth, chances, labels=range(setting.classes), **rows.columns)

    def estimates(self, setting, judged):
        return {
            "Macro AUC": judged.auc(average="macro"),
            "Macro average precision": judged.average_precision(average="macro"),
            "Brier, many classes": judged.brier(),
            "Log loss, many classes": judged.log_loss(),
        }


class Gaps(Family):
    """Two to five groups of `n` rows each. In half of the settings they are all alike."""

    name = "gaps"

    def settings(self, draw):
        return spread_over(self.name, 6, draw, list(SHAPES), designs=("plain", "plain", "plain", "weighted"))

    def _groups(self, setting):
        spread = 0.3 * (setting.skill > 0.5)
        return [
            replace(setting, skill=setting.skill - less)
            for less in np.linspace(0, spread, 2 + int(3.99 * setting.tilt))
        ]

    def truths(self, setting):
        groups = self._groups(setting)
        best, worst = (Ranking().truths(group)["AUC"] for group in (groups[0], groups[-1]))
        return {"Gap in AUC between groups": best - worst}

    def sample(self, setting, rng):
        batches = []
        for number, group in enumerate(self._groups(setting)):
            rows = designs.sample(group, rng)
            score = probabilities(group, rows.truth, rows.luck, group.skill)
            batches.append(
                ff.Scores(rows.truth, score, labels=[0, 1], by=np.full(group.n, number), **rows.columns)
            )
        return None, sum(batches)

    def estimates(self, setting, judged):
        return {"Gap in AUC between groups": judged.groups.auc().gap}
