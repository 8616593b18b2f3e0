"""Reading the workbench's page in the browser tests."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
expect.set_options(timeout=30_000)


def control(page, name):
    return page.get_by_label(name, exact=True)


def expect_readouts(page, **texts):
    for metric, text in texts.items():
        expect(page.locator(f'[data-metric="{metric}"]')).to_have_text(text)


def settle(page):
    expect(page.locator('[aria-busy="true"]')).to_have_count(0)


def grid_rows(table):
    return [row.split("\t") for row in table.locator("tbody tr").all_inner_texts()]


def tab_to(page, target):
    """Reach an element with the Tab key alone."""
    for _ in range(60):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The Tab key never reaches {target}")


def fits_its_window(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")
