"""Bins of fixed relative width for scores. They depend on nothing but the resolution, so batches add up.

A score is lowered to the edge of its bin. The edges are the numbers whose distance from 0, or from 1 for
scores near it, has few binary digits; and the multiples of 0.001, where people put their thresholds.
Only + - * / and floor are used, which every engine rounds alike, so all find the same bins.
"""

from collections.abc import Callable
from math import ceil, log2
from typing import Any, NamedTuple

import numpy as np

from fourfold.blocks import BLOCK, blocks, in_parallel
from fourfold.counting.ranking import Ranking
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.ranking import Sweep
from fourfold.inputs.numbers import as_number

FINEST, COARSEST = 1e-9, 0.1
_ROUND_STEPS, _ROUND_BELOW = 1000.0, 100.0
# Past these the arithmetic could overflow or underflow, so such scores stay as they are.
_TINY, _HUGE = 2.0**-900, 2.0**900


class Arithmetic(NamedTuple):
    """What NumPy and the query engines spell differently."""

    where: Callable[[Any, Any, Any], Any]
    floor: Callable[[Any], Any]
    size: Callable[[Any], Any]
    ones: Callable[[Any], Any]
    """1.0 where a condition holds, and 0.0 elsewhere."""
    keep: Callable[[Any], Any]
    """Work out a value once, for use in several places."""


_NUMPY = Arithmetic(np.where, np.floor, np.abs, lambda holds: holds.astype(float), lambda values: values)


def as_resolution(value: Any) -> float:
    if not FINEST <= as_number(value, "resolution") <= COARSEST:
        raise InputError(
            f"`resolution=` is {value!r}; give the relative width of a bin, "
            f"from {FINEST:g} to {COARSEST:g}, like 0.0001."
        )
    return float(value)


def lower_edge(score: Any, resolution: float, do: Arithmetic) -> Any:
    digits = 1 + ceil(-log2(resolution))

    def nearest(value: Any) -> Any:
        """Veltkamp's splitting rounds to that many binary digits."""
        scaled = do.keep(value * (2.0 ** (53 - digits) + 1))
        return do.keep(scaled - (scaled - value))

    origin = do.keep(do.ones((score >= 0.5) & (score < 2.0)))
    distance = do.keep(score - origin)
    near = nearest(distance)
    # The step lies between 0.6 and 1.3 of a bin's width, so it rounds to the edge below.
    step = do.size(near) * (1.25 * 2.0**-digits) * do.ones(near > distance)
    edge = do.keep(nearest(do.keep(near - step)) + origin)

    size = do.keep(do.size(score))
    small = do.keep(size < _ROUND_BELOW)
    steps = do.keep(do.floor(do.where(small, score, 0.0) * _ROUND_STEPS + 0.5))
    # Polars would multiply by the inverse of a constant divisor, which rounds differently.
    divisor = do.keep(steps * 0.0 + _ROUND_STEPS)
    round_edge = do.keep((steps - do.ones(steps / divisor > score)) / divisor)
    edge = do.where(small & (round_edge > edge), round_edge, edge)
    return do.where((size > _TINY) & (size < _HUGE), edge, score)


def binned(scores: Array, resolution: float) -> Array:
    edges = np.empty(len(scores))

    @np.errstate(all="ignore")
    def lower(block: slice) -> None:
        edges[block] = lower_edge(scores[block].astype(float, copy=False), resolution, _NUMPY)

    in_parallel(lower, blocks(len(scores), BLOCK // 4))
    return edges


def auc_error_bound(ranking: Ranking) -> float:
    """Only a pair within one bin can be misjudged, and it counts half where it might count 0 or 1."""

    def shared_pairs(scores: Array, sweep: Sweep) -> float:
        wide = (scores != 1) & (abs(scores) > 0) & np.isfinite(scores)  # The other bins hold one number.
        pairs = sweep.all_positives * sweep.all_negatives
        return float(dot(sweep.positives * wide, sweep.negatives) / pairs) if pairs else 0.0

    return sum(ranking.map_scores(shared_pairs)) / 2
