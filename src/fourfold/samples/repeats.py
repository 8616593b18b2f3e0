"""Telling that the same cases come again, which would narrow every interval if they counted as new ones."""

import numpy as np

from fourfold.counting.encoding import Coded
from fourfold.counting.units import has_clusters
from fourfold.formulas.arrays import Array
from fourfold.inputs.numbers import Weights, is_one_row_each

_FEWEST_ROWS = 50
"""With fewer, two of many batches may have the same truth by chance."""
_MOST_ROWS = 2048
"""Of more rows, about this many evenly spaced ones stand for all."""
_LEAST_G = 40
"""The outputs of new cases pass this G statistic about once in 100 million pairs of batches."""


def is_irregular(truth: Array) -> bool:
    """It is neither sorted nor laid out in a pattern, so it does not come twice by design or by chance."""
    runs = np.diff(np.flatnonzero(truth[1:] != truth[:-1]))
    return (len(runs) >= 12 and len(np.unique(runs)) >= 4) or (len(runs) >= 40 and len(np.unique(runs)) == 3)


RowPattern = tuple[Array, Array] | None
"""The truth and the output of evenly spaced rows, in their own order."""


def row_pattern(truth: Array, output: Array, weights: Weights | None, units: Coded | None) -> RowPattern:
    """`truth` may have a line for each label.

    There is no pattern of a few rows, of counts, or of rows that have clusters to identify them.
    """
    if len(output) < _FEWEST_ROWS or (units and has_clusters(units)) or (weights and _are_counts(weights)):
        return None
    if len(output) >= _MOST_ROWS:
        step = 1 + len(output) // _MOST_ROWS
        truth, output = truth[..., ::step], output[::step]
    return truth.copy(), output.copy()


def _are_counts(weights: Weights) -> bool:
    return not is_one_row_each(weights) and bool(weights.rows.max() > 1)


def are_the_same_cases(pattern: RowPattern, other: RowPattern) -> bool:
    """The truth comes again row for row. New cases may do that if it is sorted, so then the outputs tell."""
    if pattern is None or other is None or len(pattern[1]) != len(other[1]):
        return False
    changes = _changes(pattern[0])
    # Images with an empty mask may well have like outputs.
    if not changes.any() or (changes != _changes(other[0])).any():
        return False
    rises, other_rises = ((output[1:] > output[:-1])[~changes] for _, output in (pattern, other))
    return is_irregular(changes.cumsum()) or _go_together(rises, other_rises)


def _changes(truth: Array) -> Array:
    changes: Array = truth[..., 1:] != truth[..., :-1]
    return changes if truth.ndim == 1 else np.asarray(changes.any(axis=0))


def _go_together(first: Array, second: Array) -> bool:
    seen = np.bincount(2 * first + second, minlength=4).reshape(2, 2)
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / max(len(first), 1)
    filled = seen > 0
    return bool(2 * seen[filled] @ np.log(seen[filled] / expected[filled]) > _LEAST_G)
