"""Refusals of, and notes on, labels that look like accidents of typing or export."""

from collections.abc import Collection, Iterator

import numpy as np

from fourfold.arguments import Label
from fourfold.counting.combinations import Counts
from fourfold.errors import InputError
from fourfold.inputs.class_refusals import (
    doubtful_case,
    doubtful_gaps,
    refuse_listed_positive,
    refuse_misspelled_positive,
)
from fourfold.inputs.classes import Classes, Stated, as_argument
from fourfold.inputs.labels import (
    GAP_CODES,
    as_label,
    case_twins,
    conventional_pair,
    in_display_order,
    number_twins,
    numeric_value,
    plain_spelling,
    possible_gaps,
)
from fourfold.samples.count_table import CountTable
from fourfold.samples.tabulate import labels_in_use
from fourfold.wording import counted, listing, quoted


def refuse_doubtful_table(table: CountTable, stated: Stated, rows: int) -> None:
    """Stop where the labels of the truth and the prediction more likely show an accident than errors."""
    classes, cells = table.classes, table.cells
    if classes.stated:
        if table.off_scale and not stated.keep_case:
            spellings = {plain_spelling(label): label for label in classes.labels}
            for reply in table.off_scale:
                if plain_spelling(reply) in spellings:
                    raise doubtful_case([spellings[plain_spelling(reply)], reply])
        return
    if _are_plain_numbers(table, rows):
        return
    truth, predicted = _named(table, cells.truth), _named(table, cells.predicted)
    used = list(dict.fromkeys(truth + predicted))
    if not stated.keep_gaps and (gaps := possible_gaps(used)):
        if in_truth := [label for label in gaps if label in truth]:
            raise doubtful_gaps(in_truth, "truth", "ignore")
        # Of a thousand classes, a model may well predict the 99th or the 255th.
        if others := [label for label in gaps if not isinstance(label, int) or label < 0]:
            raise doubtful_gaps(others, "prediction", "missing")
    if not stated.keep_case and (twins := case_twins(used)):
        raise doubtful_case(twins)
    if _coded_differently(truth, predicted, rows):
        raise InputError(
            f"The truth has {listing(truth, 4)} and the prediction has {listing(predicted, 4)}, as if they "
            "were coded in two ways. Code them the same way; if they are all different classes, list "
            "every class in `labels=`."
        )
    others = [label for label in used if label not in stated.positives]
    for positive in stated.positive_classes:
        refuse_misspelled_positive(positive, others)
        if len(used) > 2:
            refuse_listed_positive(positive, others)


def _are_plain_numbers(table: CountTable, rows: int) -> bool:
    """A quick pass for the usual batch: no class stands far apart, and nothing shows two codings."""
    labels, values, cells = table.classes.labels, table.classes.values, table.cells
    if values is None or (labels and labels[0] in GAP_CODES):
        return False
    if len(labels) <= 2:
        return True
    if labels[-1] in GAP_CODES and (labels[-2] in GAP_CODES or values[-2] < values[-1] / 4):
        return False
    if not _are_many(rows, len(labels)) or cells.truth[0] == cells.predicted[0] == 0:
        return True
    # Two codings have no lowest class in common.
    return bool(cells.truth.min() == cells.predicted.min())


def _coded_differently(truth: list[Label], predicted: list[Label], rows: int) -> bool:
    mine, theirs = set(truth), set(predicted)
    if mine == theirs:
        return False
    if mine.isdisjoint(theirs):
        words = [{numeric_value(label) is None for label in side} for side in (truth, predicted)]
        print_alike = not set(map(str, mine)).isdisjoint(map(str, theirs))
        if print_alike or words in ([{True}, {False}], [{False}, {True}]):
            return True
    # A column that itself has both 8 and "008" shows that they are codes.
    if number_twins(mine | theirs) and not (number_twins(truth) or number_twins(predicted)):
        return True
    if min(len(mine), len(theirs)) < 2:
        return False
    both_yes_or_no = bool(conventional_pair(truth) and conventional_pair(predicted))
    if both_yes_or_no and mine.isdisjoint(theirs):
        return True
    from_0, from_1 = set(range(len(mine))), set(range(1, len(mine) + 1))
    unlike = (
        both_yes_or_no or mine.isdisjoint(theirs) or [mine, theirs] in ([from_0, from_1], [from_1, from_0])
    )
    return unlike and _are_many(rows, len(mine | theirs))


def _are_many(rows: int, labels: int) -> bool:
    """With fewer rows, a batch may have other labels than its truth by chance."""
    return rows >= max(20, 5 * labels)


