import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

import fourfold as ff


def table(counts):
    return ff.Confusion.from_counts(counts, rows="truth")


@given(st.lists(st.sampled_from([0, 0, 1, 2, 30, 10**7]), min_size=4, max_size=4).filter(any))
def test_defaults_have_width_and_stay_in_range(cells):
    for estimate in table(np.reshape(cells, (2, 2))).summary().estimates:
        lowest, highest = estimate.statistic.bounds
        if estimate.undefined:
            assert math.isnan(estimate.value)
        else:
            assert lowest <= estimate.low <= estimate.value <= estimate.high <= highest, estimate
            assert estimate.low < estimate.high, estimate


@pytest.mark.parametrize("score", [[1, 2, 3, 7, 8, 9], [9, 8, 7, 3, 2, 1], [5] * 6])
@pytest.mark.parametrize("truth", [[0, 0, 0, 1, 1, 1], [0, 0, 0, 0, 0, 1]])
def test_ranking_intervals_have_width_at_the_boundary(truth, score):
    scores = ff.Scores(truth, score)
    for estimate in (scores.auc(), scores.average_precision(), scores.ks()):
        assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
        assert estimate.high - estimate.low > 0.1


def test_perfect_agreement_on_many_classes_has_width():
    labels = np.arange(2000).repeat(3)
    kappa = ff.Confusion(labels, labels).kappa()
    assert 0.99 < kappa.low < kappa.high == 1


def test_proportions_match_scipy():
    recall = table([[9, 2], [3, 14]]).recall()
    for method in ("wilson", "exact"):
        theirs = stats.binomtest(14, 17).proportion_ci(0.9, method)
        assert list(recall.interval(0.9, method)) == approx(list(theirs))


def test_wilson_is_refused_for_kappa():
    with pytest.raises(ff.InputError, match="plain proportion"):
        table([[9, 2], [3, 14]]).kappa().interval(method="wilson")


def test_bootstrap_matches_resampled_rows():
    truth, score = ff.simulate(n=300, separation=1)
    positives, negatives = score[truth == 1], score[truth == 0]

    def auc(high, low, axis):
        return stats.mannwhitneyu(high, low, axis=axis).statistic / len(positives) / len(negatives)

    theirs = stats.bootstrap((positives, negatives), auc, method="percentile", n_resamples=4000, rng=0)
    ours = ff.Scores(truth, score).auc().interval(method="bootstrap", resamples=4000)
    assert list(ours) == approx(list(theirs.confidence_interval), abs=0.005)


def test_bootstrap_reports_undefined_resamples():
    interval = table([[10, 0], [1, 1]]).recall().interval(method="bootstrap")
    assert interval.dropped / 2000 == approx((10 / 12) ** 12, abs=0.02)
    assert "left out" in interval.method


def test_another_prevalence_keeps_the_real_sample_sizes():
    observed = table([[626, 74], [27, 273]])
    moved = observed.at_prevalence(0.02)
    assert moved.recall().interval() == observed.recall().interval()
    # Mercaldo, Lau and Zhou (2007): the variance of the logit of the predictive value.
    logit_se = math.sqrt((27 / 273) / 300 + (626 / 74) / 700)
    precision = moved.precision()
    assert precision.se == approx(logit_se * precision.value * (1 - precision.value))


def test_copies_within_a_cluster_add_no_information():
    truth, score = ff.simulate(n=200, separation=1)
    once = ff.Scores(truth, score)
    copied = ff.Scores(truth.repeat(5), score.repeat(5), cluster=np.arange(200).repeat(5))
    for metric in (
        ff.Scores.auc,
        lambda scores: scores.at(0.5).kappa(),
        lambda scores: scores.at(0.5).recall(),
    ):
        assert metric(copied).se == approx(metric(once).se, rel=0.01)
        assert [metric(copied).low, metric(copied).high] == approx(
            [metric(once).low, metric(once).high], abs=0.02
        )


@pytest.mark.parametrize("bad", [{"confidence": 95}, {"method": "wald"}, {"resamples": 10**9}, {"seed": -1}])
def test_bad_requests(bad):
    with pytest.raises(ff.InputError, match=next(iter(bad))):
        table([[9, 2], [3, 14]]).accuracy().interval(**bad)


@pytest.mark.parametrize(
    ("counts", "words"),
    [
        # Kappa is exactly 0.2, 0.4, 0.6 and 0.8: the edges of the published bands.
        ([[6, 4], [4, 6]], ["slight", "poor", "poor"]),
        ([[7, 3], [3, 7]], ["fair", "fair to good", "fair"]),
        ([[8, 2], [2, 8]], ["moderate", "fair to good", "moderate"]),
        ([[9, 1], [1, 9]], ["substantial", "excellent", "good"]),
    ],
)
def test_readings(counts, words):
    assert [table(counts).kappa().reading(scale) for scale in ("landis-koch", "fleiss", "altman")] == words


def test_three_of_three_is_weak_evidence_among_a_million_negatives():
    # Wilson's lower limit for 3 of 3 is 0.44, so J cannot be known to exceed 0.8.
    assert table([[900_000, 100_000], [0, 3]]).youden().low < 0.6


