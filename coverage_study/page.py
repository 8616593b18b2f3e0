"""The tables and the chart of docs/intervals.md."""

import re
from pathlib import Path

import altair as alt
import polars as pl

from coverage_study.families import FAMILIES

PAGE = Path(__file__).parent.parent / "docs" / "intervals.md"
CHART = PAGE.with_suffix(".svg")

_CASES = (pl.col("n") * pl.col("prevalence")).round(1)
_IN_SCOPE, _LARGER = _CASES >= 5, _CASES >= 40
_ALWAYS_APPROXIMATE = pl.col("approximate").min().over("metric") == 100
_CLASSICAL_COVERS = (pl.col("n") == 2000) & (pl.col("classical") >= 94)
_METHODS = ("default", "classical", "bootstrap")


def _markdown(header: list[str], rows) -> str:
    def cell(value) -> str:
        return "" if value is None else f"{value:.1f}" if isinstance(value, float) else str(value)

    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(cell, line))} |" for line in lines) if rows else "None."


def _setting(row: dict) -> str:
    parts = [f"n = {row['n']:,}"]
    parts += [f"{row['classes']} classes"] * (row["classes"] > 2)
    parts += [f"rarest {row['prevalence']:.0%}"] * (row["classes"] > 1)
    parts += [f"{row['raters']} raters"] * (row["family"] in ("ratings", "measurements"))
    parts += [row["shape"]] * (row["family"] != "two-classes") + [row["design"]] * (row["design"] != "plain")
    return ", ".join(parts)


def _by_metric(results: pl.DataFrame) -> pl.DataFrame:
    return (
        results.filter(_IN_SCOPE)
        .with_columns(
            pl.when(_ALWAYS_APPROXIMATE)
            .then(pl.col("metric") + " (approximate)")
            .otherwise("metric")
            .alias("metric")
        )
        .group_by("metric", maintain_order=True)
        .agg(
            pl.len(),
            *(pl.col(method).min().alias(f"{method} lowest") for method in _METHODS),
            *(pl.col(method).filter(_LARGER).mean() for method in _METHODS),
        )
    )


def overview(results: pl.DataFrame) -> str:
    header = [
        "Metric",
        "Settings",
        "Lowest: default",
        "classical",
        "bootstrap",
        "Mean: default",
        "classical",
        "bootstrap",
    ]
    return _markdown(header, _by_metric(results).rows())


def examples(results: pl.DataFrame) -> str:
    kappas = (pl.col("shape") == "given kappa") & (pl.col("metric") == "Kappa")
    aucs = (pl.col("metric") == "AUC") & (pl.col("shape") == "normal") & (pl.col("truth") == 0.97)
    rows = [
        [f"{row['metric']} {row['truth']:g}", _setting(row), *(row[method] for method in _METHODS)]
        for row in results.filter(kappas | aucs).iter_rows(named=True)
    ]
    return _markdown(["True value", "Setting", "Default", "Classical", "Bootstrap"], rows)


def too_rarely(results: pl.DataFrame) -> str:
    missed = results.filter(~_ALWAYS_APPROXIMATE).filter(_IN_SCOPE & (pl.col("default") < 92))
    rows = [
        [
            row["metric"],
            f"{row['truth']:.3g}",
            _setting(row),
            f"{row['default']:.2f}",
            row["classical"],
            f"{row['approximate']:.0f}%",
        ]
        for row in missed.sort("default", maintain_order=True).iter_rows(named=True)
    ]
    return _markdown(["Metric", "True value", "Setting", "Default", "Classical", "Marked approximate"], rows)


def off_on_average(results: pl.DataFrame) -> str:
    missed = _by_metric(results).filter(~pl.col("default").round(1).is_between(94, 97))
    return _markdown(["Metric", "Mean coverage"], missed.select("metric", "default").rows())


def too_wide(results: pl.DataFrame) -> str:
    compared = results.filter(~_ALWAYS_APPROXIMATE).filter(_CLASSICAL_COVERS)
    missed = compared.filter(pl.col("width") > 1.1).sort("width", descending=True, maintain_order=True)
    rows = [
        [row["metric"], f"{row['truth']:.3g}", _setting(row), f"{row['width'] - 1:.0%}"]
        for row in missed.iter_rows(named=True)
    ]
    return (
        f"Of {len(compared)} such comparisons, the median one is {compared['width'].median() - 1:.1%} wider, "
        f"and the target is missed in {len(missed)}.\n\n"
        + _markdown(["Metric", "True value", "Setting", "Wider by"], rows)
    )


def false_alarms(results: pl.DataFrame) -> str:
    equal = results.filter(pl.col("rejects").is_not_null()).group_by("metric", maintain_order=True)
    rates = equal.agg(pl.len(), pl.col("rejects").max(), pl.col("classical_rejects").max())
    return _markdown(["Metric", "Settings", "Highest: default", "classical"], rates.rows())


def totals(results: pl.DataFrame) -> str:
    held = results.filter(~_ALWAYS_APPROXIMATE).filter(_IN_SCOPE)
    settings = results.select(pl.nth(range(results.columns.index("metric")))).n_unique()
    default, classical, bootstrap = (f"{(held[method] >= 92).mean():.1%}" for method in _METHODS)
    return (
        f"The study has {settings} settings. "
        f"Of {len(held):,} pairs of a metric and a setting (KS and ECE apart),\n"
        f"the default covers at least 92% in **{default}**, the classical interval in {classical},\n"
        f"and the percentile bootstrap in {bootstrap}."
    )


def not_run(results: pl.DataFrame) -> str:
    missing = ", ".join(f"`{name}`" for name in FAMILIES if name not in results["family"])
    return f"These families have no stored results, and are not in the tables: {missing}." if missing else ""


def filled(text: str, results: pl.DataFrame) -> str:
    """Each part goes between the comments <!-- its name --> and <!-- end -->."""
    for part in (totals, not_run, overview, examples, false_alarms, too_rarely, off_on_average, too_wide):
        mark = f"<!-- {part.__name__} -->"
        text = re.sub(
            f"{mark}.*?<!-- end -->", f"{mark}\n\n{part(results)}\n\n<!-- end -->", text, flags=re.S
        )
    return text


def chart(results: pl.DataFrame) -> alt.Chart:
    held = results.filter(~_ALWAYS_APPROXIMATE).filter(_IN_SCOPE).with_columns(cases=_CASES)
    bands = held.with_columns(
        band=pl.col("cases")
        .cut([10, 20, 40, 100], left_closed=True, labels=["5-9", "10-19", "20-39", "40-99", "100+"])
        .cast(pl.String)
    ).sort("cases")
    long = bands.unpivot(list(_METHODS), index="band", variable_name="method").drop_nans("value")
    quantiles = {"low": 0.05, "first": 0.25, "median": 0.5, "third": 0.75, "high": 0.95}
    boxes = long.group_by("band", "method", maintain_order=True).agg(
        pl.col("value").quantile(share).alias(name) for name, share in quantiles.items()
    )
    base = alt.Chart(alt.Data(values=boxes.to_dicts())).encode(
        alt.X("band:N", sort=None, title="Expected cases of the rarest class", axis=alt.Axis(labelAngle=0)),
        alt.XOffset("method:N", sort=_METHODS),
        alt.Color(
            "method:N", scale=alt.Scale(domain=_METHODS, range=["#0072b2", "#e69f00", "#999999"]), title=None
        ),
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
