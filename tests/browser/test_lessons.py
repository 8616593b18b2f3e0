"""All four lessons, from the keyboard. Each step's reading comes first, then figures from its reason."""

import pytest
from sklearn.metrics import roc_auc_score, roc_curve
from workbench_page import control, expect, tab_to

import fourfold as ff


def simulated_findings():
    """By scikit-learn, since the worked example gives no figures for these steps."""
    nodules = ff.simulate(0.1, 0.9)
    auc, (fpr, tpr, cuts) = roc_auc_score(*nodules), roc_curve(*nodules)
    gain = roc_auc_score(*ff.simulate(0.1, 1.3)) - auc
    return [[f"{value:.4f}"] for value in (auc, cuts[(tpr - fpr).argmax()], gain)]


# The figures of the four worked examples.
LESSONS = {
    "three-class diagnosis": [
        ["0.4800", "12/25"],
        ["0.1248"],
        ["0.3024", "0.1248 + 0.0480 + 0.1296"],
        ["0.2546", "0.254587", "fair"],
        ["0.2546"],
    ],
    "chest X-ray": [["0.8300"], ["0.9647"], ["0.0667"], ["0.0449"], ["0.9690"], *simulated_findings()],
    "base rates": [
        ["0.7867", "TP 273, FP 74, FN 27, TN 626"],
        ["0.8439"],
        ["0.4367", "TP 131, FP 2", "0.9850"],
        ["0.1382", "TP 17, FP 106"],
        ["0.9401", "0.5197"],
        ["0.1494", "0.1382"],
    ],
    "ordered scale": [
        ["0.5903", "0.590288", "0.4574 to 0.7232"],
        ["0.8550"],
        ["0.6580", "0.658019", "0.5760", "0.5390 to 0.7771"],
        ["0.7308", "0.730832", "0.9175", "0.6935", "0.6166 to 0.8450"],
        ["142", "177", "131"],
    ],
}


@pytest.mark.parametrize("title", LESSONS)
def test_lesson(page, workbench, title):
    page.goto(workbench + "lessons")
    expect(page.get_by_role("link", name=title)).to_be_visible()
    tab_to(page, page.get_by_role("link", name=title))
    page.keyboard.press("Enter")
    for number, (reading, *figures) in enumerate(LESSONS[title], 1):
        expect(page.locator('[aria-current="step"]')).to_have_text(str(number))
        expect(control(page, "Your prediction")).to_be_focused()
        assert reading not in page.locator("main").inner_text()
        page.keyboard.type("50%")
        page.keyboard.press("Enter")
        expect(page.locator("#reading")).to_have_text(reading)
        expect(page.locator("#verdict")).to_contain_text("You said 0.5.")
        for figure in figures:
            expect(page.locator("#why")).to_contain_text(figure)
        page.keyboard.press("Enter")
    expect(page.get_by_role("link", name=title)).to_be_visible()


def test_no_reading_without_a_prediction(page, workbench):
    page.goto(workbench + "lessons?lesson=kappa&step=1")
    control(page, "Your prediction").fill("no idea")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not a number")
    expect(page.locator("#answer")).to_be_hidden()
    control(page, "Your prediction").fill("12/25")
    page.keyboard.press("Enter")
    expect(page.locator("#verdict")).to_contain_text("Spot on")
