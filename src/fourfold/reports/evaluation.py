"""The report on one classifier: what was read, the matrix, the metrics, the notes."""

from collections.abc import Sequence
from typing import Any

from fourfold.errors import counted, listing, quoted
from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.scores import Scores
from fourfold.evaluation.tables import Summary
from fourfold.evaluation.wording import exact, percent
from fourfold.formulas.readings import SCALES
from fourfold.reports.document import Document, Paragraph, Section, Working
from fourfold.reports.estimate_grids import Record, metric_grid, side_by_side
from fourfold.reports.matrix import matrix_blocks

_MOST_CLASSES_IN_JSON_MATRIX = 1000
_CHANGED_BY_PREVALENCE = ("precision", "npv", "f1", "accuracy", "kappa", "mcc")


def confusion_report(
    confusion: Confusion,
    title: str,
    about: Sequence[str] = (),
    *,
    prevalence: float | None = None,
    explain: bool = False,
    confidence: float = 0.95,
    method: str | None = None,
) -> Document:
    summary = confusion.summary(confidence, method)
    document = _start(title, [*about, str(summary.audit)], summary, confusion)
    _add_table(document, confusion, list(summary), prevalence, confidence, method)
    if explain:
        _add_working(document, summary, confidence, method)
    return document


def scores_report(
    scores: Scores,
    title: str,
    about: Sequence[str] = (),
    *,
    threshold: float | None = None,
    prevalence: float | None = None,
    explain: bool = False,
    confidence: float = 0.95,
    method: str | None = None,
) -> Document:
    summary = scores.summary(threshold, confidence, method)
    sides = (
        f"{counted(scores.positives, 'positive')} ({quoted(scores.positive)}) and "
        f"{counted(scores.negatives, 'negative')}"
    )
    document = _start(title, [*about, f"{summary.audit} {sides}."], summary, scores)
    records = list(summary)
    ranking = [record for record in records if record["threshold"] is None]
    document.sections.append(Section("Ranking, over all thresholds", metric_grid(ranking)))
    threshold = scores.default_threshold if threshold is None else threshold
    document.input["threshold"] = threshold
    if threshold is not None:
        _add_table(document, scores.at(threshold), records[len(ranking) :], prevalence, confidence, method)
    elif prevalence is not None:
        document.notes.append("`prevalence=` moves the metrics at a cut-off, so it needs `threshold=` here.")
    if explain:
        _add_working(document, summary, confidence, method)
    return document


def _start(title: str, about: Sequence[str], summary: Summary, source: Confusion | Scores) -> Document:
    facts: dict[str, Any] = {**summary.audit.record(), "labels": source.labels, "positive": source.positive}
    opening = Section("", [Paragraph(line) for line in about])
    return Document(title, [opening], list(summary.notes), facts, list(summary))


def _add_table(
    document: Document,
    confusion: Confusion,
    records: list[Record],
    prevalence: float | None,
    confidence: float,
    method: str | None,
) -> None:
    threshold = confusion._origin.threshold
    cut = "" if threshold is None else f" at score >= {exact(threshold)}"
    document.sections.append(Section(f"Confusion matrix{cut}", matrix_blocks(confusion)))
    kappa = confusion.kappa()
    overall = metric_grid([record for record in records if record["label"] is None])
    if not kappa.undefined:
        kappas = [confusion.kappa(record["variant"]) for record in records if record["metric"] == "kappa"]
        words = ", ".join(
            f'"{each.reading()}"' + f" ({each.variant})" * bool(each.variant) for each in kappas
        )
        overall.append(Paragraph(f"On the scale of {SCALES['landis-koch'][0]}, kappa is {words}."))
    document.sections.append(Section(f"Metrics{cut}", overall))
    document.sections += _class_sections(
        confusion, [record for record in records if record["label"] is not None]
    )
    document.extras["counts"] = _counts(confusion)
    if prevalence is not None:
        moved = [
            record
            for record in confusion.at_prevalence(prevalence).summary(confidence, method)
            if record["metric"] in _CHANGED_BY_PREVALENCE
        ]
        moved.sort(key=lambda record: _CHANGED_BY_PREVALENCE.index(record["metric"]))
        lead = Paragraph("By Bayes' rule, with the same recall and specificity.")
        document.sections.append(Section(f"At prevalence {percent(prevalence)}", [lead, *metric_grid(moved)]))
        document.estimates += moved
        document.notes = [note for note in document.notes if "`at_prevalence`" not in note]


def _class_sections(confusion: Confusion, records: list[Record]) -> list[Section]:
    if not records:
        return []
    sizes = dict(zip(confusion.labels, confusion._table.row_tally.actual, strict=False))
    sections = [
        Section(
            "Each class against the rest",
            side_by_side(records, "label", "Class", ("precision", "recall", "f1"), sizes),
        )
    ]
    if positive := [record for record in records if record["label"] == confusion.positive]:
        sections.append(Section(f"{listing([confusion.positive])} against the rest", metric_grid(positive)))
    return sections


def _counts(confusion: Confusion) -> dict[str, Any]:
    oriented = confusion._origin.oriented
    counts: dict[str, Any] = {"labels": confusion.labels, "rows": "truth" if oriented else None}
    if len(confusion.labels) <= _MOST_CLASSES_IN_JSON_MATRIX:
        counts["matrix"] = confusion.to_numpy()
    if oriented and confusion.positive is not None:
        counts |= {cell: getattr(confusion, cell) for cell in ("tp", "fp", "fn", "tn")}
    return counts


def _add_working(document: Document, summary: Summary, confidence: float, method: str | None) -> None:
    method = None if method in ("wilson", "exact") else method
    steps = [estimate.explain(confidence, method) for estimate in summary.estimates if estimate.label is None]
    document.sections.append(Section("Working", [Working("\n\n\n".join(steps))]))
    document.extras["working"] = steps
