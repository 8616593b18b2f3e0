"""Agreement of any number of raters, with gaps, as in Gwet's Handbook of Inter-Rater Reliability.

Observed agreement is the mean over the items with two or more ratings. Chance uses every rating.
"""

from typing import Any

import numpy as np

from fourfold.formulas import chance_corrected
from fourfold.formulas.agreement_weights import AgreementWeights
from fourfold.formulas.arrays import Array, dot
from fourfold.formulas.chance_corrected import Chance, beyond_chance
from fourfold.formulas.metric import Metric, declare
from fourfold.formulas.rated_items import Coefficient, Items, Sparse, mean_gradient, mean_over


@declare(
    "ratings",
    "per cent agreement",
    "mean over items of (agreeing pairs of ratings / pairs of ratings)",
    undefined="no item has two ratings",
    citation=(
        "Fleiss (1971), Measuring nominal scale agreement among many raters, Psychological Bulletin 76:378"
    ),
)
def agreement(counts: Array, per_item: Array, paired: Array) -> Any:
    return mean_over(counts, per_item, paired)


@declare(
    "ratings",
    "Fleiss' kappa",
    "chance = sum of weight * pooled share * pooled share",
    bounds=(-1, 1),
    undefined=chance_corrected.kappa.undefined,
    citation=(
        "Fleiss (1971), Measuring nominal scale agreement among many raters, Psychological Bulletin 76:378"
    ),
)
def fleiss(first: Array, second: Array, weights: AgreementWeights) -> Any:
    return chance_corrected.scott.formula(first, second, weights)


@declare(
    "ratings",
    "Conger's kappa",
    "chance = mean over pairs of raters of Cohen's chance agreement",
    bounds=(-1, 1),
    undefined=chance_corrected.kappa.undefined,
    citation=(
        "Conger (1980), Integration and generalization of kappas for multiple raters, Psychological "
        "Bulletin 88:322"
    ),
)
def conger(shares: Array, weights: AgreementWeights) -> Chance:
    """`shares` is raters by classes. The result has one row for each rater against the others."""
    others = (shares.sum(axis=-2, keepdims=True) - shares) / (shares.shape[-2] - 1)
    chance: Chance = chance_corrected.kappa.formula(shares, others, weights)
    return chance._replace(second_slope=weights.transposed().against(others))


class Observed(Coefficient):
    def __init__(self, items: Items, weights: AgreementWeights) -> None:
        self.items, self.weights, self.used = items, weights, items.paired
        self.per_item = items.agreement(weights)

    def value(self, counts: Array) -> Any:
        return agreement(counts, self.per_item, self.used)

    def gradient(self, counts: Array) -> Array:
        return mean_gradient(counts, self.per_item, self.used)


class BeyondChance(Coefficient):
    """Fleiss, Gwet and Brennan-Prediger: their two-rater chance term, on the pooled shares."""

    def __init__(self, items: Items, metric: Metric, weights: AgreementWeights) -> None:
        self.items, self.metric, self.weights = items, metric, weights
        self.observed, self.used = Observed(items, weights), np.ones(items.size)
        self.votes = items.votes(1 / items.ratings)

    def shares(self, counts: Array) -> Array:
        return np.asarray(self.votes.by_column(counts) / counts.sum(axis=-1, keepdims=True))

    def chance(self, counts: Array) -> Any:
        shares = self.shares(counts)
        return self.metric.formula(shares, shares, self.weights).agreement

    def chance_gradient(self, counts: Array) -> Array:
        shares = self.shares(counts)
        chance = self.metric.formula(shares, shares, self.weights)
        return mean_gradient(counts, self.votes.by_row(chance.first_slope + chance.second_slope), self.used)

    def value(self, counts: Array) -> Any:
        return beyond_chance(self.observed.value(counts), self.chance(counts))

    def gradient(self, counts: Array) -> Array:
        slope = self.observed.gradient(counts) - (1 - self.value(counts)) * self.chance_gradient(counts)
        return np.asarray(slope / (1 - self.chance(counts)))

    def textbook_gradient(self, counts: Array, value: float, gradient: Array) -> Array:
        # Gwet holds the number of items with two ratings fixed, which adds a term if some have one.
        paired = self.items.paired
        extra = paired / dot(counts, paired) - 1 / counts.sum()
        return np.asarray(gradient + value * extra)


def one_class(items: Items, number: int) -> BeyondChance:
    """Fleiss' kappa of one class against the rest."""
    return BeyondChance(items.against_rest(number), fleiss, AgreementWeights(2))


class Conger(BeyondChance):
    def __init__(self, items: Items, weights: AgreementWeights) -> None:
        super().__init__(items, conger, weights)
        assert items.rater is not None
        places, width = items.rater * items.classes + items.category, items.raters * items.classes
        self.choices = Sparse(items.item, places, items.times, (items.size, width))

    def _by_rater(self, counts: Array) -> tuple[Array, Array]:
        """Each rater's shares of the classes, and number of ratings."""
        table = self.choices.by_column(counts).reshape(*counts.shape[:-1], self.items.raters, -1)
        sizes = table @ np.ones((self.items.classes, 1))
        return table / sizes, sizes

    def chance(self, counts: Array) -> Any:
        return conger.formula(self._by_rater(counts)[0], self.weights).agreement.mean(axis=-1)

    def chance_gradient(self, counts: Array) -> Array:
        shares, sizes = self._by_rater(counts)
        chance = conger.formula(shares, self.weights)
        slopes = (chance.first_slope + chance.second_slope) / self.items.raters
        return self.choices.by_row(((slopes - dot(slopes, shares)[:, None]) / sizes).ravel())


def fleiss_null_variance(shares: Array, items: float, raters: float) -> float:
    """The variance of Fleiss' kappa if it is 0 (Fleiss, Nee and Landis 1979)."""
    spreads = shares * (1 - shares)
    skew = dot(spreads, 1 - 2 * shares) / spreads.sum() ** 2
    return float(2 * (1 - skew) / (items * raters * (raters - 1)))
