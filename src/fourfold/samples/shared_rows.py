"""Rows on which several estimates were made."""

from dataclasses import dataclass, replace

import numpy as np

from fourfold.counting.encoding import Coded
from fourfold.counting.units import sample_of
from fourfold.formulas.arrays import Array
from fourfold.inputs.numbers import Weights
from fourfold.intervals.sample import Sample


@dataclass(frozen=True, eq=False)
class SharedRows:
    size: int
    weights: Weights | None = None
    cluster: Coded | None = None
    strata: Array | None = None
    """Each row's class, numbered from 0. Only for parts that all hold the class sizes fixed, as AUC does."""

    def sample(self) -> Sample:
        """Each row is a cell of its own."""
        weights = self.weights or Weights.of_ones(self.size)
        strata = None if self.strata is None else self.strata.astype(np.intp)
        if self.cluster is None:
            return Sample(weights.totals, weights.squares, strata)
        return replace(sample_of(weights, self.cluster, np.arange(self.size), weights), strata=strata)
