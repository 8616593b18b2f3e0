"""Metrics of one class against the rest, and their averages over classes."""

from math import inf
from typing import Any

import numpy as np

from fourfold.arguments import Average, choices_of
from fourfold.formulas.arrays import Array
from fourfold.formulas.metric import Metric, declare
from fourfold.formulas.tally import Tally

AVERAGES = choices_of(Average)

_NO_POSITIVES = "the truth never has this class"
_NO_NEGATIVES = "the truth has only this class"
_NEVER_SEEN = "this class is neither in the truth nor predicted"
_PREDICTIVE_VALUES = "Altman and Bland (1994), Diagnostic tests 2: predictive values, BMJ 309:102"
_TEST_RATES = (
    "Yerushalmy (1947), Statistical problems in assessing methods of medical diagnosis, with "
    "special reference to X-ray techniques, Public Health Reports 62:1432"
)
_LIKELIHOOD_RATIOS = (
    "Simel, Samsa and Matchar (1991), Likelihood ratios with confidence: sample size estimation for "
    "diagnostic test studies, Journal of Clinical Epidemiology 44:763"
)
_F_MEASURE = "van Rijsbergen (1979), Information Retrieval"


@declare(
    "class",
    "precision",
    "TP / (TP + FP)",
    synonyms=("ppv",),
    is_fraction=True,
    undefined="this class was never predicted",
    citation=_PREDICTIVE_VALUES,
    place_in_summary=3,
)
def precision(t: Tally) -> Any:
    return t.tp, t.called


@declare(
    "class",
    "recall",
    "TP / (TP + FN)",
    synonyms=("sensitivity",),
    is_fraction=True,
    undefined=_NO_POSITIVES,
    citation=_TEST_RATES,
    place_in_summary=1,
    free_of_prevalence=True,
    has_fixed_trials=True,
)
def recall(t: Tally) -> Any:
    return t.tp, t.actual


@declare(
    "class",
    "specificity",
    "TN / (TN + FP)",
    is_fraction=True,
    undefined=_NO_NEGATIVES,
    citation=_TEST_RATES,
    place_in_summary=2,
    free_of_prevalence=True,
    has_fixed_trials=True,
)
def specificity(t: Tally) -> Any:
    return t.tn, t.tn + t.fp


@declare(
    "class",
    "negative predictive value",
    "TN / (TN + FN)",
    is_fraction=True,
    undefined="this class was always predicted",
    citation=_PREDICTIVE_VALUES,
    place_in_summary=4,
    short_title="NPV",
)
def npv(t: Tally) -> Any:
    return t.tn, t.tn + t.fn


@declare(
    "class",
    "false positive rate",
    "FP / (FP + TN)",
    is_fraction=True,
    better="lower",
    undefined=_NO_NEGATIVES,
    citation=_TEST_RATES,
    free_of_prevalence=True,
    has_fixed_trials=True,
)
def fpr(t: Tally) -> Any:
    return t.fp, t.fp + t.tn


@declare(
    "class",
    "false negative rate",
    "FN / (FN + TP)",
    is_fraction=True,
    better="lower",
    undefined=_NO_POSITIVES,
    citation=_TEST_RATES,
    free_of_prevalence=True,
    has_fixed_trials=True,
)
def fnr(t: Tally) -> Any:
    return t.fn, t.actual


@declare(
    "class",
    "F-beta",
    "(1 + beta^2) * TP / ((1 + beta^2) * TP + beta^2 * FN + FP)",
    undefined=_NEVER_SEEN,
    citation=_F_MEASURE,
)
def fbeta(t: Tally, beta: float) -> Any:
    return (1 + beta**2) * t.tp / ((1 + beta**2) * t.tp + beta**2 * t.fn + t.fp)


@declare(
    "class",
    "F1",
    "2 * TP / (2 * TP + FP + FN)",
    undefined=_NEVER_SEEN,
    citation=_F_MEASURE,
    place_in_summary=5,
)
def f1(t: Tally) -> Any:
    return fbeta.formula(t, 1.0)


