"""The formulas of docs/interval-methods.md, written out again row by row, and the published methods."""

import numpy as np
import pytest
from outside_data import real_file, study_cases, study_data
from pytest import approx
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.proportion import confint_proportions_2indep

import fourfold as ff

Z = stats.norm.ppf(0.975)
rng = np.random.default_rng(3)
TRUTH = np.arange(90) < 25
SCORE = rng.normal(size=90) + 1.8 * TRUTH
OTHER = SCORE + rng.normal(size=90) / 4
CALLS, CLUSTER, STRATUM = SCORE > 0.9, rng.geometric(0.15, 90), np.digitize(SCORE, [0, 1.5])


def reach(variance, skew, critical=Z):
    shift = skew * (2 * Z**2 + 1) / 6
    return shift + np.sqrt(critical**2 * variance + shift**2)


def limits(value, variance, third, fall, rise, bounds, critical=Z):
    found = []
    for side, unseen, bound in zip((-1, 1), (fall, rise), bounds, strict=True):
        whole = reach(variance, (side * third + unseen**3) / (variance + unseen**2), critical)
        kept, distance = min(whole, critical * np.sqrt(variance)), abs(bound - value)
        room = distance - kept
        faded = room * (1 - np.exp((kept - whole) / room)) if room > 0 else 0
        found.append(value + side * min(kept + faded, 0.975 * distance))
    return found


def limits_of_difference(value, variance, third, effects, critical=Z):
    skews = np.maximum((np.array([-third, third]) + effects**3) / (variance + effects**2), 0)
    return list(value + np.array([-1, 1]) * reach(variance, skews, critical))


def of_auc(score):
    """Its value, the rows' influence, and the fall and the rise."""

    def placed(scores, others):
        return (np.sign(scores[:, None] - others) / 2 + 0.5).mean(axis=1)

    auc = placed(score[TRUTH], score[~TRUTH]).mean()
    if_positive = (placed(score, score[~TRUTH]) - auc) / 25
    if_negative = (1 - placed(score, score[TRUTH]) - auc) / 65
    every = np.append(if_positive, if_negative)
    unseen = [(side**3).sum() / (side**2).sum() for side in (-every[every < 0], every[every > 0])]
    return auc, np.where(TRUTH, if_positive, if_negative), *unseen


def by_class(influence, power):
    return np.where(TRUTH, 25 / 24, 65 / 64) @ influence**power


def test_auc():
    auc, influence, fall, rise = of_auc(SCORE)
    expected = limits(auc, by_class(influence, 2), by_class(influence, 3), fall, rise, (0, 1))
    assert list(ff.Scores(TRUTH, SCORE).auc().interval()) == approx(expected)


def ranks_in_class(score):
    sides = score[TRUTH], score[~TRUTH]
    return np.concatenate([(stats.rankdata(side) - 0.5) / len(side) - 0.5 for side in sides])


@pytest.mark.parametrize("score", [OTHER, np.where(np.arange(90) < 2, 1.0, SCORE)], ids=["many", "two"])
def test_a_paired_difference(score):
    (first, one, fall, rise), (second, other, other_fall, other_rise) = of_auc(SCORE), of_auc(score)
    variance, third = by_class(one - other, 2), by_class(one - other, 3)
    rows = variance**2 / by_class(one - other, 4)
    ranks = np.array([ranks_in_class(SCORE), ranks_in_class(score)])
    distance = (np.diff(ranks, axis=0) ** 2).sum() / (ranks**2).sum()
    seen = max(variance / (by_class(one, 2) + by_class(other, 2)), 2 * distance) / 2
    ties = (9 + 2 * (90 - len(set(score)))) / 90**2
    worst = np.sqrt(seen * max(5 / rows, 1) + ties) * np.array([fall + other_rise, rise + other_fall])
    effects = np.clip(2 * np.sqrt(variance / rows), worst * min(5 / rows, 1) ** 2, worst)
    expected = limits_of_difference(first - second, variance, third, effects, stats.t.ppf(0.975, 24))
    assert list(ff.compare(TRUTH, SCORE, score, "auc").interval()) == approx(expected)


