"""Comparisons, probability metrics and cut-offs, from raw arrays to the number."""

import numpy as np
from sklearn import calibration, linear_model, metrics

import fourfold as ff
from benchmarks.data import scored
from benchmarks.harness import Case


def paired_delong(truth, a, b):
    def ours():
        difference = ff.compare(truth, a, b, metric="auc")
        assert difference.interval(method="classical").p_value <= 1
        return difference.value

    def bare_aucs():
        return metrics.roc_auc_score(truth, a) - metrics.roc_auc_score(truth, b)

    return Case(
        "Paired DeLong test, 1M rows (peer: two bare AUCs)",
        ours,
        {"scikit-learn": bare_aucs},
        {"scikit-learn": 1},
    )


def cases():
    truth, score = scored(1_000_000)
    other = score + np.random.default_rng(1).normal(0, 0.1, len(score))
    yield paired_delong(truth, score, other)

    def youden():
        fpr, tpr, _ = metrics.roc_curve(truth, score)
        return (tpr - fpr).max()

    def slope():
        logits = np.log(score / (1 - score))[:, None]
        return linear_model.LogisticRegression(C=np.inf, tol=1e-8).fit(logits, truth).coef_.item()

    jobs = {
        "Brier score": (lambda s: s.brier().value, lambda: metrics.brier_score_loss(truth, score)),
        "Log loss": (lambda s: s.log_loss().value, lambda: metrics.log_loss(truth, score)),
        "Partial AUC": (
            lambda s: s.partial_auc(standardize=True).value,
            lambda: metrics.roc_auc_score(truth, score, max_fpr=0.1),
        ),
        "Calibration curve": (
            lambda s: s.calibration().observed,
            lambda: calibration.calibration_curve(truth, score, n_bins=10)[0],
        ),
        "Calibration slope": (lambda s: s.calibration_slope().value, slope),
        "Youden's cut-off": (lambda s: s.choose_threshold("youden").confusion.youden().value, youden),
    }
    for name, (ours, peer) in jobs.items():
        yield Case(
            f"{name}, 1M scores",
            lambda ours=ours: ours(ff.Scores(truth, score)),
            {"scikit-learn": peer},
            {"scikit-learn": 2},
            1e-5,
        )
