"""The statistics of a ranking, and the interval that each gets."""

from collections.abc import Callable
from functools import cached_property
from math import nan
from typing import Any, cast

import numpy as np

from fourfold.blocks import BLOCK, blocks, in_parallel
from fourfold.counting.packed_scores import PackedScores
from fourfold.counting.ranking import Ranking
from fourfold.counting.score_counts import Effects, sweep_of
from fourfold.formulas import ranking as formulas
from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.metric import Metric
from fourfold.formulas.ranking import Sweep
from fourfold.inputs.score_scale import PLAIN_SCALE, ScoreScale
from fourfold.intervals import methods
from fourfold.intervals.closed_forms import wald
from fourfold.intervals.interval import Interval, IntervalSpec
from fourfold.intervals.rankings import (
    auc_error,
    chance_of_tie,
    coarseness_among,
    effects_on_precision,
    of_power_sums,
    power_sums,
    unseen_in_precision,
)
from fourfold.intervals.resampling import batch_sizes, percentiles, redrawer
from fourfold.intervals.sample import Sample, Spread, bessel
from fourfold.intervals.statistic import Statistic
from fourfold.intervals.three_moment import ClusterSizes
from fourfold.intervals.unseen import Unseen, effect_sums
from fourfold.statistics.ranking_spreads import RankingSpreads, Slopes, in_cells, suits_blocks
from fourfold.wording import amount, and_more, equation, figure


