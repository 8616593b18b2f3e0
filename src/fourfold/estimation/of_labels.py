"""A metric of many classes or labels: for one of them, averaged over them, or of whole rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import isnan
from typing import Any, NamedTuple, cast

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.label_columns import across_labels, each_label
from fourfold.errors import InputError, check_choice
from fourfold.estimation.of_scores import score_estimate
from fourfold.estimation.of_tables import check_label_or_average, fraction_of, table_estimate
from fourfold.estimation.over_folds import over_folds
from fourfold.formulas import many, per_class, probabilities, ranking
from fourfold.formulas.arrays import Array
from fourfold.formulas.metric import Metric
from fourfold.inputs.numbers import Weights
from fourfold.inputs.score_scale import ScoreScale
from fourfold.results.estimate import Estimate, changed
from fourfold.samples.by_label import ByLabel
from fourfold.samples.call_sample import CallSample
from fourfold.samples.class_sample import ClassSample
from fourfold.samples.label_rows import LabelRows
from fourfold.samples.label_sample import LabelSample
from fourfold.samples.row_cells import cells_at_threshold, cells_in_scores
from fourfold.samples.shared_rows import SharedRows
from fourfold.samples.table_sample import TableSample, hits_table
from fourfold.statistics.averages import AverageStatistic, HandTillStatistic, Mean, MeanAmountStatistic
from fourfold.statistics.joint import Part
from fourfold.wording import quoted


class RowEstimate(NamedTuple):
    """An estimate, and the ways to its rows and to each row's cell in it. A paired difference needs those."""

    estimate: Estimate
    rows: Callable[[], SharedRows]
    cells: Callable[[], Array]


@over_folds
def label_estimate(sample: ByLabel[Any], metric: Metric, **options: Any) -> Estimate:
    return on_rows(sample, metric, **options).estimate


def on_rows(
    sample: ByLabel[Any], metric: Metric, label: Label = None, average: str | None = None, **options: Any
) -> RowEstimate:
    """For one `label`, or an `average`; with neither, the macro average or the metric of whole rows."""
    if isinstance(sample, ClassSample):
        if metric.family != "ranking":
            return _of_distributions(sample, metric, **options)
        if metric is ranking.auc:
            check_choice("average", average, (None, *per_class.AVERAGES, "hand-till"))
            if average == "hand-till":
                check_label_or_average(label, "macro")
                if sample.over is not None:
                    raise InputError("Hand and Till's AUC is over every pair of classes. Leave out `over=`.")
                return _hand_till(sample)
    if isinstance(sample, CallSample) and metric.family == "multilabel":
        return _of_all_calls(sample, metric)
    check_label_or_average(label, average)
    ask = partial(_of_one, sample, metric, options)
    if label is not None:
        return _for_label(sample, sample.number_of(label), ask)
    if average not in (None, "macro"):
        sample.refuse_other_prevalence(f"The {average} average")
    if sample.over is not None:
        found = on_rows(sample.averaged, metric, None, average, **options)
        return found._replace(estimate=changed(found.estimate, over=sample.over))
    if average == "micro":
        return _micro(sample, _of_one(sample.pooled, metric, options, 0))

    def mean_of(each: ByLabel[Any]) -> RowEstimate:
        return _mean(each, partial(_of_one, each, metric, options), average or "macro")

    found = mean_of(sample)
    if isinstance(sample, LabelSample) and metric.sums_over_positives and sample.for_areas is not sample:
        coarse = sample.for_areas
        _joint(found).coarser = lambda: _joint(mean_of(coarse)).parts
    return found


def _joint(found: RowEstimate) -> AverageStatistic:
    return cast(AverageStatistic, found.estimate.statistic)


def _of_one(sample: ByLabel[Any], metric: Metric, options: dict[str, Any], number: int) -> Estimate:
    if isinstance(sample, CallSample):
        return table_estimate(sample.one(number), metric, **options)
    if options or metric.family != "ranking":
        return score_estimate(sample.one(number), metric, **options)
    if (metric, number) not in sample.kept:
        sample.kept[metric, number] = score_estimate(sample.one(number), metric)
    return cast(Estimate, sample.kept[metric, number])


def _for_label(sample: ByLabel[Any], number: int, ask: Callable[[int], Estimate]) -> RowEstimate:
    estimate, rows = changed(ask(number), label=sample.rows.labels[number]), sample.rows.used

    def known() -> Array:
        kept = rows.kept(number)
        return np.arange(rows.size) if kept is None else kept.nonzero()[0]

    def shared() -> SharedRows:
        index = known()
        strata = rows.is_positive[number][index] if estimate.statistic.stratified else None
        return SharedRows(
            len(index),
            rows.weights and rows.weights.take(index),
            rows.cluster and rows.cluster.take(index),
            strata,
        )

    return RowEstimate(estimate, shared, lambda: sample.cells(number)[known()])


def _micro(sample: ByLabel[Any], pooled: Estimate) -> RowEstimate:
    part = Part(pooled.statistic, sample.pooled_cells)
    return _averaged(
        sample,
        pooled,
        AverageStatistic(pooled.statistic, [part], sample.rows.used.shared, Mean(1, 1), "micro"),
    )


