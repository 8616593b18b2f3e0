"""Predicted against observed rates, the decision curve, and a test of every probability."""

from typing import Any

import numpy as np

from fourfold.estimation.of_scores import bin_edges
from fourfold.formulas.probabilities import bin_of, harm_of_false_alarm
from fourfold.formulas.smooth_calibration import spiegelhalter
from fourfold.inputs.numbers import as_shares
from fourfold.intervals.calibration import net_benefit_interval
from fourfold.intervals.interval import IntervalSpec
from fourfold.intervals.shares import limits_in_bands
from fourfold.intervals.unseen import unseen_weights_by_score
from fourfold.results.hypothesis_test import HypothesisTest
from fourfold.results.tables import Table
from fourfold.samples.bands import banded
from fourfold.samples.score_sample import ScoreSample
from fourfold.statistics.calibration import BrierStatistic


def calibration_table(scores: ScoreSample, bins: int, strategy: str, spec: IntervalSpec) -> Table:
    ranking = scores.probabilities("calibration")
    edges = bin_edges(ranking, bins, strategy)
    bins = len(edges) - 1
    sample, rows, expected = banded(ranking, lambda values: bin_of(values, edges), bins)
    weights = unseen_weights_by_score(sample, rows).of_cells
    rows, totals = (cells.reshape(2, -1).sum(axis=0) for cells in (rows, sample.totals))
    filled = rows.nonzero()[0]
    low, high = limits_in_bands(sample, filled, weights, spec)
    columns = {
        "bin_low": edges[filled],
        "bin_high": edges[filled + 1],
        "predicted": expected[filled] / totals[filled],
        "observed": sample.totals[filled] / totals[filled],
        "low": low,
        "high": high,
        "n": rows[filled].astype(np.int64),
    }
    return Table("calibration", columns, scores)


def decision_curve(scores: ScoreSample, thresholds: Any, spec: IntervalSpec) -> Table:
    ranking = scores.probabilities("decision_curve")
    cuts = np.arange(1, 100) / 100 if thresholds is None else np.unique(as_shares(thresholds, "thresholds"))
    sample, rows, _ = banded(ranking, lambda values: cuts.searchsorted(values, "right"), len(cuts) + 1)
    weights = unseen_weights_by_score(sample, rows).of_cells
    tp, fp = sample.totals.reshape(2, -1)[:, ::-1].cumsum(axis=1)[:, ::-1] / sample.totals.sum()
    harm, band = harm_of_false_alarm(cuts), np.arange(len(cuts) + 1)
    intervals = (net_benefit_interval(sample, band > at, weights, cut, spec) for at, cut in enumerate(cuts))
    low, high = zip(*intervals, strict=True)
    columns = {
        "threshold": cuts,
        "net_benefit": tp[1:] - harm * fp[1:],
        "low": low,
        "high": high,
        "treat_all": tp[0] - harm * fp[0],
        "treat_none": np.zeros(len(cuts)),
    }
    return Table("decision_curve", columns, scores)


def spiegelhalter_test(scores: ScoreSample) -> HypothesisTest:
    brier = BrierStatistic(scores.probabilities("spiegelhalter"))
    forecasts, sample = brier.forecasts, brier.sample
    tilt = 1 - 2 * forecasts.scores
    excess = np.append((1 - forecasts.scores) * tilt, -forecasts.scores * tilt)
    design_effect = sample.design_effect(excess - excess @ sample.totals / forecasts.total)
    z, p_value = spiegelhalter(forecasts, sample.squares.reshape(2, -1).sum(axis=0), design_effect)
    return HypothesisTest("Spiegelhalter's test", "every probability is right", "z", z, p_value)
