"""The report on one classifier: what was read, the matrix, the metrics, the notes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from fourfold.arguments import Label
from fourfold.errors import without_notes
from fourfold.estimation.score_summary import headline_estimates
from fourfold.estimation.table_summary import RARER_POSITIVES, table_estimates
from fourfold.formulas.readings import SCALES
from fourfold.inputs.score_scale import ScoreScale, condition
from fourfold.intervals.interval import DEFAULT_SPEC, IntervalSpec
from fourfold.objects.confusion import Confusion
from fourfold.objects.scores import Scores
from fourfold.reports.content.estimate_grids import deferred_records, metric_grid, of_family, side_by_side
from fourfold.reports.content.groups import add_groups
from fourfold.reports.content.matrix import matrix_blocks
from fourfold.reports.content.sections import (
    add_working,
    class_sizes,
    forest_of,
    four_counts,
    opening,
    unlabelled,
)
from fourfold.reports.document import Chart, Document, Paragraph, Record, Section, Slider
from fourfold.results.estimate import Estimate
from fourfold.results.groups import Groups, GroupTable
from fourfold.results.tables import Summary
from fourfold.samples.group_thresholds import GroupThresholds, of_group
from fourfold.wording import percent, quoted_among

_MOST_CLASSES_IN_JSON_MATRIX = 1000
_CHANGED_BY_PREVALENCE = ("precision", "npv", "f1", "accuracy", "kappa", "mcc")


def confusion_report(
    confusion: Confusion,
    title: str,
    about: Sequence[str] = (),
    *,
    prevalence: float | None = None,
    explain: bool = False,
    spec: IntervalSpec = DEFAULT_SPEC,
) -> Document:
    summary = confusion.summary(spec.confidence, spec.method)
    document = start(title, [*about, str(summary.audit)], summary, confusion.labels, confusion.positive)
    add_table(document, confusion, deferred_records(summary), spec)
    moved = _moved(confusion, prevalence)
    _add_moved(document, moved, prevalence, spec)
    if confusion.sample.grouping:
        whole = partial(confusion.groups.summary, confidence=spec.confidence, method=spec.method)
        samples = confusion.sample.groups
        found = {
            group: list(table_estimates(each, each_class=False)) for group, each in samples.members.items()
        }
        tables = None if prevalence is None else confusion.at_prevalence(prevalence).groups
        add_groups(document, GroupTable(samples, found, spec), _moved_groups(tables, spec), whole)
    if explain:
        add_working(document, [*unlabelled(summary.estimates), *moved], spec)
    return document


def scores_report(
    scores: Scores,
    title: str,
    about: Sequence[str] = (),
    *,
    threshold: Any = None,
    prevalence: float | None = None,
    explain: bool = False,
    spec: IntervalSpec = DEFAULT_SPEC,
) -> Document:
    given, threshold = threshold, of_group(threshold)
    summary = scores.summary(threshold, spec.confidence, spec.method)
    about = [*about, f"{summary.audit} {class_sizes(scores)}."]
    document = start(title, about, summary, scores.labels, scores.positive)

    threshold = scores.default_threshold if threshold is None else scores.sample.countable(threshold)
    document.input |= {"threshold": threshold, **bin_facts(scores)}
    add_scale(document, scores.sample.scale)
    slider = Slider(lambda: scores, threshold, spec)
    document.sections.append(Section("Curves and thresholds", [slider]))
    records = deferred_records(summary)
    ranking = of_family(records, "ranking")
    blocks = metric_grid(ranking)
    if scores.resolution:
        blocks.append(Paragraph(f"Binning changes the AUC by at most {document.input['auc_error_bound']:g}."))
    document.sections.append(Section("Ranking, over all thresholds", blocks))
    if calibration := of_family(records, "probabilities"):
        charts = [
            Chart("calibration", "Calibration", lambda: scores.calibration(confidence=spec.confidence)),
            Chart(
                "decision-curve", "Decision curve", lambda: scores.decision_curve(confidence=spec.confidence)
            ),
        ]
        document.sections.append(Section("The scores as probabilities", [*metric_grid(calibration), *charts]))
    table = None if threshold is None else scores.at(threshold)
    if table is not None:
        add_table(document, table, records[len(ranking + calibration) :], spec)
    moved = _moved(table, prevalence)
    if prevalence is not None:
        moved.append(scores.at_prevalence(prevalence).average_precision())
    _add_moved(document, moved, prevalence, spec)
    if threshold is not None and scores.positives and scores.negatives:
        ladder = Chart(
            "ladder", "At other prevalences", lambda: scores.ladder(threshold, confidence=spec.confidence)
        )
        document.sections.append(Section("At other prevalences", [ladder]))
    if scores.sample.grouping:
        cuts = given if isinstance(given, GroupThresholds) else threshold
        whole = partial(scores.groups.summary, threshold=cuts, confidence=spec.confidence, method=spec.method)
        tables = (
            None if prevalence is None or cuts is None else scores.at_prevalence(prevalence).groups.at(cuts)
        )
        shown = whole() if cuts is None else _headline(scores, cuts, spec)
        add_groups(document, shown, _moved_groups(tables, spec), whole)
    if explain:
        add_working(document, [*unlabelled(summary.estimates), *moved], spec)
    return document


def _headline(scores: Scores, cuts: Any, spec: IntervalSpec) -> GroupTable:
    samples = scores.sample.groups
    found = {
        group: headline_estimates(each, of_group(cuts, group)) for group, each in samples.members.items()
    }
    return GroupTable(samples, found, spec)


def add_scale(document: Document, scale: ScoreScale) -> None:
    """How the scores were read, in the opening lines and the JSON."""
    document.input |= scale_facts(scale)
    first = document.sections[0]
    document.sections[0] = Section(first.title, [*first.blocks, *map(Paragraph, scale.described())])


def scale_facts(scale: ScoreScale) -> dict[str, Any]:
    return {"lower": scale.lower, "grades": scale.grades, "logits": scale.logits}


def bin_facts(scores: Scores) -> dict[str, float]:
    if scores.resolution is None:
        return {}
    return {"resolution": scores.resolution, "auc_error_bound": scores.auc().error_bound}


def start(
    title: str, about: Sequence[str], summary: Summary, labels: list[Label], positive: Label
) -> Document:
    facts: dict[str, Any] = {**summary.audit.record(), "labels": labels, "positive": positive}
    return Document(
        title, [opening(about)], list(summary.notes), facts, deferred_records(summary), results=[summary]
    )


def add_table(
    document: Document,
    confusion: Confusion,
    records: list[Record],
    spec: IntervalSpec,
    cut: str = "",
) -> None:
    threshold = confusion.sample.threshold
    cut = cut if threshold is None else f" at {condition(threshold, confusion.sample.lower)}"
    chart = Chart("confusion-matrix", f"Confusion matrix{cut}", lambda: confusion)
    document.sections.append(Section(chart.title, [*matrix_blocks(confusion), chart]))
    kappa = confusion.kappa()
    overall = metric_grid([record for record in records if record["label"] is None])
    if not kappa.undefined:
        kappas = [confusion.kappa(record["variant"]) for record in records if record["metric"] == "kappa"]
        words = ", ".join(
            f'"{each.reading()}"' + (f" ({each.variant})" if each.variant else "") for each in kappas
        )
        overall.append(Paragraph(f"On the scale of {SCALES['landis-koch'][0]}, kappa is {words}."))
    document.sections.append(Section(f"Metrics{cut}", overall))
    document.sections += _class_sections(
        confusion, [record for record in records if record["label"] is not None]
    )
    document.extras["counts"] = _counts(confusion)


def _moved(confusion: Confusion | None, prevalence: float | None) -> list[Estimate]:
    if confusion is None or prevalence is None:
        return []
    moved = confusion.at_prevalence(prevalence)
    return [getattr(moved, metric)() for metric in _CHANGED_BY_PREVALENCE]


def _add_moved(
    document: Document,
    estimates: list[Estimate],
    prevalence: float | None,
    spec: IntervalSpec,
) -> None:
    if prevalence is None:
        return
    moved = [each.record(spec) for each in estimates]
    lead = Paragraph("By Bayes' rule, with the same recall and specificity.")
    document.sections.append(Section(f"At prevalence {percent(prevalence)}", [lead, *metric_grid(moved)]))
    document.estimates += moved
    document.notes = without_notes(document.notes, RARER_POSITIVES)


def _moved_groups(groups: Groups[Confusion] | None, spec: IntervalSpec) -> list[GroupTable]:
    if groups is None:
        return []
    return [
        GroupTable(groups.samples, {group: [getattr(each, metric)()] for group, each in groups.items()}, spec)
        for metric in ("precision", "npv")
    ]


def _class_sections(confusion: Confusion, records: list[Record]) -> list[Section]:
    if not records:
        return []
    sizes = dict(zip(confusion.labels, confusion.sample.table.row_tally.actual, strict=False))
    metrics = "precision", "recall", "f1"
    blocks = side_by_side(records, "label", "Class", metrics, sizes)
    chart = Chart("by-class", "Each class", lambda: forest_of(records, metrics, "label"))
    sections = [Section("Each class against the rest", [*blocks, chart])]
    if positive := [record for record in records if record["label"] == confusion.positive]:
        name = quoted_among(confusion.positive, confusion.labels)
        sections.append(Section(f"{name} against the rest", metric_grid(positive)))
    return sections


def _counts(confusion: Confusion) -> dict[str, Any]:
    oriented = confusion.sample.oriented
    counts: dict[str, Any] = {"labels": confusion.labels, "rows": "truth" if oriented else None}
    if len(confusion.labels) <= _MOST_CLASSES_IN_JSON_MATRIX:
        counts["matrix"] = confusion.to_numpy()
    if oriented and confusion.positive is not None:
        counts |= four_counts(confusion.sample)
    return counts
