"""The dashboard's waits in a real browser, against the release's and a bare Streamlit chart's.

Every visit has a new server and an empty cache. Without `HTLA_DATA`, the corpus is simulated.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.release import RELEASE, ROOT, environment, released
from benchmarks.report import table, verdicts
from htla import datasets
from htla.teaching.catalogue import LESSONS
from tests.support.driver import HTLA, Visitor, serving

GAMMA, LAMBDA = "Low-rank strength γ", "Language matching λ"
JUMPS = [(slider, ticks) for slider in (GAMMA, LAMBDA) for ticks in (-3, 3)]
OPENING, FINAL, FIRST = "Opening to final curves", "Jump to final curves", "Jump to first curves"
# The largest share of the release's wait. The first curves' is of the bare chart's.
TARGETS = {OPENING: 1 / 4, FINAL: 1 / 8, FIRST: 3}
TARGETS |= {"Heat map": 1 / 5, "Lesson": 1 / 5, "Explorer file": 1 / 3}
READING_MILLISECONDS = 3_000

_BARE = f"""
import plotly.graph_objects as go
import streamlit as st
heights = [st.slider(label, 0, 12, 6) for label in {(GAMMA, LAMBDA)}] * 6
line = go.Scatter(y=heights, text=["10 seeds"] * 12)
names = "Random", "Active (paper)", "Active (ours)"
st.plotly_chart(go.Figure([line.update(name=n).to_plotly_json() for n in names]), key="accuracy")
"""
# The three curves, once all are drawn to their ends, and whether they have every seed.
_CURVES = """() => {
    const chart = document.querySelector('.st-key-accuracy .js-plotly-plot');
    const isWhole = line => /^(Active|Random)/.test(line.name) && line.y.length == 12;
    const lines = chart?.data?.filter(isWhole);
    return lines?.length == 3 && chart.querySelector('.point') && {
        heights: JSON.stringify(lines.map(line => line.y)),
        isFinal: lines.every(line => line.text.every(text => text.endsWith('10 seeds'))),
    };
}"""
# From the mouse's release to the frames that show new curves, and final ones.
_WATCH = f"""() => {{
    const curves = {_CURVES}, before = curves().heights, waits = [];
    let pressed;
    addEventListener('pointerup', event => pressed = event.timeStamp, true);
    window.waited = new Promise(done => (function look() {{
        const now = curves(), isNew = now && now.heights != before;
        if (isNew) waits.push((performance.now() - pressed) / 1000);
        isNew && now.isFinal ? done([waits[0], waits.at(-1)]) : setTimeout(look, 20);
    }})());
}}"""
Waits = Iterator[tuple[str, float]]


def timed(act: Callable[[], object], finish: Callable[[], object]) -> float:
    started = time.perf_counter()
    act()
    finish()
    return time.perf_counter() - started


def sees(page: Page, text: str) -> Callable[[], None]:
    return page.get_by_text(text).first.wait_for


def jumps(page: Page, is_bare: bool = False) -> Waits:
    """Three ticks of each slider in each direction, each from the opening's finished page."""
    for label, ticks in JUMPS:
        for move in (ticks, -ticks):
            if not is_bare:
                sees(page, "Random needs")()
            page.wait_for_timeout(READING_MILLISECONDS)
            page.evaluate(_WATCH)
            Visitor(page).drag(label, move)
            waits = page.evaluate("window.waited")
            if move == ticks:
                yield from zip((FIRST, FINAL), waits, strict=True)


def sliders(page: Page, url: str, is_bare: bool = False) -> Waits:
    is_final = f"({_CURVES})()?.isFinal"
    yield (
        OPENING,
        timed(lambda: page.goto(url), lambda: page.wait_for_function(is_final, polling=20)),
    )
    yield from jumps(page, is_bare)


def others(page: Page, url: str) -> Waits:
    """Each starts from a page that is open, so that loading Streamlit is not on the clock."""
    page.goto(f"{url}/sensitivity")
    sees(page, "All 90 done")()
    page.get_by_role("combobox", name="Heat map against").click()
    yield (
        "Heat map",
        timed(page.get_by_role("option", name=LAMBDA).click, sees(page, "All 810 done")),
    )

    for lesson in LESSONS.values():
        page.goto(f"{url}/lessons")
        page.get_by_role("button", name=lesson.title).click()
        guess = page.get_by_role("button", name=lesson.choices[0]).first
        yield "Lesson", timed(guess.click, page.locator(".js-plotly-plot .point").first.wait_for)

    page.goto(url)
    sees(page, "Random needs")()
    button = page.get_by_role("button", name="Explorer file").first
    yield "Explorer file", timed(button.click, lambda: page.wait_for_event("download"))


@contextmanager
def visit(browser: Browser, folder: Path, bare: bool = False) -> Iterator[tuple[Page, str]]:
    """A new visitor, and a new server of the version in this folder or of the bare chart."""
    with tempfile.TemporaryDirectory() as cache, browser.new_context() as context:
        (script := Path(cache, "chart.py")).write_text(_BARE, encoding="utf-8")
        flags = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"
        streamlit = [sys.executable, "-m", "streamlit", "run", str(script), *flags]
        command = (streamlit, cache, "--server.port") if bare else (HTLA, folder)
        context.set_default_timeout(3_600_000)
        with (
            patch.dict(os.environ, environment(folder), HTLA_CACHE=cache),
            serving(*command) as url,
        ):
            yield context.new_page(), url


def logged(version: str, waits: Waits) -> Iterator[tuple[str, str, float]]:
    """The waits as rows. Each is printed at once, since the release's take many minutes."""
    for wait, seconds in waits:
        print(f"{version}: {wait}, {seconds:.2f} s", file=sys.stderr)
        yield version, wait, seconds


def main() -> None:
    parts = {"sliders": sliders, "others": others}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--only", choices=parts)
    arguments, rows = parser.parse_args(), []
    with released() as release, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in ([arguments.only] if arguments.only else [*parts]) * arguments.repeats:
            for version, folder in ("now", ROOT), (RELEASE, release):
                with visit(browser, folder) as tab:
                    rows += logged(version, parts[name](*tab))
            if name == "sliders":
                with visit(browser, ROOT, bare=True) as tab:
                    rows += logged("bare", sliders(*tab, is_bare=True))

    waits = pd.DataFrame(rows, columns=["version", "wait", "seconds"])
    means = waits.groupby(["wait", "version"], sort=False)["seconds"].mean()
    cells, targets = [], {}
    for wait in waits["wait"].unique():
        against = "bare" if wait == FIRST else RELEASE
        ours, theirs = means[wait, "now"], means[wait, against]
        numbers = f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.3g}", f"{TARGETS[wait]:.3g}"
        cells.append([wait, against, *numbers])
        targets[wait] = ours / theirs <= TARGETS[wait]
    header = ["Wait", "Against", "Now", "There", "Ratio", "At most"]
    table(f"Mean waits, on {datasets.first_on_disk()}", header, cells)
    verdicts(targets)


if __name__ == "__main__":
    main()
