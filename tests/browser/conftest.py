import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=90_000)

# With no graphics card, one spinner keeps half a core busy. And Playwright scrolls a growing
# expander to a field that no person could see yet, which then closes that field's menu.
_NO_ANIMATION = """
    const still = new CSSStyleSheet();
    still.replaceSync("*, ::before, ::after { animation: none !important; }");
    document.adoptedStyleSheets = [still];
    const animate = Element.prototype.animate;
    Element.prototype.animate = function (frames) { return animate.call(this, frames, 0); };
"""


@pytest.fixture(scope="package")
def browser():
    """Not for the session, because Playwright holds this thread's event loop while it runs."""
    names = os.environ.get("HTLA_BROWSER", "chromium"), "chromium-browser", "google-chrome"
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the browser tests need Chromium on PATH, or its path in HTLA_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def tab(browser):
    """One for all tests, because a new one takes longer to compile the scripts than to draw."""
    with browser.new_context() as context:
        context.add_init_script(_NO_ANIMATION)
        context.set_default_timeout(90_000)
        yield context.new_page()


@pytest.fixture
def page(tab):
    """A new visitor. Any uncaught error, in Python or in the browser, fails the test."""
    tab.context.clear_cookies()
    tab.context.set_offline(False)
    tab.set_viewport_size({"width": 1600, "height": 1400})
    errors = []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    errors += tab.get_by_test_id("stException").all_inner_texts()
    tab.goto("about:blank")
    assert not errors


@pytest.fixture
def phone(browser):
    """A new visitor with a touch screen. Any uncaught error fails the test."""
    screen = {"viewport": {"width": 390, "height": 720}, "has_touch": True, "is_mobile": True}
    with browser.new_context(**screen) as context:
        context.add_init_script(_NO_ANIMATION)
        context.set_default_timeout(90_000)
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors + page.get_by_test_id("stException").all_inner_texts()
