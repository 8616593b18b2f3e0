"""The statistics of a count table, and the interval that each gets."""

from abc import abstractmethod
from functools import cached_property, partial
from math import inf, isnan, nan
from typing import Any

import numpy as np

from fourfold.formulas import chance_corrected, overall, per_class, two_raters
from fourfold.formulas.agreement_weights import AgreementWeights
from fourfold.formulas.arrays import Array
from fourfold.formulas.base_rates import precision_from_ratio
from fourfold.formulas.metric import Metric
from fourfold.formulas.tally import Cells, Tally
from fourfold.intervals import methods
from fourfold.intervals.averages import are_mostly_tiny, with_small_classes
from fourfold.intervals.closed_forms import (
    Proportion,
    dice_from_jaccard,
    log_wald,
    modified_wilson,
    share_error,
    wald,
    wilson,
)
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.mover import odds_ratio_interval, ratio_interval, through_two_rates
from fourfold.intervals.sample import Sample, Spread
from fourfold.intervals.shares import bunch_in_largest, effective_proportion
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.three_moment import ClusterSizes, Moments
from fourfold.intervals.unseen import Unseen, effect_sums, unseen_weights_in_table
from fourfold.samples.count_table import CountTable
from fourfold.statistics import table_working
from fourfold.wording import listing

# Turning the table over changes none of these, nor any coefficient of agreement.
_SYMMETRIC = overall.accuracy, overall.mcc, per_class.f1, per_class.jaccard, per_class.odds_ratio
_LIKELIHOOD_RATIOS = {
    per_class.lr_positive: (per_class.recall, per_class.fpr),
    per_class.lr_negative: (per_class.fnr, per_class.specificity),
}
_PREDICTIVE = {per_class.precision: per_class.lr_positive, per_class.npv: per_class.lr_negative}
_DICE = per_class.f1, two_raters.positive_agreement
_OF_TRUE_POSITIVES = per_class.precision, per_class.jaccard, *_DICE, overall.mcc, chance_corrected.kappa
_SMALL_CHANGE = 0.001


