"""The spread of a statistic of a ranking with weights or clusters. A long gradient is never held whole."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fourfold.blocks import BLOCK, blocks, in_parallel
from fourfold.counting.score_counts import Effects, ScoreCounts
from fourfold.formulas.arrays import Array
from fourfold.intervals.sample import Powers, Sample, Spread

Slopes = Callable[[slice], tuple[Array, Array]]
"""For a block of the distinct scores: the gradient in the positives' cells, and in the negatives'."""


class RankingSpreads(NamedTuple):
    whole: Spread
    of_rows: Spread
    """As if the rows were not in clusters."""
    effects: Effects

    @classmethod
    def of(cls, counts: ScoreCounts, sample: Sample, gradient: Array) -> "RankingSpreads":
        spread = sample.spread(gradient)
        of_rows = spread if sample.clusters is None else sample.unclustered.spread(gradient)
        return cls(spread, of_rows, counts.effects(gradient.take(counts.typical_cells)))

    @classmethod
    def in_blocks(cls, counts: ScoreCounts, sample: Sample, slopes_at: Slopes) -> "RankingSpreads":
        """The same, where `suits_blocks`."""
        size, clusters = len(counts.scores), sample.clusters
        typical = counts.typical_cells[: len(counts.typical_cells) // 2]
        influence = np.empty(len(clusters.cell) if clusters else 0)

        @np.errstate(all="ignore")
        def of_block(at: slice) -> tuple[Array, Array]:
            slopes = np.stack(slopes_at(at))
            if clusters:
                assert counts.rows_of_blocks is not None
                rows = counts.rows_of_blocks[at.start // BLOCK]
                places = clusters.cell[rows] - at.start
                places -= (places >= size) * (size - slopes.shape[1])
                np.multiply(slopes.take(places), clusters.totals[rows], out=influence[rows])
            sums = sample.power_sums(slopes[0], at.start) + sample.power_sums(slopes[1], size + at.start)
            first, last = typical.searchsorted([at.start, at.stop])
            return sums, slopes[:, typical[first:last] - at.start]

        sums, slopes = zip(*in_parallel(of_block, blocks(size)), strict=True)
        of_rows = Spread.of(*sum(sums, np.zeros(3)))
        whole = clusters.spread(Powers.of(clusters.totals_of(influence))) if clusters else of_rows
        return cls(whole, of_rows, counts.effects(np.concatenate(slopes, axis=1).ravel()))


def suits_blocks(counts: ScoreCounts, sample: Sample) -> bool:
    """With strata, each row's part in the variance depends on all the others'."""
    if len(counts.scores) <= BLOCK or sample.fixed_strata is not None:
        return False
    return sample.clusters is None or counts.rows_of_blocks is not None


def in_cells(scores: int, slopes_at: Slopes) -> Array:
    """The whole gradient."""
    gradient = np.empty((2, scores))

    @np.errstate(all="ignore")
    def fill(at: slice) -> None:
        gradient[0, at], gradient[1, at] = slopes_at(at)

    in_parallel(fill, blocks(scores))
    return gradient.ravel()
