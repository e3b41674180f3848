"""A page's side of the workers: asking for results, and drawing them as they arrive.

A page runs once for each input. It stays running while results arrive, and redraws their places.
Newer input ends it, as it does any Streamlit script.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st

from htla.compute.experiment import Experiment
from htla.compute.progress import Progress
from htla.dashboard.components.elements import show_error
from htla.dashboard.runtime.demand import Call, Demand, Work
from htla.dashboard.runtime.scheduler import DIED, server_scheduler
from htla.dashboard.state import shared
from htla.reporting.summaries import progress_summary

REDRAW_SECONDS = 0.8  # Between drawings, but for a finished work's. Each slows the workers.
REDRAW_SECONDS_PER_VISITOR = 0.1  # A crowd's drawings must leave the server time for clicks.
FIRST_RESULT_SECONDS = 1.0  # Worth waiting, rather than draw an empty chart and then a full one.
INPUT_SECONDS = 0.02  # How soon newer input is noticed.


@dataclass
class _Part:
    """A part of the page, and the version of the results that it shows."""

    draw: Callable[[], None]
    version: Callable[[], object]
    shown: object


@dataclass
class _PageRun:
    demand: Demand
    parts: list[_Part] = field(default_factory=list)
    has_shown_error: bool = False


def begin() -> None:
    """Start a run of the page. The last run's works go on until this one asks for others."""
    st.session_state.page_run = _PageRun(Demand(shared.cache()))


def _page_run() -> _PageRun:
    run: _PageRun = st.session_state.page_run
    return run


def request(works: Sequence[Work], *, urgent: bool = False) -> Demand:
    """Ask for these works, after those that the page has asked for unless they are `urgent`."""
    demand = _page_run().demand
    both = [*works, *demand.works] if urgent else [*demand.works, *works]
    demand.works = list(dict.fromkeys(both))
    server_scheduler().submit(st.session_state.setdefault("visitor", uuid4()), demand)
    return demand


def _wait(is_over: Callable[[], object], seconds: float) -> None:
    deadline, changed = time.monotonic() + seconds, server_scheduler().changed
    # Reading the session is where Streamlit ends the run for newer input, or for a closed tab.
    while (demand := _page_run().demand).running and not is_over() and time.monotonic() < deadline:
        if demand.is_abandoned:  # The page was slow to draw, and is still here.
            request([])
        demand.seen = time.monotonic()
        with changed:
            changed.wait(INPUT_SECONDS)


def await_first(is_drawable: Callable[[], object]) -> None:
    """Wait briefly for something to draw."""
    _wait(is_drawable, FIRST_RESULT_SECONDS)


def _redraws(works: Sequence[Work] | None = None) -> Iterator[None]:
    """The moments to draw again, until these works or all are complete, or one has failed."""
    demand = _page_run().demand

    def unfinished() -> int:
        return sum(not work.complete for work in works or demand.works)

    marker = st.empty()
    marker.html('<span class="waiting"></span>')  # It hides what only the last run drew.
    while (left := unfinished()) and not demand.error:
        crowd = server_scheduler().waiting_visitors()
        _wait(lambda: unfinished() < left, max(REDRAW_SECONDS, REDRAW_SECONDS_PER_VISITOR * crowd))
        yield
    marker.empty()


def keep_drawing(draw: Callable[[], None], version: Callable[[], object]) -> None:
    """Draw a part now, and again whenever its version has changed."""
    _page_run().parts.append(_Part(draw, version, version()))
    draw()


def finish() -> None:
    """End the page: keep its parts up to date until its works are complete."""
    run = _page_run()

    def update() -> None:
        for part in run.parts:
            if (version := part.version()) != part.shown:
                part.shown = version
                part.draw()

    if not request([]).running:
        update()
    if run.parts and run.demand.running:
        for _ in _redraws():
            update()
        update()


def has_failed() -> bool:
    return bool(_page_run().demand.error)


def status_of(works: Sequence[Work]) -> object:
    """A version for `show_status`."""
    demand = _page_run().demand
    stages = [work.stage if isinstance(work, Call) else len(work.results) for work in works]
    return stages, [work.complete for work in works], demand.error, len(demand.deaths)


def show_status(place: Any, share: float, text: str) -> None:
    """In an `st.empty`: the progress, or the error with a button to try again."""
    run = _page_run()
    if not run.demand.error:
        note = f"{DIED} Its fit was started again. " if run.demand.deaths else ""
        place.progress(share, note + text)
    elif not run.has_shown_error:
        run.has_shown_error = True
        with place.container():
            show_error(run.demand.error)
            st.button("Try again", icon=":material/refresh:")


def show_progress(place: Any, works: Sequence[Work], title: str) -> None:
    if stages := [work.stage for work in works if isinstance(work, Call) and not work.complete]:
        show_status(place, 0.0, f"{stages[0]}…")
        return
    parts = [work.progress() for work in works if isinstance(work, Experiment)]
    progress = Progress.sum([Progress(0, 0, 0), *parts])
    show_status(place, progress.share, f"{title}: {progress_summary(progress)}…")


def wait_for(works: Sequence[Work], title: str = "Computing") -> bool:
    """Wait here, with a progress bar. False, and the error in its place, if a work has failed."""

    def are_complete() -> bool:
        return all(work.complete for work in works)

    # Always there, so that what follows has the same place on the page after any wait.
    with st.container():
        if not are_complete():
            request(works, urgent=True)
            await_first(are_complete)
        if not are_complete():
            show_progress(place := st.empty(), works, title)
            for _ in _redraws(works):
                show_progress(place, works, title)
            if are_complete():
                place.empty()
    return are_complete()


def result_of(call: Call) -> Any:
    """The call's result, after a wait. None, and the error in its place, if it has failed."""
    return call.result if wait_for([call]) else None
