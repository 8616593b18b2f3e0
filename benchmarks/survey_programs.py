"""The survey's jobs outside Python: whole commands, and requests to a running workbench."""

import json
import re
import tempfile
from contextlib import ExitStack
from functools import cache, partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import polars as pl

from benchmarks.data import WORDS, graded, sampling_weights, scored
from benchmarks.harness import run_command
from scripts.running_workbench import running_workbench

SCORED = "rows.csv --truth truth --score score"
MORE_OPTIONS = [
    *("--weight weight --strata A", "--by A --pool", "--by other:quartiles", "--slices A,B,C", "--folds A"),
    *("--zones 0.3,0.7", "--paper --out paper.docx", "--lower score", "--cutoffs cutoffs.json"),
]
COMMANDS = [
    "--version",
    "demo",
    "table 20,5;10,15",
    f"evaluate {SCORED}",
    *(f"evaluate {SCORED} {option}" for option in ("--weight weight", "--cluster patient", "--by A")),
    f"evaluate {SCORED} --prevalence 0.02",
    f"evaluate {SCORED} --out report.html",
    "evaluate rows.csv --truth A --predicted B",
    f"compare {SCORED} --score other",
    f"threshold {SCORED} --recall 0.8",
    "agree rows.csv --raters A,B,C",
    *(f"evaluate {SCORED} {option}" for option in MORE_OPTIONS),
    f"compare {SCORED} --score other --by A --cluster patient",
    f"compare {SCORED} --score other --slices A,B,C",
    f"threshold {SCORED} --rule-out 0.95 --rule-in 0.95",
    "evaluate rows.csv --truth stage --order 0,1,2,3 --score score",
    "prevalence rows.csv --truth labelled --predicted score",
    "agree rows.csv --raters A,B,C --by stage",
    "agree rows.csv --raters A,B --judge C",
    "agree rows.csv --raters A,B,C --consensus consensus.csv",
    "agree rows.csv --raters score,other",
    "agree rows.csv --long case,reader,A",
    "evaluate rows.csv --truth truth --predicted call --indeterminate unsure",
    "readers rows.csv --truth diagnosis --score score --reader reader --case case",
]
REQUESTS = ("form", "views", "rows", "report", "download")
# What the page is told the file holds, beyond one score.
OTHER_REPORTS = {
    "classes": {"truth": "A", "predicted": "B"},
    "cutoffs": {"truth": "truth", "score": "score", "recall": "0.8"},
    "models": {"truth": "truth", "score": ["score", "other"]},
    "raters": {"raters": ["A", "B", "C"]},
    "readers": {"truth": "diagnosis", "score": "score", "reader": "reader", "case": "case"},
    "prevalence": {"truth": "labelled", "predicted": "score"},
}


def write_rows(path, rows):
    (truth, score), rng = scored(rows), np.random.default_rng(1)
    columns = {
        "truth": truth,
        "score": score,
        "other": (score + rng.random(rows)) / 2,
        "weight": sampling_weights(rows),
        "patient": rng.integers(rows // 10, size=rows),
        "stage": 2 * truth + rng.integers(2, size=rows),
        "call": pl.Series(["0", "unsure", "1"]).gather(np.digitize(score, [0.4, 0.6])),
        "reader": np.arange(rows) % 10,
        "case": np.arange(rows) // 10,
        "diagnosis": truth[np.arange(rows) // 10],
        "labelled": pl.Series(np.where(rng.random(rows) < 0.1, truth, np.nan), nan_to_null=True),
        **{
            name: pl.Series(WORDS).gather(codes) for name, codes in zip("ABC", graded(rows, 3).T, strict=True)
        },
    }
    pl.DataFrame(columns).write_csv(path)
    run_command(f"threshold {SCORED} --recall 0.8 --out cutoffs.json".split(), path.parent)
    return path


def fetch(address, path, settings=None):
    parts, connection = urlsplit(address), HTTPConnection(urlsplit(address).netloc)
    body = settings and json.dumps(settings)
    connection.request("POST" if body else "GET", f"{parts.path.rpartition('/')[0]}/{path}", body)
    with connection.getresponse() as reply:
        text = reply.read().decode()
    assert reply.status == 200, text
    return text


def jobs(rows):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        file = cache(lambda: write_rows(Path(folder, "rows.csv"), rows))
        address = cache(lambda: running.enter_context(running_workbench(file())))

        def command(line):
            return partial(run_command, line.split(), file().parent)

        def given_file():
            return {"file": re.search(r'data-given="(\w+)"', fetch(address(), "data"))[1]}

        def report(holds):
            settings, rng = given_file() | OTHER_REPORTS[holds] | {"holds": holds}, np.random.default_rng(0)
            # Each is at a new confidence, so that none is remembered.
            return lambda: fetch(
                address(), "api/report", settings | {"confidence": str(rng.uniform(0.8, 0.99))}
            )

        def request(name):
            settings = given_file() | {"truth": "truth", "score": "score"}
            settings |= {"cell": "fp", "format": "html"}
            # Each request is at a new threshold, as when the line is dragged.
            rng = np.random.default_rng(0)
            return lambda: fetch(address(), f"api/{name}", settings | {"threshold": str(rng.random())})

        for line in COMMANDS:
            yield f"command: {line.replace(f' {SCORED}', '')}", partial(command, line)
        for name in REQUESTS:
            yield f"workbench: {name}", partial(request, name)
        for holds in OTHER_REPORTS:
            yield f"workbench: report of {holds}", partial(report, holds)
