"""A ranking pooled into a few bands of scores."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fourfold.blocks import filled
from fourfold.counting.packed_scores import PackedScores
from fourfold.counting.ranking import Ranking
from fourfold.counting.units import sample_of
from fourfold.formulas.arrays import Array
from fourfold.formulas.ranking import Sweep
from fourfold.intervals.sample import Sample


class Bands(NamedTuple):
    sample: Sample
    """Its cells are each band's positives, then each band's negatives."""
    rows: Array
    expected: Array
    """The sum of the scores in each band."""


def banded(ranking: Ranking, band_of: Callable[[Array], Array], bands: int) -> Bands:
    """`band_of` must number the bands in the order of the scores, rising or falling."""

    @np.errstate(invalid="ignore", over="ignore")
    def count(scores: Array, sweep: Sweep) -> Array:
        band, sums = band_of(scores), np.zeros((3, bands))
        starts = _starts(band)
        for line, values in zip(
            sums, (*sweep[:2], scores * (sweep.positives + sweep.negatives)), strict=True
        ):
            line[band[starts]] = np.add.reduceat(values, starts)
        return sums

    with np.errstate(invalid="ignore", over="ignore"):
        sums = np.sum(ranking.map_scores(count), axis=0)
    if isinstance(ranking, PackedScores):
        totals = sums[:2].ravel()
        return Bands(Sample(totals, totals), totals, sums[2])
    scores, rows = ranking.scores, ranking.membership
    band = filled(len(scores), np.min_scalar_type(2 * bands), lambda at: band_of(scores[at]))
    cell = np.append(band, band + bands)
    starts = _starts(cell)
    weights = ranking.weights.map(lambda cells: np.add.reduceat(cells, starts)).sum_by(
        cell[starts], 2 * bands
    )
    if rows is None:
        return Bands(Sample(weights.totals, weights.squares), weights.rows, sums[2])
    cells = filled(len(rows.cell), np.intp, lambda at: cell.take(rows.cell[at]))
    return Bands(sample_of(weights, rows.cluster, cells, rows.weights), weights.rows, sums[2])


def _starts(band: Array) -> Array:
    return np.append(0, np.flatnonzero(band[1:] != band[:-1]) + 1)[: len(band)]


def band_edges(ranking: Ranking, each_class: int, around: float | None = None) -> Array:
    """The lowest score of each band, falling. Bands are finest in each class's tails and `around` a score."""
    counts = ranking.counts
    distinct, sweep = len(counts.scores), counts.sweep
    if distinct <= 2 * each_class:
        return counts.scores
    places = [np.array([distinct - 1])]
    for passed, rows in zip((sweep.tp, sweep.fp), ranking.class_rows, strict=True):
        tail = np.geomspace(0.5 / rows, 0.5, each_class // 4)
        shares = np.concatenate([tail, 1 - tail, np.linspace(0, 1, each_class // 2)])
        reached = passed.searchsorted(np.maximum(shares * (1 - 1e-12), 1e-300) * passed[-1])
        places += [reached - 1, reached]
    if around is not None:
        steps = np.geomspace(1, distinct, each_class // 2).astype(np.intp)
        places.append(np.count_nonzero(counts.scores >= around) - 1 + np.concatenate([-steps, [0], steps]))
    return np.asarray(counts.scores[np.unique(np.concatenate(places).clip(0, distinct - 1))])


def banded_at(ranking: Ranking, edges: Array) -> Bands:
    """Laid out like the ranking's own cells, as if each score had been lowered to its band's edge."""
    return banded(ranking, lambda scores: (-edges).searchsorted(-scores), len(edges))
