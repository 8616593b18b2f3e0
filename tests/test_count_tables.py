"""Count tables as they are typed, printed and pasted."""

import io
import sys

import pandas as pd
import polars as pl
import pytest
from file_forms import Saved
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff
from fourfold.inputs.count_tables import grid_of_cells
from fourfold.inputs.typed_tables import cells_in

COUNTS = [[20, 5], [3, 72]]


@pytest.mark.parametrize(
    "text",
    [
        "20 5; 3 72",
        "20,5;3,72",
        "20, 5; 3, 72;",
        "20 5;\n3 72",
        "20;5\r\n3;72\r\n",
        "\n20\t5\n\n3\t72\n",
        "[[20, 5], [3, 72]]",
        "array([[20,  5],\n       [ 3, 72]])",
        "[[20.  5.]\n [ 3. 72.]]",
        "[20 5; 3 72]",
        "20,0;5,0\n3,0;72,0",
        "\u06f2\u06f0 \u06f5; \u06f3 \u06f7\u06f2",
        "20 5 25; 3 72 75",
        "20 5; 3 72; 23 77",
        ",0,1\n0,20,5\n1,3,72",
        "truth,1,0\n0,5,20\n1,72,3",
        "0 1; 0 20 5; 1 3 72",
        "     pred\ntruth  0  1\n    0 20  5\n    1  3 72",
        "pred    0   1  All\ntruth\n0      20   5   25\n1       3  72   75\nAll    23  77  100",
        "\t0\t1\tTotal\n0\t20\t5\t25\n1\t3\t72\t75\nTotal\t23\t77\t100",
    ],
)
def test_numbered_classes(text):
    confusion = ff.Confusion.from_counts(text, rows="truth")
    assert (confusion.to_numpy().tolist(), list(confusion.labels)) == (COUNTS, [0, 1])


@pytest.mark.parametrize(
    "text",
    [
        "cat dog; 20 5; 3 72",
        "cat 20 5; dog 3 72",
        "cat dog; cat 20 5; dog 3 72",
        "dog cat; cat 5 20; dog 72 3",
        "Cat Dog; cat 20 5; dog 3 72",
        "cat dog Total; 20 5 25; 3 72 75; 23 77 100",
        "cat 20 5 25; dog 3 72 75; Total 23 77 100",
        "Table 2. Agreement of 100 cases\n\n,cat,dog,\ncat,20,5,\ndog,3,72,\n,,,\n",
        "sep=;\ntruth;cat;dog;Summe\ncat;20;5;25\ndog;3;72;75\nSumme;23;77;100",
        "| | cat | dog |\n|---|--:|--:|\n| cat | 20 | 5 |\n| dog | 3 | 72 |",
        " & cat & dog \\\\ \\hline\ncat & 20 & 5 \\\\\ndog & 3 & 72 \\\\",
        "      pred\ntruth  cat dog Sum\n  cat   20   5  25\n  dog    3  72  75\n  Sum   23  77 100",
        "pred   cat  dog\ntruth\ncat     20    5\ndog      3   72",
        "\t\tPredicted\t\n\t\tcat\tdog\nActual\tcat\t20\t5\n\tdog\t3\t72",
        "            Predicted dog   Predicted cat\nActual cat   5   20\nActual dog   72   3",
    ],
)
def test_named_classes(text):
    confusion = ff.Confusion.from_counts(text, rows="truth")
    assert (confusion.to_numpy().tolist(), list(confusion.labels)) == (COUNTS, ["cat", "dog"])


@pytest.mark.parametrize("text", ["1,200 35; 7 2,500", "1.200;35\n7;2.500", "1 200\t35\n7\t2 500"])
def test_thousands(text):
    assert ff.Confusion.from_counts(text).to_numpy().tolist() == [[1200, 35], [7, 2500]]


def test_frames_with_margins():
    truth, predicted = pd.Series(["b", "b", "a", "c"]), pd.Series(["b", "a", "a", "a"])
    expected = [[1, 0, 0], [1, 1, 0], [1, 0, 0]]
    table = pd.crosstab(truth, predicted, margins=True)
    assert ff.Confusion.from_counts(table, rows="truth").to_numpy().tolist() == expected
    table = pl.DataFrame({"truth": ["a", "b", "c"], "b": [0, 1, 0], "a": [1, 1, 1]})
    assert ff.Confusion.from_counts(table, rows="truth").to_numpy().tolist() == expected


