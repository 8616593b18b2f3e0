"""The row that a sample does not show: what it would weigh, and how far it could move a statistic."""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from fourfold.blocks import BLOCK, blocks, in_parallel
from fourfold.formulas.arrays import Array, dot
from fourfold.intervals.sample import Sample, Spread, Strata

# The classes count as sampled apart when their mean weights differ by this many SDs within a class.
_APART = 2
# Scores are cut into this many bands, to see how the weights go with them.
_BANDS = 20
# A row of a kind that the sample does show may still have this many times the influence of a typical one.
_BEYOND_TYPICAL = 2


class Unseen(NamedTuple):
    """How far one more row, of the worst kind, would lower the value, and raise it."""

    fall: float
    rise: float

    @classmethod
    def among(cls, effects: Array) -> "Unseen":
        """`effects` has the influence of one more row in each cell, empty or not."""
        fall, rise = -effects.min(initial=0.0), effects.max(initial=0.0)
        if not np.isfinite(fall + rise):
            return cls.among(effects[np.isfinite(effects)])
        return cls(float(fall), float(rise))

    @classmethod
    def typical(cls, sums: Array) -> "Unseen":
        """Where errors come in degrees, the worst is rare. This is their mean, weighted by their squares.

        `sums` is from `effect_sums`.
        """
        fall, rise = abs(sums[2:]) / (sums[:2] + 1e-300)
        return cls(float(fall), float(rise))

    @classmethod
    @np.errstate(invalid="ignore")
    def at_either_end(cls, value: float, bounds: tuple[float, float], rows: float) -> "Unseen":
        """Where no cell moves the value, as when all scores are tied: as if it were a mean of these rows."""
        return cls.among((np.array(bounds) - value) / rows)

    def scaled(self, factor: float) -> "Unseen":
        return Unseen(self.fall * factor, self.rise * factor)


def like_those_seen(spread: Spread) -> float:
    """How far one more row could move the value, going by those that its variance rests on."""
    return _BEYOND_TYPICAL * sqrt(spread.variance / spread.information) if spread.information > 0 else 0.0


def effect_sums(effects: Array, cells: Array | None = None) -> Array:
    """The sums of the squares of the falls and of the rises, then of their cubes. They add up over cells.

    `cells` says how many each effect stands for, if not one.
    """
    if len(effects) > BLOCK and cells is None:
        return np.asarray(sum(in_parallel(lambda at: effect_sums(effects[at]), blocks(len(effects)))))
    if not np.isfinite(effects.sum()):
        effects = np.where(np.isfinite(effects), effects, 0.0)
    falls, rises = np.minimum(effects, 0), np.maximum(effects, 0)
    squares = [each * each if cells is None else each * each * cells for each in (falls, rises)]
    return np.array([squares[0].sum(), squares[1].sum(), dot(squares[0], falls), dot(squares[1], rises)])


@np.errstate(all="ignore")
def _unseen_weights(
    sample: Sample, rows: Array, truth: Array, output: Array, separated: bool, entries: Array | None = None
) -> Array:
    """The sampling weight to expect of one more row in each cell.

    A row is a heavy one among those with its output, whatever their truth: so a heavy stratum of low
    scores may hide a positive. Only where the classes were plainly sampled apart does it go by its class.
    If the outputs have `separated` the classes, both readings may fit, and the heavier counts.
    """
    strata = sample.design_strata
    if strata is not None and len(strata.sizes) > 1:
        cell = strata.cell if entries is None else entries.take(strata.cell)
        classes = np.zeros(len(strata.sizes), np.intp)
        classes[strata.codes] = truth[cell]
        is_by_class = bool((classes[strata.codes] == truth[cell]).all())
        of_class, of_output = (_heaviest_stratum(strata, cell, side) for side in (truth, output))
    else:
        by_truth, by_output = (
            [np.bincount(side, sums) for sums in (rows, sample.totals, sample.squares)]
            for side in (truth, output)
        )
        fits_better = separated or _effective_rows(by_truth) > _effective_rows(by_output)
        is_by_class = fits_better and _are_apart(by_truth)
        of_class, of_output = _heavy_weights(by_truth)[truth], _heavy_weights(by_output)[output]
    if not is_by_class:
        return of_output
    return np.maximum(of_class, of_output) if separated else of_class


