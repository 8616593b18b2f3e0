"""Which estimates and notes the summary of labels against labels holds."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from fourfold.arguments import Label
from fourfold.errors import Note
from fourfold.estimation.clustered_positives import cluster_notes
from fourfold.estimation.doubts import notes_of, selected_truth
from fourfold.estimation.of_tables import table_estimate, table_estimates_by_class
from fourfold.formulas import chance_corrected, overall, per_class
from fourfold.formulas.arrays import Array
from fourfold.formulas.metric import in_summary
from fourfold.results.estimate import Estimate
from fourfold.samples.doubtful_labels import ignore_notes, label_notes
from fourfold.samples.table_sample import TableSample
from fourfold.wording import counted, figure, listing, percent, quoted

_FOR_EACH_CLASS = (per_class.precision, per_class.recall, per_class.specificity, per_class.f1)
_AVERAGED = (per_class.precision, per_class.recall, per_class.f1)
_FEW_ROWS = 30
BASELINE, NEVER_PREDICTED, PARADOX, RARER_POSITIVES = (
    "baseline",
    "never-predicted",
    "paradox",
    "rarer-positives",
)


def table_estimates(sample: TableSample, each_class: bool = True) -> Iterator[Estimate]:
    ask = partial(table_estimate, sample)
    yield ask(overall.accuracy)
    if sample.oriented:
        yield ask(overall.balanced_accuracy)
    yield ask(chance_corrected.kappa)
    if sample.table.classes.ordered:
        yield from (ask(chance_corrected.kappa, weights=weights) for weights in ("linear", "quadratic"))
    yield ask(overall.mcc)
    if not sample.oriented:
        return
    if sample.positive is not None:
        moved = sample.prevalence is not None
        yield from (
            ask(metric) for metric in in_summary("class") if not (moved and metric is per_class.prevalence)
        )
    if sample.positive is None or len(sample.labels) > 2 or sample.stated.over:
        # Over all classes, each micro average is the accuracy.
        averages = ("macro", "weighted", "micro") if sample.stated.over else ("macro", "weighted")
        yield from (ask(metric, average=average) for average in averages for metric in _AVERAGED)
        if each_class:
            yield from _each_class(sample)


def table_notes(sample: TableSample, confidence: float) -> list[str]:
    found = [*notes_of(selected_truth(sample)), *sample.notes, *over_notes(sample.stated.over)]
    found += label_notes(sample.table, sample.counts)
    found += chain(*ignore_notes(sample.counts, sample.stated))
    if sample.n:
        found += _paradox(sample)
    if not sample.oriented:
        return [
            *found,
            "Precision, recall and their kin need to know which side is the truth: "
            "set `rows=` to 'truth' or 'predicted'.",
        ]
    if sample.n:
        found += [
            *_baseline(sample, confidence),
            *_never_predicted(sample),
            *_few_rows(sample),
            *cluster_notes(sample),
            *_base_rate(sample),
        ]
    return found


def over_notes(over: Sequence[Label] | None) -> Iterator[str]:
    if over is not None:
        yield (
            f"The macro, micro and weighted averages run over {listing(over, 30)} alone. Every row is still "
            "counted, and the other figures are of all the classes."
        )


def _each_class(sample: TableSample) -> Iterator[Estimate]:
    classes, positive = sample.table.classes, sample.positive
    sizes = zip(classes.labels, sample.table.row_tally.actual.tolist(), strict=False)
    labels = [label for label, rows in sizes if (rows or classes.stated) and label != positive]
    by_metric = [table_estimates_by_class(sample, metric, labels) for metric in _FOR_EACH_CLASS]
    return chain.from_iterable(zip(*by_metric, strict=True))


def _baseline(sample: TableSample, confidence: float) -> Iterator[str]:
    sizes = sample.table.shown.tally.actual
    baseline, accuracy = sizes.max() / sizes.sum(), table_estimate(sample, overall.accuracy)
    if accuracy.interval(confidence).low <= baseline:
        verdict = "no better" if accuracy.value <= baseline else "not clearly better"
        yield Note(
            f"Accuracy ({figure(accuracy.value)}) is {verdict} than always calling the largest class, "
            f"{listing([sample.labels[sizes.argmax()]])} ({figure(baseline)}). "
            "Judge by the rates of each class.",
            BASELINE,
        )


def _never_predicted(sample: TableSample) -> Iterator[str]:
    tally = sample.table.row_tally
    if labels := [
        sample.table.classes.labels[number]
        for number in np.flatnonzero((tally.actual > 0) & (tally.called == 0))
    ]:
        yield Note(
            f"Never predicted: {listing(labels)}. Such a class has no precision, "
            "and counts as 0 in an average of precisions.",
            NEVER_PREDICTED,
        )


def _few_rows(sample: TableSample) -> Iterator[str]:
    labels, sizes = sample.labels, sample.table.row_tally.actual
    if len(labels) == 2 and sample.positive is not None:
        positive = sample.table.positive
        for size, side, rate in (
            (sizes[positive], "positive", "recall"),
            (sizes[1 - positive], "negative", "specificity"),
        ):
            if 0 < size < _FEW_ROWS:
                yield (
                    f"Only {counted(size, side)}: too few to pin down {rate}. "
                    "Read the interval, not the value."
                )
    elif small := [label for label, size in zip(labels, sizes, strict=False) if 0 < size < _FEW_ROWS]:
        yield Note(
            f"Fewer than {_FEW_ROWS} rows in {listing(small)}: too few to pin down their rates. "
            "Read the intervals, not the values.",
            "small-classes",
        )


def _base_rate(sample: TableSample) -> Iterator[str]:
    if len(sample.labels) != 2 or sample.positive is None or sample.table.prevalence is not None:
        return
    prevalence, precision = (
        table_estimate(sample, each).value for each in (per_class.prevalence, per_class.precision)
    )
    if 0 < prevalence < 1 and 0 < precision < 1:
        rarer = float(f"{prevalence / 10:.1g}")
        there = per_class.precision(sample.table.at_prevalence(rarer).shown.tally)[sample.table.positive]
        yield Note(
            f"Precision will fall where positives are rarer. It is {figure(precision)} at this prevalence "
            f"({percent(prevalence)}) and would be {figure(there)} "
            f"at {percent(rarer)}. Try your own with `at_prevalence`.",
            RARER_POSITIVES,
        )


def _paradox(sample: TableSample) -> Iterator[str]:
    cells, classes = sample.table.shown, sample.table.classes
    if cells.counts.any():
        parts = chance_corrected.agreement_of(chance_corrected.kappa, cells, classes.agreement_weights(None))
        yield from paradox(
            parts.observed, parts.value, (parts.first + parts.second) / 2, classes.labels, not sample.oriented
        )


def paradox(
    agreement: float, kappa: float, shares: Array, labels: Sequence[Label], raters: bool = True
) -> Iterator[str]:
    """Why kappa is low when agreement is high, if it is. `shares` are those of the classes, pooled."""
    kind, advice = "ratings", " Report it with the agreement on each class, and Gwet's AC1."
    if not raters:
        # Against a truth, AC1 would only hide the misses.
        kind, advice = "labels", ""
    if agreement >= 0.7 and kappa <= min(agreement - 0.3, 0.6) and shares.max() >= 0.7:
        yield Note(
            f"Agreement is high ({agreement:.0%}) but kappa is low ({figure(kappa, 2)}), "
            f"because {shares.max():.0%} of the {kind} are {quoted(labels[int(shares.argmax())])}: "
            f"chance alone would agree {(agreement - kappa) / (1 - kappa):.0%} of the time. "
            f"Kappa then rests on the few other {kind}.{advice}",
            PARADOX,
        )
