"""The charts that a document's blocks stand for."""

import re
from typing import NamedTuple

from fourfold.evaluation.drawing import Outline, outline
from fourfold.reports import charts
from fourfold.reports.document import Block, Chart, Slider


class Figure(NamedTuple):
    name: str
    """Safe as the stem of a file name."""
    title: str
    spec: charts.Spec


def figures_of(block: Block) -> list[Figure]:
    if isinstance(block, Slider):
        return score_figures(outline_of(block), block.threshold)
    if isinstance(block, Chart):
        stem = re.sub(r"\W+", "-", block.name).strip("-")[:50] or "chart"
        return [Figure(stem, block.title, {**charts.chart_of(block.result()), "title": block.title})]
    return []


def outline_of(slider: Slider) -> Outline:
    marked = [] if slider.threshold is None else [slider.threshold]
    return outline(slider.scores(), marked, confidence=slider.confidence)


def score_figures(drawn: Outline, threshold: float | None) -> list[Figure]:
    specs = {
        "distributions": charts.distributions(drawn, threshold),
        "roc": charts.roc(drawn, threshold),
        "precision-recall": charts.precision_recall(drawn, threshold),
        "thresholds": charts.thresholds(drawn, threshold),
    }
    return [Figure(name, spec["title"], spec) for name, spec in specs.items()]
