"""What the caller wants from a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

from fourfold.errors import InputError, check_choice
from fourfold.files.findings import Findings
from fourfold.files.headers import MAX_HEADER_ROW


class Role(Enum):
    ANY = auto()
    """Numbers, labels or free text, as the values show."""
    KEY = auto()
    ID = auto()
    """A key that every row must have."""
    LABEL = auto()
    NUMBER = auto()
    WEIGHT = auto()
    COUNT = auto()

    @property
    def numeric(self) -> bool:
        return self in (Role.NUMBER, Role.WEIGHT, Role.COUNT)


@dataclass(frozen=True)
class Request:
    roles: Mapping[str, Role] = field(default_factory=dict)
    """The columns that were named. They tell which row is the header."""
    missing: tuple[str, ...] = ()
    case: str | None = None
    decimal: str | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    header: bool = True
    split: str | None = None
    """What stands between the labels of a cell that lists several."""
    findings: Findings = field(default_factory=Findings, compare=False)
    header_row: int | None = None
    """The number of the table's first row, if it was stated."""

    groups: frozenset[str] = frozenset()
    """The keys that name groups. As with labels, `case` says whether US and us are one."""
    cleans_keys: bool = True
    """A caller that keeps only a few of the rows cleans those itself."""

    def __post_init__(self) -> None:
        if self.case is not None:
            check_choice("case", self.case, ("merge", "keep"))
        if self.decimal is not None:
            check_choice("decimal", self.decimal, ("point", "comma"))
        if self.header_row is not None and self.header_row not in range(1, MAX_HEADER_ROW + 1):
            raise InputError(
                f"`header_row=` is {self.header_row!r}; give a whole number from 1 to {MAX_HEADER_ROW:,}."
            )

    @property
    def known(self) -> list[str]:
        return list(self.roles) if self.header else []

    def named(self, role: Role) -> list[str]:
        return [name for name, own in self.roles.items() if own is role]
