"""What makes two values the same label, and which label is the positive one."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable
from decimal import Decimal
from math import isfinite
from typing import Any

import numpy as np

from fourfold.errors import InputError, quoted

Label = Hashable

_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,99})(\.0)?")
_DECIMAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-][0-9]+)?")
_TRUTH_WORDS = {"true": True, "false": False}
# Each is (negative, positive). True and False equal 1 and 0.
_CONVENTIONS = ((0, 1), (-1, 1), ("no", "yes"), ("negative", "positive"))


def is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return not value.strip()
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return True
    return isinstance(value, float | np.floating | Decimal) and value != value


def as_label(value: Any) -> Label:
    """The one form of a label, or None if it is missing: 1, 1.0, True and "1" are all equal."""
    if type(value) is int:
        return value
    if isinstance(value, Decimal) and value.is_finite() and value == value.to_integral_value():
        return int(value)  # Databases hold long ids this way, and a float would merge them.
    if isinstance(value, np.floating | Decimal):
        value = float(str(value))  # Through text, so that float32 0.1 is 0.1.
    elif isinstance(value, np.generic):
        value = value.item()
    elif hasattr(value, "detach") and value.numel() == 1:
        return as_label(value.item())
    if isinstance(value, bytes):
        value = value.decode(errors="backslashreplace")
    if is_missing(value):
        return None
    if isinstance(value, float):
        return int(value) if value.is_integer() else value
    if isinstance(value, str):
        return _text_label(str.__str__(value))
    if not isinstance(value, Hashable):
        raise InputError(f"{quoted(value)} is not a label. Give a number or a text.")
    return value


def _text_label(text: str) -> Label:
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return int(whole[1])
    # Only a number's own spelling is that number: "250.10" and "008" are codes.
    if _DECIMAL.fullmatch(text) and repr(float(text)) == text:
        return as_label(float(text))
    return _TRUTH_WORDS.get(text.lower(), unicodedata.normalize("NFC", text))


def as_labels(values: Any) -> tuple[Label, ...]:
    """One value or several, as labels."""
    if getattr(values, "ndim", None) == 0:
        values = values.item()
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        values = [values]
    return tuple(as_label(value) for value in values)


def numeric_value(label: Label) -> float | None:
    """The place of a number on a scale, also of one held as a code like "008"."""
    if isinstance(label, int | float) or (isinstance(label, str) and _DECIMAL.fullmatch(label)):
        return float(label) if isfinite(float(label)) else None
    return None


def in_display_order(labels: Iterable[Label]) -> list[Label]:
    def key(label: Label) -> tuple[bool, float, str]:
        number = numeric_value(label)
        return number is None, number or 0.0, str(label)

    return sorted(labels, key=key)


def conventional_pair(labels: Collection[Label]) -> tuple[Label, Label] | None:
    """(negative, positive), if the labels are one or both of a pair that needs no explaining."""
    if not 1 <= len(labels) <= 2:
        return None
    meanings: dict[object, Label] = {}
    for label in labels:
        number = numeric_value(label)
        meanings[str(label).lower() if number is None else number] = label
    booleans = all(isinstance(label, bool) for label in labels)
    for negative, positive in ((False, True),) if booleans else _CONVENTIONS:
        if len(meanings) == len(labels) and meanings.keys() <= {negative, positive}:
            no, yes = (meanings.get(each, _like(each, next(iter(labels)))) for each in (negative, positive))
            return no, yes
    return None


def _like(label: Label, model: Label) -> Label:
    """The partner of "No" is "Yes", so that a batch with one of them adds to a batch with the other."""
    if not (isinstance(label, str) and isinstance(model, str)):
        return label
    return label.upper() if model.isupper() else label.title() if model.istitle() else label
