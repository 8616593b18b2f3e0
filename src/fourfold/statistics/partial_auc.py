"""The partial AUC and its interval."""

from collections.abc import Callable
from math import nan
from typing import Any

import numpy as np

from fourfold.counting.ranking import Ranking
from fourfold.counting.score_counts import sweep_of
from fourfold.formulas.arrays import Array
from fourfold.formulas.partial_area import Strip, climb, partial_auc, partial_auc_gradient
from fourfold.formulas.ranking import Sweep
from fourfold.intervals.rankings import coarseness_among, is_too_narrow
from fourfold.statistics.ranking_statistics import RankingStatistic, rows_flagged
from fourfold.wording import equation, figure


class PartialAucStatistic(RankingStatistic):
    metric = partial_auc
    stratified = True
    streamed = False

    def __init__(self, ranking: Ranking, strip: Strip, standardize: bool) -> None:
        self.ranking, self.strip, self.standardize = ranking, strip, standardize
        parts = ranking.map_sweeps(lambda sweep: partial_auc.formula(sweep, strip))
        pairs = parts[0][1]
        self.area = min(float(sum(part[0] for part in parts) / pairs), strip.width) if pairs else nan
        self.value = self._shown(self.area)

    def _shown(self, area: Any) -> Any:
        return self.strip.standardized(area) if self.standardize else area

    @property
    def bounds(self) -> tuple[float, float]:
        return self._shown(0.0), self._shown(self.strip.width)

    def at(self, counts: Array) -> Array:
        return np.asarray(self._shown(partial_auc(sweep_of(counts), self.strip)))

    def gradient(self) -> Array:
        return self.gradient_in_one_piece()

    def slopes(self, sweep: Sweep) -> tuple[Array, Array]:
        return self._slopes(sweep, *climb(sweep, self.strip))

    def _slopes_of_stretches(self) -> Callable[[Sweep], tuple[Array, Array]]:
        climbs = dict(self.ranking.map_sweeps(lambda sweep: (rows_flagged(sweep), climb(sweep, self.strip))))
        rises, moments = np.array(list(climbs.values())).T
        ahead = dict(zip(climbs, rises[::-1].cumsum()[::-1], strict=True))
        return lambda sweep: self._slopes(sweep, ahead[rows_flagged(sweep)], moments.sum())

    def _slopes(self, sweep: Sweep, ahead: float, moment: float) -> tuple[Array, Array]:
        scale = self._shown(1.0) - self._shown(0.0)
        positives, negatives = partial_auc_gradient(sweep, self.strip, self.area, ahead, moment)
        return scale * positives, scale * negatives

    def _in_range(self, class_sizes: tuple[float, float]) -> float:
        return class_sizes[not self.strip.of_recall] * self.strip.width

    @property
    def is_approximate(self) -> bool:
        return is_too_narrow(self._in_range(self.class_sizes))

    @property
    def coarseness(self) -> float:
        rows = self.ranking.class_rows
        return super().coarseness + coarseness_among(min(*rows, self._in_range(rows)))

    def working(self) -> list[str]:
        strip = self.strip
        height = "specificity" if strip.of_recall else "sensitivity"
        lines = equation(
            "area",
            f"width of the range * mean {height} within it",
            f"{figure(strip.width)} * {figure(self.area / strip.width)}",
            figure(self.area),
        )
        if not self.standardize:
            return lines
        area, chance, width = map(figure, (self.area, strip.chance, strip.width))
        return lines + equation(
            "partial_auc",
            "(1 + (area - diagonal) / (width - diagonal)) / 2",
            f"(1 + ({area} - {chance}) / ({width} - {chance})) / 2",
            figure(self.value),
        )
