import sys

import pytest
from playwright.sync_api import expect

from tests.support.driver import HTLA, Visitor, accepts, serving
from tests.support.samples import ROOT


@pytest.fixture
def url(request, tmp_path):
    installed = request.config.getoption("--htla")
    with serving([installed] if installed else HTLA, tmp_path) as address:
        yield address


def follow_a_cold_link_to_a_sub_page(page, url):
    page.goto(f"{url}/sensitivity?seeds=1&rounds=1&passes=1&pairs=20&values=paper")
    page.locator(".st-key-sweep .point").first.wait_for()
    expect(page.get_by_text("Page not found")).to_have_count(0)
    # A server on every interface would answer at this other loopback address too.
    assert not accepts("127.0.0.2", int(url.rpartition(":")[2]))


def test_streamlit_run_serves_the_same_site_on_loopback_only(page):
    command = [sys.executable, "-m", "streamlit", "run", "app.py"]
    with serving(command, ROOT, "--server.port") as url:
        follow_a_cold_link_to_a_sub_page(page, url)
        Visitor(page).go("Active rounds")
        page.get_by_text("Round 1 of 1").wait_for()


def test_the_command_serves_every_page_on_loopback_only(page, url):
    follow_a_cold_link_to_a_sub_page(page, url)
    expect(page.get_by_text("Deploy")).to_have_count(0)  # So Streamlit has found our options.
    page.set_viewport_size({"width": 1280, "height": 720})
    for title, sign in {
        "Compare methods": page.locator(".st-key-comparison .point"),
        "Solvers": page.get_by_text("Factored (ours) ends at"),
        "Corpora": page.get_by_text("On disk (0 of 204)"),
        "Lessons": page.get_by_text("You predict a result"),
        "Inside a round": page.locator(".st-key-matrix .main-svg"),
        "Your documents": page.get_by_text("Documents with their labels"),
        "Word weights": page.locator(".st-key-functions .point"),
        "Budget": page.locator(".st-key-routes .point"),
        "Slides": page.get_by_text("We have labelled English documents, and"),
    }.items():
        Visitor(page).go(title)
        sign.first.wait_for()
