"""Decide requirements by their intervals."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from math import ceil, floor, isfinite, isnan, log10
from numbers import Integral
from typing import Any

from fourfold.analyses.questions import needs_classes
from fourfold.analyses.requirements import Requirement
from fourfold.arguments import IntervalMethod, Thresholds
from fourfold.errors import InputError, Note
from fourfold.estimation.cross_validation import on_new_data
from fourfold.estimation.doubts import doubts_of
from fourfold.inputs.labels import as_label
from fourfold.inputs.numbers import as_share
from fourfold.intervals.interval import IntervalSpec
from fourfold.objects.cutoff import Cutoff, with_keys
from fourfold.objects.multilabel import Multilabel
from fourfold.objects.scores import Scores
from fourfold.objects.stages import Stages
from fourfold.objects.subject import Subject
from fourfold.objects.zones import Zones
from fourfold.results.checked import Checked
from fourfold.results.difference import Comparison, Difference
from fourfold.results.doubt import Doubt
from fourfold.results.estimate import Estimate
from fourfold.results.gate import FAIL, PASS, UNDECIDED, Check, Gate
from fourfold.results.groups import rests_on_fewer
from fourfold.results.prevalence import Prevalence, Prevalences
from fourfold.samples.base import GroupSamples
from fourfold.samples.group_thresholds import GroupThresholds, of_group
from fourfold.statistics.not_by_rows import NotByRowsAlone
from fourfold.wording import counted, listing, quoted

NEEDS_BASELINE = (
    "A requirement bounds each model minus the baseline. With more than two models, name it in `baseline=`."
)
_UNPREDICTED = Doubt(Note("Predictions are missing.", "unpredicted"), "predictions are missing")


def require(
    judged: Subject[Any] | Difference | Comparison | Cutoff | Checked,
    *requirements: str,
    threshold: Thresholds | None = None,
    prevalence: float | None = None,
    confidence: float = 0.95,
    method: IntervalMethod | None = None,
    unpredicted: int = 0,
    min_rows: int | None = None,
) -> Gate:
    """Check requirements on the whole and on each group.

    One passes when its whole interval meets the bound, and fails when none of it does. None passes
    while predictions are missing, a score is clearly reversed, the missing truth depends on the model, or
    some rows have no group.

    Parameters
    ----------
    judged : Subject[Any] or Difference or Comparison or Cutoff or Checked
        Any of the objects. For a `Difference` or a `Comparison` the bound is on the difference, and for a
        `Cutoff` on what it will do on new data.
    *requirements : str
        Texts like "recall>=0.8", "f1(macro)>0.7" or "alpha(ordinal)>=0.8".
    threshold : Thresholds, optional
        As in `Scores.at`. Scores within [0, 1] are cut at 0.5 by default.
    prevalence : float, optional
        Judge at this share of positives.
    confidence : float, default 0.95
        The level of the intervals.
    method : {"wilson", "exact", "classical", "bootstrap"}, optional
        Another interval method than the default.
    unpredicted : int, default 0
        The rows with no prediction that `judged` never saw.
    min_rows : int, optional
        Pass over a group's undecided check if it rests on fewer rows than this (for recall, positives; for
        AUC, the rarer class), or on one cluster. A group that fails still fails. Fewer rows than this may
        also lack a group.

    Returns
    -------
    Gate
        The verdicts. It is true only on a pass.

    Examples
    --------
    >>> import fourfold as ff
    >>> truth, score = ff.simulate()
    >>> ff.require(ff.Scores(truth, score), "auc>=0.9", "recall>=0.8").verdict
    'pass'
    """
    if not requirements:
        raise InputError("Give at least one requirement, like 'recall>=0.8'.")
    if threshold is not None and not isinstance(judged, Scores | Multilabel | Stages | Checked):
        raise InputError("Each row already has its class, or is given its top one. Leave out `threshold=`.")
    if prevalence is not None and not isinstance(judged, Subject):
        raise InputError(f"A {type(judged).__name__} has its prevalence already. Leave out `prevalence=`.")
    estimates: Callable[[Requirement], Iterable[Estimate]]
    doubts: Iterable[Doubt] = ()
    of_difference = isinstance(judged, Difference | Comparison)
    if isinstance(judged, Checked):
        estimates, lacking = partial(_of_checked, judged, threshold), judged.missing_predictions
        of_difference = judged.bounds_a_difference
    elif isinstance(judged, Difference | Comparison):
        differences = (
            judged.differences
            if isinstance(judged, Comparison)
            else (judged, *(judged.by_group or {}).values())
        )
        estimates, lacking = partial(_among_differences, differences), differences[0].missing_predictions
    elif isinstance(judged, Cutoff):
        estimates, lacking = partial(estimates_of_cutoff, judged), judged.sample.missing_predictions
        doubts = doubts_of(judged.sample)
    elif isinstance(judged, Subject):
        share = None if prevalence is None else as_share(prevalence, "prevalence")
        estimates, lacking = (
            partial(estimates_of_subject, judged, threshold, share),
            judged.sample.missing_predictions,
        )
        doubts = doubts_of(judged.sample.scores if isinstance(judged, Zones) else judged.sample)
    else:
        raise InputError(
            f"A {type(judged).__name__} cannot be checked. Pass a Confusion, Scores, Multiclass, Multilabel "
            "or Ratings, a comparison or a cut-off."
        )
    parsed = [Requirement.of(text, of_difference) for text in dict.fromkeys(requirements)]
    found = {each: estimates(each) for each in parsed}
    groups = _group_samples(judged)
    doubts = [*doubts, *ungrouped_rows(groups, min_rows)]
    gate = gate_of(found, IntervalSpec(confidence, method), lacking + unpredicted, doubts)
    return without_small_groups(gate, min_rows, groups)


def _group_samples(judged: Any) -> GroupSamples[Any] | None:
    if isinstance(judged, Subject):
        return judged.sample.groups if judged.sample.grouping else None
    if isinstance(judged, Comparison):
        judged = judged.differences[0]
    elif isinstance(judged, Prevalences):
        judged = judged.rates[0]
    has_groups = isinstance(judged, Difference | Prevalence) and judged.by_group
    return judged.by_group.samples if has_groups else None


def ungrouped_rows(groups: GroupSamples[Any] | None, min_rows: int | None) -> Iterator[Doubt]:
    """No group's check sees them, so they could fail unnoticed."""
    if groups is not None and groups.ungrouped_used >= (_checked_min_rows(min_rows) or 1):
        text = (
            f"No requirement can pass while {listing(groups.by)} is empty in "
            f"{counted(groups.ungrouped_used, 'judged row')}, which no group's check sees. Fill them in; "
            "among names, 'unknown' makes them a group. Or leave them unchecked, with a `min_rows=` above "
            "that number."
        )
        yield Doubt(Note(text, "ungrouped"), "some rows have no group")


