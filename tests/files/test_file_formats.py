"""What statistics packages, labelling tools, surveys and spreadsheets save."""

import datetime as dt
import gzip
import io
import json
import pickle
import sys
import uuid
from importlib import import_module
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
import xlsxwriter
from file_forms import Saved, edited, fill_sheet, saved
from sklearn import metrics

import fourfold as ff

DATA = Path(__file__).parents[1] / "data" / "files"
ZSTD = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
GRADES = {1: "none", 2: "mild", 3: "severe"}
ANN, BOB = [1, 2, 3, 2, 1, 3, 2], [1, 3, 3, 2, 2, 3, 1]


@pytest.fixture
def run(cli):
    return lambda *arguments: cli(*arguments, "--format", "json")


def assert_refused(done, *parts):
    assert (done.code, done.out) == (2, "")
    for part in parts:
        assert part in done.words


@pytest.mark.parametrize(
    ("name", "options", "kappa", "items"),
    [
        ("raters.sav", [], 1 / 2, 4),
        ("raters.dta", [], 1 / 2, 4),
        ("raters.npy", [], 1 / 2, 4),
        ("label_studio.json", [], 2 / 3, 6),
        ("mturk.csv", ["--raters", "ann,bob"], 2 / 3, 6),
        ("mturk_silent.csv", [], 2 / 3, 6),
        ("qualtrics.csv", ["--raters", "Q1,Q2"], 1, 10),
        ("qualtrics.csv", [], 1, 10),
    ],
)
def test_exports_of_ratings(name, options, kappa, items, run):
    """Each kappa is worked out by hand from the file's few rows."""
    found = run("agree", DATA / name, *options).estimate("kappa")
    assert (found["value"], found["n"]) == (pytest.approx(kappa), items)


def test_separators_inside_cells():
    assert ff.read(DATA / "mturk_silent.csv").shape == ff.read(DATA / "mturk.csv").shape == (6, 5)
    both = b"id,tags (a;b),y\n1,x;y,0\n2,y;z,1\n"
    with pytest.raises(ff.InputError, match="sep=; or sep=,"):
        ff.read(both)
    assert ff.read(b"sep=,\n" + both).columns == ["id", "tags (a;b)", "y"]
    assert ff.read(b"size, cm;weight, kg\n1,5;2,5\n2,5;3,5\n").rows() == [(1.5, 2.5), (2.5, 3.5)]


def test_mturk_names_two_columns_that_its_rows_lack(run, write):
    lines = ['"HITId","RequesterAnnotation","WorkerId","Input.text","Answer.label","Approve","Reject"']
    for worker, grades in (("A1", ANN), ("B2", BOB)):
        lines += [
            f'"H{at}","BatchId:7;OriginalHitTemplateId:9;","{worker}","a;\nb","{grade}"'
            for at, grade in enumerate(grades)
        ]
    done = run("agree", write("\n".join(lines)), "--long", "HITId,WorkerId,Answer.label")
    assert done.estimate("kappa")["value"] == pytest.approx(metrics.cohen_kappa_score(ANN, BOB))


def test_redcap_repeats_a_heading_for_each_form(run, write):
    rows = [
        [str(at), GRADES[a], "Complete", GRADES[b], "Unverified"]
        for at, (a, b) in enumerate(zip(ANN, BOB, strict=True))
    ]
    file = Saved(["Record ID", "Grade, A", "Complete?", "Grade, B", "Complete?"], rows, encoding="utf-8-sig")
    assert ff.read(file.csv()).columns[2::2] == ["Complete? (column 3)", "Complete? (column 5)"]
    done = run("evaluate", write(file.csv()), "--truth", "Grade, A", "--predicted", "Grade, B")
    assert done.estimate("accuracy")["value"] == pytest.approx(4 / 7)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_rows_that_repeat_the_questions(kind):
    rows = [[f"R{at}", "yes", "no"] for at in range(5)]

    def read(header, under):
        return ff.read(getattr(Saved(header, [under, *rows]), kind)(), header[1:])

    assert read(["ResponseId", "Q1", "Q2"], ["Response ID", "Is it\nill?", "And now?"]).height == 5
    with pytest.raises(ff.InputError, match=r"Row 2 .* second header"):
        read(["id", "Q1", "Q2"], ["Number", "First reading", "Second reading"])


