"""fourfold evaluate"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Annotated, Any

from fourfold.analyses.require import require, ungrouped_rows, without_small_groups
from fourfold.arguments import Label, Thresholds
from fourfold.errors import InputError
from fourfold.inputs.labels import as_label
from fourfold.inputs.score_scale import ScoreScale
from fourfold.jobs.job import as_function
from fourfold.jobs.options import File, Names, Option, as_names, as_text, as_texts
from fourfold.jobs.rows import FoldColumns, InputFile, Over, Prevalence, Resolution, SliceColumns
from fourfold.jobs.study_columns import StudyColumns
from fourfold.jobs.study_files import Study, checked_study
from fourfold.jobs.tuning_files import CutJob
from fourfold.objects.multiclass import Multiclass
from fourfold.objects.multilabel import Multilabel
from fourfold.objects.scores import Scores
from fourfold.objects.stages import Stages
from fourfold.reports.content.subjects import subject_report
from fourfold.reports.document import Document
from fourfold.results.gate import Check, Gate
from fourfold.samples.group_thresholds import of_group
from fourfold.wording import quoted

if TYPE_CHECKING:
    from fourfold.reports.content.zones import Parts
    from fourfold.results.pooled import Pooled


@dataclass(frozen=True)
class Evaluate(CutJob):
    """Judge a classifier from a file of its predictions or scores."""

    file: InputFile
    _: KW_ONLY
    predicted: Annotated[
        Names | None,
        Option(
            "The predicted classes; or one yes/no column a label, as 'is_*' or A,B,C.", "COL", holds="columns"
        ),
    ] = None
    score: Annotated[
        Names | None,
        Option(
            "Scores, higher for positive; or one column a class or label, as 'prob_*' or A,B,C.",
            "COL",
            holds="columns",
        ),
    ] = None
    order: Annotated[
        Names | None,
        Option(
            "The classes of an ordered truth, lowest first. With one score, judges every dichotomy.",
            "A,B,C",
            holds="labels",
            title="Order of classes",
        ),
    ] = None
    over: Over = None
    threshold: Annotated[
        Thresholds | str | None,
        Option(
            "The cut-off, a number or a grade; 0.5 for scores within [0, 1]. For one label: LABEL=NUMBER.",
            "NUMBER",
            holds="list",
            repeatable=True,
        ),
    ] = None
    cutoffs: Annotated[
        File | None,
        Option(
            "Cut at the cut-offs that `fourfold threshold` saved in this file.",
            "FILE",
            holds="file",
            title="Saved cut-offs",
        ),
    ] = None
    zones: Annotated[
        Names | None,
        Option(
            "Two cut-offs, which make three zones: rule out, undecided and rule in.", "8,12", holds="list"
        ),
    ] = None
    indeterminate: Annotated[
        Names | Label,
        Option(
            "Results that are neither positive nor negative, such as equivocal or failed.",
            "A,B",
            holds="list",
            repeatable=True,
        ),
    ] = None
    pool: Annotated[
        bool,
        Option(
            "Pool the groups of `by=` as sites: AUC, O/E and calibration slope, by random effects.",
            title="Pool the groups",
        ),
    ] = False
    prevalence: Prevalence = None
    resolution: Resolution = None
    folds: FoldColumns = None
    slices: SliceColumns = None
    slice_metric: Annotated[
        str | None,
        Option(
            "What slices are judged by, like 'recall'. By default auc for uncut scores, else accuracy.",
            "NAME",
        ),
    ] = None

    @property
    def group_columns(self) -> list[str]:
        return [*super().group_columns, *as_texts(self.slices)]

    @property
    def _columns(self) -> StudyColumns:
        return self.scored_columns(
            as_text(self.score),
            predicted=as_text(self.predicted),
            over=as_text(self.over),
            order=as_text(self.order),
            resolution=self.resolution,
            slices=as_texts(self.slices),
            folds=as_texts(self.folds),
        )

    def study(self, stream: bool = False) -> Study:
        reading = self.reading
        if self.indeterminate is not None and self.score is not None:
            from fourfold.jobs.indeterminate import reading_numbers

            reading = reading_numbers(self, self.indeterminate)
        return checked_study(reading.name_of(self.file), self._columns, reading, stream)

    def document(self) -> Document:
        self.requirements()
        if self.slices is None and self.slice_metric is not None:
            raise InputError("`slice_metric=` is for a search. Name its columns in `slices=`.")
        study = self.study(stream=self.indeterminate is None)
        document = self.document_of(study)
        cuts = {each.get("threshold") for each in (document.input, *document.estimates)}
        self.reading.check_thresholds(as_text(self.score) or "", cuts)
        return document

    def document_of(self, study: Study) -> Document:
        if self.indeterminate is not None:
            return self._with_indeterminate(study)
        subject, saved = study.subject, None
        zones: Parts | None = None
        asked: dict[str, Any] = {
            "threshold": cut_offs(self.threshold, subject),
            "prevalence": self.prevalence,
        }
        if self.cutoffs is not None:
            from fourfold.jobs.cutoff_files import JobCutoffs
            from fourfold.jobs.model_files import Model

            score = as_text(self.score or self.predicted) or ""
            model = Model(self.reading.name_of(self.file), score, self.score is not None)
            saved = JobCutoffs(self, self.cutoffs, self.threshold, {score: model}, {score: subject})
            subject, asked["threshold"] = saved.subjects[score], saved.models[score].threshold
            if saved.models[score].has_zones:
                zones = saved.models[score].zones_of(subject, self.prevalence)
        unchecked = self.check_new_cases(study.others, saved.tunings[score] if saved else None)
        if self.zones is not None:
            from fourfold.jobs.three_results import given_zones

            if saved is not None:
                raise InputError("Give `cutoffs=` or `zones=`, not both.")
            zones = given_zones(subject, self.zones, self.prevalence)
            if self.threshold is None:
                asked["threshold"] = zones[None, None].rule_in
        if self.prevalence is not None and isinstance(subject, Multiclass):
            raise InputError(
                "`prevalence=` is the share of the positives, and the classes cannot all have it. "
                "Name one score column, and its class in `positive=`."
            )
        pooled = []
        if self.pool:
            from fourfold.jobs.pooling import pooled_metrics

            pooled = pooled_metrics(subject)
        gate = self._gate(study, subject, asked, zones, pooled)
        document = subject_report(
            subject,
            f"Evaluation of {study.place}",
            study.about,
            **asked,
            explain=self.explain,
            spec=self.spec,
        )
        if pooled:
            from fourfold.reports.content.pooled import add_pooled

            add_pooled(document, pooled, self.spec, self.explain)
            if isinstance(subject, Scores) and subject.default_threshold is None:
                document.notes.append("Only the AUC is pooled: O/E and the slope need risks from 0 to 1.")
        if zones is not None:
            from fourfold.reports.content.zones import add_zones

            add_zones(document, zones, self.spec, explain=self.explain)
        if saved is not None:
            saved.add_to(document)
        document.notes += unchecked
        if study.slices:
            from fourfold.jobs.slicing import add_search_of_one

            cut = of_group(asked["threshold"])
            add_search_of_one(document, self, study, self._columns, self.slice_metric, cut, self.prevalence)
        study.add_to(document, gate)
        return document

    def _with_indeterminate(self, study: Study) -> Document:
        from fourfold.jobs.indeterminate import indeterminate_report
        from fourfold.jobs.three_results import given_zones

        for name in ("cutoffs", "order", "over", "resolution", "folds", "slices", "pool"):
            if getattr(self, name) not in (None, False):
                raise InputError(f"`{name}=` does not apply beside `indeterminate=`. Leave out one of them.")
        self.check_new_cases(study.others, None)
        subject, cut = study.subject, None
        threshold = cut_offs(self.threshold, subject)
        if self.zones is not None and threshold is None:
            cut = given_zones(subject, self.zones, None)[None, None]
        elif isinstance(subject, Scores):
            if threshold is None or self.zones is not None:
                raise InputError("With scores, `indeterminate=` needs either `threshold=` or `zones=`.")
            cut = subject.zones(threshold, threshold)
        file = self.reading.name_of(self.file)
        document, zones = indeterminate_report(self, file, study, self.indeterminate, cut, self.prevalence)
        study.add_to(document, self._gate(study, zones[None, None], {}, zones))
        return document

    def _gate(
        self,
        study: Study,
        subject: Any,
        asked: dict[str, Any],
        zones: "Parts | None",
        pooled: "Sequence[Pooled]" = (),
    ) -> Gate | None:
        if not (requirements := self.requirements()):
            return None
        checks: list[Check] = []
        options: dict[str, Any] = {"confidence": self.confidence, "method": self.spec.method}
        groups = subject.sample.groups if subject.sample.grouping else None
        if zones is not None:
            from fourfold.jobs.three_results import is_about_zones, zones_gate

            own = [each for each in requirements if is_about_zones(each, self.threshold is not None)]
            doubts = ungrouped_rows(groups, self.min_rows)
            checks += zones_gate(own, zones, self.spec, study.unpredicted, doubts).checks
            requirements = [each for each in requirements if each not in own]
        if texts := [each.text for each in requirements]:
            gate = require(
                subject, *texts, **asked, **options, unpredicted=study.unpredicted, min_rows=self.min_rows
            )
            checks += gate.checks + gate.passed_over
        if pooled:
            from fourfold.jobs.pooling import pooled_gate

            checks += pooled_gate(requirements, pooled, subject, self.spec, study.unpredicted).checks
        return without_small_groups(Gate(tuple(checks)), self.min_rows, groups)


def cut_offs(given: Any, subject: Any) -> Any:
    """One number; or for labels LABEL=NUMBER, with a bare number for those that are not named."""
    if given is None:
        return None
    if not isinstance(subject, Scores | Multilabel | Stages):
        why = (
            "here each row is given its top class"
            if isinstance(subject, Multiclass)
            else "it needs `score='COL'` in place of `predicted=`"
        )
        raise InputError(f"`threshold=` cuts yes/no scores, and {why}.")
    found: dict[Any, Any] = {}
    for label, number in _labelled(given, subject.sample.scale):
        if as_label(label) in found:
            raise InputError(
                f"`threshold=` gives two cut-offs for {quoted(label) if label else 'one score'}. Keep one."
            )
        found[as_label(label)] = number
    rest = found.pop(None, None)
    if not found:
        return rest
    if isinstance(subject, Scores):
        raise InputError("There is one score, so `threshold=` takes one number and no label.")
    if isinstance(subject, Stages):
        if rest is not None:
            raise InputError(
                "Name the lowest positive stage of each cut-off, as in `threshold='F2=7,F3=9.5'`."
            )
        return found
    return found if rest is None else dict.fromkeys(subject.labels, rest) | found


def _labelled(given: Any, scale: ScoreScale) -> Iterator[tuple[Label, Any]]:
    if isinstance(given, Mapping):
        yield from ((label, scale.checked(cut)) for label, cut in given.items())
    elif not isinstance(given, Iterable):
        yield None, scale.checked(given)
    else:
        # A grade may have a comma or an equals sign in its name.
        texts = (
            [given] if isinstance(given, str) and as_label(given) in (scale.grades or ()) else as_names(given)
        )
        yield from (_label_and_cut(text, scale) for text in texts or [])


def _label_and_cut(text: str, scale: ScoreScale) -> tuple[Label, Any]:
    if scale.grades is not None:
        label, _, grade = (
            ("", "", text) if as_label(text) in scale.grades or "=" not in text else text.partition("=")
        )
        return label.strip(), scale.checked(grade.strip())
    label, _, number = text.rpartition("=")
    try:
        return label.strip(), float(number)
    except ValueError:
        raise InputError(f"`threshold=` is {quoted(text)}; give a number, or LABEL=NUMBER.") from None


evaluate = as_function(
    Evaluate,
    "evaluate",
    """
    >>> rows = {"ill": [0, 0, 1, 1], "risk": [0.1, 0.6, 0.4, 0.9]}
    >>> report = ff.jobs.evaluate(rows, truth="ill", score="risk")
    >>> report.to_dict()["estimates"][0]["value"]
    0.75
    """,
)
