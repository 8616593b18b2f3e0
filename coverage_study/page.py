"""The tables and the chart of docs/intervals.md."""

import re
from pathlib import Path

import altair as alt
import polars as pl

from coverage_study.differences import correlation
from coverage_study.settings import Setting
from coverage_study.targets import (
    EQUAL_MODELS,
    IN_SCOPE,
    LEAST_COVERAGE,
    MOST_SHORTFALL,
    POWER_JUDGED,
    REASONS,
    SHORTFALL,
    TOO_WIDE,
    UNMARKED,
    WIDTH_JUDGED,
)

PAGE = Path(__file__).parent.parent / "docs" / "intervals.md"
CHART = PAGE.with_suffix(".svg")

_METHODS = ("default", "classical")
_NO_REASON = "None of these"


def _markdown(header: list[str], rows) -> str:
    def cell(value) -> str:
        return "" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines) if rows else "None."


def _ratio(width: float | None) -> str:
    return "" if width is None else f"{width:.2f}"


def _about(row: dict) -> list[str]:
    """A row's metric, true value and setting."""
    parts = [f"n = {row['n']:,}"]
    if row["classes"] > 1:
        parts.append(f"{row['cases']:.0f} cases")
    if row["classes"] > 2:
        parts.append(f"{row['classes']} classes")
    if row["raters"] > 2 or row["family"].startswith("measurements"):
        parts.append(f"{row['raters']} {'labels' if row['family'] == 'multilabel' else 'raters'}")
    if row["family"] == "differences":
        setting = Setting(**{field: row[field] for field in Setting.__dataclass_fields__})
        parts.append(f"r = {correlation(setting):.3g}")
    if row["family"] != "two-classes":
        parts.append(row["shape"])
    if row["design"] != "plain":
        parts.append(row["design"])
    return [row["metric"], f"{row['truth']:.3g}", ", ".join(parts)]


def _listed(results: pl.DataFrame, columns: dict[str, str]) -> str:
    """Each result with its setting, and these columns under their headings."""
    rows = [
        [*_about(row), *(_ratio(row[name]) if "width" in name else row[name] for name in columns.values())]
        for row in results.iter_rows(named=True)
    ]
    return _markdown(["Metric", "True value", "Setting", *columns], rows)


def totals(results: pl.DataFrame) -> str:
    held, judged = results.filter(IN_SCOPE & UNMARKED), results.filter(WIDTH_JUDGED)
    settings = results.select(Setting.__dataclass_fields__.keys()).n_unique()
    default, classical = (
        f"{(held[method].drop_nulls() >= LEAST_COVERAGE).mean():.1%}" for method in _METHODS
    )
    return (
        f"The study has {settings} settings, and {len(held):,} pairs of a metric and a setting "
        "that are not marked approximate.\n"
        f"The default covers at least 92% in **{default}** of them, and the "
        f"classical interval in {classical}.\nWith 30 or more cases a class, the default's median width is "
        f"**{judged['width'].median():.2f}** times the true one."
    )


def measured_again(results: pl.DataFrame) -> str:
    again = results.filter("measured_again")
    return f"That was done for {len(again)} of the {len(results):,} pairs."


def examples(results: pl.DataFrame) -> str:
    kappas = (pl.col("shape") == "given kappa") & (pl.col("metric") == "Kappa") & IN_SCOPE
    aucs = (pl.col("metric") == "AUC") & (pl.col("shape") == "normal") & (pl.col("tilt") == 0.5)
    return _listed(results.filter(kappas | aucs), {"Default": "default", "Classical": "classical"})


def similar_models(results: pl.DataFrame) -> str:
    fixed = results.filter(pl.col("metric") == "Difference in AUC").head(6)
    columns = {"Covers": "default", "Width": "width", "p < 0.05": "rejects"}
    return _listed(fixed, columns | {"DeLong: covers": "classical", "DeLong: p < 0.05": "classical_rejects"})


def overview(results: pl.DataFrame) -> str:
    width = pl.col("width").filter(WIDTH_JUDGED)
    by_metric = (
        results.filter(IN_SCOPE)
        .group_by("metric", maintain_order=True)
        .agg(
            pl.len(),
            *(pl.col(method).filter(UNMARKED | ~UNMARKED.any()).min() for method in _METHODS),
            pl.col("default").median().alias("median"),
            width.median(),
            UNMARKED.any().alias("unmarked"),
        )
    )
    rows = [
        [
            metric if unmarked else f"{metric} (approximate)",
            settings,
            default,
            median,
            classical,
            _ratio(wide),
        ]
        for metric, settings, default, classical, median, wide, unmarked in by_metric.rows()
    ]
    return _markdown(["Metric", "Settings", "Lowest", "Median", "Classical: lowest", "Width"], rows)


