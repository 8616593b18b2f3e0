"""Apply the rules of meaning to a sheet of ratings: what every coefficient of Ratings reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fourfold.arguments import Label
from fourfold.blocks import BLOCK, gathered
from fourfold.counting.encoding import Coded
from fourfold.counting.ranking import rows_by_value
from fourfold.counting.rating_patterns import Patterns, count_patterns
from fourfold.counting.rating_sheet import MANY_VALUES, Sheet, as_number_array
from fourfold.counting.units import sample_of
from fourfold.errors import InputError
from fourfold.formulas.agreement_weights import AgreementWeights
from fourfold.formulas.arrays import Array
from fourfold.formulas.intraclass import GappedDesign
from fourfold.formulas.many_raters import Observed
from fourfold.formulas.set_weights import SetWeights, overlaps
from fourfold.inputs.classes import Classes, Stated, settle_classes
from fourfold.inputs.label_sets import sets_of, sets_within
from fourfold.inputs.labels import as_label
from fourfold.inputs.numbers import Weights
from fourfold.intervals.sample import Sample
from fourfold.wording import counted, listing, quoted

# More distinct numbers than a grading scale has.
_MOST_GRADES = 20
# Of more raters, few items are rated alike.
_FEW_RATERS = 8


class RatingsAudit(NamedTuple):
    """What was read, and what was left out."""

    items: int
    raters: int | None
    """None for a table of counts, which does not tell raters apart."""
    ratings: int
    missing: int = 0
    ignored: int = 0
    repeated: int = 0
    unrated_items: int = 0
    once_rated_items: int = 0

    @property
    def rows_used(self) -> int:
        return self.items

    @property
    def rows_read(self) -> int:
        return self.items + self.unrated_items

    def record(self) -> dict[str, Any]:
        return {"rows_read": self.rows_read, "rows_used": self.rows_used, **self._asdict()}

    def __str__(self) -> str:
        raters = "" if self.raters is None else f"{counted(self.raters, 'rater')}, "
        text = f"{counted(self.items, 'item')}, {raters}{counted(self.ratings, 'rating')}."
        reasons = {
            "missing rating": self.missing,
            "ignored rating": self.ignored,
            "repeated rating": self.repeated,
            "unrated item": self.unrated_items,
        }
        if left_out := ", ".join(counted(number, what) for what, number in reasons.items() if number):
            text += f" Left out: {left_out}."
        if self.once_rated_items:
            text += f" Rated only once, so showing no agreement: {counted(self.once_rated_items, 'item')}."
        return text


class _Numbers(Classes):
    """Too many distinct numbers to look at one by one."""

    @cached_property
    def values(self) -> Array:
        return np.array(self.labels, dtype=float)


def numeric_classes(distinct: Array) -> Classes:
    return _Numbers(tuple((distinct if (distinct % 1).any() else distinct.astype(np.int64)).tolist()))


@dataclass(eq=False)
class ItemLayout:
    """The distinct items, and how they were sampled."""

    panel: "Panel"
    patterns: Patterns

    @cached_property
    def sample(self) -> Sample:
        _, weights, members, places = self.patterns
        sheet = self.panel.sheet
        if sheet.cluster is None or not len(members):
            return Sample(weights.totals, weights.squares)
        own = Weights.of_ones(len(members)) if sheet.weights is None else sheet.weights.take(members)
        return sample_of(weights, sheet.cluster.take(members), places, own)


@dataclass(eq=False)
class Panel:
    sheet: Sheet
    """Its ratings are class numbers, and each of its raters has a rating."""
    classes: Classes

    @cached_property
    def frequencies(self) -> Array:
        sheet = self.sheet
        each = sheet.times
        if sheet.weights is not None:
            each = sheet.weights.rows[sheet.item] * (1 if each is None else each)
        if each is None and len(sheet.rating.codes) > BLOCK:
            return np.array(rows_by_value(sheet.rating))
        return np.bincount(sheet.rating.codes, each, len(sheet.rating.values))

    def _layout(self, by_rater: bool) -> ItemLayout:
        ranks = np.arange(len(self.frequencies))
        ranks[self.frequencies.argsort(kind="stable")] = ranks.copy()
        return ItemLayout(self, count_patterns(self.sheet, ranks, by_rater))

    @cached_property
    def anonymous(self) -> ItemLayout:
        """Items are alike if they have as many ratings of each class."""
        return self._layout(by_rater=False)

    @cached_property
    def by_rater(self) -> ItemLayout:
        """Items are alike if each rater gave them the same class."""
        return self._layout(by_rater=True)

    @cached_property
    def audit(self) -> RatingsAudit:
        sheet, (items, weights, _, _) = self.sheet, self.anonymous.patterns
        rated = int(weights.rows.sum())
        return RatingsAudit(
            rated,
            None if sheet.rater is None else len(sheet.raters),
            sheet.amount(),
            *sheet.left_out,
            unrated_items=(sheet.size if sheet.weights is None else int(sheet.weights.rows.sum())) - rated,
            once_rated_items=int(weights.rows[items.ratings == 1].sum()),
        )

    @cached_property
    def fractions(self) -> int:
        """How many of the values are neither whole nor half grades."""
        values = self.classes.values
        return 0 if values is None or self.classes.stated else int(np.count_nonzero(values % 0.5))

    @cached_property
    @np.errstate(all="ignore")
    def measured(self) -> bool:
        """The ratings look like measurements: many or fractional numbers that seldom match exactly."""
        classes = self.classes
        if classes.stated or classes.values is None:
            return False
        if len(classes.labels) <= _MOST_GRADES and (self.fractions < 2 or len(classes.labels) < 6):
            return False
        items, weights, _, _ = self.anonymous.patterns
        return not Observed(items, AgreementWeights(items.classes)).value(weights.totals) >= 0.5

    @cached_property
    def sets(self) -> list[frozenset[Label]] | None:
        """Each class as a set of labels, if some ratings are sets."""
        classes = self.classes
        return None if classes.ordered or classes.values is not None else sets_of(classes.labels)

    def need_sets(self, need: str) -> list[frozenset[Label]]:
        if self.sets is None:
            raise InputError(
                f"{need} is for ratings that are sets of labels, and none of {listing(self.classes.labels)} "
                "is one. If a cell lists several labels, give the text between them in `split=`."
            )
        return self.sets

    @cached_property
    def set_overlaps(self) -> int:
        return overlaps(self.sets or ())

    @cached_property
    def _set_weights(self) -> dict[str, SetWeights]:
        return {}

    def set_weights(self, distance: str) -> SetWeights:
        if distance not in self._set_weights:
            self._set_weights[distance] = SetWeights(self.need_sets("A distance between sets"), distance)
        return self._set_weights[distance]

    @cached_property
    def gapped_design(self) -> GappedDesign:
        items, weights, _, _ = self.by_rater.patterns
        return GappedDesign(items, self.classes.positions(), weights.rows)

    @property
    def has_gaps(self) -> bool:
        """Some rater left out an item that another rated."""
        return self.audit.ratings < self.audit.items * len(self.sheet.raters)

    def refuse_measurements(self) -> None:
        if self.fractions > 1 and self.measured:
            raise InputError(
                f"The ratings are measurements such as {listing(self.classes.labels[:3])}, "
                "which seldom match exactly. "
                "Use the ICC, or alpha with `level=` 'interval'; if they are classes, list them in `labels=`."
            )

    def take(self, items: Array) -> "Panel":
        """Some items, with the classes of the whole and read as the whole is."""
        return self._read_alike(_active_raters(self.sheet.take(items)))

    @property
    def distinct_items(self) -> "Panel":
        """For tables that name no item: a long sheet as one row for each way that an item was rated."""
        sheet = self.sheet
        if (
            sheet.size <= BLOCK
            or sheet.rater is None
            or sheet.cluster is not None
            or len(sheet.raters) > _FEW_RATERS
        ):
            return self
        items, weights, _, _ = self.by_rater.patterns
        rating = sheet.rating._replace(codes=items.category)
        return self._read_alike(Sheet(items.bounds, items.rater, rating, sheet.raters, weights=weights))

    def _read_alike(self, sheet: Sheet) -> "Panel":
        part = Panel(sheet, self.classes)
        part.measured, part.sets, part.set_overlaps = self.measured, self.sets, self.set_overlaps
        part._set_weights = self._set_weights
        return part

    def need_raters(self, need: str) -> Array:
        if self.sheet.rater is None:
            raise InputError(
                f"{need} needs to know who gave each rating, which a table of counts does not say. "
                "Build it from the ratings themselves."
            )
        return self.sheet.rater

    def need_plain_items(self) -> None:
        sheet = self.sheet
        if sheet.cluster is not None or (sheet.weights is not None and sheet.weights.sampled):
            raise InputError(
                "This test does not allow for `cluster=`, `strata=` or `sample_weight=`. See if the "
                "interval holds 0."
            )

    def column(self, number: int) -> Array:
        """One rater's class for each item, or -1."""
        given, column = np.flatnonzero(self.sheet.rater == number), np.full(self.sheet.size, -1)
        column[self.sheet.item[given]] = self.sheet.rating.codes[given]
        return column


