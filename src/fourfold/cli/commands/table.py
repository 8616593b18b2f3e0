"""fourfold table"""

import os
import re
from typing import Annotated

from typer import Argument, Option

from fourfold.cli.options import Encoding, Explain, Labels, Order, Positive, Prevalence, Sheet, split_list
from fourfold.cli.output import Output
from fourfold.evaluation.confusion import Confusion
from fourfold.inputs.count_tables import grid_of_cells
from fourfold.inputs.files.whole_table import read_cells
from fourfold.inputs.typed_tables import cells_in
from fourfold.reports.document import Document
from fourfold.reports.evaluation import confusion_report


def run(
    counts: Annotated[
        str,
        Argument(metavar="COUNTS", help='Rows of counts like "20 5; 3 72", a file, or - for standard input.'),
    ],
    *,
    labels: Labels = None,
    order: Order = None,
    rows: Annotated[
        str | None, Option(metavar="truth|predicted", help="What the rows are; precision and recall need it.")
    ] = None,
    positive: Positive = None,
    prevalence: Prevalence = None,
    explain: Explain = False,
    sheet: Sheet = None,
    encoding: Encoding = None,
    output: Output,
) -> Document:
    """Judge a classifier or two raters from a table of counts."""
    classes, scale = split_list(labels), split_list(order)
    cells = read_cells(counts, sheet, encoding) if _is_file(counts) else cells_in(counts)
    grid = grid_of_cells(cells, len(classes or scale or ()) or None)
    confusion = Confusion.from_counts(grid, labels=classes, order=scale, rows=rows, positive=positive)
    transposed = "The table was typed with the predictions in rows, and is shown transposed."
    document = confusion_report(
        confusion,
        "Evaluation of a table of counts",
        [transposed] if rows == "predicted" else [],
        prevalence=prevalence,
        explain=explain,
        confidence=output.confidence,
        method=output.method,
    )
    document.notes[:0] = grid.notes
    return document


def _is_file(counts: str) -> bool:
    """Typed counts have more than one row; anything else is meant as a file, even if there is none."""
    return not re.search(r"[;\n\[]|^[\d\s,]*$", counts) or os.path.exists(counts)
