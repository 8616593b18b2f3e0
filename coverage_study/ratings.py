"""The metrics of Ratings."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri, log_ndtr, ndtr

import fourfold as ff
from coverage_study import designs
from coverage_study.family import Family, Given
from coverage_study.settings import Setting, spread_over
from coverage_study.tables import calls, predict

_RATERS = (2, 3, 3, 4, 5, 10)
# The correlation of the raters' luck on one item: some items are hard for all.
_HARD_FOR_ALL = 0.3
_GAPS = 0.25
_SETS = np.array(["[]", "a", "b", "a|b", "c", "a|c", "b|c", "a|b|c"])


def _rated(raters, rows, rng):
    """`raters` has a setting for each."""
    own = rng.standard_normal((len(raters), len(rows.truth)))
    luck = np.sqrt(_HARD_FOR_ALL) * rows.luck + np.sqrt(1 - _HARD_FOR_ALL) * own
    table = np.column_stack(
        [predict(calls(one), rows.truth, each) for one, each in zip(raters, luck, strict=True)]
    )
    if "gaps" in raters[0].shape:
        return np.where(rng.random(table.shape) < _GAPS, np.nan, table)
    return table.astype(float)


def _weaker(setting):
    behind = 0 if "equal" in setting.shape else 1.2 / np.sqrt(setting.n * setting.prevalence)
    return replace(setting, skill=setting.skill - behind)


class Categories(Family):
    name = "ratings"

    def settings(self, draw):
        shapes = ["any errors", "near misses", "any errors, gaps", "near misses, gaps"]
        return spread_over(self.name, 20, draw, shapes, classes=(2, 2, 2, 3, 4, 5, 2, 10), raters=_RATERS)

    def judge(self, setting, rows, rng):
        table = _rated([setting] * setting.raters, rows, rng)
        return ff.Ratings(table, labels=range(setting.classes), **rows.columns)

    def estimates(self, setting, ratings):
        estimates = {"Fleiss' kappa": ratings.fleiss(), "Gwet's AC1": ratings.gwet()}
        if setting.classes > 2:
            return estimates | {
                "Alpha, ordinal": ratings.alpha("ordinal"),
                "ICC(1,1) of grades": ratings.icc("1,1"),
            }
        return estimates | {"Alpha, nominal": ratings.alpha("nominal")}


class Judges(Family):
    """People, and a judge who in half of the settings is as good as they are."""

    name = "judges"

    def settings(self, draw):
        shapes = ["any errors, equal", "any errors", "near misses, gaps, equal", "near misses"]
        return spread_over(self.name, 14, draw, shapes, classes=(2, 2, 3, 5), raters=(2, 3, 5))

    def truths(self, setting):
        truths = super().truths(setting)
        return truths | {"Judge minus people": 0.0} if "equal" in setting.shape else truths

    def judge(self, setting, rows, rng):
        table = _rated([*[setting] * setting.raters, _weaker(setting)], rows, rng)
        names = [*"abcde"[: setting.raters], "judge"]
        return ff.Ratings(table, raters=names, judge="judge", labels=range(setting.classes), **rows.columns)

    def estimates(self, setting, ratings):
        raters = ratings.by_rater()
        first = raters.rater.tolist().index("a")
        return {
            "Judge minus people": ratings.judge_gap(),
            "Light's kappa": ratings.light(),
            "One rater's agreement": Given(raters.agreement[first], raters.low[first], raters.high[first]),
        }


class RankedJudges(Family):
    """Two judges against the same people. In half of the settings they are equally good."""

    name = "ranked-judges"

    def settings(self, draw):
        shapes = ["any errors, equal", "any errors", "near misses, equal", "near misses"]
        return spread_over(self.name, 14, draw, shapes, classes=(2, 2, 3, 5), raters=(2, 3))

    def truths(self, setting):
        truths = super().truths(setting)
        return dict.fromkeys(truths, 0.0) if "equal" in setting.shape else truths

    def judge(self, setting, rows, rng):
        table = _rated([*[setting] * (setting.raters + 1), _weaker(setting)], rows, rng)
        judges = ["first", "second"]
        names = [*"abc"[: setting.raters], *judges]
        return ff.Ratings(table, raters=names, judge=judges, labels=range(setting.classes), **rows.columns)

    def estimates(self, setting, ratings):
        return {"One judge minus another": ratings.judges().difference("first", "second")}


class Sets(Family):
    """Each rater gives a set of up to three labels. The first is the rarest."""

    name = "sets"

    def settings(self, draw):
        for setting in spread_over(self.name, 14, draw, ["any errors"], raters=(2, 3, 5)):
            yield replace(setting, n=min(setting.n, 1000))

    def judge(self, setting, rows, rng):
        truths = [rows.truth, *(rng.random((2, len(rows.truth))) < [[0.3], [0.5]]).astype(int)]
        given = [_rated([setting] * setting.raters, rows._replace(truth=each), rng) for each in truths]
        table = _SETS[np.tensordot([1, 2, 4], given, 1).astype(int)]
        return ff.Ratings({f"rater {at}": each for at, each in enumerate(table.T)}, split="|", **rows.columns)

    def estimates(self, setting, ratings):
        return {
            "Alpha, MASI": ratings.alpha(distance="masi"),
            "Alpha, Jaccard": ratings.alpha(distance="jaccard"),
        }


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
        yield from (
            Setting(self.name, 10, 1.0, 0.5, shape, classes=1, raters=3) for shape in ("normal", "skewed")
        )
        yield from spread_over(
            self.name, 16, draw, list(_SHAPES), designs, classes=(1,), raters=(*_RATERS, 20, 30)
        )

    def _variances(self, setting):
        noise = 3 * 0.01**setting.skill
        return noise, noise * setting.tilt / 2

    def truths(self, setting):
        noise, leniency = self._variances(setting)
        truths = dict.fromkeys(["Alpha, interval", "ICC(1,1)", "ICC(3,1)"], 1 / (1 + noise))
        return truths | {"ICC(2,1)": 1 / (1 + noise + leniency)}

    def least_widths(self, setting):
        """ICC(2,1)'s median exact interval for the raters' variance, with the items' true width.

        The two are independent, so they add as squares.
        """
        (noise, leniency), freedom = self._variances(setting), setting.raters - 1
        of_means = (leniency + noise / setting.n) * chdtri(freedom, 0.5) / chdtri(freedom, [0.025, 0.975])
        high, low = 1 / (1 + noise + np.maximum(of_means - noise / setting.n, 0))
        rng, known_raters = setting.generator("items"), []
        for _ in range(400):
            table = self._tables(setting, designs.sample(setting, rng), rng)[0]
            residual = (table - table.mean(axis=0)).var(axis=1, ddof=1).mean()
            items = table.mean(axis=1).var() - residual / setting.raters
            known_raters.append(items / (items + residual + leniency))
        return {"ICC(2,1)": np.hypot(high - low, 3.92 * np.std(known_raters))}

    def _tables(self, setting, rows, rng):
        """Without the raters' leniency, and with it."""
        shape, (noise, leniency) = _SHAPES[setting.shape], np.sqrt(self._variances(setting))
        table = shape(rows.luck)[:, None] + noise * shape(
            rng.standard_normal((len(rows.luck), setting.raters))
        )
        return table, table + leniency * rng.standard_normal(setting.raters)

    def judge(self, setting, rows, rng):
        return [ff.Ratings(table, **rows.columns) for table in self._tables(setting, rows, rng)]

    def estimates(self, setting, judged):
        one_way, two_way = judged
        return {
            "Alpha, interval": one_way.alpha("interval"),
            "ICC(1,1)": one_way.icc("1,1"),
            "ICC(2,1)": two_way.icc("2,1"),
            "ICC(3,1)": two_way.icc("3,1"),
        }


