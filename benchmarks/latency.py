"""The waits on the main page in a real browser, beside those of bare Streamlit pages."""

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
from tests.support.driver import HTLA, serving

REPEATS = 5
AIMS = {
    "From the command to the first chart": 3.0,
    "From a slider to a redrawn curve": 0.3,
    "Step": 0.5,
}
_EMPTY = """
import streamlit as st
st.session_state.steps = st.session_state.get("steps", 0) + st.button("Step")
st.text(f"At {st.slider('Language matching λ', 0, 9, 9, key='lam')} after {st.session_state.steps}")
"""
_ONE_CHART = f"""{_EMPTY}
import plotly.graph_objects as go
heights = [st.session_state.lam, st.session_state.steps]
st.plotly_chart(go.Figure(go.Scatter(y=heights, name="Active (ours)")), key="accuracy")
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
            seconds = [time.perf_counter() - started]
            slider, step = (
                page.get_by_role("slider", name="Language matching λ"),
                page.get_by_role("button", name="Step"),
            )
            for act in (lambda: slider.press("Home"), step.first.click):
                if ours := "htla" in command:
                    page.get_by_text("Means of 10 seeds").first.wait_for()
                page.wait_for_timeout(5_000 if ours else 500)  # A visitor reads first.
                seconds.append(until_changed(page, shown, act))
    return seconds


def bare(script: Path, text: str) -> list[str]:
    script.write_text(text, encoding="utf-8")
    flags = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"
    return [sys.executable, "-m", "streamlit", "run", str(script), *flags]


if __name__ == "__main__":
    os.environ["HTLA_DATA"] = str(Path(os.environ["HTLA_DATA"]).resolve())
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages = [
            ([*HTLA, "--data", JAVANESE], "--port", _CURVE),
            (bare(Path(folder, "empty.py"), _EMPTY), "--server.port", _TEXT),
            (bare(Path(folder, "chart.py"), _ONE_CHART), "--server.port", _CURVE),
        ]
        medians = [
            np.median([waits(browser, *page) for _ in range(REPEATS)], axis=0) for page in pages
        ]
    results = list(zip(AIMS.items(), np.transpose(medians), strict=True))
    rows = [
        [
            name,
            *(f"{each:.2f} s" for each in seconds),
            f"{seconds[0] / seconds[1]:.1f}×",
            f"{aim:g} s",
        ]
        for (name, aim), seconds in results
    ]
    header = ["Wait", "htla", "An empty page", "One bare chart", "Over the empty page", "Aim"]
    table(f"Medians of {REPEATS}", header, rows)
    verdicts({name: seconds[0] <= aim for (name, aim), seconds in results})
