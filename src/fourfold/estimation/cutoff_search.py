"""The best threshold under a rule, and the one that meets a target with confidence."""

from math import inf, isfinite, log
from typing import NamedTuple

import numpy as np

from fourfold.blocks import filled
from fourfold.counting.packed_scores import PackedScores
from fourfold.counting.ranking import Ranking
from fourfold.counting.score_counts import sweep_of
from fourfold.estimation.cutoff_rules import Rule
from fourfold.formulas.arrays import Array
from fourfold.formulas.base_rates import moved_sweep
from fourfold.formulas.ranking import Sweep


class Choice(NamedTuple):
    threshold: float
    ties: int = 1
    reached: bool = True


def slack(best: Array, sampled: bool) -> Array:
    """Merits this close are tied. Long sums of sampling weights round more than whole counts do."""
    return np.asarray(
        np.where(np.isfinite(best), np.maximum(abs(best), 1), 0) * (1e-12 if sampled else 1e-15)
    )


def with_nobody(sweep: Sweep) -> Sweep:
    """One more step at the start, at which nobody is flagged."""
    start = [(0, 0)] * (sweep.tp.ndim - 1) + [(1, 0)]
    positives, negatives, tp, fp = (np.pad(part, start) for part in sweep[:4])
    return sweep._replace(positives=positives, negatives=negatives, tp=tp, fp=fp)


def best_threshold(ranking: Ranking, rule: Rule) -> Choice:
    sampled = not isinstance(ranking, PackedScores) and ranking.weights.sampled
    highest = ranking.score_range()[1]

    def leaders(thresholds: Array, merits: Array) -> tuple[Array, Array]:
        best = merits.max()
        tied = merits >= best - slack(best, sampled)
        return thresholds[tied], merits[tied]

    def of_stretch(scores: Array, sweep: Sweep) -> tuple[Array, Array]:
        # No threshold lies above an infinite score.
        if scores[0] == highest < inf:
            scores, sweep = np.append(inf, scores), with_nobody(sweep)
        return leaders(scores, rule.merit(sweep))

    thresholds, merits = leaders(*map(np.concatenate, zip(*ranking.map_scores(of_stretch), strict=True)))
    reached = not rule.is_target or bool(merits[0] >= 0)
    # A target is met by the highest of equally good thresholds; otherwise the lowest finds the most.
    return Choice(float(thresholds[0 if rule.is_target and reached else -1]), len(thresholds), reached)


def midpoint_below(ranking: Ranking, threshold: float) -> float:
    lower = max(ranking.map_scores(lambda scores, _: float(scores[scores < threshold].max(initial=-inf))))
    midpoint = threshold / 2 + lower / 2
    return midpoint if isfinite(midpoint) and midpoint > lower else threshold


def assured_threshold(ranking: Ranking, rule: Rule, risk: float, design_effect: float) -> float | None:
    """The best threshold at which an exact one-sided test shows the rate to be above its target.

    Recall and specificity move one way with the threshold, so one test's risk covers the search.
    Precision does not: its search goes down from a few starting points, which share the risk, and
    each stops at its first failure (fixed-sequence testing).
    """
    counts, sweep, starts = ranking.counts, ranking.counts.sweep, np.zeros(1, np.intp)
    squares = sweep_of(counts.weights.squares) if counts.weights.sampled else sweep
    if rule.name == "precision":
        flagged = counts.weights.rows.reshape(2, -1).sum(axis=0).cumsum()
        sizes = flagged[-1] / 2.0 ** np.arange(max(int(np.log2(flagged[-1] / 8)), 1))
        starts = np.unique(flagged.searchsorted(sizes))

    def shown(at: slice) -> Array:
        hits, misses, target = _as_rows(sweep.stretch(at), squares.stretch(at), rule)
        return _shown_above(hits / design_effect, misses / design_effect, target, risk / len(starts))

    passed = filled(len(counts.scores), bool, shown)
    places = np.flatnonzero(_runs_from(starts, passed) if rule.name == "precision" else passed)
    if not len(places):
        return None
    gain = sweep.all_negatives - sweep.fp[places] if rule.name == "recall" else sweep.tp[places]
    return float(counts.scores[places[gain.argmax()]])


@np.errstate(all="ignore")
def _as_rows(sweep: Sweep, squares: Sweep, rule: Rule) -> tuple[Array, Array, Array]:
    """The rule's hits and misses as numbers of equal rows, and the share of those that meets its target."""
    t, squared = sweep.tally(), squares.tally()
    typical = [squares.all_positives / sweep.all_positives, squares.all_negatives / sweep.all_negatives]
    sides = {"recall": ("tp", "fn"), "specificity": ("tn", "fp"), "precision": ("tp", "fp")}[rule.name]
    rows, weights = [], []
    for cell in sides:
        total, usual = getattr(t, cell), typical[cell in ("fp", "tn")]
        weight = np.where(total > 1e-9 * usual, getattr(squared, cell) / total, usual)
        weights.append(np.where(weight > 0, weight, usual))
        rows.append(np.maximum(total, 0) / weights[-1])
    balance = weights[0] / weights[1]
    if rule.name == "precision" and rule.prevalence is not None:
        moved = moved_sweep(sweep, rule.prevalence)
        balance *= moved.all_positives / sweep.all_positives * sweep.all_negatives / moved.all_negatives
    return rows[0], rows[1], rule.target / (rule.target + (1 - rule.target) * balance)


@np.errstate(all="ignore")
def _shown_above(hits: Array, misses: Array, target: Array, risk: float) -> Array:
    from scipy.special import betainc

    lead = hits - target * (hits + misses)
    # Hoeffding's bound settles most thresholds without the exact tail.
    passed: Array = (lead > 0) & (2 * lead**2 >= -log(risk) * (hits + misses))
    close = np.flatnonzero((lead > 0) & ~passed)
    passed[close] = betainc(hits[close], misses[close] + 1, target[close]) <= risk
    return passed


def _runs_from(starts: Array, passed: Array) -> Array:
    kept = np.zeros_like(passed)
    for start in starts:
        kept[start:] |= np.logical_and.accumulate(passed[start:])
    return kept
