"""A page's side of the workers: asking for results, and drawing them as they arrive."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from htla.dashboard.components.elements import csv_button, show_error
from htla.dashboard.runtime.demand import Call, Demand, Work
from htla.dashboard.runtime.scheduler import DIED, server_scheduler
from htla.dashboard.state import shared
from htla.experiments.engine.experiment import Experiment
from htla.experiments.engine.progress import Progress
from htla.reporting.summaries import progress_summary

REFRESH_SECONDS = 0.5
REFRESH_SECONDS_PER_VISITOR = 0.1  # A crowd's redraws must leave the server time for clicks.
FIRST_RESULT_SECONDS = 1.5  # Worth waiting, rather than draw an empty chart and then a full one.


def request(works: Sequence[Work], speculative: Iterable[Experiment] = ()) -> Demand:
    """The visitor's demand for these works, which replaces any other of theirs."""
    state, visitor = st.session_state, _visitor()
    demand: Demand | None = state.get("demand")
    if not demand or demand.works != works:
        is_watched = partial(st.runtime.get_instance().is_active_session, visitor)
        demand = state.demand = Demand(works, shared.cache(), is_watched, speculative)
    server_scheduler().submit(visitor, demand)
    return demand


def withdraw() -> None:
    """Stop the visitor's work."""
    if st.session_state.pop("demand", None):
        server_scheduler().submit(_visitor(), None)


def _visitor() -> str:
    context = get_script_run_ctx()
    assert context
    return context.session_id


def await_first(demand: Demand, is_drawable: Callable[[], object] = lambda: False) -> None:
    """Wait briefly, for something to draw or for the demand's end."""
    deadline, news = time.monotonic() + FIRST_RESULT_SECONDS, server_scheduler().news
    while demand.running and not is_drawable() and time.monotonic() < deadline:
        st.session_state.get("demand")  # Streamlit stops here if newer input has come.
        with news:
            news.wait(0.02)


def keep_drawing(draw: Callable[[], None], on_timer: bool, is_outdated: Callable[[], bool]) -> None:
    """Draw this part, again and again if `on_timer`, and the whole page once it is outdated."""
    crowd = server_scheduler().waiting_visitors()
    interval = max(REFRESH_SECONDS, REFRESH_SECONDS_PER_VISITOR * crowd)
    is_first = True

    @st.fragment(run_every=interval if on_timer else None)
    def redraw() -> None:
        nonlocal is_first
        if not is_first and is_outdated():
            st.rerun()
        is_first = False
        draw()

    redraw()


def show_status(demand: Demand, share: float, text: str) -> None:
    """The demand's progress, or its error with a button to try again."""
    if demand.error:
        show_error(demand.error)
        st.button("Try again", icon=":material/refresh:", on_click=withdraw)
    elif demand.deaths:
        st.progress(share, f"{DIED} Its fit was started again. {text}")
    else:
        st.progress(share, f"The server is busy. {text}" if demand.queued else text)


def wait_for(works: Sequence[Work], title: str = "Computing") -> bool:
    """Whether the works are complete. Until then, the page shows their progress."""
    await_first(request(works))
    if all(work.complete for work in works):
        return True

    def draw() -> None:
        parts = [work.progress() for work in works if isinstance(work, Experiment)]
        progress = Progress.sum([Progress(0, 0, 0), *parts])
        if stages := [work.stage for work in works if isinstance(work, Call) and not work.complete]:
            show_status(request(works), 0.0, f"{stages[0]}…")
        else:
            show_status(request(works), progress.share, f"{title}: {progress_summary(progress)}…")

    error = request(works).error
    keep_drawing(draw, not error, lambda: bool(error) or not request(works).running)
    return False


def result_of(call: Call) -> Any:
    """The call's result, or None and a progress bar."""
    return call.result if call.complete or wait_for([call]) else None


def follow(experiment: Experiment, name: str, draw: Callable[[pd.DataFrame], None]) -> None:
    """Run an experiment, with its progress, Stop and Resume above `draw(records so far)`."""
    experiment = shared.experiment(experiment)

    def demand() -> Demand | None:
        is_stopped = st.session_state.get("stopped") == experiment.key
        return None if is_stopped else request([experiment])

    def draw_with_status() -> None:
        _status_row(experiment, demand(), name)
        draw(experiment.records())

    def is_running() -> bool:
        return bool((current := demand()) and current.running)

    if first := demand():
        await_first(first, lambda: experiment.results)
    on_timer = is_running()
    keep_drawing(draw_with_status, on_timer, lambda: on_timer != is_running())


def _status_row(experiment: Experiment, demand: Demand | None, name: str) -> None:
    progress = experiment.progress()
    text = progress_summary(progress)

    def set_stopped(key: object) -> None:
        st.session_state.stopped = key
        withdraw()

    with st.container(horizontal=True, vertical_alignment="center", key="status"):
        with st.container():
            if progress.share == 1:
                st.caption(f"All {progress.total:,} done.")
            elif demand:
                show_status(demand, progress.share, f"{text}…")
            else:
                st.progress(progress.share, f"Stopped with {text}.")
        if progress.share < 1:  # Each has a place of its own, so a second click undoes nothing.
            for label, icon, key in (
                ("Stop", "stop", experiment.key),
                ("Resume", "play_arrow", None),
            ):
                icon, disabled = f":material/{icon}:", bool(key) != bool(demand)
                st.button(label, icon=icon, disabled=disabled, on_click=set_stopped, args=(key,))
        csv_button(experiment.records, name)
