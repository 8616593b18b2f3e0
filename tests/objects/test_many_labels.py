"""Multiclass and Multilabel, against yardstick, scikit-learn and their own definitions."""

import pickle
from itertools import permutations
from math import isnan

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from outside_data import assert_matches, reference_cases, reference_data
from scipy.special import expit, softmax
from sklearn import metrics

import fourfold as ff

CLASSES = ["red", "blue", "green", "amber"]
FINDINGS = ["Mass", "Edema", "Hernia"]


def classes(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    codes = rng.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    return codes, softmax(rng.normal(size=(rows, 4)) + 1.2 * np.eye(4)[codes], axis=1)


def findings(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    truth = (rng.random((rows, 3)) < [0.4, 0.2, 0.1]).astype(int)
    scores = expit(rng.normal(size=(rows, 3)) + rng.normal(size=(rows, 1)) + 2 * truth - 1)
    return truth, scores.round(2).clip(0.01, 0.99)


OF_CLASSES = {
    "macro": lambda m: m.auc(),
    "weighted": lambda m: m.auc(average="weighted"),
    "micro": lambda m: m.auc(average="micro"),
    "hand-till": lambda m: m.auc(average="hand-till"),
    "precision": lambda m: m.average_precision(average="weighted"),
    "log_loss": lambda m: m.log_loss(),
    "brier": lambda m: m.brier(),
    "top_k": lambda m: m.top_k_accuracy(2),
}
OF_FINDINGS = {
    "macro": lambda m: m.auc(),
    "weighted": lambda m: m.auc(average="weighted"),
    "micro": lambda m: m.average_precision(average="micro"),
    "brier": lambda m: m.brier(),
    "log_loss": lambda m: m.log_loss(),
    "f1": lambda m: m.at([0.4, 0.5, 0.6]).f1(),
    "recall": lambda m: m.at(0.5).recall(average="weighted"),
    "micro f1": lambda m: m.at(0.5).f1(average="micro"),
    "hamming": lambda m: m.at(0.5).hamming_loss(),
    "subset": lambda m: m.at(0.5).subset_accuracy(),
}


def with_gaps(rows=200, seed=0):
    truth, scores = findings(rows, seed)
    return np.where(np.random.default_rng(seed).random(truth.shape) < 0.15, -1, truth), scores


def multilabel(truth, scores, **options):
    return ff.Multilabel(truth, scores, ignore=-1, **options)


every_metric = pytest.mark.parametrize(
    ("build", "make", "ask"),
    [pytest.param(ff.Multiclass, classes, ask, id=f"classes {name}") for name, ask in OF_CLASSES.items()]
    + [pytest.param(multilabel, with_gaps, ask, id=f"labels {name}") for name, ask in OF_FINDINGS.items()],
)


@reference_cases("probabilities")
def test_against_yardstick(case):
    columns, data = case["columns"], reference_data(case)
    if "probabilities" in columns:
        model = ff.Multiclass(columns["truth"], columns["probabilities"], data=data)
    else:
        score = data[columns["score"]]
        model = ff.Multiclass(data[columns["truth"]] == columns["positive"], {True: score, False: 1 - score})
    found = {
        "log_loss": model.log_loss(),
        "brier": model.brier(),
        "brier_sum": model.brier(),
        "brier_halved": model.brier().value / 2,
        "auc_hand_till": model.auc(average="hand-till"),
    }
    for how in ("macro", "weighted"):
        found |= {f"auc_ovr_{how}": model.auc(average=how), f"ap_{how}": model.average_precision(average=how)}
    assert_matches(case, {name: float(value) for name, value in found.items()})


@pytest.mark.parametrize("weighted", [False, True])
def test_classes_against_scikit_learn(weighted):
    truth, chances = classes()
    weights = {"sample_weight": np.random.default_rng(1).random(200) + 0.1 if weighted else None}
    model = ff.Multiclass(truth, chances, **weights)
    for how in ("macro", "weighted", "micro"):
        expected = metrics.roc_auc_score(truth, chances, multi_class="ovr", average=how, **weights)
        assert model.auc(average=how).value == pytest.approx(expected)
    assert model.log_loss().value == pytest.approx(metrics.log_loss(truth, chances, **weights))
    assert model.brier().value == pytest.approx(metrics.brier_score_loss(truth, chances, **weights))
    assert model.top_k_accuracy(2).value == pytest.approx(
        metrics.top_k_accuracy_score(truth, chances, **weights)
    )
    matrix = metrics.confusion_matrix(truth, chances.argmax(axis=1), **weights)
    assert model.confusion().to_numpy() == pytest.approx(matrix)
    if not weighted:
        expected = metrics.roc_auc_score(truth, chances, multi_class="ovo")
        assert model.auc(average="hand-till").value == pytest.approx(expected)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("how", ["macro", "weighted", "micro"])
def test_labels_against_scikit_learn(how, weighted):
    truth, scores = findings()
    weights = {"sample_weight": np.random.default_rng(1).random(200) + 0.1 if weighted else None}
    model, cuts = ff.Multilabel(truth, scores, **weights), [0.4, 0.6, 2]
    calls, called = model.at(cuts), scores >= cuts
    pairs = [
        (model.auc(average=how), metrics.roc_auc_score(truth, scores, average=how, **weights)),
        (
            model.average_precision(average=how),
            metrics.average_precision_score(truth, scores, average=how, **weights),
        ),
        (
            calls.precision(average=how),
            metrics.precision_score(truth, called, average=how, zero_division=0, **weights),
        ),
        (calls.fbeta(2, average=how), metrics.fbeta_score(truth, called, beta=2, average=how, **weights)),
        (calls.hamming_loss(), metrics.hamming_loss(truth, called, **weights)),
        (calls.subset_accuracy(), metrics.accuracy_score(truth, called, **weights)),
    ]
    for estimate, expected in pairs:
        assert estimate.value == pytest.approx(expected), estimate.name


def test_ece_is_that_of_the_top_class():
    # Confidences 0.9, 0.9, 0.55 and 0.55, of which one and two are right: (|0.9 - 0.5| + |0.55 - 1|) / 2.
    chances = [[0.9, 0.05, 0.05], [0.05, 0.9, 0.05], [0.2, 0.25, 0.55], [0.55, 0.25, 0.2]]
    assert ff.Multiclass([0, 2, 2, 0], chances).ece().value == pytest.approx(0.425)


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_named_columns_are_matched_by_name(frame):
    codes, chances = classes()
    truth, expected = np.array(CLASSES)[codes], metrics.log_loss(codes, chances)
    shuffled = {CLASSES[at]: chances[:, at] for at in (2, 0, 3, 1)}
    prefixed = {f"p_{name}": column for name, column in shuffled.items()}
    data = frame({"y": truth, **prefixed})
    for model in (
        ff.Multiclass(truth, frame(shuffled)),
        ff.Multiclass(truth, frame(shuffled), labels=CLASSES),
        ff.Multiclass(truth, frame(prefixed), labels=CLASSES),
        ff.Multiclass("y", "p_*", data=data),
        ff.Multiclass("y", list(prefixed), labels=CLASSES, data=data),
        ff.Multiclass("y", {name: f"p_{name}" for name in CLASSES}, data=data),
    ):
        assert model.log_loss().value == pytest.approx(expected)


def test_ties_do_not_depend_on_the_order_of_the_columns():
    columns = {"a": [0.4, 0.2], "b": [0.4, 0.4], "c": [0.2, 0.4]}
    for order in permutations(columns):
        model = ff.Multiclass(["a", "c"], {name: columns[name] for name in order})
        assert model.top_k_accuracy(1).value == model.confusion().accuracy().value == 0.5
        assert any("tied in 2 rows" in note for note in model.summary().notes)


def test_every_form_of_multilabel_truth():
    truth, scores = findings()
    names = [[name for name, has in zip(FINDINGS, row, strict=True) if has] for row in truth]
    frame = pd.DataFrame(truth, columns=FINDINGS)
    forms = [truth.astype(bool), truth.tolist(), np.asfortranarray(truth), np.where(truth, "yes", "no")]
    forms += [
        2 * truth - 1,
        frame[FINDINGS[::-1]],
        names,
        list(map(set, names)),
        pl.Series(names),
        pd.Series(names),
    ]
    models = [ff.Multilabel(form, scores, labels=FINDINGS) for form in forms]
    models.append(
        ff.Multilabel([" ; ".join(row) or "none" for row in names], scores, labels=FINDINGS, split=";")
    )
    data = pd.concat(
        [frame.add_prefix("y_"), pd.DataFrame(scores, columns=FINDINGS).add_suffix("_p")], axis=1
    )
    models.append(ff.Multilabel("y_*", "*_p", data=data))
    for model in models:
        assert model.auc(label="Edema").value == pytest.approx(
            metrics.roc_auc_score(truth[:, 1], scores[:, 1])
        )


def test_labels_with_nothing_to_judge():
    truth = {"seen": [1, 0, 1, 0], "never": [0, 0, 0, 0], "unknown": [-1] * 4}
    model = ff.Multilabel(truth, {name: [0.9, 0.8, 0.7, 0.1] for name in truth}, ignore=-1)
    assert model.auc().value == 0.75
    assert model.auc(label="never").undefined and model.auc(label="unknown").n == 0
    assert any("'never', 'unknown'" in note for note in model.summary().notes)
    assert ff.Multilabel(np.zeros((3, 2)), np.ones((3, 2))).auc().undefined == "no label has a positive row"


def test_macro_precision_when_nothing_is_flagged():
    record = ff.Multilabel(*findings()).at(2).precision().record()
    assert (record["value"], record["low"], record["high"]) == (0, 0, 1)


def test_missing_scores():
    truth, chances = classes()
    chances[:5, 2] = np.nan
    with pytest.warns(ff.DataWarning, match="5 with no prediction"):
        model = ff.Multiclass(truth, chances)
    assert model.auc().value == pytest.approx(
        metrics.roc_auc_score(truth[5:], chances[5:], multi_class="ovr")
    )
    with pytest.warns(ff.DataWarning, match="5 with no score"):
        separate = ff.Multilabel(np.eye(4)[truth], chances)
    assert [separate.auc(label=at).n for at in range(4)] == [200, 200, 195, 200]


@every_metric
def test_standard_error_is_the_infinitesimal_jackknifes(build, make, ask):
    truth, scores = make(240)
    cluster = np.arange(240) // 4
    estimate = ask(build(truth, scores, cluster=cluster))
    nudged = [ask(build(truth, scores, sample_weight=1 + 1e-6 * (cluster == at))).value for at in range(60)]
    influence = (np.array(nudged) - estimate.value) / 1e-6
    assert estimate.se == pytest.approx((influence @ influence * 60 / 59) ** 0.5, rel=1e-4)
    low, high = estimate.interval(method="bootstrap", resamples=400)
    assert high - low == pytest.approx(3.92 * estimate.se, rel=0.2)


@every_metric
def test_invariants(build, make, ask):
    truth, scores = make(90)
    times = np.random.default_rng(3).integers(4, size=90)
    repeated = truth.repeat(times, axis=0), scores.repeat(times, axis=0)
    whole = ask(build(*repeated))
    weighted = [ask(build(truth, scores, sample_weight=times * factor)) for factor in (1, 1e-3)]
    batches = sum(
        build(truth[part], scores[part], count=times[part]) for part in np.split(np.arange(90), [3, 40])
    )
    for same, other in [(whole, ask(batches)), (whole, pickle.loads(pickle.dumps(ask(batches)))), weighted]:
        assert (same.value, same.se, same.low, same.high) == pytest.approx(
            (other.value, other.se, other.low, other.high)
        )
    assert weighted[0].value == pytest.approx(whole.value)
    assert f"{whole.value:.4f}" in whole.explain()


@every_metric
def test_copies_in_a_cluster_add_no_information(build, make, ask):
    truth, scores = make(150)
    once = ask(build(truth, scores, cluster=np.arange(150)))
    thrice = ask(build(truth.repeat(3, axis=0), scores.repeat(3, axis=0), cluster=np.arange(150).repeat(3)))
    assert thrice.se == pytest.approx(once.se)
    assert thrice.high - thrice.low == pytest.approx(once.high - once.low, rel=0.1)


@pytest.mark.parametrize("right", [True, False])
def test_intervals_stay_open_at_the_ends_of_the_range(right):
    truth = np.arange(24) % 3
    scores = np.eye(3)[truth if right else (truth + 1) % 3] * 0.7 + 0.1
    for model in (ff.Multiclass(truth, scores), ff.Multilabel(np.eye(3)[truth], scores)):
        for each in model.summary().estimates:
            if each.metric in ("auc", "average_precision", "f1", "recall", "hamming_loss", "top_k_accuracy"):
                assert 0 <= each.low <= each.value <= each.high <= 1 and each.high - each.low > 0.02, each
            assert each.undefined or not isnan(each.low), each


def test_later_changes_to_the_input_change_nothing():
    truth, scores = (np.asfortranarray(each) for each in findings())
    expected, model = metrics.roc_auc_score(truth, scores), ff.Multilabel(truth, scores)
    truth[:], scores[:] = 0, 0
    assert model.auc().value == pytest.approx(expected)


def test_batches_are_lined_up_by_name():
    truth, scores = (dict(zip(FINDINGS, each.T, strict=True)) for each in findings())
    ids = range(len(truth["Mass"]))
    turned = ff.Multilabel(truth, scores, labels=FINDINGS[::-1], cluster=ids)
    total = ff.Multilabel(truth, scores, cluster=ids) + turned
    assert total.auc(label="Mass").value == pytest.approx(
        metrics.roc_auc_score(truth["Mass"], scores["Mass"])
    )


def test_long_inputs_take_the_threaded_route():
    truth, scores = findings(70_000)
    assert ff.Multilabel(truth, scores).auc().value == pytest.approx(metrics.roc_auc_score(truth, scores))


TWO = [[0.9, 0.1], [0.2, 0.8]]


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: ff.Multiclass(["a", "b"], TWO), "no score column.*`labels=`"),
        (lambda: ff.Multiclass([1, 2], TWO), "no score column"),
        (lambda: ff.Multiclass(["a|b", "b"], TWO, labels=["a", "b"]), "`split=`"),
        (lambda: ff.Multiclass([0, 1], TWO, labels=[0, 1, 2]), "2 columns for 3 labels"),
        (lambda: ff.Multiclass([0, 1, 1], TWO), "3 rows"),
        (lambda: ff.Multiclass([0, 1], [0.2, 0.8]), "`Scores`"),
        (lambda: ff.Multiclass(["a", "b"], {"B": [0, 1], "A": [1, 0]}, labels=["a", "b"]), "matched by name"),
        (lambda: ff.Multiclass([0, 1], [[2, -1], [0, 3]]).log_loss(), "from -1 to 3"),
        (lambda: ff.Multiclass([0, 1], [[0.9, 0.9], [0.2, 0.8]]).brier(), "add up to 1.8"),
        (lambda: ff.Multiclass([0, 1], TWO).top_k_accuracy(3), "from 1 to 2"),
        (lambda: ff.Multiclass([], np.empty((0, 2))), "no rows"),
        (lambda: ff.Multilabel(np.empty((0, 2)), np.empty((0, 2))), "no rows"),
        (lambda: ff.Multilabel([[1, -1], [0, 1]], TWO), "`ignore=`"),
        (lambda: ff.Multilabel({0: [1, -1], 1: [0, 1]}, TWO), "`ignore=`"),
        (lambda: ff.Multilabel([[1, 0, 1], [0, 1, 1]], TWO), "3 columns"),
        (lambda: ff.Multilabel(["a", "b"], TWO, labels=["a", "b"]), "`split=`"),
        (lambda: ff.Multilabel(["a b", "A_b"], TWO, labels=["a b", "c"], split="|"), "Spell them the same"),
        (lambda: ff.Multilabel(["a;b", "b;a"], TWO, labels=["a", "b"], split="|"), "Check `split=`"),
        (lambda: ff.Multilabel(np.eye(2), TWO).at({0: 0.5}), "no threshold for 1"),
        (lambda: ff.Multilabel(np.eye(2), TWO).at([0.5] * 3), "3 thresholds for 2"),
        (lambda: ff.Multilabel(np.eye(2), TWO).auc(label="x"), "no label 'x'"),
    ],
)
def test_bad_input(attempt, words):
    with pytest.raises(ff.InputError, match=words):
        attempt()