def test_modified_wilson_takes_the_poisson_bound():
    # Brown, Cai and DasGupta (2001), section 4.1.1: with 1 in n, the limit is -log(0.95) / n.
    assert table([[9, 2], [1, 19]]).recall().high == approx(1 + math.log(0.95) / 20)
    assert table([[9, 2], [98, 2]]).recall().low == approx(stats.chi2.ppf(0.05, 4) / 2 / 100)
    assert table([[9, 2], [6, 14]]).recall().interval().method == "Wilson"


@pytest.mark.parametrize("wrong", [0, 1, 6])
def test_the_three_moment_interval_of_a_proportion_is_close_to_the_mid_p(wrong):
    # Brennan-Prediger with two classes is 2 * accuracy - 1.
    interval = table([[10, wrong], [0, 10 - wrong]]).brennan_prediger().interval()
    errors = stats.binom(20, (1 - interval.low) / 2)
    assert errors.cdf(wrong) - errors.pmf(wrong) / 2 == approx(0.025, abs=0.005)


def test_an_infinite_odds_ratio_has_a_finite_lower_limit():
    odds_ratio = table([[20, 0], [0, 20]]).odds_ratio()
    assert 20 < odds_ratio.low < 1000 < odds_ratio.high


def test_one_cluster_says_nothing_of_others():
    truth, score = ff.simulate(n=50, separation=1)
    scores = ff.Scores(truth, score, cluster=np.zeros(50))
    for estimate in (scores.auc(), scores.brier(), scores.at(0.5).recall(), scores.at(0.5).kappa()):
        assert (estimate.low, estimate.high) == approx(estimate.statistic.bounds)


def test_a_couple_of_large_clusters_make_an_interval_approximate():
    truth, score = ff.simulate(n=200, separation=1)
    even = np.arange(200) % 20
    for cluster, is_approximate in ((even, False), (np.where(even < 16, even % 2, even), True)):
        scores = ff.Scores(truth, score, cluster=cluster)
        estimates = [
            scores.auc(),
            scores.at(0.5).youden(),
            ff.compare(truth, score, score**2, cluster=cluster),
        ]
        estimates.append(ff.compare_independent(ff.Scores(truth, score).auc(), scores.auc()))
        assert [each.interval().approximate for each in estimates] == [is_approximate] * 4


@pytest.mark.parametrize("has_strata", [False, True])
def test_a_flawless_case_control_sample_may_hide_a_heavy_false_positive(has_strata):
    truth = np.arange(80) < 20
    design = {"sample_weight": np.where(truth, 1, 10), "strata": truth if has_strata else None}
    # The mid-P limit for 60 of 60.
    assert ff.Confusion(truth, truth, **design).specificity().low == approx(0.05 ** (1 / 60), abs=0.005)


def test_heavy_negatives_do_not_widen_recall():
    truth, predicted = np.repeat([[0, 0, 1], [0, 1, 1]], [90, 10, 20], axis=1)
    recall = ff.Confusion(truth, predicted, sample_weight=np.where(truth, 1, 50)).recall()
    assert recall.low == approx(0.05 ** (1 / 20), abs=0.02)  # The mid-P limit for 20 of 20.


@pytest.mark.parametrize("decimals", [2, 15])
def test_streamed_variances_equal_those_of_the_whole_sweep(decimals):
    truth, score = ff.simulate(n=200_000, separation=1)
    score = score.round(decimals) - 0.5
    streamed, whole = ff.Scores(truth, score), ff.Scores(truth, score, count=np.ones(len(truth)))
    for metric in (ff.Scores.auc, ff.Scores.average_precision, ff.Scores.ks):
        assert metric(streamed).se == approx(metric(whole).se, rel=1e-9)
        assert metric(streamed).low == approx(metric(whole).low, rel=1e-9)


def test_bootstrap_of_runs_counts_ties_as_half():
    truth, score = ff.simulate(n=400, separation=1)
    auc = ff.Scores(truth, np.where(score < 0.5, score.round(1), score)).auc()
    assert list(auc.interval(method="bootstrap")) == approx(list(auc.interval(method="classical")), abs=0.006)


def test_a_table_of_many_cells():
    truth = np.arange(3000).repeat(4)
    confusion = ff.Confusion(truth, np.where(np.arange(12_000) % 400, truth, truth[::-1]))
    for estimate in (confusion.kappa(), confusion.mcc(), confusion.balanced_accuracy()):
        # With so many equal classes, each is all but the accuracy: 30 errors in 12,000.
        assert [estimate.low, estimate.high] == approx(
            list(stats.binomtest(11_970, 12_000).proportion_ci()), abs=3e-4
        )


def test_a_slope_is_approximate_where_the_classes_hardly_overlap():
    weak, strong = (ff.Scores(*ff.simulate(n=200, prevalence=0.3, separation=each)) for each in (1, 4))
    assert strong.calibration_slope().interval().approximate
    assert not weak.calibration_slope().interval().approximate


def test_a_rough_intercept_is_approximate_only_with_weights():
    def is_marked(n, weight):
        truth, score = ff.simulate(n=n, prevalence=0.2, separation=2)
        scores = ff.Scores(truth, score, sample_weight=np.where(truth, 1, weight))
        return scores.calibration_intercept().interval().approximate

    assert [is_marked(40, 10), is_marked(40, 1), is_marked(1000, 10)] == [True, False, False]