@pytest.mark.parametrize("metric", ["auc", "average_precision"])
def test_positives_that_agree_do_not_hide_that_the_negatives_are_ordered_differently(metric):
    truth, score = np.arange(90) % 30 > 26, np.arange(90.0)
    shuffled = np.where(truth, score, score // 30 * 30 + (26 - score % 30))
    copy, other = (ff.compare(truth, score, each, metric, lower=False) for each in (score, shuffled))
    assert copy.value == other.value == 0
    assert other.high > 3 * copy.high


@pytest.mark.parametrize("lead", [-1, 0.5, 1])
def test_a_difference_of_independent_aucs(lead):
    scores = SCORE + lead * TRUTH, OTHER + (lead - 0.3) * TRUTH
    values, influences, falls, rises = zip(*map(of_auc, scores), strict=True)
    variances, thirds, fourths = (np.array([by_class(u, power) for u in influences]) for power in (2, 3, 4))
    like_seen = max(2 * np.sqrt(fourths / variances) / np.maximum(falls, rises))
    share = min(max(min(5 * fourths.sum() / variances.sum() ** 2, 1) ** 2, like_seen), 1)
    effects = share * np.maximum([falls[0], rises[0]], [rises[1], falls[1]])
    expected = limits_of_difference(values[0] - values[1], variances.sum(), thirds[0] - thirds[1], effects)
    found = ff.compare_independent(*(ff.Scores(TRUTH, score).auc() for score in scores))
    assert list(found.interval()) == approx(expected)


def test_the_p_value_of_independent_average_precisions_is_where_the_interval_reaches_zero():
    leads = (60, 1), (90, -0.7)
    first, second = (ff.Scores(TRUTH[:rows], SCORE[:rows] + lead * TRUTH[:rows]) for rows, lead in leads)
    for pair in (first, second), (second, first):
        difference = ff.compare_independent(*(each.average_precision() for each in pair))
        assert min(map(abs, difference.interval(1 - difference.p_value))) == approx(0, abs=1e-7)


def test_kappa():
    def kappa(counts):
        return cohen_kappa_score([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=counts)

    counts = np.bincount(2 * TRUTH + CALLS) * 1.0
    influence = np.array([(kappa(counts + step) - kappa(counts - step)) / 2e-4 for step in 1e-4 * np.eye(4)])
    moments = counts @ influence**2, counts @ influence**3, -influence.min(), influence.max()
    assert list(ff.Confusion(TRUTH, CALLS).kappa().interval()) == approx(
        limits(kappa(counts), *moments, (-1, 1))
    )


def test_a_rate_in_clusters():
    cluster = np.unique(CLUSTER, return_inverse=True)[1]
    called = np.where(cluster % 4 == 1, False, CALLS)
    recall, clusters = called[TRUTH].mean(), cluster.max() + 1
    influence, shares = TRUTH * (called - recall) / 25, np.bincount(cluster, TRUTH) / 25
    sums, bessel = np.bincount(cluster, influence), clusters / (clusters - 1)
    counted, rows = (shares**2).sum() / (shares**3).sum(), 25 * (shares**2).sum()
    factor = bessel * np.clip(counted / (counted - 1) / bessel, 1, np.sqrt(3)) ** 2
    effect = bessel * (sums @ sums) / (influence @ influence)
    alike = (min(effect, rows) - 1) / max(rows - 1, 1)
    errors = stats.betabinom(round(25 * shares.max()), 1e-9, 1 / alike - 1)
    bunch = max(np.clip(effect, np.sqrt(25 / counted), rows), errors.stats("s") * errors.std())
    sure = 2 + bessel * (sums @ sums) ** 2 / (sums**4).sum() / (1 - 1 / effect) ** 2
    moments = (
        factor * (sums**2).sum(),
        factor * (sums**3).sum(),
        bunch * recall / 25,
        bunch * (1 - recall) / 25,
    )
    expected = limits(recall, *moments, (0, 1), stats.t.ppf(0.975, min(counted, sure, clusters - 1)))
    assert list(ff.Confusion(TRUTH, called, cluster=CLUSTER).recall().interval()) == approx(expected)


def test_a_weighted_rate():
    weight = np.random.default_rng(0).lognormal(sigma=0.5, size=90)
    counts, squares = (np.bincount(TRUTH[CALLS], weight[CALLS] ** power) for power in (1, 2))
    precision, typical = counts[1] / counts.sum(), squares / counts
    changes = precision - (counts[1] - [0, typical[1]]) / (counts.sum() - typical)
    units = squares / typical**2
    heavy = weight[CALLS].mean() + 3 * weight[CALLS].var() / weight[CALLS].mean()
    fall, rise = heavy * np.array([precision, 1 - precision]) / counts.sum()
    slopes = (np.array([0, 1]) - precision) / counts.sum()
    curvature = -2 * (squares @ slopes**2) * (squares @ slopes) / counts.sum()
    expected = limits(precision, units @ changes**2, units @ changes**3 + curvature, fall, rise, (0, 1))
    assert list(ff.Confusion(TRUTH, CALLS, sample_weight=weight).precision().interval()) == approx(expected)


def test_strata_give_the_textbook_variance_of_a_stratified_mean():
    weight = np.array([9.0, 3, 1])[STRATUM]
    shares = np.bincount(STRATUM, weight) / weight.sum()
    expected = np.hypot.reduce([share * stats.sem(TRUTH[at == STRATUM]) for at, share in enumerate(shares)])
    design = {"sample_weight": weight, "strata": STRATUM}
    table = ff.Confusion(TRUTH, CALLS, **design)
    assert table.prevalence().se == approx(expected)
    assert table.prevalence().se < ff.Confusion(TRUTH, CALLS, sample_weight=weight).prevalence().se


def test_rescaled_f():
    table = 2 * rng.normal(size=(40, 1)) + rng.normal(size=(40, 3))
    icc = ff.Ratings(table).icc("1,1")
    influence = icc.statistic.gradient()
    variance, ratio, freedom = influence @ influence, (1 + 2 * icc) / (1 - icc), np.array([39, 80])
    seen = variance / ((2 / freedom).sum() * (ratio * (1 - icc) ** 2 / 3) ** 2) * (40 / 39) ** 3
    scale = (40 * seen + 5) / 45 * (stats.t.ppf(0.975, variance**2 / (influence**4).sum() + 1) / Z) ** 2
    expected = 1 - 3 / (ratio / stats.f.ppf([0.975, 0.025], *freedom / scale) + 2)
    assert list(icc.interval()) == approx(expected)


def test_youden_is_newcombes_difference_of_proportions():
    expected = confint_proportions_2indep(56, 70, 48, 80, method="newcomb")
    assert list(ff.Confusion.from_counts([[32, 48], [14, 56]], rows="truth").youden().interval()) == approx(
        expected
    )


def test_independent_rates_get_newcombes_interval_and_the_p_value_at_which_it_reaches_zero():
    first, second = (
        ff.Confusion.from_counts([[5, 5], row], rows="truth").recall() for row in ([14, 56], [32, 48])
    )
    interval = ff.compare_independent(first, second).interval()
    assert list(interval) == approx(confint_proportions_2indep(56, 70, 48, 80, method="newcomb"))
    low, _ = confint_proportions_2indep(56, 70, 48, 80, method="newcomb", alpha=interval.p_value)
    assert low == approx(0, abs=1e-9)


def test_an_independent_difference_keeps_the_allowance_for_the_choice_of_raters():
    noise = np.random.default_rng(0).normal(size=(2, 200, 3))
    first, second = (ff.Ratings(2 * each[:, :1] + each[:, 1:] + [0, 1]).icc("2,1") for each in noise)
    difference = ff.compare_independent(first, second)
    assert difference.value - difference.low > first.value - first.low > 5 * first.se


@study_cases("clustered_auc_difference")
def test_the_classical_clustered_difference_is_obuchowskis(case):
    data, names, expected = study_data(case).drop_nulls(), case["columns"], case["expected"]
    truth, first, second = (data[names[role]] for role in ("truth", "score_a", "score_b"))
    cluster = data[names["cluster"]] if "cluster" in names else None
    difference = ff.compare(truth, first, second, "auc", cluster=cluster)
    interval = difference.interval(method="classical")
    found = difference.value, difference.se, *interval, interval.p_value
    assert found == approx([expected[key] for key in ("difference", "se", "ci_low", "ci_high", "p")])
    assert interval.method == ("DeLong" if cluster is None else "Obuchowski")
    low, _ = difference.first.interval(method="classical")
    assert low == approx(expected["auc_a"] - Z * expected["se_a"])


def test_the_x_rays_against_an_exact_copy(cli, write):
    file = real_file("nih_preds_subset.csv")
    options = ["--truth-file", real_file("nih_truth_subset.csv.gz"), "--on", "Image Index", "--split", "|"]
    options += [
        "--truth",
        "Finding Labels",
        "--score",
        "prob_*",
        "--cluster",
        "Patient ID",
        "--format",
        "json",
    ]
    found = cli("compare", file, write(file.read_bytes(), "copy.csv"), *options).json["comparisons"]
    (heart,) = [each for each in found if each["label"] == "Cardiomegaly"]
    assert -0.01 < heart["low"] < 0 < heart["high"] < 0.01


@pytest.mark.parametrize(
    ("design", "methods"),
    [
        ({}, ["Wilson", "Wilson", "DeLong", "MOVER"]),
        ({"cluster": CLUSTER}, ["three-moment", "effective-size score", "Obuchowski", "two-rate"]),
        (
            {"sample_weight": 1 + STRATUM},
            ["three-moment", "effective-size score", "delta method", "two-rate"],
        ),
    ],
)
def test_a_published_name_is_kept_only_for_the_published_method(design, methods):
    scores = ff.Scores(TRUTH, SCORE, **design)
    table = scores.at(0.9)
    intervals = [
        table.accuracy().interval(),
        table.accuracy().interval(method="wilson"),
        scores.auc().interval(method="classical"),
        table.youden().interval(),
    ]
    assert [each.method for each in intervals] == methods
