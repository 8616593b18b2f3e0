"""Each row's fold of a cross-validation, and how often the same cases were judged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isqrt

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.encoding import Coded, encode
from fourfold.counting.groups import encode_groups, rows_of_groups
from fourfold.counting.ids import encode_ids
from fourfold.errors import InputError
from fourfold.formulas.arrays import Array
from fourfold.inputs.columns import Column
from fourfold.inputs.numbers import Weights
from fourfold.samples.folds import Folds, Share
from fourfold.samples.grouping import GroupColumn, groups_in_order
from fourfold.samples.repeats import is_irregular
from fourfold.wording import listing

MAX_FOLDS = 1000
_FEWEST_REPEATED = 20
_FEWEST_SPLITS = 6
_MOST_USUAL_FOLDS = 10


@dataclass(frozen=True, eq=False)
class FoldColumn:
    by: tuple[str, ...]
    folds: Coded
    repeats: int
    truth: Array
    cluster: Column | None

    @classmethod
    def of(cls, columns: Mapping[str, Column], truth: Column, cluster: Column | None) -> "FoldColumn":
        """Of several columns, one has the folds and the others tell the repeats apart."""
        truths = encode(truth, "truth").codes
        coded = {title: _checked(title, column) for title, column in columns.items()}
        own = _title_of_folds(coded, truths)
        repeats = [column for title, column in coded.items() if title != own]
        if not repeats and cluster is None:
            numbers = coded[own].codes
            repeats = _repeats_in_the_truth(truths, numbers) or _rounds_of_folds(truths, numbers)
            if not repeats:
                _refuse_numbered_splits(own, coded[own], truths)
        folds = encode_groups([*repeats, coded[own]])
        if not 2 <= len(folds.values) <= MAX_FOLDS:
            raise InputError(
                f"The number of folds in `folds=` is {len(folds.values):,}, and a mean takes from 2 to "
                f"{MAX_FOLDS:,}. Leave it out to pool the rows, as suits leave-one-out."
            )
        size = len({fold[:-1] for fold in folds.values}) if repeats else 1
        return cls(tuple(columns), folds, size, truths, cluster)

    @cached_property
    def _rows(self) -> dict[Label, Array]:
        rows, first = rows_of_groups(self.folds), self.folds.values[0]
        orders = [None] * len(first) if isinstance(first, tuple) else [None]
        return {fold: rows[fold] for fold in groups_in_order(rows, orders)}

    def split(self, grouped: GroupColumn | None, share_of: Callable[[Array], Share]) -> Folds[Share]:
        """`share_of` is given the rows of each fold, in the whole and in each group."""
        in_groups: dict[Label, dict[Label, Array]] = {}
        for fold, rows in self._rows.items() if grouped else ():
            assert grouped is not None
            for group, own in rows_of_groups(grouped.groups.take(rows)).items():
                in_groups.setdefault(group, {})[fold] = rows[own]
        return Folds(self.by, self.repeats, self._rows, in_groups).map(share_of)

    @cached_property
    def _cases(self) -> dict[Label, Array]:
        """The clusters of each fold."""
        ids = encode_ids(self.cluster, "`cluster=`").codes
        return {fold: np.unique(ids[rows]) for fold, rows in self._rows.items()}

    @cached_property
    def test_share(self) -> float:
        """The share of the cases that a fold holds. Its model was trained on the others."""
        if self.cluster is None:
            return self.repeats / len(self._rows)
        cases = list(self._cases.values())
        return float(np.mean(list(map(len, cases)))) / len(np.unique(np.concatenate(cases)))

    @cached_property
    def distinct_folds(self) -> list[list[Label]]:
        """The folds that hold the same cases, as those of several seeds do, are listed together."""
        alike: dict[object, list[Label]] = {}
        for fold, rows in self._rows.items():
            if self.cluster is not None:
                key: object = self._cases[fold].tobytes()
            elif isinstance(fold, tuple):
                truth = self.truth[rows]
                # A stratified fold of sorted rows has the same truth in any split, so its rows must tell.
                key = truth.tobytes(), None if is_irregular(truth) else (fold[-1], np.diff(rows).tobytes())
            else:
                key = fold
            alike.setdefault(key, []).append(fold)
        return list(alike.values())


def weights_over_repeats(columns: Mapping[str, Column], weights: Weights | None) -> Weights | None:
    """Over R repeats a row counts as 1/R of a case, in counts and in variances, so repeats narrow nothing."""
    folds = columns.get("folds")
    if folds is None or folds.repeats == 1:
        return weights
    whole = weights or Weights.of_ones(len(folds.truth))
    return Weights(whole.rows, whole.totals / folds.repeats, whole.squares / folds.repeats)


def _checked(title: str, column: Column) -> Coded:
    try:
        coded = encode_groups([column])
    except InputError as error:
        raise InputError(str(error).replace("`by=`", "`folds=`")) from None
    if None in coded.values:
        row = np.argmax(coded.codes == list(coded.values).index(None)) + 1
        raise InputError(f"`folds=` has no value in row {row:,} of {title!r}. Give every row its fold.")
    return coded


def _title_of_folds(columns: Mapping[str, Coded], truth: Array) -> str:
    """The one that is named so, or else the last."""
    named = [title for title in columns if "fold" in title.lower()]
    if len(named) == 1:
        return named[0]
    *others, last = columns
    if (
        others
        and _are_alike(columns[last], truth)
        and not all(_are_alike(columns[at], truth) for at in others)
    ):
        raise InputError(
            f"Each value of {last!r} has the same truths, as a repeat does, and those of {listing(others)} "
            "differ. In `folds=`, give the repeats first and the folds last."
        )
    return last


def _are_alike(column: Coded, truth: Array) -> bool:
    first, *others = (np.sort(truth[rows]) for rows in rows_of_groups(column).values())
    return bool(others) and all(np.array_equal(first, each) for each in others)


def _repeats_in_the_truth(truth: Array, folds: Array) -> list[Coded]:
    """A truth that comes again row for row is of the same cases: end to end, or each row several times."""
    size = len(truth)
    divisors = [each for each in range(1, isqrt(size) + 1) if size % each == 0]
    for period in sorted({*divisors, *(size // each for each in divisors)} - {size}):
        if np.array_equal(truth[:64][: size - period], truth[period : period + 64]) and np.array_equal(
            truth[period:], truth[:-period]
        ):
            # Stratified folds of sorted rows repeat the truth too, once a fold.
            has_folds = period >= _FEWEST_REPEATED and (folds[:period] != folds[0]).any()
            if has_folds or is_irregular(truth[:period]):
                return [Coded(np.arange(size) // period, range(1, size // period + 1))]
            break
    times = int(np.gcd.reduce(np.append(np.flatnonzero(truth[1:] != truth[:-1]) + 1, size)))
    if times > 1 and is_irregular(truth[::times]):
        return [Coded(np.arange(size) % times, range(1, times + 1))]
    return []


def _rounds_of_folds(truth: Array, folds: Array) -> list[Coded]:
    """The folds come one after another and then start again, and every round has the same classes."""
    starts = np.flatnonzero(np.append(True, folds[1:] != folds[:-1]))
    if len(starts) > min(MAX_FOLDS, len(folds) / 4):
        return []
    size = len(np.unique(folds[starts]))
    if len(starts) == size or len(starts) % size or (folds[starts[size:]] != folds[starts[:-size]]).any():
        return []
    number = starts[::size].searchsorted(np.arange(len(folds)), side="right") - 1
    rounds = Coded(number, range(1, len(starts) // size + 1))
    return [rounds] if _are_alike(rounds, truth) else []


def _refuse_numbered_splits(title: str, folds: Coded, truth: Array) -> None:
    """Splits that are numbered on through the repeats show in the sizes of their classes."""
    rows, classes = rows_of_groups(folds), int(truth.max(initial=0)) + 1
    if not _FEWEST_SPLITS <= len(rows) <= MAX_FOLDS:
        return
    counts = np.array(
        [np.bincount(truth[rows[fold]], minlength=classes) for fold in groups_in_order(rows, [None])]
    )
    if len(rows) > _MOST_USUAL_FOLDS and (counts == counts[0]).all():
        raise InputError(
            f"All {len(rows):,} folds of {title!r} hold the same classes, and so many are usually repeats on "
            "the same cases. Give `folds=` the repeats and the folds in two columns, or give each case's id "
            "in `cluster=`. If every case comes just once, the row numbers serve as ids."
        )
    for size in (each for each in range(2, len(rows) // 2 + 1) if len(rows) % each == 0):
        rounds = counts.reshape(-1, size, classes)
        # One stratified split has its larger folds first, so their sizes do not come round again.
        comes_round = (rounds == rounds[0]).all() and (counts != counts[0]).any()
        # Unstratified folds differ by chance, which seldom leaves three sums equal.
        adds_up = (
            len(rounds) > 2 and np.ptp(counts, axis=0).max() > 2 and not np.ptp(rounds.sum(1), axis=0).any()
        )
        if comes_round or adds_up:
            raise InputError(
                f"Every {size} folds of {title!r} hold the same classes, like {len(rounds)} repeats on the "
                "same cases. Give `folds=` the repeats and the folds in two columns, or give each case's id "
                "in `cluster=`. That also serves if every case comes just once."
            )
