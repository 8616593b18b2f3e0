"""Calibration, the decision curve and the base-rate ladder, each from the rows of its table."""

from collections.abc import Iterable, Mapping
from typing import Any

from fourfold.reports.charts.parts import (
    UNIT,
    Spec,
    category,
    chart,
    colours,
    dashes,
    guide,
    layer,
    number,
    plain,
    tips,
    word_tip,
)

Table = Iterable[Mapping[str, Any]]
_BAND = {"type": "area", "opacity": 0.16, "clip": True}


def calibration(table: Table) -> Spec:
    across, up = "Predicted probability", "Observed share of positives"
    x, y = number("predicted", across, scale=UNIT), number("observed", up, scale=UNIT)
    hover = tips(predicted="Predicted", observed="Observed", low="Low", high="High", n="Rows")
    layers = [
        guide(x=0, y=0, x2=1, y2=1),
        layer({"type": "line", "strokeWidth": 1.5, "opacity": 0.5}, x=x, y=y),
        layer({"type": "rule", "strokeWidth": 1.5}, x=x, y=number("low"), y2={"field": "high"}),
        layer("point", x=x, y=y, tooltip=hover),
    ]
    about = "Each point is a bin of scores, with its interval. On the dashed line, predictions come true."
    return chart("Calibration", about, layers, {"calibration": [plain(row) for row in table if row["n"]]})


def decision_curve(table: Table) -> Spec:
    given = [plain(row) for row in table]
    policies = {"net_benefit": "the model", "treat_all": "treat all", "treat_none": "treat none"}
    top = max([row[key] or 0 for row in given for key in (*policies, "high")], default=0) or 1
    lines = [
        {"policy": policy, "threshold": row["threshold"], "value": row[key]}
        | {limit: row[limit] for limit in ("low", "high") if key == "net_benefit"}
        for key, policy in policies.items()
        for row in given
    ]
    x = number("threshold", "Threshold probability", scale={"zero": False})
    # Treating all soon falls far below zero, where nothing is of interest.
    y = number("value", "Net benefit", scale={"domain": [-top / 5, top * 1.05], "nice": False})
    layers = [
        layer(_BAND, "isValid(datum.low)", x=x, y=number("low"), y2={"field": "high"}),
        layer(
            {"type": "line", "clip": True}, x=x, y=y, color=category("policy"), strokeDash=dashes("policy")
        ),
    ]
    about = "The model is worth using where it lies above both other policies. The band is its interval."
    return chart("Decision curve", about, layers, {"decision_curve": lines})


def ladder(table: Table) -> Spec:
    titles = {"precision": "precision", "npv": "NPV", "average_precision": "average precision", "auc": "AUC"}
    given = [plain(row) for row in table]
    lines = [
        {"metric": title, "prevalence": row["prevalence"], "value": row[key]}
        | {limit: row.get(f"{key}_{limit}") for limit in ("low", "high")}
        for key, title in titles.items()
        for row in given
        if row.get(key) is not None
    ]
    axis = {
        "format": ".3~%",
        "values": sorted({row["prevalence"] for row in given}),
        "labelOverlap": "greedy",
        "labelSeparation": 4,
        "tickCount": 100,  # With fewer, a log scale drops labels.
    }
    x = number("prevalence", "Prevalence", scale={"type": "log", "nice": False}, axis=axis)
    y, colour = number("value", "Value", scale=UNIT), colours("metric", titles.values())
    # The others keep their colours when precision is undefined.
    colour["scale"] = {"domain": [title for key, title in titles.items() if any(key in row for row in given)]}
    hover = [word_tip("metric", "Metric"), *tips(prevalence="Prevalence", value="Value")]
    layers = [
        layer(_BAND, "isValid(datum.low)", x=x, y=number("low"), y2={"field": "high"}, color=colour),
        layer("line", x=x, y=y, color=colour),
        layer("point", x=x, y=y, color=colour, tooltip=hover),
    ]
    about = "The same classifier where positives are rarer or commoner. Bands are intervals."
    return chart("Base-rate ladder", about, layers, {"ladder": lines})
