"""fourfold threshold"""

from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated, Any

from fourfold.analyses.questions import Question, needs_classes
from fourfold.analyses.require import (
    estimates_of_cutoff,
    estimates_of_subject,
    gate_of,
    ungrouped_rows,
    without_small_groups,
)
from fourfold.analyses.requirements import Requirement
from fourfold.analyses.saved_cutoffs import TUNED_ON
from fourfold.arguments import Label
from fourfold.errors import InputError, check_choice
from fourfold.estimation.cutoff_rules import TARGETS, Rule
from fourfold.estimation.doubts import refuse_reversed, reversed_scores, selected_truth
from fourfold.inputs.labels import as_label
from fourfold.inputs.numbers import as_number
from fourfold.jobs.job import as_function
from fourfold.jobs.model_files import Model, with_grades
from fourfold.jobs.options import Names, Option, as_names, as_text, as_texts
from fourfold.jobs.rows import InputFile, Resolution, ScoreJob
from fourfold.jobs.study_files import Study, checked_study
from fourfold.jobs.tuning_files import tuning_record
from fourfold.objects.cutoff import Cutoff, choose_cutoff
from fourfold.objects.scores import Scores
from fourfold.objects.zones import Zones, chosen_zones
from fourfold.reports.content.cutoff import cutoffs_report, part_name
from fourfold.reports.document import Document
from fourfold.results.estimate import Estimate, changed
from fourfold.samples.score_sample import ScoreSample
from fourfold.samples.stage_sample import NO_PREVALENCE, StageSample, dichotomy_name
from fourfold.statistics.undefined import UndefinedStatistic
from fourfold.wording import listing, quoted