def _mean(sample: ByLabel[Any], ask: Callable[[int], Estimate], average: str) -> RowEstimate:
    rows = sample.rows.used
    present = [number for number, size in enumerate(sample.positives.values()) if size]
    asked = each_label(ask, present or [0], rows.size)
    found = dict(zip(present, asked, strict=False))
    # Leaving out a label that was never predicted would reward ignoring it.
    zeros = {
        at for at, each in found.items() if each.statistic.metric is per_class.precision and isnan(each.value)
    }
    parts = [_part(sample, number, each) for number, each in found.items() if number not in zeros]
    mean = Mean(len(parts), len(present))
    if average == "weighted":
        parts += [
            _share_of_rows(sample.known_positives(number), rows.shared)
            for number in sorted(present, key=zeros.__contains__)
        ]
    return _averaged(
        sample, asked[0], AverageStatistic(asked[0].statistic, parts, rows.shared, mean, average)
    )


def _part(sample: ByLabel[Any], number: int, estimate: Estimate) -> Part:
    return Part(estimate.statistic, partial(sample.cells, number), quoted(sample.rows.labels[number]))


def _share_of_rows(marked: Array, rows: SharedRows) -> Part:
    hits = hits_table(marked, replace(rows, cluster=None))
    return Part(table_estimate(hits, per_class.recall).statistic, partial(_cells_of_hits, hits, marked))


def _cells_of_hits(hits: TableSample, marked: Array) -> Array:
    cells = cells_at_threshold(hits.table, np.ones(2, dtype=bool), np.array([False, True]))
    return cells.astype(np.int8).take(marked.view(np.uint8))


def _averaged(sample: ByLabel[Any], like: Estimate, average: AverageStatistic) -> RowEstimate:
    variant = ", ".join(filter(None, [average.average, like.variant]))
    threshold = sample.common_threshold if isinstance(sample, CallSample) else like.threshold
    estimate = changed(like, statistic=average, n=sample.n, variant=variant, threshold=threshold, scale=None)
    return RowEstimate(estimate, average.rows_kept_apart, partial(np.arange, average.rows.size))


def _hand_till(sample: ClassSample) -> RowEstimate:
    rows, classes = sample.rows.used, sample.true_classes
    weights = rows.weights or Weights.of_ones(rows.size)
    sizes = np.bincount(classes, weights.totals)
    even = Weights(weights.rows, weights.totals / sizes[classes], weights.squares / sizes[classes] ** 2)

    def against_the_others(number: int) -> Estimate:
        return score_estimate(sample.for_areas.reweighted(number, even), ranking.auc)

    present = sizes.nonzero()[0].tolist()
    found = each_label(against_the_others, present or [0], rows.size)
    parts = [_part(sample.for_areas, number, each) for number, each in zip(present, found, strict=False)]
    shared, mean = replace(rows.shared, strata=classes), Mean(len(parts), len(parts))
    return _averaged(
        sample, found[0], HandTillStatistic(found[0].statistic, parts, shared, mean, "hand-till")
    )


def _of_distributions(sample: ClassSample, metric: Metric, **options: Any) -> RowEstimate:
    rows = sample.rows.used
    if metric is many.top_k_accuracy:
        k = options["k"]
        if isinstance(k, bool) or not (isinstance(k, int | np.integer) and 1 <= k <= len(rows.labels)):
            raise InputError(
                f"`k=` is {k!r}; give a whole number from 1 to {len(rows.labels):,}, the classes."
            )
        return _of_hits(rows, metric, sample.places < k, variant=f"k={k}")
    sample.need_probabilities(metric.name)
    if metric is probabilities.brier:
        return RowEstimate(
            Estimate(_summed_brier(rows, sample.scale), sample.n),
            lambda: rows.shared,
            partial(np.arange, rows.size),
        )
    if metric is probabilities.log_loss:
        scores, hits = sample.true_scores, np.ones(rows.size, dtype=bool)
    else:
        scores, hits = sample.top_class_confidence(metric.name)
    estimate = score_estimate(sample.as_scores(scores, hits), metric, **options)
    return RowEstimate(estimate, lambda: rows.shared, partial(cells_in_scores, scores, hits))


def _summed_brier(rows: LabelRows, scale: ScoreScale) -> MeanAmountStatistic:
    most = 1 if len(rows.labels) == 2 else 2

    def squared_errors(block: slice) -> Array:
        errors = np.subtract(scale.numbers_of(rows.scores[:, block]), rows.is_positive[:, block], dtype=float)
        return np.asarray(np.einsum("ij,ij->j", errors, errors) * (most / 2))

    text = f"mean over rows of the {'sum' if most == 2 else 'mean'} of (probability - outcome)^2"
    return MeanAmountStatistic(
        probabilities.brier, across_labels(squared_errors, rows.scores), rows.shared, most, text
    )


def _of_all_calls(sample: CallSample, metric: Metric) -> RowEstimate:
    sample.refuse_other_prevalence(metric.name)
    rows = sample.rows.used
    if metric is many.subset_accuracy:
        return _of_hits(
            rows, metric, rows.all_right(), threshold=sample.common_threshold, lower=sample.scale.lower
        )
    found = _micro(sample, fraction_of(sample.pooled.one(0), metric))
    return found._replace(estimate=changed(found.estimate, variant=None))


def _of_hits(rows: LabelRows, metric: Metric, marked: Array, **keys: Any) -> RowEstimate:
    hits = hits_table(marked, rows.shared)
    return RowEstimate(
        changed(fraction_of(hits, metric), **keys), lambda: rows.shared, partial(_cells_of_hits, hits, marked)
    )
