"""What stands behind an estimate: a statistic, its sample, and the interval methods on the two."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property
from math import isfinite, isnan, nan, sqrt

from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.formulas.metric import Metric
from fourfold.intervals import methods
from fourfold.intervals.closed_forms import Proportion, clopper_pearson, wald, wilson
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.resampling import bootstrap_draws, percentile_interval
from fourfold.intervals.sample import Sample, Spread
from fourfold.intervals.three_moment import ClusterSizes, Moments, in_clusters, moments_of, three_moment
from fourfold.intervals.unseen import Unseen


class Statistic(ABC):
    """A kind of statistic gives its sample, value on any counts, gradient and working.

    From those it gets a standard error and every interval, with weights and clusters. It overrides
    `default` or `classical` where it has a better or a textbook method. Only `value` is eager.
    """

    metric: Metric
    value: float
    stratified = False
    """It does not depend on the prevalence, so each class is resampled on its own."""
    average: str | None = None
    """For a mean over classes or labels: "macro", "micro", "weighted" or "hand-till"."""

    @property
    @abstractmethod
    def sample(self) -> Sample: ...

    @abstractmethod
    def at(self, counts: Array) -> Array:
        """The value for each row of `counts`, which is laid out like `sample.totals`."""

    @abstractmethod
    def gradient(self) -> Array:
        """The change in the value for one more unit of weight in each cell."""

    @abstractmethod
    def working(self) -> list[str]:
        """The formula, then the steps with this data's numbers."""

    @property
    def bounds(self) -> tuple[float, float]:
        return self.metric.bounds

    @property
    def freedom(self) -> float | None:
        """Degrees of freedom, where there are few enough independent units to matter."""
        return self.sample.freedom

    @property
    def has_design(self) -> bool:
        """Its rows are not just equal and independent, so no method for such rows keeps its name."""
        return self.sample.has_design

    @property
    def has_clusters(self) -> bool:
        return self.freedom is not None and self.sample.clusters is not None

    @property
    def bias(self) -> float:
        """About how much too high the value runs, where that is known."""
        return 0.0

    @property
    def is_approximate(self) -> bool:
        """Its default interval is known not to hold its confidence on samples like this."""
        return False

    @property
    def exposure(self) -> Array | None:
        """Marks the cells that the value mostly rests on, to count their clusters; None for all."""
        return None

    @property
    def coarseness(self) -> float:
        """The chance that two rows have the same output, taken as 1 for predicted classes."""
        return 1.0

    @property
    def scarcer_class_size(self) -> float | None:
        """For scores, the effective number in the class that sets its uncertainty."""
        return None

    def ranks_in_class(self) -> Array | None:
        """For one score, each cell's mid-rank within its class, from -0.5 to 0.5."""
        return None

    @property
    def error_bound(self) -> float:
        """The most by which binning the scores can have moved the value."""
        return 0.0

    def why_undefined(self) -> str:
        return self.metric.undefined

    @cached_property
    def spread(self) -> Spread:
        return self.sample.spread(self.gradient())

    @cached_property
    def spread_of_rows(self) -> Spread:
        """As if the rows were not in clusters."""
        return self.sample.unclustered.spread(self.gradient()) if self.has_clusters else self.spread

    @property
    def se(self) -> float:
        return sqrt(self.spread.variance) if isfinite(self.value) else nan

    @cached_property
    def unseen(self) -> Unseen:
        return Unseen.among(self.gradient() * self.sample.row_weights)

    @cached_property
    def cluster_sizes(self) -> ClusterSizes:
        return ClusterSizes.of(self.sample, self.exposure)

    @cached_property
    def moments_of_rows(self) -> Moments:
        """As if the rows were not in clusters."""
        unseen = self.unseen
        if max(unseen) < 1e-15:  # Rounding error, where no cell moves the value.
            unseen = Unseen.at_either_end(
                self.value, self.bounds, self.sample.unclustered.effective_size(self.exposure)
            )
        return moments_of(self.value, self.spread_of_rows, unseen, self.bias)

    @cached_property
    def moments(self) -> Moments:
        if not self.has_clusters:
            return self.moments_of_rows
        return in_clusters(self.moments_of_rows, self.spread, self.cluster_sizes, self.freedom)

    @property
    def design_effect(self) -> float:
        if not self.has_clusters:
            return 1.0
        return self.sample.design_effect_of(self.spread, self.spread_of_rows, self.exposure)

    def proportion(self) -> Proportion | None:
        """The value as successes among trials, if that is what it is."""
        return None

    def limits(self, spec: IntervalSpec) -> Interval:
        """As `interval`, but worked out once for all the estimates that rest on this statistic."""
        if spec not in self._intervals:
            self._intervals[spec] = self.interval(spec)
        return self._intervals[spec]

    @cached_property
    def _intervals(self) -> dict[IntervalSpec, Interval]:
        return {}

    def interval(self, spec: IntervalSpec) -> Interval:
        if isnan(self.value):
            return spec.answer(nan, nan, methods.NO_INTERVAL)
        found = self._asked_for(spec)
        if found.method in methods.WITH_DESIGN and self.has_design:
            return replace(found, method=methods.WITH_DESIGN[found.method])
        return found

    def _asked_for(self, spec: IntervalSpec) -> Interval:
        if spec.method is None:
            found = self.default(spec)
            if isnan(found.low) or isnan(found.high):
                # As with a single cluster: nothing shows how far the value may be out.
                found = spec.answer(*self.bounds, methods.WHOLE_RANGE)
            if self.is_approximate:
                found = replace(found, approximate=True)
            return found.within(*self.bounds).holding(self.value)
        if spec.method == "classical":
            return self.classical(spec)
        if spec.method == "bootstrap":
            return self.bootstrap(spec)
        proportion = self.proportion()
        if proportion is None:
            raise InputError(
                f"The {spec.method} interval is for a plain proportion, which this {self.metric.title} "
                "is not. Use the default, 'classical' or 'bootstrap'."
            )
        return (wilson if spec.method == "wilson" else clopper_pearson)(proportion, spec)

    def default(self, spec: IntervalSpec) -> Interval:
        return three_moment(self.moments, self.bounds, spec)

    def classical(self, spec: IntervalSpec) -> Interval:
        return wald(self.value, self.se, spec, methods.DELTA_METHOD).within(*self.bounds)

    def bootstrap(self, spec: IntervalSpec) -> Interval:
        draws = bootstrap_draws(self.sample, spec)
        return percentile_interval(self.at, draws, spec, methods.PERCENTILE_BOOTSTRAP)
