"""Notes on labels that look like accidents of typing or export."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from fourfold.counting.combinations import Counts
from fourfold.errors import counted, listing
from fourfold.evaluation.count_table import CountTable
from fourfold.inputs.classes import Classes
from fourfold.inputs.labels import Label, as_label, numeric_value

_GAPS_AS_TEXT = ("nan", "<NA>", "NaT")


def label_warnings(table: CountTable) -> list[str]:
    """What is so likely a mistake that it deserves a warning even if no summary is read."""
    cells = table.cells
    plain_numbers = not table.strays and table.classes.values is not None
    if plain_numbers and (cells.classes <= 2 or np.count_nonzero(cells.truth == cells.predicted)):
        return []
    return [*_no_shared_label(table), *odd_spellings(table.classes), *_off_the_scale(table)]


def label_notes(table: CountTable, counts: Counts) -> list[str]:
    return [*label_warnings(table), *_only_predicted(table), *_numbers_as_text(counts)]


def _named(table: CountTable, numbers: np.ndarray) -> list[Label]:
    names = table.names
    return [names[number] for number in np.unique(numbers)]


def _no_shared_label(table: CountTable) -> Iterator[str]:
    cells = table.cells
    if (
        len(cells.truth) > 1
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
    if gaps := [text for text in _GAPS_AS_TEXT if text in classes.numbers]:
        yield (
            f"The text {listing(gaps)} counts as a class. It is how a missing value looks once turned into "
            "text; if that is what happened, pass the original column."
        )
    if twins := case_twins(classes.labels):
        yield (
            f"The labels {listing(twins)} differ only in letter case or spaces, "
            "and count as different classes."
        )
    if twins := _alike(
        classes.labels, lambda label: label if isinstance(label, int) else numeric_value(label)
    ):
        yield (
            f"The labels {listing(twins)} spell the same numbers in different ways, and count as different "
            "classes. If they are not codes, write them one way."
        )


def case_twins(names: Iterable[Label]) -> list[Label]:
    return _alike(names, lambda name: name.strip().casefold() if isinstance(name, str) else None)


def _alike(labels: Iterable[Label], meaning: Callable[[Label], Label]) -> list[Label]:
    """Those that share a meaning, other than None, with another."""
    spellings = defaultdict(list)
    for label in labels:
        spellings[meaning(label)].append(label)
    spellings.pop(None, None)
    return [label for labels in spellings.values() if len(labels) > 1 for label in labels]


def _off_the_scale(table: CountTable) -> Iterator[str]:
    if table.strays:
        rows = table.weights.rows[table.cells.predicted >= table.cells.classes].sum()
        yield (
            "Outside the stated classes, and counted as wrong: "
            f"{counted(rows, 'prediction')} ({listing(table.strays, 3)})."
        )


def _only_predicted(table: CountTable) -> Iterator[str]:
    cells = table.cells
    extra = ~np.isin(cells.predicted, cells.truth) & (cells.predicted < cells.classes)
    if extra.any() and not extra.all():
        labels = _named(table, cells.predicted[extra])
        yield (
            f"In {counted(table.weights.rows[extra].sum(), 'row')} the prediction is a value that the truth "
            f"never has: {listing(labels, 3)}. These count as wrong. "
            "Macro averages run over the classes in the truth."
        )


def _numbers_as_text(counts: Counts) -> Iterator[str]:
    values = [column.values[code] for column in counts.columns[:2] for code in np.unique(column.codes)]
    texts = [value for value in values if isinstance(value, str) and isinstance(as_label(value), int | float)]
    numbers = {as_label(value) for value in values if not isinstance(value, str)}
    if shared := sorted({str(text) for text in texts if as_label(text) in numbers}):
        yield f"The text {listing(shared, 4)} was matched with the number of the same value."
