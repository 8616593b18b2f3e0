"""Coverage over folds, and errors in searching slices: python -m coverage_study.folds_and_slices"""

import sys
import warnings
from collections import defaultdict

import numpy as np
from scipy.special import expit

import fourfold as ff
from coverage_study.family import held_and_width

_FEATURES = 6
_METRICS = {
    "auc": ff.Scores.auc,
    "average precision": ff.Scores.average_precision,
    "brier": ff.Scores.brier,
    "accuracy": lambda scores: scores.at(0.5).accuracy(),
    "recall": lambda scores: scores.at(0.5).recall(),
    "f1": lambda scores: scores.at(0.5).f1(),
    "kappa": lambda scores: scores.at(0.5).kappa(),
}


def _cases(rng, size, prevalence, separation):
    truth = rng.random(size) < prevalence
    return truth, rng.normal(size=(size, _FEATURES)) + np.outer(
        truth, [separation / _FEATURES**0.5] * _FEATURES
    )


def _trained(truth, features):
    """The nearest-mean classifier, as a function from features to probabilities."""
    positive, negative = features[truth].mean(axis=0), features[~truth].mean(axis=0)
    return lambda new: expit((new - (positive + negative) / 2) @ (positive - negative))


def fold_coverage(rng, samples, size, prevalence, separation, folds, repeats):
    """How often each interval holds what the folds' models achieve on new cases, and its width."""
    outcomes = defaultdict(list)
    new_truth, new_features = _cases(rng, 20_000, prevalence, separation)
    for _ in range(samples):
        truth, features = _cases(rng, size, prevalence, separation)
        fold, scores, models = np.zeros((repeats, size), int), np.zeros((repeats, size)), []
        for repeat in range(repeats):
            fold[repeat, np.lexsort([rng.random(size), truth])] = np.arange(size) % folds
            for inside in fold[repeat] == np.arange(folds)[:, None]:
                models.append(_trained(truth[~inside], features[~inside]))
                scores[repeat, inside] = models[-1](features[inside])
        columns = {"repeat": np.arange(repeats).repeat(size), "fold": fold.ravel()}
        judged = ff.Scores(np.tile(truth, repeats), scores.ravel(), folds=columns)
        on_new_cases = [ff.Scores(new_truth, model(new_features)) for model in models[:folds]]
        for name, ask in _METRICS.items():
            estimate, target = ask(judged), np.mean([ask(each) for each in on_new_cases])
            if not estimate.undefined:
                outcomes[name].append((estimate.value, estimate.low, estimate.high, target))
    return {name: held_and_width(outcomes[name]) for name in _METRICS}


def search(rng, size, design, planted, metric, **options):
    """Four columns of five values. In the planted pair, the model is no better than chance."""
    unit = np.arange(size) // (10 if design == "clusters" else 1)
    units = unit[-1] + 1
    # With clusters, two columns describe the cluster and two the row.
    columns = {name: rng.integers(0, 5, units)[unit] for name in "ab"}
    columns |= {name: rng.integers(0, 5, size) for name in "cd"}
    truth = rng.random(size) < (0.05 if design == "rare" else 0.3)
    skill = 2.5 + (1.2 * rng.normal(size=units)[unit] if design == "clusters" else 0)
    own = np.where((columns["a"] == 0) & (columns["c"] == 0) & planted, 0, skill)
    scores, old = (expit(rng.normal(each * (truth - 0.5), size=size)) for each in (own, skill))
    if design == "clusters":
        options["cluster"] = unit
    elif design == "weights":
        options["sample_weight"] = rng.lognormal(size=size) * np.where(truth, 1, 5) * (1 + columns["b"])
    if options.pop("against_old", False):
        options["baseline"] = old
    return ff.slices(truth, scores, columns, metric, **options)


def main(samples):
    rng = np.random.default_rng(0)
    warnings.simplefilter("ignore", ff.DataWarning)
    print("Rows, prevalence, separation, folds, repeats: coverage and width of", ", ".join(_METRICS))
    for setting in [(100, 0.3, 1.5, 5, 1), (100, 0.3, 3, 10, 1), (400, 0.1, 2, 10, 1), (200, 0.3, 1.5, 5, 5)]:
        found = fold_coverage(rng, samples, *setting).values()
        print(setting, *(f"{100 * held:5.1f} {width:4.2f}" for held, width in found), flush=True)
    print("Searches that confirm a slice with none planted (2,000 rows); that put it first (10,000 rows)")
    cut = {"threshold": 0.5}
    questions = [("auc", {}), ("log_loss", {}), ("accuracy", cut), ("recall", cut)]
    for design in ("plain", "rare", "clusters", "weights"):
        for metric, options in [*questions, ("accuracy", cut | {"against_old": True})]:
            nulls = (search(rng, 2000, design, False, metric, **options) for _ in range(samples))
            planted = (search(rng, 10_000, design, True, metric, **options) for _ in range(samples // 10))
            wrong = np.mean([each.confirmed.any() for each in nulls])
            first = np.mean([each.where[0] == {"a": 0, "c": 0} for each in planted])
            print(f"{design:<9}{metric:<9}{len(options)} {100 * wrong:5.1f} {100 * first:5.1f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
