"""A file that is read in pieces must give what it gives when read at once, message for message."""

import gzip
import io
import sys
import threading

import numpy as np
import polars as pl
import pytest

from fourfold.cli import progress
from fourfold.counting import engines
from fourfold.files import pieces, streams
from fourfold.jobs.progress import report_progress

ROWS = 400
LABELS = ["--truth", "truth", "--predicted", "call"]
SCORES = ["--truth", "truth", "--score", "score", "--positive", "ill"]


def table():
    rng = np.random.default_rng(1)
    ill = rng.random(ROWS) < 0.4
    score = 1 / (1 + np.exp(-rng.normal(ill * 2 - 1)))
    columns = {
        "truth": np.where(ill, "ill", "well"),
        "call": np.where(score > 0.5, "ill", "well"),
        "score": score,
        "site": rng.choice(["a", "b"], ROWS),
        "patient": rng.integers(50, size=ROWS),
        "n": rng.integers(4, size=ROWS),
        "w": rng.random(ROWS),
        "note": ["none"] * ROWS,
    }
    return pl.DataFrame(columns)


def csv_with(changes=(), ending="", above=""):
    header, *lines = table().write_csv().splitlines()
    for at, line in dict(changes).items():
        lines[at] = line
    return above + "\n".join([header, *lines, ending])


def in_pieces(patch):
    for name, size in {"ROWS_AT_ONCE": 10, "PIECE_ROWS": 70, "PIECE_BYTES": 4000}.items():
        patch.setattr(pieces, name, size)
    patch.setattr(engines, "_SPARE_CELLS", 10)


@pytest.fixture
def both(cli, monkeypatch):
    """Run a command both ways, check that the outcomes are the same, and return one."""

    def run(*arguments):
        at_once, streamed_files = cli(*arguments, "--format", "json"), []
        with monkeypatch.context() as patch:
            in_pieces(patch)
            count_file = streams.count_file
            patch.setattr(
                streams, "count_file", lambda *given: streamed_files.append(1) or count_file(*given)
            )
            streamed = cli(*arguments, "--format", "json")
        assert streamed_files
        assert (streamed.code, streamed.err) == (at_once.code, at_once.err)
        if not at_once.code:
            assert [streamed.json[key] for key in ("input", "notes")] == [
                at_once.json[key] for key in ("input", "notes")
            ]
            for mine, theirs in zip(streamed.json["estimates"], at_once.json["estimates"], strict=True):
                keys = "metric", "label", "group", "n", "value", "se"
                assert [mine[key] for key in keys] == pytest.approx([theirs[key] for key in keys])
        return streamed

    return run


@pytest.mark.parametrize(
    "options",
    [
        [*LABELS, "--by", "site", "--count", "n"],
        [*LABELS, "--weight", "w", "--cluster", "patient"],
        [*SCORES, "--by", "site"],
        [*SCORES, "--resolution", "0.01", "--weight", "w", "--threshold", "0.43217"],
    ],
    ids=" ".join,
)
def test_options(both, write, options):
    assert both("evaluate", write(csv_with()), *options).code == 0


def test_threshold(both, write):
    done = both("threshold", write(csv_with()), *SCORES, "--resolution", "0.01")
    assert done.json["cutoff"]["midpoint"] == done.json["cutoff"]["threshold"]
    assert done.json["input"]["auc_error_bound"] > 0


def test_formats(both, write, tmp_path):
    frame = table()
    frame.write_parquet(tmp_path / "all.parquet")
    frame.write_ndjson(tmp_path / "all.jsonl")
    for number, part in enumerate(frame.sort("truth").iter_slices(150)):
        part.write_parquet(tmp_path / f"part{number}.parquet")
    write(gzip.compress(csv_with().encode()), "all.csv.gz")
    write(csv_with(above="Results\n\n").replace("\n", "\r\n").encode("utf-16"), "wide.csv")
    write(csv_with().replace("\n", "\r"), "old.csv")
    write(csv_with().replace(",", ";").replace(".", ","), "german.csv")
    for name in (
        "all.parquet",
        "all.jsonl",
        "part*.parquet",
        "all.csv.gz",
        "wide.csv",
        "old.csv",
        "german.csv",
    ):
        assert both("evaluate", tmp_path / name, *SCORES).json["input"]["rows_used"] == ROWS


HEADER = "truth,call,score,site,patient,n,w,note"
READABLE = {
    "gaps": ({150: ",,,,,,,", 151: "", 250: "ill,,,a,1,1,1,x", 300: ",ill,0.5,a,1,1,1,x"}, ROWS - 4),
    "line breaks": (dict.fromkeys(range(20, 380), 'ill,ill,0.5,a,1,1,1,"one\ntwo ""2""\nthree"'), ROWS),
    "stray quote": ({250: 'ill,ill,0.5,a,1,1,1,5" wide', 350: 'ill,ill,0.5,a,1,1,1,6" wide'}, ROWS),
    "short row": ({250: "ill,ill,0.5"}, ROWS),
    "repeated header": ({250: HEADER}, ROWS - 1),
    "spaces": ({250: " ill , ill , 0.5 ,a,1,1,1,x"}, ROWS),
}


