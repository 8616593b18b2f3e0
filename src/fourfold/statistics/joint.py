"""A function of several estimates that were made on the same rows: an average, or a paired difference."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from math import isnan, prod
from typing import Any, NamedTuple

import numpy as np

from fourfold.counting.combinations import count_combinations
from fourfold.counting.encoding import Coded
from fourfold.formulas.arrays import Array, sum_by
from fourfold.formulas.metric import Metric
from fourfold.intervals.sample import Sample
from fourfold.intervals.statistic import Statistic
from fourfold.samples.shared_rows import SharedRows
from fourfold.wording import figure

# Rows that no part can tell apart are merged, while there are at most this many kinds of them.
_MOST_KINDS = 1 << 16


class Part(NamedTuple):
    statistic: Statistic
    cells: Callable[[], Array]
    """Gives each shared row's cell in `statistic.sample`, or -1 for a row that this part left out.

    A part that counts each row several times gives one line of cells for each time.
    """
    name: str = ""


class JointStatistic(Statistic):
    """`combine` takes the parts' values along the last axis, and must also work on complex numbers."""

    def __init__(
        self, metric: Metric, parts: Sequence[Part], rows: SharedRows, combine: Callable[[Array], Any]
    ) -> None:
        self.metric, self._parts, self.rows, self.combine = metric, parts, rows, combine
        self.coarser: Callable[[], Sequence[Part]] | None = None
        """Gives parts of the same values that have fewer cells, for all but the value."""
        self.values = np.array([part.statistic.value for part in parts])
        with np.errstate(all="ignore"):
            self.value = float(combine(self.values))

    @cached_property
    def parts(self) -> Sequence[Part]:
        return self._parts if self.coarser is None else self.coarser()

    @cached_property
    @np.errstate(all="ignore")
    def slopes(self) -> Array:
        """The change in the value for a unit change in each part, by the complex-step method."""
        places = np.arange(len(self.values))
        return np.array([self.combine(self.values + 1e-30j * (places == at)).imag / 1e-30 for at in places])

    @cached_property
    def _kinds(self) -> tuple[SharedRows, list[Array]]:
        """The rows, merged where they are alike, and their cells in each part."""
        rows, cells = self.rows, [part.cells() for part in self.parts]
        sizes = [len(part.statistic.sample.totals) + 1 for part in self.parts]
        if rows.cluster or not cells or any(line.ndim > 1 for line in cells) or prod(sizes) > _MOST_KINDS:
            return rows, cells
        columns = [
            Coded(line.astype(np.intp) + 1, range(size)) for line, size in zip(cells, sizes, strict=True)
        ]
        if rows.strata is not None:
            columns.append(Coded(rows.strata.astype(np.intp), range(int(rows.strata.max()) + 1)))
        kinds, weights = count_combinations(columns, rows.weights)
        strata = None if rows.strata is None else kinds.pop().codes
        return SharedRows(len(weights.rows), weights, None, strata), [kind.codes - 1 for kind in kinds]

    def __getstate__(self) -> dict[str, Any]:
        """The ways to the cells may be closures, so a pickle holds the cells themselves."""
        parts = [part._replace(cells=partial(np.asarray, part.cells())) for part in self.parts]
        return vars(self) | {"parts": parts, "_parts": parts, "coarser": None}

    def rows_kept_apart(self) -> SharedRows:
        """Makes each row a cell of its own, for a pairing with another model, which may tell them apart."""
        self._kinds = self.rows, [part.cells() for part in self.parts]
        return self.rows

    @cached_property
    def sample(self) -> Sample:
        return self._kinds[0].sample()

    @property
    def freedom(self) -> float | None:
        return None if self.rows.cluster is None else self.sample.freedom

    def part_gradient(self, number: int) -> Array:
        """The gradient of one part, by each cell of the joint sample."""
        return self.from_part(number, self.parts[number].statistic.gradient())

    def from_part(self, number: int, per_cell: Array) -> Array:
        """From a value for each cell of one part to one for each cell of the joint sample."""
        # A row that was left out has cell -1, and so takes the 0 at the end.
        found = np.append(per_cell, 0.0).take(self._kinds[1][number])
        return np.asarray(found if found.ndim == 1 else found.sum(axis=0))

    @np.errstate(all="ignore")
    def gradient(self) -> Array:
        total = np.zeros(self._kinds[0].size)
        for number, slope in enumerate(self.slopes):
            total += slope * self.part_gradient(number)
        return total

    @np.errstate(all="ignore")
    def at(self, counts: Array) -> Array:
        values = []
        for part, cells in zip(self.parts, self._kinds[1], strict=True):
            size = len(part.statistic.sample.totals) + 1
            sums: Any = sum(sum_by(line + 1, counts, size) for line in np.atleast_2d(cells))
            values.append(part.statistic.at(sums[..., 1:]))
        return np.asarray(self.combine(np.stack(values, axis=-1)))

    def why_undefined(self) -> str:
        for statistic, _, name in self.parts:
            if isnan(statistic.value):
                return f"for {name}, {statistic.why_undefined()}" if name else statistic.why_undefined()
        return super().why_undefined()

    def working(self) -> list[str]:
        steps = [f"  {part.name}: {figure(part.statistic.value)}" for part in self.parts]
        return [f"{self.metric.name} = {self.metric.text}", *steps, f"Together: {figure(self.value)}"]
