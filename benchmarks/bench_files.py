"""Reading a clean CSV file, with every check, against a bare polars.read_csv."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import fourfold as ff
from benchmarks.data import WORDS, labelled, scored
from benchmarks.harness import Case

ROWS = 10_000_000
BARE = "polars.read_csv"


def reading(name, path, frame, columns, numbers=()):
    frame.write_csv(path)
    return Case(
        f"Reading 10M rows of {name}",
        lambda: ff.read(path, columns, numbers=numbers).height,
        {BARE: lambda: pl.read_csv(path).height},
        {BARE: 1 / 1.5},
    )


def cases():
    truth, score = scored(ROWS)
    scores = pl.DataFrame({"truth": truth.astype(np.int8), "score": score})
    words = pl.Series(WORDS)
    first, second = labelled(ROWS)
    labels = pl.DataFrame({"truth": words.gather(first), "predicted": words.gather(second)})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        yield reading("truth and score", path, scores, "truth", "score")
        yield reading("truth and score, no column named", path, scores, None)
        yield reading("two columns of words", path, labels, ["truth", "predicted"])
        wide = labels.with_row_index("id").with_columns(score=scores["score"].round(4), site=first)
        yield reading("two columns out of five", path, wide, "truth", "score")