def label_studio(questions):
    def annotation(who, at):
        results = [
            {"from_name": name, "type": "choices", "value": {"choices": [GRADES[given[who][at]]]}}
            for name, given in questions.items()
        ]
        return {"completed_by": {"id": who, "email": f"{who}@example.org"}, "result": results}

    skipped = {"completed_by": 9, "was_cancelled": True, "result": []}
    tasks = [
        {"id": at, "data": {"guess": "mild"}, "annotations": [annotation(0, at), annotation(1, at), skipped]}
        for at in range(len(ANN))
    ]
    return json.dumps(tasks)


def test_label_studio(run, write):
    expected = pytest.approx(metrics.cohen_kappa_score(ANN, BOB))
    one = write(label_studio({"grade": (ANN, BOB)}), "one.json")
    assert ff.read(one).columns == ["id", "annotator 0@example.org", "annotator 1@example.org"]
    assert ff.read(one, "data.guess").height == 7
    two = write(label_studio({"grade": (ANN, BOB), "other": (ANN, ANN)}), "two.json")
    assert_refused(run("agree", two), "--long")
    for file in (one, two):
        assert run("agree", file, "--long", "id,annotator,grade").estimate("kappa")["value"] == expected
    cells = (
        b'id,stars,topics\n1,"[{""rating"": 3}]","{""choices"": [""a"", ""b""]}"\n2,"[{""rating"":5}]",a\n'
    )
    assert ff.read(cells, ["stars", "topics"]).rows() == [("3", '["a", "b"]'), ("5", "a")]


def statistical(tmp_path, kind, columns, **options):
    path = tmp_path / f"study.{kind}"
    getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(columns), path, **options)
    return path


def test_spss_value_labels_and_missing_codes(run, tmp_path):
    path = statistical(
        tmp_path,
        "sav",
        {
            "ann": [*ANN, 9],
            "bob": [*BOB, 1],
            "ill": [0, 0, 1, 1, 0, 1, 0, 1],
            "ends": [1, 2, 3, 4, 5, 1, 2, 3],
        },
        variable_value_labels={
            "ann": GRADES | {9: "unread"},
            "ill": {0: "no", 1: "yes"},
            "ends": {1: "low", 5: "high"},
        },
        missing_ranges={"ann": [9]},
    )
    frame = ff.read(path)
    assert frame["ann"].dtype == pl.Enum(GRADES.values())
    assert (frame["ann"][-1], frame["ends"][1]) == (None, 2)
    done = run("evaluate", path, "--truth", "ann", "--predicted", "bob")
    assert done.json["input"]["labels"] == ["none", "mild", "severe"]
    assert done.estimate("kappa", variant="linear")["value"] == pytest.approx(
        metrics.cohen_kappa_score(ANN, BOB, weights="linear")
    )
    done = run("evaluate", path, "--truth", "ill", "--score", "ann")
    assert done.estimate("auc")["value"] == pytest.approx(metrics.roc_auc_score([0, 0, 1, 1, 0, 1, 0], ANN))


@pytest.mark.parametrize("kind", ["sav", "dta"])
@pytest.mark.parametrize(
    ("labels", "accuracy"), [({1: "no", 2: "yes"}, 1 / 4), ({1: "found", 2: "clear"}, 3 / 4), ({}, 3 / 4)]
)
def test_columns_that_are_labelled_differently(kind, labels, accuracy, run, tmp_path):
    named = {"y": {1: "yes", 2: "no"}, "p": labels}
    path = statistical(tmp_path, kind, {"y": [1, 1, 2, 2], "p": [1, 1, 2, 1]}, variable_value_labels=named)
    assert run("evaluate", path, "--truth", "y", "--predicted", "p").estimate("accuracy")["value"] == accuracy


def test_stata_letters_and_sas(tmp_path):
    columns = {"y": [1, 2, "a"]}
    path = statistical(
        tmp_path,
        "dta",
        columns,
        missing_user_values={"y": ["a"]},
        variable_value_labels={"y": {1: "no", 2: "yes", "a": "refused"}},
    )
    assert ff.read(path)["y"].to_list() == ["no", "yes", None]
    assert ff.read(statistical(tmp_path, "xport", {"y": [1, None], "p": ["a", "b"]})).rows() == [
        (1, "a"),
        (None, "b"),
    ]


