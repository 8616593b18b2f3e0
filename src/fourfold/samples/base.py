"""What every kind of sample can do: say what was left out, split into groups, and add up."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

from fourfold.arguments import Label
from fourfold.errors import InputError, warn
from fourfold.inputs.labels import case_twins
from fourfold.samples.folds import Folds
from fourfold.samples.grouping import Grouping, group_name, groups_in_order
from fourfold.samples.repeats import RowPattern
from fourfold.wording import counted, listing

Kind = TypeVar("Kind", bound="BaseSample", covariant=True)


@dataclass(frozen=True, eq=False)
class GroupSamples(Generic[Kind]):
    """Each group as a sample of its own, in the order in which groups are shown."""

    by: tuple[str, ...]
    members: Mapping[Label, Kind]
    ungrouped: int = 0
    ungrouped_used: int = 0
    """Those of the rows with no group that count in the whole."""

    def ungrouped_note(self) -> str:
        return (
            f"No value in {listing(self.by)} for {counted(self.ungrouped, 'row')}: in the whole, but in "
            "no group."
        )


class BaseSample(ABC):
    """Its dataclass fields are all that a pickle stores. Everything else is worked out from them."""

    audit: Any
    grouping: Grouping[Any] | None
    folds: Folds[Any] | None = None
    row_pattern: RowPattern = None
    """By which to know the same cases in another batch. A sum of counts has its first batch's."""
    order_matters: ClassVar[bool] = False
    """Batches must be joined in the order in which they were added."""

    @property
    @abstractmethod
    def labels(self) -> list[Label]: ...

    @property
    def n(self) -> int:
        return int(self.audit.rows_used)

    @property
    def missing_predictions(self) -> int:
        return int(self.audit.missing_prediction)

    @abstractmethod
    def member(self, share: Any) -> Self:
        """One group as a sample of its own, with the classes of the whole."""

    @abstractmethod
    def scarcest(self, label: Label) -> float:
        """The rows of the rarer side of a class, or all rows where no one class is meant."""

    def independent_class_rows(self) -> tuple[float, ...]:
        """The rows of each true class or label. Empty if there is no truth, or if clusters identify rows."""
        return ()

    def in_the_truth(self) -> frozenset[Label]:
        return frozenset(self.labels)

    def labels_to_judge(self) -> list[Label]:
        """Those that a per-class metric is asked of when none is named. Empty if there is a positive one."""
        return []

    @cached_property
    def groups(self) -> GroupSamples[Self]:
        if self.grouping is None:
            raise InputError("There are no groups. Name their column with `by=`.")
        members = self.grouping.map(self.member)
        for group, member in members.shares.items():
            member.folds = self.folds and self.folds.of_group(group)
        return group_samples(members)

    @cached_property
    def fold_samples(self) -> dict[Label, Self]:
        return {fold: self.member(share) for fold, share in (self.folds.shares if self.folds else {}).items()}

    @cached_property
    def _pooled_folds(self) -> Self:
        return cast(Self, replace(cast(Any, self), folds=None))

    @property
    def without_folds(self) -> Self:
        """With the rows of all folds pooled."""
        return self if self.folds is None else self._pooled_folds

    def check_groups(self) -> None:
        """Refuse a `by=` that is empty throughout, and warn of rows with no group or an odd spelling."""
        if self.grouping is not None and (twins := case_twins(map(group_name, self.grouping.shares))):
            warn(f"The groups {listing(twins)} differ only in letter case or spaces, and are kept apart.")
        if self.grouping is not None and None in self.grouping.shares and self.groups.ungrouped:
            warn(self.groups.ungrouped_note())

    @abstractmethod
    def may_wait_for(self, other: Self) -> bool:
        """Refuse a batch that does not fit. False if merging could find a fault, which `+` should report."""

    @classmethod
    @abstractmethod
    def sum_of(cls, batches: Sequence[Self]) -> Self: ...

    @property
    @abstractmethod
    def cells_held(self) -> int: ...


def group_samples(grouping: Grouping[Kind]) -> GroupSamples[Kind]:
    members = dict(grouping.shares)
    ungrouped = members.pop(None, None)
    if not members:
        raise InputError(f"No row has a value in {listing(grouping.by)}. Give `by=` another column.")
    order = groups_in_order(members, grouping.orders or [None] * len(grouping.by))
    read, used = (ungrouped.audit.rows_read, ungrouped.n) if ungrouped else (0, 0)
    return GroupSamples(grouping.by, {group: members[group] for group in order}, read, used)


def joined_notes(batches: Sequence[Any]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(note for each in batches for note in each.notes))
