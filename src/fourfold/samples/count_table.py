"""A table of truth against prediction in numbered classes: what every Confusion metric reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fourfold.arguments import Label
from fourfold.blocks import BLOCK
from fourfold.counting.encoding import Coded, distinct_and_places
from fourfold.counting.units import has_strata, sample_of
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.formulas.base_rates import class_factors, gradient_before_moving
from fourfold.formulas.tally import FOUR_CELLS, Cells, Tally
from fourfold.inputs.classes import Classes
from fourfold.inputs.numbers import Weights
from fourfold.intervals.sample import Clusters, Sample
from fourfold.samples.one_class import ClassEntries, OneClassClusters
from fourfold.wording import listing

# Up to this many classes, every cell is a place for the unseen row of an interval.
_DENSE_CLASSES = 30
_REST_AND_ONE = Classes(("the rest", "this class"), positive="this class")


class CellLayout(NamedTuple):
    """Each cell once, in an order that row order and batching cannot change."""

    cells: Cells
    sample: Sample
    places: Array
    """Where each of the table's own cells went."""


@dataclass(eq=False)
class CountTable:
    classes: Classes
    cells: Cells
    """As observed. A cell may be listed more than once: once for each spelling or cluster."""
    weights: Weights
    cluster: Coded | None = None
    off_scale: tuple[Label, ...] = ()
    prevalence: float | None = None
    """Set when the counts are to be read at another prevalence."""
    over: tuple[Label, ...] | None = None
    """The classes that averages run over, if not all."""

    @property
    def averaged(self) -> Array:
        """A mark on each class of the tally that an average may include."""
        marked = np.zeros(len(self.cells.tally.tp), dtype=bool)
        if self.over is None:
            return ~marked
        if unknown := [label for label in self.over if label not in self.classes.numbers]:
            raise InputError(
                f"`over=` has {listing(unknown)}, and the classes are {listing(self.classes.labels)}. "
                "Correct it; if these rows just happen to lack that class, list every class in `labels=`."
            )
        marked[[self.classes.numbers[label] for label in self.over]] = True
        return marked

    @cached_property
    def shown(self) -> Cells:
        """The cells that values are read from."""
        cells = self.cells
        if self.cluster is not None and len(cells.counts) > BLOCK:
            # Each of them once, and not once for each cluster.
            cells = self.layout.cells
            used = cells.counts > 0
            cells = replace(
                cells, truth=cells.truth[used], predicted=cells.predicted[used], counts=cells.counts[used]
            )
        return self.move(cells)

    @property
    def positive(self) -> int:
        return self.classes.numbers[self.classes.positive]

    @property
    def names(self) -> tuple[Label, ...]:
        """The label of each number that a cell may have: the classes, then the values off the scale."""
        return self.classes.labels + self.off_scale

    @property
    def is_plain(self) -> bool:
        """Every row is independent and weighs the same."""
        return self.cluster is None and not self.weights.sampled

    def move(self, cells: Cells) -> Cells:
        if self.prevalence is None:
            return cells
        factors = class_factors(cells.counts, cells.truth == self.positive, self.prevalence)
        return cells.with_counts(cells.counts * factors)

    def unmove(self, gradient: Array, cells: Cells) -> Array:
        """From a gradient at the moved `cells` to one at those cells as observed."""
        if self.prevalence is None:
            return gradient
        return gradient_before_moving(gradient, cells.counts, cells.truth == self.positive, self.prevalence)

    @cached_property
    def weighs_rows_alike(self) -> bool:
        rows, totals, squares = (
            part.sum() for part in (self.weights.rows, self.weights.totals, self.weights.squares)
        )
        return bool(totals**2 >= rows * squares * (1 - 1e-9))

    def as_observed(self) -> "CountTable":
        return self if self.prevalence is None else self.at_prevalence(None)

    def at_prevalence(self, prevalence: float | None) -> "CountTable":
        moved = replace(self, prevalence=prevalence)
        if "layout" in vars(self):  # It is of the counts as observed, and may have millions of clusters.
            moved.layout = self.layout
        return moved

    @cached_property
    def row_tally(self) -> Tally:
        """The tally in rows, whatever their sampling weights."""
        return self.cells.with_counts(self.weights.rows).tally if self.weights.sampled else self.cells.tally

    @cached_property
    def _four_cells(self) -> Weights:
        return self.weights.map(lambda counts: self.cells.with_counts(counts).tally.four_cells())

    def for_class(self, number: int) -> "tuple[CountTable, Array, Label]":
        """A two-class table, a mark on this class in it, and the label that its estimates carry."""
        label = self.classes.labels[number]
        if self.cells.classes != 2:
            if number not in self._of_classes:
                self._of_classes[number] = self._against_rest(number)
            return self._of_classes[number], np.arange(2) == 1, label
        return self, np.arange(2) == number, None if label == self.classes.positive else label

    @cached_property
    def _of_classes(self) -> "dict[int, CountTable]":
        return {}

    def _against_rest(self, number: int) -> "CountTable":
        """The two-class table of one class, which becomes class 1."""
        if has_strata(self.cluster):
            truth, predicted = (
                (side == number).astype(np.intp) for side in (self.cells.truth, self.cells.predicted)
            )
            cells = Cells(truth, predicted, self.weights.totals, 2)
            return CountTable(_REST_AND_ONE, cells, self.weights, self.cluster)
        weights = self._four_cells.take(np.array(number))
        cells = Cells(*FOUR_CELLS, weights.totals, 2)
        if self.cluster is None:
            return CountTable(_REST_AND_ONE, cells, weights)
        clusters = self.layout.sample.clusters
        assert clusters is not None
        return _ClassInClusters(
            _REST_AND_ONE, cells, weights, self.cluster, whole=clusters, entries=self.class_entries.of(number)
        )

    @cached_property
    def class_entries(self) -> ClassEntries:
        return ClassEntries(self.cells)

    def entries_of_truth(self, number: int) -> Array:
        if self.cells.classes == 2:
            return np.flatnonzero(self.cells.truth == number)
        entries, four_cells = self.class_entries.of(number)
        return np.asarray(entries[four_cells >= 2])

    def _sample(self, weights: Weights, places: Array) -> Sample:
        return sample_of(weights, self.cluster, places, self.weights)

    @cached_property
    def layout(self) -> CellLayout:
        cells = self.cells
        width = cells.classes + cells.off_scale
        possible = self._possible_cells(width)
        keys, places = distinct_and_places(np.append(cells.truth * width + cells.predicted, possible))
        truth, predicted = np.divmod(keys, width)
        if len(keys) <= 2 * _DENSE_CLASSES**2:
            order = self._order_free_of_names(truth, predicted, places[: len(cells.truth)])
            truth, predicted, places = truth[order], predicted[order], order.argsort()[places]
        places = places[: len(cells.truth)]
        weights = self.weights.sum_by(places, len(keys))
        return CellLayout(
            Cells(truth, predicted, weights.totals, cells.classes, cells.off_scale),
            self._sample(weights, places),
            places,
        )

    def _possible_cells(self, width: int) -> Array:
        cells = self.cells
        seen = np.bincount(cells.truth, minlength=width) + np.bincount(cells.predicted, minlength=width)
        used = np.flatnonzero(seen[: cells.classes])
        used = used if len(used) > 1 else np.arange(cells.classes)
        if len(used) <= _DENSE_CLASSES:
            return (used[:, None] * width + used).ravel()
        # One right and one wrong cell for each class keep the interval open on both sides.
        return np.append(used * width + used, used * width + np.roll(used, 1))

    def _order_free_of_names(self, truth: Array, predicted: Array, places: Array) -> Array:
        """Sort cells by their counts, so that renamed classes get the same random draws."""
        rows = np.bincount(places, self.weights.rows, len(truth))
        tally = self.row_tally
        margins = [
            np.concatenate([part, np.zeros(self.cells.off_scale)]) for part in (tally.tp, tally.fp, tally.fn)
        ]
        keys = [margin[side] for margin in margins for side in (truth, predicted)]
        return np.lexsort([*keys, truth == predicted, rows])

    def to_numpy(self) -> Array:
        cells = self.shown
        width = cells.classes + bool(cells.off_scale)
        places = cells.truth * width + np.minimum(cells.predicted, cells.classes)
        counts = np.bincount(places, cells.counts, cells.classes * width).reshape(cells.classes, width)
        return counts if self.weights.sampled or self.prevalence else counts.astype(np.int64)


@dataclass(eq=False, kw_only=True)
class _ClassInClusters(CountTable):
    """Its four cells are sums. The table of all classes knows what each cluster adds to them."""

    whole: Clusters
    entries: tuple[Array, Array]
    """As `ClassEntries.of` gives them."""

    def _sample(self, weights: Weights, places: Array) -> Sample:
        whole, (entries, cells) = self.whole, self.entries
        own = whole.codes[entries], places[cells], whole.totals[entries]
        return Sample(
            weights.totals, weights.squares, clusters=OneClassClusters(*own, whole, entries, int(places[0]))
        )
