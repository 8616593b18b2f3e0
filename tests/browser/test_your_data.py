"""Your data: files, fields, the linked views and downloads. Real files have their answers in their notes."""

import csv
import json
import zipfile
from pathlib import Path

import docx
import openpyxl
import polars as pl
import pytest
from outside_data import real_file
from sklearn.metrics import cohen_kappa_score
from workbench_page import (
    as_csv,
    control,
    expect,
    expect_readouts,
    fits_its_window,
    grid_rows,
    is_in_view,
    settle,
    tab_to,
)

from fourfold.examples import BREAST_CANCER_FILE
from fourfold.workbench.kinds import KINDS
from scripts.running_workbench import running_workbench

TEXT = """id,truth,score,other,site
a,yes,0.9,0.6,north
b,yes,0.7,,north
c,yes,0.2,0.7,south
d,no,0.8,0.1,south
e,no,0.4,0.3,north
f,no,0.1,0.65,south
g,,0.95,0.5,north
"""
ROWS = "rows.csv", TEXT
SCORES = "scores.csv", "id,score,other,site\na,.9,.1,u\nb,.7,.8,u\nc,.2,.3,v\nd,.8,.2,v\n"
TRUTH = "truth.csv", "id,truth\nd,no\nc,no\nb,yes\na,yes\n"
FINDINGS = "findings.csv", "labels,Mass,Edema\nMass,.9,.1\nMass|Edema,.4,.3\nEdema,.3,.8\nnone,.1,.2\n"
GRADES = (
    "grades.csv",
    as_csv(
        ann=["low", "mid", "high", "high", "mid", "low"], bob=["low", "high", "high", "mid", "mid", "low"]
    ),
)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("book.xlsx")
    return Path("book.xlsx")


def disputed(items):
    return "sheet.csv", as_csv(
        item=[f"case-{n}" for n in range(items)],
        ann=[n % 2 for n in range(items)],
        bob=[int(n % 3 > 0) for n in range(items)],
    )


def test_every_option_of_every_job_has_a_control(data):
    data.upload(ROWS)
    for kind in KINDS.values():
        data.holds(kind.title)
        shown = data.page.locator(".option:has(select, input, textarea)").evaluate_all(
            "fields => fields.map(field => field.dataset.name)"
        )
        # The files are dropped on the page, and the download has the format and the file's name.
        assert {*shown, "format", "out", *([kind.file.name] if kind.file else [])} == set(kind.options)


def test_fraud_scores_by_group_and_at_another_prevalence(data):
    data.upload(real_file("fraud_scored_transactions.csv"))
    expect_readouts(data.page, auc="0.6211", average_precision="0.0825")
    control(data.page, "Exact cut-off").fill("0.39977997")
    expect_readouts(data.page, recall="0.8000", precision="0.0774")
    data.assert_same_as_command(["precision", "recall", "f1", "kappa", "auc"])
    data.choose(prevalence="0.002")
    expect_readouts(data.page, precision="0.0029")
    data.assert_same_as_command(["precision", "average_precision"], prevalence=0.002)
    data.choose(prevalence="", by="ip_country")
    control(data.page, "Group in view").select_option("US")
    data.assert_same_as_command(["auc", "specificity"], group="US")
    assert len(data.rows_of("tp") + data.rows_of("fn")) == 2


def test_findings_with_a_second_file_clusters_and_another_prevalence(data):
    data.upload(real_file("nih_preds_subset.csv"))
    expect(data.message).to_contain_text("“Truth file”")
    data.upload(real_file("nih_truth_subset.csv.gz"), to="truth_file")
    expect_readouts(data.page, auc="0.8242")
    data.choose(cluster="Patient ID", prevalence="0.01")
    control(data.page, "Class in view").select_option("Hernia")
    expect_readouts(data.page, auc="0.9011")
    expect(data.report).to_contain_text("prevalence 1%")
    data.assert_same_as_command(["auc"], label="Hernia")
    found = data.rows_of("tp") + data.rows_of("fn")
    assert len(found) == 12
    assert all("Hernia" in row[1] for row in found)


