"""The waits on the opening in a real browser, against those of one bare Streamlit chart."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.report import table, verdicts
from htla import datasets
from tests.support.driver import HTLA, serving

TARGETS = {
    "From the command to the first chart": 1.5,
    "Back": 1.5,
    "Step": 1.5,
    "From a slider's next tick to the first redrawn point": 2,
    "The same for a tick that was not computed ahead": 2,
}
_BARE = """
import plotly.graph_objects as go
import streamlit as st
st.session_state.at = st.session_state.get("at", 0) + st.button("Step") - st.button("Back")
heights = [st.slider("Language matching λ", 0, 9, 9), st.session_state.at]
st.plotly_chart(go.Figure(go.Scatter(y=heights, name="Active (ours)")), key="accuracy")
"""
_CURVE = """(() => {
    const chart = document.querySelector('.st-key-accuracy .js-plotly-plot');
    const line = chart?.data?.find(trace => trace.name == 'Active (ours)');
    return line && chart.querySelector('.point') && JSON.stringify(line.y);
})()"""


def until_changed(page: Page, act: Callable[[], None]) -> float:
    """From the browser's own event to the frame that shows a new curve."""
    page.evaluate(f"""() => {{
        const before = {_CURVE};
        window.waited = new Promise(done => {{
            const start = event => {{
                const look = () => ({_CURVE} || before) != before
                    ? done(performance.now() - event.timeStamp) : requestAnimationFrame(look);
                look();
            }};
            for (const name of ['keydown', 'click'])
                addEventListener(name, start, {{once: true, capture: true}});
        }});
    }}""")
    act()
    return page.evaluate("window.waited") / 1_000


def waits(browser: Browser, command: list[str], flag: str) -> list[float]:
    """With a new server, an empty cache and a new visitor, who reads each result first."""
    with tempfile.TemporaryDirectory() as cache, browser.new_context() as context:
        os.environ["HTLA_CACHE"] = cache
        page, started = context.new_page(), time.perf_counter()
        page.set_default_timeout(300_000)
        with serving(command, cache, flag) as url:
            page.goto(url)
            page.wait_for_function(_CURVE)
            seconds = [time.perf_counter() - started]
            slider = page.get_by_role("slider", name="Language matching λ")
            buttons = (page.get_by_role("button", name=name).first for name in ("Back", "Step"))
            keys = (partial(slider.press, key) for key in ("ArrowLeft", "Home"))
            for act in (*(button.click for button in buttons), *keys):
                if "htla" in command:
                    page.get_by_text("Random needs").first.wait_for()
                page.wait_for_timeout(3_000)
                seconds.append(until_changed(page, act))
    return seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    os.environ["HTLA_DATA"] = str(Path(os.environ["HTLA_DATA"]).resolve())
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        (script := Path(folder, "chart.py")).write_text(_BARE, encoding="utf-8")
        flags = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"
        bare = [sys.executable, "-m", "streamlit", "run", str(script), *flags]
        pages = (HTLA, "--port"), (bare, "--server.port")
        ours, theirs = np.median(
            [[waits(browser, *page) for page in pages] for _ in range(repeats)], axis=0
        )
    results = list(zip(TARGETS.items(), ours, theirs, strict=True))
    rows = [
        [name, f"{a:.2f} s", f"{b:.2f} s", f"{a / b:.1f}×", f"{target:g}×"]
        for (name, target), a, b in results
    ]
    header = ["Wait", "htla", "One bare chart", "Ratio", "Target"]
    table(f"Medians of {repeats}, on {datasets.first_on_disk()}", header, rows)
    verdicts({name: a / b <= target for (name, target), a, b in results})
