"""Functions of several estimates on shared rows."""

from functools import partial

import numpy as np
import pytest

import fourfold as ff
from fourfold.counting.encoding import encode
from fourfold.counting.ids import encode_ids
from fourfold.estimation.of_tables import cells_of_rows
from fourfold.samples.row_cells import cells_at_threshold, cells_in_scores
from fourfold.samples.shared_rows import SharedRows
from fourfold.statistics.joint import JointStatistic, Part


def minus(values):
    return values[..., 0] - values[..., 1]


def joint(parts, rows, combine=minus):
    return ff.Estimate(JointStatistic(parts[0].statistic.metric, parts, rows, combine), rows.size)


def test_difference_of_aucs_has_the_variance_of_delong():
    rng = np.random.default_rng(1)
    truth = rng.random(80) < 0.4
    scores = [np.round(truth + rng.normal(size=80), 1) for _ in range(2)]
    parts = [Part(ff.Scores(truth, s).auc().statistic, partial(cells_in_scores, s, truth)) for s in scores]
    # DeLong, DeLong and Clarke-Pearson (1988), from every pair of a positive and a negative.
    first, second = (np.sign(s[truth][:, None] - s[~truth]) / 2 for s in scores)
    variance = sum((first - second).mean(axis).var(ddof=1) / first.shape[1 - axis] for axis in (0, 1))
    difference = joint(parts, SharedRows(80, strata=truth))
    assert difference.se == pytest.approx(variance**0.5)
    low, high = difference.interval(method="bootstrap")
    assert high - low == pytest.approx(3.92 * difference.se, rel=0.1)


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize(
    "metric", [lambda c: c.kappa(), lambda c: c.recall(label="b"), lambda c: c.f1(average="macro")]
)
def test_one_part_alone_keeps_its_own_standard_error(metric, clustered):
    rng = np.random.default_rng(2)
    truth, predicted = rng.choice(list("abcx"), 200), rng.choice(list("abc"), 200)
    cluster = rng.integers(40, size=200) if clustered else None
    truth[:100] = predicted[:100]
    confusion = ff.Confusion(truth, predicted, ignore="x", cluster=cluster)
    estimate = metric(confusion)
    cells = partial(cells_of_rows, estimate, confusion.sample, encode(truth, ""), encode(predicted, ""))
    rows = SharedRows(200, cluster=encode_ids(cluster, "") if clustered else None)
    alone = joint([Part(estimate.statistic, cells)], rows, lambda values: values[..., 0])
    assert alone.se == pytest.approx(estimate.se, rel=1e-3)
    assert alone.statistic.at(alone.statistic.sample.totals) == pytest.approx(estimate.value)


def test_difference_of_accuracies_rests_on_the_discordant_rows():
    truth = np.arange(100) < 50
    first, second = truth ^ (np.arange(100) < 5), truth ^ (np.arange(100) >= 85)
    parts = []
    for flagged in (first, second):
        table = ff.Scores(truth, flagged).at(0.5)
        estimate = table.accuracy()
        parts.append(
            Part(estimate.statistic, partial(cells_at_threshold, table.sample.table, truth, flagged))
        )
    # The Wald error of a difference of paired proportions, with 15 and 5 discordant pairs.
    assert joint(parts, SharedRows(100)).se == pytest.approx((20 - 10**2 / 100) ** 0.5 / 100)
