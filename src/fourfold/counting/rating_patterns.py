"""Count the items that were rated alike, so that every later step reads the few distinct ones."""

from typing import NamedTuple

import numpy as np

from fourfold.blocks import filled
from fourfold.counting.combinations import count_combinations
from fourfold.counting.encoding import Coded, distinct_and_places
from fourfold.counting.rating_sheet import Sheet
from fourfold.formulas.arrays import Array
from fourfold.formulas.rated_items import Items, entries_of
from fourfold.inputs.numbers import Weights


class Patterns(NamedTuple):
    items: Items
    weights: Weights
    members: Array
    """The sheet's items that have a rating."""
    places: Array
    """The pattern of each of those."""


def _scrambled(numbers: Array) -> Array:
    """The SplitMix64 output function."""
    bits = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))


def count_patterns(sheet: Sheet, ranks: Array, by_rater: bool) -> Patterns:
    """`sheet.rating` holds class numbers, and `ranks` numbers the classes in a way that names cannot change.

    An item is known by the sum of a 64-bit hash of each rating. That ignores the order of the ratings,
    and among a million distinct items, two share a sum about once in 40 million data sets.
    """
    category, classes, bounds = sheet.rating.codes, len(ranks), sheet.bounds
    members, of_classes = sheet.rated_items, _scrambled(ranks)

    def hash_sums(block: slice) -> Array:
        starts = bounds.take(members[block])
        at = slice(starts[0], bounds[members[block.stop - 1] + 1])
        if by_rater:
            assert sheet.rater is not None
            hashes = _scrambled(sheet.rater[at].astype(np.intp) * classes + ranks.take(category[at]))
        else:
            hashes = of_classes.take(category[at])
        if sheet.times is not None:
            hashes *= sheet.times[at].astype(np.uint64)
        return np.add.reduceat(hashes, starts - at.start)

    sums, places = distinct_and_places(filled(len(members), np.uint64, hash_sums))
    size = len(sums)
    examples = np.zeros(size, np.intp)
    examples[places] = members
    entries, owner = entries_of(sheet.bounds, examples)
    category = category[entries].astype(np.intp)
    times = np.ones(len(entries)) if sheet.times is None else sheet.times[entries]
    if sheet.rater is not None and by_rater:
        rater = sheet.rater[entries].astype(np.intp)
        items = Items(owner, category, times, rater, size, classes, len(sheet.raters))
    else:
        items = merged(Items(owner, category, times, None, size, classes))
    if sheet.weights is None:
        weights = Weights.of_rows(np.bincount(places, minlength=size).astype(float))
    else:
        weights = sheet.weights.take(members).sum_by(places, size)
    return Patterns(items, weights, members, places)


def merged(items: Items) -> Items:
    """One entry for each class of each item."""
    columns = [Coded(items.item, range(items.size)), Coded(items.category, range(items.classes))]
    (item, category), times = count_combinations(columns, Weights.of_rows(items.times))
    return Items(item.codes, category.codes, times.rows, None, items.size, items.classes)