def _heaviest_stratum(strata: Strata, cell: Array, side: Array) -> Array:
    """For each cell, the weight in the heaviest stratum that has rows on the same `side`."""
    sums = (np.bincount(strata.codes, each) for each in (strata.rows, strata.totals, strata.squares))
    heavy = np.nan_to_num(_heavy_weight(*sums))
    weights = np.zeros(side.max() + 1)
    np.maximum.at(weights, side[cell], heavy[strata.codes])
    return np.asarray(np.where(weights > 0, weights, heavy.max())[side])


def _heavy_weights(sums: list[Array]) -> Array:
    """For each part, or for all where it is empty."""
    return np.asarray(np.where(sums[1] > 0, _heavy_weight(*sums), _heavy_weight(*map(np.sum, sums))))


def _heavy_weight(rows: Any, totals: Any, squares: Any) -> Any:
    """Counts do not keep the largest weight. This is the mean plus 3 variances over the mean."""
    return 3 * squares / totals - 2 * totals / rows


def _effective_rows(sums: list[Array]) -> float:
    """It is the larger, the more alike the weights are within each part."""
    _, totals, squares = sums
    return float(np.nansum(totals**2 / squares))


def _are_apart(sums: list[Array]) -> bool:
    rows, totals, squares = (each[sums[0] > 0] for each in sums)
    means = totals / rows
    return bool(np.ptp(means) ** 2 > _APART**2 * (squares / rows - means**2).max())


def unseen_weight(sample: Sample, rows: float) -> float:
    """Where there is no output to go by: that of a heavy one among all the rows."""
    return float(
        np.fmin(_heavy_weight(rows, sample.totals.sum(), sample.squares.sum()), _heaviest_cell(sample))
    )


@np.errstate(all="ignore")
def _heaviest_cell(sample: Sample) -> float:
    parts = (np.fmax.reduce(sample.squares[at] / sample.totals[at]) for at in blocks(len(sample.totals)))
    return float(np.fmax.reduce(list(parts), initial=np.nan))


def unseen_weights_in_table(
    sample: Sample, rows: Array, truth: Array, predicted: Array, symmetric: bool
) -> Array:
    """For a `symmetric` statistic either side may be the truth, and the heavier reading counts."""
    separated = not rows[truth != predicted].any()
    weights = _unseen_weights(sample, rows, truth, predicted, separated)
    if symmetric:
        return np.maximum(weights, _unseen_weights(sample, rows, predicted, truth, separated))
    return weights


class BandWeights(NamedTuple):
    """The weight to expect of one more row in a ranking. Neighbouring cells share one."""

    of_bands: Array
    edges: Array
    """The first cell of each band, then the number of cells."""

    @property
    def of_cells(self) -> Array:
        return self.of_bands.repeat(np.diff(self.edges))

    def at(self, cells: Array) -> Array:
        return self.of_bands.take(self.edges.searchsorted(cells, side="right") - 1)

    def of_stretch(self, at: slice) -> Array:
        """Of its positives, then of its negatives."""
        sides = (self.edges - first for first in (0, self.edges[-1] // 2))
        return np.concatenate([self.of_bands.repeat(np.diff(each.clip(at.start, at.stop))) for each in sides])


def unseen_weights_by_score(sample: Sample, rows: Array) -> BandWeights:
    """The same for a ranking, whose cells are each score's positives, then each score's negatives."""
    if sample.squares is sample.totals:
        return BandWeights(np.ones(1), np.array([0, len(rows)]))
    distinct = len(rows) // 2
    bands = min(_BANDS, distinct)
    starts = np.arange(bands) * distinct // bands
    starts = np.append(starts, starts + distinct)
    edges = np.append(starts, len(rows))
    cell = None if sample.design_strata is None else np.arange(2 * bands).repeat(np.diff(edges))
    sums = [np.add.reduceat(each, starts) for each in (rows, sample.totals, sample.squares)]
    filled = rows.reshape(2, -1) > 0
    first, last = filled.argmax(axis=1), [distinct - 1 - side[::-1].argmax() for side in filled]
    separated = not filled.any(axis=1).all() or last[0] < first[1] or last[1] < first[0]
    banded = Sample(sums[1], sums[2], design_strata=sample.design_strata)
    truth, band = np.divmod(np.arange(2 * bands), bands)
    weights = _unseen_weights(banded, sums[0], truth, band, bool(separated), cell)
    return BandWeights(np.fmin(weights, _heaviest_cell(sample)), edges)
