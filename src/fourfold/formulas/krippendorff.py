"""Krippendorff's alpha, in memory linear in the ratings. Each rating of an item with a pair counts once."""

from abc import abstractmethod
from typing import Any

import numpy as np

from fourfold.formulas import chance_corrected
from fourfold.formulas.agreement_weights import AgreementWeights
from fourfold.formulas.arrays import Array, dot, sum_by
from fourfold.formulas.metric import declare
from fourfold.formulas.rated_items import Coefficient, Items, mean_gradient, mean_over

LEVELS = ("nominal", "ordinal", "interval", "ratio")


@declare(
    "ratings",
    "Krippendorff's alpha",
    "1 - observed disagreement / expected disagreement",
    bounds=(-1, 1),
    undefined="every rating is the same, so no disagreement is expected",
    citation="Krippendorff (2004), Content Analysis, 2nd edition, chapter 11",
)
def alpha(observed: Any, expected: Any) -> Any:
    return np.where(expected > 1e-14, 1 - observed / expected, np.nan)


class Alpha(Coefficient):
    def __init__(self, items: Items, pairable: float) -> None:
        """`pairable` is the number of ratings in items that have two or more."""
        self.items, self.used = items, items.paired
        self.sizes, self.votes = items.ratings * items.paired, items.votes(items.paired)
        # Expected disagreement draws its two ratings without replacement.
        self.correction = pairable / (pairable - 1) if pairable > 1 else np.nan

    def shares(self, counts: Array) -> Array:
        return np.asarray(self.votes.by_column(counts) / dot(counts, self.sizes)[..., None])

    @abstractmethod
    def distances(self, shares: Array) -> tuple[Array, Array]:
        """The mean distance within each item, and that of each class from any rating."""

    def moving_distances(self, counts: Array, ratio: float) -> Any:
        """The change in observed - ratio * expected with each class's share, through the distances."""
        return 0.0

    def disagreements(self, counts: Array) -> tuple[Any, Any]:
        shares = self.shares(counts)
        within, from_any = self.distances(shares)
        return mean_over(counts, within, self.sizes), dot(shares, from_any) * self.correction

    def value(self, counts: Array) -> Any:
        return alpha(*self.disagreements(counts))

    def gradient(self, counts: Array) -> Array:
        shares = self.shares(counts)
        within, from_any = self.distances(shares)
        expected = dot(shares, from_any)
        ratio = mean_over(counts, within, self.sizes) / expected
        by_class = self.moving_distances(counts, ratio) - 2 * ratio * from_any
        slopes = within + self.votes.by_row(by_class) / self.items.ratings
        return np.asarray(-mean_gradient(counts, slopes, self.sizes) / (expected * self.correction))

    def textbook_gradient(self, counts: Array, value: float, gradient: Array) -> Array:
        # Gwet leaves the correction out, but for a term in the items' sizes.
        unequal = self.sizes / dot(counts, self.sizes) - self.used / dot(counts, self.used)
        by_size = (1 - value) * (self.correction - 1) * unequal
        return np.asarray(gradient * self.correction - by_size)


class WeightedAlpha(Alpha):
    """The distance is 1 minus an agreement weight: the nominal and ratio levels."""

    def __init__(self, items: Items, pairable: float, weights: AgreementWeights) -> None:
        super().__init__(items, pairable)
        self.weights, self.within = weights, 1 - items.agreement(weights)

    def distances(self, shares: Array) -> tuple[Array, Array]:
        return self.within, 1 - chance_corrected.kappa.formula(shares, shares, self.weights).first_slope


class IntervalAlpha(Alpha):
    """Squared differences reduce to sums and sums of squares. They are in units of the range."""

    def __init__(self, items: Items, pairable: float, positions: Array) -> None:
        super().__init__(items, pairable)
        self.positions = (positions - positions.min()) / (np.ptp(positions) or 1.0)

    def centred(self, shares: Array) -> Array:
        return np.asarray(self.positions - dot(shares, self.positions)[..., None])

    def distances(self, shares: Array) -> tuple[Array, Array]:
        x, ratings = self.centred(shares), self.items.ratings
        squares = x**2
        spread = self.votes.by_row(squares) - self.votes.by_row(x) ** 2 / ratings
        within = np.where(spread > 1e-15, spread, 0) * (2 / np.maximum(ratings - 1, 1))
        return within, squares + dot(shares, squares)[..., None]


class OrdinalAlpha(IntervalAlpha):
    """Interval alpha on the classes' mid-ranks, which move with the shares. Classes are in order."""

    def centred(self, shares: Array) -> Array:
        return np.asarray(shares.cumsum(axis=-1) - shares / 2 - 0.5)

    def moving_distances(self, counts: Array, ratio: float) -> Any:
        items, shares = self.items, self.shares(counts)
        x = self.centred(shares)
        deviations = x[items.category] - (self.votes.by_row(x) / items.ratings)[items.item]
        scale = counts * self.sizes / np.maximum(items.ratings - 1, 1) / dot(counts, self.sizes)
        observed = sum_by(items.category, items.times * deviations * scale[items.item], items.classes)
        by_rank = 4 * (observed - ratio * shares * x)
        # A class's share lifts the ranks above it, and half lifts its own.
        return by_rank.sum() - by_rank.cumsum() + by_rank / 2
