"""Metrics at every threshold, from one sweep."""

from collections.abc import Iterable
from math import inf, nan

import numpy as np

from fourfold.counting.score_counts import ScoreCounts
from fourfold.errors import check_choice
from fourfold.formulas import chance_corrected, overall
from fourfold.formulas.agreement_weights import AgreementWeights
from fourfold.formulas.arrays import Array
from fourfold.formulas.metric import Metric, catalogue, find_metric
from fourfold.formulas.tally import FOUR_CELLS, Cells, Tally


def candidates(counts: ScoreCounts) -> tuple[Array, Tally]:
    """Every threshold and its table, from flagging nobody to flagging everybody."""
    sweep = counts.sweep
    # No threshold lies above an infinite score.
    thresholds = np.append(inf if counts.scores[0] < inf else nan, counts.scores)
    return thresholds, sweep._replace(tp=np.append(0.0, sweep.tp), fp=np.append(0.0, sweep.fp)).tally()


def threshold_metrics() -> list[Metric]:
    """Every metric of a two-by-two table that takes no further argument."""
    usable = [metric for metric in catalogue("class", "table") if metric.name != "fbeta"]
    return [*usable, chance_corrected.kappa]


def metric_columns(tally: Tally, names: Iterable[str] | None) -> dict[str, Array]:
    usable = threshold_metrics()
    metrics = (
        usable
        if names is None
        else [find_metric(name) for name in ([names] if isinstance(names, str) else names)]
    )
    for metric in metrics:
        check_choice("metrics", metric.name, [known.name for known in usable])
    return {metric.name: at_each_threshold(metric, tally) for metric in metrics}


def at_each_threshold(metric: Metric, t: Tally) -> Array:
    if metric.family == "class":
        return np.asarray(metric(t))
    if metric.family == "agreement":
        cells = Cells(*FOUR_CELLS, t.four_cells(), 2)
        return np.asarray(chance_corrected.agreement_of(metric, cells, AgreementWeights(2)).value)
    both = Tally(*(np.stack(pair).T for pair in zip(t, (t.tn, t.fn, t.fp, t.tp), strict=True)))
    return np.asarray(
        metric(both, np.ones(2, dtype=bool)) if metric is overall.balanced_accuracy else metric(both)
    )