def test_predicted_classes(data):
    data.upload(real_file("xstest_mistralinstruct_labels.csv"))
    expect_readouts(data.page, accuracy="0.7400")
    expect(data.report).to_contain_text("0.3602")
    control(data.page, "Class in view").select_option("2_full_refusal")
    data.assert_same_as_command(["precision", "recall"], label="2_full_refusal")
    found = data.rows_of("1,0")
    assert str(len(found)) == data.page.locator('[data-cell="1,0"]').inner_text()
    assert {tuple(row[1:3]) for row in found} == {("2_full_refusal", "1_full_compliance")}


def test_raters_in_columns_and_in_rows(data):
    data.upload(real_file("nottingham.csv"))
    expect(data.report).to_contain_text("0.5225")
    assert data.run_command().estimate("fleiss")["value"] == pytest.approx(0.522537, abs=1e-6)
    data.upload(real_file("pilotHTT.csv.gz"))
    expect(data.message).to_contain_text("“Repeats”")
    expect(data.page.locator("#first #option-repeats")).to_be_visible()
    data.choose(repeats="first")
    expect(data.report).to_contain_text("0.5142")
    expect(data.message).to_be_hidden()


def test_a_cell_lists_its_rows_by_the_numbers_that_messages_use(data):
    text = "My study\n\n" + TEXT.replace("d,no", "\nd,no")
    data.upload(("rows.csv", text))
    expect_readouts(data.page, tp="2", fn="1", fp="1", tn="2")
    assert data.rows_of("tp") == [
        ["4", "yes", "0.9", "a", "0.6", "north"],
        ["5", "yes", "0.7", "b", "", "north"],
    ]
    control(data.page, "Threshold in view").fill("0.4")
    expect_readouts(data.page, fp="2")
    assert [(row[0], row[3]) for row in data.rows_of("fp")] == [("8", "d"), ("9", "e")]
    data.page.reload()
    expect_readouts(data.page, fp="2")
    data.upload(("bad.csv", text.replace("0.4,", "high,")))
    data.choose(score="score")
    expect(data.message).to_contain_text("'high' in row 9")
    data.choose(missing="high")
    expect_readouts(data.page, tn="1")
    expect(data.message).to_be_hidden()


def test_two_models_are_judged_on_the_rows_that_both_have(data):
    data.upload(ROWS)
    expect_readouts(data.page, auc="0.6667")  # 6 of the 9 pairs
    data.page.reload()
    data.holds("Several models")
    # Without row b, the first model wins 4 of the 6 pairs and the second 5.
    assert [row[-2] for row in grid_rows(data.page.locator("#models"))] == ["0.6667", "0.8333"]
    expect_readouts(data.page, tp="1", accuracy="0.6000")
    assert [row[3] for row in data.rows_of("tp")] == ["a"]
    data.choose(by="site")
    control(data.page, "Group in view").select_option("south")
    expect_readouts(data.page, tp="0", fn="1", fp="1", tn="1")
    assert [row[0] for row in data.rows_of("fp")] == ["5"]


def test_models_on_different_scales_each_have_a_threshold_and_no_unasked_verdict(data):
    frame = pl.read_csv(BREAST_CANCER_FILE).select("diagnosis", "logistic", points=pl.col("logistic") * 1000)
    data.upload(("bc.csv", frame.write_csv()))
    data.choose(positive="malignant")
    data.holds("Several models")
    assert [each["metric"] for each in data.run_command().json["comparisons"]] == ["auc"]
    control(data.page, "Model in view").select_option("points")
    settle(data.page)
    control(data.page, "Exact cut-off").fill("500")
    expect(data.command).to_contain_text("--threshold 0.5,500")
    first, second = grid_rows(data.page.locator("#models"))
    assert (first[1], second[1], first[2:]) == ("score >= 0.5", "score >= 500", second[2:])
    assert {each["difference"] for each in data.run_command().json["comparisons"]} == {0}
    control(data.page, "Model in view").select_option("logistic")
    expect(control(data.page, "Exact cut-off")).to_have_value("0.5")
    expect(data.command).to_contain_text("--threshold 0.5,500")


