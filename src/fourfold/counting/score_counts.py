"""The positives and negatives at each distinct score, with their weights and clusters."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fourfold.blocks import BLOCK, blocks, filled, gathered, in_parallel, light_passes
from fourfold.counting.encoding import Coded, join
from fourfold.counting.score_order import ScoreOrder
from fourfold.counting.units import has_strata, sample_of, within_group
from fourfold.formulas.arrays import Array
from fourfold.formulas.probabilities import Forecasts
from fourfold.formulas.ranking import Sweep, sweep_at_positives
from fourfold.formulas.tally import FOUR_CELLS
from fourfold.inputs.numbers import Weights
from fourfold.intervals.sample import Powers, Sample
from fourfold.intervals.three_moment import ClusterSizes
from fourfold.intervals.unseen import BandWeights, unseen_weights_by_score

Result = TypeVar("Result")
_BAND_SHARE = 0.002


class ScoredRows(NamedTuple):
    scores: Array
    is_positive: Array
    weights: Weights | None = None
    cluster: Coded | None = None

    def take(self, rows: Array) -> "ScoredRows":
        cluster = self.cluster and self.cluster.take(rows)
        return ScoredRows(
            self.scores[rows], self.is_positive[rows], self.weights and self.weights.take(rows), cluster
        )

    def weights_or_ones(self) -> Weights:
        return self.weights or Weights.of_ones(len(self.scores))

    @classmethod
    def join(cls, parts: Sequence["ScoredRows"]) -> "ScoredRows":
        weighted, clusters = (
            any(part.weights for part in parts),
            [part.cluster for part in parts if part.cluster],
        )
        return cls(
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.is_positive for part in parts]),
            Weights.join([part.weights_or_ones() for part in parts]) if weighted else None,
            join(clusters) if clusters else None,
        )


class Membership(NamedTuple):
    """Each row's cell, cluster and weight. Only data with clusters or strata keeps its rows."""

    cell: Array
    cluster: Coded
    weights: Weights