@dataclass(frozen=True)
class Threshold(ScoreJob):
    """Choose a cut-off, and see what it will do on new data."""

    file: InputFile
    _: KW_ONLY
    score: Annotated[
        Names,
        Option(
            "Scores, higher for positive; or one column a label, as 'prob_*'. Repeat for each model.",
            "COL",
            holds="columns",
            repeatable=True,
        ),
    ]
    youden: Annotated[bool, Option("The largest recall + specificity. The default.")] = False
    topleft: Annotated[bool, Option("The point nearest the ROC curve's corner.")] = False
    f1: Annotated[bool, Option("The best F1.")] = False
    fbeta: Annotated[float | None, Option("The best F-beta; a beta of 2 favours recall.", "BETA")] = None
    recall: Annotated[
        float | None, Option("The fewest alerts with this recall.", "SHARE", aliases=("--sensitivity",))
    ] = None
    precision: Annotated[float | None, Option("The best recall with this precision.", "SHARE")] = None
    specificity: Annotated[float | None, Option("The best recall with this specificity.", "SHARE")] = None
    alerts: Annotated[
        float | None,
        Option(
            "The best recall within a budget: a share of the rows, like 0.01, or a number of them.", "BUDGET"
        ),
    ] = None
    rule_out: Annotated[
        float | None, Option("For two cut-offs: the recall of that which rules out.", "SHARE")
    ] = None
    rule_in: Annotated[
        float | None, Option("For two cut-offs: the specificity of that which rules in.", "SHARE")
    ] = None
    cost: Annotated[
        str | Mapping[str, float] | None,
        Option("The least cost of misses (fn) and false alarms (fp).", "fn=20,fp=1"),
    ] = None
    prevalence: Annotated[
        float | None, Option("Choose for this share of positives, not the file's.", "SHARE")
    ] = None
    order: Annotated[
        Names | None,
        Option(
            "The stages of an ordered truth, lowest first, for a cut-off at each.", "A,B,C", holds="labels"
        ),
    ] = None
    resolution: Resolution = None

    def rule(self) -> Rule:
        """For two cut-offs, that of the one that rules out."""
        if (self.rule_out is None) != (self.rule_in is None):
            raise InputError(
                "`rule_out=` and `rule_in=` go together. For one cut-off, give `recall=` or `specificity=`."
            )
        for option, target in (("rule_out", self.rule_out), ("rule_in", self.rule_in)):
            if target is not None and not 0 < as_number(target, option) <= 1:
                raise InputError(f"`{option}=` is {target!r}; give its target as a share up to 1, like 0.95.")
        rules: dict[str, Any] = {name: None for name in ("youden", "topleft", "f1") if getattr(self, name)}
        rules |= {
            name: getattr(self, name)
            for name in ("fbeta", "alerts", "rule_out", *TARGETS)
            if getattr(self, name) is not None
        }
        if self.cost is not None:
            rules["cost"] = _costs(self.cost) if isinstance(self.cost, str) else self.cost
        if len(rules) > 1:
            raise InputError(
                f"Give one rule for the cut-off, not {' and '.join(f'`{name}=`' for name in rules)}."
            )
        name, value = next(iter(rules.items()), ("youden", None))
        return Rule.of("recall" if name == "rule_out" else name, value, {}, self.prevalence)

    def document(self) -> Document:
        rule, requirements = self.rule(), self.requirements()
        scores = as_texts(self.score)
        if len(set(scores)) < len(scores) or not scores:
            raise InputError(f"`score=` has {listing(scores) or 'no column'}. Name each model once.")
        found: dict[Requirement, list[Estimate]] = {each: [] for each in requirements}
        documents, doubts, unpredicted = [], [], 0
        for score, lower in self.lower_among({score: score for score in scores}).items():
            model = score if scores[1:] else None
            study = self._study(score, lower, is_alone=model is None)
            sample = study.subject.sample
            if isinstance(sample, StageSample):
                if self.prevalence is not None:
                    raise InputError(NO_PREVALENCE)
                refuse_reversed(sample, "No cut-off is chosen.")
            parts = dict(parts_of(sample))
            document, cutoffs = self._chosen(study, parts, rule, score, model)
            for requirement, estimates in found.items():
                estimates += (changed(each, model=model) for each in _estimates(requirement, parts, cutoffs))
            unpredicted += study.unpredicted + sample.missing_predictions
            own = list(selected_truth(sample))
            if self.rule_in is None and (model is not None or not isinstance(sample, ScoreSample)):
                document.notes[:0] = [each.note for each in own]
            documents.append(document)
            groups = sample.groups if sample.grouping else None
            doubts += [*own, *ungrouped_rows(groups, self.min_rows)]
        document = _as_one(documents)
        if self.destination.out is not None:
            document.extras[TUNED_ON] = tuning_record(self, self.file, self.destination.out.parent)
        gate = without_small_groups(gate_of(found, self.spec, unpredicted, doubts), self.min_rows, groups)
        study.add_to(document, gate if found else None)
        return document

    def _study(self, score: str, lower: bool | None, is_alone: bool) -> Study:
        file, order = self.reading.name_of(self.file), as_text(self.score_order)
        if order is not None and not is_alone:
            models = {name: Model(file, name, True) for name in as_texts(self.score)}
            if not with_grades(models, as_names(order) or [], self.reading)[score].is_graded:
                order = None
        columns = self.columns(
            score=score,
            lower=lower,
            score_order=order,
            logits=self.logits,
            order=as_text(self.order),
            resolution=self.resolution,
        )
        return checked_study(file, columns, self.reading, stream=True)

    def _chosen(
        self,
        study: Study,
        parts: "Mapping[LabelAndGroup, ScoreSample]",
        rule: Rule,
        score: str,
        model: str | None,
    ) -> "tuple[Document, dict[LabelAndGroup, Any]]":
        obstacles = _obstacles(parts)
        # With no part that can have one, choosing for the first gives the refusal.
        chosen = [key for key in parts if key not in obstacles] or list(parts)
        try:
            cutoffs: dict[LabelAndGroup, Any] = {
                key: self._choose(parts[key], rule, key, model) for key in chosen
            }
        except InputError as error:
            raise InputError(f"For {quoted(model)}: {error}" if model else str(error)) from None
        shown: dict[str, Any] = {"explain": self.explain, "spec": self.spec, "score": score}
        if self.rule_in is None:
            title = f"Cut-off for {study.place}"
            document = cutoffs_report(study.subject, list(cutoffs.values()), title, study.about, **shown)
        else:
            from fourfold.reports.content.zones import zones_report

            title = f"Cut-offs for {study.place}"
            document = zones_report(study.subject, cutoffs, title, study.about, model=model, **shown)
        for obstacle in dict.fromkeys(obstacles.values()):
            lacking = [part_name(*key, model) for key in obstacles if obstacles[key] == obstacle]
            document.notes.append(f"No cut-off for {listing(lacking)}: {obstacle}")
        return document, cutoffs

    def _choose(
        self, sample: ScoreSample, rule: Rule, key: "LabelAndGroup", model: str | None
    ) -> Cutoff | Zones:
        if self.rule_in is None:
            return replace(
                choose_cutoff(sample, rule, self.confidence), label=key[0], group=key[1], model=model
            )
        moved = replace(sample, prevalence=rule.prevalence, grouping=None)
        return chosen_zones(moved, rule.target, self.rule_in)