def test_totals_with_no_name(cli):
    text = "20 5 25; 3 72 75; 23 77 100"
    done = cli("table", text, "--format", "json")
    assert done.json["input"]["rows_used"] == 100
    assert "taken as totals" in done.json["notes"][0]
    assert cli("table", text, "--labels", "a,b,c", "--format", "json").json["input"]["rows_used"] == 400
    with pytest.warns(ff.DataWarning, match="taken as totals"):
        assert ff.Confusion.from_counts(text).n == 100
    assert ff.Confusion.from_counts([[1, 1, 2], [1, 1, 2], [2, 2, 4]]).n == 16


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("a b Total; a 20 5 26; b 3 72 75", "row 1 is given as 26, but its counts add up to 25"),
        ("a b; a 20 5; b 3 72; Total 23 78", "column 2 is given as 78"),
        ("x y; a 20 5; b 3 72", "The rows are 'a', 'b' and the columns 'x', 'y'"),
        ("a a; a 20 5; b 3 72", "Name each class once"),
        ("20 5; 3 7x", "'7x' in column 2"),
        ("2O 5; 3 72", "Error"),
        ("20 5 1; x 72 3; 4 5 6", "'x' in column 1"),
        ("20,\n3,72", "no value in column 2"),
        ("20 -5; 3 72", "whole number"),
        ("0.2 0.1; 0.1 0.6", "whole number"),
        ("20 5 3 72", "must be square"),
        ("counts.csv", "No such file"),
    ],
)
def test_faults(text, part, cli):
    done = cli("table", text)
    assert (done.code, done.out) == (2, "")
    assert part in done.words


def test_sides_named_differently_pair_by_position_when_the_classes_are_listed(cli):
    text = ",ill,well\npositive,20,5\nnegative,3,72"
    done = cli("table", text, "--labels", "yes,no", "--rows", "predicted", "--format", "json")
    assert done.estimate("recall")["value"] == 20 / 23


@pytest.mark.parametrize("form", ["csv", "xlsx", "ods", "stdin"])
def test_files(form, cli, write, monkeypatch):
    rows = [["", "bénin", "5", "20", "25"], ["", "malin", "72", "3", "75"], ["", "Total", "77", "23", "100"]]
    file = Saved(["", "", "malin", "bénin", "Total"], rows, (["Table 2"], []), ";", "\r\n", "utf-16")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(file.csv())))
    source = "-" if form == "stdin" else write(getattr(file, form)())
    done = cli("table", source, "--rows", "truth", "--positive", "bénin", "--format", "json")
    assert (done.json["input"]["rows_used"], done.estimate("recall")["value"]) == (100, 0.8)


@given(
    st.lists(st.lists(st.integers(1, 150), min_size=3, max_size=3), min_size=3, max_size=3),
    st.sampled_from([["a", "b", "c"], ["1", "2", "3"], ["F2", "F3", "F4"]]),
    st.permutations(range(3)),
    st.sampled_from([" ", ",", "\t", ";", " | "]),
    st.sampled_from(["", "truth"]),
    st.booleans(),
)
def test_a_random_table_reads_back(counts, names, order, separator, corner, totals):
    rows = [[name, *(row[at] for at in order), sum(row)] for name, row in zip(names, counts, strict=True)]
    rows.append(["Total", *map(sum, list(zip(*rows, strict=True))[1:])])
    rows.insert(0, [corner, *(names[at] for at in order), "Total"])
    rows = rows if totals else [row[:-1] for row in rows[:-1]]
    text = "\n".join(separator.join(map(str, row)) for row in rows)
    assert ff.Confusion.from_counts(text, rows="truth").to_numpy().tolist() == counts


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*'01ab,;|[]"-.&  \n\t', "20", "Total"]), max_size=25))
def test_any_text_gives_a_table_or_an_input_error(pieces):

    try:
        counts = grid_of_cells(cells_in("".join(pieces))).counts
    except ff.InputError:
        return
    assert counts.shape[0] == counts.shape[1]