def rater_number(sheet: Sheet, name: Any) -> int:
    if str(name) not in sheet.raters:
        raise InputError(f"There is no rater {quoted(name)}. The raters are {listing(sheet.raters, 40)}.")
    return sheet.raters.index(str(name))


def settle(sheet: Sheet, stated: Stated) -> Panel:
    codes, values, order = sheet.rating
    used = _used(codes, len(values))
    numbers = (
        as_number_array(values) if stated.labels is None and not order and len(used) > MANY_VALUES else None
    )
    lookup = np.zeros(len(values), np.intp)
    if numbers is not None and (abs(numbers[used]) < 2**53).all():
        distinct, lookup[used] = np.unique(numbers[used], return_inverse=True)
        classes: Classes = numeric_classes(distinct)
    else:
        labels = [as_label(values[code]) for code in used.tolist()]
        if stated.labels is not None and not stated.ordered:
            stated = stated._replace(labels=(*stated.labels, *sets_within(labels, stated.labels)))
        classes = settle_classes(stated, dict.fromkeys(labels), orders=[order] if order else [], role="table")
        lookup[used] = [classes.numbers[label] for label in labels]
    if (lookup[used] != used).any():
        codes = gathered(lookup.astype(np.min_scalar_type(len(classes.labels))), codes)
    return Panel(_active_raters(replace(sheet, rating=Coded(codes, classes.labels))), classes)


def _used(codes: Array, size: int) -> Array:
    # A glance at the first rows mostly finds every value.
    seen = np.bincount(codes[:4096], minlength=size)
    if len(codes) > 4096:
        if len(unseen := np.flatnonzero(seen == 0).tolist()) > 8:
            return np.flatnonzero(np.bincount(codes))
        seen[unseen] = [(codes == code).any() for code in unseen]
    return seen.nonzero()[0]


def _active_raters(sheet: Sheet) -> Sheet:
    if sheet.rater is None or len(active := _used(sheet.rater, len(sheet.raters))) == len(sheet.raters):
        return sheet
    raters = tuple(sheet.raters[number] for number in active)
    return replace(sheet, rater=active.searchsorted(sheet.rater), raters=raters)
