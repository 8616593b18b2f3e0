"""What `by=` adds to an object: its counts or rows once more, group by group."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

from fourfold.counting.encoding import Coded
from fourfold.counting.groups import encode_groups
from fourfold.errors import InputError, listing, warn
from fourfold.evaluation.study.groups import Groups
from fourfold.inputs.column_sets import group_columns
from fourfold.inputs.columns import Column, gather
from fourfold.inputs.labels import Label

Share = TypeVar("Share")
Other = TypeVar("Other")


@dataclass(frozen=True, eq=False)
class Grouping(Generic[Share]):
    by: tuple[str, ...]
    shares: dict[Label, Share]
    """Each group's share of the data. The rows that lack a group are under None."""

    def map(self, change: Callable[[Share], Other]) -> "Grouping[Other]":
        return Grouping(self.by, {group: change(share) for group, share in self.shares.items()})


@dataclass(frozen=True, eq=False)
class GroupColumn:
    by: tuple[str, ...]
    groups: Coded


def gather_groups(
    data: Any, given: dict[str, Any], by: Any, *others: Any
) -> tuple[dict[str, Column], GroupColumn | None]:
    """Like `gather`, with each row's group."""
    if by is None:
        return gather(data, given, *others), None
    named = group_columns(by, data)
    roles = {f"`by=` ({name})" if len(named) > 1 else "`by=`": column for name, column in named.items()}
    columns = gather(data, given | roles, *others)
    return columns, GroupColumn(tuple(named), encode_groups([columns.pop(role) for role in roles]))


def add_groupings(
    mine: Grouping[Share] | None, theirs: Grouping[Share] | None, add: Callable[[Share, Share], Share]
) -> Grouping[Share] | None:
    if mine is None and theirs is None:
        return None
    if mine is None or theirs is None:
        raise InputError("Only one of the batches has `by=`. Give it for both or for neither.")
    unnamed = any(name.startswith("group") for name in mine.by + theirs.by)
    if len(mine.by) != len(theirs.by) or (mine.by != theirs.by and not unnamed):
        raise InputError(
            f"The batches differ in `by=`: {listing(mine.by)} and {listing(theirs.by)}. "
            "Give the same for both."
        )
    shares = dict(mine.shares)
    for group, share in theirs.shares.items():
        shares[group] = add(shares[group], share) if group in shares else share
    return Grouping(mine.by, shares)


class Grouped(ABC):
    _grouping: Grouping[Any] | None = None

    @abstractmethod
    def _member(self, share: Any) -> Self:
        """One group as an object of its own, with the classes of the whole."""

    @cached_property
    def groups(self) -> Groups:
        """Each group's own object, and any metric by group: `groups["US"].auc()`, `groups.auc()`."""
        if self._grouping is None:
            raise InputError("There are no groups. Name their column with `by=`.")
        members: dict[Label, Any] = self._grouping.map(self._member).shares
        ungrouped = members.pop(None, None)
        return Groups(self._grouping.by, members, ungrouped.audit.rows_read if ungrouped else 0)

    def _set_grouping(self, grouping: Grouping[Any]) -> None:
        self._grouping = grouping
        if list(grouping.shares) == [None]:
            raise InputError(f"No row has a value in {listing(grouping.by)}. Give `by=` another column.")
        if None in grouping.shares and self.groups.ungrouped:
            warn(self.groups.ungrouped_note())