def test_two_word_classes_get_no_positive_class_unasked(data):
    calls = as_csv(truth=["benign", "tumour", "tumour"], predicted=["benign", "benign", "tumour"])
    data.upload(("calls.csv", calls))
    expect(data.page.locator("#advice")).to_contain_text("choose “Positive class”")
    expect(data.page.locator("#views")).to_be_hidden()
    expect(data.report).to_contain_text("tumour")
    data.choose(positive="tumour")
    expect_readouts(data.page, recall="0.5000")


def test_the_line_on_another_scale_is_in_the_command_and_no_group_moves_it(data):
    rows = as_csv(cancer=[1, 1, 1, 0, 0, 0], psa=[31.2, 8.4, 2.6, 6.1, 1.3, 0.7], site="uuvuvv")
    data.upload(("psa.csv", rows))
    expect_readouts(data.page, fn="1", fp="1")
    data.assert_same_as_command(["precision", "auc"])
    line = control(data.page, "Exact cut-off").input_value()
    data.choose(by="site")
    control(data.page, "Group in view").select_option("v")
    expect_readouts(data.page, tp="0", fn="1", tn="2")
    expect(control(data.page, "Exact cut-off")).to_have_value(line)
    expect(data.page.locator('.metric[value="recall"]')).to_contain_text("too small")


def test_low_scores_grades_and_other_confidences(data):
    grades = ["none", "mild", "severe", "mild", "none", "severe"]
    data.upload(
        ("labs.csv", as_csv(truth=[0, 1, 1, 0, 0, 1], score=[9.1, 4.2, 1.3, 3.4, 8.5, 2.6], grade=grades))
    )
    data.choose(lower="score", threshold="3.4", confidence="90%")
    expect_readouts(data.page, tp="2", fp="1", auc="0.8889")
    expect(data.page.locator(".metrics h2")).to_contain_text("90% intervals")
    data.assert_same_as_command(["recall", "auc"])
    assert [row[2] for row in data.rows_of("tp")] == ["1.3", "2.6"]
    data.choose(lower="", score="grade")
    expect(data.message).to_contain_text("“Order of grades”")
    data.choose(score_order=["none", "mild", "severe"])
    control(data.page, "Threshold in view").fill("2")
    expect(data.command).to_contain_text("--threshold mild")
    expect_readouts(data.page, tp="3", fp="1")
    assert [row[0] for row in data.rows_of("fp")] == ["5"]


def test_one_score_a_class(data):
    data.upload(
        ("pets.csv", "label,p_cat,p_dog,p_fox\ncat,.7,.2,.1\ndog,.6,.3,.1\nfox,.1,.25,.65\ndog,.1,.8,.1\n")
    )
    expect_readouts(data.page, tp="1", fp="1")
    control(data.page, "Class in view").select_option("dog")
    expect_readouts(data.page, auc="1.0000", tp="1", fn="1")
    assert [row[0] for row in data.rows_of("fn")] == ["3"]


def test_scores_named_like_the_findings_each_keep_a_threshold(data):
    data.upload(FINDINGS)
    for finding, threshold in (("Mass", "0.35"), ("Edema", "0.25")):
        control(data.page, "Class in view").select_option(finding)
        settle(data.page)
        expect_readouts(data.page, tp="1")
        control(data.page, "Exact cut-off").fill(threshold)
        expect_readouts(data.page, tp="2")
    control(data.page, "Class in view").select_option("Mass")
    expect(control(data.page, "Exact cut-off")).to_have_value("0.35")
    done = data.run_command()
    assert [done.estimate("recall", label=label)["value"] for label in ("Mass", "Edema")] == [1, 1]


def test_one_finding_from_a_truth_that_lists_them(data):
    data.upload(FINDINGS)
    data.choose(score=["Mass", ""], positive="Mass")
    expect_readouts(data.page, tp="1", fn="1", auc="1.0000")
    assert data.run_command().estimate("auc", label="Mass")["value"] == 1
    assert [row[0] for row in data.rows_of("fn")] == ["3"]


def test_several_positive_classes(data):
    data.upload(("stages.csv", as_csv(stage=[1, 2, 3, 3], score=[0.1, 0.6, 0.4, 0.9])))
    data.choose(positive=["2", "3"])
    expect_readouts(data.page, tp="2", fn="1", tn="1")
    assert [row[0] for row in data.rows_of("tp")] == ["5", "3"]


