"""A metric that is asked for by its name, with its options."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any

from fourfold.errors import InputError, listing
from fourfold.evaluation.estimate import Estimate
from fourfold.evaluation.scoring.other_prevalence import ScoresAtPrevalence
from fourfold.formulas.metric import catalogue


@cache
def metrics_of(*kinds: type) -> list[str]:
    """The names, synonyms too, of the metrics that these classes have a method for."""
    names = (name for metric in catalogue() for name in (metric.name, *metric.synonyms))
    return sorted(name for name in names if any(callable(getattr(kind, name, None)) for kind in kinds))


def check_metric(metric: str, *kinds: type) -> None:
    known = metrics_of(*kinds)
    if not isinstance(metric, str) or metric not in known:
        raise InputError(f"`metric=` is {metric!r}; choose one of {listing(known, 80)}.")


def options_of(kind: type, metric: str) -> Mapping[str, inspect.Parameter]:
    return dict(list(inspect.signature(getattr(kind, metric)).parameters.items())[1:])


def check_options(kind: type, metric: str, options: Mapping[str, Any]) -> None:
    known = options_of(kind, metric)
    if any(each.kind is each.VAR_KEYWORD for each in known.values()):
        return
    for name in options:
        if name not in known:
            hint = f"Its options are {listing(known)}." if known else "Leave it out."
            raise InputError(f"{metric} takes no `{name}=`. {hint}")
    for name, parameter in known.items():
        if parameter.default is parameter.empty and name not in options:
            raise InputError(f"{metric} needs `{name}=`.")


def check_movable(metric: str) -> None:
    if not hasattr(ScoresAtPrevalence, metric):
        raise InputError(
            f"{metric} cannot be moved to another `prevalence=`. "
            "Use average_precision, or a metric at a `threshold=`."
        )


def measure(judged: Any, metric: str, options: Mapping[str, Any]) -> Estimate:
    check_metric(metric, type(judged))
    check_options(type(judged), metric, options)
    estimate: Estimate = getattr(judged, metric)(**options)
    return estimate
