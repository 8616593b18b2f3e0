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


def row_pattern(truth: Array, output: Array, weights: Weights | None, units: Coded | None) -> bytes:
    """A bit for each row where the truth changes, then one for each where the output rises.

    `truth` may have a line for each label. There is no pattern of a few rows, of counts, or of rows that
    have clusters to identify them.
    """
    if len(output) < _FEWEST_ROWS or has_clusters(units) or _are_counts(weights):
        return b""
    step = 1 + len(output) // _MOST_ROWS
    changes = truth[..., step::step] != truth[..., :-step:step]
    lines = changes if truth.ndim == 1 else changes.any(axis=0), output[step::step] > output[:-step:step]
    return np.packbits(lines[0]).tobytes() + np.packbits(lines[1]).tobytes()


def _are_counts(weights: Weights | None) -> bool:
    return weights is not None and not is_one_row_each(weights) and bool(weights.rows.max() > 1)


def are_the_same_cases(pattern: bytes, other: bytes) -> bool:
    """The truth comes again row for row. New cases may do that if it is sorted, so then the outputs tell."""
    half = len(pattern) // 2
    if not pattern or len(pattern) != len(other) or pattern[:half] != other[:half]:
        return False
    # The last byte of each line is padded.
    lines = np.frombuffer(pattern + other, np.uint8).reshape(4, -1)[:, :-1]
    changes, rises, _, other_rises = np.unpackbits(lines, axis=1)
    if not changes.any():  # Images with an empty mask may well have like outputs.
        return False
    return is_irregular(changes.cumsum()) or _go_together(rises[changes == 0], other_rises[changes == 0])


def _go_together(first: Array, second: Array) -> bool:
    seen = np.bincount(2 * first + second, minlength=4).reshape(2, 2)
    expected = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / max(len(first), 1)
    filled = seen > 0
    return bool(2 * seen[filled] @ np.log(seen[filled] / expected[filled]) > _LEAST_G)
