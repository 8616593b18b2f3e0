"""How the counts were sampled, and the variance that this gives any statistic of them."""

from dataclasses import dataclass, replace
from functools import cached_property, reduce
from math import nan
from operator import add
from typing import NamedTuple

import numpy as np

from fourfold.blocks import BLOCK, blocks, blocks_for_cores, filled, in_parallel
from fourfold.formulas.arrays import Array, dot, sum_by

# In a design effect, the worst case of clustering counts for as much as this many informative rows.
_CAUTION = 2


class Spread(NamedTuple):
    """Sums over the independent units of powers of their influence."""

    variance: float
    information: float
    """Roughly how many rows the variance rests on: few when a rare cell drives it."""
    third: float = 0.0
    """The sum of the cubes, which is the third cumulant."""

    @classmethod
    def of(cls, squares: float, fourth_powers: float, cubes: float = 0.0) -> "Spread":
        if squares < 1e-28:  # Rounding error, where the true variance is 0.
            return cls(0.0, 0.0)
        return cls(float(squares), float(squares**2 / fourth_powers) if fourth_powers else 0.0, float(cubes))

    @classmethod
    def of_units(cls, influence: Array, squares: Array) -> "Spread":
        """`squares` is what each entry adds to the variance, and `influence` that of one of its units."""
        return cls.of(*_power_sums(influence, squares))

    def scaled(self, slope: float) -> "Spread":
        """That of a multiple of the statistic."""
        return Spread(self.variance * slope**2, self.information, self.third * slope**3)


def _power_sums(influence: Array, squares: Array) -> Array:
    cubes = squares * influence
    return np.array([squares.sum(), dot(cubes, influence), cubes.sum()])


class Powers(NamedTuple):
    """The sums of the powers of some values, one for each cluster, and the largest if none is negative."""

    total: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0
    fourth_powers: float = 0.0
    largest: float = 0.0

    @classmethod
    def of(cls, values: Array) -> "Powers":
        if len(values) > BLOCK:
            return reduce(cls.joined, (cls.of(values[at]) for at in blocks(len(values))))
        squares = values * values
        largest = values[values.argmax()] if len(values) else 0.0
        return cls(values.sum(), squares.sum(), dot(squares, values), dot(squares, squares), largest)

    def joined(self, other: "Powers") -> "Powers":
        return Powers(*map(add, self, other))._replace(largest=max(self.largest, other.largest))

    @property
    @np.errstate(invalid="ignore")
    def kish_size(self) -> float:
        return float(self.total**2 / self.squares)


def bessel(size: float) -> float:
    return size / (size - 1) if size > 1 + 1e-9 else nan


@dataclass(frozen=True, eq=False)
class Clusters:
    """How much of each cell belongs to each cluster: one entry a (cluster, cell) pair or row."""

    codes: Array
    cell: Array
    totals: Array

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.sizes if self.totals.all() else np.bincount(self.codes)))

    @cached_property
    def cluster(self) -> Array:
        """The clusters that have rows, numbered by what they hold, so row order cannot change a resample."""
        codes, cell, totals = self.codes, self.cell, self.totals
        cluster = (np.bincount(codes) > 0).cumsum()[codes] - 1
        contents = [np.bincount(cluster, totals * np.sqrt(cell + shift)) for shift in (np.pi, 100 * np.e)]
        order = np.lexsort([(sums / totals.mean()).astype(np.float32) for sums in contents])
        return np.asarray(order.argsort()[cluster])

    @cached_property
    def sizes(self) -> Array:
        """The weight of each, by code."""
        return self.totals_of(self.totals)

    def totals_of(self, amounts: Array) -> Array:
        """By code, from an amount for each entry."""

        def of_share(at: slice) -> Array:
            return sum_by(self.codes[at], amounts[at], 0)

        shares = in_parallel(of_share, blocks_for_cores(len(amounts)) or [slice(0)], least=2)
        sums, *others = sorted(shares, key=len, reverse=True)
        for each in others:
            sums[: len(each)] += each
        return sums

    @cached_property
    def _grid(self) -> Array | None:
        """Cells by clusters, where many entries fill much of that."""
        if (entries := len(self.codes)) <= BLOCK:
            return None
        cells, width = int(self.cell.max()) + 1, len(self.sizes)
        if cells * width > 3 * entries:
            return None
        places = filled(entries, np.intp, lambda at: self.cell[at] * width + self.codes[at])
        return np.bincount(places, self.totals, cells * width).reshape(cells, width)

    @cached_property
    def size_powers(self) -> Powers:
        return Powers.of(self.sizes)

    def powers(self, per_cell: Array | None) -> Powers:
        """Of the clusters' sums, or with None of their sizes."""
        return self.size_powers if per_cell is None else Powers.of(self.sums(per_cell))

    @cached_property
    def largest_first(self) -> Array:
        return (-self.sizes).argsort()

    def in_full(self) -> "Clusters":
        """With every entry listed."""
        return self

    def sums(self, per_cell: Array) -> Array:
        """By code, with 0 for a code that has no rows."""
        if (grid := self._grid) is not None and np.isfinite(per_cell).all():
            return np.einsum("ij,i->j", grid, per_cell[: len(grid)].astype(float))  # type: ignore[no-any-return]
        amounts = filled(len(self.codes), float, lambda at: per_cell.take(self.cell[at]) * self.totals[at])
        return self.totals_of(amounts)

    def spread(self, influence: Powers) -> Spread:
        """From the powers of their sums of a gradient. It is NaN for a single cluster."""
        if self.size <= 1:
            return Spread(nan, 0.0)
        factor = bessel(self.size)
        return Spread.of(
            factor * influence.squares, factor * influence.fourth_powers, factor * influence.cubes
        )


