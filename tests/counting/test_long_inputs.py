"""Inputs long enough for blocks and threads give what plain code on whole arrays gives."""

import gc
import pickle

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from scipy.stats import binom
from sklearn import metrics

import fourfold as ff
from fourfold.counting.encoding import distinct_and_places, encode
from fourfold.counting.ids import encode_ids

ROWS = 200_000


@pytest.fixture(scope="module")
def scored():
    rng = np.random.default_rng(0)
    truth = rng.random(ROWS) < 0.3
    return truth, expit(1.2 * truth - 0.8 + rng.normal(size=ROWS))


def test_the_calibration_line_is_that_of_statsmodels(scored):
    truth, score = scored
    family, logits = sm.families.Binomial(), logit(score)
    free = sm.GLM(truth, sm.add_constant(logits), family).fit(tol=1e-13)
    held = sm.GLM(truth, np.ones(ROWS), family, offset=logits).fit(tol=1e-13)
    # Sure forecasts that came true change nothing.
    scores = ff.Scores(np.append(truth, [True, False]), np.append(score, [1, 0]))
    found = (
        scores.calibration_intercept(joint=True),
        scores.calibration_slope(),
        scores.calibration_intercept(),
    )
    assert [each.value for each in found] == pytest.approx([*free.params, *held.params], rel=1e-10)
    assert [each.se for each in found] == pytest.approx([*free.bse, *held.bse], rel=1e-8)


def test_one_pair_of_rows_out_of_order_is_enough_for_a_calibration_slope():
    score = np.linspace(0.01, 0.99, 3000)
    truth = np.arange(3000) > 1500
    assert ff.Scores(truth, score).calibration_slope().undefined
    truth[[1499, 1501]] = True, False
    fit = sm.GLM(truth, sm.add_constant(logit(score)), sm.families.Binomial())
    with np.errstate(over="ignore"):
        assert ff.Scores(truth, score).calibration_slope().value == pytest.approx(fit.fit().params[1])


SCORE_FORMS = {
    "distinct": lambda score: score,
    "float32": np.float32,
    "signed, with both zeros": lambda score: logit(score).round(4),
    "signed float32": lambda score: np.float32(logit(score)),
    "signed float32, too small to scale": lambda score: np.float32(logit(score) * 1e-30),
    "all below zero": np.log,
    "one tie longer than a block": lambda score: score.clip(max=0.4),
    "apart only in the last bits": lambda score: 1 + (score * 1e6).round() * 2.0**-52,
    "tiny and huge": lambda score: logit(score) ** 201,
}


@pytest.mark.parametrize("form", SCORE_FORMS)
@pytest.mark.parametrize("weighted", [False, True])
def test_curves_and_areas_are_those_of_scikit_learn(scored, form, weighted):
    truth, score = scored[0], SCORE_FORMS[form](scored[1])
    given = {"sample_weight": np.random.default_rng(1).uniform(0.1, 3, ROWS) if weighted else None}
    scores = ff.Scores(truth, score, **given)
    # scikit-learn would round to float32; float64 holds the same scores exactly.
    score = score.astype(float)
    fpr, tpr, thresholds = metrics.roc_curve(truth, score, drop_intermediate=False, **given)
    assert scores.average_precision().value == pytest.approx(
        metrics.average_precision_score(truth, score, **given), rel=1e-10
    )
    roc = scores.roc()
    np.testing.assert_array_equal(roc.threshold, thresholds)
    np.testing.assert_allclose([roc.fpr, roc.tpr], [fpr, tpr], rtol=1e-10)
    precision = metrics.precision_recall_curve(truth, score, **given)[0]
    np.testing.assert_allclose(scores.precision_recall().precision, precision[-2::-1], rtol=1e-10)
    np.testing.assert_allclose(scores.thresholds(iter(["youden"])).youden, tpr - fpr, atol=1e-10)
    assert scores.auc().value == pytest.approx(metrics.auc(fpr, tpr), rel=1e-10)


@pytest.mark.parametrize("form", ["distinct", "signed float32", "one tie longer than a block"])
def test_the_table_at_any_threshold_is_that_of_scikit_learn(scored, form):
    truth, score = scored[0], SCORE_FORMS[form](scored[1]).astype(float)
    scores, falling = ff.Scores(truth, score), np.sort(score)[::-1]
    for threshold in [*falling[[0, 65_535, 65_536, 150_000, -1]], falling[0] + 1, falling[-1] - 1]:
        expected = metrics.confusion_matrix(truth, score >= threshold)
        np.testing.assert_array_equal(scores.at(threshold).to_numpy(), expected)


def test_clusters_of_one_row_keep_the_standard_error(scored):
    truth, score = scored[0], scored[1].round(6)
    clustered = ff.Scores(truth, score, cluster=np.arange(ROWS))
    assert clustered.auc().se == pytest.approx(ff.Scores(truth, score).auc().se, rel=1e-4)


