"""Means over folds. Values come from scikit-learn fold by fold, and limits from cvAUC and correctR."""

import pickle

import numpy as np
import polars as pl
import pytest
from outside_data import assert_matches, study_cases, study_data
from scipy import stats
from sklearn import metrics
from sklearn.model_selection import RepeatedStratifiedKFold

import fourfold as ff

pytestmark = pytest.mark.filterwarnings("ignore::fourfold.DataWarning")


def simulated(seed=0, size=300, folds=5):
    rng = np.random.default_rng(seed)
    y = (rng.random(size) < 0.4) * 1
    a, b = (1 / (1 + np.exp(-rng.normal(gap * (y - 0.5)))) for gap in (1.8, 1.2))
    columns = {"id": range(size), "fold": rng.permutation(size) % folds, "site": rng.choice(["x", "z"], size)}
    return pl.DataFrame(columns | {"y": y, "a": a, "b": b, "call": (a >= 0.5) * 1})


def in_folds(rows, metric, *columns):
    return np.array([metric(*(part[name] for name in columns)) for part in rows.partition_by("fold")])


def width(estimate):
    return estimate.high - estimate.low


def test_each_metric_is_the_mean_of_scikit_learns_in_the_folds():
    rows = simulated()
    scores, calls = (
        ff.Scores("y", "a", folds="fold", data=rows),
        ff.Confusion("y", "call", folds="fold", data=rows),
    )
    for estimate, theirs, column in [
        (scores.auc(), metrics.roc_auc_score, "a"),
        (scores.average_precision(), metrics.average_precision_score, "a"),
        (scores.log_loss(), metrics.log_loss, "a"),
        (scores.at(0.5).f1(), metrics.f1_score, "call"),
        (calls.mcc(), metrics.matthews_corrcoef, "call"),
        (calls.summary().find("kappa"), metrics.cohen_kappa_score, "call"),
        (pickle.loads(pickle.dumps(scores)).brier(), metrics.brier_score_loss, "a"),
        (pickle.loads(pickle.dumps(calls.recall())), metrics.recall_score, "call"),
    ]:
        assert estimate.value == pytest.approx(in_folds(rows, theirs, "y", column).mean())
        assert estimate.low < estimate.value < estimate.high


def test_many_classes_and_labels():
    rng = np.random.default_rng(1)
    truth, fold = rng.integers(0, 3, 300), rng.integers(0, 4, 300)
    marks = np.eye(3, dtype=int)[truth]
    chances = np.exp(rng.normal(marks))
    chances /= chances.sum(axis=1, keepdims=True)
    classes, labels = ff.Multiclass(truth, chances, folds=fold), ff.Multilabel(marks, chances, folds=fold)
    top, calls = chances.argmax(axis=1), chances >= 0.5
    for estimate, theirs in [
        (classes.auc(), lambda at: metrics.roc_auc_score(truth[at], chances[at], multi_class="ovr")),
        (
            classes.confusion().f1(average="macro"),
            lambda at: metrics.f1_score(truth[at], top[at], average="macro"),
        ),
        (
            classes.summary().find("recall", label=2),
            lambda at: metrics.recall_score(truth[at] == 2, top[at] == 2),
        ),
        (
            labels.auc(average="micro"),
            lambda at: metrics.roc_auc_score(marks[at], chances[at], average="micro"),
        ),
        (labels.at(0.5).hamming_loss(), lambda at: metrics.hamming_loss(marks[at], calls[at])),
        (
            ff.LabelCalls(marks, calls, folds=fold).f1(label=0),
            lambda at: metrics.f1_score(marks[at, 0], calls[at, 0]),
        ),
        (
            ff.compare(truth, chances, chances[::-1], "accuracy", folds=fold).first,
            lambda at: metrics.accuracy_score(truth[at], top[at]),
        ),
    ]:
        assert estimate.value == pytest.approx(np.mean([theirs(fold == each) for each in range(4)]))
        assert estimate.low < estimate.value < estimate.high
    for each in (classes, labels, labels.at(0.5)):
        assert {record["method"] for record in each.summary()} == {"mean over folds"}


