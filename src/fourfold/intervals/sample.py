"""How the counts were sampled, and the variance that this gives any statistic of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import nan
from typing import NamedTuple

import numpy as np

from fourfold.formulas.arrays import Array, dot, sum_by

# The worst case of clustering counts for as much as this many informative rows.
_CAUTION = 2


class Clusters(NamedTuple):
    """How much of each cell belongs to each cluster: one entry a (cluster, cell) pair or row."""

    cluster: Array
    cell: Array
    totals: Array
    size: int

    @classmethod
    def of(cls, codes: Array, cell: Array, totals: Array) -> "Clusters":
        """Number the clusters that have rows by what they hold, so row order cannot change a resample."""
        cluster = (np.bincount(codes) > 0).cumsum()[codes] - 1
        contents = [np.bincount(cluster, totals * np.sqrt(cell + shift)) for shift in (np.pi, 100 * np.e)]
        order = np.lexsort([(sums / totals.mean()).astype(np.float32) for sums in contents])
        return cls(order.argsort()[cluster], cell, totals, len(order))

    def sums(self, per_cell: Array) -> Array:
        return np.bincount(self.cluster, self.totals * per_cell[self.cell], self.size)


class Spread(NamedTuple):
    variance: float
    information: float
    """Roughly how many rows the variance rests on: few when a rare cell drives it."""

    @classmethod
    def of(cls, squares: float, fourth_powers: float, correction: float = 1.0) -> "Spread":
        if squares < 1e-28:  # Rounding dust, where the true variance is 0.
            return cls(0.0 * correction, 0.0)
        return cls(float(squares * correction), float(squares**2 / fourth_powers) if fourth_powers else 0.0)


def bessel(size: float) -> float:
    return size / (size - 1) if size > 1 + 1e-9 else nan


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows counted into cells. A cell is any set of rows that a statistic cannot tell apart."""

    totals: Array
    """The sum of the rows' weights in each cell; without sampling weights, their number."""
    squares: Array
    """The sum of their squared weights."""
    strata: Array | None = None
    """For each cell, a group numbered from 0 whose size the design holds fixed."""
    clusters: Clusters | None = None

    @property
    def freedom(self) -> int | None:
        return None if self.clusters is None else self.clusters.size - 1

    @cached_property
    def row_weights(self) -> Array:
        """The weight of a typical row in each cell. An empty cell takes the whole sample's."""
        typical = np.full(len(self.totals), self.squares.sum() / self.totals.sum())
        np.divide(self.squares, self.totals, out=typical, where=self.squares > 0)
        return typical

    def merged(self, groups: Array) -> "Sample":
        """Independent rows, with the cells of each group as one."""
        return Sample(np.bincount(groups, self.totals), np.bincount(groups, self.squares))

    def with_prior(self, prior: Array) -> "Sample":
        """Independent rows, with part of a typical row added to each cell."""
        weights = self.row_weights
        return Sample(self.totals + prior * weights, self.squares + prior * weights**2)

    @np.errstate(all="ignore")
    def spread(self, gradient: Array) -> Spread:
        """The delta-method variance of a statistic that scaling all counts leaves unchanged."""
        if self.clusters is not None:
            terms = self.clusters.sums(gradient) ** 2
            return Spread.of(terms.sum(), dot(terms, terms), bessel(self.clusters.size))
        terms = self.squares * gradient**2
        if self.strata is not None:
            count = int(self.strata.max()) + 1
            sizes = sum_by(self.strata, self.totals, count) ** 2 / sum_by(self.strata, self.squares, count)
            terms = terms * np.array([bessel(size) for size in sizes])[self.strata]
        return Spread.of(terms.sum(), dot(terms, (gradient * self.row_weights) ** 2))

    @np.errstate(invalid="ignore")
    def effective_size(self, exposure: Array) -> float:
        """Kish's effective number of rows (or clusters) among the cells that `exposure` marks."""
        if self.clusters is not None:
            sums = self.clusters.sums(exposure)
            return float(sums.sum() ** 2 / dot(sums, sums))
        return float(dot(self.totals, exposure) ** 2 / dot(self.squares, exposure**2))

    def freedom_among(self, exposure: Array) -> float | None:
        """As `freedom`, but unequal clusters count for less, and only the marked cells count."""
        if self.clusters is None:
            return None
        return min(self.effective_size(exposure), self.clusters.size - 1)

    @cached_property
    def unclustered(self) -> "Sample":
        return self if self.clusters is None else replace(self, clusters=None)

    def design_effect(self, gradient: Array, exposure: Array | None = None) -> float:
        """How many times clustering multiplies the variance; never less than 1."""
        if self.clusters is None:
            return 1.0
        exposure = np.ones(len(self.totals)) if exposure is None else exposure
        worst = self.unclustered.effective_size(exposure) / self.effective_size(exposure)
        clustered, plain = self.spread(gradient), self.unclustered.spread(gradient)
        if not (clustered.variance > 0 and plain.variance > 0):
            return max(worst, 1.0)
        # A few errors cannot show how errors bunch, so lean towards a cluster counting as one row.
        seen, rows = max(clustered.variance / plain.variance, 1.0), plain.information
        return max(seen, (rows + _CAUTION) / (rows / seen + _CAUTION / worst))
