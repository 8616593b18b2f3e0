"""Whole processes: `fourfold evaluate` against a pandas and scikit-learn script that gives no intervals."""

import compileall
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import polars as pl

import fourfold as ff
from benchmarks.data import scored
from benchmarks.harness import Case

PEER = "pandas + scikit-learn"
SCRIPT = """
import sys
import pandas as pd
from sklearn import metrics

rows = pd.read_csv(sys.argv[1])
predicted = (rows.score >= 0.5).astype(int)
print(f"AUC {metrics.roc_auc_score(rows.truth, rows.score):.4f}")
print(f"Average precision {metrics.average_precision_score(rows.truth, rows.score):.4f}")
print(f"Cohen's kappa {metrics.cohen_kappa_score(rows.truth, predicted):.4f}")
print(metrics.classification_report(rows.truth, predicted))
"""


def printed_figures(*arguments):
    text = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout
    return [
        float(each) for each in re.findall(r"^(?:AUC|Average precision|Cohen's kappa) +(\S+)", text, re.M)
    ]


def race(name, path, rows, target):
    pl.DataFrame(scored(rows), schema=["truth", "score"]).write_csv(path)
    return Case(
        f"Whole process, evaluate on a CSV of {name} rows",
        lambda: printed_figures("-m", "fourfold", "evaluate", path, "--truth", "truth", "--score", "score"),
        {PEER: lambda: printed_figures("-c", SCRIPT, path)},
        {PEER: target},
    )


def cases():
    # pip compiles what it installs, as it did the peers, but not an editable checkout.
    compileall.compile_dir(Path(ff.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        yield race("1,000", Path(folder, "rows.csv"), 1000, 2)
        yield race("10M", Path(folder, "rows.csv"), 10_000_000, 8)