def test_masks_take_a_fold_for_each_image():
    rng = np.random.default_rng(2)
    true, fold = rng.random((12, 6, 6)) < 0.4, np.arange(12) % 3
    guess = true ^ (rng.random(true.shape) < 0.2)
    expected = np.mean(
        [metrics.f1_score(true[fold == at].ravel(), guess[fold == at].ravel()) for at in range(3)]
    )
    assert ff.Confusion(true, guess, cluster=range(12), folds=fold).dice().value == pytest.approx(expected)


def test_groups_have_their_own_means():
    rows = simulated()
    own = rows.filter(site="z")
    expected = [in_folds(own, metrics.roc_auc_score, "y", name).mean() for name in "ab"]
    assert ff.Scores("y", "a", by="site", folds="fold", data=rows).groups["z"].auc() == pytest.approx(
        expected[0]
    )
    gap = ff.compare("y", "a", "b", by="site", folds="fold", data=rows).groups["z"]
    alone = ff.compare("y", "a", "b", folds="fold", data=own)
    assert (gap.value, gap.se) == pytest.approx((expected[0] - expected[1], alone.se))


def test_the_standard_error_of_auc_is_ledells():
    rows, squares = simulated(), []
    for part in rows.partition_by("fold"):
        wins = part.filter(y=1)["a"].to_numpy()[:, None] > part.filter(y=0)["a"].to_numpy()
        share = rows["y"].mean()
        of_each = [(wins.mean(axis=1) - wins.mean()) / share, (wins.mean(axis=0) - wins.mean()) / (1 - share)]
        squares.append(np.mean(np.concatenate(of_each) ** 2))
    assert ff.Scores("y", "a", folds="fold", data=rows).auc().se == pytest.approx(
        np.sqrt(np.mean(squares) / 300)
    )


@pytest.mark.parametrize(
    ("metric", "theirs", "options"),
    [
        ("auc", metrics.roc_auc_score, {}),
        ("accuracy", lambda y, p: np.mean(y.to_numpy() == (p.to_numpy() >= 0.5)), {"threshold": 0.5}),
    ],
)
def test_the_corrected_t(metric, theirs, options):
    rows = simulated()
    a, b = (in_folds(rows, theirs, "y", name) for name in "ab")
    # Nadeau and Bengio (2003): the variance of the mean is (1/J + test/train) times that of the differences.
    se = np.sqrt((1 / 5 + 1 / 4) * np.var(a - b, ddof=1))
    low, high = stats.t.interval(0.95, 4, np.mean(a - b), se)
    for gap in (
        ff.compare("y", "a", "b", metric, folds="fold", data=rows, **options),
        ff.compare_folds(a, b, metric, test_train_ratio=0.25),
    ):
        assert (gap.low, gap.high) == pytest.approx((low, high))
        assert gap.p_value == pytest.approx(2 * stats.t.sf(abs(np.mean(a - b)) / se, 4))
        assert ff.report(gap).to_dict()["input"]["paired"]


def stacked(rows, times=6):
    parts = (rows.with_columns(seed=at, split=pl.col("fold") + 5 * at) for at in range(times))
    return pl.concat(parts)


@pytest.mark.parametrize(
    ("design", "order"),
    [
        ({"folds": ["seed", "fold"]}, ["seed", "id"]),
        ({"folds": ["fold", "seed"]}, ["y", "id", "seed"]),
        ({"folds": ["seed", "split"]}, ["split"]),
        ({"folds": "fold"}, ["seed", "id"]),
        ({"folds": "fold"}, ["seed", "y", "id"]),
        ({"folds": "split"}, ["split", "id"]),
        ({"folds": "split"}, ["id", "seed"]),
        ({"folds": "split", "cluster": "id"}, ["a"]),
        ({"folds": "fold", "cluster": "id"}, ["a"]),
    ],
)
def test_seeds_over_the_same_rows_narrow_nothing(design, order):
    rows = simulated()
    again = stacked(rows).sort(order, maintain_order=True)
    once, several = ff.Scores("y", "a", folds="fold", data=rows), ff.Scores("y", "a", data=again, **design)
    for ask in (ff.Scores.auc, ff.Scores.brier, lambda scores: scores.at(0.5).recall()):
        assert ask(several).value == pytest.approx(ask(once).value)
        assert 0.97 < width(ask(several)) / width(ask(once)) < 1.15
    one, other = (
        ff.compare("y", "a", "b", folds="fold", data=rows),
        ff.compare("y", "a", "b", data=again, **design),
    )
    assert tuple(other.interval()) == pytest.approx(tuple(one.interval()))


