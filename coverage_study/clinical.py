"""Coverage and width of Obuchowski's index and of pooled sites: python -m coverage_study.clinical"""

import sys
from itertools import combinations, product

import numpy as np
from scipy.special import expit, ndtr, ndtri

import fourfold as ff
from coverage_study.family import held_and_width

_MIXES = {"even": [10, 10, 10, 10, 10], "few late": [20, 30, 15, 4, 1], "large": [40, 60, 40, 30, 30]}


def true_index(sizes, step):
    """Of normal scores whose mean rises by `step` with each stage."""
    pairs = list(combinations(range(len(sizes)), 2))
    aucs = [ndtr(step * (high - low) / np.sqrt(2)) for low, high in pairs]
    return np.average(aucs, weights=[sizes[low] * sizes[high] for low, high in pairs])


def _outcome(estimate, truth):
    return estimate.value, estimate.low, estimate.high, truth


def stage_intervals(rng, mix, step, patients):
    """Each with its true value. A patient's rows share half their noise."""
    sizes = _MIXES[mix]
    stage = np.arange(5).repeat(np.multiply(sizes, patients))
    patient = np.arange(len(stage)) // patients

    def noise():
        return (rng.normal(size=len(stage))[patient] + rng.normal(size=len(stage))) / np.sqrt(2)

    shared = noise()
    first, second = (each * stage + (shared + noise()) / np.sqrt(2) for each in (step, 0.7 * step))
    difference = ff.compare(
        stage, first, second, "obuchowski", cluster=patient if patients > 1 else None, lower=False
    )
    index, other = true_index(sizes, step), true_index(sizes, 0.7 * step)
    return {
        "Obuchowski's index": _outcome(difference.first, index),
        "Difference in the index": _outcome(difference, index - other),
    }


def site_intervals(rng, sites, rows, spread):
    """The sites' true logit AUCs are normal about 1.1, and their true slopes about 0.9."""
    site = np.arange(sites).repeat(rows)
    aucs, slopes = expit(rng.normal(1.1, spread, sites + 1)), rng.normal(0.9, spread / 2, sites + 1)
    ill = rng.random(len(site)) < 0.25
    marker = ill * np.sqrt(2) * ndtri(aucs[site]) + rng.normal(size=len(site))
    auc = ff.Scores(ill, marker, by=site).groups.pooled("auc")
    odds = rng.normal(-1, 1.2, len(site))
    died = rng.random(len(site)) < expit(slopes[site] * odds)
    slope = ff.Scores(died, expit(odds), by=site).groups.pooled("slope")
    return {
        "Pooled AUC": _outcome(auc, expit(1.1)),
        "Pooled slope": _outcome(slope, 0.9),
        "Prediction interval of the AUC (approximate)": (auc.value, *auc.prediction, aucs[-1]),
        "Prediction interval of the slope (approximate)": (slope.value, *slope.prediction, slopes[-1]),
    }


def main(runs):
    settings = [
        *((stage_intervals, each) for each in product(_MIXES, (0.4, 1.5), (1, 3))),
        *((site_intervals, each) for each in product((3, 6, 15), (150, 600), (0.1, 0.4))),
    ]
    figures = {}
    for seed, (simulate, setting) in enumerate(settings):
        rng = np.random.default_rng(seed)
        found = [simulate(rng, *setting) for _ in range(runs)]
        for name in found[0]:
            figures.setdefault(name, {})[setting] = held_and_width([each[name] for each in found])
    print("| Interval | Lowest | Mean | Median width | Widest | Lowest at |\n|---|---|---|---|---|---|")
    for name, by_setting in figures.items():
        held, widths = np.array(list(by_setting.values())).T
        cells = f"{held.min():.1%} | {held.mean():.1%} | {np.median(widths):.2f} | {widths.max():.2f}"
        print(f"| {name} | {cells} | {min(by_setting, key=by_setting.get)} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
