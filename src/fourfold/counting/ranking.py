"""Scored rows to their ranking, by the quickest route that is exact."""

from collections.abc import Sequence

import numpy as np

from fourfold.blocks import BLOCK, blocks, in_parallel, light_passes
from fourfold.counting.encoding import Coded
from fourfold.counting.packed_scores import PackedScores
from fourfold.counting.score_counts import OrderedRows, ScoreCounts, ScoredRows
from fourfold.formulas.arrays import Array
from fourfold.inputs.numbers import Weights

Ranking = PackedScores | ScoreCounts


def lowest_score(scores: Array) -> float:
    """NaN if any score is missing."""
    if len(scores) <= BLOCK:
        return scores.item(scores.argmin()) if len(scores) else 0.0
    parts = blocks(len(scores), 4 * BLOCK)
    return float(np.min(light_passes(lambda block: scores[block].min(), parts, len(scores))))


def rank(rows: ScoredRows, lowest: float, may_wait: bool = False) -> Ranking:
    """`may_wait` leaves the sort of many plain rows until something needs it."""
    if not len(rows.scores):
        # A group or label with no usable row: one score that nobody has, so every metric is 0/0.
        return ScoreCounts(np.full(1, 0.5), Weights.of_rows(np.zeros(2)))
    if rows.cluster is not None:
        return ScoreCounts.of(rows)
    if rows.weights is not None:
        return OrderedRows(rows)
    if (packed := PackedScores.of(rows.scores, rows.is_positive, lowest < 0)) is None:
        return ScoreCounts.of(rows)
    if not may_wait or len(rows.scores) <= BLOCK // 4:
        packed.sort()
    return packed


def merge_rankings(rankings: Sequence[Ranking]) -> Ranking:
    rows = ScoredRows.join([ranking.rows() for ranking in rankings])
    return rank(rows, lowest_score(rows.scores))


def rows_by_value(column: Coded) -> list[int]:
    """How many rows hold each of the column's values."""
    codes, size = column.codes, len(column.values)
    if size <= 2:
        ones = int(np.count_nonzero(codes))
        return [len(codes) - ones, ones][:size]
    if size <= 4 and codes.itemsize == 1:
        later = [int(np.count_nonzero(codes == code)) for code in range(1, size)]
        return [len(codes) - sum(later), *later]
    counts = in_parallel(
        lambda block: np.bincount(codes[block], minlength=size), blocks(len(codes), max(BLOCK, size))
    )
    return list(sum(counts, np.zeros(size, np.intp)).tolist())


def rows_with(column: Coded, codes: Sequence[int]) -> Array:
    """Which rows hold one of these codes."""
    if len(codes) == 1:
        return np.asarray(column.codes == codes[0])
    wanted = np.zeros(len(column.values), dtype=bool)
    wanted[list(codes)] = True
    return wanted[column.codes]
