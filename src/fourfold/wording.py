"""How numbers and labels are written for people."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import islice
from math import floor, isfinite, isinf, isnan, log10


def figure(value: float, decimals: int = 4) -> str:
    """Fixed decimals, with more digits where they would show a false 0."""
    if isnan(value):
        return "undefined"
    if isinf(value):
        return "infinite" if value > 0 else "-infinite"
    if abs(value) >= 1e6 or 1e-12 < abs(value) < 1e-8:
        return f"{value:.2g}"
    if 1e-12 < abs(value) < 10**-decimals:
        return f"{value:.{1 - floor(log10(abs(value)))}f}".rstrip("0")
    return f"{value:z.{max(decimals - 2, 0) if abs(value) >= 100 else decimals}f}"


def decimals_of_limit(limit: float, decimals: int) -> int:
    """At least `decimals`, and enough to show on which side of 0 the limit of an interval lies."""
    if isfinite(limit) and 1e-12 < abs(limit) <= 0.5 * 10**-decimals:
        return -floor(log10(abs(limit)))
    return decimals


def limit_text(limit: float, decimals: int) -> str:
    return f"{limit:z.{decimals_of_limit(limit, decimals)}f}"


def amount(value: float) -> str:
    """A count, which sampling weights can make fractional."""
    return f"{value:,.0f}" if float(value).is_integer() or abs(value) >= 1e5 else f"{value:,.5g}"


def percent(share: float) -> str:
    return f"{100 * share:.10g}%" if round(share, 6) == share else f"{100 * share:.3g}%"


def number_in(text: str) -> float:
    """From 0.007 or 0.7%, which are the same to the last digit. Other text raises a ValueError."""
    if not text.endswith("%"):
        return float(text)
    digits, _, exponent = text.removesuffix("%").strip().lower().partition("e")
    return float(f"{digits}e{int(exponent or 0) - 2}")


def exact(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


def equation(name: str, *sides: str) -> list[str]:
    return [f"{name if place == 0 else ' ' * len(name)} = {side}" for place, side in enumerate(sides)]


def and_more(left: int, what: str = "") -> list[str]:
    """The line that ends a list of steps, if any were left out."""
    return [f"  and {left:,} more {what}".rstrip()] if left > 0 else []


def printable(text: object) -> str:
    """Users' text on one line, with nothing in it that a terminal would obey."""
    line = str(text)
    if line.isprintable():
        return line
    overrides = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u2028\u2029\ufffe\uffff"
    return "".join(
        repr(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs") or char in overrides else char
        for char in line
    )


class Text(str):
    """Text that shows as itself at the prompt and in a notebook."""

    def __repr__(self) -> str:
        return str(self)


def counted(number: float, noun: str, plural: str | None = None) -> str:
    return f"{number:,.0f} {noun if number == 1 else plural or noun + 's'}"


def quoted(value: object, width: int = 40) -> str:
    if not isinstance(value, str):
        return str(value)
    text = repr(value if len(value) <= width else value[: width - 3] + "...")
    # A joiner is part of the spelling in Persian and other scripts. Beside ASCII it is a slip, and shows.
    return re.sub(r"(?<=[^\0-\x7f])\\u(200[cd])(?=[^\0-\x7f])", lambda code: chr(int(code[1], 16)), text)


_WIDTH = 40


def told_apart(names: Sequence[str], width: int = _WIDTH) -> list[str]:
    """Each name cut to about `width` letters. Names that begin alike show where they part."""
    short = _shortened(set(names), width)
    if len(set(short.values())) < len(short):
        return list(names)
    return [short[name] for name in names]


def _shortened(names: Collection[str], width: int) -> dict[str, str]:
    by_stub = defaultdict(list)
    for name in names:
        by_stub[name if len(name) <= width else name[: width - 3] + "..."].append(name)
    short = {}
    for stub, alike in by_stub.items():
        if len(alike) == 1:
            short[alike[0]] = stub
            continue
        head, shared = stub[: width // 4], _shared_start(min(alike), max(alike))
        # A little of what they share leads up to the difference.
        start = max(shared - width // 4, 1)
        tails = _shortened([name[start:] for name in alike], max(width - len(head) - 3, 8))
        short |= {name: f"{head}...{tails[name[start:]]}" for name in alike}
    return short


def _shared_start(one: str, other: str) -> int:
    return next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), len(one))


def quoted_apart(values: Sequence[object], width: int = _WIDTH) -> list[str]:
    short = iter(told_apart([value for value in values if isinstance(value, str)], width))
    shown = [next(short) if isinstance(value, str) else value for value in values]
    return [quoted(value, len(str(value))) for value in shown]


def quoted_among(value: object, values: Sequence[object]) -> str:
    if not isinstance(value, str) or len(value) <= _WIDTH:
        return quoted(value)
    return quoted_apart([value, *values])[0]


def joined(phrases: Sequence[str]) -> str:
    return f"{', '.join(phrases[:-1])} and {phrases[-1]}" if len(phrases) > 1 else phrases[0]


def listing(values: Collection[object], most: int = 8) -> str:
    shown = ", ".join(quoted_apart(list(islice(values, most))))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"
