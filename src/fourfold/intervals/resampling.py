"""Redraw the counts of a sample, in bounded batches. The cost follows the cells, not the rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from math import nan

import numpy as np

from fourfold.errors import counted
from fourfold.formulas.arrays import Array, sum_by
from fourfold.intervals.interval import Interval, Request
from fourfold.intervals.sample import Sample

_BATCH_CELLS = 1 << 18


def _batch_sizes(resamples: int, cells: int) -> Iterator[int]:
    most = max(1, _BATCH_CELLS // cells)
    return (min(most, resamples - done) for done in range(0, resamples, most))


def _redraw(rng: np.random.Generator, rows: Array, resamples: int) -> Array:
    return rng.multinomial(max(1, round(rows.sum())), rows / rows.sum(), resamples)


def bootstrap_draws(sample: Sample, request: Request) -> Iterator[Array]:
    """Rows drawn with replacement: whole clusters if there are any, else within each stratum."""
    rng = np.random.default_rng(request.seed)
    cells, clusters = len(sample.totals), sample.clusters
    if clusters is not None:
        for size in _batch_sizes(request.resamples, max(cells, len(clusters.cell))):
            repeats = _redraw(rng, np.ones(clusters.size), size)
            yield sum_by(clusters.cell, repeats[:, clusters.cluster] * clusters.totals, cells)
        return
    weights = sample.row_weights
    rows, filled = sample.totals / weights, sample.totals > 0
    strata = np.zeros(cells) if sample.strata is None else sample.strata
    members = [np.flatnonzero(filled & (strata == stratum)) for stratum in np.unique(strata[filled])]
    for size in _batch_sizes(request.resamples, cells):
        draws = np.zeros((size, cells))
        for member in members:
            draws[:, member] = _redraw(rng, rows[member], size)
        yield draws * weights


def dirichlet_draws(
    sample: Sample, prior: Array, request: Request, design_effect: float = 1.0
) -> Iterator[Array]:
    """Cell totals drawn from their posterior. `prior` adds part of a row to each cell, empty or not."""
    rng = np.random.default_rng(request.seed)
    weights = sample.row_weights
    # Rounding makes the draws the same when all sampling weights are multiplied by a constant.
    shapes = np.round(sample.totals / weights / design_effect + prior, 9)
    for size in _batch_sizes(request.resamples, len(shapes)):
        yield rng.standard_gamma(shapes, (size, len(shapes))) * weights


def percentile_interval(
    statistic: Callable[[Array], Array], draws: Iterator[Array], request: Request, method: str
) -> Interval:
    values = np.sort(np.concatenate([statistic(batch) for batch in draws]))
    values = values[~np.isnan(values)]
    dropped = request.resamples - len(values)
    if dropped:
        method += f" ({counted(dropped, 'undefined resample')} left out)"
    # Order statistics, not interpolation, so that infinite ratios stay infinite.
    rank = max(int(request.tail * (len(values) + 1)) - 1, 0)
    low, high = (values[rank], values[-1 - rank]) if len(values) else (nan, nan)
    return replace(request.answer(low, high, method), dropped=dropped)
