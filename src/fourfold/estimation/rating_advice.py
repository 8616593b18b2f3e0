"""What to do next: which raters to talk to, which classes to define better, which items to settle."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from fourfold.counting.combinations import count_combinations
from fourfold.counting.encoding import Coded
from fourfold.counting.units import cluster_codes
from fourfold.errors import InputError
from fourfold.estimation.of_ratings import alpha_of, takes_distance
from fourfold.formulas.agreement_weights import AgreementWeights, LinearWeights
from fourfold.formulas.arrays import Array, dot, sum_by
from fourfold.formulas.many_raters import BeyondChance, fleiss
from fourfold.formulas.rated_items import Coefficient, Items, entries_of
from fourfold.inputs.classes import Stated
from fourfold.inputs.numbers import Weights
from fourfold.intervals.interval import IntervalSpec
from fourfold.intervals.ratings import agreement_limits
from fourfold.results.tables import Table
from fourfold.samples.panel import Panel, settle
from fourfold.samples.rating_coding import FEWEST_TO_TELL, constant_raters

# The entries that may be read in all, to find the coefficient without each rater.
_BUDGET = 100_000_000
_COST_OF_MEASUREMENTS = 10
_MOST_VOTES_SHOWN = 6


def _objects(values: Iterable[object], size: int) -> Array:
    return np.fromiter(values, object, size)


def as_limit(limit: int | None) -> int | None:
    if limit is not None and not (isinstance(limit, int | np.integer) and limit >= 0):
        raise InputError(f"`limit=` is {limit!r}; give a whole number, 0 or more.")
    return limit


def _entries(panel: Panel) -> Array:
    """For each rating, the entry of its class in its item's pattern."""
    sheet, (items, _, members, places) = panel.sheet, panel.anonymous.patterns
    pattern = places.repeat(np.diff(sheet.bounds)[members])
    keys = items.item * items.classes + items.category
    return np.asarray(keys.searchsorted(pattern * items.classes + sheet.rating.codes))


@np.errstate(all="ignore")
def by_rater(panel: Panel, metric: str, level: str, spec: IntervalSpec) -> Table:
    panel = panel.distinct_items
    rater, sheet, items = (
        panel.need_raters("The table of raters"),
        panel.sheet,
        panel.anonymous.patterns.items,
    )
    size, entry = len(sheet.raters), _entries(panel)
    weights = Weights.of_ones(len(rater)) if sheet.weights is None else sheet.weights.take(sheet.item)
    others = items.ratings[items.item] - 1

    def total(per_entry: Array, each: Array = weights.totals) -> Array:
        return sum_by(rater, per_entry[entry] * each, size)

    pairs = total(others)
    agreement = total(items.times - 1) / pairs
    sizes = pairs**2 / total(others**2, weights.squares)
    matches, sums = (items.times - 1)[entry], (weights.totals, weights.squares)
    cluster = cluster_codes(sheet.cluster and sheet.cluster.take(sheet.item))
    low, high = agreement_limits(rater, matches, others[entry], sums, cluster, spec)
    columns = {"agreement": agreement, "low": low, "high": high}
    # Where one class dominates, a rater who ignores the items still matches the others often.
    chance = total(others * (panel.frequencies / panel.frequencies.sum())[items.category]) / pairs
    order, shift = np.lexsort([agreement, (agreement > chance) | (sizes < FEWEST_TO_TELL)]), {}
    if panel.classes.ordered or panel.classes.values is not None:
        x = panel.classes.positions()[items.category]
        above = x * (others + 1) - items.sums(x * items.times)[items.item]
        shift["shift"] = total(above) / pairs
        if level in ("interval", "ratio"):
            order = (-np.abs(shift["shift"])).argsort(kind="stable")
    order = order[np.isin(order, list(constant_raters(panel)), invert=True).argsort(kind="stable")]
    without = np.full(size, np.nan)
    for number, value in _without_each(panel, metric, level, order, entry, weights):
        without[number] = value
    named = {"rater": _objects(sheet.raters, size), "n": sum_by(rater, weights.rows, size).astype(np.int64)}
    columns = {**named, **columns, f"{metric}_without": without, **shift}
    return Table("raters", {name: values[order] for name, values in columns.items()})


def _coefficient(panel: Panel, metric: str, level: str, items: Items, rows: Array) -> Coefficient:
    if metric == "fleiss":
        return BeyondChance(items, fleiss, AgreementWeights(items.classes))
    return alpha_of(panel, level, items, dot(rows, items.ratings * items.paired))