@pytest.mark.skipif(not hasattr(pyreadstat, "write_sas7bdat"), reason="This pyreadstat cannot write one.")
def test_a_sas_data_set(run, tmp_path):
    columns = {"ill": ["no", "no", "yes", "yes", "yes"], "risk": [0.1, 0.6, 0.4, 0.9, None]}
    path = statistical(tmp_path, "sas7bdat", columns)
    assert ff.read(path).to_dict(as_series=False) == columns
    assert run("evaluate", path, "--truth", "ill", "--score", "risk").estimate("auc")["value"] == 0.75
    with pytest.raises(ff.InputError, match="Save it again"):
        ff.read(path.read_bytes()[:2000])


def npy(array):
    np.save(out := io.BytesIO(), array)
    return out.getvalue()


def test_feather_zstd_and_numpy(run, write):
    frame = pl.DataFrame({"1": [1, 2], "2": [3, 4]})
    files = [frame.write_ipc(None, compression="zstd").getvalue(), frame.write_ipc_stream(None).getvalue()]
    files += [ZSTD.compress(frame.write_csv().encode()), npy(frame.to_numpy().astype(">f2"))]
    for content in files:
        assert ff.read(content).rows() == frame.rows()
    assert ff.read(npy(np.array([(1, b"a")], [("y", "i4"), ("p", "S1")]))).rows() == [(1, "a")]
    assert run("table", write(npy([[20, 5], [3, 72]]))).json["input"]["rows_used"] == 100


@pytest.mark.parametrize("command", ["agree", "table"])
@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF", "a picture"),
        (b"%PDF-1.7\n%\xe2\xe3\n", "a PDF"),
        (gzip.compress(b"X\n\0\0\0\3\0\4\3\1"), "an R data file"),
        (pickle.dumps({"y": [1]}), "a Python pickle"),
        (npy(np.array([{}])), "Python objects"),
        (npy(np.zeros((2, 2, 2))), "the shape (2, 2, 2)"),
        (bytes(range(256)) * 4, "is not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named_as_such(command, content, name, run, write):
    done = run(command, write(content))
    assert_refused(done, name)
    assert "encoding" not in done.words


def test_parquet_times_and_ids(run, tmp_path):
    ids = [uuid.UUID(int=2**127 + at) for at in range(2)]
    columns = {
        "y": [1, 0],
        "local": pa.array(
            [dt.datetime(2024, 1, 1, 18, 30), dt.datetime(2024, 1, 2)], pa.timestamp("us", "+05:30")
        ),
        "day": [dt.datetime(2024, 1, 1), dt.datetime(2024, 1, 2)],
        "id": pa.array([each.bytes for each in ids], pa.uuid()),
        "wait": [dt.timedelta(days=1), dt.timedelta(hours=3)],
    }
    pq.write_table(pa.table(columns), path := tmp_path / "rows.parquet")
    assert ff.read(path, "y", keys=["local", "day", "id", "wait"]).rows() == [
        (1, "2024-01-02", "2024-01-01", str(ids[0]), "1d"),
        (0, "2024-01-02 05:30:00", "2024-01-02", str(ids[1]), "3h"),
    ]
    assert run("evaluate", path, "--truth", "y", "--predicted", "y", "--by", "day").code == 0


def test_json_as_a_csv_file_would_have_it():
    lines = b'{"y": 250.10, "id": 123456789012345678901}\n{"y": 250.1, "id": 123456789012345678902}\n'
    assert ff.read(lines).rows() == [("250.10", "123456789012345678901"), ("250.1", "123456789012345678902")]
    for text in (b"# run 7\n" + lines, b"```jsonl\n" + lines + b"```\n", lines + b"// end\n"):
        assert ff.read(text).rows() == ff.read(lines).rows()
    with pytest.raises(ff.InputError, match=r"line 1, .* 'Here are the grades:'"):
        ff.read(b"Here are the grades:\n```json\n" + lines + b"```\n")
    assert ff.read(b"x^2,y\n1,2\n").rows() == [(1, 2)]


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_which_side_of_pandas_json_has_the_columns(orient):
    wide = pd.DataFrame({"a": [1, 2], "b": [3, 4], "c": [5, 6]})
    assert ff.read(wide.to_json(orient=orient).encode()).rows() == [(1, 3, 5), (2, 4, 6)]
    named = wide.set_axis(["x", "y"])
    assert ff.read(named.to_json(orient=orient).encode(), numbers="a")["a"].to_list() == [1, 2]
    assert ff.read(named.assign(d="w").to_json(orient=orient).encode()).columns == ["a", "b", "c", "d"]
    with pytest.raises(ff.InputError, match="may be 'a', 'b', 'c', or 'x', 'y'"):
        ff.read((named if orient == "columns" else named.T).to_json(orient=orient).encode())


def test_formulas_that_were_never_calculated(run, write):
    options = "--truth", "truth", "--predicted", "pred"
    assert_refused(run("evaluate", DATA / "formulas.xlsx", *options), "row 2", "formula with no result")
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["truth", "pred", "unused"])
        for row, value in enumerate([1, 0], 1):
            sheet.write(row, 0, value)
            sheet.write_formula(row, 1, f"=A{row + 1}", value=value)
            sheet.write_formula(row, 2, "=1+1")
    assert run("evaluate", write(out.getvalue()), *options).estimate("accuracy")["value"] == 1