def _as_one(documents: list[Document]) -> Document:
    if len(documents) == 1:
        return documents[0]
    from fourfold.reports.content.any_result import joined_documents

    whole = joined_documents(documents, documents[0].title)
    if "groups" in whole.extras:
        whole.extras["groups"] = documents[0].extras["groups"]
    return whole


LabelAndGroup = tuple[Label, Label]
"""Each is None where there is only the whole."""


def parts_of(sample: Any) -> Iterator[tuple[LabelAndGroup, ScoreSample]]:
    """Everything that gets a cut-off of its own."""
    wholes = (
        {None: sample}
        if isinstance(sample, ScoreSample)
        else {label: sample.with_groups(number) for label, number in sample.numbers.items()}
    )
    for label, whole in wholes.items():
        yield (label, None), whole
        if whole.grouping:
            yield from (((label, group), member) for group, member in whole.groups.members.items())


def _obstacles(parts: Mapping[LabelAndGroup, ScoreSample]) -> dict[LabelAndGroup, str]:
    """Why a part can have no cut-off. The groups of a reversed score have none either."""
    found: dict[LabelAndGroup, str] = {}
    for (label, group), sample in parts.items():
        if not all(sample.ranking.class_rows):
            found[label, group] = "it takes both positives and negatives."
        elif (label, None) in found or any(reversed_scores(sample)):
            found[label, group] = (
                "the AUC is clearly under 0.5, so the score seems reversed there. See `lower=`."
            )
    return found


def _estimates(
    requirement: Requirement,
    parts: Mapping[LabelAndGroup, ScoreSample],
    cutoffs: Mapping[LabelAndGroup, Cutoff | Zones],
) -> Iterator[Estimate]:
    metric, options, _ = requirement.question
    labels = list(dict.fromkeys(label for label, _ in parts))
    if labels != [None]:
        if "average" in options:
            raise InputError(
                f"The requirement {quoted(requirement.text)} is of an average, and each label's cut-off is "
                "judged on its own. Name one label in the brackets, or none for all."
            )
        if "label" in options:
            named = as_label(options["label"])
            named = dichotomy_name(named) if dichotomy_name(named) in labels else named
            check_choice("label", str(named), list(map(str, labels)))
            labels = [named]
        requirement = replace(
            requirement,
            question=Question(metric, {key: value for key, value in options.items() if key != "label"}),
        )
    for (label, group), sample in parts.items():
        if label not in labels:
            continue
        if isinstance(chosen := cutoffs.get((label, group)), Cutoff):
            yield from estimates_of_cutoff(chosen, requirement)
        elif chosen is not None:
            judged = (
                chosen
                if hasattr(chosen, metric.name) or needs_classes(metric)
                else Scores.of(chosen.sample.scores)
            )
            for each in estimates_of_subject(judged, None, None, requirement):
                yield changed(each, label=label, group=group)
        else:
            lacking = UndefinedStatistic(metric, sample.ranking.counts.sample, "there is no cut-off")
            yield Estimate(lacking, sample.n, label=label, group=group)


def _costs(text: str) -> dict[str, float]:
    pairs = [part.partition("=") for part in text.split(",")]
    try:
        costs = {name.strip().lower(): float(amount) for name, _, amount in pairs}
    except ValueError:
        costs = {}
    if len(costs) != len(pairs):
        raise InputError(f"`cost=` is {text!r}; write it like fn=20,fp=1 for a miss worth 20 false alarms.")
    return costs


threshold = as_function(
    Threshold,
    "threshold",
    """
    >>> rows = {"ill": [0, 0, 1, 1], "risk": [0.1, 0.6, 0.4, 0.9]}
    >>> ff.jobs.threshold(rows, truth="ill", score="risk", recall=1).to_dict()["cutoff"]["threshold"]
    0.4
    """,
)
