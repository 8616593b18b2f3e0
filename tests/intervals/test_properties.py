"""What must hold of every default interval, whatever its constants."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import fourfold as ff

RATES = ["recall", "specificity", "precision", "npv", "accuracy", "f1"]
OF_A_TABLE = [*RATES, "youden", "balanced_accuracy", "mcc", "kappa"]
RATIOS = ["lr_positive", "odds_ratio"]
SYMMETRIC = ["accuracy", "mcc", "kappa", "scott", "gwet", "brennan_prediger"]
DESIGNS = ["plain", "weights", "clusters", "strata"]


def design(kind, rng, rows):
    stratum = rng.integers(2, size=rows)
    return {
        "plain": {},
        "weights": {"sample_weight": rng.uniform(1, 2, rows)},
        "clusters": {"cluster": rng.integers(rows // 4, size=rows)},
        "strata": {"strata": stratum, "sample_weight": 1 + stratum},
    }[kind]


def assert_never_better(estimates, kind="plain"):
    """Each has more errors than the last.

    Under a design, an error can also even out the clusters or the weights, and so truly lower the variance.
    """
    for fewer, more in pairwise(estimates):
        slack = 1e-12 if kind == "plain" else 0.07 * (fewer.high - fewer.low)
        assert more.low <= fewer.low + slack, (fewer, more)
        assert more.high <= fewer.high + slack, (fewer, more)


@pytest.mark.parametrize(("metric", "kind"), [*product(OF_A_TABLE, DESIGNS), *product(RATIOS, ["plain"])])
@pytest.mark.parametrize(("positives", "rows"), [(10, 40), (25, 50), (30, 600)])
def test_fewer_wrong_calls_never_give_a_worse_limit(metric, kind, positives, rows):
    rng, truth = np.random.default_rng(rows), np.arange(rows) < positives
    columns, turn = design(kind, rng, rows), rng.permutation(rows)
    tables = (ff.Confusion(truth, truth ^ (turn < errors), **columns) for errors in range(13))
    assert_never_better([getattr(table, metric)() for table in tables], kind)


@pytest.mark.parametrize("metric", ["auc", "average_precision"])
@pytest.mark.parametrize("kind", DESIGNS)
@pytest.mark.parametrize(("positives", "rows"), [(10, 40), (25, 50), (30, 600)])
def test_scores_further_apart_never_give_a_worse_limit(metric, kind, positives, rows):
    rng, truth = np.random.default_rng(rows), np.arange(rows) < positives
    columns, noise = design(kind, rng, rows), rng.normal(size=rows)
    scores = (ff.Scores(truth, noise + gap * truth, **columns) for gap in np.arange(6, 0, -0.5))
    assert_never_better([getattr(each, metric)() for each in scores], kind)


def test_no_false_positive_in_unequal_clusters_is_better_than_one_or_five():
    rng = np.random.default_rng(0)
    sizes = rng.lognormal(sigma=1.3, size=400)
    cluster, turn = rng.choice(400, 1500, p=sizes / sizes.sum()), rng.permutation(1500)
    tables = (ff.Confusion(turn < 0, turn < errors, cluster=cluster) for errors in (0, 1, 5))
    assert_never_better([table.specificity() for table in tables])


@given(st.integers(2, 4), st.integers(8, 80), st.sampled_from(DESIGNS), st.integers(0, 2**16))
def test_turning_a_table_over_changes_no_symmetric_interval(classes, rows, kind, seed):
    rng = np.random.default_rng(seed)
    first, other = rng.integers(classes, size=(2, rows))
    second, columns = np.where(rng.random(rows) < 0.6, first, other), design(kind, rng, rows)
    first[:classes] = second[:classes] = range(classes)

    def limits(table):
        estimates = [getattr(table, metric)() for metric in SYMMETRIC]
        estimates += [table.kappa("quadratic"), table.f1(average="macro")]
        if classes == 2:
            estimates += [table.f1(), table.jaccard(), table.odds_ratio()]
        return [limit for each in estimates for limit in each.interval()]

    one, turned = (limits(ff.Confusion(*pair, **columns)) for pair in ((first, second), (second, first)))
    assert one == approx(turned)


def test_two_positives_cannot_exclude_chance():
    # Both would lie under the negatives' median in a quarter of all samples of a useless score.
    truth = np.isin(np.arange(500), [190, 200])
    assert ff.Scores(truth, np.arange(500)).auc().high > 0.5


@pytest.mark.parametrize("metric", ["auc", "average_precision", "brier"])
@pytest.mark.parametrize("kind", DESIGNS)
def test_a_model_is_close_to_its_copy(metric, kind):
    truth, score = ff.simulate(n=1000, prevalence=0.05)
    difference = ff.compare(
        truth, score, score.copy(), metric, **design(kind, np.random.default_rng(0), 1000)
    )
    assert -0.01 < difference.low < 0 < difference.high < 0.01
    assert difference.p_value == 1
