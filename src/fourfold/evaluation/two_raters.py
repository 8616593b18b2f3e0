"""The methods of a Confusion that treat its two sides as raters."""

from abc import ABC, abstractmethod
from typing import Any

from fourfold.errors import check_choice
from fourfold.evaluation.count_table import CountTable
from fourfold.evaluation.estimate import Estimate
from fourfold.evaluation.table_evidence import AgreementEvidence
from fourfold.formulas import chance_corrected
from fourfold.formulas.metric import Metric
from fourfold.formulas.readings import SCALES
from fourfold.inputs.labels import Label
from fourfold.intervals.evidence import Evidence


class TwoRaters(ABC):
    _table: CountTable

    @abstractmethod
    def _estimate(
        self, evidence: Evidence, variant: str | None = None, label: Label = None, scale: str | None = None
    ) -> Estimate: ...

    def kappa(self, weights: Any = None, *, scale: str = "landis-koch") -> Estimate:
        """Cohen's kappa.

        `weights` is None, "linear", "quadratic", or a matrix with the truth in rows: agreement
        weights (1 on the diagonal) or penalties (0 on it). `scale` puts the value into words:
        "landis-koch", "fleiss" or "altman".
        """
        return self._beyond_chance(chance_corrected.kappa, weights, scale)

    def scott(self, weights: Any = None, *, scale: str = "landis-koch") -> Estimate:
        """Scott's pi: kappa with the two raters' shares pooled."""
        return self._beyond_chance(chance_corrected.scott, weights, scale)

    def gwet(self, weights: Any = None, *, scale: str = "landis-koch") -> Estimate:
        """Gwet's AC1, or AC2 with weights. It depends on the number of classes, so state them all."""
        return self._beyond_chance(chance_corrected.gwet, weights, scale)

    def brennan_prediger(self, weights: Any = None, *, scale: str = "landis-koch") -> Estimate:
        """Agreement beyond that of raters who pick every class equally often."""
        return self._beyond_chance(chance_corrected.brennan_prediger, weights, scale)

    def _beyond_chance(self, metric: Metric, weights: Any, scale: str) -> Estimate:
        check_choice("scale", scale, SCALES)
        credit = self._table.classes.agreement_weights(weights)
        variant = None if credit.name == "unweighted" else credit.name
        return self._estimate(AgreementEvidence(metric, self._table, credit), variant, scale=scale)
