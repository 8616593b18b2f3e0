"""Rank unweighted scores with one sort of plain integers.

NumPy sorts values several times faster than it finds their order, so each row becomes one integer:
the score's bits, shifted up, with the class in the lowest bit. The shift drops the sign, so scores
below zero are kept apart, after the others. Rising keys are falling scores. Nothing is rounded.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import accumulate, pairwise
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fourfold.blocks import BLOCK, blocks, in_parallel, light_passes, sort_in_place
from fourfold.counting.score_counts import ScoreCounts, ScoredRows
from fourfold.counting.score_order import classes_of
from fourfold.formulas.arrays import Array
from fourfold.formulas.probabilities import Forecasts
from fourfold.formulas.ranking import Sweep
from fourfold.formulas.tally import FOUR_CELLS
from fourfold.inputs.numbers import Weights

Result = TypeVar("Result")
_KEY_TYPES: dict[int, np.dtype[Any]] = {4: np.dtype(np.uint32), 8: np.dtype(np.uint64)}
_COUNTING = np.arange(2.0 * BLOCK + 1)
_ONES, _ZEROS = np.ones(2 * BLOCK), np.zeros(2 * BLOCK)


def _pack(scores: Array, is_positive: Array, below_zero: bool, keys: Array) -> None:
    bits = scores.view(keys.dtype)
    if not below_zero:
        bits = np.invert(bits, out=keys)
    np.add(bits, bits, out=keys)
    keys |= is_positive


def _unpack(keys: Array, below_zero: bool) -> Array:
    bits = keys >> 1
    # One step inverts the bits again, or sets the sign.
    sign = 1 << 8 * keys.itemsize - 1
    bits ^= sign if below_zero else sign - 1
    return bits.view(f"f{keys.itemsize}")


class _Stretch(NamedTuple):
    """Sorted keys that split no tie: about a block of them, or a single score however frequent."""

    keys: Array
    below_zero: bool
    positives_before: int = 0
    negatives_before: int = 0

    def cells(self) -> tuple[Array, Array, Array, Array]:
        """For each distinct score: a key, its positives, its negatives, and the rows down to it."""
        keys = self.keys
        if len(keys) > 2 * BLOCK:
            positives, rows = np.array([[_count_positives(keys)], [len(keys)]], dtype=float)
            return keys[:1], positives, rows - positives, rows
        positives, flagged = classes_of(keys).astype(float), _COUNTING[1 : len(keys) + 1]
        changes = (keys[1:] ^ keys[:-1]) > 1
        if np.count_nonzero(changes) == len(changes):
            return keys, positives, 1.0 - positives, flagged
        ends = np.append(changes, True).nonzero()[0]
        positives, flagged = _rises(_running(positives)[ends]), flagged[ends]
        return keys[ends], positives, _rises(flagged) - positives, flagged

    def forecasts(self) -> Forecasts:
        keys, positives, negatives, _ = self.cells()
        return Forecasts(_unpack(keys, self.below_zero).astype(float, copy=False), positives, negatives)

    def sweep(self, all_positives: int, all_negatives: int) -> tuple[Array, Sweep]:
        """A key for each distinct score, and the sweep down them."""
        keys, positives, negatives, flagged = self.cells()
        tp = _running(positives)
        return keys, self._placed(positives, negatives, tp, flagged - tp, all_positives, all_negatives)

    def sweep_at_positives(self, all_positives: int, all_negatives: int) -> Sweep:
        """Only the places of the positives are read: the rows above each tell the rest."""
        keys = self.keys
        if len(keys) > 2 * BLOCK:
            return self.sweep(all_positives, all_negatives)[1]
        at = classes_of(keys).nonzero()[0]
        found, changes = len(at), keys[1:] ^ keys[:-1]
        if not found or not len(changes) or changes[changes.argmin()] > 1:
            positives, negatives, tp = _ONES[:found], _ZEROS[:found], _COUNTING[1 : found + 1]
            fp = at - _COUNTING[:found]
        else:
            positives, negatives, tp, fp = _with_ties(keys, at)
        return self._placed(positives, negatives, tp, fp, all_positives, all_negatives)

    def _placed(self, positives: Array, negatives: Array, tp: Array, fp: Array, *class_rows: int) -> Sweep:
        if self.positives_before or self.negatives_before:
            tp, fp = tp + self.positives_before, fp + self.negatives_before
        return Sweep(positives, negatives, tp, fp, float(class_rows[0]), float(class_rows[1]))


def _with_ties(keys: Array, at: Array) -> tuple[Array, Array, Array, Array]:
    """The columns of a sweep, from the places of the positives. At one score the negatives come first."""
    own, is_last = keys.take(at), np.empty(len(at), bool)
    np.not_equal(own[1:], own[:-1], out=is_last[:-1])
    is_last[-1] = True
    last = is_last.nonzero()[0]
    found, negative_keys, fp = last + 1, own.take(last) - 1, at.take(last) - last
    positives = _rises(found)
    rows_above = fp + (found - positives)
    mixed = (keys.take(rows_above - 1) == negative_keys).nonzero()[0]
    negatives = np.zeros(len(last))
    negatives[mixed] = rows_above[mixed] - keys.searchsorted(negative_keys[mixed])
    return positives.astype(float), negatives, found.astype(float), fp.astype(float)


def _running(rows: Array) -> Array:
    """Running sums are several times quicker in integers."""
    whole = rows.astype(np.int64)
    return np.add.accumulate(whole, out=whole).astype(float)


def _rises(running: Array) -> Array:
    rises = running.copy()
    rises[1:] -= running[:-1]
    return rises


def _count_positives(keys: Array) -> int:
    return int(np.count_nonzero(classes_of(keys)))


def _cut_between_ties(keys: Array) -> list[Array]:
    if len(keys) <= BLOCK:
        return [keys]
    marks = keys[BLOCK::BLOCK]
    starts, ends = keys.searchsorted(marks >> 1 << 1), keys.searchsorted(marks | 1, side="right")
    edges = sorted({0, *starts.tolist(), *ends[ends - starts > BLOCK].tolist(), len(keys)})
    return [keys[start:end] for start, end in pairwise(edges)]


class PackedScores:
    def __init__(self, scores: Array, is_positive: Array, any_below_zero: bool) -> None:
        positives = int(np.count_nonzero(is_positive))
        self.class_rows = positives, len(scores) - positives
        self._sides = _pack_by_sign(scores, is_positive, any_below_zero)
        self._sorted: list[_Stretch] = []
        # The sort is in place, so nothing may read the keys while it runs.
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedScores, (*self.rows()[:2], self._sides[-1].below_zero)

    def sort(self) -> list[_Stretch]:
        """It waits until something needs the order, which a mean over rows does not."""
        with self._lock:
            if not self._sorted:
                for side in self._sides:
                    sort_in_place(side.keys)
                self._sorted = _stretches_of(self._sides)
        return self._sorted

    def map_rows(self, work: Callable[[Array, Array], Result]) -> list[Result]:
        """`work` on the scores and the classes of each block of rows, in no particular order."""
        parts = [(side.keys[at], side.below_zero) for side in self._sides for at in blocks(len(side.keys))]
        with self._lock:
            return light_passes(
                lambda part: work(_unpack(*part), classes_of(part[0])), parts, sum(self.class_rows)
            )

    def map_positives(self, work: Callable[[Sweep], Result]) -> list[Result]:
        """Like `map_sweeps`, but it may pass over the scores that no positive has."""
        sizes = self.class_rows
        return light_passes(lambda stretch: work(stretch.sweep_at_positives(*sizes)), self.sort(), sum(sizes))

    def map_sweeps(self, work: Callable[[Sweep], Result]) -> list[Result]:
        """`work` on each stretch of the sweep in turn, so that the whole is never held."""
        return in_parallel(lambda stretch: work(stretch.sweep(*self.class_rows)[1]), self.sort())

    def map_scores(self, work: Callable[[Array, Sweep], Result]) -> list[Result]:
        """Like `map_sweeps`, with each stretch's distinct scores."""

        def scored(stretch: _Stretch) -> Result:
            keys, sweep = stretch.sweep(*self.class_rows)
            return work(_unpack(keys, stretch.below_zero).astype(float, copy=False), sweep)

        return in_parallel(scored, self.sort())

    def map_forecasts(self, work: Callable[[Forecasts], Result]) -> list[Result]:
        """Like `map_scores`, without the running sums."""
        return in_parallel(lambda stretch: work(stretch.forecasts()), self.sort())

    @cached_property
    def counts(self) -> ScoreCounts:
        parts = self.map_forecasts(lambda forecasts: forecasts)
        scores, positives, negatives = zip(*parts, strict=True)
        return ScoreCounts(
            np.concatenate(scores, dtype=float), Weights.of_rows(np.concatenate(positives + negatives))
        )

    def score_range(self) -> tuple[float, float]:
        first, last = self._sides[0], self._sides[-1]
        with self._lock:
            ends = (-1, 0) if self._sorted else (last.keys.argmax(), first.keys.argmin())
            return _score_at(last, ends[0]), _score_at(first, ends[1])

    def split_at(self, threshold: float) -> tuple[Array, Array, Weights, None]:
        stretches = self.sort()
        stretch = next((each for each in stretches if _score_at(each, -1) < threshold), stretches[-1])
        keys, sweep = stretch.sweep(*self.class_rows)
        flagged = np.count_nonzero(_unpack(keys, stretch.below_zero) >= np.float64(threshold))
        tp = sweep.tp[flagged - 1] if flagged else stretch.positives_before
        fp = sweep.fp[flagged - 1] if flagged else stretch.negatives_before
        cells = np.array([sweep.all_negatives - fp, fp, sweep.all_positives - tp, tp], dtype=float)
        return *FOUR_CELLS, Weights.of_rows(cells), None

    def rows(self) -> ScoredRows:
        """Highest score first."""
        scores = [_unpack(stretch.keys, stretch.below_zero) for stretch in self.sort()]
        classes = [classes_of(stretch.keys) for stretch in self.sort()]
        return ScoredRows(np.concatenate(scores), np.concatenate(classes))