class RankingStatistic(Statistic):
    """A fraction whose numerator is a sum (or the largest) over stretches of the sweep."""

    combine: Any = sum
    streamed = True
    """No slope depends on the whole sweep, so the variance can be taken stretch by stretch."""
    scale: ScoreScale = PLAIN_SCALE
    """What the ranking's keys stand for, which the working shows."""

    def __init__(self, ranking: Ranking, metric: Metric | None = None) -> None:
        self.ranking, self.metric = ranking, metric or self.metric
        self.stratified = self.metric.free_of_prevalence
        over_sweeps = ranking.map_positives if self.metric.sums_over_positives else ranking.map_sweeps
        parts = over_sweeps(self.metric.formula)
        self.numerator, self.denominator = self.combine([part[0] for part in parts]), parts[0][1]
        # With sampling weights, rounding can carry a perfect score a hair past 1.
        self.value = min(float(self.numerator / self.denominator), 1.0) if self.denominator else nan

    def slopes(self, sweep: Sweep) -> tuple[Array, Array]:
        assert self.metric.gradient is not None
        return cast(tuple[Array, Array], self.metric.gradient(sweep, self.value))

    @property
    def sample(self) -> Sample:
        counts = self.ranking.counts
        return counts.sample_by_class if self.stratified else counts.sample

    @property
    def freedom(self) -> float | None:
        return None if isinstance(self.ranking, PackedScores) else self.sample.freedom

    @np.errstate(all="ignore")
    def at(self, counts: Array) -> Array:
        return np.asarray(self.metric(sweep_of(counts)))

    def gradient(self) -> Array:
        return in_cells(len(self.ranking.counts.scores), self.slopes_of_blocks())

    @np.errstate(all="ignore")
    def gradient_in_one_piece(self) -> Array:
        """For slopes that depend on the rest of the sweep."""
        return np.concatenate(self.slopes(self.ranking.counts.sweep))

    def slopes_of_blocks(self) -> Slopes:
        sweep, slopes = self.ranking.counts.sweep, self._slopes_of_stretches()
        return lambda at: slopes(sweep.stretch(at))

    @cached_property
    def _spreads(self) -> tuple[Spread, Spread, Unseen]:
        """With and without any clusters, and the unseen row: all from one gradient, which is not kept."""
        if self.streamed and isinstance(self.ranking, PackedScores):
            spread, unseen = self.stream_moments()
            return spread, spread, unseen
        counts, sample = self.ranking.counts, self.sample
        if self.streamed and suits_blocks(counts, sample):
            found = RankingSpreads.in_blocks(counts, sample, self.slopes_of_blocks())
        else:
            found = RankingSpreads.of(counts, sample, self.gradient())
        return found.whole, found.of_rows, self.unseen_among(found.effects)

    @cached_property
    def spread(self) -> Spread:
        return self._spreads[0]

    @cached_property
    def spread_of_rows(self) -> Spread:
        return self._spreads[1]

    @cached_property
    def unseen(self) -> Unseen:
        return self._spreads[2]

    def unseen_among(self, effects: Effects) -> Unseen:
        return Unseen.typical(effect_sums(effects.values, effects.cells))

    @property
    def draws_its_sample(self) -> bool:
        """Its bootstrap is the usual one, which it can share."""
        return True

    @cached_property
    def resampled(self) -> dict[IntervalSpec, Array]:
        """Its values on resamples that it shared with others."""
        return {}

    def bootstrap(self, spec: IntervalSpec) -> Interval:
        if spec in self.resampled:
            return percentiles(self.resampled[spec], spec, methods.PERCENTILE_BOOTSTRAP)
        return super().bootstrap(spec)

    def stream_moments(self) -> tuple[Spread, Unseen]:
        """The same figures stretch by stretch, like the value, so that the whole sweep is never held."""
        slopes = self._slopes_of_stretches()
        corrections = [bessel(size) if self.stratified else 1.0 for size in self.class_sizes]

        def powers(sweep: Sweep) -> Array:
            return np.array([power_sums(*side) for side in zip(sweep[:2], slopes(sweep), strict=True)])

        return of_power_sums(np.array(self.ranking.map_sweeps(powers)), np.array(corrections))

    @property
    def has_design(self) -> bool:
        return not isinstance(self.ranking, PackedScores) and self.sample.has_design

    @property
    def has_weights(self) -> bool:
        return not isinstance(self.ranking, PackedScores) and self.ranking.weights.sampled

    @property
    def heaviest_row(self) -> float:
        return float(self.ranking.counts.unseen_weights.of_bands.max()) if self.has_weights else 1.0

    @property
    def top_positive(self) -> float:
        """The weight to expect of a positive with the highest score."""
        return float(self.ranking.counts.unseen_weights.of_bands[0]) if self.has_weights else 1.0

    @property
    def coarseness(self) -> float:
        ties = chance_of_tie(self.ranking.counts.weights.rows.reshape(2, -1).sum(axis=0, dtype=float))
        if self.metric is formulas.average_precision:
            return ties + coarseness_among(min(self.ranking.class_rows))
        return ties

    @property
    def scarcer_class_size(self) -> float:
        return min(self.class_sizes)

    def ranks_in_class(self) -> Array:
        sweep = self.ranking.counts.sweep
        return in_cells(len(sweep.tp), lambda at: formulas.ranks_in_class(sweep.stretch(at)))

    def _slopes_of_stretches(self) -> Callable[[Sweep], tuple[Array, Array]]:
        return self.slopes

    @cached_property
    def class_sizes(self) -> tuple[float, float]:
        """Kish's effective numbers of positives and negatives, or of their clusters."""
        if isinstance(self.ranking, PackedScores):
            return self.ranking.class_rows
        return self.ranking.class_sizes

    @property
    def exposure(self) -> Array | None:
        return self.ranking.counts.in_scarcer_class

    @cached_property
    def cluster_sizes(self) -> ClusterSizes:
        return super().cluster_sizes if self.exposure is None else self.ranking.counts.cluster_sizes

    def working(self) -> list[str]:
        filled = f"{figure(self.numerator)} / {amount(self.denominator)}"
        return equation(self.metric.name, self.metric.text, filled, figure(self.value))


