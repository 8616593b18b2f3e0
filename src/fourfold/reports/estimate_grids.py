"""Estimate records as tables for people."""

from collections.abc import Sequence
from math import isnan
from typing import Any

from fourfold.evaluation.wording import figure, percent
from fourfold.formulas.metric import find_metric
from fourfold.reports.document import Block, Grid, Paragraph

Record = dict[str, Any]
_MOST_ROWS = 60


def title_of(record: Record) -> str:
    metric = find_metric(record["metric"])
    details = record["variant"] or ", ".join(
        name.upper() if len(name) <= 3 else name for name in metric.synonyms
    )
    title = metric.title[0].upper() + metric.title[1:]
    return f"{title} ({details})" if details else title


def interval_of(record: Record) -> str:
    return "none" if isnan(record["low"]) else f"{figure(record['low'])} to {figure(record['high'])}"


def compact(record: Record) -> str:
    """A value and its interval, narrow enough for three to a line."""
    if record["undefined"]:
        return "undefined"
    joint = "-" if record["low"] >= 0 else " to "
    return f"{record['value']:z.3f} ({record['low']:z.2f}{joint}{record['high']:z.2f})"


def metric_grid(records: Sequence[Record], titles: Sequence[str] | None = None) -> list[Block]:
    """One estimate a row, with its interval and the interval's method."""
    titles = titles or [title_of(record) for record in records]

    def row(title: str, record: Record) -> list[str]:
        if record["undefined"]:
            return [title, "undefined", "", record["undefined"]]
        return [
            title,
            figure(record["value"]),
            interval_of(record),
            record["method"] + ", approximate" * record["approximate"],
        ]

    header = ["", "Value", f"{percent(records[0]['confidence'])} interval", "Method"]
    return [Grid(header, list(map(row, titles, records)), "lrrl")]


def side_by_side(
    records: Sequence[Record], key: str, heading: str, metrics: Sequence[str], sizes: dict[Any, float]
) -> list[Block]:
    """One class, label or group a row, and a few metrics across."""
    found = {(record[key], record["metric"]): record for record in records}
    names = list(dict.fromkeys(record[key] for record in records))

    rows = [
        [str(name), f"{sizes[name]:,.0f}", *(compact(found[name, metric]) for metric in metrics)]
        for name in names[:_MOST_ROWS]
    ]
    titles = [title_of({"metric": metric, "variant": None}).partition(" (")[0] for metric in metrics]
    shown = [record for record in records if record["metric"] in metrics and not record["undefined"]]
    methods = ", ".join(
        dict.fromkeys(record["method"] + ", approximate" * record["approximate"] for record in shown)
    )
    footer = f"In brackets: {percent(records[0]['confidence'])} intervals; {methods}."
    if len(names) > _MOST_ROWS:
        footer += f" The first {_MOST_ROWS} of {len(names):,} are shown; the JSON output has all."
    return [Grid([heading, "Rows", *titles], rows, "l" + "r" * (1 + len(metrics))), Paragraph(footer)]
