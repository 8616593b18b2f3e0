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


def graded(items, raters=5, classes=5):
    rng = np.random.default_rng(0)
    truth, guess = rng.integers(classes, size=(items, 1)), rng.integers(classes, size=(items, raters))
    return np.where(rng.random((items, raters)) < 0.7, truth, guess)


def sampling_weights(rows):
    return np.random.default_rng(2).uniform(0.5, 2, rows)


WORDS = np.array(["normal", "pneumonia", "effusion", "nodule", "cardiomegaly"])
