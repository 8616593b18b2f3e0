"""Count the labels of many images or sequences a few at a time, so that no step is as long as the whole."""

from collections.abc import Sequence

import numpy as np

from fourfold.blocks import BLOCK, blocks, in_parallel
from fourfold.counting.combinations import Counts, count_combinations, merge
from fourfold.counting.encoding import Coded, encode
from fourfold.formulas.arrays import Array
from fourfold.inputs.classes import MAX_CLASSES, too_many_classes

_CELLS_AT_ONCE = 4 * BLOCK


def count_by_image(columns: Sequence[Array], cells_each: int) -> tuple[list[Array], Array, Array]:
    """For each combination of labels that an image has: those labels, the image's number, and its cells."""

    def count(images: slice) -> Counts:
        cells = slice(images.start * cells_each, images.stop * cells_each)
        coded = [encode(column[cells], "A mask") for column in columns]
        if any(len(each.values) > MAX_CLASSES and not isinstance(each.values, range) for each in coded):
            raise too_many_classes("the arrays")
        numbers = range(images.start, images.stop)
        image = np.arange(len(numbers), dtype=np.min_scalar_type(len(numbers))).repeat(cells_each)
        return count_combinations([*coded, Coded(image, numbers)])

    parts = blocks(len(columns[0]) // cells_each, max(_CELLS_AT_ONCE // cells_each, 1))
    counts = merge(in_parallel(count, parts, least=2))
    *labels, images = (np.fromiter(each.values, object)[each.codes] for each in counts.columns)
    return labels, images.astype(np.intp), counts.weights.rows
