"""English to Javanese in a real browser: a sweep's first point, and the README's picture."""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Callable

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.report import table, verdicts
from tests.support.driver import HTLA, Rounds, Visitor, serving

_DRAWN = """([title, points]) => {
    const chart = document.querySelector('.st-key-sweep .js-plotly-plot');
    return chart?.layout.xaxis.title.text == title
        && chart.querySelectorAll('.scatterlayer .point').length >= points;
}"""


def sweeps(page: Page, url: str) -> dict[str, bool]:
    """Nothing is in the cache. The first sweep also reads the corpus and loads Plotly."""
    visitor, rows = Visitor(page), []

    def timed(title: str, click: Callable[[], None]) -> float:
        started, seconds = time.perf_counter(), []
        click()
        for points in (1, 9):
            page.wait_for_function(_DRAWN, arg=[title, points])
            seconds.append(time.perf_counter() - started)
        visitor.sees("All 90 done")
        seconds.append(time.perf_counter() - started)
        rows.append(
            [title, *(f"{each:.1f} s" for each in seconds), f"{seconds[0] / seconds[2]:.0%}"]
        )
        return seconds[0]

    page.goto(f"{url}/corpora")
    visitor.sees("Prettenhofer and Stein")
    firsts = [timed("Low-rank strength γ", lambda: visitor.go("Sensitivity"))]
    for title in ("Language matching λ", "Rank cap"):
        page.get_by_role("combobox", name="Parameter").click()
        firsts.append(timed(title, page.get_by_role("option", name=title).click))
    header = ["Sweep", "First point", "Nine points", "Ten seeds", "First over all"]
    table("From the click, at 100 pairs", header, rows)
    return {"an open page shows a sweep's first point in about a second": max(firsts[1:]) < 1.5}


def photograph(page: Page, url: str, path: str) -> dict[str, bool]:
    opening = Rounds(page, url)
    opening.sees("Random needs")  # The saving is the last thing to be computed.
    page.wait_for_timeout(2_000)
    page.screenshot(path=path)
    return {}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--screenshot", help="where to save a picture of the opening, and do no more"
    )
    picture = parser.parse_args().screenshot
    expect.set_options(timeout=180_000)
    with tempfile.TemporaryDirectory() as cache, sync_playwright() as playwright:
        os.environ["HTLA_CACHE"] = cache
        with serving([*HTLA, "--data", "nusax:english-javanese"], folder=None) as url:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(180_000)
            targets = photograph(page, url, picture) if picture else sweeps(page, url)
    verdicts(targets)
