"""fourfold demo"""

from typing import Annotated, Any

from typer import Argument, Option

from fourfold import examples
from fourfold.cli.output import Output
from fourfold.errors import InputError, listing
from fourfold.evaluation.scores import Scores
from fourfold.reports.document import Document
from fourfold.reports.evaluation import confusion_report, scores_report


def run(
    example: Annotated[
        str, Argument(metavar="[EXAMPLE]", help=f"One of {', '.join(examples.EXAMPLES)}.")
    ] = "breast-cancer",
    *,
    explain: Annotated[bool, Option("--explain", help="Show the working of each number.")] = False,
    output: Output,
) -> Document:
    """Evaluate embedded data: a breast cancer classifier, or a worked example."""
    if example not in examples.EXAMPLES:
        raise InputError(f"There is no example {example!r}. Choose one of {listing(examples.EXAMPLES)}.")
    title, about, build = examples.EXAMPLES[example]
    judged = build()
    shown: dict[str, Any] = {"explain": explain, "confidence": output.confidence, "method": output.method}
    if isinstance(judged, Scores):
        document = scores_report(judged, title, [about], **shown)
    else:
        document = confusion_report(judged, title, [about], **shown)
    # The demo takes none of the options that these notes point to.
    document.notes = [
        ". ".join(part for part in note.split(". ") if "`" not in part).rstrip(".") + "."
        for note in document.notes
    ]
    document.notes.append("On your own file: fourfold evaluate FILE --truth COL --score COL")
    return document
