"""A coefficient of many raters joined to its sample."""

from collections.abc import Callable
from functools import cached_property
from math import inf, isfinite, nan, sqrt

import numpy as np

from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.intraclass import Intraclass, MeanSquares, f_limits
from fourfold.formulas.krippendorff import IntervalAlpha
from fourfold.formulas.metric import Metric
from fourfold.formulas.rated_items import Coefficient, Items, mean_over
from fourfold.formulas.rater_pairs import MeanKappa, judge_gap
from fourfold.intervals import methods
from fourfold.intervals.closed_forms import wald
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.ratings import (
    MOST_COARSE_GRADES,
    has_f_ratio,
    intraclass_interval,
    needs_no_unseen_item,
    rescaled_f,
)
from fourfold.intervals.sample import Sample, bessel
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.three_moment import three_moment_test
from fourfold.intervals.unseen import Unseen, unseen_weight
from fourfold.samples.panel import ItemLayout
from fourfold.statistics.rating_working import working
from fourfold.statistics.unseen_items import made_up_items


class RatingsStatistic(Statistic):
    @np.errstate(all="ignore")
    def __init__(self, metric: Metric, layout: ItemLayout, make: Callable[[Items], Coefficient]) -> None:
        """`make` builds the coefficient on the distinct items, and again with made-up ones added."""
        self.metric, self.layout, self.make = metric, layout, make
        self.coefficient, self.counts = make(layout.patterns.items), layout.patterns.weights.totals
        self.value = float(self.coefficient.value(self.counts))

    @property
    def n(self) -> int:
        return int(dot(self.layout.patterns.weights.rows, self.coefficient.used))

    @property
    def sample(self) -> Sample:
        return self.layout.sample

    @np.errstate(all="ignore")
    def at(self, counts: Array) -> Array:
        return np.asarray(self.coefficient.value(counts))

    @cached_property
    @np.errstate(all="ignore")
    def _gradient(self) -> Array:
        return self.coefficient.gradient(self.counts)

    def gradient(self) -> Array:
        return self._gradient

    @np.errstate(all="ignore")
    def working(self) -> list[str]:
        return working(self.coefficient, self.metric, self.layout, self.value)

    def why_undefined(self) -> str:
        return self.metric.undefined if self.layout.patterns.items.paired.any() else "no item has two ratings"

    @property
    def bounds(self) -> tuple[float, float]:
        # With gaps or partial credit, a coefficient can fall under -1.
        lowest, highest = self.metric.bounds
        return (lowest if self.value > lowest or lowest == 0 else -inf), highest

    @property
    def is_measured(self) -> bool:
        """It is a ratio of variances, on a scale too fine for a made-up item to be typical."""
        panel, coefficient = self.layout.panel, self.coefficient
        if isinstance(coefficient, Intraclass | IntervalAlpha):
            return int(np.count_nonzero(panel.frequencies)) > MOST_COARSE_GRADES or panel.measured
        return self.metric.name == "alpha" and panel.measured

    @cached_property
    @np.errstate(all="ignore")
    def se(self) -> float:
        if not isfinite(self.value):
            return nan
        terms = self.coefficient.textbook_gradient(self.counts, self.value, self.gradient())
        variance = self.sample.spread(terms).variance
        return sqrt(variance * (bessel(self.n) if self.sample.clusters is None else 1))

    @np.errstate(all="ignore")
    def default(self, spec: IntervalSpec) -> Interval:
        if self.sample.freedom == 0:
            return spec.answer(*self.bounds, methods.WHOLE_RANGE.noting("one cluster"))
        if self.metric is judge_gap:
            return three_moment_test(self.moments, spec)
        if self.is_measured and has_f_ratio(self.value, self._items, self._ratings):
            return rescaled_f(self.moments, self.spread.information, self._items, self._ratings, spec)
        return super().default(spec)

    @property
    def _items(self) -> float:
        """Their effective number, were they not in clusters."""
        return self.sample.unclustered.effective_size(self.exposure)

    @property
    def _ratings(self) -> float:
        """The mean number that an item has."""
        return float(mean_over(self.counts, self.layout.patterns.items.ratings, self.exposure))

    @property
    def exposure(self) -> Array:
        return self.coefficient.used

    @cached_property
    @np.errstate(all="ignore")
    def unseen(self) -> Unseen:
        """No cell is empty, so the unseen item is the worst of some made-up ones."""
        if needs_no_unseen_item(self.spread_of_rows) or (self.is_measured and self.spread.variance > 0):
            return super().unseen
        panel, items = self.layout.panel, self.layout.patterns.items
        made_up = made_up_items(items, self.coefficient.used, panel.frequencies[: len(panel.classes.labels)])
        weight = unseen_weight(self.sample, self.layout.patterns.weights.rows.sum())
        # A trace of each keeps a class that nobody used from making the gradient infinite.
        counts = np.append(self.counts, np.full(made_up.size, 1e-9 * weight))
        gradient = self.make(items.followed_by(made_up)).gradient(counts)
        return Unseen.among(gradient[items.size :] * weight)

    def classical(self, spec: IntervalSpec) -> Interval:
        if isinstance(self.coefficient, MeanKappa):
            return super().classical(spec)
        freedom = self.n - 1 if self.freedom is None else self.freedom
        return wald(self.value, self.se, spec, methods.GWET_T, freedom).within(*self.bounds)


class IntraclassStatistic(RatingsStatistic):
    coefficient: Intraclass

    def why_undefined(self) -> str:
        if self.coefficient.form[0] == "1" and self.layout.patterns.items.paired.any():
            return "it needs two or more items whose ratings differ"
        return super().why_undefined()

    @cached_property
    @np.errstate(all="ignore")
    def squares(self) -> MeanSquares:
        return self.coefficient.mean_squares(self.counts)

    def classical(self, spec: IntervalSpec) -> Interval:
        return spec.answer(*f_limits(self.squares, self.coefficient.form, spec.tail), methods.F_INTERVAL)

    def default(self, spec: IntervalSpec) -> Interval:
        if not (isfinite(self.value) and self.squares.items > 0 and self.squares.freedom.items > 0):
            return spec.answer(*self.bounds, methods.WHOLE_RANGE.noting("the items do not differ"))
        measured = (self.spread.information, self._items) if self.is_measured else None
        return intraclass_interval(self.moments, self.squares, self.coefficient.form, measured, spec)
