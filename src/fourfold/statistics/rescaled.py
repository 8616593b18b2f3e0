"""A metric that is another on a different scale. It takes that one's interval, rescaled."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from fourfold.formulas.arrays import Array
from fourfold.formulas.metric import Metric
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.sample import Sample, Spread
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.three_moment import ClusterSizes
from fourfold.intervals.unseen import Unseen
from fourfold.wording import equation, figure


class RescaledStatistic(Statistic):
    """The metric's formula is a rising straight line in the value of `original`."""

    def __init__(self, metric: Metric, original: Statistic) -> None:
        self.metric, self.original, self.value = metric, original, float(metric(original.value))
        self.slope, self.stratified = float(metric(1.0) - metric(0.0)), original.stratified

    @property
    def sample(self) -> Sample:
        return self.original.sample

    @property
    def freedom(self) -> float | None:
        return self.original.freedom

    @property
    def error_bound(self) -> float:
        return self.slope * self.original.error_bound

    @cached_property
    def spread(self) -> Spread:
        return self.original.spread.scaled(self.slope)

    @cached_property
    def unseen(self) -> Unseen:
        return self.original.unseen.scaled(self.slope)

    @cached_property
    def cluster_sizes(self) -> ClusterSizes:
        return self.original.cluster_sizes

    @property
    def coarseness(self) -> float:
        return self.original.coarseness

    @property
    def scarcer_class_size(self) -> float | None:
        return self.original.scarcer_class_size

    def ranks_in_class(self) -> Array | None:
        return self.original.ranks_in_class()

    def at(self, counts: Array) -> Array:
        return np.asarray(self.metric(self.original.at(counts)))

    def gradient(self) -> Array:
        return self.slope * self.original.gradient()

    def interval(self, spec: IntervalSpec) -> Interval:
        found = self.original.limits(spec)
        return replace(found, low=float(self.metric(found.low)), high=float(self.metric(found.high)))

    def why_undefined(self) -> str:
        return self.original.why_undefined()

    def working(self) -> list[str]:
        filled = self.metric.text.replace(self.original.metric.title, figure(self.original.value, 6))
        return [
            *self.original.working(),
            *equation(self.metric.name, self.metric.text, filled, figure(self.value)),
        ]