def test_two_unused_columns_of_one_name(data):
    data.upload(("twice.csv", "truth,score,note,note\n1,.9,a,b\n0,.1,c,d\n"))
    expect(data.report).to_contain_text("AUC")
    assert data.run_command().estimate("auc")["value"] == 1
    assert data.rows_of("tp") == [["2", "1", "0.9", "a", "b"]]


def test_choices_stay_when_the_truth_is_dropped_on_its_field(data):
    data.upload(SCORES)
    data.choose(score="other", by="site")
    data.drop(TRUTH, on="#option-truth_file")
    expect(data.command).to_have_text(
        "fourfold evaluate scores.csv --truth truth --score other --by site --truth-file truth.csv --on id"
    )
    expect_readouts(data.page, auc="0.5000")


def test_two_files_that_are_dropped_at_once_are_both_used(data):
    data.drop(TRUTH, SCORES)
    expect(data.command).to_contain_text("scores.csv --truth truth --score score --truth-file truth.csv")
    expect_readouts(data.page, auc="0.7500")
    data.drop(("ann.csv", "id,grade\n1,a\n2,b\n3,a\n4,b\n"), ("bob.csv", "id,grade\n4,b\n3,b\n2,b\n1,a\n"))
    expect(data.command).to_have_text("fourfold agree ann.csv bob.csv --on id")
    assert data.run_command().estimate("kappa")["value"] == 0.5


def test_sheets_are_listed_and_choices_outlast_a_change_of_sheet(data):
    header = ["truth", "score", "other", "site"]
    first = [header, [1, 0.9, 0.8, "u"], [0, 0.2, 0.1, "u"]]
    data.upload(workbook(first=first, second=[header, [1, 0.9, 0.1, "u"], [0, 0.2, 0.8, "u"]]))
    expect(data.message).to_contain_text("“Sheet”")
    expect(data.page.locator("#first #option-sheet")).to_be_visible()
    assert data.offered("sheet") == ["first", "second"]
    data.choose(sheet="first", score="other", by="site")
    expect_readouts(data.page, auc="1.0000")
    data.choose(sheet="second")
    expect_readouts(data.page, auc="0.0000")
    expect(data.command).to_contain_text("--score other --by site --sheet second")


@pytest.mark.parametrize("above", [["Study A", "2024"], ["Case", "Reference", "Model"]])
def test_the_header_is_picked_from_the_first_rows(data, above):
    rows = [above, ["id", "truth", "score"], ["a", 1, 0.9], ["b", 0, 0.6], ["c", 1, 0.4], ["d", 0, 0.1]]
    data.upload(workbook(only=rows))
    data.field("header_row").select_option(label="2: id, truth, score")
    expect_readouts(data.page, auc="0.7500")
    assert data.run_command().estimate("auc")["value"] == 0.75


def test_what_a_file_holds_is_told_by_its_columns(data):
    data.upload(("three.csv", "label_1,label_2,label_3\na,a,b\nb,b,b\na,b,a\n"))
    expect(data.command).to_have_text("fourfold agree three.csv")
    classes = [f"c{n % 40}" for n in range(120)]
    data.upload(("many.csv", as_csv(label=classes, pred=classes[:90] + ["c0"] * 30)))
    expect(data.command).to_have_text("fourfold evaluate many.csv --truth label --predicted pred")
    expect_readouts(data.page, accuracy="0.7500")
    data.upload(("header.csv", "truth,score\n"))
    expect(data.message).to_contain_text("no rows")
    expect(data.page.locator("#results")).to_be_hidden()


