"""Metrics by group, and the gaps between the groups."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, cast

from fourfold.intervals.interval import IntervalSpec
from fourfold.reports.content.estimate_grids import (
    MOST_ROWS,
    compact,
    footer,
    interval_heading,
    interval_of,
    short_title,
)
from fourfold.reports.document import Abridged, Block, Chart, Document, Grid, Paragraph, Record, Section
from fourfold.results.estimate import Estimate
from fourfold.results.groups import GroupTable
from fourfold.samples.base import GroupSamples
from fourfold.samples.grouping import group_name
from fourfold.samples.rating_sample import RatingSample
from fourfold.samples.score_sample import ScoreSample
from fourfold.samples.table_sample import TableSample
from fourfold.statistics.gaps import GapStatistic
from fourfold.wording import figure

_HEADLINE = (
    *((metric, variant) for metric in ("auc", "average_precision") for variant in (None, "macro")),
    *((metric, None) for metric in ("recall", "specificity", "precision", "accuracy", "kappa")),
    *(("kappa", "quadratic"), ("f1", "macro"), ("balanced_accuracy", None)),
)
_SHOWN = 5
TOO_SMALL = "* Too small: it rests on too few rows to say much."


def add_groups(
    document: Document,
    table: GroupTable,
    moved: Sequence[GroupTable] = (),
    whole: Callable[[], GroupTable] | None = None,
) -> None:
    """`moved` has single metrics at another prevalence. `whole` gives every metric, if `table` has few."""
    kinds = dict.fromkeys(_kind_of(each) for each in table.estimates if each.label is None)
    shown: list[tuple[Any, ...]] = [(*kind, None) for kind in _HEADLINE if (*kind, None) in kinds][:_SHOWN]
    if len(kinds) <= _SHOWN + 1 or not shown:
        shown = list(kinds)[: _SHOWN + 1]
    part = table
    if shown:
        part = table.only(
            lambda each: _kind_of(each) in shown if each.label is None else each.metric == "auc"
        )
    records, extra = list(part), [record for each in moved for record in each]
    shown += dict.fromkeys(map(_kind, extra))
    headline = [record for record in records + extra if record["label"] is None]
    by = " and ".join(table.by)
    blocks: list[Block] = (
        [*_side_by_side(table.samples, headline, shown), *_by_label(table.samples, records)]
        if shown
        else [_one_metric(table)]
    )
    blocks.append(Chart("by-group", f"By {by}", lambda: table))
    document.sections.append(Section(f"By {by}", blocks))
    first = {_kind(_keys(gap)): gap for gap in _gaps(part, *moved) if gap.label is None}
    if listed := [first[kind] for kind in shown if kind in first]:
        document.sections.append(Section("Gaps between groups", gap_blocks(listed, table.spec)))

    def gap_records(of: GroupTable) -> list[Record]:
        return [gap.record(table.spec) | _extremes(gap) for gap in _gaps(of, *moved)]

    def in_full() -> tuple[list[Record], list[Record], Sequence[str]]:
        every = table if whole is None else whole()
        return list(every), gap_records(every), every.notes

    document.estimates += records + extra
    document.extras["gaps"] = gap_records(part)
    document.abridged.append(Abridged(records, table.notes, in_full))
    add_group_facts(document, table.samples)
    document.notes += table.notes


def _gaps(*tables: GroupTable) -> list[Estimate]:
    return [gap for each in tables for gap in each.gaps if not gap.statistic.metric.is_ratio]


def _kind_of(estimate: Estimate) -> tuple[Any, ...]:
    return estimate.metric, estimate.variant, estimate.prevalence


def add_group_facts(document: Document, groups: GroupSamples[Any]) -> None:
    document.extras["groups"] = [
        {"group": group_name(group), **each.audit.record()} for group, each in groups.members.items()
    ]
    document.input |= {"by": list(groups.by), "rows_without_group": groups.ungrouped}


def _kind(record: Record) -> tuple[Any, ...]:
    return record["metric"], record["variant"], record["prevalence"]


def _marked(records: Sequence[Record]) -> list[str]:
    marks = ("*" if record["too_small"] else " " for record in records)
    return [cell + mark for cell, mark in zip(compact(records), marks, strict=True)]


def _sizes(groups: GroupSamples[Any]) -> dict[str, list[str]]:
    members = list(groups.members.values())
    sizes = {"Items" if isinstance(members[0], RatingSample) else "Rows": [each.n for each in members]}
    if isinstance(members[0], ScoreSample):
        sizes["Positives"] = [each.ranking.class_rows[0] for each in members]
    elif isinstance(members[0], TableSample) and members[0].positive is not None:
        sizes["Positives"] = [each.table.row_tally.actual[each.table.positive] for each in members]
    return {title: [f"{size:,.0f}" for size in column] for title, column in sizes.items()}


def _side_by_side(
    groups: GroupSamples[Any], records: Sequence[Record], kinds: list[tuple[Any, ...]]
) -> list[Block]:
    names = [str(group_name(group)) for group in groups.members]
    columns = [[record for record in records if _kind(record) == kind] for kind in kinds]
    across = 3 if max(map(len, names)) <= 18 else 2
    starts, blocks = [0, *range(2, len(columns), across), len(columns)], []
    for start, end in pairwise(starts):
        cells = {} if start else _sizes(groups)
        cells |= {short_title(column[0]) + " ": _marked(column) for column in columns[start:end]}
        rows = [list(row) for row in zip(names, *cells.values(), strict=True)]
        shown = [record for column in columns[start:end] for record in column]
        align = "l" + "r" * len(cells)
        blocks.append(Grid(["Group", *cells], rows, align, most_rows=MOST_ROWS, other_estimates=shown))
    return [*blocks, _footer(records)]


def _footer(records: Sequence[Record]) -> Paragraph:
    return Paragraph(
        footer(records) + (f" {TOO_SMALL}" if any(record["too_small"] for record in records) else "")
    )


def _by_label(groups: GroupSamples[Any], records: Sequence[Record]) -> list[Block]:
    aucs = [record for record in records if record["metric"] == "auc" and record["label"] is not None]
    if not aucs:
        return []
    members = {group_name(group): each for group, each in groups.members.items()}
    places = next(iter(members.values())).numbers
    aucs.sort(key=lambda record: places[record["label"]])
    rows = [
        [
            str(each["label"]),
            str(each["group"]),
            f"{members[each['group']].positives[each['label']]:,}",
            cell,
        ]
        for each, cell in zip(aucs, _marked(aucs), strict=True)
    ]
    header = ["Label", "Group", "Positives", "AUC "]
    return [Grid(header, rows, "llrr", most_rows=MOST_ROWS, other_estimates=aucs), _footer(aucs)]


def _keys(gap: Estimate) -> Record:
    """Those of the estimates that it lies between."""
    variant = (gap.variant or "").rpartition(", ")[0] or None
    return {"metric": gap.metric, "variant": variant, "prevalence": gap.prevalence}


def _extremes(gap: Estimate) -> dict[str, Any]:
    groups = [None] if gap.undefined else cast(GapStatistic, gap.statistic).groups
    return {"highest": group_name(groups[-1]), "lowest": group_name(groups[0])}


def gap_blocks(gaps: Sequence[Estimate], spec: IntervalSpec) -> list[Block]:
    def row(gap: Estimate) -> list[str]:
        title = short_title(_keys(gap))
        title += "" if gap.label is None else f", {gap.label}"
        if gap.undefined:
            return [title, "none", "", gap.undefined]
        # A cell that began with a right-to-left name would be read from the wrong end.
        ends = "from {lowest} to {highest}".format(**_extremes(gap))
        return [title, figure(gap.value), interval_of(gap.record(spec)), ends]

    header = ["", "Gap", interval_heading(spec.confidence), "Groups"]
    remark = (
        "The highest group less the lowest. "
        "The interval allows for having picked those two; if it starts at 0, the groups may not differ."
    )
    if any(gap.record(spec)["approximate"] for gap in gaps):
        remark += " It is approximate."
    return [Grid(header, list(map(row, gaps)), "lrrl", most_rows=MOST_ROWS), Paragraph(remark)]


def group_table_blocks(table: GroupTable) -> list[Block]:
    """How a table prints: one metric with its gap, or the headline metrics of a summary."""
    if len(table) > len(table.samples.members):
        document = Document("", [])
        add_groups(document, table)
        whole = Paragraph(f"These are a few of {len(table):,} estimates; to_polars() has all.")
        return [*(block for section in document.sections for block in section.blocks), whole]
    return [_one_metric(table), *gap_blocks(table.gaps, table.spec)]


def _one_metric(table: GroupTable) -> Grid:
    records = list(table)
    title = short_title(records[0]) + ("" if records[0]["label"] is None else f", {records[0]['label']}")
    sizes = _sizes(table.samples)
    rows = [
        [
            str(each["group"]),
            *size,
            figure(each["value"]),
            interval_of(each),
            ("too small" if each["too_small"] else ""),
        ]
        for each, *size in zip(records, *sizes.values(), strict=True)
    ]
    header = [", ".join(table.by), *sizes, title, interval_heading(records[0]["confidence"]), ""]
    return Grid(header, rows, "l" + "r" * (len(sizes) + 2) + "l", most_rows=MOST_ROWS, estimates=records)