class AucStatistic(RankingStatistic):
    metric = formulas.auc

    @property
    def draws_its_sample(self) -> bool:
        counts = self.ranking.counts
        return counts.weights.sampled or counts.membership is not None

    def bootstrap(self, spec: IntervalSpec) -> Interval:
        if self.draws_its_sample:
            return super().bootstrap(spec)
        values = _resampled_aucs(self.ranking.counts.sweep, spec)
        return percentiles(values, spec, methods.PERCENTILE_BOOTSTRAP)

    def classical(self, spec: IntervalSpec) -> Interval:
        se, method = auc_error(self)
        return wald(self.value, se, spec, method).within(*self.bounds)

    def working(self) -> list[str]:
        tied = sum(self.ranking.map_sweeps(formulas.tied_pairs))
        positives, negatives = self.ranking.map_sweeps(lambda sweep: sweep[4:])[0]
        filled = f"({amount(self.numerator - tied / 2)} + {amount(tied)} / 2) / {amount(self.denominator)}"
        text = self.metric.text.replace("higher", "lower") if self.scale.lower else self.metric.text
        return [
            "AUC is the chance that a random positive outranks a random negative.",
            f"pairs = {amount(positives)} positives * {amount(negatives)} negatives = "
            f"{amount(self.denominator)}",
            *equation("auc", text, filled, figure(self.value)),
        ]


class AveragePrecisionStatistic(RankingStatistic):
    metric = formulas.average_precision

    def gradient(self) -> Array:
        # `_shifts` is of the ranking's own stretches, and those of packed scores are no blocks of cells.
        if isinstance(self.ranking, PackedScores) or len(self.ranking.scores) <= BLOCK:
            return self.gradient_in_one_piece()
        return super().gradient()

    @cached_property
    def _shifts(self) -> tuple[list[float], Array]:
        """For each stretch: the rows flagged at its end, and its two sums of `precision_shifts`."""

        def of_stretch(sweep: Sweep) -> tuple[float, list[float]]:
            return rows_flagged(sweep), [shift.sum() for shift in formulas.precision_shifts(sweep)[1:]]

        ends, sums = zip(*self.ranking.map_sweeps(of_stretch), strict=True)
        return list(ends), np.array(sums)

    def _slopes_of_stretches(self) -> Callable[[Sweep], tuple[Array, Array]]:
        ends, sums = self._shifts
        below = dict(zip(ends, sums[::-1].cumsum(axis=0)[::-1] - sums, strict=True))
        return lambda sweep: formulas.average_precision_gradient(
            sweep, self.value, below[rows_flagged(sweep)]
        )

    def unseen_among(self, effects: Effects) -> Unseen:
        if self.has_weights:
            values = effects_on_precision(effects.counts.sweep, effects.values, effects.weights)
            effects = effects._replace(values=values)
        return super().unseen_among(effects)

    @cached_property
    def unseen(self) -> Unseen:
        return unseen_in_precision(super().unseen, self.value, self.top_positive / self.denominator)

    @property
    def bias(self) -> float:
        """About how much too high the value runs: each positive counts itself in its own precision."""
        if isinstance(self.ranking, PackedScores):
            return float(self._shifts[1][:, 0].sum() / self.denominator)
        sweep, squares = self.ranking.sweep, self.ranking.weights.squares

        def of_stretch(at: slice) -> float:
            weights = squares[at] / (sweep.positives[at] + 1e-300)
            return float(dot(formulas.precision_shifts(sweep.stretch(at))[1], weights))

        return float(sum(in_parallel(of_stretch, blocks(len(sweep.tp)))) / self.denominator)

    @np.errstate(all="ignore")
    def working(self) -> list[str]:
        counts = self.ranking.counts
        sweep, rises = counts.sweep, np.flatnonzero(counts.sweep.positives)
        steps = [
            f"  {self.scale.condition_at(counts.scores[at])}: "
            f"{amount(sweep.tp[at])} / {amount(sweep.tp[at] + sweep.fp[at])}"
            f" * {amount(sweep.positives[at])} / {amount(self.denominator)}"
            for at in rises[:5]
        ]
        more = and_more(len(rises) - 5, "thresholds at which recall rises")
        total = f"{figure(self.numerator)} / {amount(self.denominator)}"
        return [
            f"average_precision = {self.metric.text}",
            *steps,
            *more,
            *equation("average_precision", total, figure(self.value)),
        ]


