"""The one error and the one warning, and the wording that their messages share.

A message names an argument as `positive=`, in backticks; the command line shows that as --positive.
"""

import re
import sys
import warnings
from collections.abc import Collection
from itertools import islice


class InputError(ValueError):
    """Bad input. The message says what was found, where, and what to do."""


class DataWarning(UserWarning):
    """The result stands, but something in the data needs a look."""


def warn(message: str) -> None:
    """Raise a DataWarning at the caller's own line, however deep in the package it starts."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("fourfold."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, DataWarning, stacklevel=level)


def quoted(value: object, width: int = 40) -> str:
    if not isinstance(value, str):
        return str(value)
    text = repr(value if len(value) <= width else value[: width - 3] + "...")
    # A joiner is part of the spelling in Persian and other scripts. Beside ASCII it is a stray, and shows.
    return re.sub(r"(?<=[^\0-\x7f])\\u(200[cd])(?=[^\0-\x7f])", lambda code: chr(int(code[1], 16)), text)


def listing(values: Collection[object], most: int = 8) -> str:
    shown = ", ".join(quoted(value) for value in islice(values, most))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def counted(number: float, noun: str, plural: str | None = None) -> str:
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def check_choice(argument: str, value: object, choices: Collection[object]) -> None:
    if not isinstance(value, str | None) or value not in choices:
        raise InputError(f"`{argument}=` is {value!r}; choose one of {listing(choices, 40)}.")
