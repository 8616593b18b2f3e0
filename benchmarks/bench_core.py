"""AUC and kappa, from raw arrays to the number, input checks included."""

import numpy as np
import pandas as pd
import rapidstats
import scors
from sklearn import metrics

import fourfold as ff
from benchmarks.data import labelled, scored
from benchmarks.harness import Case


def auc(name, truth, score, targets, **limits):
    peers = {
        "scikit-learn": lambda: metrics.roc_auc_score(truth, score),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(truth, score),
        "scors": lambda: scors.roc_auc(truth, score),
    }
    return Case(name, lambda: ff.Scores(truth, score).auc().value, peers, targets, 1e-6, **limits)


def kappa(name, truth, predicted, target):
    peers = {"scikit-learn": lambda: metrics.cohen_kappa_score(truth, predicted)}
    return Case(name, lambda: ff.Confusion(truth, predicted).kappa().value, peers, {"scikit-learn": target})


def cases():
    truth, score = scored(10_000_000)
    forms = {
        "float64": score,
        "float32": score.astype(np.float32),
        "signed": np.log(score / (1 - score)),
        "tied": score.round(2),
    }
    for form, values in forms.items():
        yield auc(
            f"AUC, 10M {form} scores",
            truth,
            values,
            {"rapidstats": 6},
            most_megabytes=2 * values.nbytes / 1e6,
        )
    yield auc("AUC, 1,000 scores", *scored(1000), {"scikit-learn": 30})
    yield kappa("Kappa, 10M integer labels", *labelled(10_000_000), 35)
    yield kappa("Kappa, 1,000 integer labels", *labelled(1000), 25)
    words = np.array(["normal", "pneumonia", "effusion", "nodule", "cardiomegaly"])
    yield kappa(
        "Kappa, 1M text labels in pandas", *(pd.Series(words[codes]) for codes in labelled(1_000_000)), 50
    )