def test_new_splits_of_the_same_rows():
    rows = simulated()
    again = pl.concat(rows.with_columns(pl.col("fold").shuffle(at), repeat=at) for at in range(4))
    scores = ff.Scores("y", "a", folds=["repeat", "fold"], data=again)
    assert width(scores.auc()) == pytest.approx(width(ff.Scores("y", "a", data=rows).auc()), rel=0.05)
    assert scores.at(0.5).tp == pytest.approx(ff.Scores("y", "a", data=rows).at(0.5).tp)
    parts = again.partition_by("repeat")
    a, b = (np.ravel([in_folds(part, metrics.roc_auc_score, "y", name) for part in parts]) for name in "ab")
    gap = ff.compare("y", "a", "b", folds=["repeat", "fold"], data=again)
    assert gap.se == pytest.approx(np.sqrt((1 / 20 + 1 / 4) * np.var(a - b, ddof=1)))


def test_numbered_splits_that_are_all_alike_need_ids():
    rng = np.random.default_rng(0)
    y = rng.permutation(np.arange(200) % 2)
    a, splits = rng.normal(y), RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0).split(y, y)
    rows = pl.concat(
        pl.DataFrame({"split": at, "id": test, "y": y[test], "a": a[test]})
        for at, (_, test) in enumerate(splits)
    )
    with pytest.raises(ff.InputError, match="All 15 folds"):
        ff.Scores("y", "a", folds="split", data=rows)
    with_ids = ff.Scores("y", "a", folds="split", cluster="id", data=rows)
    assert width(with_ids.auc()) == pytest.approx(width(ff.Scores(y, a).auc()), rel=0.05)


@pytest.mark.parametrize("truth", [[0, 1] * 50, [0] * 50 + [1] * 50, ([0] * 10 + [1] * 10) * 5])
def test_a_truth_in_a_pattern_is_no_repeat(truth):
    fold = np.arange(100) // 20 if truth[19] else np.arange(100) % 5
    report = ff.report(ff.Scores(truth, np.add(truth, np.linspace(0, 2, 100) % 1.3), folds=fold))
    assert report.to_dict()["input"]["repeats"] == 1


def test_a_fold_without_a_class_is_left_out_and_any_other_gap_is_undefined():
    fold, truth = np.repeat([1, 2, 3], 4), [0, 0, 1, 1, 0, 1, 0, 1, 0, 0, 0, 0]
    auc = ff.Scores(truth, [1, 2, 3, 4] * 3, folds=fold).auc()
    assert (auc.value, auc.interval().method) == (0.875, "mean over folds (2 of 3)")
    precision = ff.Confusion(truth, [0, 0, 0, 0] + [0, 1, 1, 0] * 2, folds=fold).precision()
    assert precision.undefined.startswith("in fold 1,")


def test_folds_that_all_agree_prove_no_difference():
    gap = ff.compare_folds([0.9, 0.8, 0.7], [0.85, 0.75, 0.65], "accuracy", test_train_ratio=0.5)
    assert (gap.low, gap.high, gap.p_value) == (-1, 1, 1)


def test_every_method_answers():
    scores = ff.Scores("y", "a", folds=["seed", "fold"], data=stacked(simulated(), 2))
    plain = ff.Scores("y", "a", data=simulated())
    assert scores.choose_threshold().threshold == plain.choose_threshold().threshold
    assert scores.choose_threshold(recall=0.8).threshold == plain.choose_threshold(recall=0.8).threshold
    assert scores.calibration().low == pytest.approx(plain.calibration().low, abs=0.03)
    assert scores.ladder().precision == pytest.approx(plain.ladder().precision, abs=0.03)
    assert scores.spiegelhalter().z == pytest.approx(plain.spiegelhalter().z)
    for each in (*scores.estimates(), scores.ici(), scores.partial_auc(), scores.net_benefit(0.3)):
        assert "Mean over 10 folds" in each.explain()
        assert each.interval(method="classical").low <= each.value or np.isinf(each.value)
    assert width(ff.compare_independent(scores.auc(), scores.auc())) > width(scores.auc())