class TableStatistic(Statistic):
    def __init__(self, metric: Metric, table: CountTable) -> None:
        self.metric, self.table = metric, table
        self.value = float(self.evaluate(table.shown))

    @abstractmethod
    def evaluate(self, cells: Cells) -> Any: ...

    @abstractmethod
    def slopes(self, cells: Cells) -> Array: ...

    @property
    def sample(self) -> Sample:
        return self.table.layout.sample

    @property
    def freedom(self) -> float | None:
        return None if self.table.cluster is None else super().freedom

    @np.errstate(all="ignore")
    def at(self, counts: Array) -> Array:
        return np.asarray(self.evaluate(self.table.move(self.table.layout.cells.with_counts(counts))))

    def gradient(self) -> Array:
        return self._gradient

    @cached_property
    @np.errstate(all="ignore")
    def _gradient(self) -> Array:
        cells = self.table.layout.cells
        return self.table.unmove(self.slopes(self.table.move(cells)), cells)

    @property
    def is_symmetric(self) -> bool:
        return self.metric in _SYMMETRIC or self.metric.family in ("agreement", "two-raters")

    @cached_property
    def _is_weighted(self) -> bool:
        """A case's repeats under `folds=` share its weight, which is no sampling weight."""
        return not self.table.weighs_rows_alike and self.sample.is_weighted

    @cached_property
    def unseen_weights(self) -> Array:
        cells, sample, places = self.table.layout.cells, self.sample, self.table.layout.places
        if not self._is_weighted:
            return sample.row_weights
        rows = np.bincount(places, self.table.weights.rows, len(sample.totals))
        return unseen_weights_in_table(sample, rows, cells.truth, cells.predicted, self.is_symmetric)

    @cached_property
    @np.errstate(all="ignore")
    def spread_of_rows(self) -> Spread:
        """With weights, by the jackknife: a heavy row pulls the value its way, and flattens its slope."""
        if not self._is_weighted or self.average or self.table.layout.cells.classes > 2:
            return super().spread_of_rows
        sample = self.sample.unclustered
        weights = np.where(sample.totals > 0, sample.row_weights, nan)
        slopes = (self.value - self.at(np.maximum(sample.totals - np.diag(weights), 0))) / weights
        return sample.spread(np.where(np.isfinite(slopes), slopes, self.gradient()))

    @cached_property
    def unseen(self) -> Unseen:
        return Unseen.among(self.gradient() * self.unseen_weights)

    @cached_property
    def moments_of_rows(self) -> Moments:
        """A few heavy rows bend the statistic: a rare class's precision goes as 1 over its false alarms."""
        moments = super().moments_of_rows
        if not self._is_weighted or not moments.variance > 0:
            return moments
        return moments._replace(third=moments.third + self._curvature())

    @np.errstate(all="ignore")
    def _curvature(self) -> float:
        """The second derivative along the change of the table that moves the value most readily."""
        totals = self.sample.totals
        direction = np.where(totals > 0, self.sample.squares * self.gradient(), 0.0)
        step = _SMALL_CHANGE / np.fmax.reduce(abs(direction) / totals)
        found = (self.at(totals + np.outer([-step, step], direction)).sum() - 2 * self.value) / step**2
        return float(found) if np.isfinite(found) else 0.0

    @cached_property
    def moments(self) -> Moments:
        """One patient may have a rare finding in every row, and be flagged in each."""
        moments, cells = super().moments, self.table.layout.cells
        if not self.has_clusters or self.metric not in _OF_TRUE_POSITIVES or self.average:
            return moments
        sizes = self.cluster_sizes
        if self.exposure is None:
            agreed = np.where(cells.truth == cells.predicted, cells.counts, 0)
            sizes = ClusterSizes.of(self.sample, 1.0 * (agreed < agreed.max()))
        rise = self.moments_of_rows.rise * sizes.rows
        return moments._replace(rise=np.fmax(moments.rise, rise))

    @property
    def has_design(self) -> bool:
        return self.table.cluster is not None or not self.table.weighs_rows_alike

    def why_undefined(self) -> str:
        return self.metric.undefined if self.table.cells.counts.any() else "there are no rows"

    def default(self, spec: IntervalSpec) -> Interval:
        if not self.has_design and (proportion := self.proportion()):
            return modified_wilson(proportion, spec)
        if self.table.prevalence is not None and not self.table.off_scale:
            observed, positive = self.table.as_observed(), np.arange(2) == self.table.positive
            recall, fpr = (
                PooledStatistic(rate, observed, positive, {}) for rate in (per_class.recall, per_class.fpr)
            )
            return through_two_rates(self._at_rates, recall, fpr, self.table.cluster is not None, spec)
        return super().default(spec)

    def _at_rates(self, recall: Array, fpr: Array) -> Array:
        """At another prevalence, the two rates decide the whole table."""
        cells = self.table.layout.cells
        flagged = np.where(cells.truth == self.table.positive, recall[:, None], fpr[:, None])
        return self.at(np.where(cells.predicted == self.table.positive, flagged, 1 - flagged))

    def classical(self, spec: IntervalSpec) -> Interval:
        if proportion := self.proportion():
            return wilson(proportion, spec)
        if self.metric.is_ratio:
            return log_wald(self.value, self.se, spec)
        return super().classical(spec)


class TallyStatistic(TableStatistic):
    """A statistic of each class's TP, FP, FN and TN."""

    @abstractmethod
    def of_tally(self, tally: Tally) -> Any: ...

    def trials(self, tally: Tally) -> Any:
        """The denominator of a statistic that is a proportion, else None."""
        return None

    def evaluate(self, cells: Cells) -> Any:
        return self.of_tally(cells.tally)

    def slopes(self, cells: Cells) -> Array:
        return cells.gradient(self.of_tally)

    @property
    def counts_each_row_once(self) -> bool:
        return True

    @property
    def has_design(self) -> bool:
        return super().has_design or not self.counts_each_row_once

    @property
    def se(self) -> float:
        if self.table.is_plain and self.counts_each_row_once and (proportion := self.proportion()):
            return float(share_error(self.value, proportion.size))
        return super().se

    def proportion(self) -> Proportion | None:
        return self._proportion

    @cached_property
    def _proportion(self) -> Proportion | None:
        trials = self.trials(self.table.cells.tally)
        if not trials or self.table.prevalence is not None:
            return None
        if self.table.is_plain and self.counts_each_row_once:
            return Proportion(self.value, float(trials))
        if not self.has_design:
            return Proportion(self.value, self.sample.effective_size(self.exposure))
        return effective_proportion(self.value, self.sample, self.gradient(), self.exposure)

    @cached_property
    def moments(self) -> Moments:
        """The patient with the most rows may be the one with the most errors, and be missing."""
        moments = super().moments
        if not self.has_clusters or self.trials(self.table.cells.tally) is None:
            return moments
        fall, rise = Unseen(*self.moments_of_rows[3:5]).scaled(bunch_in_largest(self))
        return moments._replace(fall=np.fmax(moments.fall, fall), rise=np.fmax(moments.rise, rise))

    @cached_property
    def exposure(self) -> Array | None:
        cells = self.table.layout.cells
        return None if self.trials(cells.tally) is None else cells.gradient(self.trials)