def too_rarely(results: pl.DataFrame) -> str:
    missed = results.filter(IN_SCOPE & (pl.col("held_or_marked") < LEAST_COVERAGE))
    return _listed(
        missed.sort("default", maintain_order=True), {"Default": "default", "Classical": "classical"}
    )


def _too_wide(results: pl.DataFrame) -> pl.DataFrame:
    reasons = (pl.when(applies).then(pl.lit(reason)) for reason, applies in REASONS.items())
    wide = results.filter(TOO_WIDE)
    return wide.with_columns(reason=pl.coalesce(*reasons, pl.lit(_NO_REASON)))


def wide_by_reason(results: pl.DataFrame) -> str:
    wide, rows = _too_wide(results), []
    for reason in (*REASONS, _NO_REASON):
        widths = wide.filter(pl.col("reason") == reason)["width"]
        rows.append([reason, len(widths), _ratio(widths.median()), _ratio(widths.max())])
    lead = f"Of {len(results.filter(WIDTH_JUDGED)):,} pairs, {len(wide)} are wider."
    return f"{lead}\n\n{_markdown(['Reason', 'Pairs', 'Median width', 'Widest'], rows)}"


def too_wide(results: pl.DataFrame) -> str:
    missed = _too_wide(results).filter(pl.col("reason") == _NO_REASON)
    columns = {"Width": "width", "Covers": "default", "Classical covers": "classical"}
    return _listed(missed.sort("width", descending=True, maintain_order=True), columns)


def false_rejections(results: pl.DataFrame) -> str:
    equal = results.filter(EQUAL_MODELS).group_by("metric", maintain_order=True)
    rates = equal.agg(pl.len(), pl.col("rejects").max(), pl.col("classical_rejects").max())
    return _markdown(["Metric", "Settings", "Highest", "Classical: highest"], rates.rows())


def too_weak(results: pl.DataFrame) -> str:
    judged = results.filter(POWER_JUDGED)
    missed = judged.filter(SHORTFALL > MOST_SHORTFALL)
    lead = (
        f"In {len(judged)} such pairs the default's power is a median of "
        f"{judged.select(SHORTFALL.median()).item():.1f} points lower. It is over 10 lower in {len(missed)}."
    )
    if missed.is_empty():
        return lead
    return f"{lead}\n\n{_listed(missed, {'Power': 'rejects', 'Classical': 'classical_rejects'})}"


_PARTS = (
    *(totals, measured_again, examples, similar_models, overview),
    *(too_rarely, wide_by_reason, too_wide, false_rejections, too_weak),
)


def filled(text: str, results: pl.DataFrame) -> str:
    """Each part goes between the comments <!-- its name --> and <!-- end -->."""
    for part in _PARTS:
        mark = f"<!-- {part.__name__} -->"
        text = re.sub(
            f"{mark}.*?<!-- end -->", f"{mark}\n\n{part(results)}\n\n<!-- end -->", text, flags=re.S
        )
    return text


def chart(results: pl.DataFrame) -> alt.Chart:
    held = results.filter(IN_SCOPE & UNMARKED)
    bands = held.with_columns(
        band=pl.col("cases")
        .cut([10, 20, 40, 100], left_closed=True, labels=["5-9", "10-19", "20-39", "40-99", "100+"])
        .cast(pl.String)
    ).sort("cases")
    long = bands.unpivot(list(_METHODS), index="band", variable_name="method").drop_nulls("value")
    quantiles = {"low": 0.05, "first": 0.25, "median": 0.5, "third": 0.75, "high": 0.95}
    boxes = long.group_by("band", "method", maintain_order=True).agg(
        pl.col("value").quantile(share).alias(name) for name, share in quantiles.items()
    )
    base = alt.Chart(alt.Data(values=boxes.to_dicts())).encode(
        alt.X("band:N", sort=None, title="Cases of the rarest class", axis=alt.Axis(labelAngle=0)),
        alt.XOffset("method:N", sort=_METHODS),
        alt.Color("method:N", scale=alt.Scale(domain=_METHODS, range=["#0072b2", "#e69f00"]), title=None),
    )
    layers = (
        base.mark_rule().encode(
            alt.Y("low:Q", title="Coverage, %", scale=alt.Scale(zero=False)), y2="high:Q"
        ),
        base.mark_bar(size=18).encode(y="first:Q", y2="third:Q"),
        base.mark_tick(size=18, thickness=2).encode(y="median:Q", color=alt.value("black")),
        alt.Chart(alt.Data(values=[{}])).mark_rule(strokeDash=[4, 3]).encode(y=alt.datum(95)),
    )
    title = alt.Title(
        "How often 95% intervals hold the true value",
        subtitle="Over metrics and settings: median, middle half, and 5th to 95th percentile",
    )
    return alt.layer(*layers).properties(width=560, height=300, title=title)


def write(results: pl.DataFrame) -> None:
    PAGE.write_text(filled(PAGE.read_text(), results))
    chart(results).save(CHART)
