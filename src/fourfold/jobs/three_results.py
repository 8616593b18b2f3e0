"""The zones that `evaluate` is asked for."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from fourfold.analyses.require import estimates_of_subject, gate_of
from fourfold.analyses.requirements import Requirement
from fourfold.errors import InputError
from fourfold.estimation.doubts import doubts_of
from fourfold.intervals.interval import IntervalSpec
from fourfold.jobs.options import as_names
from fourfold.objects.scores import Scores
from fourfold.objects.zones import Zones
from fourfold.reports.content.zones import Parts, with_groups
from fourfold.results.doubt import Doubt
from fourfold.results.estimate import Estimate, changed
from fourfold.results.gate import Gate
from fourfold.wording import listing, quoted


def given_zones(subject: Any, given: Any, prevalence: float | None) -> Parts:
    if not isinstance(subject, Scores):
        raise InputError(
            "`zones=` cuts one score against a yes/no truth. Name one column in `score=`, and its classes or "
            "stages in `positive=`. For predicted classes, see `indeterminate=`."
        )
    cuts: Sequence[Any] = as_names(given) or []
    try:
        one, other = cuts if subject.grades else map(float, cuts)
    except ValueError:
        raise InputError(f"`zones=` has {listing(cuts)}; give two cut-offs, like `zones='8,12'`.") from None
    scores = subject if prevalence is None else subject.at_prevalence(prevalence)
    return with_groups(scores.zones(one, other))


def is_about_zones(requirement: Requirement, has_threshold: bool) -> bool:
    """Beside a threshold, recall and the like are of that, unless they say what becomes of the undecided."""
    metric, options, _ = requirement.question
    if metric.family == "zones" or "undecided" in options:
        return True
    return not has_threshold and hasattr(Zones, metric.name)


def zones_gate(
    requirements: Sequence[Requirement],
    parts: Parts,
    spec: IntervalSpec,
    unpredicted: int,
    doubts: Iterable[Doubt],
) -> Gate:
    wholes = [each.sample.scores for (_, group), each in parts.items() if group is None]
    missing = unpredicted + sum(each.missing_predictions for each in wholes)
    found = {each: _estimates_for(each, parts) for each in requirements}
    return gate_of(found, spec, missing, [*(doubt for each in wholes for doubt in doubts_of(each)), *doubts])


def _estimates_for(requirement: Requirement, parts: Parts) -> Iterator[Estimate]:
    if "label" in requirement.question.options:
        raise InputError(
            f"With zones, {quoted(requirement.text)} cannot name one label. It is asked of each."
        )
    for (label, group), zones in parts.items():
        # Its groups are parts of their own.
        yield changed(next(estimates_of_subject(zones, None, None, requirement)), label=label, group=group)
