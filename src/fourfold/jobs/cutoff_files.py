"""From the files of `cutoffs=` to the cut-offs that each model takes."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import cycle
from typing import Any

from fourfold.analyses.saved_cutoffs import SavedCutoffs, fitted, read_cutoffs
from fourfold.errors import InputError
from fourfold.jobs.model_files import Model
from fourfold.jobs.reading import Reading
from fourfold.jobs.tuning_files import CutJob, Tuning
from fourfold.objects.multiclass import Multiclass
from fourfold.objects.multilabel import Multilabel
from fourfold.reports.content.saved_cutoffs import add_saved_cutoffs
from fourfold.reports.document import Document
from fourfold.samples.base import GroupSamples
from fourfold.samples.label_sample import LabelSample
from fourfold.wording import counted, quoted


class JobCutoffs:
    """Each model that gives scores, with the saved cut-offs that fit it."""

    def __init__(
        self,
        job: CutJob,
        files: Any,
        threshold: Any,
        models: Mapping[str, Model],
        subjects: Mapping[str, Any],
        groups: GroupSamples[Any] | None = None,
    ) -> None:
        if threshold is not None:
            raise InputError("Give `cutoffs=` or `threshold=`, not both.")
        listed = list(files) if isinstance(files, list | tuple) else [files]
        saved = _saved_for(listed, models, job.reading)
        self.has_classes = any(isinstance(subjects[name], Multiclass) for name in saved)
        self.subjects = {name: _each_class_apart(subjects[name]) for name in saved}
        some_labels = job.labels is not None or job.positive is not None
        self.models = {
            name: fitted(saved[name], each.sample, some_labels, groups)
            for name, each in self.subjects.items()
        }
        if job.new_cases:
            self.models = {name: each._replace(is_same_sample=False) for name, each in self.models.items()}
        self.tunings = {
            name: Tuning(file, saved[name].tuned_on, self.models[name].is_same_sample)
            for name, file in zip(saved, cycle(listed))
        }
        for name, each in self.models.items():
            job.reading.check_thresholds(
                models[name].column, [cut for one in each.used.values() for cut in one.cuts]
            )

    def check_for_comparing(self) -> None:
        for each in self.models.values():
            if each.has_zones:
                raise InputError(
                    f"{each.place} has two cut-offs for a score, and models are compared at one. Choose "
                    "it with `recall=`, or judge each model's zones with `fourfold evaluate`."
                )
        if self.has_classes:
            raise InputError(
                "With one score a class, each row is given its top class. To compare the models at one "
                "class's cut-offs, choose those for that class's columns alone, named in `positive=`."
            )

    def add_to(self, document: Document) -> None:
        add_saved_cutoffs(document, self.models)


def _saved_for(
    files: Sequence[Any], models: Mapping[str, Model], reading: Reading
) -> dict[str, SavedCutoffs]:
    """For each model that gives scores. `files` has one file for all of those, or one for each in turn."""
    scored = {name: model for name, model in models.items() if model.is_score}
    if not scored:
        raise InputError("`cutoffs=` cuts scores, so it needs `score='COL'` in place of `predicted=`.")
    read = [read_cutoffs(file) for file in files]
    if len(read) == len(scored):
        pairs = zip(scored.items(), read, strict=True)
        return {name: _of_model(saved, model, reading) for (name, model), saved in pairs}
    if len(read) != 1 or len({model.column for model in scored.values()}) < len(scored):
        raise InputError(
            f"`cutoffs=` names {counted(len(read), 'file')} for {counted(len(scored), 'score')}. Give one "
            "for each model in turn, or one file that names each model's own column."
        )
    return {name: read[0].of_score(model.column) for name, model in scored.items()}


def _of_model(saved: SavedCutoffs, model: Model, reading: Reading) -> SavedCutoffs:
    """Another file may call the score something else. It is another score if both columns are there."""
    if len(saved.scores) > 1:
        return saved.of_score(model.column)
    chosen_for = saved.scores[0]
    if chosen_for is None or _is_among(chosen_for, [model.column]):
        return saved
    names = reading.names(model.file)
    if _is_among(chosen_for, names) and not _is_among(model.column, [chosen_for]):
        raise InputError(
            f"{saved.place} was chosen for the score {quoted(chosen_for)}, not {quoted(model.column)}. Judge "
            "that one, or choose a cut-off for this one with `fourfold threshold`."
        )
    return saved


def _is_among(score: str, names: Sequence[str]) -> bool:
    return score in names or ("*" in score and any(fnmatchcase(name, score) for name in names))


def _each_class_apart(subject: Any) -> Any:
    """At a cut-off for each class, a row may be flagged for several classes or for none."""
    if not isinstance(subject, Multiclass):
        return subject
    sample = subject.sample
    kept = {name: getattr(sample, name) for name in ("grouping", "over", "scale", "notes", "absent", "folds")}
    return Multilabel.of(LabelSample(sample.rows, sample.score_range, **kept))
