"""Differences between models, or one model, on samples that share no rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fourfold.analyses.comparison import compare_independent
from fourfold.analyses.paired_models import completed, doubts_of_models, pairs_of, with_macro_average
from fourfold.analyses.questions import Question, each_threshold
from fourfold.arguments import Label
from fourfold.errors import InputError
from fourfold.inputs.group_rules import is_by_quantile
from fourfold.results.difference import Difference
from fourfold.results.estimate import changed
from fourfold.results.groups import Groups
from fourfold.samples.group_thresholds import of_group
from fourfold.samples.grouping import group_name
from fourfold.wording import listing


def independent_differences(
    subjects: Mapping[str, Any], question: Question, threshold: Any, baseline: str | None
) -> list[Difference]:
    """`subjects` holds a Confusion, Scores, Multiclass or Multilabel under each name."""
    names, first = list(subjects), next(iter(subjects.values()))
    cuts = dict(zip(names, each_threshold(threshold, len(names)), strict=True))
    pairs, missing = (
        pairs_of(names, baseline),
        sum(each.sample.missing_predictions for each in subjects.values()),
    )

    doubts = doubts_of_models(subjects)

    def differences(asked: Question, members: Mapping[str, Any], group: Label = None) -> list[Difference]:
        estimates = [
            changed(asked.unsigned.ask(members[name], of_group(cuts[name], group)), model=name, group=group)
            for name in names
        ]
        found = [compare_independent(estimates[a], estimates[b]) for a, b in pairs]
        return completed(found, asked, missing, doubts)

    found = []
    for asked in with_macro_average(question, first, of_group(cuts[names[0]])):
        whole = differences(asked, subjects)
        if first.sample.grouping:
            _need_the_same_groups(subjects)
            by_group = {
                group: differences(
                    asked, {name: each.groups[group] for name, each in subjects.items()}, group
                )
                for group in first.groups
            }
            samples = replace(
                first.sample.groups,
                ungrouped=sum(each.sample.groups.ungrouped for each in subjects.values()),
                ungrouped_used=sum(each.sample.groups.ungrouped_used for each in subjects.values()),
            )
            whole = [
                changed(each, by_group=Groups(samples, {group: some[at] for group, some in by_group.items()}))
                for at, each in enumerate(whole)
            ]
        found += whole
    return found


def _need_the_same_groups(subjects: Mapping[str, Any]) -> None:
    every = dict.fromkeys(group for each in subjects.values() for group in each.groups)
    for name, each in subjects.items():
        remedy = "Take that group out of the other files, or leave out `by=`."
        if any(map(is_by_quantile, each.groups.by)):
            remedy = "Each file has its own quantiles, so give cut points, like `by='amount:10,100'`."
        if lacking := [group_name(group) for group in every if group not in each.groups]:
            raise InputError(
                f"{name!r} has no rows in the group {listing(lacking)}, so there is nothing to "
                f"compare there. {remedy}"
            )
