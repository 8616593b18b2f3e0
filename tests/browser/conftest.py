"""Chromium for the browser tests. Without one they skip, or fail when FOURFOLD_NO_SKIP=1."""

import os

import pytest

from scripts.chromium import NoBrowser, chromium
from scripts.running_workbench import running_workbench


@pytest.fixture(scope="module")
def browser():
    """One for each module: Playwright holds the thread's event loop, which other tests may need."""
    try:
        with chromium() as started:
            yield started
    except NoBrowser as reason:
        (pytest.fail if os.environ.get("FOURFOLD_NO_SKIP") == "1" else pytest.skip)(str(reason))


@pytest.fixture
def page(browser):
    """A fresh page. An uncaught error in its scripts fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(30_000)
    opened, errors = context.new_page(), []
    opened.on("pageerror", lambda error: errors.append(error.stack or error.message))
    yield opened
    context.close()
    assert not errors


@pytest.fixture(scope="session")
def workbench():
    """The address of a running `fourfold workbench`."""
    with running_workbench() as address:
        yield address
