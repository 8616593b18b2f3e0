"""ff.scorer inside scikit-learn, against scikit-learn's own scorers."""

import numpy as np
import pytest
from sklearn import datasets, metrics
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score

import fourfold as ff


def problem(classes):
    return datasets.make_classification(240, n_informative=5, n_classes=classes, flip_y=0.1, random_state=0)


@pytest.mark.parametrize(
    ("classes", "ours", "theirs"),
    [
        (2, ff.scorer("auc"), "roc_auc"),
        (2, ff.scorer("average_precision"), "average_precision"),
        (2, ff.scorer("brier"), "neg_brier_score"),
        (2, ff.scorer("log_loss"), "neg_log_loss"),
        (2, ff.scorer("recall", threshold=0.5), "recall"),
        (3, ff.scorer("f1", average="macro"), "f1_macro"),
        (
            3,
            ff.scorer("kappa", weights="quadratic"),
            metrics.make_scorer(metrics.cohen_kappa_score, weights="quadratic"),
        ),
        (3, ff.scorer("auc"), "roc_auc_ovr"),
        (3, ff.scorer("auc", average="hand-till"), "roc_auc_ovo"),
        (3, ff.scorer("log_loss"), "neg_log_loss"),
        (3, ff.scorer("top_k_accuracy", k=2), "top_k_accuracy"),
    ],
    ids=str,
)
def test_against_scikit_learn(classes, ours, theirs):
    found, expected = (
        cross_val_score(LogisticRegression(), *problem(classes), cv=3, scoring=each)
        for each in (ours, theirs)
    )
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("model", [LogisticRegression(), RidgeClassifier()], ids=str)
def test_the_positive_class_may_sort_first(model):
    features, truth = problem(2)
    words = np.where(truth, "cancer", "healthy")
    found = cross_val_score(model, features, words, scoring=ff.scorer("average_precision", positive="cancer"))
    assert found == pytest.approx(cross_val_score(model, features, truth, scoring="average_precision"))
    with pytest.raises(ff.InputError, match="`positive=`"):
        ff.scorer("auc")(model.fit(features, words), features, words)


def test_a_weighted_search_in_several_processes():
    features, truth = problem(2)
    weights = np.linspace(0.2, 2, len(truth))
    searches = [
        GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, scoring=scoring, cv=2, n_jobs=jobs).fit(
            features, truth, sample_weight=weights
        )
        for scoring, jobs in ((ff.scorer("mcc"), 2), ("matthews_corrcoef", None))
    ]
    assert searches[0].cv_results_["mean_test_score"] == pytest.approx(
        searches[1].cv_results_["mean_test_score"]
    )


@pytest.mark.parametrize(
    ("metric", "options", "message"),
    [
        ("roc", {}, "choose one of"),
        ("calibration_slope", {}, "cannot rank models"),
        ("kappa", {"weight": "linear"}, "takes no `weight=`"),
        ("fbeta", {}, "needs `beta=`"),
        ("brier", {"prevalence": 0.1}, "cannot be moved"),
    ],
)
def test_mistakes_are_refused_before_the_search(metric, options, message):
    with pytest.raises(ff.InputError, match=message):
        ff.scorer(metric, **options)
