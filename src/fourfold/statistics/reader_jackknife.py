"""Each reader's figure, and how leaving out each case moves it. For AUC, from placement values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fourfold.counting.score_counts import ScoredRows, sweep_of
from fourfold.counting.score_order import ScoreOrder
from fourfold.counting.units import has_clusters, has_strata
from fourfold.formulas import per_class, ranking
from fourfold.formulas.arrays import Array
from fourfold.formulas.corrected_rates import mean
from fourfold.formulas.metric import Metric
from fourfold.inputs.numbers import Weights
from fourfold.samples.reader_sample import Readings


class Jackknife(NamedTuple):
    """The units that are left out in turn are the cases, or their clusters."""

    figures: Array
    deviations: Array
    """For each figure and unit, scaled so that the products of two figures' add up to their covariance."""
    cases: int
    scarcest: float
    """The effective number of units in the smaller of the classes that count."""
    freedom: float | None
    """With clusters, one less than their number."""

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, metric: Metric, cells: Sequence[tuple[Readings, float | None]]) -> "Jackknife":
        """Each cell is one reader's readings, with the lowest key that is called positive."""
        if metric is not ranking.auc:
            cells = [
                (own.take(own.rows.is_positive == (metric is per_class.recall)), cut) for own, cut in cells
            ]
        every = ScoredRows.join([own.rows for own, _ in cells])
        _, first, case = np.unique(
            np.concatenate([own.case for own, _ in cells]), return_index=True, return_inverse=True
        )
        unit, stratum = _units(every.take(first))
        deviations, figures = np.zeros((len(cells), len(stratum))), np.full(len(cells), np.nan)
        units = np.split(unit[case], np.cumsum([len(own.case) for own, _ in cells])[:-1])
        for place, ((own, cut), at) in enumerate(zip(cells, units, strict=True)):
            if len(at):
                figures[place], deviations[place] = _left_out(metric, own.rows, cut, at, len(stratum))
        freedom = len(stratum) - 1.0 if has_clusters(every.cluster) else None
        return cls(
            figures, _scaled(deviations, stratum), len(first), _scarcest(every.take(first), unit), freedom
        )


def _units(cases: ScoredRows) -> tuple[Array, Array]:
    """Each case's unit, and each unit's stratum. Clusters may cross strata, and so replace them."""
    units, size = cases.cluster, len(cases.scores)
    if units is not None and has_clusters(units):
        ids = [each.cluster for each in units.values] if has_strata(units) else units.values
        clusters, unit = np.unique(np.array(ids)[units.codes], return_inverse=True)
        return unit, np.zeros(len(clusters), np.intp)
    return np.arange(size), np.zeros(size, np.intp) if units is None else units.codes


def _left_out(
    metric: Metric, rows: ScoredRows, cut: float | None, unit: Array, units: int
) -> tuple[float, Array]:
    weights = rows.weights_or_ones().totals
    if cut is None:
        order = ScoreOrder(rows.scores, rows.is_positive)
        sweep = sweep_of(order.sums(Weights.of_rows(weights)).totals)
        value = float(metric(sweep))
        gradient = np.concatenate(ranking.auc_gradient(sweep, value))[order.cell_of_each_row()]
    else:
        is_right = (rows.scores >= cut) == rows.is_positive
        value = float(mean(weights, is_right * 1.0))
        gradient = (is_right - value) / weights.sum()
    deviations = np.zeros(units)
    for own in (weights * rows.is_positive, weights * ~rows.is_positive):
        if own.any():
            # Without a unit, the rest of its class weighs that much more.
            deviations += np.bincount(unit, own * gradient, units) / (
                1 - np.bincount(unit, own, units) / own.sum()
            )
    return value, deviations


def _scaled(deviations: Array, stratum: Array) -> Array:
    """With one stratum, the jackknife's factor of (n - 1) / n on the squares."""
    sizes, units = np.bincount(stratum)[stratum], len(stratum)
    means = np.array([np.bincount(stratum, line)[stratum] for line in deviations]) / sizes
    centred = np.where(sizes > 1, (deviations - means) * np.sqrt(sizes / (sizes - 1)), deviations)
    return np.asarray(centred * (units - 1) / units)


def _scarcest(cases: ScoredRows, unit: Array) -> float:
    weights = cases.weights_or_ones().totals
    sums = [
        np.bincount(unit, weights * side) for side in (cases.is_positive, ~cases.is_positive) if side.any()
    ]
    return min((float(each.sum() ** 2 / (each @ each)) for each in sums), default=0.0)