@declare(
    "class",
    "Jaccard index",
    "TP / (TP + FP + FN)",
    is_fraction=True,
    undefined=_NEVER_SEEN,
    citation="Jaccard (1912), The distribution of the flora in the alpine zone, New Phytologist 11:37",
)
def jaccard(t: Tally) -> Any:
    return t.tp, t.tp + t.fp + t.fn


@declare(
    "class",
    "Youden's J",
    "TP / (TP + FN) - FP / (FP + TN)",
    bounds=(-1, 1),
    undefined="the truth needs both this class and another",
    citation="Youden (1950), Index for rating diagnostic tests, Cancer 3:32",
    place_in_summary=6,
    free_of_prevalence=True,
)
def youden(t: Tally) -> Any:
    return recall(t) - fpr(t)


@declare(
    "class",
    "prevalence",
    "(TP + FN) / (TP + FP + FN + TN)",
    is_fraction=True,
    better=None,
    citation=_PREDICTIVE_VALUES,
    place_in_summary=10,
    of_all_rows=True,
)
def prevalence(t: Tally) -> Any:
    return t.actual, t.n


@declare(
    "class",
    "positive likelihood ratio",
    "(TP / (TP + FN)) / (FP / (FP + TN))",
    bounds=(0, inf),
    undefined="this class was never predicted, or the truth lacks one side",
    citation=_LIKELIHOOD_RATIOS,
    place_in_summary=7,
    free_of_prevalence=True,
    is_ratio=True,
)
def lr_positive(t: Tally) -> Any:
    return recall(t) / fpr(t)


@declare(
    "class",
    "negative likelihood ratio",
    "(FN / (TP + FN)) / (TN / (FP + TN))",
    bounds=(0, inf),
    better="lower",
    undefined="this class was always predicted, or the truth lacks one side",
    citation=_LIKELIHOOD_RATIOS,
    place_in_summary=8,
    free_of_prevalence=True,
    is_ratio=True,
)
def lr_negative(t: Tally) -> Any:
    return fnr(t) / specificity(t)


@declare(
    "class",
    "diagnostic odds ratio",
    "(TP * TN) / (FP * FN)",
    bounds=(0, inf),
    undefined="a whole row or column of the table is empty",
    citation=(
        "Glas and others (2003), The diagnostic odds ratio: a single indicator of test performance, "
        "Journal of Clinical Epidemiology 56:1129"
    ),
    place_in_summary=9,
    free_of_prevalence=True,
    is_ratio=True,
)
def odds_ratio(t: Tally) -> Any:
    return (t.tp * t.tn) / (t.fp * t.fn)


def pooled(t: Tally, classes: Array) -> Tally:
    """The four counts summed over some classes: one class's own, or the micro average's."""
    return Tally(*t.total(np.array((t.tp, t.fp, t.fn, t.tn)) * classes))


@np.errstate(all="ignore")
def mean_over_classes(metric: Metric, t: Tally, classes: Array, by_size: bool, **options: float) -> Any:
    """The macro or weighted average over those of `classes` that occur in the truth."""
    values = metric(t, **options)
    if metric is precision:
        # Leaving out a class that was never predicted would reward ignoring it.
        values = np.where(t.called.real > 0, values, 0)
    counted = classes & (t.actual.real > 0)
    shares = counted * t.actual if by_size else counted
    return t.total(np.where(counted, shares * values, 0)) / t.total(shares)


@np.errstate(all="ignore")
def bias_of_mean(
    metric: Metric, t: Tally, variances: Tally, classes: Array, by_size: bool, **options: float
) -> float:
    """The second-order bias of `mean_over_classes`: half of each count's variance times its curvature."""
    counts, step = np.array([*t]), 1e-2

    def terms(scales: Array) -> Any:
        moved = Tally(*(counts[:, None] * scales[..., None]))
        shares = moved.actual / t.actual[classes].sum() if by_size else 1 / classes.sum()
        return metric(moved, **options) * shares

    up, level, down = (terms(1 + sign * step * np.eye(4)) for sign in (1, 0, -1))
    halves = (up - 2 * level + down) / (step * counts) ** 2 * np.array([*variances]) / 2
    return float(halves.sum(where=classes & np.isfinite(halves)))
