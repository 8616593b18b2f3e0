"""Simulated inputs that the benchmarks share."""

import numpy as np


def scored(rows, prevalence=0.3, seed=0):
    rng = np.random.default_rng(seed)
    truth = (rng.random(rows) < prevalence).astype(np.int64)
    return truth, 1 / (1 + np.exp(0.8 - 1.2 * truth - rng.normal(size=rows)))


def labelled(rows, classes=5, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=rows)
    return truth, np.where(rng.random(rows) < 0.7, truth, rng.integers(classes, size=rows))
