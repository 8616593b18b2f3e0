"""Notes on ratings that look like accidents of typing or export."""

from collections.abc import Iterator

import numpy as np

from fourfold.errors import listing, quoted
from fourfold.evaluation.agreement.panel import Panel
from fourfold.evaluation.label_notes import case_twins, odd_spellings
from fourfold.formulas.arrays import Array

_GLANCE = 4096


def coding_warnings(panel: Panel) -> Iterator[str]:
    """What can be told at little cost, and deserves a warning even if no summary is read."""
    yield from odd_spellings(panel.classes)
    if twins := case_twins(panel.sheet.raters):
        yield (
            f"The raters {listing(twins)} differ only in letter case or spaces, "
            "and count as different people."
        )
    if panel.classes.values is None:
        yield from _coded_apart(panel)


def coding_notes(panel: Panel) -> Iterator[str]:
    yield from coding_warnings(panel)
    if panel.classes.values is not None:
        yield from _coded_apart(panel)


def _coded_apart(panel: Panel) -> Iterator[str]:
    sheet, labels = panel.sheet, panel.classes.labels
    if sheet.rater is None or len(sheet.raters) < 2 or panel.classes.stated or panel.measured:
        return
    # The first ratings mostly clear every rater.
    for entries in (slice(_GLANCE), slice(None)):
        raters, classes = _used_alone(sheet.rater[entries], sheet.rating.codes[entries], len(labels))
        if not len(raters):
            return
    own = [labels[number] for number in classes[raters == raters[-1]]]
    yield (
        f"Rater {quoted(sheet.raters[raters[-1]])} uses {listing(own, 4)}, and shares no label with any "
        "other. Check that all are coded the same way."
    )


def _used_alone(rater: Array, rating: Array, size: int) -> tuple[Array, Array]:
    """The raters who use several classes, all of them to themselves, each paired with those classes."""
    pairs = rater.astype(np.intp) * size + rating
    raters, classes = np.divmod(
        np.bincount(pairs).nonzero()[0] if pairs.max() < _GLANCE else np.unique(pairs), size
    )
    shared = np.bincount(classes)[classes] > 1
    apart = (np.bincount(raters, shared) == 0) & (np.bincount(raters) > 1)
    return raters[apart[raters]], classes[apart[raters]]