def _checked_min_rows(min_rows: int | None) -> int | None:
    if min_rows is None:
        return None
    if isinstance(min_rows, bool) or not (isinstance(min_rows, Integral) and min_rows >= 1):
        raise InputError(f"`min_rows=` is {min_rows!r}; give a whole number, like 30.")
    return int(min_rows)


def without_small_groups(gate: Gate, min_rows: int | None, groups: GroupSamples[Any] | None = None) -> Gate:
    """`groups` tells the size of each group's rarer class."""
    if (least := _checked_min_rows(min_rows)) is None:
        return gate
    if all(check.estimate.group is None for check in gate.checks):
        raise InputError("`min_rows=` passes over small groups, and there are none. Name them with `by=`.")

    def is_small(estimate: Estimate) -> bool:
        sides = (estimate.first, estimate.second) if isinstance(estimate, Difference) else (estimate,)
        sample = None if groups is None else groups.members[estimate.group]
        return any(rests_on_fewer(side, sample, least) for side in sides)

    small = dict.fromkeys(
        check
        for check in gate.checks
        if check.verdict == UNDECIDED and check.estimate.group is not None and is_small(check.estimate)
    )
    return Gate(tuple(check for check in gate.checks if check not in small), tuple(small), least)


def gate_of(
    estimates: Mapping[Requirement, Iterable[Estimate]],
    spec: IntervalSpec,
    unpredicted: int,
    doubts: Iterable[Doubt] = (),
) -> Gate:
    """A difference brings its own doubts."""
    every = [*doubts, *([_UNPREDICTED] if unpredicted > 0 else [])]
    return Gate(
        tuple(_check(each, estimate, spec, every) for each, some in estimates.items() for estimate in some)
    )


def _of_checked(judged: Checked, threshold: Any, requirement: Requirement) -> Iterable[Estimate]:
    return judged.checked_estimates(requirement.question.metric, requirement.question.options, threshold)


def estimates_of_subject(
    subject: Subject[Any], threshold: Any, prevalence: float | None, requirement: Requirement
) -> Iterator[Estimate]:
    """For the whole, then for each group. With no class named, a metric of classes is asked of each."""
    question = requirement.asked_at(prevalence)
    if not needs_classes(question.metric):
        threshold = None
    elif threshold is None and isinstance(subject, Scores | Multilabel):
        threshold = subject.default_threshold
    try:
        source = question.source(subject, of_group(threshold))
        groups = source.groups if source.sample.grouping else None
        if isinstance(threshold, GroupThresholds):
            moved: Any = subject
            if question.prevalence is not None:
                moved = moved.at_prevalence(question.prevalence)
            groups = moved.groups.at(threshold)
        for each in question.for_each_label(source) or [question]:
            yield _less_optimism(source, each.put_to(source))
            if groups is not None:
                yield from groups.map(each.put_to).estimates
    except InputError as error:
        raise InputError(
            f"The requirement {quoted(requirement.text)} cannot be judged here. {error}"
        ) from None


