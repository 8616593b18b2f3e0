"""Your data, with the answers for the real files from the notes that come with them."""

import json
import shlex
from pathlib import Path

import pytest
from outside_data import real_file
from workbench_page import control, expect, expect_readouts, fits_its_window, grid_rows, settle, tab_to

from fourfold.examples import BREAST_CANCER_FILE
from scripts.running_workbench import running_workbench

ROWS = """id,truth,score,other,site
a,yes,0.9,0.6,north
b,yes,0.7,,north
c,yes,0.2,0.7,south
d,no,0.8,0.1,south
e,no,0.4,0.3,north
f,no,0.1,0.65,south
g,,0.95,0.5,north
"""


@pytest.fixture
def upload(page, workbench, tmp_path, monkeypatch):
    """Choose a file in the page. A copy lies in the working folder, where its command finds it."""
    monkeypatch.chdir(tmp_path)
    page.goto(workbench + "data")

    def choose(file, content=None, field="#upload"):
        path = Path(Path(file).name)
        path.write_bytes(Path(file).read_bytes() if content is None else content.encode())
        page.set_input_files(field, path)

    return choose


def run_shown_command(page, cli):
    settle(page)
    return cli(*shlex.split(page.locator("#command").text_content())[1:], "--format", "json")


def assert_same_as_command(page, cli, metrics, **keys):
    done = run_shown_command(page, cli)
    for metric in metrics:
        found = done.estimate(metric, **{"group": None} | keys)
        expect_readouts(page, **{metric: f"{found['value']:.4f}"})
        interval = page.locator(f'.metric[value="{metric}"] .interval')
        expect(interval).to_contain_text(f"{found['low']:.4f} to {found['high']:.4f}")


def rows_of(page, cell):
    page.locator(f'[data-cell="{cell}"]').click()
    expect(page.get_by_role("dialog")).to_be_visible()
    rows = grid_rows(page.locator("#rows"))
    page.keyboard.press("Escape")
    return rows


def test_fraud_scores_by_group_and_at_another_prevalence(page, upload, cli):
    upload(real_file("fraud_scored_transactions.csv"))
    expect_readouts(page, auc="0.6211", average_precision="0.0825")
    control(page, "Exact cut-off").fill("0.39977997")
    expect_readouts(page, recall="0.8000", precision="0.0774")
    assert_same_as_command(page, cli, ["precision", "recall", "f1", "kappa", "auc"])
    control(page, "Prevalence").fill("0.002")
    expect_readouts(page, precision="0.0029")
    assert_same_as_command(page, cli, ["precision", "average_precision"], prevalence=0.002)
    control(page, "Prevalence").fill("")
    control(page, "Group by").select_option("ip_country")
    control(page, "Group in view").select_option("US")
    expect(page.locator("#report")).to_contain_text("Too small")
    assert_same_as_command(page, cli, ["auc", "specificity"], group="US")
    assert len(rows_of(page, "tp") + rows_of(page, "fn")) == 2


def test_findings_with_a_second_file_and_clusters(page, upload, cli):
    upload(real_file("nih_preds_subset.csv"))
    expect(page.get_by_role("alert")).to_contain_text("Truth")
    upload(real_file("nih_truth_subset.csv.gz"), field="#upload-truth")
    expect_readouts(page, auc="0.8242")
    control(page, "Clusters").select_option("Patient ID")
    control(page, "Class in view").select_option("Hernia")
    expect_readouts(page, auc="0.9011")
    expect(page.locator("#report")).to_contain_text("0.0717")
    assert_same_as_command(page, cli, ["auc", "recall"], label="Hernia")
    found = rows_of(page, "tp") + rows_of(page, "fn")
    assert len(found) == 12
    assert all("Hernia" in row[1] for row in found)


def test_predicted_classes(page, upload, cli):
    upload(real_file("xstest_mistralinstruct_labels.csv"))
    expect_readouts(page, accuracy="0.7400")
    expect(page.locator("#report")).to_contain_text("0.3602")
    control(page, "Class in view").select_option("2_full_refusal")
    assert_same_as_command(page, cli, ["precision", "recall"], label="2_full_refusal")
    found = rows_of(page, "1,0")
    assert str(len(found)) == page.locator('[data-cell="1,0"]').inner_text()
    assert {tuple(row[1:3]) for row in found} == {("2_full_refusal", "1_full_compliance")}


def test_raters_in_columns_and_in_rows(page, upload, cli):
    upload(real_file("nottingham.csv"))
    expect(page.locator("#report")).to_contain_text("0.5225")
    assert run_shown_command(page, cli).estimate("fleiss")["value"] == pytest.approx(0.522537, abs=1e-6)
    upload(real_file("pilotHTT.csv.gz"))
    expect(page.get_by_role("alert")).to_contain_text("301")
    control(page, "Repeats").select_option("first")
    expect(page.locator("#report")).to_contain_text("0.5142")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_cell_lists_its_rows(page, upload):
    upload("rows.csv", ROWS)
    expect_readouts(page, tp="2", fn="1", fp="1", tn="2")
    assert rows_of(page, "tp") == [
        ["1", "yes", "0.9", "a", "0.6", "north"],
        ["2", "yes", "0.7", "b", "", "north"],
    ]
    assert [row[3] for row in rows_of(page, "fp")] == ["d"]
    control(page, "Threshold").fill("0.4")
    expect_readouts(page, fp="2")
    assert [row[3] for row in rows_of(page, "fp")] == ["d", "e"]
    page.reload()
    expect_readouts(page, fp="2")