class KsStatistic(RankingStatistic):
    metric = formulas.ks
    combine = max

    @cached_property
    def _at_best(self) -> tuple[int, Array, Array]:
        """At the best threshold: the distinct scores that it flags, its table, and the gradient there."""

        def best(sweep: Sweep) -> tuple[float, int, int, Array]:
            gaps = abs(formulas.rate_gaps(sweep))
            at = int(gaps.argmax())
            tp, fp = sweep.tp[at], sweep.fp[at]
            return (
                gaps[at],
                at,
                len(gaps),
                np.array([tp, sweep.all_positives - tp, fp, sweep.all_negatives - fp]),
            )

        gaps, places, lengths, tables = zip(*self.ranking.map_sweeps(best), strict=True)
        at = int(np.argmax(gaps))
        with np.errstate(all="ignore"):
            gradient = np.concatenate(self.slopes(sweep_of(tables[at])))
        return sum(lengths[:at]) + places[at] + 1, tables[at], gradient

    def slopes_of_blocks(self) -> Slopes:
        flagged, _, gradient = self._at_best

        def slopes_at(at: slice) -> tuple[Array, Array]:
            runs = np.diff(np.clip([0, flagged, at.stop], at.start, at.stop))
            return gradient[:2].repeat(runs), gradient[2:].repeat(runs)

        return slopes_at

    def stream_moments(self) -> tuple[Spread, Unseen]:
        """The variance is that of the two-by-two table at the best threshold."""
        _, cells, gradient = self._at_best
        return Sample(cells, cells, np.array([0, 0, 1, 1])).spread(gradient), Unseen.among(gradient)

    def unseen_among(self, effects: Effects) -> Unseen:
        """A row is on one side of the threshold or the other, with no degrees."""
        return Unseen.among(effects.values)

    @property
    def is_approximate(self) -> bool:
        """The largest of many gaps overstates the true one."""
        return True

    def working(self) -> list[str]:
        counts = self.ranking.counts
        sweep, at = counts.sweep, self._at_best[0] - 1
        rates = (
            f"{amount(hits[at])} / {amount(size)}" for hits, size in zip(sweep[2:4], sweep[4:], strict=True)
        )
        filled = "|{} - {}|, at {}".format(*rates, self.scale.condition_at(counts.scores[at]))
        return equation("ks", self.metric.text, filled, figure(self.value))


def rows_flagged(sweep: Sweep) -> float:
    return float(sweep.tp[-1] + sweep.fp[-1])


def _resampled_aucs(sweep: Sweep, spec: IntervalSpec) -> Array:
    """Neighbouring scores of one class are alike to AUC, so only the sizes of such runs are redrawn."""
    kinds = np.sign(sweep.positives) + 2 * np.sign(sweep.negatives)
    starts = np.flatnonzero((np.diff(kinds, prepend=0) != 0) | (kinds == 3))
    positives, negatives = (np.add.reduceat(rows, starts) for rows in sweep[:2])
    # For each run of negatives: the runs of positives at or above it, and whether the last is a tie.
    reached, tied = (positives > 0).cumsum()[negatives > 0], np.flatnonzero(positives[negatives > 0])
    draw_positives, draw_negatives = (redrawer(rows[rows > 0]) for rows in (positives, negatives))

    def aucs(batch: tuple[int, int]) -> Array:
        rng = np.random.default_rng([spec.seed, batch[0]])
        high, low = draw_positives(rng, batch[1]), draw_negatives(rng, batch[1])
        above = np.zeros((len(high), high.shape[1] + 1), high.dtype)
        high.cumsum(axis=1, out=above[:, 1:])
        wins = dot(low, above.take(reached, axis=1) * 1.0) - dot(low[:, tied], high[:, reached[tied] - 1] / 2)
        return np.asarray(wins / (sweep.all_positives * sweep.all_negatives))

    return np.concatenate(in_parallel(aucs, list(enumerate(batch_sizes(spec.resamples, len(starts))))))
