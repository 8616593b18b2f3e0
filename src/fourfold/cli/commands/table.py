"""fourfold table"""

import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fourfold.cli.output import Output
from fourfold.cli.reading import Labels, Order, Positive, split_list
from fourfold.evaluation.confusion import Confusion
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
    prevalence: Annotated[
        float | None, Option(metavar="SHARE", help="Also show the metrics at this prevalence.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Show the working of each number.")] = False,
    output: Output,
) -> Document:
    """Judge a classifier or two raters from a table of counts."""
    if counts == "-":
        counts = sys.stdin.read()
    elif os.path.isfile(counts):
        counts = Path(counts).read_text(errors="replace")
    confusion = Confusion.from_counts(
        counts, labels=split_list(labels), order=split_list(order), rows=rows, positive=positive
    )
    about = ["The table was typed with the predictions in rows, and is shown transposed."] * (
        rows == "predicted"
    )
    return confusion_report(
        confusion,
        "Evaluation of a table of counts",
        about,
        prevalence=prevalence,
        explain=explain,
        confidence=output.confidence,
        method=output.method,
    )