def test_two_models_are_judged_on_the_rows_that_both_have(page, upload, cli):
    upload("rows.csv", ROWS)
    expect_readouts(page, auc="0.6667")  # 6 of the 9 pairs
    control(page, "Two models").check()
    expect(page.locator("#side-by-side")).to_be_visible()
    # Without row b, the first model wins 4 of the 6 pairs and the second 5.
    assert [row[-2] for row in grid_rows(page.locator("#models"))] == ["0.6667", "0.8333"]
    expect_readouts(page, tp="1", accuracy="0.6000")
    assert [row[3] for row in rows_of(page, "tp")] == ["a"]
    assert run_shown_command(page, cli).estimate("accuracy", model="score")["value"] == pytest.approx(0.6)


def test_scores_on_another_scale_name_their_line_in_the_command(page, upload, cli):
    upload("psa.csv", "cancer,psa\n1,31.2\n1,8.4\n1,2.6\n0,6.1\n0,1.3\n0,0.7\n")
    expect_readouts(page, fn="1", fp="1")
    assert_same_as_command(page, cli, ["precision", "auc"])


def test_one_score_a_class(page, upload):
    upload("pets.csv", "label,p_cat,p_dog,p_fox\ncat,.7,.2,.1\ndog,.6,.3,.1\nfox,.1,.25,.65\ndog,.1,.8,.1\n")
    expect_readouts(page, tp="1", fp="1")
    control(page, "Class in view").select_option("dog")
    expect_readouts(page, auc="1.0000", tp="1", fn="1")
    assert [row[0] for row in rows_of(page, "fn")] == ["2"]


def test_odd_names_stay_text_in_the_page_and_in_the_command(page, upload, cli):
    label = "<b>it's</b> $(x)"
    healthy = "سالم"
    upload(
        "-my *file*.csv", f"true label,-score; x\n{label},0.9\n{healthy},0.6\n{label},0.3\n{healthy},0.1\n"
    )
    expect(page.get_by_role("alert")).to_contain_text("--positive")
    control(page, "Positive class").select_option(label)
    expect_readouts(page, auc="0.7500")
    assert_same_as_command(page, cli, ["auc", "precision"])
    assert rows_of(page, "tp")[0][1] == label
    assert page.locator("main b", has_text="it's").count() == 0


def test_a_bad_file_gets_a_message_and_the_page_goes_on(page, upload):
    upload("empty.csv", "")
    expect(page.get_by_role("alert")).to_contain_text("empty.csv")
    upload("rows.csv", ROWS.replace("0.4,", "high,"))
    expect(page.locator("#file-name")).to_have_text("rows.csv")
    control(page, "Score").select_option("score")
    expect(page.get_by_role("alert")).to_contain_text("'high'")
    control(page, "Missing values").fill("high")
    expect_readouts(page, tn="1")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_a_dropped_file(page, workbench):
    page.goto(workbench + "data")
    make = "text => { const d = new DataTransfer(); d.items.add(new File([text], 'rows.csv')); return d }"
    page.dispatch_event("#drop", "drop", {"dataTransfer": page.evaluate_handle(make, ROWS)})
    expect_readouts(page, tp="2")


def test_opening_on_a_file_then_the_keyboard_and_a_report_with_no_network(page, cli, tmp_path):
    with running_workbench(BREAST_CANCER_FILE) as address:
        page.goto(address)
        expect(page.get_by_role("alert")).to_contain_text("--positive")
        tab_to(page, control(page, "Positive class"))
        page.keyboard.type("m")
        expect(page.locator("#report")).to_contain_text("Calibration")
        tab_to(page, control(page, "Threshold"))
        page.keyboard.press("ArrowRight")
        expect(page.locator("#command")).to_contain_text("--threshold 0.51")
        assert_same_as_command(page, cli, ["auc", "recall", "mcc"])
        expected = run_shown_command(page, cli).json
        page.set_viewport_size({"width": 390, "height": 800})
        page.wait_for_timeout(200)
        assert fits_its_window(page)
        for ending in (".json", ".html"):
            control(page, "Format").select_option(ending)
            with page.expect_download() as download:
                page.get_by_role("button", name="Download the report").press("Enter")
            download.value.save_as(tmp_path / f"report{ending}")
    assert json.loads((tmp_path / "report.json").read_text()) == expected
    page.context.set_offline(True)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("svg .mark-line").first).to_be_visible()
    expect(page.locator("body")).to_contain_text("0.51")


def test_a_download_lists_the_disputed_items_only_when_asked(page, upload):
    upload("sheet.csv", "item,ann,bo\n" + "".join(f"case-{n},{n % 2},{int(n % 3 > 0)}\n" for n in range(40)))
    control(page, "Item").select_option("item")
    expect(page.locator("#report")).to_contain_text("case-2")
    control(page, "Format").select_option(".md")
    for asked in (False, True):
        page.get_by_label("List the items").set_checked(asked)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download the report").click()
        assert ("case-39" in download.value.path().read_text()) == asked


def test_two_models_are_still_offered_after_a_reload(page, upload):
    upload("rows.csv", ROWS)
    expect_readouts(page, auc="0.6667")
    page.reload()
    control(page, "Two models").check()
    expect(control(page, "Model B")).to_have_value("other")


def test_a_threshold_above_every_score_can_be_dragged_back(page, upload):
    upload("rare.csv", "truth,score\n1,0.21\n1,0.12\n0,0.08\n0,0.01\n")
    expect(page.locator(".handle")).to_contain_text("0.5 is above every score")
    chart = page.locator("#distributions")
    chart.click(position={"x": chart.bounding_box()["width"] / 4, "y": 100})
    expect_readouts(page, tp="2")