def test_an_ods_error_that_is_stored_as_zero():
    plain = Saved(["y", "s"], [["1", "0.5"], ["0", "7"]]).ods()
    wrong = edited(
        edited(plain, "content.xml", b'value="7"', b'value="0"'), "content.xml", b">7<", b">#DIV/0!<"
    )
    with pytest.raises(ff.InputError, match="'#DIV/0!' in row 3"):
        ff.read(wrong, "y", numbers="s")


@pytest.mark.parametrize("kind", ["xlsx", "ods"])
def test_merged_cells_and_hidden_rows(kind, run, write):
    grid = [[], ["", "y", "p"], ["", "ill", "ill"], ["", "", "ill"], ["", "", "well"], ["", "well", "well"]]
    if kind == "xlsx":
        book = openpyxl.Workbook()
        fill_sheet(sheet := book.create_sheet("A & B"), grid)
        sheet.merge_cells("B3:B5")
        sheet.row_dimensions[6].hidden = sheet.row_dimensions[9].hidden = True
        content = saved(book)
    else:
        cell = b'<table:table-cell/><table:table-cell %soffice:value-type="string"><text:p>'
        content = Saved(grid[1], grid[2:], ([],)).ods()
        content = edited(
            content,
            "content.xml",
            cell % b"" + b"ill</text:p></table:table-cell><table:table-cell ",
            cell % b'table:number-rows-spanned="3" ' + b"ill</text:p></table:table-cell><table:table-cell ",
        )
        last = b"<table:table-row%s>" + cell % b"" + b"well"
        content = edited(content, "content.xml", last % b"", last % b' table:visibility="filter"')
    done = run("evaluate", write(content), "--truth", "y", "--predicted", "p")
    assert (done.json["input"]["rows_used"], done.estimate("accuracy")["value"]) == (4, 0.75)
    assert done.json["notes"][0].startswith("1 row of ")
    assert "is hidden" in done.json["notes"][0]


def test_a_sheet_is_chosen_in_the_file_that_has_sheets(run, write):
    book = openpyxl.Workbook()
    for name, calls in (("old", "ab"), ("new", "aa")):
        fill_sheet(book.create_sheet(name), [["id", "p"], *zip("12", calls, strict=True)])
    truth = Saved(["id", "y"], [["1", "a"], ["2", "b"]])
    options = "--on", "id", "--truth", "y", "--predicted", "p", "--sheet", "new"
    for content in (truth.csv(), truth.xlsx()):
        done = run("evaluate", write(saved(book), "p.xlsx"), "--truth-file", write(content), *options)
        assert done.estimate("accuracy")["value"] == 0.5
    plain = write("id,p\n1,a\n", "p.csv")
    assert_refused(run("evaluate", plain, "--truth-file", write(truth.csv()), *options), "no sheets")
