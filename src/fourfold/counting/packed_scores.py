"""Rank unweighted scores with one sort of plain integers.

NumPy sorts values several times faster than it finds their order, so each row becomes one integer:
the score's bits, shifted up, with the class in the lowest bit. The shift drops the sign, so scores
below zero are kept apart, after the others. Rising keys are falling scores. Nothing is rounded.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fourfold.counting.blocks import BLOCK, blocks, in_parallel, sort_in_place
from fourfold.counting.score_counts import ScoreCounts, ScoredRows
from fourfold.formulas.arrays import Array
from fourfold.formulas.ranking import Sweep
from fourfold.formulas.tally import FOUR_CELLS
from fourfold.inputs.numbers import Weights

Result = TypeVar("Result")
_KEY_TYPES: dict[int, np.dtype[Any]] = {4: np.dtype(np.uint32), 8: np.dtype(np.uint64)}
_COUNTING = np.arange(1.0, 2 * BLOCK + 1)


def _pack(scores: Array, is_positive: Array, below_zero: bool, keys: Array) -> None:
    bits = scores.view(keys.dtype)
    if not below_zero:
        bits = np.invert(bits, out=keys)
    np.add(bits, bits, out=keys)
    keys |= is_positive


def _unpack(keys: Array, below_zero: bool) -> Array:
    sizes = ((keys if below_zero else ~keys) >> 1).view(f"f{keys.itemsize}")
    return -sizes if below_zero else sizes


def _classes(keys: Array) -> Array:
    return keys.astype(np.uint8) & 1


class _Stretch(NamedTuple):
    """Sorted keys that split no tie: about a block of them, or a single score however frequent."""

    keys: Array
    below_zero: bool
    positives_before: int = 0
    negatives_before: int = 0

    def sweep(self, all_positives: int, all_negatives: int) -> tuple[Array, Sweep]:
        """A key for each distinct score, and the sweep down them."""
        keys = self.keys
        if len(keys) > 2 * BLOCK:
            tp = np.array([_count_positives(keys)], dtype=float)
            keys, flagged = keys[:1], np.array([len(keys)], dtype=float)
        else:
            positives = _classes(keys).astype(float)
            tp, flagged = np.add.accumulate(positives), _COUNTING[: len(keys)]
            changes = (keys[1:] ^ keys[:-1]) > 1
            if np.count_nonzero(changes) < len(changes):
                ends = np.append(changes, True).nonzero()[0]
                keys, tp, flagged = keys[ends], tp[ends], flagged[ends]
        fp = flagged - tp
        if len(keys) == len(self.keys):
            negatives = 1.0 - positives
        else:
            positives, negatives = _rises(tp), _rises(fp)
        if self.positives_before or self.negatives_before:
            tp += self.positives_before
            fp += self.negatives_before
        return keys, Sweep(positives, negatives, tp, fp, float(all_positives), float(all_negatives))


def _rises(running: Array) -> Array:
    rises = running.copy()
    rises[1:] -= running[:-1]
    return rises


def _count_positives(keys: Array) -> int:
    return int(np.count_nonzero(_classes(keys)))


def _cut_between_ties(keys: Array) -> list[Array]:
    marks = keys[BLOCK::BLOCK]
    starts, ends = keys.searchsorted(marks >> 1 << 1), keys.searchsorted(marks | 1, side="right")
    edges = np.unique([0, *starts, *ends[ends - starts > BLOCK], len(keys)])
    return [keys[start:end] for start, end in pairwise(edges)]


class PackedScores:
    def __init__(self, scores: Array, is_positive: Array, any_below_zero: bool) -> None:
        rows = len(scores)
        keys = np.empty(rows, _KEY_TYPES[scores.itemsize])
        if rows <= BLOCK and not any_below_zero:
            _pack(scores, is_positive, False, keys)
            keys.sort()
            self._stretches = [_Stretch(keys, False)]
            positives = int(np.count_nonzero(is_positive))
        else:
            sides = _pack_by_sign(scores, is_positive, keys, any_below_zero)
            parts = [(part, sign) for sign, side in sides.items() for part in _cut_between_ties(side)]
            counts = in_parallel(lambda part: _count_positives(part[0]), parts)
            before = zip(
                accumulate(counts, initial=0),
                accumulate((len(part) for part, _ in parts), initial=0),
                strict=True,
            )
            self._stretches = [
                _Stretch(*part, found, passed - found)
                for part, (found, passed) in zip(parts, before, strict=False)
            ]
            positives = sum(counts)
        self.class_rows = positives, rows - positives

    def map_sweeps(self, work: Callable[[Sweep], Result]) -> list[Result]:
        """`work` on each stretch of the sweep in turn, so that the whole is never held."""
        return in_parallel(lambda stretch: work(stretch.sweep(*self.class_rows)[1]), self._stretches)

    def map_scores(self, work: Callable[[Array, Sweep], Result]) -> list[Result]:
        """Like `map_sweeps`, with each stretch's distinct scores."""

        def scored(stretch: _Stretch) -> Result:
            keys, sweep = stretch.sweep(*self.class_rows)
            return work(_unpack(keys, stretch.below_zero).astype(float, copy=False), sweep)

        return in_parallel(scored, self._stretches)

    @cached_property
    def counts(self) -> ScoreCounts:
        parts = self.map_scores(lambda scores, sweep: (scores, sweep.positives, sweep.negatives))
        scores, positives, negatives = zip(*parts, strict=True)
        return ScoreCounts(
            np.concatenate(scores, dtype=float), Weights.of_rows(np.concatenate(positives + negatives))
        )

    def score_range(self) -> tuple[float, float]:
        first, last = self._stretches[0], self._stretches[-1]
        return _lowest(last), float(_unpack(first.keys[:1], first.below_zero)[0])

    def split_at(self, threshold: float) -> tuple[Array, Array, Weights, None]:
        stretch = next(
            (stretch for stretch in self._stretches if _lowest(stretch) < threshold), self._stretches[-1]
        )
        keys, sweep = stretch.sweep(*self.class_rows)
        flagged = np.count_nonzero(_unpack(keys, stretch.below_zero) >= np.float64(threshold))
        tp = sweep.tp[flagged - 1] if flagged else stretch.positives_before
        fp = sweep.fp[flagged - 1] if flagged else stretch.negatives_before
        cells = np.array([sweep.all_negatives - fp, fp, sweep.all_positives - tp, tp], dtype=float)
        return *FOUR_CELLS, Weights.of_rows(cells), None

    def rows(self) -> ScoredRows:
        scores = [_unpack(stretch.keys, stretch.below_zero) for stretch in self._stretches]
        classes = [_classes(stretch.keys) for stretch in self._stretches]
        return ScoredRows(np.concatenate(scores), np.concatenate(classes).view(bool))


