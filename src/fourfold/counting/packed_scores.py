"""Rank unweighted scores with one sort of plain integers.

NumPy sorts values several times faster than it finds their order, so each row becomes one integer:
the score's bits, shifted up, with the class in the lowest bit. Rising keys are falling scores.
Nothing is rounded.

The shift drops the sign. Where that is needed, the scores are first scaled by a power of two to lie under 2,
which frees the highest bit of their exponent instead.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np

from fourfold.blocks import BLOCK, blocks, filled, in_parallel, light_passes, sort_in_place
from fourfold.counting.score_counts import ScoreCounts, ScoredRows
from fourfold.counting.score_order import classes_of
from fourfold.formulas.arrays import Array
from fourfold.formulas.probabilities import Forecasts
from fourfold.formulas.ranking import Sweep
from fourfold.formulas.tally import FOUR_CELLS
from fourfold.inputs.numbers import Weights

Result = TypeVar("Result")
_Cells = tuple[Array, Array, Array, Array]
"""For each distinct score: a key, its positives, its negatives, and the rows down to it."""
_COUNTING = np.arange(2.0 * BLOCK + 1)
_ONES, _ZEROS = np.ones(2 * BLOCK), np.zeros(2 * BLOCK)
_TWO = np.array(2, np.int8)


class _Format(NamedTuple):
    """Of the keys of one float type."""

    key: np.dtype[Any]
    signed_key: np.dtype[Any]
    score: np.dtype[Any]
    sign_bit: int
    largest: float
    """Scores of both signs must lie under twice this."""


_FORMATS = {
    4: _Format(np.dtype(np.uint32), np.dtype(np.int32), np.dtype(np.float32), 1 << 31, 2.0**64),
    8: _Format(np.dtype(np.uint64), np.dtype(np.int64), np.dtype(np.float64), 1 << 63, 2.0**512),
}


def _pack(scores: Array, is_positive: Array, keys: Array) -> bool:
    # Twice the inverse of the bits, plus the class. An operation on mixed types would take twice as long.
    bits = scores.view(keys.dtype)
    keys[:] = is_positive.view(np.int8) - _TWO
    keys -= bits
    keys -= bits
    return True


@np.errstate(under="raise")
def _pack_signed(scores: Array, is_positive: Array, keys: Array) -> bool:
    """False if some score is too large or too small to be scaled exactly."""
    form = _FORMATS[keys.itemsize]
    if not -form.largest < scores[scores.argmin()] <= scores[scores.argmax()] < form.largest:
        return False
    try:
        bits = np.multiply(scores, -1 / form.largest, keys.view(form.score)).view(form.signed_key)
    except FloatingPointError:
        return False
    # As whole numbers with the sign of the floats, so that -0.0 is 0.
    below_zero = bits >> 8 * keys.itemsize - 1
    bits += bits
    bits ^= below_zero
    bits -= below_zero
    keys ^= form.sign_bit
    keys |= is_positive
    return True


def _unpack(keys: Array, signed: bool) -> Array:
    form, bits = _FORMATS[keys.itemsize], keys >> 1
    if not signed:
        bits ^= form.sign_bit - 1
        return bits.view(form.score)
    whole = form.sign_bit // 2 - bits.view(form.signed_key)
    return np.asarray(np.copysign(abs(whole).view(form.score) * form.largest, whole.view(form.score)))


@dataclass(eq=False, slots=True)
class _KeyStretch:
    """Sorted keys that split no tie: about a block of them, or a single score however frequent."""

    keys: Array
    positives_before: int = 0
    negatives_before: int = 0
    _has_ties: bool | None = None
    _few_cells: _Cells | None = None
    """They are kept where they are far fewer than the keys."""

    def has_ties(self) -> bool:
        if self._has_ties is None:
            keys = self.keys
            changes = keys[:0] if len(keys) > 2 * BLOCK else keys[1:] ^ keys[:-1]
            has_ties = not len(changes) or changes.item(changes.argmin()) < 2
            if has_ties and np.count_nonzero(is_last := changes > 1) < 200 + len(keys) // 32:
                self._few_cells = _cells_by_search(keys, is_last.nonzero()[0])
            self._has_ties = has_ties
        return self._has_ties

    def cells(self) -> _Cells:
        keys, has_ties = self.keys, self.has_ties()
        if self._few_cells:
            return self._few_cells
        positives, flagged = classes_of(keys).astype(float), _COUNTING[1 : len(keys) + 1]
        if not has_ties:
            return keys, positives, 1.0 - positives, flagged
        ends = np.append((keys[1:] ^ keys[:-1]) > 1, True).nonzero()[0]
        positives, flagged = _rises(_running(positives)[ends]), flagged[ends]
        return keys[ends], positives, _rises(flagged) - positives, flagged

    def sweep(self, all_positives: int, all_negatives: int) -> tuple[Array, Sweep]:
        """A key for each distinct score, and the sweep down them."""
        keys, positives, negatives, flagged = self.cells()
        tp = _running(positives)
        return keys, self._placed(positives, negatives, tp, flagged - tp, all_positives, all_negatives)

    def sweep_at_positives(self, all_positives: int, all_negatives: int) -> Sweep:
        """Only the places of the positives are read: the rows above each tell the rest."""
        keys, has_ties = self.keys, self.has_ties()
        if self._few_cells:
            return self.sweep(all_positives, all_negatives)[1]
        at = classes_of(keys).nonzero()[0]
        if not (found := len(at)) or not has_ties:
            positives, negatives, tp = _ONES[:found], _ZEROS[:found], _COUNTING[1 : found + 1]
            fp = at - _COUNTING[:found]
        else:
            positives, negatives, tp, fp = _with_ties(keys, at)
        return self._placed(positives, negatives, tp, fp, all_positives, all_negatives)

    def _placed(self, positives: Array, negatives: Array, tp: Array, fp: Array, *class_rows: int) -> Sweep:
        if self.positives_before or self.negatives_before:
            tp, fp = tp + self.positives_before, fp + self.negatives_before
        return Sweep(positives, negatives, tp, fp, float(class_rows[0]), float(class_rows[1]))


def _cells_by_search(keys: Array, ends: Array) -> _Cells:
    """`ends` has the last row of each score but the lowest. At one score the negatives come first."""
    ends = np.concatenate((ends, (len(keys) - 1,)))
    own, flagged = keys.take(ends), ends + 1.0
    positives = flagged - keys.searchsorted(own | 1)
    return own, positives, _rises(flagged) - positives, flagged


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
    """Long running sums are several times quicker in integers."""
    if len(rows) < 400:
        return np.add.accumulate(rows)
    whole = rows.astype(np.int64)
    return np.add.accumulate(whole, out=whole).astype(float)


def _rises(running: Array) -> Array:
    rises = running.copy()
    rises[1:] -= running[:-1]
    return rises


def _count_positives(keys: Array) -> int:
    return int(np.count_nonzero(classes_of(keys)))


def _cut_between_ties(keys: Array) -> list[Array]:
    marks = keys[BLOCK::BLOCK]
    starts, ends = keys.searchsorted(marks >> 1 << 1), keys.searchsorted(marks | 1, side="right")
    edges = sorted({0, *starts.tolist(), *ends[ends - starts > BLOCK].tolist(), len(keys)})
    return [keys[start:end] for start, end in pairwise(edges)]


class PackedScores:
    def __init__(self, keys: Array, signed: bool, positives: int) -> None:
        self._keys, self._signed, self.class_rows = keys, signed, (positives, len(keys) - positives)
        self._sorted: list[_KeyStretch] = []
        # The sort is in place, so nothing may read the keys while it runs.
        self._lock = Lock()

    @classmethod
    def of(cls, scores: Array, is_positive: Array, signed: bool) -> "PackedScores | None":
        """None if scores of both signs span too much to be packed, as infinite ones do."""
        rows, pack = len(scores), _pack_signed if signed else _pack
        keys = np.empty(rows, _FORMATS[scores.itemsize].key)
        if rows <= BLOCK:
            fits = pack(scores, is_positive, keys)
        else:
            fits = all(
                light_passes(lambda at: pack(scores[at], is_positive[at], keys[at]), blocks(rows), rows)
            )
        return cls(keys, signed, int(np.count_nonzero(is_positive))) if fits else None

    def __reduce__(self) -> tuple[Any, ...]:
        self.sort()
        return PackedScores, (self._keys, self._signed, self.class_rows[0])

    def sort(self) -> list[_KeyStretch]:
        """It waits until something needs the order, which a mean over rows does not."""
        if not self._sorted:
            with self._lock:
                if not self._sorted:
                    sort_in_place(self._keys)
                    self._sorted = _stretches_of(self._keys)
        return self._sorted

    def _scores(self, keys: Array) -> Array:
        return _unpack(keys, self._signed).astype(float, copy=False)

    def map_rows(self, work: Callable[[Array, Array], Result]) -> list[Result]:
        """`work` on the scores and the classes of each block of rows, in no particular order."""
        parts = [self._keys[at] for at in blocks(len(self._keys))]
        with self._lock:
            return light_passes(
                lambda keys: work(_unpack(keys, self._signed), classes_of(keys)), parts, len(self._keys)
            )

    def map_positives(self, work: Callable[[Sweep], Result]) -> list[Result]:
        """Like `map_sweeps`, but it may pass over the scores that no positive has."""
        sizes = self.class_rows
        return light_passes(
            lambda stretch: work(stretch.sweep_at_positives(*sizes)), self.sort(), len(self._keys)
        )

    def map_sweeps(self, work: Callable[[Sweep], Result]) -> list[Result]:
        """`work` on each stretch of the sweep in turn, so that the whole is never held."""
        return in_parallel(lambda stretch: work(stretch.sweep(*self.class_rows)[1]), self.sort())

    def map_scores(self, work: Callable[[Array, Sweep], Result]) -> list[Result]:
        """Like `map_sweeps`, with each stretch's distinct scores."""

        def scored(stretch: _KeyStretch) -> Result:
            keys, sweep = stretch.sweep(*self.class_rows)
            return work(self._scores(keys), sweep)

        return in_parallel(scored, self.sort())

    def map_forecasts(self, work: Callable[[Forecasts], Result]) -> list[Result]:
        """Like `map_scores`, without the running sums."""

        def scored(stretch: _KeyStretch) -> Result:
            keys, positives, negatives, _ = stretch.cells()
            return work(Forecasts(self._scores(keys), positives, negatives))

        return in_parallel(scored, self.sort())

    @cached_property
    def counts(self) -> ScoreCounts:
        parts = self.map_forecasts(lambda forecasts: forecasts)
        scores, positives, negatives = zip(*parts, strict=True)
        return ScoreCounts(
            np.concatenate(scores, dtype=float), Weights.of_rows(np.concatenate(positives + negatives))
        )

    def score_range(self) -> tuple[float, float]:
        keys = self._keys
        with self._lock:
            if not self._sorted:
                parts = [keys[at] for at in blocks(len(keys))]
                keys = np.sort(
                    light_passes(lambda part: (part.min(), part.max()), parts, len(keys)), axis=None
                )
            lowest, highest = self._scores(keys[[-1, 0]])
        return float(lowest), float(highest)

    def split_at(self, threshold: float) -> tuple[Array, Array, Weights, None]:
        stretches, (positives, negatives) = self.sort(), self.class_rows

        def is_under(key: Array) -> bool:
            return bool(self._scores(key)[0] < threshold)

        stretch = stretches[bisect_left(stretches[:-1], True, key=lambda each: is_under(each.keys[-1:]))]
        flagged = stretch.keys
        # A stretch of one score may hold most of the rows.
        if is_under(flagged[:1]):
            flagged = flagged[:0]
        elif is_under(flagged[-1:]):
            flagged = flagged[: np.count_nonzero(self._scores(flagged) >= threshold)]
        found = _count_positives(flagged)
        tp, fp = stretch.positives_before + found, stretch.negatives_before + len(flagged) - found
        cells = np.array([negatives - fp, fp, positives - tp, tp], dtype=float)
        return *FOUR_CELLS, Weights.of_rows(cells), None

    def rows(self) -> ScoredRows:
        """Highest score first."""
        self.sort()
        keys, kind = self._keys, _FORMATS[self._keys.itemsize].score
        return ScoredRows(
            filled(len(keys), kind, lambda at: _unpack(keys[at], self._signed)), classes_of(keys)
        )


def _stretches_of(keys: Array) -> list[_KeyStretch]:
    if len(keys) <= BLOCK:
        return [_KeyStretch(keys)]
    parts = _cut_between_ties(keys)
    counts = light_passes(_count_positives, parts[:-1], len(keys))
    found, passed = accumulate(counts, initial=0), accumulate(map(len, parts), initial=0)
    return [
        _KeyStretch(part, positives, rows - positives)
        for part, positives, rows in zip(parts, found, passed, strict=False)
    ]
