"""The waits on the main page in a real browser, beside those of an empty Streamlit page."""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.report import table, verdicts
from benchmarks.tasks import JAVANESE
from tests.driver import HTLA, serving

REPEATS = 5
AIMS = {
    "From the command to the first chart": 3.0,
    "From a slider to a redrawn curve": 0.3,
    "Step": 0.5,
}
_EMPTY = """
import streamlit as st
st.session_state.steps = st.session_state.get("steps", 0) + st.button("Step")
st.text(f"At {st.slider('Language matching λ', 0, 9, 9)} after {st.session_state.steps}")
"""
_CURVE = """(() => {
    const chart = document.querySelector('.st-key-accuracy .js-plotly-plot');
    const line = chart?.data?.find(trace => trace.name == 'Active (ours)');
    return line && chart.querySelector('.point') && JSON.stringify(line.y);
})()"""
_TEXT = "document.querySelector('[data-testid=stText]')?.innerText"


def until_changed(page: Page, shown: str, act: Callable[[], None]) -> float:
    """From the browser's own event to the frame that shows something new."""
    page.evaluate(f"""() => {{
        const before = {shown};
        window.waited = new Promise(done => {{
            const start = event => {{
                const look = () => ({shown} || before) != before
                    ? done(performance.now() - event.timeStamp) : requestAnimationFrame(look);
                look();
            }};
            for (const name of ['keydown', 'click'])
                addEventListener(name, start, {{once: true, capture: true}});
        }});
    }}""")
    act()
    return page.evaluate("window.waited") / 1_000


def waits(browser: Browser, command: list[str], flag: str, shown: str) -> list[float]:
    """With a new server, an empty cache and a new visitor."""
    with tempfile.TemporaryDirectory() as cache, browser.new_context() as context:
        os.environ["HTLA_CACHE"] = cache
        page, started = context.new_page(), time.perf_counter()
        page.set_default_timeout(180_000)
        with serving(command, cache, flag) as url:
            page.goto(url)
            page.wait_for_function(shown)
            found = [time.perf_counter() - started]
            slider, step = (
                page.get_by_role("slider", name="Language matching λ"),
                page.get_by_role("button", name="Step"),
            )
            for act in (lambda: slider.press("Home"), step.first.click):
                if shown == _CURVE:
                    page.get_by_text("Means of 10 seeds").first.wait_for()
                page.wait_for_timeout(5_000 if shown == _CURVE else 500)  # A visitor reads first.
                found.append(until_changed(page, shown, act))
    return found


if __name__ == "__main__":
    os.environ["HTLA_DATA"] = str(Path(os.environ["HTLA_DATA"]).resolve())
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        (script := Path(folder, "empty.py")).write_text(_EMPTY, encoding="utf-8")
        bare = [sys.executable, "-m", "streamlit", "run", str(script), "--server.address=127.0.0.1"]
        bare.append("--browser.gatherUsageStats=false")
        pages = ([*HTLA, "--data", JAVANESE], "--port", _CURVE), (bare, "--server.port", _TEXT)
        ours, empty = (
            np.median([waits(browser, *page) for _ in range(REPEATS)], axis=0) for page in pages
        )
    found = list(zip(AIMS.items(), ours, empty, strict=True))
    rows = [
        [name, f"{own:.2f} s", f"{least:.2f} s", f"{own / least:.1f}×", f"{aim:g} s"]
        for (name, aim), own, least in found
    ]
    table(f"Medians of {REPEATS}", ["Wait", "htla", "An empty page", "Ratio", "Aim"], rows)
    verdicts({name: own <= aim for (name, aim), own, _ in found})