class OverallStatistic(TallyStatistic):
    """Accuracy and MCC."""

    def of_tally(self, tally: Tally) -> Any:
        return self.metric(tally)

    def trials(self, tally: Tally) -> Any:
        return self.metric.formula(tally)[1] if self.metric.is_fraction else None

    def working(self) -> list[str]:
        return table_working.overall(self.metric, self.table, self.value)


class PooledStatistic(TallyStatistic):
    """A per-class metric on one class's counts, or on the sum of several (the micro average)."""

    def __init__(self, metric: Metric, table: CountTable, classes: Array, options: dict[str, float]) -> None:
        self.classes, self.options = classes, options
        super().__init__(metric, table)

    def of_tally(self, tally: Tally) -> Any:
        return self.metric(per_class.pooled(tally, self.classes), **self.options)

    def trials(self, tally: Tally) -> Any:
        return (
            self.metric.formula(per_class.pooled(tally, self.classes))[1] if self.metric.is_fraction else None
        )

    @property
    def counts_each_row_once(self) -> bool:
        return self.metric in (per_class.recall, per_class.precision) or self.counts_one_class

    @property
    def counts_one_class(self) -> bool:
        return bool(np.count_nonzero(self.classes) == 1)

    def default(self, spec: IntervalSpec) -> Interval:
        if self.metric is per_class.prevalence and (self.table.prevalence is not None or self.classes.all()):
            return spec.answer(self.value, self.value, methods.FIXED)
        if self.metric is per_class.odds_ratio:
            return self._of_four_cells(spec)
        if self.metric in _LIKELIHOOD_RATIOS:
            top, bottom = map(self._other, _LIKELIHOOD_RATIOS[self.metric])
            return ratio_interval(top, bottom, self._rates_are_linked, spec)
        if self.metric is per_class.youden:
            rates = self._other(per_class.recall), self._other(per_class.fpr)
            return through_two_rates(np.subtract, *rates, self._rates_are_linked, spec)
        if self.table.prevalence is not None and self.counts_one_class and self.metric in _PREDICTIVE:
            return self._from_likelihood_ratio(spec)
        if self.metric in _DICE and self.table.prevalence is None and not self.has_design:
            return dice_from_jaccard(self._other(per_class.jaccard).default(spec))
        return super().default(spec)

    @cached_property
    def exposure(self) -> Array | None:
        return self._other(per_class.jaccard).exposure if self.metric in _DICE else super().exposure

    def _other(self, metric: Metric) -> "PooledStatistic":
        table = self.table.as_observed() if self.counts_one_class else self.table
        return PooledStatistic(metric, table, self.classes, {})

    @property
    def _rates_are_linked(self) -> bool:
        """The rates of two classes are linked only by clusters, or by pooling."""
        return self.table.cluster is not None or not self.counts_one_class

    def _from_likelihood_ratio(self, spec: IntervalSpec) -> Interval:
        assert self.table.prevalence is not None
        share = self.table.prevalence if self.classes[self.table.positive] else 1 - self.table.prevalence
        ratio = self._other(_PREDICTIVE[self.metric]).interval(spec)
        low, high = precision_from_ratio(np.array([*ratio]), share)
        limits = (low, high) if self.metric is per_class.precision else (1 - high, 1 - low)
        return spec.answer(*limits, ratio.method, ratio.approximate)

    def _of_four_cells(self, spec: IntervalSpec) -> Interval:
        cells = self.table.layout.cells
        parts = [cells.gradient(partial(_count, self.classes, number)) for number in range(4)]
        return odds_ratio_interval(self, np.array(parts), self.unseen_weights, spec)

    def working(self) -> list[str]:
        return table_working.pooled(self.metric, self.table, self.classes, self.options, self.value)


