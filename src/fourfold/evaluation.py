"""Opens the pickles of release 0.1.0, which name the modules that it had under `fourfold.evaluation`.

Unpickling one imports this module first. Each class of that release becomes a plain record of its
attributes, and the objects turn their records into today's samples. Nothing else imports this module.
"""

import operator
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from fourfold.analyses.scorer import Scorer, scorer
from fourfold.counting.combinations import Counts
from fourfold.counting.encoding import Coded
from fourfold.counting.ranking import Ranking, lowest_score, rank
from fourfold.counting.score_counts import ScoreCounts, ScoredRows
from fourfold.objects.confusion import Confusion
from fourfold.objects.label_calls import LabelCalls
from fourfold.objects.multiclass import Multiclass
from fourfold.objects.multilabel import Multilabel
from fourfold.objects.ratings import Ratings
from fourfold.objects.scores import Scores
from fourfold.samples.call_sample import CallSample
from fourfold.samples.class_sample import ClassSample
from fourfold.samples.grouping import Grouping
from fourfold.samples.label_rows import LabelRows
from fourfold.samples.label_sample import LabelSample
from fourfold.samples.rating_sample import RatingRules, RatingSample
from fourfold.samples.score_sample import ScoreSample
from fourfold.samples.scored_truth import Ranked, Sides
from fourfold.samples.table_sample import TableSample, TableShare
from fourfold.samples.tabulate import Negative

_OLD_MODULES = """
    adding binned confusion count_table estimate joint ranking_evidence scored_truth scores table_evidence
    tabulate two_rater_evidence agreement agreement.panel agreement.ratings scoring scoring.questions
    scoring.probability_evidence scoring.scorer study study.grouping study.groups study.label_calls
    study.label_rows study.multiclass study.multilabel
"""
# Work that an object had cached may name these. It is dropped, so any class that has gone will do.
_CACHED = {
    "counting.packed_scores": "PackedScores _Stretch",
    "counting.rating_patterns": "Patterns",
    "formulas.ranking": "Sweep",
    "formulas.rated_items": "Items",
    "formulas.tally": "Cells Tally",
    "intervals.interval": "Interval",
    "intervals.sample": "Clusters Sample Spread",
}


class _Record:
    """An old dataclass has its attributes here, and an old named tuple its values in `parts`."""

    parts: tuple[Any, ...]

    def __new__(cls, *parts: Any) -> Self:
        record = super().__new__(cls)
        record.parts = parts
        return record

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __repr__(self) -> str:
        return "<a result pickled by fourfold 0.1.0, which cannot be opened: ask its object for it again>"


def _coded(column: Coded) -> Coded:
    if isinstance(column.values, list | tuple):
        return column._replace(
            values=[Negative(*each.parts) if isinstance(each, _Record) else each for each in column.values]
        )
    return column


def _counts(counts: Counts) -> Counts:
    return counts._replace(columns=list(map(_coded, counts.columns)))


def _ranking(old: Any) -> Ranking:
    if isinstance(old, ScoreCounts):
        return ScoreCounts(old.scores, old.weights, old.membership)
    # A key is the bits of a score's size, inverted unless it is under 0, and then the bit of its class.
    scores, classes = [], []
    for stretch in vars(old)["_stretches"]:
        keys, below_zero = stretch.parts[:2]
        sizes = ((keys if below_zero else ~keys) >> 1).view(f"f{keys.itemsize}")
        scores.append(-sizes if below_zero else sizes)
        classes.append((keys & 1).astype(bool))
    rows = ScoredRows(np.concatenate(scores), np.concatenate(classes))
    return rank(rows, lowest_score(rows.scores))


def _label_rows(old: _Record) -> LabelRows:
    return LabelRows(old.labels, old.scores, old.is_positive, old.fates, old.weights, old.cluster)


def _grouping(state: dict[str, Any], share: Callable[[Any], Any]) -> Any:
    old = state.get("_grouping")
    return old and Grouping(old.by, old.shares).map(share)


def _table(state: dict[str, Any]) -> TableSample:
    oriented, threshold, left_out = state["_origin"].parts
    grouping = _grouping(state, lambda old: TableShare(_counts(old.parts[0]), old.parts[1]))
    return TableSample(
        _counts(state["_counts"]),
        state["_stated"],
        oriented,
        threshold,
        left_out,
        state["_table"].prevalence,
        grouping,
    )


def _scores(state: dict[str, Any]) -> ScoreSample:
    return ScoreSample(
        _ranking(state["_ranking"]),
        Sides(*state["_sides"].parts),
        state["_stated"],
        state["_audit"],
        state["_clustered"],
        state.get("_resolution"),
        whole_range=state.get("_scale"),
        grouping=_grouping(state, lambda old: Ranked(_ranking(old.parts[0]), old.parts[1])),
    )


def _labels(state: dict[str, Any]) -> LabelSample:
    return LabelSample(
        _label_rows(state["_rows"]),
        state["_range"],
        notes=state["_input_notes"],
        grouping=_grouping(state, _label_rows),
    )


def _classes(state: dict[str, Any]) -> ClassSample:
    # A group among the cached work of its whole is read before that whole is.
    whole = vars(state.get("_whole") or _Record()).get("_held")
    return ClassSample(
        _label_rows(state["_rows"]),
        state["_range"],
        notes=state["_input_notes"],
        stated=state["_stated"],
        whole=whole,
        grouping=_grouping(state, _label_rows),
    )


def _calls(state: dict[str, Any]) -> CallSample:
    return CallSample(
        _label_rows(state["_rows"]), state["_thresholds"], grouping=_grouping(state, _label_rows)
    )


def _ratings(state: dict[str, Any]) -> RatingSample:
    return RatingSample(replace(state["_sheet"]), RatingRules(*state["_rules"].parts))


def _becoming(kind: type[Any], convert: Callable[[dict[str, Any]], Any]) -> type:
    """A class whose instances turn into `kind` once they have their state."""

    def restore(self: Any, state: dict[str, Any]) -> None:
        if waiting := state.get("_pile"):
            done = reduce(operator.add, (each.parts[0] for each in waiting))
        else:
            done = convert(state) if kind is Scorer else kind.of(convert(state))
        self.__class__ = kind
        vars(self).update(vars(done))

    return type(kind.__name__, (kind,), {"__setstate__": restore})


def _scorer(state: dict[str, Any]) -> Scorer:
    metric, options, prevalence = state["question"].parts
    return scorer(metric, threshold=state["threshold"], prevalence=prevalence, **state["classes"], **options)


_OBJECTS = {
    "Confusion": _becoming(Confusion, _table),
    "Scores": _becoming(Scores, _scores),
    "Multiclass": _becoming(Multiclass, _classes),
    "Multilabel": _becoming(Multilabel, _labels),
    "LabelCalls": _becoming(LabelCalls, _calls),
    "Ratings": _becoming(Ratings, _ratings),
    "Scorer": _becoming(Scorer, _scorer),
}


class _OldModule(ModuleType):
    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return _OBJECTS.get(name, _Record)


for _name in _OLD_MODULES.split():
    sys.modules[f"{__name__}.{_name}"] = _OldModule(f"{__name__}.{_name}")
for _name, _classes_of in _CACHED.items():
    for _class in _classes_of.split():
        vars(import_module(f"fourfold.{_name}")).setdefault(_class, _Record)