def label_warnings(table: CountTable) -> list[str]:
    """What is so likely a mistake that it deserves a warning even if no summary is read."""
    cells = table.cells
    plain_numbers = not table.off_scale and table.classes.values is not None
    if plain_numbers and (cells.classes <= 2 or np.count_nonzero(cells.truth == cells.predicted)):
        return []
    return [*_no_shared_label(table), *odd_spellings(table.classes), *_off_the_scale(table)]


def label_notes(table: CountTable, counts: Counts) -> list[str]:
    return [*label_warnings(table), *_only_predicted(table), *_numbers_as_text(counts)]


def _named(table: CountTable, numbers: np.ndarray) -> list[Label]:
    names = table.names
    return [names[number] for number in np.bincount(numbers).nonzero()[0].tolist()]


def _no_shared_label(table: CountTable) -> Iterator[str]:
    cells = table.cells
    if (
        len(cells.truth) > 1
        and (table.off_scale or not table.classes.stated)
        and not (cells.truth == cells.predicted).any()
        and not np.isin(cells.truth, cells.predicted).any()
    ):
        yield (
            f"The two columns share no label: the truth has {listing(_named(table, cells.truth), 4)} and the "
            f"prediction has {listing(_named(table, cells.predicted), 4)}. "
            "Check that they are coded the same way."
        )


def odd_spellings(classes: Classes) -> Iterator[str]:
    if classes.stated or classes.values is not None:
        return
    if twins := number_twins(classes.labels):
        yield (
            f"The labels {listing(twins)} spell the same numbers in different ways, and count as different "
            "classes. If they are not codes, write them one way."
        )


def absent_from_truth(ignore: Collection[Label], truth: Collection[Label]) -> frozenset[Label]:
    """The values of `ignore` that no row has, as a batch may well lack them. A near miss is refused."""
    absent = frozenset(ignore).difference(truth, [None])
    plain = {plain_spelling(label): label for label in absent}
    for label in truth if absent else ():
        if label not in ignore and plain_spelling(label) in plain:
            raise InputError(
                f"`ignore=` has {quoted(plain[plain_spelling(label)])}, and the truth has {quoted(label)}. "
                "Spell it as the truth does."
            )
    return absent


def unused_ignore(absent: Collection[Label] | None) -> Iterator[str]:
    if absent:
        yield f"The truth never has {listing(in_display_order(absent))}, so `ignore=` left no such row out."


def ignore_notes(counts: Counts, stated: Stated) -> tuple[list[str], list[str]]:
    """A warning on ignored values that only the predictions have, and a note on those that are nowhere."""
    if not stated.ignore:
        return [], []
    truth, predicted = (set(labels_in_use(column, "truth").values()) for column in counts.columns[:2])
    absent, warnings = absent_from_truth(stated.ignore, truth), []
    if only_predicted := in_display_order(absent & predicted):
        warnings.append(
            f"`ignore=` is for values of the truth, and only the predictions have {listing(only_predicted)}. "
            "They count as wrong. To leave their rows out, make them empty, or read the file with "
            f"`missing={as_argument(only_predicted)}`."
        )
    return warnings, list(unused_ignore(absent - predicted))


def _off_the_scale(table: CountTable) -> Iterator[str]:
    if table.off_scale:
        rows = table.weights.rows[table.cells.predicted >= table.cells.classes].sum()
        yield (
            "Outside the stated classes, and counted as wrong: "
            f"{counted(rows, 'prediction')} ({listing(table.off_scale, 3)})."
        )


def _only_predicted(table: CountTable) -> Iterator[str]:
    cells = table.cells
    never_true = np.bincount(cells.truth, minlength=len(table.names)) == 0
    never_true[cells.classes :] = False
    extra = never_true[cells.predicted]
    if extra.any() and not extra.all():
        labels = _named(table, cells.predicted[extra])
        yield (
            f"In {counted(table.weights.rows[extra].sum(), 'row')} the prediction is a value that the truth "
            f"never has: {listing(labels, 3)}. These count as wrong. "
            "Macro averages run over the classes in the truth."
        )


def _numbers_as_text(counts: Counts) -> Iterator[str]:
    values = [
        column.values[code]
        for column in counts.columns[:2]
        for code in np.bincount(column.codes).nonzero()[0].tolist()
    ]
    texts = [value for value in values if isinstance(value, str) and isinstance(as_label(value), int | float)]
    numbers = {as_label(value) for value in values if not isinstance(value, str)}
    if shared := sorted({str(text) for text in texts if as_label(text) in numbers}):
        yield f"The text {listing(shared, 4)} was matched with the number of the same value."
