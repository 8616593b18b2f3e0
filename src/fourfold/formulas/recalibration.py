"""Logistic regression of the outcome on the log-odds of its forecast."""

from math import inf, nan
from typing import Any, NamedTuple

import numpy as np

from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.metric import declare
from fourfold.formulas.probabilities import Forecasts

_COX = "Cox (1958), Biometrika 45:562"
_MOST_STEPS = 200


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


@np.errstate(all="ignore")
def fit_line(f: Forecasts, free_slope: bool) -> Line:
    """Maximum likelihood by Newton's method; NaN where there is no finite answer."""
    inner = uncertain(f)
    logits, positives, negatives = logit(f.scores[inner]), f.positives[..., inner], f.negatives[..., inner]
    rows, found = positives + negatives, positives.sum(axis=-1)
    total, found_logits = rows.sum(axis=-1), dot(positives, logits)
    exists = (sure_and_wrong(f) == 0) & (found > 0) & (negatives.sum(axis=-1) > 0)
    if free_slope:
        exists &= _overlap(positives, negatives) & _overlap(negatives, positives)
    level = logit(found / total) - (0 if free_slope else dot(rows, logits) / total)
    best = trial = np.stack([np.where(exists, level, nan), np.full(np.shape(level), 1.0 - free_slope)])
    best_fit = np.full(np.shape(level), -inf)
    for _ in range(_MOST_STEPS):
        heights = Line(*trial).at(logits)
        odds = np.exp(-abs(heights))
        fit = trial[0] * found + trial[1] * found_logits - dot(rows, np.maximum(heights, 0) + np.log1p(odds))
        likelier = 1 / (1 + odds)
        residuals = positives - rows * np.where(heights > 0, likelier, odds * likelier)
        step = _newton_step(logits, residuals, rows * odds * likelier**2, free_slope)
        # A step that made the fit worse is halved.
        better = fit >= best_fit - 1e-11 * total
        best, best_fit = np.where(better, trial, best), np.where(better, fit, best_fit)
        trial = np.where(better, best + step, (best + trial) / 2)
        moving = (abs(trial - best) > 1e-7 * (1 + abs(best))).any(axis=0)
        if not moving.any():
            break
    return Line(*np.where(exists & ~moving, trial, nan))


def _newton_step(logits: Array, residuals: Array, information: Array, free_slope: bool) -> Array:
    weight = information.sum(axis=-1)
    rise = residuals.sum(axis=-1) / weight
    if not free_slope:
        return np.stack([np.clip(rise, -30, 30), np.zeros_like(rise)])
    centre = dot(information, logits) / weight
    centred = logits - np.expand_dims(centre, -1)
    turn = dot(residuals, centred) / dot(information, centred**2)
    return np.stack([rise - turn * centre, turn])


@np.errstate(all="ignore")
def leverages(f: Forecasts, line: Line) -> tuple[Array, Array, Array, Array]:
    """At each score: the fitted chance, then the effect of a unit residual on three estimates.

    They are the intercept with the slope held, the slope, and the intercept fitted beside the slope.
    """
    inner = uncertain(f)
    logits = logit(f.scores[inner])
    chances = expit(line.at(logits))
    information = f.rows[inner] * chances * (1 - chances)
    centre = dot(information, logits) / information.sum()
    held = np.full(len(logits), 1 / information.sum())
    slope = (logits - centre) / dot(information, (logits - centre) ** 2)
    ends = inner.start, len(f.scores) - inner.stop
    return (
        np.pad(chances, ends, constant_values=(1, 0)),
        np.pad(held, ends),
        np.pad(slope, ends),
        np.pad(held - centre * slope, ends),
    )


@declare(
    "scores",
    "calibration slope",
    "b in logit(chance of a positive) = a + b * logit(probability)",
    bounds=(-inf, inf),
    better=None,
    undefined="it needs positives and negatives whose probabilities overlap",
    citation=_COX,
)
def calibration_slope(f: Forecasts) -> Any:
    return fit_line(f, free_slope=True).slope


@declare(
    "scores",
    "calibration intercept",
    "a in logit(chance of a positive) = a + logit(probability)",
    bounds=(-inf, inf),
    better=None,
    undefined="it needs positives and negatives with probabilities between 0 and 1",
    citation=_COX,
)
def calibration_intercept(f: Forecasts, joint: bool = False) -> Any:
    return fit_line(f, free_slope=joint).intercept