def _score_at(stretch: _Stretch, place: Any) -> float:
    return float(_unpack(stretch.keys[place, None], stretch.below_zero)[0])


def _stretches_of(sides: list[_Stretch]) -> list[_Stretch]:
    if len(sides) == 1 and len(sides[0].keys) <= BLOCK:
        return sides
    parts = [(part, side.below_zero) for side in sides for part in _cut_between_ties(side.keys)]
    counts = light_passes(lambda part: _count_positives(part[0]), parts[:-1], BLOCK * len(parts))
    found, passed = accumulate(counts, initial=0), accumulate((len(part) for part, _ in parts), initial=0)
    return [
        _Stretch(*part, positives, rows - positives)
        for part, positives, rows in zip(parts, found, passed, strict=False)
    ]


def _pack_by_sign(scores: Array, is_positive: Array, any_below_zero: bool) -> list[_Stretch]:
    """The keys of the scores of 0 or more, then those of the scores below. Neither is sorted, or empty."""
    keys = np.empty(len(scores), _KEY_TYPES[scores.itemsize])
    if len(scores) <= BLOCK and not any_below_zero:
        _pack(scores, is_positive, False, keys)
        return [_Stretch(keys, False)]
    parts = blocks(len(scores))
    below = [0] * len(parts)
    if any_below_zero:
        below = light_passes(lambda block: int(np.count_nonzero(scores[block] < 0)), parts, len(scores))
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

    light_passes(pack, range(len(parts)), len(scores))
    sides = _Stretch(keys[:boundary], False), _Stretch(keys[boundary:], True)
    return [side for side in sides if len(side.keys)]
