"""The dashboard's waits in a real browser, from a new server with an empty cache."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator

import pandas as pd
from playwright.sync_api import Page

from benchmarks.support.report import table
from benchmarks.support.scale import Scale, Targets, run
from benchmarks.support.server import GAMMA, LAMBDA, Opening, new_page, new_server
from htla.teaching.catalogue import LESSONS
from tests.support.driver import Visitor, serving

JUMPS = [(slider, ticks) for slider in (GAMMA, LAMBDA) for ticks in (-3, 3)]
FIRST, FINAL = "Jump to first curves", "Jump to final curves"
SWEEP_VALUES = 9

# The least that Streamlit can do: the same sliders and three lines, with nothing to compute.
_BARE = """
import plotly.graph_objects as go
import streamlit as st
heights = [st.slider(label, 0, 12, 6) for label in {labels}] * ({rounds} // 2)
line = go.Scatter(y=heights, text=["{seeds} seeds"] * {rounds})
names = "Random", "Active (paper)", "Active (ours)"
st.plotly_chart(go.Figure([line.update(name=n).to_plotly_json() for n in names]), key="accuracy")
"""
# The three curves, once all are drawn to their ends, and whether they have every seed.
_CURVES = """([rounds, seeds]) => {
    const chart = document.querySelector('.st-key-accuracy .js-plotly-plot');
    const isWhole = line => /^(Active|Random)/.test(line.name) && line.y.length == rounds;
    const lines = chart?.data?.filter(isWhole);
    return lines?.length == 3 && chart.querySelector('.point') && {
        heights: JSON.stringify(lines.map(line => line.y)),
        isFinal: lines.every(line => line.text.every(text => text.endsWith(`${seeds} seeds`))),
    };
}"""
_IS_FINAL = f"opening => ({_CURVES})(opening)?.isFinal"
# From the mouse's release to the frames that show new curves, and final ones.
_WATCH = f"""opening => {{
    const curves = {_CURVES}, before = curves(opening).heights, waits = [];
    let pressed;
    addEventListener('pointerup', event => pressed = event.timeStamp, true);
    window.waited = null;
    (function look() {{
        const now = curves(opening), isNew = now && now.heights != before;
        if (isNew) waits.push((performance.now() - pressed) / 1000);
        isNew && now.isFinal ? window.waited = [waits[0], waits.at(-1)] : setTimeout(look, 20);
    }})();
}}"""
Waits = Iterator[tuple[str, float]]


def timed(act: Callable[[], object], finish: Callable[[], object]) -> float:
    started = time.perf_counter()
    act()
    finish()
    return time.perf_counter() - started


def means(waits: Iterable[tuple[str, float]]) -> pd.Series:
    return pd.DataFrame(waits).groupby(0, sort=False)[1].mean()


def slider_waits(scale: Scale, page: Page, url: str, is_bare: bool = False) -> Waits:
    """The opening, and three ticks of each slider in each direction from its finished page."""
    opening, visitor = Opening.at(scale), Visitor(page)
    seconds = timed(
        lambda: page.goto(f"{url}/{opening.link}"),
        lambda: page.wait_for_function(_IS_FINAL, arg=list(opening), polling=20),
    )
    yield "Opening to final curves", seconds
    for label, ticks in scale.size(JUMPS, JUMPS[:1]):
        for move in (ticks, -ticks):
            if not is_bare:
                visitor.sees("Random needs")
            page.wait_for_timeout(scale.size(3_000, 500))  # The visitor reads.
            page.evaluate(_WATCH, list(opening))
            visitor.drag(label, move)
            waits = page.wait_for_function("window.waited", polling=200).json_value()
            if move == ticks:
                yield from zip((FIRST, FINAL), waits, strict=True)


def sliders(scale: Scale) -> Targets:
    with new_server(scale) as url, new_page(scale) as page:
        ours = means(slider_waits(scale, page, url))
    source = _BARE.format(labels=(GAMMA, LAMBDA), **Opening.at(scale)._asdict())
    (script := scale.scratch / "bare.py").write_text(source, encoding="utf-8")
    flags = "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"
    streamlit = [sys.executable, "-m", "streamlit", "run", str(script), *flags]
    with serving(streamlit, scale.scratch, "--server.port") as url, new_page(scale) as page:
        bare = means(slider_waits(scale, page, url, is_bare=True))
    rows = ([wait, f"{seconds:.2f}", f"{bare[wait]:.2f}"] for wait, seconds in ours.items())
    table("Mean seconds on the main page", ["Wait", "htla", "A bare Streamlit chart"], rows)
    return {"the first curves take at most 3× a bare chart's time": ours[FIRST] <= 3 * bare[FIRST]}


def page_waits(scale: Scale, page: Page, url: str) -> Waits:
    """Each starts from a page that is open, so that loading Streamlit is not on the clock."""
    opening, visitor = Opening.at(scale), Visitor(page)
    page.goto(f"{url}/sensitivity?seeds={opening.seeds}&at={scale.size(100, 20)}")
    visitor.sees(f"All {SWEEP_VALUES * opening.seeds} done")
    page.get_by_role("combobox", name="Heat map against").click()
    is_done = page.get_by_text(f"All {SWEEP_VALUES**2 * opening.seeds} done").first.wait_for
    yield "Heat map", timed(page.get_by_role("option", name=LAMBDA).click, is_done)

    for lesson in list(LESSONS.values())[: scale.size(None, 1)]:
        page.goto(f"{url}/lessons")
        page.get_by_role("button", name=lesson.title).click()
        guess = page.get_by_role("button", name=lesson.choices[0]).first
        yield "Lesson", timed(guess.click, page.locator(".js-plotly-plot .point").first.wait_for)

    page.goto(f"{url}/{opening.link}")
    visitor.sees("Random needs")
    button = page.get_by_role("button", name="Explorer file").first
    yield "Explorer file", timed(button.click, lambda: page.wait_for_event("download"))


def other_pages(scale: Scale) -> None:
    with new_server(scale) as url, new_page(scale) as page:
        waits = means(page_waits(scale, page, url))
    table("Mean seconds elsewhere", ["Wait", "htla"], ([w, f"{s:.2f}"] for w, s in waits.items()))


if __name__ == "__main__":
    run(__doc__, sliders, other_pages)
