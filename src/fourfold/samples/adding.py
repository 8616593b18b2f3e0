"""`+` for batches. A sum keeps a short list of them, and merges it when it is first read.

Merging at every `+` would pass over all earlier rows each time, which is quadratic.
"""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar, cast

from fourfold.errors import InputError, warn
from fourfold.samples.base import BaseSample
from fourfold.samples.repeats import are_the_same_cases

Batch = TypeVar("Batch", bound=BaseSample)

Part = TypeVar("Part")
_TIER = 64
"""This many batches of one tier are merged into one of the next."""
_SPARE_CELLS = 1 << 22
"""Waiting batches may hold this many cells, or three times as many as the first if that is more."""
_FEWEST_REPEATS, _FEWEST_ROWS, _FEWEST_OF_A_CLASS = 3, 100, 10
"""With less than these, batches of new cases too often have the same class sizes by chance."""


class _Waiting(NamedTuple):
    batch: Any
    tier: int
    cells_so_far: int


class PendingSum(Generic[Batch]):
    def __init__(self, waiting: tuple[_Waiting, ...]) -> None:
        self.waiting = waiting

    def merged(self) -> Batch:
        return cast(Batch, _merged(self.waiting))


def added(first: Batch | PendingSum[Batch], second: Batch | PendingSum[Batch]) -> Batch | PendingSum[Batch]:
    longer, shorter = (
        each.waiting if isinstance(each, PendingSum) else _appended((), each, 0) for each in (first, second)
    )
    if longer[0].batch.folds or shorter[0].batch.folds:
        raise InputError(
            "Batches with `folds=` do not add up, as they may hold the same cases. Join their rows, and pass "
            "them at once."
        )
    if not longer[0].batch.order_matters and shorter[-1].cells_so_far > longer[-1].cells_so_far:
        longer, shorter = shorter, longer
    # The first of a list speaks for the others, which were checked against it.
    may_wait = longer[0].batch.may_wait_for(shorter[0].batch)
    pattern, other = longer[0].batch.row_pattern, shorter[0].batch.row_pattern
    # The very same object, added again, is multiplied on purpose, as by `count=`.
    if pattern is not other and are_the_same_cases(pattern, other):
        raise InputError(
            "The batches match row for row, as one test set does under several seeds. Counting "
            "each case again would make the intervals too narrow. Give every batch its cases' ids in "
            "`cluster=`, such as `cluster=range(len(truth))` if all hold the same cases."
        )
    if not may_wait:
        both = [each.merged() if isinstance(each, PendingSum) else each for each in (first, second)]
        return both[0].sum_of(both)
    for waiting in shorter:
        longer = _shortened(_appended(longer, waiting.batch, waiting.tier))
    return PendingSum(longer)


def _merged(waiting: tuple[_Waiting, ...]) -> Any:
    batches = [each.batch for each in waiting]
    if _look_like_repeats(batches):
        warn(
            "Every batch has the same number of rows in each class, as one test set has under several seeds. "
            "If they hold the same cases, their sum's intervals are too narrow: give each case's id as "
            "`cluster=`."
        )
    return batches[0] if len(batches) == 1 else batches[0].sum_of(batches)


def _look_like_repeats(batches: Sequence[BaseSample]) -> bool:
    first, *others = batches
    if len(batches) < _FEWEST_REPEATS or first.n < _FEWEST_ROWS or any(each.n != first.n for each in others):
        return False
    rows = first.independent_class_rows()
    is_mixed = sum(each >= _FEWEST_OF_A_CLASS for each in rows) > 1
    return is_mixed and all(each.independent_class_rows() == rows for each in others)


def _shortened(waiting: tuple[_Waiting, ...]) -> tuple[_Waiting, ...]:
    first = waiting[0].cells_so_far
    if waiting[-1].cells_so_far - first > max(3 * first, _SPARE_CELLS):
        return _appended((), _merged(waiting), waiting[0].tier + 1)
    while len(waiting) >= _TIER and waiting[-_TIER].tier <= waiting[-1].tier:
        waiting = _appended(waiting[:-_TIER], _merged(waiting[-_TIER:]), waiting[-1].tier + 1)
    return waiting


def _appended(waiting: tuple[_Waiting, ...], batch: BaseSample, tier: int) -> tuple[_Waiting, ...]:
    return *waiting, _Waiting(batch, tier, batch.cells_held + (waiting[-1].cells_so_far if waiting else 0))


def in_pairs(join: Callable[[Part, Part], Part], parts: Sequence[Part]) -> Part:
    """Join halves of equal length, so that no part is copied more than a few times."""
    middle = len(parts) // 2
    return join(in_pairs(join, parts[:middle]), in_pairs(join, parts[middle:])) if middle else parts[0]
