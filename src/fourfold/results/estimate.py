"""A number with its interval and its working."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from inspect import get_annotations
from math import isnan
from typing import Any, TypeVar

from fourfold.arguments import IntervalMethod, KappaScale, Label
from fourfold.errors import InputError
from fourfold.formulas.readings import SCALES, reading
from fourfold.intervals.interval import DEFAULT_SPEC, Interval, IntervalSpec
from fourfold.intervals.statistic import Statistic
from fourfold.samples.grouping import group_name
from fourfold.wording import Text, exact, figure, listing, percent, printable, quoted

KEYS = ("metric", "variant", "label", "group", "model", "threshold", "prevalence", "basis")


# It is no dataclass, as loggers take those apart before they look for a float.
class Estimate(float):
    """One metric's value. It is a float, with an interval that is computed when first asked for.

    Examples
    --------
    >>> import fourfold as ff
    >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
    >>> recall = c.recall()
    >>> recall.value, round(recall.low, 3), round(recall.high, 3)
    (0.9, 0.596, 0.995)
    >>> recall > 0.8, round(100 * recall)
    (True, 90)
    """

    statistic: Statistic
    n: int
    """The rows (or items) that were used."""
    variant: str | None = None
    label: Label = None
    group: Label = None
    model: str | None = None
    threshold: Any = None
    """Where the scores were cut: a number on their own scale, or a grade."""
    prevalence: float | None = None
    basis: str = "sample"
    scale: str | None = None
    """The scale on which a kappa is put into words."""
    lower: bool = False
    """Low scores mean positive, so a `threshold` flags those at or below it."""
    over: tuple[Label, ...] | None = None
    """For an average, the classes that it runs over, if not all."""

    def __new__(cls, statistic: Any, *arguments: Any, **keys: Any) -> Any:
        # `statistics.mean` makes its result by calling the type of its terms with a number.
        return float.__new__(cls, statistic.value) if isinstance(statistic, Statistic) else float(statistic)

    def __init__(
        self, statistic: Statistic, n: int, variant: str | None = None, label: Label = None, **keys: Any
    ) -> None:
        """`keys` are any of its other attributes."""
        if keys and not _declared(type(self)).issuperset(keys):
            raise TypeError(f"{type(self).__name__} has no {listing(keys.keys() - _declared(type(self)))}")
        keys["statistic"], keys["n"], keys["variant"], keys["label"] = statistic, n, variant, label
        object.__setattr__(self, "__dict__", keys)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"An estimate cannot be changed, and so neither can its {name}.")

    def __reduce__(self) -> tuple[Any, ...]:
        return float.__new__, (type(self), self.value), vars(self)

    @property
    def metric(self) -> str:
        """The metric's name."""
        return self.statistic.metric.name

    @property
    def value(self) -> float:
        """The number, which is NaN when `undefined` holds a reason."""
        return self.statistic.value

    @property
    def undefined(self) -> str | None:
        """Why the value is NaN, or None."""
        return self.statistic.why_undefined() if isnan(self.value) else None

    @property
    def se(self) -> float:
        """The textbook standard error where there is one, else the delta method's."""
        return self.statistic.se

    @property
    def error_bound(self) -> float:
        """For an AUC of binned scores, the most by which the value can differ from the exact one. Else 0."""
        return self.statistic.error_bound

    @property
    def low(self) -> float:
        """The lower limit of the default 95% interval."""
        return self._default_interval.low

    @property
    def high(self) -> float:
        """The upper limit of the default 95% interval."""
        return self._default_interval.high

    @property
    def p_value(self) -> float | None:
        """For a difference, the p-value that goes with the default interval."""
        return self._default_interval.p_value

    @property
    def _default_interval(self) -> Interval:
        return self.statistic.limits(DEFAULT_SPEC)

    def interval(
        self,
        confidence: float = 0.95,
        method: IntervalMethod | None = None,
        resamples: int = 2000,
        seed: int = 0,
    ) -> Interval:
        """The interval at another level, or by another method.

        Parameters
        ----------
        confidence : float, default 0.95
            The level of the intervals.
        method : {"wilson", "exact", "classical", "bootstrap"}, optional
            Another interval method than the default.
        resamples : int, default 2000
            How many, for the methods that draw.
        seed : int, default 0
            The seed of those draws.

        Returns
        -------
        Interval
            The limits, with the method's name.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> round(c.recall().interval(0.9, "exact").low, 3)
        0.606
        """
        return self.statistic.limits(IntervalSpec(confidence, method, resamples, seed))

    def reading(self, scale: KappaScale | None = None) -> str:
        """A kappa in words.

        Parameters
        ----------
        scale : {"landis-koch", "fleiss", "altman"}, optional
            By default, the one that the kappa was asked with.

        Returns
        -------
        str
            The word for the value. The scales are conventions, not tests.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> c.kappa().reading("altman")
        'good'
        """
        if self.scale is None:
            raise InputError(f"Only the kappa family is read on a scale, and this is {self.metric}.")
        return reading(self.value, scale or self.scale)

    @property
    def name(self) -> str:
        """The metric with its class, group and other keys, for people."""
        details = [
            self.variant,
            None if self.over is None else f"over {listing(self.over)}",
            None if self.label is None else f"class {_in_full(self.label)}",
            None if self.group is None else f"group {_in_full(group_name(self.group))}",
            self.model,
            None if self.prevalence is None else f"at prevalence {exact(self.prevalence)}",
            None if self.basis == "sample" else "on new data",
        ]
        known = ", ".join(filter(None, details))
        return printable(f"{self.metric} ({known})" if known else self.metric)

    def explain(self, confidence: float = 0.95, method: IntervalMethod | None = None) -> Text:
        """The formula, then the same formula with this data's numbers, step by step.

        Parameters
        ----------
        confidence : float, default 0.95
            The level of the intervals.
        method : {"wilson", "exact", "classical", "bootstrap"}, optional
            Another interval method than the default.

        Returns
        -------
        Text
            The lines, which print as they are.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> c.recall().explain().splitlines()[3:6]
        ['recall = TP / (TP + FN)', '       = 9 / (9 + 1)', '       = 0.9000']
        """
        lines = [self.name, "", *self.statistic.working(), ""]
        if self.undefined:
            lines.append(f"It is undefined: {self.undefined}.")
        else:
            if self.scale:
                lines.append(f'That is "{self.reading()}" on the scale of {SCALES[self.scale][0]}.')
            interval = self.interval(confidence, method)
            lines.append(f"{describe(interval, 4)} ({interval.method}), n = {self.n:,}.")
        return Text("\n".join(textwrap.fill(printable(line), 80, subsequent_indent="    ") for line in lines))

    def record(self, spec: IntervalSpec = DEFAULT_SPEC) -> dict[str, Any]:
        """The estimate as one row of a summary or of the JSON output.

        Parameters
        ----------
        spec : IntervalSpec, default DEFAULT_SPEC
            The interval's level and method. A method for proportions is applied only to those.

        Returns
        -------
        dict[str, Any]
            Its fields by name.

        Examples
        --------
        >>> import fourfold as ff
        >>> c = ff.Confusion.from_counts([[8, 2], [1, 9]], rows="truth")
        >>> c.recall().record()["method"]
        'modified Wilson'
        """
        interval = self.statistic.limits(suited_spec(self, spec))
        return {
            **{key: getattr(self, key) for key in KEYS},
            "group": group_name(self.group),
            "value": self.value,
            "low": interval.low,
            "high": interval.high,
            "se": self.se,
            "confidence": spec.confidence,
            "method": interval.method,
            "n": self.n,
            "undefined": self.undefined,
            "approximate": interval.approximate,
            "p_value": interval.p_value,
            "lower": self.lower,
            "over": None if self.over is None else list(self.over),
        }

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else repr(self)

    def __repr__(self) -> str:
        if self.undefined:
            return f"{self.name} undefined: {self.undefined}"
        parts = [f"{self.name} {figure(self.value, 3)}", describe(self._default_interval, 3)]
        if self.error_bound:
            parts.append(f"binning error at most {self.error_bound:g}")
        if self.p_value is not None:
            parts.append("p < 1e-16" if self.p_value < 1e-16 else f"p = {self.p_value:.2g}")
        return ", ".join([*parts, self.reading()] if self.scale else parts)