@dataclass(frozen=True, eq=False)
class Strata:
    """How much of each cell lies in each stratum of the design. The entries are those of any `Clusters`."""

    codes: Array
    cell: Array
    totals: Array
    squares: Array
    rows: Array
    fixed: bool = True
    """The design fixed their sizes. Within a group that cuts across them, those are left to chance."""

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.codes, self.rows)

    def means(self, sums: Array) -> Array:
        """For each entry, the mean influence of a row in its stratum. A stratum of one row has no mean."""
        means = np.bincount(self.codes, sums) / np.maximum(self.sizes, 1)
        return np.asarray(np.where(self.sizes > 1, means, 0.0).take(self.codes))

    def spread(self, gradient: Array) -> Spread:
        """The rows vary only about the mean of their own stratum."""
        slopes = gradient.take(self.cell)
        sums = self.totals * slopes
        means = self.means(sums)
        squares = np.maximum(self.squares * slopes**2 - 2 * sums * means + self.rows * means**2, 0)
        correction = np.maximum(self.sizes, 1) / np.maximum(self.sizes - 1, 1)
        weights = self.squares / np.where(self.totals > 0, self.totals, 1)
        return Spread.of_units(weights * slopes - means, squares * correction.take(self.codes))


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows counted into cells. A cell is any set of rows that a statistic cannot tell apart."""

    totals: Array
    """The sum of the rows' weights in each cell; without sampling weights, their number."""
    squares: Array
    """The sum of their squared weights."""
    strata: Array | None = None
    """For each cell, its class numbered from 0, if the statistic holds the classes' sizes fixed."""
    clusters: Clusters | None = None
    design_strata: Strata | None = None
    """Those of `strata=`, which may cut across the cells."""

    @property
    def fixed_strata(self) -> Strata | None:
        return self.design_strata if self.design_strata and self.design_strata.fixed else None

    @cached_property
    def strata_of_clusters(self) -> Array | None:
        """Where each cluster lies in one stratum, that stratum by the cluster's code; -1 for no cluster."""
        clusters, strata = self.clusters, self.fixed_strata
        if clusters is None or strata is None:
            return None
        found = np.full(clusters.codes.max(initial=0) + 1, -1)
        found[clusters.codes] = strata.codes
        return found if (found[clusters.codes] == strata.codes).all() else None

    @cached_property
    def freedom(self) -> int | None:
        """The clusters, less one for each stratum within which they are compared."""
        if self.clusters is None:
            return None
        nested = self.strata_of_clusters
        means = 1 if nested is None else np.count_nonzero(np.bincount(nested[nested >= 0]) > 1)
        return self.clusters.size - max(int(means), 1)

    @cached_property
    def row_weights(self) -> Array:
        """The weight of a typical row in each cell. An empty cell takes the whole sample's."""
        if self.squares is self.totals:
            return np.ones(len(self.totals))
        typical = np.full(len(self.totals), self.squares.sum() / self.totals.sum())
        np.divide(self.squares, self.totals, out=typical, where=self.squares > 0)
        return typical

    @property
    def has_design(self) -> bool:
        """Its rows are not just equal and independent."""
        return self.clusters is not None or self.design_strata is not None or self.is_weighted

    @property
    def is_weighted(self) -> bool:
        """Its rows do not all weigh the same."""
        if self.squares is self.totals:
            return False
        return self._has_unequal_weights

    @cached_property
    @np.errstate(invalid="ignore")
    def _has_unequal_weights(self) -> bool:
        """Mostly the first block tells."""
        usual = self.squares.sum() / self.totals.sum()
        weights = (self.squares[at] / self.totals[at] for at in blocks(len(self.totals)))
        return any((abs(each - usual) > 1e-9 * usual).any() for each in weights)

    @np.errstate(all="ignore")
    def spread(self, gradient: Array) -> Spread:
        """The delta-method variance of a statistic that scaling all counts leaves unchanged."""
        if self.clusters is not None:
            return self._cluster_spread(self.clusters, gradient)
        parts = in_parallel(lambda at: self.power_sums(gradient[at], at.start), blocks(len(gradient)))
        spread = Spread.of(*sum(parts, np.zeros(3)))
        if self.fixed_strata is None or not spread.variance > 0:
            return spread
        return self.fixed_strata.spread(gradient)

    @np.errstate(all="ignore")
    def power_sums(self, slopes: Array, first: int) -> Array:
        """What the cells from `first` on add to the arguments of `Spread.of`, as independent rows."""
        at = slice(first, first + len(slopes))
        squares = self.squares[at]
        terms = squares * slopes
        terms *= slopes
        if self.strata is not None:
            terms *= self._corrections.take(self.strata[at])
        if self.squares is self.totals:
            return _power_sums(slopes, terms)
        return _power_sums(slopes * (squares / (self.totals[at] + 1e-300)), terms)

    def _cluster_spread(self, clusters: Clusters, gradient: Array) -> Spread:
        if (strata := self.fixed_strata) is None or clusters.size <= 1:
            return clusters.spread(clusters.powers(gradient))
        influence, correction = self._influence_within(strata, clusters, gradient)
        return Spread.of_units(influence, influence**2 * correction)

    def _influence_within(
        self, strata: Strata, clusters: Clusters, gradient: Array
    ) -> tuple[Array, Array | float]:
        """Each cluster's influence about the mean that the design fixes, and Bessel's correction for it."""
        nested, plain = self.strata_of_clusters, bessel(clusters.size)
        if nested is None:
            # Rows were drawn within the strata, and a cluster has rows in several.
            sums = strata.totals * gradient.take(strata.cell)
            return np.bincount(clusters.codes, sums - strata.rows * strata.means(sums)), plain
        sums, nested = clusters.sums(gradient)[nested >= 0], nested[nested >= 0]
        sizes = np.bincount(nested)[nested]
        means = np.bincount(nested, sums)[nested] / sizes
        return np.where(sizes > 1, sums - means, sums), np.where(sizes > 1, sizes / (sizes - 1), plain)

    @cached_property
    def _corrections(self) -> Array:
        """Bessel's, for each class. In a ranking the cells of one class lie together."""
        strata = self.strata
        assert strata is not None
        starts = np.append(0, np.flatnonzero(strata[1:] != strata[:-1]) + 1)

        def by_class(cells: Array) -> Array:
            if len(starts) > len(strata) // 16:
                return np.bincount(strata, cells)
            return np.bincount(strata[starts], np.add.reduceat(cells, starts))

        totals = by_class(self.totals)
        squares = totals if self.squares is self.totals else by_class(self.squares)
        return np.array([bessel(size) for size in totals**2 / squares])

    @cached_property
    def whole_size(self) -> float:
        if self.clusters is not None:
            return self.clusters.size_powers.kish_size
        return float(self.totals.sum() ** 2 / self.squares.sum())

    @np.errstate(invalid="ignore")
    def effective_size(self, exposure: Array | None = None) -> float:
        """Kish's effective number of rows (or clusters) among the cells that `exposure` marks, or all."""
        if exposure is None:
            return self.whole_size
        if self.clusters is not None:
            return self.clusters.powers(exposure).kish_size
        return float(dot(self.totals, exposure) ** 2 / dot(self.squares, exposure**2))

    def freedom_among(self, exposure: Array | None) -> float | None:
        """As `freedom`, but unequal clusters count for less, and only the marked cells count."""
        return None if self.freedom is None else min(self.effective_size(exposure), self.freedom)

    @property
    def unclustered(self) -> "Sample":
        # Caching self would make a cycle, which holds the arrays until the next garbage collection.
        return self if self.clusters is None else self._without_clusters

    @cached_property
    def _without_clusters(self) -> "Sample":
        return replace(self, clusters=None)

    def design_effect(self, gradient: Array, exposure: Array | None = None) -> float:
        """How many times clustering multiplies the variance, for an effective number of rows. At least 1."""
        if self.clusters is None:
            return 1.0
        return self.design_effect_of(self.spread(gradient), self.unclustered.spread(gradient), exposure)

    def design_effect_of(self, clustered: Spread, plain: Spread, exposure: Array | None) -> float:
        worst = self.unclustered.effective_size(exposure) / self.effective_size(exposure)
        if not (clustered.variance > 0 and plain.variance > 0):
            return max(worst, 1.0)
        # A few errors cannot show how errors bunch, so lean towards a cluster counting as one row.
        seen, rows = max(clustered.variance / plain.variance, 1.0), plain.information
        return max(seen, (rows + _CAUTION) / (rows / seen + _CAUTION / worst))