@pytest.mark.parametrize("options", [LABELS, SCORES], ids=["labels", "scores"])
@pytest.mark.parametrize("case", READABLE)
def test_untidy_rows(both, write, case, options):
    changes, used = READABLE[case]
    assert both("evaluate", write(csv_with(changes)), *options).json["input"]["rows_used"] == used


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ("ill,ill,high,a,1,1,1,x", SCORES, "'high' in row 302"),
        ("Ill,ill,0.5,a,1,1,1,x", LABELS, "'Ill' in row 302"),
        ("ill,NA,0.5,a,1,1,1,x", LABELS, "'NA' in row 302"),
        ("#REF!,ill,0.5,a,1,1,1,x", LABELS, "row 302"),
        ("ill,ill,0.5,a,1,1,-1,x", [*LABELS, "--weight", "w"], "row 302"),
        ("ill,ill,0.5,a,,1,1,x", [*LABELS, "--cluster", "patient"], "no value in row 302"),
        ("ill,ill,0.5,a,1,1,1,x,y,z", LABELS, "Row 302"),
        ('ill,ill,0.5,a,1,1,1,"open', LABELS, "Line 302"),
    ],
)
def test_faults_are_named_by_their_row_in_the_file(both, write, line, options, message):
    assert message in both("evaluate", write(csv_with({300: line})), *options).words


def test_faults_in_parquet(both, tmp_path):
    frame = table()
    frame.with_columns(frame["call"].scatter(300, "ILL")).write_parquet(path := tmp_path / "rows.parquet")
    assert "record 301" in both("evaluate", path, *LABELS).words


def test_a_totals_row(both, write):
    assert "looks like a totals row" in both("evaluate", write(csv_with(ending="Total,,200")), *SCORES).words


def test_merged_spellings_take_the_commonest(both, write):
    odd = {300: "ILL,ill,0.5,a,1,1,1,x", 301: "ILL,well,0.5,a,1,1,1,x", 302: "ILL,ILL,0.5,a,1,1,1,x"}
    done = both("evaluate", write(csv_with(odd)), *LABELS, "--case", "merge")
    assert done.json["input"]["labels"] == ["ill", "well"]


def test_too_many_scores(cli, write, monkeypatch):
    in_pieces(monkeypatch)
    monkeypatch.setattr(engines, "MAX_CELLS", 100)
    done = cli("evaluate", write(csv_with()), *SCORES)
    assert done.code == 2
    assert "more than 100 distinct scores" in done.words
    assert "--resolution 0.0001" in done.words


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.drawn = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "40%" in text:
            self.drawn.set()
        return super().write(text)


def test_progress_shows_only_on_a_terminal_and_after_a_while(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress.showing_progress("Working", since=progress.time.monotonic() + 3600):
        report_progress("Reading", 0.4)
    assert not terminal.getvalue()
    with progress.showing_progress("Working", since=progress.time.monotonic() - 5):
        report_progress("Reading", 0.4)
        assert terminal.drawn.wait(30)
    assert "Reading" in terminal.getvalue()
    monkeypatch.setattr(sys, "stderr", pipe := io.StringIO())
    with progress.showing_progress("Working", since=0):
        report_progress("Reading", 0.4)
    assert not pipe.getvalue()


@pytest.mark.parametrize(
    "options",
    [
        [
            "--score",
            "score",
            "--positive",
            "well",
            "--lower",
            "score",
            "--resolution",
            0.01,
            "--threshold",
            0.4,
        ],
        ["--score", "call", "--positive", "ill", "--score-order", "well,ill", "--threshold", "ill"],
        ["--score", "n", "--positive", "ill", "--logits"],
    ],
    ids=["lower", "grades", "logits"],
)
def test_the_scale_of_a_score_holds_piece_by_piece(both, write, options):
    assert both("evaluate", write(csv_with()), "--truth", "truth", *options).code == 0


def test_raters_and_ids_are_told_apart_from_pieces(cli, tmp_path, monkeypatch):
    rng = np.random.default_rng(2)
    grades = rng.choice(["mild", "severe"], (2000, 2))
    columns = {"image_id": [f"img{row}" for row in range(2000)], "ann": grades[:, 0], "bob": grades[:, 1]}
    pl.DataFrame(columns).write_csv(path := tmp_path / "grades.csv")
    at_once = cli("agree", path)
    in_pieces(monkeypatch)
    assert "Raters: 'ann', 'bob'. Ids: 'image_id'." in at_once.out
    assert cli("agree", path).out == at_once.out
