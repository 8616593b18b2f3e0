"""Distinct rated items, held sparsely, and the shape that every coefficient of them has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fourfold.formulas.agreement_weights import AgreementWeights
from fourfold.formulas.arrays import Array, dot, sum_by

_DENSE = 1 << 20


@dataclass(eq=False)
class Sparse:
    """A matrix as its filled cells. Products keep any leading axes of their argument."""

    row: Array
    column: Array
    values: Array
    shape: tuple[int, int]

    @cached_property
    def _dense(self) -> Array:
        rows, columns = self.shape
        return sum_by(self.row * columns + self.column, self.values, rows * columns).reshape(self.shape)

    def _is_small(self, other: Array) -> bool:
        return other.ndim > 1 and self.shape[0] * self.shape[1] <= min(_DENSE, 50 * len(self.row))

    def by_column(self, per_row: Array) -> Array:
        if self._is_small(per_row):
            return np.asarray(per_row @ self._dense)
        return sum_by(self.column, per_row[..., self.row] * self.values, self.shape[1])

    def by_row(self, per_column: Array) -> Array:
        if self._is_small(per_column):
            return np.asarray(per_column @ self._dense.T)
        return sum_by(self.row, per_column[..., self.column] * self.values, self.shape[0])


@dataclass(eq=False)
class Items:
    """One entry for each class that an item got, or for each rating if raters are told apart.

    Entries are sorted by item, then by rater.
    """

    item: Array
    category: Array
    times: Array
    rater: Array | None
    size: int
    classes: int
    raters: int = 0

    def sums(self, per_entry: Array) -> Array:
        return sum_by(self.item, per_entry, self.size)

    @cached_property
    def kept(self) -> dict[Any, Any]:
        """Work on these items that serves several coefficients."""
        return {}

    @cached_property
    def ratings(self) -> Array:
        """How many ratings each item has."""
        return self.sums(self.times)

    @cached_property
    def paired(self) -> Array:
        """1 for an item with two or more ratings, else 0."""
        return (self.ratings > 1).astype(float)

    @cached_property
    def bounds(self) -> Array:
        """Where each item's entries start, and where the last ends."""
        return np.append(0, np.bincount(self.item, minlength=self.size).cumsum())

    def votes(self, per_item: Array) -> Sparse:
        """Items by classes, each row scaled."""
        return Sparse(self.item, self.category, self.times * per_item[self.item], (self.size, self.classes))

    def entry_pairs(self) -> Iterator[tuple[Array, Array]]:
        """Every two entries of one item, in batches no longer than the entries."""
        following = self.bounds[1:][self.item] - np.arange(len(self.item)) - 1
        first, step = np.flatnonzero(following), 1
        while len(first):
            yield first, first + step
            first, step = first[following[first] > step], step + 1

    def agreement(self, weights: AgreementWeights) -> Array:
        """The mean weight over the pairs of each item's ratings; 0 where there is no pair."""
        credit = self.sums(self.times * (self.times - 1))
        if weights.name != "unweighted" or self.rater is not None:
            for first, second in self.entry_pairs():
                one, other = self.category[first], self.category[second]
                both_ways = 1.0 * weights.between(one, other) + weights.between(other, one)
                pairs = self.times[first] * self.times[second]
                credit += sum_by(self.item[first], both_ways * pairs, self.size)
        return np.asarray(credit / np.maximum(self.ratings * (self.ratings - 1), 1))

    def against_rest(self, number: int) -> "Items":
        """One class, which becomes class 1, and all the others as class 0."""
        chosen = self.sums(self.times * (self.category == number))
        times = np.column_stack([self.ratings - chosen, chosen]).ravel()
        item, category = np.divmod(np.arange(2 * self.size), 2)
        return Items(item, category, times, None, self.size, 2)

    def followed_by(self, other: "Items") -> "Items":
        return Items(
            np.append(self.item, other.item + self.size),
            np.append(self.category, other.category),
            np.append(self.times, other.times),
            None if self.rater is None or other.rater is None else np.append(self.rater, other.rater),
            self.size + other.size,
            self.classes,
            self.raters,
        )


def entries_of(bounds: Array, chosen: Array) -> tuple[Array, Array]:
    """The entries of the chosen items, and for each the place of its item among them."""
    lengths = bounds[chosen + 1] - bounds[chosen]
    owner = np.repeat(np.arange(len(chosen)), lengths)
    return np.arange(len(owner)) + (bounds[chosen] - lengths.cumsum() + lengths)[owner], owner


def mean_over(counts: Array, values: Array, members: Array) -> Any:
    """The mean of `values` over the items that `members` weighs."""
    return dot(counts, values * members) / dot(counts, members)


def mean_gradient(counts: Array, values: Array, members: Array) -> Array:
    return np.asarray(members * (values - mean_over(counts, values, members)) / dot(counts, members))


def slopes_at(formula: Callable[[Array], Any], means: Array) -> Array:
    """The derivative of a formula by each of a few means, by the complex-step method."""
    return np.asarray(formula(means + 1e-30j * np.eye(len(means))).imag / 1e-30)


class Coefficient(ABC):
    """A statistic of how many there are of each distinct item."""

    used: Array
    """1 for each item that it reads, else 0."""

    @abstractmethod
    def value(self, counts: Array) -> Any:
        """`counts` may have leading axes, one sample each."""

    @abstractmethod
    def gradient(self, counts: Array) -> Array: ...

    def textbook_gradient(self, counts: Array, value: float, gradient: Array) -> Array:
        """The terms of the published variance, where that is not quite the delta method's."""
        return gradient
