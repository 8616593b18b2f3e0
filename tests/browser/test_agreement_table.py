"""The agreement table. The expected figures are those of the first and fourth worked examples."""

import shlex

import pytest
from workbench_page import control, expect, expect_readouts, tab_to


@pytest.fixture
def table(page, workbench):
    page.goto(workbench + "agreement")
    expect_readouts(page, kappa="0.5903", observed="0.7300", chance="0.3410")
    return page


def paste(page, text):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator('input[name="count"]').first.focus()
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.keyboard.press("ControlOrMeta+V")


def test_weights_change_kappa_its_matrix_and_its_command(table, cli):
    control(table, "Weights").select_option("quadratic")
    expect_readouts(table, kappa="0.7308", observed="0.9175", chance="0.6935")
    expect(table.locator("#interval")).to_contain_text("0.6166 to 0.8450")
    expect(table.locator("#reading")).to_have_text("substantial")
    assert table.locator("#credit .shaded").all_inner_texts()[:3] == ["1", "0.75", "0"]
    done = cli(*shlex.split(table.locator("#command").text_content())[1:], "--format", "json")
    kappa = done.estimate("kappa", variant="quadratic")
    expect(table.locator("#interval")).to_contain_text(f"{kappa['low']:.4f} to {kappa['high']:.4f}")
    table.reload()
    expect_readouts(table, kappa="0.7308")


def test_typing_a_table_with_the_keyboard_alone(table):
    tab_to(table, control(table, "Row F2, column F2"))
    for count in "463120126":
        table.keyboard.type(count)
        table.keyboard.press("Tab")
    expect_readouts(table, kappa="0.2546")
    for step in ("12 / 25", "0.1248", "0.0480", "0.1296", "0.254587", "fair"):
        expect(table.locator("#working")).to_contain_text(step)


def test_pasting_from_a_spreadsheet(table):
    paste(table, "820\t30\r\n140\t10\r\n")
    expect_readouts(table, kappa="0.0449")
    paste(
        table,
        "\tflu\tcovid\tallergy\tTotal\nflu\t4\t6\t3\t13\ncovid\t1\t2\t0\t3\nallergy\t1\t2\t6\t9\nTotal\t6\t10\t9\t25\n",
    )
    expect_readouts(table, kappa="0.2546")
    expect(control(table, "Row flu, column covid")).to_have_value("6")


def test_bad_edits_get_a_message_and_the_table_goes_on(table):
    control(table, "Row F2, column F3").fill("-4")
    expect(table.get_by_role("alert")).to_contain_text("-4")
    control(table, "Row F2, column F3").fill("4")
    table.get_by_role("button", name="Add a class").click()
    expect(table.locator("#credit .shaded")).to_have_count(16)
    expect_readouts(table, kappa="0.5903")
    paste(table, "1\t2\t3\n4\t5\t6\n")
    expect(table.get_by_role("alert")).to_contain_text("square")


def test_labels_stay_text_and_leave_the_numbers_in_order(table):
    control(table, "Class 1").fill("<img src=x onerror=alert(1)>")
    control(table, "Class 2").fill("خوش‌خیم")
    expect(table.locator("#working")).to_contain_text("<img src=x")
    expect(table.locator("#working")).to_contain_text("'خوش‌خیم'")
    assert table.locator("main img").count() == 0
    # Left alone, the browser would draw the figures after a Persian label from right to left.
    places = table.evaluate(
        """() => {
          const line = document.querySelector("#working bdi:last-of-type").nextSibling;
          return ["0.4000", "0.3500", "0.1400"].map((figure) => {
            const range = new Range();
            range.setStart(line, line.data.indexOf(figure));
            range.setEnd(line, line.data.indexOf(figure) + figure.length);
            return range.getBoundingClientRect().x;
          });
        }"""
    )
    assert places == sorted(places)
