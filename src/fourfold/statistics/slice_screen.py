"""How far every slice pulls a metric down, from each row's influence on the whole.

The sum of a slice's influences is set against its variance if the slice were like the other rows.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fourfold.counting.encoding import Coded
from fourfold.counting.slices import Partition, partitions
from fourfold.formulas.arrays import Array, dot
from fourfold.inputs.numbers import Weights
from fourfold.samples.shared_rows import SharedRows

Where = tuple[tuple[int, int], ...]
"""One or two pairs of a column's place and the code of its value."""


class Screened(NamedTuple):
    """One entry a slice."""

    where: list[Where]
    loss: Array
    """The sum of its rows' influences, signed so that more is worse."""
    share: Array
    """Its share of the rows, each counted by how far it can move the metric."""
    variance: Array
    """Of `loss`, if its rows were drawn afresh and were like all the others."""
    freedom: Array
    whole_variance: float

    @property
    def z(self) -> Array:
        return np.asarray(self.loss / np.sqrt(variance_about(self.variance, self.whole_variance, self.share)))

    def z_within(self, part: int, whole: int) -> float:
        """For a slice against a larger one that holds it."""
        share = self.share[part] / self.share[whole]
        if share > 1 - 1e-9:
            return 0.0
        variance = variance_about(self.variance[part], self.variance[whole], share)
        return float((self.loss[part] - share * self.loss[whole]) / np.sqrt(variance))


def variance_about(part: Any, whole: Any, share: Any) -> Any:
    """Of a part's sum less its share of the whole's sum, from the variances of the two sums."""
    return (1 - share) ** 2 * part + share**2 * np.maximum(whole - part, 0)


def screen(losses: Array, rows: SharedRows, columns: Sequence[Coded], fewest: int) -> Screened:
    """`losses` has each row's gradient. A slice needs `fewest` rows of each class that the metric reads."""
    weights, clusters = rows.weights or Weights.of_ones(rows.size), rows.sample().clusters
    # Rows that cannot move the metric, as the negatives cannot move recall, say nothing about a slice.
    order = np.flatnonzero(abs(losses) > 1e-10 * abs(losses).max())
    if clusters is not None:
        order = order[clusters.codes[order].argsort(kind="stable")]
    if not len(order):
        return Screened([], np.zeros(0), np.zeros(0), np.zeros(0), np.zeros(0), 0.0)
    classes = np.zeros(len(order), np.intp) if rows.strata is None else np.minimum(rows.strata[order], 1) * 1
    sums = _Sums(losses[order], weights.take(order), classes, clusters.codes[order] if clusters else None)
    where: list[Where] = []
    found = []
    for partition in partitions([Coded(column.codes[order], column.values) for column in columns]):
        figures, sizes = sums.of(partition)
        _, share, _, freedom = figures
        kept = (sizes >= fewest) & (freedom >= 0.5) & (share < 1 - 1e-9)
        codes = zip(*(each[kept].tolist() for each in partition.codes), strict=True)
        where += [tuple(zip(partition.columns, each, strict=True)) for each in codes]
        found.append(figures[:, kept])
    loss, share, variance, freedom = np.concatenate(found, axis=1)
    return Screened(where, loss, share, variance, freedom, sums.whole_variance)


class _Sums:
    """Within a class every row is given the same spread, and within a cluster the same correlation."""

    def __init__(self, losses: Array, weights: Weights, classes: Array, clusters: Array | None) -> None:
        self.classes, self.clusters, self.rows = classes, clusters, weights.rows
        self.present = np.flatnonzero(np.bincount(classes))
        self.losses, squares = weights.totals * losses, weights.squares * losses**2
        variances = np.bincount(classes, squares)[classes] / np.bincount(classes, weights.squares)[classes]
        self.spreads, self.variances = weights.totals * np.sqrt(variances), weights.squares * variances
        self.fourth_powers = self.variances**2 / weights.rows
        self.correlation, self.whole_variance = 0.0, float(squares.sum())
        if clusters is not None:
            loss, spread = np.bincount(clusters, self.losses), np.bincount(clusters, self.spreads)
            seen, most = dot(loss, loss) - self.whole_variance, dot(spread, spread) - self.whole_variance
            self.correlation = float(np.clip(seen / most, 0, 1)) if most > 1e-9 * self.whole_variance else 0.0
            self.whole_variance += self.correlation * float(most)

    @np.errstate(all="ignore")
    def of(self, partition: Partition) -> tuple[Array, Array]:
        """The four figures of `Screened` for each slice, and the rows of its rarer class."""
        variance = partition.sums(self.variances)
        # Satterthwaite's count of the independent units that the variance rests on.
        units = variance**2 / partition.sums(self.fourth_powers)
        if self.clusters is not None:
            slices, spreads = partition.cluster_sums(self.clusters, self.spreads)
            as_one, fourth_powers = (np.bincount(slices, spreads**power, len(units)) for power in (2, 4))
            variance += self.correlation * (as_one - variance)
            units = np.minimum(units, as_one**2 / fourth_powers)
        share = partition.sums(self.spreads) / self.spreads.sum()
        sizes = partition.sums_by_class(self.classes, self.rows)[:, self.present].min(axis=1)
        return np.array([partition.sums(self.losses), share, variance, units - 1]), sizes
