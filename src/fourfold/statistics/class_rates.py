"""One rate of every class of a table of plain rows. The classes are worked out together, along one axis."""

from functools import cached_property
from math import isnan

import numpy as np

from fourfold.formulas import per_class
from fourfold.formulas.arrays import Array
from fourfold.formulas.metric import Metric
from fourfold.intervals.closed_forms import (
    Proportion,
    dice_error,
    dice_from_jaccard,
    modified_wilson_limits,
    share_error,
    wilson_method,
)
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.samples.count_table import CountTable
from fourfold.statistics.tables import PooledStatistic


def are_class_rates(metric: Metric, table: CountTable) -> bool:
    is_rate = metric.family == "class" and (metric.is_fraction or metric is per_class.f1)
    return is_rate and table.is_plain and table.prevalence is None and table.cells.classes > 2


def class_rates(metric: Metric, table: CountTable) -> list["ClassRate"]:
    """One for each class. Those with the same counts share one, and with it any resamples."""
    rates, tally = _Rates(metric, table), table.cells.tally
    columns = (each[: table.cells.classes].tolist() for each in (tally.tp, tally.fp, tally.fn))
    counts = list(zip(*columns, strict=True))
    numbers = {own: number for number, own in enumerate(counts)}
    found = {own: ClassRate(rates, number) for own, number in numbers.items()}
    return [found[own] for own in counts]


class _Rates:
    def __init__(self, metric: Metric, table: CountTable) -> None:
        self.metric, self.table, tally = metric, table, table.cells.tally
        self.values: list[float] = metric(tally).tolist()
        share = per_class.jaccard if metric is per_class.f1 else metric
        self.shares, self.trials = share(tally), share.formula(tally)[1]
        self._limits: dict[IntervalSpec, list[tuple[float, float, bool]]] = {}

    @cached_property
    @np.errstate(all="ignore")
    def errors(self) -> Array:
        error = dice_error if self.metric is per_class.f1 else share_error
        return np.asarray(error(self.shares, self.trials))

    def limits(self, spec: IntervalSpec) -> list[tuple[float, float, bool]]:
        if spec not in self._limits:
            with np.errstate(all="ignore"):
                columns = modified_wilson_limits(self.shares, self.trials, spec)
            self._limits[spec] = list(zip(*(each.tolist() for each in columns), strict=True))
        return self._limits[spec]


class ClassRate(PooledStatistic):
    """Its own two-by-two table is made only for the working, a resample or a difference."""

    def __init__(self, rates: _Rates, number: int) -> None:
        self._rates, self._number, self.options = rates, number, {}
        self.metric, self.value = rates.metric, rates.values[number]

    @cached_property
    def table(self) -> CountTable:  # type: ignore[override]
        return self._rates.table.for_class(self._number)[0]

    @property
    def classes(self) -> Array:  # type: ignore[override]
        return np.array([False, True])

    @property
    def has_design(self) -> bool:
        return False

    @property
    def freedom(self) -> None:
        return None

    @property
    def se(self) -> float:
        return float(self._rates.errors[self._number])

    def proportion(self) -> Proportion | None:
        if self.metric is per_class.f1 or isnan(self.value):
            return None
        return Proportion(self.value, float(self._rates.trials[self._number]))

    def default(self, spec: IntervalSpec) -> Interval:
        low, high, is_modified = self._rates.limits(spec)[self._number]
        found = spec.answer(low, high, wilson_method(is_modified))
        return dice_from_jaccard(found) if self.metric is per_class.f1 else found
