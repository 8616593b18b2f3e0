"""AUC and kappa, from raw arrays to the number, input checks included."""

from importlib.util import find_spec

import numpy as np
import pandas as pd
import rapidstats
import scors
from sklearn import metrics

import fourfold as ff
from benchmarks.data import WORDS, labelled, sampling_weights, scored
from benchmarks.harness import FASTEST, Case


def torchmetrics(name, truth, prediction, **options):
    """With its checks off, and only where it is installed, as it needs PyTorch."""
    if not find_spec("torchmetrics") or np.asarray(prediction).dtype.kind not in "if":
        return {}
    import torch
    from torchmetrics.functional import classification

    metric, tensors = getattr(classification, name), (torch.from_numpy(prediction), torch.from_numpy(truth))
    return {"torchmetrics": lambda: metric(*tensors, validate_args=False, **options).item()}


def auc(name, truth, score, targets, **limits):
    peers = {
        "scikit-learn": lambda: metrics.roc_auc_score(truth, score),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(truth, score),
        "scors": lambda: scors.roc_auc(truth, score),
        **torchmetrics("binary_auroc", truth, score),
    }
    return Case(name, lambda: ff.Scores(truth, score).auc().value, peers, targets, 1e-6, **limits)


def weighted_auc(name, truth, score):
    weights = sampling_weights(len(truth))
    peers = {
        "scikit-learn": lambda: metrics.roc_auc_score(truth, score, sample_weight=weights),
        "rapidstats": lambda: rapidstats.metrics.roc_auc(truth, score, weights),
        "scors": lambda: scors.roc_auc(truth, score, weights=weights),
    }
    return Case(
        name, lambda: ff.Scores(truth, score, sample_weight=weights).auc().value, peers, {"scikit-learn": 3}
    )


def kappa(name, truth, predicted, targets):
    peers = {
        "scikit-learn": lambda: metrics.cohen_kappa_score(truth, predicted),
        **torchmetrics("multiclass_cohen_kappa", truth, predicted, num_classes=5),
    }
    return Case(name, lambda: ff.Confusion(truth, predicted).kappa().value, peers, targets, 1e-6)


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
            {FASTEST: 6},
            most_megabytes=2 * values.nbytes / 1e6,
        )
    yield weighted_auc("AUC, 10M weighted scores", truth, score)
    yield auc("AUC, 1,000 scores", *scored(1000), {"scikit-learn": 30, "scors": 1})
    yield weighted_auc("AUC, 1,000 weighted scores", *scored(1000))
    yield kappa("Kappa, 10M integer labels", *labelled(10_000_000), {"scikit-learn": 35, FASTEST: 2})
    yield kappa("Kappa, 1,000 integer labels", *labelled(1000), {"scikit-learn": 25})
    texts = [WORDS[codes] for codes in labelled(1_000_000)]
    yield kappa("Kappa, 1M text labels in pandas", *map(pd.Series, texts), {"scikit-learn": 50})
    yield kappa("Kappa, 1M text labels in NumPy", *texts, {"scikit-learn": 2})
