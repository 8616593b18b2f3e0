"""The options that several commands take, each declared once."""

import csv
from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Option

File = Annotated[
    str,
    Argument(
        metavar="FILE", help="CSV, Excel, ODS, Parquet or JSON; a quoted glob; or - for standard input."
    ),
]
Labels = Annotated[str | None, Option(metavar="A,B,C", help="The classes.")]
Order = Annotated[
    str | None, Option(metavar="A,B,C", help="The classes of an ordered scale; adds the weighted statistics.")
]
Positive = Annotated[str | None, Option(metavar="LABEL", help="The positive class.")]
Resolution = Annotated[
    float | None,
    Option(metavar="WIDTH", help="Count scores in bins of this relative width, like 0.0001, for huge files."),
]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook, by name or number.")]
Cluster = Annotated[
    str | None,
    Option(metavar="COL", help="Rows with the same value, such as one patient's, belong together."),
]
Explain = Annotated[bool, Option("--explain", help="Show the working of each number.")]
Prevalence = Annotated[
    float | None, Option(metavar="SHARE", help="Also show the metrics at this prevalence.")
]
Split = Annotated[
    str | None, Option(metavar="TEXT", help="A truth cell lists several labels, with this between them.")
]
TruthFile = Annotated[str | None, Option(metavar="FILE", help="Take the truth from this file.")]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="The encoding of a text file, such as cp1252, if it is misread."),
]


def split_list(text: str | None) -> list[str] | None:
    """A,B,C. A name with a comma in it goes in double quotes."""
    if text is None:
        return None
    return [name.strip() for name in next(csv.reader([text.replace("\n", " ")], skipinitialspace=True))]


def split_lists(texts: Sequence[str] | None) -> list[str] | None:
    return None if texts is None else [name for text in texts for name in split_list(text) or []]