def _lowest(stretch: _Stretch) -> float:
    return float(_unpack(stretch.keys[-1:], stretch.below_zero)[0])


def _pack_by_sign(scores: Array, is_positive: Array, keys: Array, any_below_zero: bool) -> dict[bool, Array]:
    """Fill and sort `keys`. Returns its part for scores of 0 or more, then its part for those below."""
    parts = blocks(len(scores))
    below = [0] * len(parts)
    if any_below_zero:
        below = in_parallel(lambda block: int(np.count_nonzero(scores[block] < 0)), parts)
    below_before = list(accumulate(below, initial=0))
    boundary = len(keys) - below_before[-1]

    def pack(number: int) -> None:
        block_scores, classes = scores[parts[number]], is_positive[parts[number]]
        start = parts[number].start - below_before[number]
        if below[number]:
            negative = block_scores < 0
            rows, others = negative.nonzero()[0], (~negative).nonzero()[0]
            _pack(
                block_scores[rows], classes[rows], True, keys[boundary + below_before[number] :][: len(rows)]
            )
            block_scores, classes = block_scores[others], classes[others]
        _pack(block_scores, classes, False, keys[start : start + len(classes)])

    in_parallel(pack, range(len(parts)))
    sides = {False: keys[:boundary], True: keys[boundary:]}
    for side in sides.values():
        sort_in_place(side)
    return sides
