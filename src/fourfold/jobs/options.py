"""How an option is declared, and how its value is read from a command's words or from Python."""

import csv
import io
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import KW_ONLY, MISSING, dataclass, fields
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias, Union, get_args, get_origin

from fourfold.arguments import Data, Label, choices_of
from fourfold.errors import InputError, check_choice
from fourfold.files.sources import Source
from fourfold.inputs.group_rules import with_cuts_joined
from fourfold.wording import number_in, quoted

File: TypeAlias = str | os.PathLike[str] | Data | Source
"""A path, a pattern of paths, "-" for standard input, or a frame."""

Names: TypeAlias = str | Sequence[Label]
"""A list, or one text like "A,B,C"."""


@dataclass(frozen=True)
class Option:
    """The part of a declaration that its name, type and default do not say."""

    help: str
    metavar: str = ""
    _: KW_ONLY
    holds: Literal["file", "column", "columns", "label", "labels", "list", "text"] = "text"
    """What the value names, so that a form can offer the right choices."""
    repeatable: bool = False
    aliases: tuple[str, ...] = ()
    title: str = ""
    """What a form calls it, if not by its name."""


class Declared(NamedTuple):
    name: str
    type: Any
    default: Any
    """`dataclasses.MISSING` if the option is required."""
    is_positional: bool
    option: Option

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def title(self) -> str:
        return self.option.title or self.name.replace("_", " ").capitalize()

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def writes(self) -> bool:
        """It names a file or a folder that the job writes."""
        origins: list[Any] = [get_origin(each) for each in self._plain_types]
        return self.option.holds != "file" and os.PathLike in origins

    @property
    def parts(self) -> list[str]:
        """What each place in a list of columns stands for, where that is fixed, as in ITEM,RATER,LABEL."""
        parts = self.metavar.lower().split(",")
        is_fixed = self.option.holds == "columns" and len(parts) > 1 and all(len(part) > 1 for part in parts)
        return parts if is_fixed else []

    @property
    def choices(self) -> tuple[str, ...]:
        return choices_of(self.type)

    @property
    def metavar(self) -> str:
        return self.option.metavar or "|".join(self.choices)

    @property
    def _plain_types(self) -> set[Any]:
        return set(get_args(self.type) if get_origin(self.type) in (Union, UnionType) else [self.type]) - {
            NoneType
        }

    @property
    def is_flag(self) -> bool:
        return self._plain_types == {bool}

    @property
    def number_type(self) -> Callable[[Any], float] | None:
        return next((kind for kind in (int, float) if self._plain_types == {kind}), None)

    @property
    def kind_of_value(self) -> str:
        """For a docstring."""
        if self.choices:
            return "{" + ", ".join(map(repr, self.choices)) + "}"
        if self.is_flag or self.number_type:
            return str(next(iter(self._plain_types)).__name__)
        return {"file": "path or frame", "columns": "str or list", "labels": "list"}.get(
            self.option.holds, self.option.holds
        )

    def parsed(self, words: Any) -> Any:
        """From what a front holds: a text, a list of texts for a repeatable option, or a flag's state."""
        if self.option.repeatable and self.option.holds in ("labels", "list"):
            return ",".join(words)
        if self.number_type is None:
            return words
        try:
            number = number_in(str(words)) if self.number_type is float else int(words)
        except ValueError:
            wanted = "a whole number" if self.number_type is int else "a number"
            raise InputError(f"`{self.name}=` is {quoted(words)}; give {wanted}.") from None
        # From 1 up, a number may count something else: 1 in `alerts=` is one alert, and not every row.
        if str(words).endswith("%") and number >= 1 and self.metavar != "SHARE":
            raise InputError(
                f"`{self.name}=` is {quoted(words)}; give a per cent under 100%, or a plain number."
            )
        return number

    def check(self, value: Any) -> None:
        if value is None:
            return
        if self.choices and not self.is_positional:
            check_choice(self.name, value, self.choices)
        if self._plain_types == {str} and not isinstance(value, str):
            wanted = "the name of one column" if self.option.holds == "column" else "one text"
            raise InputError(f"`{self.name}=` is a {type(value).__name__}; give {wanted}.")
        if self.is_flag and not isinstance(value, bool):
            raise InputError(f"`{self.name}=` is {value!r}; give True or False.")


@cache
def options_of_job(kind: type) -> dict[str, Declared]:
    """The job's own options first, then those that it shares with others."""
    order = [name for each in kind.__mro__ for name in vars(each).get("__annotations__", ())]
    found = {}
    for each in sorted(
        fields(kind), key=lambda each: (each.kw_only, each.default is not MISSING, order.index(each.name))
    ):
        if get_origin(each.type) is Annotated:
            own_type, option = get_args(each.type)
            found[each.name] = Declared(each.name, own_type, each.default, not each.kw_only, option)
    return found


def as_texts(value: Any) -> list[str]:
    """One value or several, each as a text."""
    if value is None:
        return []
    return [
        str(each)
        for each in ([value] if isinstance(value, str) or not isinstance(value, Iterable) else value)
    ]


def as_names(value: Any) -> list[str] | None:
    """From a list, or from A,B,C, where a name with a comma in it goes in double quotes."""
    if not isinstance(value, str):
        return None if value is None else as_texts(value)
    return [name.strip() for name in next(csv.reader([value.replace("\n", " ")], skipinitialspace=True))]


def as_columns(texts: Iterable[str], known: Callable[[], Collection[str]]) -> list[str]:
    """A text with commas lists columns, unless it is a known name, or cut points like amount:10,100."""
    return [
        name
        for text in texts
        for name in ([text] if "," not in text or text in known() else with_cuts_joined(as_names(text) or []))
    ]


def as_text(value: Any) -> str | None:
    """One value as it is, and a list as A,B,C."""
    if value is None or isinstance(value, str):
        return value
    return comma_list(as_texts(value)) if isinstance(value, Iterable) else str(value)


def comma_list(names: Iterable[str]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(names)
    return line.getvalue()