class RatingsWithGaps(Measurements):
    """The same, with a quarter of the ratings missing, and so by REML."""

    name = "measurements-with-gaps"

    def settings(self, draw):
        for setting in spread_over(self.name, 4, draw, list(_SHAPES), ["plain"], (1,), (3, 5, 10)):
            yield replace(setting, n=min(setting.n, 100))

    def truths(self, setting):
        return {f"{name} with gaps": value for name, value in super().truths(setting).items()}

    def least_widths(self, setting):
        return {f"{name} with gaps": width for name, width in super().least_widths(setting).items()}

    def judge(self, setting, rows, rng):
        table = self._tables(setting, rows, rng)[1]
        return ff.Ratings(np.where(rng.random(table.shape) < _GAPS, np.nan, table))

    def estimates(self, setting, ratings):
        return {f"ICC({form}) with gaps": ratings.icc(form) for form in ("2,1", "3,1")}


class TwoMethods(Measurements):
    """Two methods of measurement, one of which reads higher. Clusters are subjects measured repeatedly."""

    name = "two-methods"

    def settings(self, draw):
        designs = "plain", "plain", "clustered", "plain", "weighted"
        return spread_over(self.name, 10, draw, ["normal", *_SHAPES], designs, classes=(1,))

    def truths(self, setting):
        noise, squared_bias = self._variances(setting)
        bias = np.sqrt(squared_bias)
        return {
            "Bias": bias,
            "Upper limit of agreement": bias + 1.96 * np.sqrt(2 * noise),
            "Concordance": 2 / (2 + 2 * noise + squared_bias),
            "Standard error of measurement": np.sqrt(noise),
        }

    def judge(self, setting, rows, rng):
        bias = np.sqrt(self._variances(setting)[1])
        return ff.Ratings(self._tables(setting, rows, rng)[0] + [bias, 0], **rows.columns)

    def estimates(self, setting, ratings):
        return {
            "Bias": ratings.bias(),
            "Upper limit of agreement": ratings.upper_limit(),
            "Concordance": ratings.concordance(),
            "Standard error of measurement": ratings.sem("3,1"),
        }


class Consensus(Family):
    """Raters who err independently, as Dawid and Skene's model takes them to."""

    name = "consensus"

    def settings(self, draw):
        return spread_over(self.name, 4, draw, ["any errors"], ["plain"], classes=(2, 3), raters=(5, 10))

    def truths(self, setting):
        return {"A rater's error rate": 1 - setting.shares @ calls(setting).diagonal()}

    def judge(self, setting, rows, rng):
        lucks = rng.standard_normal((setting.raters, len(rows.truth)))
        table = np.column_stack([predict(calls(setting), rows.truth, luck) for luck in lucks])
        return ff.Ratings(table, raters=list("abcdefghij"[: setting.raters]), labels=range(setting.classes))

    def estimates(self, setting, ratings):
        return {"A rater's error rate": ratings.consensus().error_rate("a")}