def _less_optimism(source: Any, estimate: Estimate) -> Estimate:
    """Zones that were chosen on these rows are held to what they will do on new data, as a cut-off is."""
    expected = source.on_new_data.get(estimate.metric) if isinstance(source, Zones) else None
    return expected if expected is not None and expected.variant == estimate.variant else estimate


def estimates_of_cutoff(cutoff: Cutoff, requirement: Requirement) -> list[Estimate]:
    """A chosen cut-off is held to what it will do on new data. On its own sample it is optimistic."""
    if not needs_classes(requirement.question.metric):
        scores = Scores.of(replace(cutoff.sample, grouping=None))
        return list(
            map(
                partial(with_keys, cutoff), estimates_of_subject(scores, None, cutoff.prevalence, requirement)
            )
        )
    if cutoff.is_assured:
        return [with_keys(cutoff, requirement.question.ask(cutoff.confusion))]
    return [with_keys(cutoff, on_new_data(requirement.question.ask(cutoff.expected), cutoff.sample.n))]


def _among_differences(differences: Sequence[Difference], requirement: Requirement) -> list[Difference]:
    metric, options, _ = requirement.question
    chosen = [each for each in differences if each.statistic.metric is metric and _has_options(each, options)]
    if not chosen:
        raise InputError(
            f"The requirement {quoted(requirement.text)} is not about this comparison, which is of "
            f"{differences[-1].name}. Compare by that metric, with its options."
        )
    if len({each.second.model for each in chosen}) > 1:
        raise InputError(NEEDS_BASELINE)
    return to_be_checked(chosen)


def to_be_checked(differences: Sequence[Difference]) -> list[Difference]:
    """Where each label was compared, a requirement is for each, and not for their average too."""
    return [each for each in differences if each.label is not None] or list(differences)


def _has_options(difference: Difference, options: Mapping[str, Any]) -> bool:
    variant = (difference.variant or "").split(", ")
    own = {"label": difference.label, "threshold": difference.threshold}
    return all(
        as_label(value) == own[name] if name in own else bool({str(value), f"{name}={value}"} & {*variant})
        for name, value in options.items()
    )


def _check(requirement: Requirement, estimate: Estimate, spec: IntervalSpec, doubts: list[Doubt]) -> Check:
    measured = estimate.record(spec)
    ends, needed = (measured["low"], measured["high"]), None
    met = [requirement.met_by(end) for end in ends]
    own = estimate.doubts if isinstance(estimate, Difference) else ()
    doubt = next((each for each in (*own, *doubts) if each.is_about(estimate)), None)
    if estimate.undefined or any(map(isnan, ends)):
        verdict, reason = UNDECIDED, f"too little data: {estimate.undefined or 'it has no interval'}"
    elif not any(met):
        verdict, reason = FAIL, "none of the interval meets the bound"
    elif not all(met) and isinstance(estimate.statistic, NotByRowsAlone):
        verdict, reason = UNDECIDED, f"too little data: {estimate.statistic.remedy}"
    elif not all(met):
        verdict, needed = UNDECIDED, _rows_needed(estimate, ends, requirement.bound, spec)
        outcome = "pass" if requirement.met_by(estimate.value) else "fail"
        reason = "too little data: " + (
            f"about {counted(needed, 'row')} (now {estimate.n:,}) would {outcome} it, if the value holds"
            if needed
            else "the value is so near the bound that no sample is likely to decide it"
            if isfinite(estimate.value)
            else "the value is infinite, so there is no telling how many rows would decide it"
        )
    elif doubt is not None:
        reason = f"it is met by the rows that were judged, but {doubt.brief}"
        return Check(requirement.text, estimate, UNDECIDED, reason, None, measured, doubt)
    else:
        verdict, reason = PASS, "the whole interval meets the bound"
    return Check(requirement.text, estimate, verdict, reason, needed, measured)


def _rows_needed(
    estimate: Estimate, ends: tuple[float, float], bound: float, spec: IntervalSpec
) -> int | None:
    """The size at which the interval's nearer end would just reach the bound, to two digits."""
    margin = estimate.value - bound
    if not isfinite(margin) or abs(margin) < 1e-9:
        return None
    end, (low, high) = ends[0 if margin > 0 else 1], estimate.statistic.bounds
    growth = ((estimate.value - end) / margin) ** 2
    if isfinite(high - low) and low < end < high:
        # As in Wilson's interval, the variance is that at the limit, and fades towards the range's ends.
        growth *= (bound - low) * (high - bound) / ((end - low) * (high - end))
    if proportion := estimate.statistic.proportion():
        by_wilson = spec.z**2 * bound * (1 - bound) / margin**2 / proportion.size
        growth = by_wilson if by_wilson > 1 else growth
    rows = estimate.n * growth
    if not isfinite(rows):
        return None
    rows = max(rows, estimate.n + 1)
    step = 10 ** max(floor(log10(rows)) - 1, 0)
    return int(ceil(rows / step) * step)
