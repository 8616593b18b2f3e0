"""Logistic regression of the outcome on the log-odds of its forecast."""

from collections.abc import Callable
from math import inf, nan
from typing import Any, NamedTuple

import numpy as np

from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.metric import declare
from fourfold.formulas.probabilities import Forecasts

_COX = "Cox (1958), Two further applications of a model for binary regression, Biometrika 45:562"
_MOST_STEPS = 200
_POOLS = 512

# Does some work on each stretch of the forecasts, highest first.
Stream = Callable[[Callable[[Forecasts], Any]], list[Any]]


class Line(NamedTuple):
    """logit(chance of a positive) = intercept + slope * logit(probability)."""

    intercept: Any
    slope: Any

    def at(self, logits: Array) -> Any:
        return np.expand_dims(self.intercept, -1) + np.expand_dims(self.slope, -1) * logits


def logit(scores: Array) -> Any:
    return np.log(scores / (1 - scores))


def expit(logits: Array) -> Any:
    return 1 / (1 + np.exp(-logits))


def uncertain(f: Forecasts) -> slice:
    """The scores other than 1 and 0. A sure forecast that came true fits every rising line alike."""
    return slice(int(f.scores[0] == 1), len(f.scores) - int(f.scores[-1] == 0))


def sure_and_wrong(f: Forecasts) -> Any:
    return f.negatives[..., 0] * (f.scores[0] == 1) + f.positives[..., -1] * (f.scores[-1] == 0)


def _overlap(positives: Array, negatives: Array) -> Any:
    """Some positive scores strictly above some negative."""
    return dot(negatives[..., 1:], positives.cumsum(axis=-1)[..., :-1]) > 0


class LikelihoodTerms(NamedTuple):
    """How some rows bear on a line."""

    fit: Any
    """The log-likelihood."""
    intercept_score: Any
    """The sum of the residuals."""
    weight: Any
    """The information about the line's height."""
    centre: Any
    """The log-odds about which the line turns without changing its height."""
    slope_score: Any
    scatter: Any
    """The information about its slope."""

    def newton_step(self, free_slope: bool) -> Array:
        rise = self.intercept_score / self.weight
        if not free_slope:
            return np.stack([np.clip(rise, -30, 30), np.zeros_like(rise)])
        turn = self.slope_score / self.scatter
        return np.stack([rise - turn * self.centre, turn])


@np.errstate(all="ignore")
def _terms_of_stretch(f: Forecasts, line: Line) -> LikelihoodTerms:
    inner = uncertain(f)
    logits, positives, rows = logit(f.scores[inner]), f.positives[..., inner], f.rows[..., inner]
    heights = line.at(logits)
    odds = np.exp(-abs(heights))
    likelier = 1 / (1 + odds)
    rarer = odds * likelier
    fit = dot(positives, heights) - dot(rows, np.maximum(heights, 0) - np.log(likelier))
    residuals, information = (
        positives - rows * np.where(heights > 0, likelier, rarer),
        rows * rarer * likelier,
    )
    weight = information.sum(axis=-1)
    centre = dot(information, logits) / np.maximum(weight, 1e-300)
    centred = logits - np.expand_dims(centre, -1)
    return LikelihoodTerms(
        fit, residuals.sum(axis=-1), weight, centre, dot(residuals, centred), dot(information, centred**2)
    )


@np.errstate(all="ignore")
def _likelihood_terms(line: Line, stream: Stream) -> LikelihoodTerms:
    parts: list[LikelihoodTerms] = stream(lambda f: _terms_of_stretch(f, line))
    if len(parts) == 1:
        return parts[0]
    fit, intercept_score, weight, centres, slope_score, scatter = np.array(parts).T
    centre = dot(weight, centres) / weight.sum()
    arms = centres - centre
    return LikelihoodTerms(
        fit.sum(),
        intercept_score.sum(),
        weight.sum(),
        centre,
        (slope_score + intercept_score * arms).sum(),
        (scatter + weight * arms**2).sum(),
    )


@np.errstate(all="ignore")
def _climb(start: Line, stream: Stream, total: Any, free_slope: bool) -> tuple[Line, LikelihoodTerms]:
    """Maximum likelihood by Newton's method. The terms are those before its last, tiny step."""
    best = trial = np.stack(start)
    best_fit = np.full(np.shape(total), -inf)
    for _ in range(_MOST_STEPS):
        terms = _likelihood_terms(Line(*trial), stream)
        # A step that made the fit worse is halved.
        better = terms.fit >= best_fit - 1e-11 * total
        best, best_fit = np.where(better, trial, best), np.where(better, terms.fit, best_fit)
        trial = np.where(better, best + terms.newton_step(free_slope), (best + trial) / 2)
        moving = (abs(trial - best) > 1e-6 * (1 + abs(best))).any(axis=0)
        if not moving.any():
            break
    return Line(*np.where(moving | np.isnan(trial[0]), nan, trial)), terms