@pytest.mark.parametrize(
    "values",
    [["b", "", "é", "a long name", "ab", "ba"], [b"x", b"xy"], [0.5, np.nan, -2.5, np.inf], [10**12, -7, 3]],
)
def test_labels_are_coded_without_loss(values):
    column = np.random.default_rng(2).choice(np.array(values), 2 * ROWS)[::2]
    codes, found, _ = encode(column, "truth")
    assert sum(value is not None for value in found) == len(values)
    np.testing.assert_array_equal(np.array([found[code] for code in codes.tolist()]), column)


def test_texts_with_one_hash_stay_apart():
    # The Thue-Morse word and its complement collide under every polynomial hash modulo 2^64.
    words = ["".join(letters[place.bit_count() % 2] for place in range(1024)) for letters in ("ab", "ba")]
    words += ["enough", "others", "to", "be", "hashed"]
    assert encode(np.array(words * 1000), "truth").values == words


def test_the_assured_cut_off_is_the_highest_that_passes_the_binomial_test(scored):
    truth, score = scored
    falling = np.sort(score[truth])[::-1]
    needed = int(binom.isf(0.05, len(falling), 0.8)) + 1
    assert ff.Scores(truth, score).choose_threshold(recall=0.8).assured.threshold == falling[needed - 1]


def test_many_classes_are_counted_as_by_scikit_learn():
    rng = np.random.default_rng(3)
    truth = rng.integers(1000, size=ROWS)
    predicted = np.where(rng.random(ROWS) < 0.6, truth, rng.permutation(truth))
    counts = ff.Confusion(truth, predicted).to_numpy()
    np.testing.assert_array_equal(counts, metrics.confusion_matrix(truth, predicted))


@pytest.mark.parametrize("strip", [{"specificity": (0.2, 0.9)}, {"sensitivity": (0.3, 1)}])
def test_a_streamed_partial_auc_has_the_standard_error_of_the_whole_sweep(scored, strip):
    truth, score = scored[0], scored[1].round(6)
    whole = ff.Scores(truth, score, count=np.ones(ROWS)).partial_auc(**strip)
    assert ff.Scores(truth, score).partial_auc(**strip).se == pytest.approx(whole.se, rel=1e-9)


def test_rows_are_freed_without_waiting_for_the_garbage_collector(scored):
    truth, score = (column[:1000].reshape(-1, 2) for column in scored)
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        ff.Multilabel(truth, score).auc(average="macro").interval()
        ff.Scores(truth[:, 0], score[:, 0], sample_weight=score[:, 1]).summary()
        gc.collect()
        assert [each for each in gc.garbage if type(each).__module__.startswith("fourfold")] == []
    finally:
        gc.set_debug(0)
        gc.garbage.clear()


@pytest.mark.parametrize("share", [0.0005, 0.3])
@pytest.mark.parametrize("prevalence", [0.001, 0.2])
@pytest.mark.parametrize("weighted", [False, True])
def test_bands_give_the_limits_of_every_score_at_another_prevalence(share, prevalence, weighted, monkeypatch):
    rng = np.random.default_rng(4)
    truth = rng.random(ROWS) < share
    score, weights = rng.normal(2.0 * truth), rng.uniform(0.5, 2, ROWS) if weighted else None

    def found():
        return ff.Scores(truth, score, sample_weight=weights).at_prevalence(prevalence).average_precision()

    banded = found()
    limits = [banded.low, banded.high, banded.se]
    monkeypatch.setattr("fourfold.statistics.moved_precision.BLOCK", ROWS)
    full = found()
    assert limits == pytest.approx([full.low, full.high, full.se], abs=0.05 * full.se)


@pytest.mark.parametrize("share", [0.0005, 0.3])
@pytest.mark.parametrize("metric", ["auc", "average_precision", "ks", "brier", "calibration_slope"])
@pytest.mark.parametrize("design", ["sample_weight", "cluster"])
def test_the_unseen_row_of_bands_is_that_of_every_score(share, metric, design, monkeypatch):
    rng = np.random.default_rng(4)
    truth = rng.random(ROWS) < share
    score = expit(rng.normal(2.0 * truth) - 2)
    columns = {"sample_weight": rng.lognormal(size=ROWS), "cluster": rng.integers(5000, size=ROWS)}

    def found():
        return getattr(ff.Scores(truth, score, **{design: columns[design]}), metric)()

    banded = list(found().interval())
    for module in "counting.score_counts", "statistics.ranking_spreads":
        monkeypatch.setattr(f"fourfold.{module}.BLOCK", ROWS)
    full = found()
    assert banded == pytest.approx(list(full.interval()), abs=0.05 * full.se)


