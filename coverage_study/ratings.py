"""The metrics of Ratings."""

import numpy as np
from scipy.special import log_ndtr, ndtr

import fourfold as ff
from coverage_study.family import Family
from coverage_study.settings import spread_over
from coverage_study.tables import calls, predict

_RATERS = (2, 3, 3, 4, 5, 10)
# The correlation of the raters' luck on one item: some items are hard for all.
_HARD_FOR_ALL = 0.3
_GAPS = 0.25


class Categories(Family):
    name = "ratings"

    def settings(self, draw):
        shapes = ["any errors", "near misses", "any errors, gaps", "near misses, gaps"]
        return spread_over(self.name, 16, draw, shapes, classes=(2, 2, 2, 3, 4, 5, 2, 10), raters=_RATERS)

    def judge(self, setting, rows, rng):
        own = rng.standard_normal((setting.raters, len(rows.truth)))
        luck = np.sqrt(_HARD_FOR_ALL) * rows.luck + np.sqrt(1 - _HARD_FOR_ALL) * own
        table = np.column_stack([predict(calls(setting), rows.truth, each) for each in luck]).astype(float)
        if "gaps" in setting.shape:
            table[rng.random(table.shape) < _GAPS] = np.nan
        return ff.Ratings(table, labels=range(setting.classes), **rows.columns)

    def estimates(self, setting, ratings):
        estimates = {"Fleiss' kappa": ratings.fleiss(), "Gwet's AC1": ratings.gwet()}
        if setting.classes > 2:
            return estimates | {"Alpha, ordinal": ratings.alpha("ordinal")}
        return estimates | {"Alpha, nominal": ratings.alpha("nominal")}


# Each turns a standard normal into a variable with mean 0 and variance 1.
_SHAPES = {
    "normal": lambda z: z,
    "flat": lambda z: (ndtr(z) - 0.5) * np.sqrt(12),
    "skewed": lambda z: -log_ndtr(-z) - 1,
    "heavy-tailed": lambda z: (log_ndtr(z) - log_ndtr(-z)) * np.sqrt(3) / np.pi,
}


class Measurements(Family):
    """Items of variance 1, plus noise; for the two-way forms, plus the leniency of raters drawn at random."""

    name = "measurements"

    def settings(self, draw):
        designs = ("plain", "plain", "plain", "clustered", "plain", "weighted")
        return spread_over(self.name, 8, draw, list(_SHAPES), designs, classes=(1,), raters=_RATERS)

    def _variances(self, setting):
        noise = 3 * 0.01**setting.skill
        return noise, noise * setting.tilt / 2

    def truths(self, setting):
        noise, leniency = self._variances(setting)
        truths = dict.fromkeys(["Alpha, interval", "ICC(1,1)", "ICC(3,1)"], 1 / (1 + noise))
        return truths | {"ICC(2,1)": 1 / (1 + noise + leniency)}

    def judge(self, setting, rows, rng):
        shape, (noise, leniency) = _SHAPES[setting.shape], np.sqrt(self._variances(setting))
        table = shape(rows.luck)[:, None] + noise * shape(rng.standard_normal((setting.n, setting.raters)))
        shifted = table + leniency * rng.standard_normal(setting.raters)
        return ff.Ratings(table, **rows.columns), ff.Ratings(shifted, **rows.columns)

    def estimates(self, setting, judged):
        one_way, two_way = judged
        return {
            "Alpha, interval": one_way.alpha("interval"),
            "ICC(1,1)": one_way.icc("1,1"),
            "ICC(2,1)": two_way.icc("2,1"),
            "ICC(3,1)": two_way.icc("3,1"),
        }
