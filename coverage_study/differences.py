"""Differences between two models, on the same rows and on independent samples."""

from dataclasses import replace

import numpy as np

import fourfold as ff
from coverage_study import designs
from coverage_study.family import Family
from coverage_study.scores import SHAPES, probabilities, skill_for
from coverage_study.settings import Setting, spread_over

_EQUAL = ", equal"
_SHAPES = [shape + kind for shape in SHAPES for kind in (_EQUAL, "")]
# The better model leads by about this many standard errors, where a test's power is most at stake.
_LEAD = 2.5


def correlation(setting: Setting) -> float:
    """Of the two models' scores within a class: from 0.2 at a tilt of 0 to 0.999 at 1."""
    return 1 - 0.8 * 800**-setting.tilt


def tilt_for(correlation: float) -> float:
    return round(float(np.log(0.8 / (1 - correlation)) / np.log(800)), 3)


def _skills(setting: Setting, alike: float) -> tuple[float, float]:
    if _EQUAL in setting.shape:
        return setting.skill, setting.skill
    error = np.sqrt(2 * (1 - alike) / (setting.n * setting.prevalence * (1 - setting.prevalence)))
    return setting.skill, max(setting.skill - _LEAD * error * (1 + 0.6 * setting.skill) / 3, -0.1)


def _scores(setting: Setting, truth: np.ndarray, luck: np.ndarray, skill: float) -> np.ndarray:
    return probabilities(
        replace(setting, shape=setting.shape.removesuffix(_EQUAL), tilt=0.5), truth, luck, skill
    )


def _cut(setting: Setting) -> float:
    """A hair above the middle score, which is one of the tied ones."""
    return setting.prevalence + 1e-9


class Differences(Family):
    name = "differences"

    def settings(self, draw):
        yield Setting(self.name, 250, 0.02, 0.05, "normal" + _EQUAL, tilt=0.05)
        for positives, n, auc, kind, alike in (
            (40, 640, 0.9, "", 0.98),
            (40, 640, 0.95, _EQUAL, 0.999),
            (60, 960, 0.93, "", 0.95),
            (20, 220, 0.97, "", 0.9),
            (100, 200, 0.85, "", 0.6),
        ):
            share = round(positives / n, 4)
            yield Setting(self.name, n, share, skill_for(auc), "normal" + kind, tilt=tilt_for(alike))
        yield from spread_over(self.name, 28, draw, _SHAPES)

    def truths(self, setting):
        truths = super().truths(setting)
        return dict.fromkeys(truths, 0.0) if _EQUAL in setting.shape else truths

    def judge(self, setting, rows, rng):
        alike = correlation(setting)
        other_luck = alike * rows.luck + np.sqrt(1 - alike**2) * rng.standard_normal(len(rows.luck))
        sides = zip((rows.luck, other_luck), _skills(setting, alike), strict=True)
        return rows, *(_scores(setting, rows.truth, luck, skill) for luck, skill in sides)

    def estimates(self, setting, judged):
        rows, first, second = judged

        def difference(metric, **options):
            # By chance, a poor model on few cases can look reversed.
            options |= {"labels": [0, 1], "lower": False}
            return ff.compare(rows.truth, first, second, metric, **rows.columns, **options)

        return {
            "Difference in AUC": difference("auc"),
            "Difference in average precision": difference("average_precision"),
            "Difference in partial AUC": difference("partial_auc", specificity=(0.8, 1)),
            "Difference in Brier": difference("brier"),
            "Difference in accuracy": difference("accuracy", threshold=_cut(setting)),
            "Difference in F1": difference("f1", threshold=_cut(setting)),
        }


class Independent(Family):
    """Each model has a sample of its own, the second up to five times as large."""

    name = "independent"

    def settings(self, draw):
        return spread_over(self.name, 12, draw, _SHAPES)

    def _judged(self, setting, samples):
        return [
            ff.Scores(
                rows.truth, _scores(setting, rows.truth, rows.luck, skill), labels=[0, 1], **rows.columns
            )
            for rows, skill in zip(samples, _skills(setting, 0.0), strict=True)
        ]

    def judge(self, setting, rows, rng):
        return self._judged(setting, [rows, rows])

    def sample(self, setting, rng):
        # A sample by score is drawn from bands that are set up for one size.
        growth = 1 if "by score" in setting.design else 5**setting.tilt
        larger = replace(setting, n=round(setting.n * growth))
        return None, self._judged(setting, [designs.sample(each, rng) for each in (setting, larger)])

    def estimates(self, setting, judged):
        asks = {
            "AUC": lambda scores: scores.auc(),
            "average precision": lambda scores: scores.average_precision(),
            "partial AUC": lambda scores: scores.partial_auc(specificity=(0.8, 1)),
            "recall": lambda scores: scores.at(_cut(setting)).recall(),
        }
        return {
            f"Independent difference in {name}": ff.compare_independent(*map(ask, judged))
            for name, ask in asks.items()
        }