@dataclass(eq=False)
class ScoreCounts:
    """Of m distinct scores, highest first, cell j holds score j's positives and cell m + j its negatives."""

    scores: Array
    weights: Weights
    membership: Membership | None = None
    edges: tuple[int, ...] | None = None
    """Where sums over the positives are split, if not in blocks. A value's last digits depend on that."""

    @classmethod
    def of(cls, rows: ScoredRows) -> "ScoreCounts":
        order, membership = ScoreOrder(rows.scores, rows.is_positive), None
        if rows.cluster is not None:
            # In this order, every sum by cluster reads the cells in one run.
            index, cell = order.rows_and_cells()
            cluster = rows.cluster._replace(codes=gathered(rows.cluster.codes, index))
            ones = Weights.of_rows(np.broadcast_to(1.0, len(index)))
            weights = rows.weights.take(index) if rows.weights else ones
            membership = Membership(cell, cluster, weights)
        return cls(order.distinct(rows.scores), order.sums(rows.weights), membership)

    @property
    def counts(self) -> "ScoreCounts":
        return self

    def within_group(self) -> "ScoreCounts":
        rows = self.membership
        if rows is None or not has_strata(rows.cluster):
            return self
        return replace(self, membership=rows._replace(cluster=within_group(rows.cluster)))

    @cached_property
    def sweep(self) -> Sweep:
        positives, negatives = self.weights.totals.reshape(2, -1)
        tp, fp = light_passes(lambda side: side.cumsum(), [positives, negatives], len(self.scores))
        return Sweep(positives, negatives, tp, fp, tp[-1], fp[-1])

    @cached_property
    def in_bands(self) -> tuple["ScoreCounts", Array]:
        """With their sizes. Each is a small share of the scores above it, so the top ones stay apart."""
        size = len(self.scores)
        steps = np.arange(np.log(size) / _BAND_SHARE)
        starts = np.unique(np.exp(_BAND_SHARE * steps).astype(np.intp) - 1)
        weights = self.weights.map(lambda cells: np.add.reduceat(cells, np.append(starts, starts + size)))
        return ScoreCounts(self.scores[starts], weights), np.diff(starts, append=size)

    @cached_property
    def sample(self) -> Sample:
        rows = self.membership
        if rows is None:
            return Sample(self.weights.totals, self.weights.squares)
        return sample_of(self.weights, rows.cluster, rows.cell, rows.weights)

    @cached_property
    def sample_by_class(self) -> Sample:
        """With the size of each class held fixed."""
        return replace(self.sample, strata=np.arange(2, dtype=np.uint8).repeat(len(self.scores)))

    @cached_property
    def in_class(self) -> tuple[Array, Array]:
        """A mark on the cells of the positives, and one on those of the negatives."""
        is_positive = np.array([True, False]).repeat(len(self.scores))
        return is_positive, ~is_positive

    @cached_property
    def class_sizes(self) -> tuple[float, float]:
        """Kish's effective numbers of positives and negatives, or of their clusters."""
        if self.sample.clusters is None:
            return self._class_sizes_in_rows
        return self._cluster_powers[0].kish_size, self._cluster_powers[1].kish_size

    @cached_property
    def _class_sizes_in_rows(self) -> tuple[float, float]:
        totals, squares = (
            each.reshape(2, -1).sum(axis=1) for each in (self.sample.totals, self.sample.squares)
        )
        return Powers(totals[0], squares[0]).kish_size, Powers(totals[1], squares[1]).kish_size

    @cached_property
    def _cluster_powers(self) -> list[Powers]:
        assert self.sample.clusters is not None
        return [self.sample.clusters.powers(marked) for marked in self.in_class]

    @cached_property
    def in_scarcer_class(self) -> Array:
        """It sets the uncertainty, and may lie in very few of the clusters."""
        return self.in_class[self.class_sizes[1] < self.class_sizes[0]]

    @cached_property
    def cluster_sizes(self) -> ClusterSizes:
        """Of the scarcer class."""
        side = self.class_sizes[1] < self.class_sizes[0]
        return ClusterSizes.of_powers(self._cluster_powers[side], self._class_sizes_in_rows[side])

    @cached_property
    def unseen_weights(self) -> BandWeights:
        return unseen_weights_by_score(self.sample, self.weights.rows)

    @cached_property
    def typical_cells(self) -> Array:
        """Effects change smoothly along the scores, so in a long ranking a band's middle stands for it."""
        if len(self.scores) <= BLOCK:
            return np.arange(2 * len(self.scores))
        sizes = np.tile(self.in_bands[1], 2)
        return np.asarray(sizes.cumsum() - (sizes + 1) // 2)

    def effects(self, slopes: Array) -> "Effects":
        """From a gradient in the `typical_cells`."""
        if len(self.scores) <= BLOCK:
            weights = self.unseen_weights.of_cells
            return Effects(self, slopes * weights, weights)
        (bands, sizes), weights = self.in_bands, self.unseen_weights.at(self.typical_cells)
        return Effects(bands, slopes * weights, weights, np.tile(sizes, 2))

    @cached_property
    def rows_of_blocks(self) -> list[slice] | None:
        """Where `membership` has each block of the scores. None if its rows are in another order."""
        assert self.membership is not None
        cell, size = self.membership.cell, len(self.scores)

        def scores_of(at: slice) -> Array:
            own = cell[at.start : at.stop + 1]
            return np.asarray(own - (own >= size) * size)

        if any(in_parallel(lambda at: np.diff(scores_of(at)).min(initial=0) < 0, blocks(len(cell)))):
            return None
        starts = [bisect_left(cell, at.start, key=lambda own: own % size) for at in blocks(size)]
        return [slice(*ends) for ends in pairwise([*starts, len(cell)])]

    def map_sweeps(self, work: Callable[[Sweep], Result]) -> list[Result]:
        return self.map_scores(lambda _, sweep: work(sweep))

    def map_positives(self, work: Callable[[Sweep], Result]) -> list[Result]:
        """Like `map_sweeps`, but it may pass over the scores that no positive has."""
        parts = self._sweeps_at_positives()
        if len(parts) == 1:
            return [work(parts[0])]
        tp = list(accumulate((part.all_positives for part in parts), initial=0.0))
        fp = list(accumulate((part.all_negatives for part in parts), initial=0.0))

        def placed(number: int) -> Result:
            part = parts[number]
            return work(Sweep(*part[:2], part.tp + tp[number], part.fp + fp[number], tp[-1], fp[-1]))

        return light_passes(placed, range(len(parts)), BLOCK * len(parts))

    def _sweeps_at_positives(self) -> list[Sweep]:
        """Of each stretch on its own."""
        cells = self.weights.totals.reshape(2, -1)
        parts = [slice(*ends) for ends in pairwise(self.edges)] if self.edges else blocks(len(self.scores))
        return in_parallel(lambda at: sweep_at_positives(*cells[:, at]), parts)

    def map_forecasts(self, work: Callable[[Forecasts], Result]) -> list[Result]:
        """Like `map_scores`, without the running sums."""
        forecasts = Forecasts.of_cells(self.scores, self.weights.totals)
        return in_parallel(lambda at: work(forecasts.stretch(at)), blocks(len(self.scores)))

    def map_scores(self, work: Callable[[Array, Sweep], Result]) -> list[Result]:
        """`work` on each stretch of the distinct scores and of the sweep."""
        sweep = self.sweep
        return in_parallel(lambda at: work(self.scores[at], sweep.stretch(at)), blocks(len(self.scores)))

    @cached_property
    def class_rows(self) -> tuple[int, int]:
        positives, negatives = self.weights.rows.reshape(2, -1).sum(axis=1)
        return int(positives), int(negatives)

    def score_range(self) -> tuple[float, float]:
        return float(self.scores[-1]), float(self.scores[0])

    def split_at(self, threshold: float) -> tuple[Array, Array, Weights, Coded | None]:
        """Rows of (is positive, is flagged, weights, cluster) that add up to the table at a threshold."""
        is_flagged = self.scores >= threshold
        if self.membership is not None:
            cell, cluster, weights = self.membership
            return cell < len(self.scores), gathered(np.tile(is_flagged, 2), cell), weights, cluster
        flagged = int(np.count_nonzero(is_flagged))

        def four_sums(cells: Array) -> Array:
            return np.array(
                [part.sum() for side in cells.reshape(2, -1) for part in np.split(side, [flagged])]
            )[::-1]

        return *FOUR_CELLS, self.weights.map(four_sums), None

    def rows(self) -> ScoredRows:
        if self.membership is None:
            cell, cluster = self.weights.rows.nonzero()[0], None
            weights = self.weights.take(cell)
        else:
            cell, cluster, weights = self.membership
        distinct = len(self.scores)
        scores = filled(len(cell), float, lambda at: self.scores.take(cell[at], mode="wrap"))
        return ScoredRows(scores, cell < distinct, weights, cluster)


class Effects(NamedTuple):
    """How far one more row in each cell of `counts` would move a statistic, and what it would weigh."""

    counts: ScoreCounts
    values: Array
    weights: Array
    cells: Array | None = None
    """How many cells of the whole ranking each stands for, if not one."""


class OrderedRows(ScoreCounts):
    """Weighted rows in the order of their scores. The sums at each score wait until something needs them."""

    def __init__(self, rows: ScoredRows) -> None:
        order = ScoreOrder(rows.scores, rows.is_positive)
        # The scores may be the caller's array, which can change.
        self._rows: tuple[ScoreOrder, Array, Weights] | None
        self._rows, self.edges = (order, rows.scores.copy(), rows.weights_or_ones()), order.edges

    def __getattr__(self, name: str) -> Any:
        if name not in ("scores", "weights"):
            raise AttributeError(name)
        if (waiting := self._rows) is not None:
            order, scores, weights = waiting
            self.scores, self.weights = order.distinct(scores), order.sums(weights)
            self._rows = None
        return vars(self)[name]

    def _sweeps_at_positives(self) -> list[Sweep]:
        if (waiting := self._rows) is None:
            return super()._sweeps_at_positives()
        return waiting[0].sweeps_at_positives(waiting[2].totals)


def sweep_of(cells: Array) -> Sweep:
    distinct = cells.shape[-1] // 2
    return Sweep.of(cells[..., :distinct], cells[..., distinct:])
