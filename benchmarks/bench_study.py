"""Many labels, many classes and many groups, from raw arrays to the numbers."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn import metrics

import fourfold as ff
from benchmarks.data import scored
from benchmarks.harness import Case


def findings(rows, labels=14):
    rng = np.random.default_rng(0)
    truth = (rng.random((rows, labels)) < np.linspace(0.01, 0.2, labels)).astype(np.int64)
    return truth, expit(rng.normal(size=truth.shape) + 1.5 * truth - 2)


def classes(rows, size):
    rng = np.random.default_rng(0)
    truth, logits = rng.integers(size, size=rows), rng.normal(size=(rows, size))
    logits[np.arange(rows), truth] += 2
    return truth, softmax(logits, axis=1)


def against_sklearn(name, ours, theirs, target):
    return Case(name, ours, {"scikit-learn": theirs}, {"scikit-learn": target})


def label_cases(rows, name, target):
    truth, scores = findings(rows)
    yield against_sklearn(
        f"Macro AUC, 14 labels x {name} rows",
        lambda: ff.Multilabel(truth, scores).auc(average="macro").value,
        lambda: metrics.roc_auc_score(truth, scores, average="macro"),
        target,
    )


def class_cases():
    truth, chances = classes(100_000, 100)
    yield against_sklearn(
        "Macro AUC, 100 classes x 100k rows",
        lambda: ff.Multiclass(truth, chances).auc(average="macro").value,
        lambda: metrics.roc_auc_score(truth, chances, multi_class="ovr"),
        15,
    )
    yield against_sklearn(
        "Log loss, 100 classes x 100k rows",
        lambda: ff.Multiclass(truth, chances).log_loss().value,
        lambda: metrics.log_loss(truth, chances),
        2,
    )
    yield against_sklearn(
        "Top-5 accuracy, 100 classes x 100k rows",
        lambda: ff.Multiclass(truth, chances).top_k_accuracy(5).value,
        lambda: metrics.top_k_accuracy_score(truth, chances, k=5),
        2,
    )


def group_case():
    truth, score = scored(1_000_000)
    frame = pd.DataFrame(
        {"y": truth, "p": score, "g": np.random.default_rng(1).integers(1000, size=len(truth))}
    )

    def with_pandas():
        return frame.groupby("g")[["y", "p"]].apply(lambda rows: metrics.roc_auc_score(rows.y, rows.p))

    return Case(
        "AUC for 1,000 groups in 1M rows",
        lambda: ff.Scores("y", "p", by="g", data=frame).groups.auc().value,
        {"pandas + scikit-learn": with_pandas},
        {"pandas + scikit-learn": 10},
    )


def cases():
    yield from label_cases(1_000_000, "1M", 15)
    yield from label_cases(1000, "1,000", 10)
    yield from class_cases()
    yield group_case()
