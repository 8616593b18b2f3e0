"""A metric of labels against labels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.encoding import Coded
from fourfold.errors import InputError, check_choice
from fourfold.estimation.over_folds import over_folds
from fourfold.formulas import overall, per_class, two_raters
from fourfold.formulas.arrays import Array
from fourfold.formulas.metric import Metric
from fourfold.formulas.readings import SCALES
from fourfold.intervals.statistic import Statistic
from fourfold.results.estimate import Estimate, changed
from fourfold.samples.row_cells import cells_in_table
from fourfold.samples.table_sample import TableSample
from fourfold.statistics.averages import ShareStatistic
from fourfold.statistics.class_rates import are_class_rates, class_rates
from fourfold.statistics.largest_kappa import LargestKappaStatistic
from fourfold.statistics.tables import (
    AgreementStatistic,
    MeanStatistic,
    OverallStatistic,
    PooledStatistic,
    TableStatistic,
)
from fourfold.statistics.undefined import UndefinedStatistic
from fourfold.wording import exact, listing

NEEDS_BOTH_CLASSES = "another prevalence needs both classes in the truth"


@over_folds
def table_estimate(sample: TableSample, metric: Metric, **options: Any) -> Estimate:
    if metric.family in ("class", "workload"):
        return _of_classes(sample, metric, **options)
    if metric.family == "agreement":
        return _beyond_chance(sample, metric, **options)
    if metric is two_raters.max_kappa:
        return estimate_on(sample, LargestKappaStatistic(metric, sample.table))
    if metric.family == "two-raters":
        return _of_one_class(sample, metric, **options)
    if metric is overall.balanced_accuracy:
        return estimate_on(
            sample, MeanStatistic(metric, sample.oriented_table(metric.name).as_observed(), False, {})
        )
    return estimate_on(sample, OverallStatistic(metric, sample.table))


def table_estimates_by_class(
    sample: TableSample, metric: Metric, labels: Sequence[Label], **options: Any
) -> list[Estimate]:
    """As `table_estimate` for each of the `labels`."""
    if sample.folds is not None or not are_class_rates(metric, sample.table):
        return each_label(table_estimate, sample, metric, labels, **options)
    table, rows = sample.oriented_table(metric.name), sample.audit.rows_used
    rates, numbers = class_rates(metric, table), table.classes.numbers
    return [
        Estimate(rates[numbers[label]], rows, None, label, threshold=sample.threshold, lower=sample.lower)
        for label in labels
    ]


def each_label(
    estimate: Callable[..., Estimate], sample: Any, metric: Metric, labels: Sequence[Label], **options: Any
) -> list[Estimate]:
    return [changed(estimate(sample, metric, **options | {"label": label}), label=label) for label in labels]


def estimate_on(
    sample: TableSample,
    statistic: TableStatistic,
    variant: str | None = None,
    label: Label = None,
    scale: str | None = None,
    over: tuple[Label, ...] | None = None,
) -> Estimate:
    found: Statistic = statistic
    if statistic.table.prevalence and not sample.table.cells.tally.actual.all():
        found = UndefinedStatistic(statistic.metric, statistic.sample, NEEDS_BOTH_CLASSES)
    return Estimate(
        found,
        sample.audit.rows_used,
        variant,
        label,
        threshold=sample.threshold,
        prevalence=sample.prevalence,
        scale=scale,
        lower=sample.lower,
        over=over,
    )


def _of_classes(
    sample: TableSample, metric: Metric, label: Label = None, average: str | None = None, **options: float
) -> Estimate:
    table = sample.oriented_table(metric.name)
    check_label_or_average(label, average)
    variant = (
        ", ".join(filter(None, [average, *(f"{name}={exact(value)}" for name, value in options.items())]))
        or None
    )
    if average == "micro":
        pooled = PooledStatistic(metric, table, table.averaged, options)
        return estimate_on(sample, pooled, variant, over=table.over)
    if metric.free_of_prevalence and average != "weighted":
        table = table.as_observed()
    if average is not None:
        mean = MeanStatistic(metric, table, average == "weighted", options)
        return estimate_on(sample, mean, variant, over=table.over)
    if label is None:
        number = sample.positive_number(metric.name, " Or ask for one `label=` or an `average=`.")
    else:
        number = table.classes.number_of(label)
    table, marked, label = table.for_class(number)
    return estimate_on(sample, PooledStatistic(metric, table, marked, options), variant, label)


def check_label_or_average(label: Label, average: str | None) -> None:
    check_choice("average", average, (None, *per_class.AVERAGES))
    if label is not None and average is not None:
        raise InputError("Give `label=` or `average=`, not both.")


def _beyond_chance(
    sample: TableSample, metric: Metric, weights: Any = None, scale: str = "landis-koch"
) -> Estimate:
    check_choice("scale", scale, SCALES)
    credit = sample.table.classes.agreement_weights(weights)
    return estimate_on(sample, AgreementStatistic(metric, sample.table, credit), credit.variant, scale=scale)


def _of_one_class(sample: TableSample, metric: Metric, label: Label = None) -> Estimate:
    classes = sample.table.classes
    if label is None and classes.positive is None:
        raise InputError(
            f"{metric.name} is about one class, and nothing says which of {listing(classes.labels)}. "
            "Name it with `label=`."
        )
    table, marked, label = sample.table.for_class(
        classes.number_of(classes.positive if label is None else label)
    )
    return estimate_on(sample, PooledStatistic(metric, table, marked, {}), None, label)


def fraction_of(sample: TableSample, metric: Metric) -> Estimate:
    """A plain fraction of a two-by-two table."""
    return estimate_on(
        sample, ShareStatistic(metric, sample.table, np.arange(2) == sample.table.positive, {})
    )


def cells_of_rows(estimate: Estimate, sample: TableSample, truth: Coded, predicted: Coded) -> Array:
    """Each row's cell in an estimate of `sample`, from the raw values that it counted."""
    table = estimate.statistic.table if isinstance(estimate.statistic, TableStatistic) else sample.table
    return cells_in_table(sample, table, estimate.label, truth, predicted)
