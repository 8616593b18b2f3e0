"""Inputs long enough for blocks and threads give what plain code on whole arrays gives."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

import fourfold as ff

ROWS = 200_000


@pytest.fixture(scope="module")
def scored():
    rng = np.random.default_rng(0)
    truth = rng.random(ROWS) < 0.3
    return truth, expit(1.2 * truth - 0.8 + rng.normal(size=ROWS))


def test_the_calibration_line_is_that_of_statsmodels(scored):
    truth, score = scored
    family, logits = sm.families.Binomial(), logit(score)
    free = sm.GLM(truth, sm.add_constant(logits), family).fit(tol=1e-13)
    held = sm.GLM(truth, np.ones(ROWS), family, offset=logits).fit(tol=1e-13)
    # Sure forecasts that came true change nothing.
    scores = ff.Scores(np.append(truth, [True, False]), np.append(score, [1, 0]))
    found = (
        scores.calibration_intercept(joint=True),
        scores.calibration_slope(),
        scores.calibration_intercept(),
    )
    assert [each.value for each in found] == pytest.approx([*free.params, *held.params], rel=1e-10)
    assert [each.se for each in found] == pytest.approx([*free.bse, *held.bse], rel=1e-8)


def test_one_pair_of_rows_out_of_order_is_enough_for_a_calibration_slope():
    score = np.linspace(0.01, 0.99, 3000)
    truth = np.arange(3000) > 1500
    assert ff.Scores(truth, score).calibration_slope().undefined
    truth[[1499, 1501]] = True, False
    fit = sm.GLM(truth, sm.add_constant(logit(score)), sm.families.Binomial())
    with np.errstate(over="ignore"):
        assert ff.Scores(truth, score).calibration_slope().value == pytest.approx(fit.fit().params[1])
