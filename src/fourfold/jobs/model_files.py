"""The models of `compare`, from the columns of one file or from several files, row for row."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NamedTuple

from fourfold.analyses.comparison import MAX_MODELS
from fourfold.analyses.model_scales import GLANCE, holds_grades
from fourfold.errors import InputError
from fourfold.files.joining import join_by_position, join_on
from fourfold.inputs.labels import as_label
from fourfold.jobs.reading import Reading, place_of
from fourfold.jobs.study_columns import StudyColumns, StudyFile
from fourfold.jobs.study_files import Study, read_study
from fourfold.wording import counted, listing

if TYPE_CHECKING:
    import polars as pl


class Model(NamedTuple):
    file: str
    column: str
    is_score: bool
    lower: bool | None = None
    is_graded: bool = False
    """Its scores are the grades of `score_order`."""


class Paired(NamedTuple):
    truth: Any
    models: dict[str, Any]
    others: "dict[str, pl.Series]"
    """The groups, clusters and weights, under their names."""
    by: list[str]
    about: list[str]
    notes: list[str]
    unmatched: dict[str, int]
    """For each model, its rows that not every other model has."""
    unpredicted: int
    """The rows with a truth that some model has no row for."""
    gate_notes: list[str]
    """What a report with requirements says of those."""


def named_models(files: Sequence[str], columns: Sequence[tuple[str, bool]]) -> dict[str, Model]:
    """A model is named by its column or, where those are alike, by its file."""
    if len(files) > 1 and len(columns) not in (1, len(files)):
        raise InputError(
            f"There are {len(files)} files and {len(columns)} model columns. "
            "Name one column that every file has, or one for each file in turn."
        )
    size = max(len(files), len(columns))
    if not 2 <= size <= MAX_MODELS:
        raise InputError(
            f"Give from 2 to {MAX_MODELS} models: repeat `score=` (or `predicted=`), or name one file "
            "for each."
        )
    sources = [Model(files[at % len(files)], *columns[at % len(columns)]) for at in range(size)]
    given = Counter((source.file, source.column) for source in sources)
    if repeated := [column for (_, column), times in given.items() if times > 1]:
        raise InputError(f"The model {listing(repeated)} is given twice. Name each model once.")
    namings = (
        [source.column for source in sources],
        [PurePath(source.file).name.partition(".")[0] for source in sources],
        [source.file for source in sources],
        [f"{source.file}: {source.column}" for source in sources],
    )
    names = next(naming for naming in namings if len(set(naming)) == size)
    return dict(zip(names, sources, strict=True))


def with_grades(models: dict[str, Model], order: list[str], reading: Reading) -> dict[str, Model]:
    """Beside a reader's grades, another model's probabilities stay numbers."""

    def is_graded(model: Model) -> bool:
        file = StudyFile(model.file, reading, [model.column])
        if not file.has_one(model.column):
            return True
        return holds_grades(
            file.reading.read(model.file, [], keys=[model.column]).to_series()[:GLANCE], order
        )

    scored = [name for name, model in models.items() if model.is_score]
    graded = [name for name in scored if is_graded(models[name])] or scored
    return {name: model._replace(is_graded=name in graded) for name, model in models.items()}


def _read_model(model: Model, columns: StudyColumns, reading: Reading) -> Study:
    if model.is_score:
        order = columns.score_order if model.is_graded else None
        own = replace(columns, score=model.column, lower=model.lower, score_order=order)
    else:
        own = replace(columns, predicted=model.column, score_order=None, logits=None)
    return read_study(model.file, own, reading)


def read_unpaired(models: dict[str, Model], columns: StudyColumns, reading: Reading) -> dict[str, Study]:
    if len({model.file for model in models.values()}) < len(models):
        raise InputError("`unpaired=True` is for separate samples, so give one file for each model.")
    return {name: _read_model(model, columns, reading) for name, model in models.items()}


def read_paired(sources: dict[str, Model], columns: StudyColumns, reading: Reading) -> Paired:
    files = list(dict.fromkeys(source.file for source in sources.values()))
    if len(files) > 1:
        if columns.on is None and not columns.by_position:
            raise InputError(
                "The models are in separate files. Name the key column that pairs their rows with `on=`, "
                "or pair them in order with `by_position=True`. If they hold different cases, add "
                "`unpaired=True`."
            )
        columns = replace(columns, truth_file=columns.truth_file or files[0])
        for file in files:
            # A model's column may be named after the finding, as the truth's is in its own file.
            if all(source.column != columns.truth for source in sources.values() if source.file == file):
                _check_truth(file, columns, reading)
    studies = {name: _read_model(source, columns, reading) for name, source in sources.items()}
    if columns.split is not None and not all(source.is_score for source in sources.values()):
        studies = {name: _of_one_finding(study, columns) for name, study in studies.items()}
    first = next(iter(studies.values()))
    if len(files) == 1 or columns.on is None:
        about = [first.joined.described()] if first.joined else []
        models = {name: study.prediction for name, study in studies.items()}
        return Paired(
            first.truth,
            models,
            first.others,
            first.by,
            about,
            first.notes,
            {},
            first.unpredicted,
            first.unpredicted_notes(),
        )
    rows = _shared_rows({name: study.others[columns.on] for name, study in studies.items()}, columns.on)
    own = next(iter(rows.values()))
    unmatched = {
        name: len(study.others[columns.on])
        - len(own)
        + (study.joined.unmatched[0].rows if study.joined else 0)
        for name, study in studies.items()
    }
    if first.joined and columns.truth_file not in files:
        unmatched["the truth"] = first.joined.first.height + first.joined.unmatched[1].rows - len(own)
    left_out = ", ".join(f"{counted(size, 'row')} of {name}" for name, size in unmatched.items() if size)
    about = [
        f"Joined on {columns.on!r}: {counted(len(own), 'row')} matched"
        + (f". Unmatched, and left out: {left_out}." if left_out else ", none unmatched.")
    ]
    models = {name: _taken(study.prediction, rows[name]) for name, study in studies.items()}
    unpredicted = first.unpredicted + len(first.others[columns.on]) - len(own)
    return Paired(
        _taken(first.truth, own),
        models,
        _taken(first.others, own),
        first.by,
        about,
        [],
        unmatched,
        unpredicted,
        first.unpredicted_notes() if columns.truth_file not in files else [],
    )


def _of_one_finding(study: Study, columns: StudyColumns) -> Study:
    """Beside predicted classes, the score for one finding is a plain column, and no label's."""
    if isinstance(study.prediction, dict) and tuple(study.prediction) == columns.positive:
        return replace(study, prediction=study.prediction[columns.positive[0]])
    return study


