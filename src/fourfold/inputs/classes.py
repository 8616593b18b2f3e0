"""From the distinct values in the data, and what the caller stated, to the classes."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fourfold.arguments import Label
from fourfold.errors import InputError
from fourfold.formulas.agreement_weights import (
    AgreementWeights,
    LinearWeights,
    MatrixWeights,
    QuadraticWeights,
)
from fourfold.formulas.arrays import Array
from fourfold.inputs.labels import (
    as_label,
    as_labels,
    conventional_pair,
    in_display_order,
    numeric_value,
    plain_spelling,
)
from fourfold.wording import listing, quoted

MAX_CLASSES = 100_000
Order = tuple[Label, ...]


class AsWritten(NamedTuple):
    """Passed as `labels=` by a caller whose user has told the file reader to keep doubtful labels."""

    labels: Any = None
    keep_case: bool = False
    keep_gaps: bool = False


class Stated(NamedTuple):
    """What the caller said about the classes."""

    labels: Order | None = None
    ordered: bool = False
    positive: Label = None
    ignore: frozenset[Label] = frozenset()
    keep_case: bool = False
    """Labels that differ only in letter case are different classes."""
    keep_gaps: bool = False
    """Labels that look like missing values are classes."""
    positives: Order = ()
    """The classes that are positive together, if there are several. `positive` then names them as one."""
    over: Order | None = None
    """The classes that averages run over, if not all."""

    @classmethod
    def of(
        cls, labels: Any = None, order: Any = None, positive: Any = None, ignore: Any = None, over: Any = None
    ) -> "Stated":
        if labels is None and order is None and positive is None and ignore is None and over is None:
            return NOTHING_STATED
        if isinstance(labels, AsWritten):
            stated = cls.of(labels.labels, order, positive, ignore, over)
            return stated._replace(keep_case=labels.keep_case, keep_gaps=labels.keep_gaps)
        ignored = frozenset(() if ignore is None else as_labels(ignore))
        named = [
            distinct_labels(values, name)
            for name, values in (("order", order), ("labels", labels))
            if values is not None
        ]
        if len(named) == 2 and set(named[0]) != set(named[1]):
            raise InputError("`labels=` and `order=` name different classes. Give only one of them.")
        positives = () if positive is None else _one_or_more(positive, "positive")
        averaged = None if over is None else _one_or_more(over, "over")
        for argument, chosen in (("positive", positives), ("over", averaged or ())):
            if both := [label for label in chosen if label in ignored]:
                raise InputError(
                    f"{listing(both)} is both `{argument}=` and in `ignore=`. Take it out of one."
                )
        classes = tuple(label for label in named[0] if label not in ignored) if named else None
        stated = cls(classes, order is not None, next(iter(positives), None), ignored, over=averaged)
        if len(positives) < 2:
            return stated
        if averaged:
            raise InputError("With several classes in `positive=` there are two sides. Leave out `over=`.")
        return stated._replace(positive=" or ".join(map(str, positives)), positives=positives)

    @property
    def positive_classes(self) -> Order:
        return self.positives or (() if self.positive is None else (self.positive,))

    def joined(self, other: "Stated") -> "Stated":
        """What holds for two batches together."""
        if self == other:
            return self
        for argument in ("labels", "positive"):
            mine, theirs = getattr(self, argument), getattr(other, argument)
            if mine is not None and theirs is not None and mine != theirs:
                raise InputError(
                    f"The batches differ in `{argument}=`: {mine!r} and {theirs!r}. State the same for both."
                )
        for argument in ("ignore", "over"):
            if getattr(self, argument) != getattr(other, argument):
                raise InputError(f"The batches differ in `{argument}=`. State the same for both.")
        positive = other.positive if self.positive is None else self.positive
        return self._replace(
            labels=self.labels or other.labels,
            ordered=self.ordered or other.ordered,
            positive=positive,
            positives=self.positives or other.positives,
        )


NOTHING_STATED = Stated()


def _one_or_more(values: Any, argument: str) -> Order:
    labels = as_labels(values)
    if labels == (None,) and argument == "positive":
        return ()
    if not labels or None in labels:
        raise InputError(f"`{argument}=` is {values!r}; name one class or several.")
    return tuple(in_display_order(set(labels)))


def negative_name(positives: Order) -> str:
    """For all the other classes together."""
    return "neither " + " nor ".join(map(str, positives)) if positives[1:] else f"not {positives[0]}"


def check_positives(positives: Order, labels: Collection[Label]) -> None:
    """A slip in one of several would turn its class negative without a word."""
    if unknown := [label for label in positives if label not in labels]:
        raise InputError(
            f"`positive=` has {listing(unknown)}, and the classes are {listing(labels)}. Correct it; if "
            "these rows just happen to lack that class, list every class in `labels=`."
        )


def distinct_labels(values: Any, argument: str) -> Order:
    labels = as_labels(values)
    if not labels or None in labels or isinstance(values, str | set | frozenset):
        raise InputError(f"`{argument}=` is {values!r}; give a list with a name for each class.")
    if repeated := [label for label, times in Counter(labels).items() if times > 1]:
        raise InputError(f"`{argument}=` has {listing(repeated)} more than once. Name each class once.")
    return labels


@dataclass(frozen=True, eq=False)
class Classes:
    labels: Order
    stated: bool = False
    """The caller fixed the classes and the order in which they are listed."""
    ordered: bool = False
    positive: Label = None

    @cached_property
    def numbers(self) -> dict[Label, int]:
        return {label: number for number, label in enumerate(self.labels)}

    def number_of(self, label: Any, argument: str = "label") -> int:
        number = self.numbers.get(as_label(label))
        if number is None:
            raise InputError(
                f"`{argument}=` is {quoted(label)}, which is not a class. "
                f"The classes are {listing(self.labels)}."
            )
        return number

    @cached_property
    def values(self) -> Array | None:
        """The labels as numbers, if they all are distinct numbers."""
        values = [numeric_value(label) for label in self.labels]
        return None if None in values or len(set(values)) < len(values) else np.array(values)

    def positions(self) -> Array:
        """Where each class lies on the scale: numbers by value, words evenly in their stated order."""
        if self.values is not None:
            return self.values
        if not self.ordered and None not in map(numeric_value, self.labels):
            raise InputError(
                f"Among {listing(self.labels)} a number is spelled in two ways, which makes two classes at "
                "one place on the scale. Write each number one way."
            )
        if not self.ordered:
            raise InputError(
                "A weighted statistic needs the order of the classes, "
                f"and {listing(self.labels)} carry none. List them from lowest to highest in `order=`."
            )
        return np.arange(len(self.labels), dtype=float)

    def agreement_weights(self, weights: Any) -> AgreementWeights:
        if weights is None or (isinstance(weights, str) and weights == "unweighted"):
            return AgreementWeights(len(self.labels))
        if not isinstance(weights, str):
            return MatrixWeights(self._weight_matrix(weights))
        if weights not in ("linear", "quadratic"):
            raise InputError(f"`weights=` is {weights!r}; give None, 'linear', 'quadratic' or a matrix.")
        return (LinearWeights if weights == "linear" else QuadraticWeights)(self.positions())

    def _weight_matrix(self, weights: Any) -> Array:
        size = len(self.labels)
        if not self.stated and self.values is None:
            raise InputError("A weight matrix needs its classes named, row by row, in `labels=` or `order=`.")
        try:
            matrix = np.array(weights, dtype=float)
        except (TypeError, ValueError):
            matrix = np.empty(0)
        if matrix.shape != (size, size) or not (np.isfinite(matrix) & (matrix >= 0)).all():
            raise InputError(
                f"`weights=` must be {size} by {size} numbers, 0 or more, "
                f"for the classes {listing(self.labels)}."
            )
        if not matrix.diagonal().any() and matrix.any():
            return np.asarray(1 - matrix / matrix.max())
        if (matrix.diagonal() != 1).any() or matrix.max() > 1:
            raise InputError(
                "`weights=` needs 1 on the diagonal and nothing larger (agreement), or 0 on it (penalties)."
            )
        return matrix


def settle_classes(
    stated: Stated,
    truth: Collection[Label],
    others: Collection[Label] = (),
    orders: Iterable[Order] = (),
    role: str = "truth",
) -> Classes:
    """`truth` must lie inside stated classes; `others` need not. `orders` come from ordered categoricals."""
    labels, ordered = stated.labels, stated.ordered
    scales = [_as_scale(order, stated.ignore) for order in orders]
    if labels is None and (order := _shared_order(scales)) and set(truth) <= set(order):
        labels, ordered = order, True
    elif scales and set(scales) == {labels}:
        ordered = True
    if labels is None:
        seen = _padded(in_display_order(dict.fromkeys([*truth, *others])), stated.positive)
        classes = Classes(seen, positive=_positive(seen, stated.positive))
    else:
        known = set(labels)
        if outside := in_display_order(label for label in truth if label not in known):
            remedy = "Add them to the classes, or leave them out with `ignore=`."
            if set(map(plain_spelling, outside)) <= set(map(plain_spelling, labels)):
                remedy = "They differ only in letter case, spaces or a full stop. Spell them one way."
            # Leaving out the rows of a class that the model knows would hide its false alarms.
            elif role == "truth" and not ordered and not set(outside).isdisjoint(others):
                remedy = (
                    f"To average over the stated ones with every row counted, give "
                    f"`over={as_argument(labels)}` in place of `labels=`. Else add it to the classes."
                )
            raise InputError(
                f"The {role} has {listing(outside)}, outside the stated classes {listing(labels)}. {remedy}"
            )
        classes = Classes(labels, True, ordered, _positive(labels, stated.positive))
    if len(classes.labels) > MAX_CLASSES:
        raise too_many_classes(role)
    if stated.ordered and classes.values is not None and len(set(np.diff(classes.values) > 0)) > 1:
        raise InputError(
            f"`order=` is {listing(classes.labels)}, but numbers are ordered by value. "
            "Sort them, or use words."
        )
    return classes


def labels_listed_in(cell: Label) -> tuple[Label, ...]:
    parts = re.findall("[^|;,]+", cell) if isinstance(cell, str) else []
    return as_labels(map(str.strip, parts)) if len(parts) > 1 else ()


def as_argument(labels: Sequence[Label]) -> str:
    """As a message spells out one value or a list. A number matches its text, so all can be text."""
    texts = [str(label) for label in labels]
    return json.dumps(texts if texts[1:] else texts[0], ensure_ascii=False)


def too_many_classes(role: str) -> InputError:
    return InputError(
        f"There are more than {MAX_CLASSES:,} different values in {role}, which is the limit for classes. "
        "If they are scores, use `Scores`."
    )


def _as_scale(order: Order, ignore: frozenset[Label]) -> Order:
    """A blank category is no more a grade than an ignored one."""
    return tuple(dict.fromkeys(each for each in as_labels(order) if each is not None and each not in ignore))


def common_order(orders: Iterable[Order | None]) -> Order | None:
    """The order of columns that are joined. It is empty if they contradict each other, and stays so."""
    given = [order for order in orders if order is not None]
    longest = max(given, key=len, default=())
    return (longest if all(order and _follows(order, longest) for order in given) else ()) if given else None


def _follows(order: Order, whole: Order) -> bool:
    members = set(order)
    return tuple(label for label in whole if label in members) == order


def _shared_order(orders: Sequence[Order]) -> Order:
    longest = max(orders, key=len, default=())
    for order in orders:
        if not _follows(order, longest):
            raise InputError(
                f"The columns are ordered differently: {listing(longest)} and {listing(order)}. "
                "State `order=`."
            )
    return longest


def _padded(seen: list[Label], positive: Label) -> Order:
    """A yes/no problem has two classes even when the rows hold only one."""
    pair = conventional_pair(seen)
    if pair and (positive is None or positive in pair):
        return tuple(in_display_order(pair))
    if len(seen) < 2 and positive is not None and positive not in seen:
        return tuple(in_display_order([*seen, positive]))
    return tuple(seen)


def _positive(labels: Sequence[Label], positive: Label) -> Label:
    if positive is None:
        pair = conventional_pair(labels)
        return pair[1] if pair and pair[1] in labels else None
    if positive not in labels:
        several = " For several, repeat the option or give a list." if labels_listed_in(positive) else ""
        raise InputError(
            f"`positive=` is {quoted(positive)}, which is not a class. The classes are {listing(labels)}."
            + several
        )
    return labels[labels.index(positive)]
