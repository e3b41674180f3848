import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=90_000)

# With no graphics card, one spinner keeps half a core busy.
_NO_ANIMATION = """
    const still = new CSSStyleSheet();
    still.replaceSync("*, ::before, ::after { animation: none !important; }");
    document.adoptedStyleSheets = [still];
"""


@pytest.fixture(scope="module")
def browser():
    """Not for the session, because Playwright holds this thread's event loop while it runs."""
    names = os.environ.get("HTLA_BROWSER", "chromium"), "chromium-browser", "google-chrome"
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the browser tests need Chromium on PATH, or its path in HTLA_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A new visitor. Any uncaught error, in Python or in the browser, fails the test."""
    with browser.new_context(viewport={"width": 1600, "height": 1400}) as context:
        context.add_init_script(_NO_ANIMATION)
        page, errors = context.new_page(), []
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not page.get_by_test_id("stException").all_inner_texts()
        assert not errors