@np.errstate(all="ignore")
def fit_line(f: Forecasts, free_slope: bool, near: Line | None = None) -> Line:
    """NaN where there is no finite answer. A line that lies `near` saves steps."""
    inner = uncertain(f)
    positives, negatives = f.positives[..., inner], f.negatives[..., inner]
    rows, found = positives + negatives, positives.sum(axis=-1)
    total = rows.sum(axis=-1)
    exists = (sure_and_wrong(f) == 0) & (found > 0) & (negatives.sum(axis=-1) > 0)
    if free_slope:
        exists &= _overlap(positives, negatives) & _overlap(negatives, positives)
    if near is None:
        level = logit(found / total) - (0 if free_slope else dot(rows, logit(f.scores[inner])) / total)
        near = Line(level, 1.0 - free_slope)
    start = Line(np.where(exists, near.intercept, nan), np.full(np.shape(exists), near.slope))
    return _climb(start, lambda work: [work(f)], total, free_slope)[0]


def fit_streamed_line(stream: Stream, free_slope: bool) -> tuple[Line, LikelihoodTerms]:
    """The same line. A fit to pooled scores comes so near that one or two passes over them all finish it."""
    pooled = _joined(stream(_pooled))
    rough = fit_line(pooled, free_slope)
    if np.isnan(rough.intercept):
        # Pooling can hide the few rows in which the classes overlap.
        rough = fit_line(_joined(stream(lambda f: f)), free_slope)
    return _climb(rough, stream, pooled.total, free_slope)


def _pooled(f: Forecasts) -> Forecasts:
    """Neighbouring scores as one. The first and the last stay apart, since they may be 1 and 0."""
    last = len(f.scores) - 1
    starts = np.concatenate([[0], np.arange(1, last, last // _POOLS + 1), [last]])[: last + 1]
    return in_pools(f, starts)


def in_pools(f: Forecasts, starts: Array) -> Forecasts:
    middles = (f.scores[starts] + f.scores[np.append(starts[1:], len(f.scores)) - 1]) / 2
    return Forecasts(middles, *(np.add.reduceat(side, starts, axis=-1) for side in f[1:]))


@np.errstate(divide="ignore")
def narrow_pools(scores: Array, line: Line, terms: LikelihoodTerms) -> Array:
    """The starts of pools so narrow that a line fitted to them is out by about 0.5% of its standard error."""
    width = min(1 / max(abs(line.slope), 1), (terms.scatter / terms.weight) ** 0.5) / 64 or nan
    pool = np.floor(logit(scores) / width)
    return np.flatnonzero(np.append(True, pool[1:] != pool[:-1]))


def _joined(stretches: list[Forecasts]) -> Forecasts:
    return Forecasts(*map(np.concatenate, zip(*stretches, strict=True)))


@np.errstate(all="ignore")
def fitted(f: Forecasts, line: Line, leverage: Line) -> tuple[Array, Array]:
    """At each score: the fitted chance, and the effect of a unit residual, which `leverage` gives."""
    logits, inner = logit(f.scores), uncertain(f)
    chances, effects = expit(line.at(logits)), leverage.at(logits)
    for sure in (slice(inner.start), slice(inner.stop, None)):
        chances[sure], effects[sure] = f.scores[sure], 0
    return chances, effects


@declare(
    "probabilities",
    "calibration slope",
    "b in logit(chance of a positive) = a + b * logit(probability)",
    bounds=(-inf, inf),
    better=None,
    undefined="it needs positives and negatives whose probabilities overlap",
    citation=_COX,
    place_in_summary=4,
    short_title="slope",
)
def calibration_slope(f: Forecasts) -> Any:
    return fit_line(f, free_slope=True).slope


@declare(
    "probabilities",
    "calibration intercept",
    "a in logit(chance of a positive) = a + logit(probability)",
    bounds=(-inf, inf),
    better=None,
    undefined="it needs positives and negatives with probabilities between 0 and 1",
    citation=_COX,
    place_in_summary=5,
    short_title="intercept",
)
def calibration_intercept(f: Forecasts, joint: bool = False) -> Any:
    return fit_line(f, free_slope=joint).intercept