def _without_each(
    panel: Panel, metric: str, level: str, order: Array, entry: Array, weights: Weights
) -> Iterator[tuple[int, float]]:
    """Taking a rater out moves each of their items to a pattern with one rating fewer."""
    items, counts, _, _ = panel.anonymous.patterns
    rater = panel.need_raters("The table of raters")
    ratings = rater.argsort(kind="stable")
    bounds = np.append(0, np.bincount(rater).cumsum())
    cost = (len(items.item) + items.classes) * (_COST_OF_MEASUREMENTS if panel.measured else 1)
    for number in order[: max(_BUDGET // cost, 5)].tolist():
        theirs = ratings[bounds[number] : bounds[number + 1]]
        moved = weights.take(theirs).sum_by(entry[theirs], len(items.item))
        lost = np.flatnonzero((moved.rows > 0) & (items.ratings[items.item] > 1))
        entries, owner = entries_of(items.bounds, items.item[lost])
        times = items.times[entries] - (entries == lost[owner])
        both = items.followed_by(Items(owner, items.category[entries], times, None, len(lost), items.classes))
        rows, totals = (
            np.append(np.maximum(whole - items.sums(part), 0), part[lost])
            for whole, part in ((counts.rows, moved.rows), (counts.totals, moved.totals))
        )
        yield number, float(_coefficient(panel, metric, level, both, rows).value(totals))


def confused(panel: Panel) -> Table:
    items, weights, _, _ = panel.anonymous.patterns
    batches = [*items.entry_pairs(), (items.item[:0], items.item[:0])]
    first, second = (np.concatenate(side) for side in zip(*batches, strict=True))
    columns = [Coded(items.category[side], range(items.classes)) for side in (first, second)]
    owner = items.item[first]
    pairs = weights.totals[owner] * items.times[first] * items.times[second]
    (one, other), sums = count_combinations(columns, Weights(weights.rows[owner], pairs, pairs))
    order, labels = (-sums.totals).argsort(kind="stable"), _objects(panel.classes.labels, items.classes)
    return Table(
        "confused",
        {
            "label_a": labels[one.codes[order]],
            "label_b": labels[other.codes[order]],
            "items": sums.rows[order].astype(np.int64),
            "pairs": sums.totals[order] if weights.sampled else sums.totals[order].astype(np.int64),
            "share": sums.totals[order] / sums.totals.sum(),
        },
    )


def top_votes(panel: Panel) -> tuple[Array, Array, Array]:
    """For each pattern: the commonest label (None if tied), its votes, and whether it is tied."""
    items = panel.anonymous.patterns.items
    votes = np.maximum.reduceat(items.times, items.bounds[:-1])
    top = items.times == votes[items.item]
    tied, winner = items.sums(top.astype(float)) > 1, np.zeros(items.size, np.intp)
    winner[items.item[top]] = items.category[top]
    labels = _objects((*panel.classes.labels, None), items.classes + 1)
    return labels[np.where(tied, -1, winner)], votes.astype(np.int64), tied


def majority(panel: Panel) -> Table:
    items, _, members, places = panel.anonymous.patterns
    label, votes, tied = top_votes(panel)
    columns = {"label": label, "votes": votes, "ratings": items.ratings.astype(np.int64), "tied": tied}
    return Table(
        "majority", {"item": panel.sheet.names(members)} | {k: v[places] for k, v in columns.items()}
    )


def _linear_agreement(items: Items, positions: Array) -> Array:
    """As `Items.agreement` with linear weights, without the pairs, which many raters have too many of."""
    x, times = LinearWeights(positions).positions[items.category], items.times
    if len(set(np.diff(positions) > 0)) > 1:
        order = np.lexsort([x, items.item])
        x, times = x[order], times[order]
    before = times.cumsum() - times - (items.ratings.cumsum() - items.ratings)[items.item]
    distances = abs(items.sums(times * x * (2 * before + times - items.ratings[items.item])))
    return np.asarray(1 - 2 * distances / np.maximum(items.ratings * (items.ratings - 1), 1))


def contested(panel: Panel, ordered: bool, limit: int | None) -> Table:
    items, _, members, places = panel.anonymous.patterns
    if ordered:
        agreement = _linear_agreement(items, panel.classes.positions())
    else:
        agreement = items.agreement(
            panel.set_weights("masi") if takes_distance(panel) else AgreementWeights(items.classes)
        )
    label, _, tied = top_votes(panel)
    disputed = np.flatnonzero((np.diff(items.bounds) > 1)[places])
    # Among equals, the item with more ratings is the more surely contested.
    order = np.lexsort([-items.ratings[places[disputed]], agreement[places[disputed]].round(12)])
    chosen = disputed[order[: as_limit(limit)]]
    pattern = places[chosen]
    distinct, again = np.unique(pattern, return_inverse=True)
    sides = {}
    if len(panel.sheet.raters) == 2:
        labels = _objects(panel.classes.labels, items.classes)
        sides = {
            side: labels[panel.column(at)[members[chosen]]] for at, side in enumerate(("first", "second"))
        }
    return Table(
        "contested",
        {
            "item": panel.sheet.names(members[chosen]),
            "agreement": agreement[pattern],
            "ratings": items.ratings[pattern].astype(np.int64),
            "majority": label[pattern],
            "tied": tied[pattern],
            "votes": _objects((_votes(panel, each) for each in distinct.tolist()), len(distinct))[again],
            **sides,
        },
    )


def _votes(panel: Panel, pattern: int) -> str:
    items = panel.anonymous.patterns.items
    span = slice(*items.bounds[pattern : pattern + 2])
    times, classes = items.times[span], items.category[span]
    commonest = (-times).argsort(kind="stable")[:_MOST_VOTES_SHOWN].tolist()
    shown = [f"{panel.classes.labels[classes[at]]} ({times[at]:,.0f})" for at in commonest]
    return ", ".join(shown + (["..."] if len(times) > _MOST_VOTES_SHOWN else []))


def busiest(panel: Panel, most: int) -> Panel:
    """The same items, as rated by the raters who gave the most ratings."""
    rater = panel.need_raters("The pairwise table")
    chosen = np.isin(np.arange(len(panel.sheet.raters)), (-np.bincount(rater)).argsort(kind="stable")[:most])
    classes = panel.classes
    return replace(
        settle(panel.sheet.only(chosen[rater]), Stated(classes.labels, classes.ordered)), classes=classes
    )
