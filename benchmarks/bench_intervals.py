"""What intervals cost: the bootstrap against a peer, and the defaults against the values alone."""

import numpy as np
import rapidstats

import fourfold as ff
from benchmarks.data import labelled, scored
from benchmarks.harness import Case


def bootstraps():
    truth, score = scored(100_000)
    peer, called = rapidstats.Bootstrap(iterations=1000, method="percentile", seed=0), score >= 0.5

    def limits(estimate):
        return list(estimate.interval(method="bootstrap", resamples=1000))

    def their_f1():
        found = peer.confusion_matrix(truth, called).fbeta
        return [found[0], found[2]]

    yield Case(
        "1,000 bootstrap AUCs, 100k rows",
        lambda: limits(ff.Scores(truth, score).auc()),
        {"rapidstats": lambda: list(peer.roc_auc(truth, score))[::2]},
        {"rapidstats": 10},
        tolerance=2e-3,
    )
    yield Case(
        "1,000 bootstrap F1s, 100k rows",
        lambda: limits(ff.Confusion(truth, called).f1()),
        {"rapidstats": their_f1},
        {"rapidstats": 100},
        tolerance=2e-3,
    )


def every_interval(judged):
    return [(estimate.low, estimate.high) for estimate in judged.summary().estimates]


def small_summaries():
    truth, score = scored(1000)
    labels, predicted = labelled(1000, classes=10)
    nearly = np.where(np.arange(1000) % 10, labels, predicted)
    jobs = {
        "scores": lambda: ff.Scores(truth, score),
        "10 classes": lambda: ff.Confusion(labels, predicted),
        "10 classes with few errors": lambda: ff.Confusion(labels, nearly),
        "10 classes in clusters": lambda: ff.Confusion(labels, predicted, cluster=np.arange(1000) // 5),
    }
    for name, build in jobs.items():
        yield Case(
            f"summary() of 1,000 rows, {name}",
            lambda build=build: every_interval(build()),
            {"50 ms": 0.05},
            {"50 ms": 1},
            tolerance=None,
        )


def large_summaries():
    truth, score = scored(10_000_000)
    labels, predicted = labelled(10_000_000)

    def ranking():
        scores = ff.Scores(truth, score)
        return [scores.auc(), scores.average_precision(), scores.ks()]

    def table():
        confusion = ff.Confusion(labels, predicted)
        return [confusion.accuracy(), confusion.kappa(), confusion.mcc(), confusion.f1(average="macro")]

    for name, estimates in {"AUC, average precision and KS": ranking, "four table metrics": table}.items():
        # Intervals may add twice the time of the values, so the values take at least a third of the whole.
        yield Case(
            f"Values and intervals of 10M rows, {name}",
            lambda estimates=estimates: [estimate.low for estimate in estimates()],
            {"values alone": estimates},
            {"values alone": 1 / 3},
            tolerance=None,
        )


def cases():
    yield from bootstraps()
    yield from small_summaries()
    yield from large_summaries()
