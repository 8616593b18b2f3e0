"""The default interval of a coefficient of many raters.

Small samples get Dirichlet draws over the distinct items (Rubin 1981), with one unseen item that raises
or lowers the value. Larger ones get the influence function, corrected for its skewness (Hall 1992).
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import exp, sqrt
from typing import TYPE_CHECKING

import numpy as np

from fourfold.counting.rating_patterns import merged
from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.rated_items import Items, entries_of
from fourfold.formulas.rater_pairs import judge_gap
from fourfold.intervals.interval import Interval, Request
from fourfold.intervals.resampling import mid_p_draws, percentiles
from fourfold.intervals.sample import Sample

if TYPE_CHECKING:
    from fourfold.evaluation.agreement.evidence import RatingsEvidence

# When the variance rests on this many items, a prior of one item changes nothing.
_LARGE = 100
_MOST_DRAWN = 300
_PRIOR_CLASSES = 8
_PRIOR_ITEMS = 24


Limits = Callable[[Request], Interval]


@np.errstate(all="ignore")
def default_interval(evidence: "RatingsEvidence", request: Request) -> Interval:
    limits = _limits(evidence, request)
    if evidence.metric is not judge_gap:
        return limits(request)
    # The p-value is 1 minus the confidence at which the interval just reaches 0.
    short, enough = 0.0, 1.0
    for _ in range(30):
        middle = (short + enough) / 2
        low, high = limits(replace(request, confidence=middle)).holding(evidence.value)
        short, enough = (short, middle) if low <= 0 <= high else (middle, enough)
    return replace(limits(request), p_value=max(1 - short, 2 / request.resamples))


def _limits(evidence: "RatingsEvidence", request: Request) -> Limits:
    sample, gradient = evidence.sample, evidence.gradient()
    if evidence.is_measured and evidence.spread.variance > 0 and evidence.value < 1:
        return partial(_on_log_scale, evidence)
    inflation = evidence.cluster_inflation(request)
    if evidence.spread.information >= _LARGE:
        return partial(_skewed, evidence.value, sample, gradient, inflation)
    panel, items = evidence.layout.panel, evidence.layout.patterns.items
    made_up = made_up_items(items, evidence.coefficient.used, panel.frequencies[: len(panel.classes.labels)])
    coefficient = evidence.make(items.followed_by(made_up))
    padded = Sample(np.pad(sample.totals, (0, made_up.size)), np.pad(sample.squares, (0, made_up.size)))
    prior = np.append(np.zeros(items.size), np.full(made_up.size, 1 / made_up.size))
    smoothed = padded.with_prior(prior * inflation)
    gradient = np.nan_to_num(coefficient.gradient(smoothed.totals))
    if items.size > _MOST_DRAWN or not evidence.is_cheap:
        return partial(_skewed, evidence.value, smoothed, gradient, inflation)
    # The unseen item is a made-up one, and rounding dust is no pull.
    pull = gradient * (prior > 0) * (abs(gradient) > 1e-12 * abs(gradient).max())
    draws = mid_p_draws(padded, [pull], padded.row_weights, request, inflation)
    values = np.concatenate([coefficient.value(batch) for batch in draws])
    return lambda asked: percentiles(values, asked, "Dirichlet")


def _skewed(value: float, sample: Sample, gradient: Array, inflation: float, request: Request) -> Interval:
    terms = sample.squares * gradient**2
    se = sqrt(terms.sum() * inflation)
    skewness = dot(terms, gradient * sample.row_weights) * inflation**2 / se**3 if se else 0.0
    shift = float(np.clip(skewness * (2 * request.z**2 + 1) / 6, -request.z, request.z))
    low, high = (value + se * (shift + side * request.z) for side in (-1, 1))
    return request.answer(low, high, "skew-corrected")


def _on_log_scale(evidence: "RatingsEvidence", request: Request) -> Interval:
    """For measurements, where 1 minus the value is a ratio of variances."""
    sample, shortfall = evidence.sample, 1 - evidence.value
    size = sample.effective_size(evidence.coefficient.used)
    # Heavy tails leave the variance resting on few items, and so with few degrees of freedom.
    freedom = max(min(size - 1, 2 * evidence.spread.information), 1)
    # A small sample rarely shows its tails, so its standard error runs low.
    items = sample.unclustered.effective_size(evidence.coefficient.used)
    se = sqrt(evidence.spread.variance * size / max(size - 2, 1)) * items / max(items - 3, 1)
    factor = exp(min(request.critical(freedom) * se / shortfall, 700))
    return request.answer(1 - shortfall * factor, 1 - shortfall / factor, "log t")


def made_up_items(items: Items, used: Array, frequencies: Array) -> Items:
    """For every two classes, an item with half its ratings in each. Real items lend their raters."""
    classes = np.argsort(-frequencies, kind="stable")[: max(np.count_nonzero(frequencies), 2)]
    if len(classes) <= _PRIOR_CLASSES:
        first, second = np.repeat(classes, len(classes)), np.tile(classes, len(classes))
    else:
        classes = classes[:: -(-len(classes) // (_PRIOR_CLASSES**2))]
        first, second = np.tile(classes, 2), np.append(classes, np.roll(classes, 1))
    lenders = np.flatnonzero(used * items.paired)
    if items.rater is None:
        ratings = np.median(items.ratings[lenders]) // 1
        times = np.tile([ratings - ratings // 2, ratings // 2], len(first))
        owner, category = np.arange(len(first)).repeat(2), np.column_stack([first, second]).ravel()
        return merged(Items(owner, category, times, None, len(first), items.classes))
    copies, rng = -(-_PRIOR_ITEMS // len(first)), np.random.default_rng(0)
    first, second = np.tile(first, copies), np.tile(second, copies)
    entries, owner = entries_of(items.bounds, rng.choice(lenders, len(first)))
    turn = np.lexsort([rng.random(len(owner)), owner]).argsort() - owner.searchsorted(owner)
    category = np.where(turn % 2, second[owner], first[owner])
    return Items(
        owner, category, np.ones(len(owner)), items.rater[entries], len(first), items.classes, items.raters
    )