@pytest.mark.parametrize("metric", ["auc", "average_precision", "ks", "log_loss", "ece", "calibration_slope"])
@pytest.mark.parametrize("design", [["sample_weight"], ["cluster"], ["sample_weight", "cluster"]])
def test_block_by_block_gives_the_figures_of_the_whole_gradient(scored, metric, design, monkeypatch):
    rng = np.random.default_rng(6)
    columns = {"sample_weight": rng.lognormal(size=ROWS), "cluster": rng.integers(5000, size=ROWS)}
    scores = ff.Scores(scored[0], scored[1].round(6), **{name: columns[name] for name in design})

    def figures():
        found = getattr(scores, metric)()
        return found.low - found.value, found.high - found.value, found.se

    in_blocks = figures()
    monkeypatch.setattr("fourfold.statistics.ranking_spreads.BLOCK", ROWS)
    assert in_blocks == pytest.approx(figures(), rel=1e-9)


def test_a_macro_auc_in_clusters_of_one_row_keeps_its_standard_error():
    rng = np.random.default_rng(7)
    truth = rng.integers(3, size=ROWS)
    score = rng.normal(size=(ROWS, 3)) + np.eye(3)[truth]
    plain, clustered = (
        ff.Multiclass(truth, score, cluster=each, logits=False).auc() for each in (None, np.arange(ROWS))
    )
    assert list(clustered.interval()) == pytest.approx(list(plain.interval()), abs=0.01 * plain.se)


@pytest.mark.parametrize("classes", [1, 2, 3, 5, 15, 16])
@pytest.mark.parametrize("rows", [16_385, 524_291])
def test_few_classes_are_counted_as_one_by_one(classes, rows):
    truth, predicted = np.random.default_rng(5).integers(classes, size=(2, rows))
    expected = np.zeros((classes, classes), int)
    np.add.at(expected, (truth, predicted), 1)
    counts = ff.Confusion(truth, predicted, labels=range(classes)).to_numpy()
    np.testing.assert_array_equal(counts, expected)


@pytest.mark.parametrize(
    "values",
    [
        np.array([-(2**62), -1, 7, 2**40]),
        np.array([3, 3 + 2**20, 3 + 2**40]),
        np.array([5, 2**63 + 9], np.uint64),
        np.arange(-50_000, 50_000) * 977,
        np.arange(-50_000, 50_000) * 2**46,
        np.arange(-50_000, 50_000, dtype=np.int32) * 40_000,
    ],
)
def test_distinct_numbers_and_their_places_are_those_of_numpy(values):
    column = np.random.default_rng(6).choice(values, 2 * ROWS)
    for found, expected in zip(
        distinct_and_places(column), np.unique(column, return_inverse=True), strict=True
    ):
        np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("scale", [1, 9973, 999_983])
@pytest.mark.parametrize("last", ["7", "007", "+7", "-7", "7.0", "x7", "9" * 19])
def test_ids_keep_their_spelling(scale, last):
    texts = [*map(str, np.random.default_rng(7).integers(90_000, size=ROWS) * scale), "7", last]
    codes, values, _ = encode_ids(pl.Series(texts), "`cluster=`")
    assert np.array(pickle.loads(pickle.dumps(values)))[codes].tolist() == texts
    assert len(np.unique(codes)) == len(set(texts))


@pytest.mark.parametrize("weighted", [False, True])
def test_clustered_standard_errors_are_the_sandwich_of_statsmodels(scored, weighted):
    rng = np.random.default_rng(8)
    truth, score = (np.tile(column, 3) for column in scored)
    # Each cluster has three copies of a few rows.
    cluster = np.tile(rng.integers(50_000, size=ROWS), 3)
    weights = rng.uniform(0.5, 2, 3 * ROWS) if weighted else np.ones(3 * ROWS)
    scores = ff.Scores(truth, score, cluster=cluster, sample_weight=weights if weighted else None)
    means = {scores.brier(): (truth - score) ** 2, scores.at(0.5).accuracy(): truth == (score >= 0.5)}
    for found, amounts in means.items():
        model = sm.WLS(amounts * 1.0, np.ones(3 * ROWS), weights)
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": cluster})
        assert (found.value, found.se) == pytest.approx((fit.params[0], fit.bse[0]), rel=1e-9)


@pytest.mark.parametrize("metric", ["auc", "average_precision", "ks", "log_loss", "calibration_slope"])
def test_equal_weights_give_the_figures_of_plain_rows(scored, metric):
    plain, weighted = (
        getattr(ff.Scores(*scored, sample_weight=w), metric)() for w in (None, np.full(ROWS, 3.0))
    )
    assert list(weighted.interval()) == pytest.approx(list(plain.interval()), abs=1e-3 * plain.se)


@pytest.mark.parametrize("spread", [0.01, 1, 5])
def test_a_resample_in_pools_has_the_line_of_statsmodels(scored, spread):
    truth, score = scored[0][:20_000], expit(spread * logit(scored[1][:20_000]))
    order = np.argsort(-score)
    times = np.random.default_rng(9).poisson(size=len(score))
    cells = np.append((times * truth)[order], (times * ~truth)[order]) * 1.0
    fit = sm.GLM(truth, sm.add_constant(logit(score)), sm.families.Binomial(), freq_weights=times).fit()
    slope = ff.Scores(truth, score).calibration_slope()
    assert slope.statistic.at(cells[None])[0] == pytest.approx(fit.params[1], abs=0.02 * slope.se)
