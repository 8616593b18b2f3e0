"""The metrics of Scores."""

import numpy as np
from scipy.special import expit, log_ndtr, logit, ndtri

import fourfold as ff
from coverage_study.designs import separation
from coverage_study.family import Family
from coverage_study.settings import Setting, spread_over

# Each turns the truth, a standard normal and the separation into a score that is about 0 midway.
SHAPES = {
    "normal": lambda truth, z, gap: z + gap * (truth - 0.5),
    "wide positives": lambda truth, z, gap: z * (1 + truth) / 1.6 + gap * (truth - 0.5),
    "narrow positives": lambda truth, z, gap: z * (2 - truth) / 1.6 + gap * (truth - 0.5),
    "skewed right": lambda truth, z, gap: -log_ndtr(-z) - 1 + gap * (truth - 0.5),
    "skewed left": lambda truth, z, gap: log_ndtr(z) + 1 + gap * (truth - 0.5),
    "tied": lambda truth, z, gap: np.round(z + gap * (truth - 0.5)).clip(-2, 2),
}


def skill_for(auc: float) -> float:
    return round(float(np.sqrt(2) * ndtri(auc) - 0.4) / 3, 4)


def probabilities(setting: Setting, truth: np.ndarray, luck: np.ndarray, skill: float) -> np.ndarray:
    """Calibrated if the scores are normal and `tilt` is 0.5; else too timid or too sure."""
    gap = separation(skill)
    score = SHAPES[setting.shape](truth, np.where(truth, luck, -luck), gap)
    log_odds = gap * score + np.log(setting.prevalence / (1 - setting.prevalence))
    return expit((log_odds * 2 ** (setting.tilt - 0.5)).clip(-30, 30))


class ScoreFamily(Family):
    def judge(self, setting, rows, rng):
        score = probabilities(setting, rows.truth, rows.luck, setting.skill)
        return ff.Scores(rows.truth, score, labels=[0, 1], **rows.columns)


class Ranking(ScoreFamily):
    name = "ranking"

    def settings(self, draw):
        for positives, n in ((10, 20), (10, 210), (50, 1000)):
            yield Setting(self.name, n, round(positives / n, 4), skill_for(0.97), "normal")
        for n, design in ((900, "by score"), (900, "by score, strata"), (3000, "by score")):
            yield Setting(self.name, n, 0.02, skill_for(0.96), "normal", design)
        yield from spread_over(self.name, 42, draw, list(SHAPES))

    def estimates(self, setting, scores):
        estimates = {
            "AUC": scores.auc(),
            "Average precision": scores.average_precision(),
            "Partial AUC": scores.partial_auc(specificity=(0.8, 1)),
            "KS": scores.ks(),
        }
        if not estimates["AUC"].undefined:
            moved = scores.at_prevalence(setting.prevalence / 5)
            estimates["Average precision at another prevalence"] = moved.average_precision()
        return estimates


class Zones(ScoreFamily):
    """Two cut-offs, on either side of the score that is midway between the classes."""

    name = "zones"

    def settings(self, draw):
        return spread_over(self.name, 14, draw, [shape for shape in SHAPES if shape != "tied"])

    def estimates(self, setting, scores):
        middle, step = logit(setting.prevalence), 0.4 * separation(setting.skill)
        zones = scores.zones(*expit((middle + np.array([-step, step])) * 2 ** (setting.tilt - 0.5)))
        return {
            "Indeterminate rate": zones.indeterminate_rate(),
            "Risk of the undecided": zones.risk("undecided"),
            "Likelihood ratio of the undecided": zones.likelihood_ratio("undecided"),
            "Recall, undecided left out": zones.recall("left-out"),
            "Specificity, undecided as errors": zones.specificity("as-errors"),
        }


class Probabilities(ScoreFamily):
    name = "probabilities"

    def settings(self, draw):
        return spread_over(self.name, 28, draw, list(SHAPES))

    def estimates(self, setting, scores):
        return {
            "Brier": scores.brier(),
            "Log loss": scores.log_loss(),
            "Net benefit": scores.net_benefit(0.2),
            "Observed / expected": scores.observed_expected(),
            "Calibration intercept": scores.calibration_intercept(),
            "Calibration slope": scores.calibration_slope(),
            "ECE": scores.ece(),
        }