def _count(classes: Array, number: int, tally: Tally) -> Any:
    return [*per_class.pooled(tally, classes)][number]


class MeanStatistic(TallyStatistic):
    """The macro or weighted average of a per-class metric, and balanced accuracy."""

    def __init__(self, metric: Metric, table: CountTable, by_size: bool, options: dict[str, float]) -> None:
        self.by_size, self.options = by_size, options
        self.classes = table.cells.tally.actual > 0
        if metric is not overall.balanced_accuracy:
            self.average = "weighted" if by_size else "macro"
            self.classes &= table.averaged
        self.averaged = per_class.recall if metric is overall.balanced_accuracy else metric
        super().__init__(metric, table)

    def of_tally(self, tally: Tally) -> Any:
        if self.metric is overall.balanced_accuracy:
            return self.metric(tally, self.classes)
        return per_class.mean_over_classes(self.metric, tally, self.classes, self.by_size, **self.options)

    @cached_property
    def class_values(self) -> dict[Any, float]:
        values = self.averaged(self.table.shown.tally, **self.options)
        return {self.table.classes.labels[number]: values[number] for number in np.flatnonzero(self.classes)}

    def default(self, spec: IntervalSpec) -> Interval:
        if self.metric.is_ratio:
            return log_wald(self.value, self.se, spec, self.freedom)
        return super().default(spec)

    @property
    def is_approximate(self) -> bool:
        if self.metric.is_ratio:
            return True
        return self.table.cells.classes > 2 and are_mostly_tiny(self.table.row_tally.actual[self.classes])

    @property
    def bias(self) -> float:
        """What is slight in one small class adds up over many."""
        cells = self.table.layout.cells
        if cells.classes == 2 or self.metric.is_ratio:
            return 0.0
        variances = cells.with_counts(self.sample.squares).tally
        return per_class.bias_of_mean(
            self.averaged, cells.tally, variances, self.classes, self.by_size, **self.options
        )

    @cached_property
    def moments_of_rows(self) -> Moments:
        cells, rows = self.table.layout.cells, self.table.row_tally
        sides = [(cells.truth, rows.actual)]
        if self.is_symmetric and not cells.off_scale:
            sides.append((cells.predicted, rows.called))
        return with_small_classes(super().moments_of_rows, self.sample.squares * self.gradient() ** 2, sides)

    def why_undefined(self) -> str:
        lacking = [label for label, value in self.class_values.items() if isnan(value)]
        return f"for {listing(lacking)}, {self.averaged.undefined}" if lacking else super().why_undefined()

    def working(self) -> list[str]:
        return table_working.mean(
            self.averaged, self.table, self.classes, self.by_size, self.options, self.value
        )


class AgreementStatistic(TableStatistic):
    """Cohen's kappa and its kin."""

    def __init__(self, metric: Metric, table: CountTable, weights: AgreementWeights) -> None:
        self.weights = weights
        super().__init__(metric, table)

    def evaluate(self, cells: Cells) -> Any:
        return chance_corrected.agreement_of(self.metric, cells, self.weights).value

    def slopes(self, cells: Cells) -> Array:
        return chance_corrected.agreement_gradient(
            chance_corrected.agreement_of(self.metric, cells, self.weights), cells
        )

    @property
    def bounds(self) -> tuple[float, float]:
        from_margins = self.metric in (chance_corrected.kappa, chance_corrected.scott)
        if self.weights.name == "unweighted" or (from_margins and self.weights.name != "custom"):
            return (-inf, 1) if self.table.off_scale and self.value < -1 else self.metric.bounds
        return -inf, 1

    @cached_property
    def unseen(self) -> Unseen:
        if self.weights.name == "unweighted" or self.table.cells.classes == 2:
            return super().unseen
        return Unseen.typical(effect_sums(self.gradient() * self.unseen_weights))

    def classical(self, spec: IntervalSpec) -> Interval:
        if self.metric is chance_corrected.kappa:
            return wald(self.value, self.se, spec, methods.FLEISS_COHEN_EVERITT).within(*self.bounds)
        freedom = self.freedom or self.table.weights.rows.sum() - 1
        return wald(self.value, self.se, spec, methods.GWET_T, freedom).within(*self.bounds)

    def working(self) -> list[str]:
        return table_working.agreement(self.metric, self.table, self.weights)
