"""fourfold evaluate"""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from fourfold.cli.output import Output
from fourfold.cli.reading import File, Labels, Order, Positive, Reading, split_list
from fourfold.errors import InputError
from fourfold.evaluation.confusion import Confusion
from fourfold.evaluation.scores import Scores
from fourfold.reports.document import Document
from fourfold.reports.evaluation import confusion_report, scores_report


def run(
    file: File,
    *,
    truth: Annotated[str, Option(metavar="COL", help="The column with the true classes.")],
    predicted: Annotated[
        str | None, Option(metavar="COL", help="The column with the predicted classes.")
    ] = None,
    score: Annotated[
        str | None, Option(metavar="COL", help="The column with scores; higher means positive.")
    ] = None,
    positive: Positive = None,
    threshold: Annotated[
        float | None, Option(help="Positive when score >= this. Scores within [0, 1] are cut at 0.5.")
    ] = None,
    prevalence: Annotated[
        float | None, Option(metavar="SHARE", help="Also show the metrics at this prevalence.")
    ] = None,
    labels: Labels = None,
    order: Order = None,
    cluster: Annotated[
        str | None,
        Option(metavar="COL", help="Rows with the same value, such as one patient's, belong together."),
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Show the working of each number.")] = False,
    reading: Reading,
    output: Output,
) -> Document:
    """Judge a classifier from a file of its predictions or scores."""
    if (predicted is None) == (score is None):
        raise InputError("Give either --predicted COL, for classes, or --score COL, for scores.")
    if score is None and threshold is not None:
        raise InputError("--threshold cuts scores, so it needs --score COL in place of --predicted.")
    if score is not None and order is not None:
        raise InputError("--order is for predicted classes, so it needs --predicted COL in place of --score.")
    frame = reading.read(file, [truth, predicted, cluster], numbers=[score])
    rows = {
        "data": frame,
        "labels": split_list(labels),
        "positive": positive,
        "cluster": cluster,
        **reading.arguments(),
    }
    shown: dict[str, Any] = {
        "prevalence": prevalence,
        "explain": explain,
        "confidence": output.confidence,
        "method": output.method,
    }
    title = f"Evaluation of {'standard input' if file == '-' else Path(file).name}"
    judged = f"Prediction: {predicted}" if score is None else f"Score: {score}"
    about = [f"Truth: {truth}. {judged}.", *reading.described()]
    if cluster:
        about.append(f"Intervals allow for the clusters in column {cluster!r}.")
    if score is not None:
        return scores_report(Scores(truth, score, **rows), title, about, threshold=threshold, **shown)
    confusion = Confusion(truth, predicted, order=split_list(order), **rows)
    if not confusion.n:
        raise InputError(f"There are no rows to judge. {confusion.audit}")
    return confusion_report(confusion, title, about, **shown)
