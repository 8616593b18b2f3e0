"""What the page sent, read as the types that are wanted. Anyone can edit an address, so all is checked."""

import re
from collections.abc import Collection
from math import isfinite, nan
from typing import Any

from fourfold.errors import InputError
from fourfold.files.cells import is_number, western
from fourfold.wording import exact, listing, number_in, quoted

_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}([, '][0-9]{3})+(\.[0-9]*)?")


def plain_number(text: str) -> str | None:
    """0,002, 0,2 % or 1,000, in any script's digits, as a command takes it. None if it is no number."""
    text = western(text).strip()
    if _THOUSANDS.fullmatch(text):
        text = re.sub("[, ']", "", text)
    if not is_number(text):
        return None
    text = text.replace(",", ".")
    return text.replace(" ", "") if text.endswith("%") else exact(float(text))


def typed_number(text: str) -> float:
    """NaN if it is no number."""
    plain = plain_number(text)
    return nan if plain is None else number_in(plain)


def with_plain_commas(text: str) -> str:
    """A Persian or a Chinese keyboard has a comma of its own."""
    return re.sub("[\N{ARABIC COMMA}\N{IDEOGRAPHIC COMMA}\N{FULLWIDTH COMMA}]", ",", text)


class Settings:
    def __init__(self, sent: Any) -> None:
        if not isinstance(sent, dict):
            raise InputError("The settings must be a JSON object.")
        self._sent = sent

    def texts(self, name: str) -> list[str]:
        """One text or a list of them, as a list."""
        sent = self._sent.get(name)
        values = [] if sent is None else sent if isinstance(sent, list) else [sent]
        if not all(isinstance(value, str | int | float) for value in values):
            raise InputError(f"{_title(name)} must be text.")
        return [str(value).encode(errors="replace").decode() for value in values]

    def text(self, name: str, default: str = "") -> str:
        return next(iter(self.texts(name)), default)

    def choice(self, name: str, choices: Collection[str]) -> Any:
        """The first of `choices` is the default."""
        chosen = self.text(name) or next(iter(choices))
        if chosen not in choices:
            raise InputError(f"{_title(name)} is {quoted(chosen)}; choose one of {listing(choices, 20)}.")
        return chosen

    def number(self, name: str, default: float, low: float, high: float, whole: bool = False) -> float:
        text = self.text(name, str(default))
        value = typed_number(text)
        if not (low <= value <= high and isfinite(value)) or (whole and not value.is_integer()):
            limits = f" from {low:,} to {high:,}" if isfinite(low) else ""
            found = quoted(text) if text else "empty"
            raise InputError(f"{_title(name)} is {found}; give a {'whole ' if whole else ''}number{limits}.")
        return value

    def whole(self, name: str, default: int, low: int, high: int) -> int:
        return int(self.number(name, default, low, high, whole=True))


def _title(name: str) -> str:
    return name if len(name) == 1 else name.replace("_", " ").capitalize()
