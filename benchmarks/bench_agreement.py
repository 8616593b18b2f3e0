"""Agreement among many raters, from simulated raw ratings to the number."""

import krippendorff
import numpy as np
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import fourfold as ff
from benchmarks.data import graded
from benchmarks.harness import Case


def alpha(name, table, target):
    peers = {"krippendorff": lambda: krippendorff.alpha(table.T, level_of_measurement="ordinal")}
    return Case(name, lambda: ff.Ratings(table).alpha("ordinal").value, peers, target)


def fleiss(name, table, target):
    peers = {"statsmodels": lambda: fleiss_kappa(aggregate_raters(table)[0])}
    return Case(name, lambda: ff.Ratings(table).fleiss().value, peers, {"statsmodels": target})


def crowd(items=1_000_000, raters=5000):
    rng = np.random.default_rng(1)
    # Steps of under a fifth of the raters keep the five of an item distinct.
    rater = (
        rng.integers(1, raters // 5, (items, 5)).cumsum(axis=1) + rng.integers(raters, size=(items, 1))
    ) % raters
    order = rng.permutation(5 * items)
    return order // 5, rater.ravel()[order], graded(items).ravel()[order]


def cases():
    table = graded(200_000)
    yield alpha("Ordinal alpha, 200k items x 5 raters", table, {"krippendorff": 2})
    gappy = np.where(np.random.default_rng(2).random(table.shape) < 0.2, np.nan, table)
    yield alpha("Ordinal alpha, 200k items x 5 raters with gaps", gappy, {"krippendorff": 2})
    yield alpha("Ordinal alpha, 1,000 items x 5 raters", graded(1000), {})
    yield fleiss("Fleiss' kappa, 200k items x 5 raters", table, 5)
    yield fleiss("Fleiss' kappa, 1,000 items x 5 raters", graded(1000), 2)
    rows = crowd()
    yield Case(
        "Alpha with its interval, 5M ratings of 1M items by 5,000 raters",
        lambda: ff.Ratings.from_long(*rows).alpha().low,
        {},
        most_megabytes=1000 - sum(column.nbytes for column in rows) / 1e6,
    )
    rng = np.random.default_rng(3)
    for values in (1_000_000, 2_000_000):
        measured = rng.normal(size=(values // 2, 1)) + rng.normal(0, 0.5, (values // 2, 2))
        yield Case(
            f"Interval alpha with its interval, {values // 10**6}M distinct values",
            lambda measured=measured: ff.Ratings(measured).alpha("interval").low,
            {},
            most_megabytes=300 * values / 1e6,
        )