def test_refusals():
    rows = simulated()
    scores = ff.Scores("y", "a", folds="fold", data=rows)
    holdouts = stacked(rows).with_columns(fold=1)
    for attempt, message in [
        (lambda: scores + scores, "do not add up"),
        (lambda: scores.auc().interval(method="bootstrap"), "for one test set"),
        (lambda: ff.Scores([0, 1], [1, 2], folds=[1, 1]), "number of folds"),
        (lambda: ff.Scores([0, 1, 1], [1, 2, 3], folds=[1, 2, None]), "no value in row 3"),
        (lambda: ff.Scores("y", "a", folds="fold", data=rows.lazy()), "needs the rows"),
        (
            lambda: ff.Scores("y", "a", folds=["k", "seed"], data=stacked(rows).rename({"fold": "k"})),
            "folds last",
        ),
        (lambda: ff.compare("y", "a", "b", folds="fold", cluster="site", data=rows), "nearly every cluster"),
        (lambda: ff.compare("y", "a", "b", folds=["seed", "fold"], data=holdouts), "each case's id"),
        (lambda: ff.compare_folds([80, 90], [70, 75], "auc", test_train_ratio=1), "80% as 0.8"),
        (lambda: ff.compare_folds([0.8, 0.9], [0.7], "auc", test_train_ratio=1), "same length"),
    ]:
        with pytest.raises(ff.InputError, match=message):
            attempt()


def test_the_commands_and_the_formats(cli, tmp_path):
    stacked(rows := simulated(), 2).write_csv(file := tmp_path / "rows.csv")
    shared = [file, "--truth", "y", "--score", "a", "--folds", "seed,fold"]
    done = cli("evaluate", *shared, "--require", "auc>=0.7", "--by", "site", "--format", "json")
    assert done.estimate("auc", group=None)["value"] == pytest.approx(
        in_folds(rows, metrics.roc_auc_score, "y", "a").mean()
    )
    assert (done.code, done.json["input"]["repeats"], done.json["input"]["fold_count"]) == (0, 2, 10)
    done = cli("compare", *shared, "--score", "b", "--format", "json")
    assert done.json["comparisons"][0]["p_value"] == pytest.approx(
        ff.compare("y", "a", "b", folds="fold", data=rows).p_value
    )
    for command, source in [(["evaluate"], "LeDell"), (["compare", "--score", "b"], "Nadeau")]:
        for ending in ("html", "md", "tex"):
            assert cli(*command, *shared, "--out", tmp_path / f"report.{ending}").code == 0
            assert source in (tmp_path / f"report.{ending}").read_text()


@study_cases("cv_auc")
def test_cv_auc_matches_the_reference(case):
    columns, rows, expected = case["columns"], study_data(case), case["expected"]
    auc = ff.Scores(columns["truth"], columns["score"], folds=columns["fold"], data=rows).auc()
    found = auc.n, auc.value, auc.se, *auc.interval(method="classical"), *auc.statistic.values.values()
    names = "n", "auc", "se_half_ties", "ci_low", "ci_high"
    assert found == pytest.approx((*map(expected.get, names), *expected["fold_aucs"]), rel=1e-8)


@study_cases("corrected_t")
def test_corrected_t_matches_the_reference(case):
    rows, ratio = study_data(case), case["options"]["test_train_ratio"]
    if "truth" in case["columns"]:
        gap = ff.compare("truth", "score_a", "score_b", folds="fold", data=rows)
    else:
        gap = ff.compare_folds("metric_a", "metric_b", "accuracy", test_train_ratio=ratio, data=rows)
    freedom = gap.statistic.freedom
    found = {"n_splits": freedom + 1, "df": freedom, "mean_a": gap.first.value, "mean_b": gap.second.value}
    found |= {"difference": gap.value, "se": gap.se, "t": gap.value / gap.se, "p": gap.p_value}
    assert_matches(case, found | {"ci_low": gap.low, "ci_high": gap.high})