Found = TypeVar("Found", bound=Estimate)


def changed(estimate: Found, **keys: Any) -> Found:
    """A copy with some other attributes."""
    return type(estimate)(**attributes_of(estimate) | keys)


def attributes_of(estimate: Estimate) -> dict[str, Any]:
    """Those that it was made with."""
    declared = _declared(type(estimate))
    return {name: value for name, value in vars(estimate).items() if name in declared}


def _names_in(kind: type) -> frozenset[str]:
    return frozenset(name for each in kind.__mro__ for name in get_annotations(each))


_declared: Callable[[type], frozenset[str]] = cache(_names_in)


def suited_spec(estimate: Estimate, spec: IntervalSpec) -> IntervalSpec:
    """Where many estimates share a request for Wilson's or the exact interval, it is for the proportions."""
    if (
        spec.method in ("wilson", "exact")
        and not estimate.undefined
        and estimate.statistic.proportion() is None
    ):
        return replace(spec, method=None)
    return spec


def _in_full(label: Label) -> str:
    """Long names may differ only at their end."""
    return quoted(label, len(str(label)))


def describe(interval: Interval, decimals: int) -> str:
    text = (
        f"{percent(interval.confidence)} CI {figure(interval.low, decimals)} to "
        f"{figure(interval.high, decimals)}"
    )
    return f"{text} (approximate)" if interval.approximate else text