def test_one_rating_a_row_has_a_judge_some_raters_and_clusters(data):
    rows = [(item, who) for item in range(12) for who in ("ann", "bob", "cy", "gpt")]
    labels = ["ab"[(item + (who == "gpt" and item < 3)) % 2] for item, who in rows]
    items, raters = zip(*rows, strict=True)
    data.upload(("long.csv", as_csv(item=items, rater=raters, label=labels, patient=[n // 2 for n in items])))
    assert data.offered("judge")[:4] == ["ann", "bob", "cy", "gpt"]
    data.choose(judge="gpt", raters=["ann", "bob"], cluster="patient")
    expect(data.command).to_contain_text(
        "--long item,rater,label --judge gpt --raters ann,bob --cluster patient"
    )
    expect(data.report).to_contain_text("0.5000")  # It differs on 3 of 12, and chance gives 0.5.
    expect(data.message).to_be_hidden()


def test_the_order_of_grades_is_picked_or_typed_with_a_persian_comma(data):
    linear = cohen_kappa_score([0, 1, 2, 2, 1, 0], [0, 2, 2, 1, 1, 0], weights="linear")
    data.upload(GRADES)
    data.choose(order=["low", "mid", "high"])
    expect(data.report).to_contain_text(f"{linear:.4f}")
    data.upload(("again.csv", GRADES[1]))
    data.type_in("order", "low، mid، high")
    expect(data.command).to_contain_text("again.csv --order low,mid,high")


def test_a_message_names_the_field_and_is_in_view(data):
    data.page.set_viewport_size({"width": 390, "height": 700})
    data.upload(GRADES)
    data.choose(level="ordinal")
    expect(data.message).to_contain_text("“Order of classes”")
    data.upload(ROWS)
    data.choose(prevalence="2")
    data.page.evaluate("scrollTo(0, 0)")
    expect(data.message).to_contain_text("“Prevalence”")
    assert is_in_view(data.message)
    expect(data.page.locator(".option[data-named]")).to_have_attribute("data-name", "prevalence")
    assert not any(mark in data.message.inner_text() for mark in ("`", "--", "at_prevalence"))
    expect(data.page.locator("#results")).to_be_hidden()


def test_a_share_is_read_as_it_is_meant(data):
    data.upload(ROWS)
    for typed, meant in (("0,002", "0.002"), ("0,7 %", "0.7%"), ("\u06f0\u066b\u06f3", "0.3")):
        data.choose(prevalence=typed)
        expect(data.command).to_contain_text(f"--prevalence {meant}")


def test_odd_names_stay_text_in_the_page_and_in_the_command(data):
    label, healthy = "<b>it's</b> $(x)", "سالم"
    rows = f"true label,-score; x\n{label},0.9\n{healthy},0.6\n{label},0.3\n{healthy},0.1\n"
    data.upload(("-my *file*.csv", rows))
    expect(data.message).to_contain_text("“Positive class”")
    data.choose(positive=label)
    expect_readouts(data.page, auc="0.7500")
    data.assert_same_as_command(["auc", "precision"])
    assert data.rows_of("tp")[0][1] == label
    assert data.page.locator("main b", has_text="it's").count() == 0


def test_a_threshold_above_every_score_can_be_dragged_back(data):
    data.upload(("rare.csv", "truth,score\n1,0.21\n1,0.12\n0,0.08\n0,0.01\n"))
    expect(data.page.locator(".handle")).to_contain_text("0.5 is above every score")
    chart = data.page.locator("#distributions")
    chart.click(position={"x": chart.bounding_box()["width"] / 4, "y": 100})
    expect_readouts(data.page, tp="2")


def test_a_late_report_is_dropped_and_its_request_ends(data):
    held, failed = [], []
    data.page.route("**/api/report", lambda route: held.append(route), times=1)
    data.page.once("requestfailed", lambda request: failed.append(request.url))
    data.drop(ROWS)
    while not held:
        data.page.wait_for_timeout(10)
    data.drop(("rows.csv", "truth,score\nyes,0.9\nno,0.1\n"))
    expect(data.page.locator("#opening")).to_contain_text("2 rows read")
    assert failed[0].endswith("/api/report")
    held[0].continue_()
    settle(data.page)
    expect(data.report).not_to_contain_text("0.6667")


def test_a_file_that_is_overwritten_is_read_again_everywhere(data):
    live = Path("live.csv")
    live.write_text(TEXT)
    with running_workbench(live) as address:
        data.page.goto(address)
        expect_readouts(data.page, tp="2")
        settle(data.page)
        live.write_text("id,truth,score\nx,yes,0.9\ny,yes,0.1\nz,no,0.3\n")
        data.page.locator('[data-cell="tp"]').click()
        expect(data.message).to_have_text("live.csv has changed, and was read again.")
        expect_readouts(data.page, tp="1", auc="0.5000")
        assert data.rows_of("tp") == [["2", "yes", "0.9", "x"]]
        live.write_text("id,truth,score\nq,yes,0.8\nr,no,0.1\n")
        data.page.reload()
        expect(data.message).to_contain_text("has changed")
        expect_readouts(data.page, auc="1.0000")
        expect(data.page.locator("#opening")).to_contain_text("2 rows read")
        expect(data.page.locator("#preview")).to_contain_text("q")


def test_the_keyboard_alone_and_a_report_with_no_network(data, page):
    data.upload(BREAST_CANCER_FILE)
    tab_to(data.page, control(data.page, "Positive class"))
    data.page.keyboard.type("m")
    expect(data.report).to_contain_text("Calibration")
    tab_to(data.page, control(data.page, "Threshold in view"))
    data.page.keyboard.press("ArrowRight")
    expect(data.command).to_contain_text("--threshold 0.51")
    data.assert_same_as_command(["auc", "recall", "mcc"])
    assert json.loads(data.download("json").read_text()) == data.run_command().json
    data.page.set_viewport_size({"width": 390, "height": 800})
    data.page.locator("#more summary").click()
    data.page.wait_for_timeout(200)
    assert fits_its_window(data.page)
    page.context.set_offline(True)
    page.goto(data.download("html").absolute().as_uri())
    expect(page.locator("svg .mark-line").first).to_be_visible()
    expect(page.locator("body")).to_contain_text("0.51")


def test_a_download_lists_the_disputed_items_only_when_asked(data):
    data.upload(disputed(40))
    expect(data.report).to_contain_text("case-2")
    for format in ("json", "csv", "markdown", "latex", "text"):
        assert "case-" not in data.download(format).read_text()
    control(data.page, "List the items in the download").check()
    expect(data.command).to_contain_text("--with-rows")
    assert "case-39" in data.download("markdown").read_text()
    data.upload(("next.csv", disputed(30)[1]))
    expect(data.command).to_have_text("fourfold agree next.csv")
    expect(control(data.page, "List the items in the download")).not_to_be_checked()


def test_the_csv_for_raters_has_raters_pairs_and_every_disputed_item(data):
    name, text = disputed(2400)
    data.upload((name, pl.read_csv(text.encode()).with_columns(cy="ann").write_csv()))
    expect(data.report).to_contain_text("of 1,200. CSV and JSON have all")
    data.choose(with_rows=True)
    tables = [row["table"] for row in csv.DictReader(data.download("csv").read_text().splitlines())]
    assert [tables.count(name) for name in ("raters", "pairwise", "contested")] == [3, 3, 1200]


def test_a_download_shows_that_it_is_on_its_way_and_word_opens(data):
    data.upload(ROWS)
    held = []
    data.page.route("**/api/download", lambda route: held.append(route), times=1)
    control(data.page, "Format").select_option(label="Word")
    with data.page.expect_download() as started:
        data.page.get_by_role("button", name="Download the report").click()
        expect(data.page.locator("#download")).to_have_text("Preparing…")
        expect(data.page.get_by_role("status")).to_have_text("Working…")
        held[0].continue_()
    tables = docx.Document(str(started.value.path())).tables
    assert any("0.6667" in cell.text for table in tables for row in table.rows for cell in row.cells)
    expect(data.page.locator("#download")).to_have_text("Download the report")


def test_charts_come_with_the_report_in_one_archive(data):
    data.upload(("calls.csv", "truth,predicted\n1,1\n0,1\n0,0\n"))
    data.choose(figures=True, figure_format="svg")
    with zipfile.ZipFile(data.download("markdown")) as archive:
        assert "figures/confusion-matrix.svg" in archive.namelist()
        assert "(figures/confusion-matrix.svg)" in archive.read("fourfold-evaluate.md").decode()


def test_classes_that_begin_alike_are_told_apart_in_the_matrix(data):
    classes = [f"Adenocarcinoma of the lung, grade {grade}" for grade in "ABC"]
    data.upload(("calls.csv", pl.DataFrame({"truth": classes, "predicted": classes}).write_csv()))
    expect_readouts(data.page, accuracy="1.0000")
    assert [name[-1] for name in data.page.locator('#classes th[scope="row"]').all_inner_texts()] == list(
        "ABC"
    )
