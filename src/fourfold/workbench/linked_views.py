"""The views that follow a threshold. What does not depend on it is worked out once."""

from collections import ChainMap
from collections.abc import Iterable, Mapping
from functools import cached_property
from secrets import token_hex

from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.drawing import Outline, outline
from fourfold.evaluation.estimate import Estimate
from fourfold.evaluation.scores import Scores
from fourfold.evaluation.wording import exact
from fourfold.reports import charts
from fourfold.workbench.readouts import Reply, cells_used, four_cells, readout, working
from fourfold.workbench.settings import Settings

AT_THRESHOLD = {
    "precision": "Precision (PPV)",
    "recall": "Recall (sensitivity)",
    "specificity": "Specificity",
    "npv": "NPV",
    "f1": "F1",
    "accuracy": "Accuracy",
    "kappa": "Kappa",
    "mcc": "MCC",
}
OVER_THRESHOLDS = {"auc": "AUC", "average_precision": "Average precision"}
RUNGS = (0.5, 0.3, 0.2, 0.1, 0.05, 0.02)
# Past this, the band of a ranking metric is too thin to see and takes a pass over the rows.
_MOST_ROWS_WITH_BANDS = 500_000


class LinkedViews:
    def __init__(
        self, scores: Scores, extent: tuple[float, float] | None = None, shares: bool | None = None
    ) -> None:
        self.scores, self._extent, self._shares = scores, extent, shares
        self.key = token_hex(8)

    @cached_property
    def outline(self) -> Outline:
        return outline(self.scores, extent=self._extent)

    @cached_property
    def ranking(self) -> dict[str, Estimate]:
        return {name: getattr(self.scores, name)() for name in OVER_THRESHOLDS}

    def drawings(self, models: Mapping[str, "LinkedViews"] | None = None) -> dict[str, charts.Spec]:
        """`models` share the two curves."""
        curves = {name: each.outline for name, each in models.items()} if models else self.outline
        specs = {
            "distributions": charts.distributions(self.outline, shares=self._shares),
            "roc": charts.roc(curves),
            "precision_recall": charts.precision_recall(curves),
        }
        return {name: charts.for_page(spec) for name, spec in specs.items()}

    def reply(
        self,
        settings: Settings,
        threshold: float,
        table: Confusion,
        models: Mapping[str, "LinkedViews"] | None = None,
    ) -> Reply:
        """The curves are left out when the page says that it has drawn them."""
        estimates = {name: getattr(table, name)() for name in AT_THRESHOLD} | self.ranking
        chosen = estimates[settings.choice("metric", estimates)]
        return {
            "key": self.key,
            "charts": {} if settings.text("drawn") == self.key else self.drawings(models),
            "threshold": threshold,
            "threshold_text": exact(threshold),
            "cells": four_cells(table),
            "metrics": [readout(estimate) for estimate in estimates.values()],
            "chosen": chosen.metric,
            "used": cells_used(chosen),
            "working": working(chosen),
        }


def ladder_chart(rungs: Mapping[float, Iterable[Estimate]]) -> charts.Spec:
    def columns(estimate: Estimate) -> Reply:
        name = estimate.metric
        if estimate.n > _MOST_ROWS_WITH_BANDS and name in OVER_THRESHOLDS:
            return {name: estimate.value}
        return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}

    rows = [ChainMap({"prevalence": rung}, *map(columns, estimates)) for rung, estimates in rungs.items()]
    return charts.for_page(charts.ladder(rows))
