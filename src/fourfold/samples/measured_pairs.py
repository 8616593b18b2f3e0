"""Two raters' measurements of the items that both measured, and the subjects that those belong to."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from fourfold.counting.encoding import distinct_and_places
from fourfold.counting.units import sample_of
from fourfold.formulas.arrays import Array
from fourfold.inputs.numbers import Weights
from fourfold.intervals.sample import Sample
from fourfold.samples.panel import Panel, RatingsAudit


class Subjects(NamedTuple):
    """The independent units, each a cell of `sample`. Without clusters, every pair is one."""

    difference: Array
    """The mean of its pairs'."""
    pairs: Array
    squares: Array
    """The sum of squares of its differences about their mean."""
    rows: Array
    """How many subjects each stands for."""
    sample: Sample


class MeasuredPairs:
    """The distinct pairs of values, each a cell of `sample`."""

    def __init__(self, panel: Panel, names: tuple[str, str]) -> None:
        sheet, positions = panel.sheet, panel.classes.positions()
        self.names = names
        one, other = (
            panel.column(sheet.raters.index(name) if name in sheet.raters else -1) for name in names
        )
        both = np.flatnonzero((one >= 0) & (other >= 0))
        keys, self._places = distinct_and_places(one[both] * len(positions) + other[both])
        self.first, self.second = (positions[side].astype(float) for side in np.divmod(keys, len(positions)))
        self._own = Weights.of_ones(len(both)) if sheet.weights is None else sheet.weights.take(both)
        self.weights = self._own.sum_by(self._places, len(keys))
        units = sheet.cluster.take(both) if sheet.cluster and len(both) else None
        self.sample = sample_of(self.weights, units, self._places, self._own)
        self.n = int(self.weights.rows.sum())
        self.audit = RatingsAudit(self.n, 2, 2 * self.n, unrated_items=panel.audit.rows_read - self.n)

    @cached_property
    def subjects(self) -> Subjects:
        differences, clusters, own = self.first - self.second, self.sample.clusters, self._own
        if clusters is None:
            ones = np.ones(len(differences))
            return Subjects(differences, ones, 0 * ones, self.weights.rows, self.sample)
        subject, each = distinct_and_places(clusters.codes)[1], differences[self._places]
        pairs, totals = np.bincount(subject, own.rows), np.bincount(subject, own.totals)
        # A subject weighs as much as its mean pair, however many pairs it has.
        kept, weight = totals > 0, totals / pairs
        means = np.bincount(subject, own.totals * each) / np.where(kept, totals, 1)
        squares = np.bincount(subject, own.totals * (each - means[subject]) ** 2)[kept] / weight[kept]
        sample = Sample(weight[kept], weight[kept] ** 2)
        return Subjects(means[kept], pairs[kept], squares, np.ones(len(squares)), sample)