def _shared_rows(keys: "dict[str, pl.Series]", on: str) -> "dict[str, pl.Series]":
    """For each model, the rows of the keys that all models have."""
    frames = [key.to_frame("key").with_row_index(f"row {at}") for at, key in enumerate(keys.values())]
    shared = frames[0]
    for frame in frames[1:]:
        shared = shared.join(frame, on="key", maintain_order="left")
    if not shared.height:
        raise InputError(
            f"No {on!r} is in every model's file. If they hold different cases, add `unpaired=True`."
        )
    return {name: shared[f"row {at}"] for at, name in enumerate(keys)}


def _taken(values: Any, rows: "pl.Series") -> Any:
    return (
        {name: column[rows] for name, column in values.items()} if isinstance(values, dict) else values[rows]
    )


def _check_truth(file: str, columns: StudyColumns, reading: Reading) -> None:
    """Files that disagree on the truth for one key do not describe the same cases."""
    import polars as pl

    reference, on, truth = columns.truth_file or file, columns.on, columns.truth
    if file == reference or columns.split is not None:
        return
    both = [StudyFile(each, reading, [on]) for each in (file, reference)]
    if any({truth, on or truth} - set(each.names) for each in both):
        return
    first, second = (each.reading.read(each.source, [truth], keys=[on]) for each in both)
    places = place_of(file), place_of(reference)
    joined = join_by_position(first, second, places) if on is None else join_on(on, first, second, places)
    keys = pl.int_range(1, first.height + 1, eager=True) if on is None else joined.first[on]
    pairs = pl.DataFrame({"own": joined.first[truth], "true": joined.second[truth], "key": keys})
    for own, true, key in pairs.unique(["own", "true"], keep="first", maintain_order=True).iter_rows():
        if None not in (as_label(own), as_label(true)) and as_label(own) != as_label(true):
            case, check = f"{on!r} {listing([key])}", "`on=` names the same cases in both"
            if on is None:
                case, check = f"case {key:,}", "both have the cases in one order"
            raise InputError(
                f"For {case}, the truth is {listing([own])} in {places[0]} and {listing([true])} in "
                f"{places[1]}. Check that {check}, or take the out-of-date truth column out."
            )
