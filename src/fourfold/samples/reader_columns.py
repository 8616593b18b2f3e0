"""From a caller's columns, with one reading a row or a column for each reader, to a ReaderSample."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fourfold.arguments import Label, ReaderModel, choices_of
from fourfold.counting.encoding import Coded, as_scores, encode, judged_row_weights, score_grades
from fourfold.counting.ids import encode_ids
from fourfold.errors import InputError, check_choice
from fourfold.formulas.arrays import Array
from fourfold.inputs.classes import Stated
from fourfold.inputs.columns import Column, names_in
from fourfold.inputs.design import Design
from fourfold.inputs.labels import as_label, as_labels, case_twins, number_twins
from fourfold.inputs.patterns import is_pattern, match_columns
from fourfold.inputs.rater_columns import names_an_id
from fourfold.inputs.row_status import NO_PREDICTION, NO_TRUTH, USED, kept_rows
from fourfold.inputs.score_scale import PLAIN_SCALE, ScoreScale
from fourfold.inputs.several_columns import several_columns
from fourfold.samples.gathering import gather_groups
from fourfold.samples.grouping import GroupColumn, Grouping, groups_in_order
from fourfold.samples.reader_sample import ReaderSample, ReaderShare, Readings
from fourfold.samples.scored_truth import labels_by_code, read_scored_truth
from fourfold.wording import counted, listing, quoted

MAX_FIGURES = 2000
MAX_CELLS = 50_000_000


class Roles(NamedTuple):
    """The arguments of that name, as the caller gave them."""

    truth: Any
    score: Any
    reader: Any
    case: Any
    modality: Any
    standalone: Any
    standalone_threshold: Any
    baseline: Any
    readers: ReaderModel


class _ScoreColumn(NamedTuple):
    """With the modality and the reader that its name stands for, if any."""

    values: Any
    modality: Label = None
    reader: Label = None
    is_of_cases: bool = False
    """An algorithm's, whose score for a case may stand in each of that case's rows."""

    @property
    def role(self) -> str:
        names = [str(name) for name in (self.modality, self.reader) if name is not None]
        return f"score ({', '.join(names)})" if names else "score"


def read_readings(roles: Roles, stated: Stated, scale: ScoreScale, design: Design) -> ReaderSample:
    check_choice("readers", roles.readers, choices_of(ReaderModel))
    algorithms = _algorithms(roles.standalone, roles.standalone_threshold)
    scores = _score_columns(roles, algorithms, design.data)
    given = {
        role: column
        for role in ("truth", "reader", "case", "modality")
        if (column := getattr(roles, role)) is not None
    }
    columns, grouped = gather_groups(given | {each.role: each.values for each in scores}, design)
    if "reader" in columns and scores[-1].is_of_cases:
        # A reader of that name is meant before a column.
        readers = set(labels_by_code(encode(columns["reader"], "`reader=`")).values())
        scores = [each for each in scores if not (each.is_of_cases and each.reader in readers)]
    size = len(columns["truth"])
    weights = judged_row_weights(columns, stated.ignore)
    truth, read = read_scored_truth(columns | {"score": np.zeros(size)}, weights, stated, PLAIN_SCALE)
    status = np.full(size, USED, np.uint8) if read.status is None else read.status
    cases = (
        encode_ids(columns["case"], "`case=`")
        if "case" in columns
        else Coded(np.arange(size), range(1, size + 1))
    )
    _check_cases(cases, columns, status)
    scale = scale.graded(score_grades(columns[scores[0].role]))
    own_scales = {each.reader: PLAIN_SCALE for each in scores if each.is_of_cases}
    keys = [as_scores(columns[each.role], each.role, own_scales.get(each.reader, scale)) for each in scores]
    taken = [
        _first_of_each_case(cases, own, each) if each.is_of_cases else np.arange(size)
        for each, own in zip(scores, keys, strict=True)
    ]
    source = np.concatenate(taken)
    modality, reader = (
        _stacked(role, columns.get(role), scores, taken, stated.keep_case) for role in ("modality", "reader")
    )
    stacked = np.concatenate([own[rows] for own, rows in zip(keys, taken, strict=True)])
    status = np.where(np.isnan(stacked) & (status[source] == USED), NO_PREDICTION, status[source])
    readings = Readings(
        read.rows.take(source)._replace(scores=stacked), modality.codes, reader.codes, cases.codes[source]
    )
    whole = _share(readings, status, np.arange(len(source)))
    whole.audit.need_rows()
    if whole.audit.missing_prediction:
        whole.audit.announce()
    names = tuple(modality.values), tuple(reader.values)
    sample = ReaderSample(
        *whole, *names, truth.sides, stated, scale, roles.readers == "fixed", algorithms, own_scales
    )
    _check_readings(sample, cases)
    if roles.baseline is not None:
        if len(sample.panels) < 2:
            raise InputError("`baseline=` names one of several modalities, and there is one. Leave it out.")
        sample.baseline = sample.modality(roles.baseline)
    if grouped:
        sample.grouping = _grouping(
            sample, readings, status, replace(grouped, groups=grouped.groups.take(source))
        )
        sample.check_groups()
    return sample


def _algorithms(standalone: Any, thresholds: Any) -> dict[Label, Any]:
    names = () if standalone is None else as_labels(standalone)
    if thresholds is None:
        return dict.fromkeys(names)
    own = list(thresholds) if isinstance(thresholds, list | tuple) else [thresholds]
    if len(own) != len(names):
        raise InputError(
            "Give one `standalone_threshold=` for each algorithm that `standalone=` names, in their order."
        )
    return dict(zip(names, own, strict=True))


def _modalities_of_readers(score: Any, data: Any) -> dict[Label, dict[Label, Any]] | None:
    """Where `score` has several columns for each modality. A pattern like "aided_*" names its own."""
    names = names_in(data) or []
    if isinstance(score, list | tuple) and score and all(is_pattern(each, names) for each in score):
        score = {each.replace("*", "").strip("_.- ") or each: each for each in score}
    if not isinstance(score, Mapping):
        return None
    found = {as_label(name): several_columns(columns, data, None, "score") for name, columns in score.items()}
    return (
        {name: columns for name, columns in found.items() if columns}
        if found and all(found.values())
        else None
    )


def _score_columns(roles: Roles, algorithms: Mapping[Label, Any], data: Any) -> list[_ScoreColumn]:
    if nested := _modalities_of_readers(roles.score, data):
        if roles.reader is not None or roles.modality is not None:
            raise InputError(
                "The score columns name the modalities and the readers. Leave out `reader=` and `modality=`."
            )
        found = [
            _ScoreColumn(column, modality, reader)
            for modality, own in nested.items()
            for reader, column in own.items()
        ]
    elif (several := several_columns(roles.score, data, None, "score")) is None:
        if roles.reader is None:
            raise InputError(
                "Name the column of readers in `reader=`, or give a score column for each, like "
                "`score='r_*'`."
            )
        found = [_ScoreColumn(roles.score)]
    elif roles.reader is None:
        found = [_ScoreColumn(column, reader=name) for name, column in several.items()]
    elif roles.modality is None:
        found = [_ScoreColumn(column, modality=name) for name, column in several.items()]
    else:
        raise InputError(
            "With `reader=` and `modality=`, each row is one reading. Name one column in `score=`."
        )
    if roles.case is None and (roles.reader is not None or roles.modality is not None):
        raise InputError("A case is read in several rows. Name the column of the cases' ids in `case=`.")
    known = {each.reader for each in found}
    return found + _algorithm_columns([name for name in algorithms if name not in known], roles.score, data)


def _algorithm_columns(algorithms: Sequence[Label], score: Any, data: Any) -> list[_ScoreColumn]:
    """Those that are columns of `data`. A pattern for the readers must take in neither them nor any ids."""
    names = names_in(data) or []
    columns = {as_label(name): name for name in names if as_label(name) in algorithms}
    patterns = [
        each for each in (score if isinstance(score, list | tuple) else [score]) if is_pattern(each, names)
    ]
    for pattern in patterns:
        for reader, name in match_columns(pattern, names).items():
            if name in columns.values():
                raise InputError(
                    f"{quoted(name)} is the reader {quoted(reader)} of {quoted(pattern)}. Call it that in "
                    "`standalone=`."
                )
            if names_an_id(name):
                raise InputError(
                    f"{quoted(pattern)} takes in {quoted(name)}, which looks like ids and not a reader. "
                    "Name it in `case=`, or list the readers' columns."
                )
    return [_ScoreColumn(name, None, label, is_of_cases=True) for label, name in columns.items()]


def _stacked(
    role: str, column: Column | None, scores: Sequence[_ScoreColumn], taken: Sequence[Array], keep_case: bool
) -> Coded:
    """The modality or the reader of each reading, numbered in the order in which they are shown."""
    coded = (
        Coded(np.zeros(len(taken[0]), np.intp), [None]) if column is None else encode(column, f"`{role}=`")
    )
    labels = {} if column is None else labels_by_code(coded)
    ordered = groups_in_order(set(labels.values()) - {None}, [coded.order])
    names = list(dict.fromkeys([*ordered, *(getattr(each, role) for each in scores), None]))
    if twins := (not keep_case and case_twins(names)) or number_twins(names):
        raise InputError(
            f"`{role}=` has {listing(twins)}, which may be one {role}. Spell each one way, and apart from "
            "the others."
        )
    numbers = {name: number for number, name in enumerate(names)}
    of_rows = np.array([numbers[labels.get(code)] for code in range(len(coded.values))])[coded.codes]
    codes = np.concatenate(
        [
            np.full(len(rows), numbers[getattr(each, role)])
            if column is None or each.is_of_cases
            else of_rows[rows]
            for each, rows in zip(scores, taken, strict=True)
        ]
    )
    is_used = np.bincount(codes, minlength=len(names)) > 0
    if role == "reader" and is_used[numbers[None]]:
        raise InputError(
            f"`reader=` is missing in row {(codes == numbers[None]).argmax() + 1:,}. Name each row's reader."
        )
    return Coded(
        (is_used.cumsum() - 1)[codes], [name for name, used in zip(names, is_used, strict=True) if used]
    )


def _first_differing(cases: Coded, values: Array, rows: Array) -> tuple[int, int] | None:
    """Two of these rows that are of one case and differ in value."""
    first = np.zeros(len(cases.values), np.intp)
    first[cases.codes[rows[::-1]]] = rows[::-1]
    differing = rows[values[rows] != values[first[cases.codes[rows]]]]
    return (int(first[cases.codes[differing[0]]]), int(differing[0])) if len(differing) else None


def _case_name(cases: Coded, code: int) -> str:
    return f"case {quoted(as_label(cases.values[code]))}"


def _check_cases(cases: Coded, columns: Mapping[str, Column], status: Array) -> None:
    remedies = {
        "truth": "A case has one truth. Correct it, or if these are different cases, give each an id of "
        "its own.",
        **dict.fromkeys(
            ("sample_weight", "cluster", "strata"), "It belongs to the case, so give all its rows the same."
        ),
    }
    for role, remedy in remedies.items():
        if role not in columns or "case" not in columns:
            continue
        coded = encode(columns[role], role)
        labels = [as_label(value) for value in coded.values]
        numbers = {label: number for number, label in enumerate(labels)}
        values = np.array([numbers[label] for label in labels])[coded.codes]
        if pair := _first_differing(
            cases, values, np.flatnonzero(status != NO_TRUTH if role == "truth" else status == USED)
        ):
            one, other = (f"{quoted(labels[values[row]])} in row {row + 1:,}" for row in pair)
            what = "truths" if role == "truth" else f"values of `{role}=`"
            raise InputError(
                f"There are two {what} for {_case_name(cases, cases.codes[pair[0]])}: {one} and {other}. "
                f"{remedy}"
            )


def _first_of_each_case(cases: Coded, scores: Array, column: _ScoreColumn) -> Array:
    filled = np.flatnonzero(~np.isnan(scores))
    if pair := _first_differing(cases, scores, filled):
        raise InputError(
            f"Column {quoted(column.reader)} has two scores for {_case_name(cases, cases.codes[pair[0]])}, "
            f"in rows {pair[0] + 1:,} and {pair[1] + 1:,}. An algorithm gives a case one score."
        )
    return np.asarray(filled[np.unique(cases.codes[filled], return_index=True)[1]])


def _share(readings: Readings, status: Array, index: Array) -> ReaderShare:
    weights = readings.rows.weights
    kept, audit = kept_rows(status[index], weights and weights.take(index))
    return ReaderShare(readings.take(index[kept]), audit)


def _check_readings(sample: ReaderSample, cases: Coded) -> None:
    for name in sample.algorithms:
        sample.reader(name)
    readings, shape = (
        sample.readings,
        (len(sample.modality_names), len(sample.reader_names), len(cases.values)),
    )
    if shape[0] * shape[1] > MAX_FIGURES or shape[0] * shape[1] * shape[2] > MAX_CELLS:
        sizes = map(counted, shape, ("modality", "reader", "case"), ("modalities", None, None))
        raise InputError(
            f"There are {', '.join(sizes)}. The limits are {MAX_FIGURES:,} for modalities times readers, and "
            f"{MAX_CELLS:,} for all three. Check `modality=` and `reader=`."
        )
    keys = np.sort(np.ravel_multi_index((readings.modality, readings.reader, readings.case), shape))
    if len(repeated := keys[1:][keys[1:] == keys[:-1]]):
        modality, reader, case = map(int, np.unravel_index(repeated[0], shape))
        name = sample.modality_names[modality]
        where = "" if name is None else f" in modality {quoted(name)}"
        raise InputError(
            f"Reader {quoted(sample.reader_names[reader])} read {_case_name(cases, case)} more than "
            f"once{where} ({counted(len(repeated), 'repeated reading')} in all). Keep one of each; if they "
            "were made in different ways or sessions, name that column in `modality=`."
        )
    if None in sample.panels and len(sample.panels) > 1:
        raise InputError(
            f"`modality=` is missing in readings by {listing(sample.panels[None])}. Fill it in, or name an "
            "algorithm in `standalone=`."
        )
    if not all(sample.class_cases):
        raise InputError(
            f"The readers' cases are not of both classes, {listing(sample.labels)}. Check `truth=`."
        )
    _check_people(sample)


def _check_people(sample: ReaderSample) -> None:
    if len(sample.people) < 2 and not sample.fixed and not sample.is_group:
        raise InputError(
            "One reader cannot show how readers differ. For conclusions about this reader alone, give "
            "`readers='fixed'`."
        )


def with_algorithm(sample: ReaderSample, name: Label, threshold: Any) -> ReaderSample:
    """One of its readers is taken to be an algorithm."""
    if name not in sample.algorithms and (sample.grouping or sample.is_group):
        raise InputError(f"An algorithm belongs to every group. Give the study `standalone={quoted(name)}`.")
    changed = replace(sample, algorithms=sample.algorithms | {name: threshold})
    _check_people(changed)
    return changed


def _grouping(
    sample: ReaderSample, readings: Readings, status: Array, grouped: GroupColumn
) -> Grouping[ReaderShare]:
    """The groups are of people's readings. Each also has what the algorithms said of its cases."""
    is_algorithm = np.array([name in sample.algorithms for name in sample.reader_names])[readings.reader]
    people, algorithms = np.flatnonzero(~is_algorithm), np.flatnonzero(is_algorithm)

    def share(index: Array) -> ReaderShare:
        beside = algorithms[np.isin(readings.case[algorithms], readings.case[people[index]])]
        return _share(readings, status, np.append(people[index], beside))

    return replace(grouped, groups=grouped.groups.take(people)).split(share)
