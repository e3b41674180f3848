"""A page's side of the pool: asking for experiments, and drawing their results as they arrive.

A page runs once for each input. It stays running while results arrive, and redraws their places.
Newer input ends it, as it does any Streamlit script.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import loky
import streamlit as st
from cachetools import cached
from threadpoolctl import threadpool_limits

from htla.compute import launch
from htla.compute.executors import ProcessWorker
from htla.compute.experiment import Experiment
from htla.compute.pool import DIED, Pool, Visit
from htla.compute.progress import Progress
from htla.dashboard.components.elements import show_error
from htla.dashboard.runtime import WORKER_IMPORTS
from htla.dashboard.runtime.calls import Call
from htla.dashboard.state import registry
from htla.errors import InputError
from htla.numerics import BLAS_THREADS

log = logging.getLogger(__name__)

MAX_CORES = 8  # One thread cannot keep more workers busy.
SPARE_WORKERS = 6  # Beyond the cores.
ABANDONED_SECONDS = 5  # A page that waits looks many times a second, until its visitor leaves.
REDRAW_SECONDS = 0.8  # Between drawings, but for a finished experiment's. Each slows the workers.
REDRAW_SECONDS_PER_VISITOR = 0.1  # A crowd's drawings must leave the server time for clicks.
FIRST_RESULT_SECONDS = 1.0  # Worth waiting, rather than draw an empty chart and then a full one.
INPUT_SECONDS = 0.02  # How soon newer input is noticed.


@cached({}, condition=threading.Condition())
def _pool() -> Pool:
    """The server's pool, which a thread of its own keeps going."""

    def serve() -> None:
        while True:
            pool.step()

    threadpool_limits(BLAS_THREADS)  # For the little that the pages compute themselves.
    cores, method = min(loky.cpu_count(), MAX_CORES), launch.preload(WORKER_IMPORTS)
    workers = [ProcessWorker(method, background=True) for _ in range(cores + SPARE_WORKERS)]
    pool = Pool(workers, cores)
    threading.Thread(target=serve, name="pool", daemon=True).start()
    return pool


@dataclass(eq=False)
class _PageRun(Visit):
    updates: list[Callable[[], None]] = field(default_factory=list)  # One for each live part.
    has_shown_error: bool = False


def begin() -> None:
    """Start a run of the page. The last run's jobs go on until this one asks for others."""
    st.session_state.page_run = _PageRun(registry.cache())


def _page_run() -> _PageRun:
    run: _PageRun = st.session_state.page_run
    return run


def request(experiments: Sequence[Experiment], *, urgent: bool = False) -> None:
    """Ask for these, after those that the page has asked for unless they are `urgent`."""
    run = _page_run()
    both = [*experiments, *run.experiments] if urgent else [*run.experiments, *experiments]
    run.experiments, run.expires = list(dict.fromkeys(both)), time.monotonic() + ABANDONED_SECONDS
    _pool().submit(st.session_state.setdefault("visitor", uuid4()), run)


def _wait(is_over: Callable[[], object], seconds: float) -> None:
    deadline, changed = time.monotonic() + seconds, _pool().changed
    # Reading the session is where Streamlit ends the run for newer input, or for a closed tab.
    while (run := _page_run()).running and not is_over() and time.monotonic() < deadline:
        if run.expires < time.monotonic() + ABANDONED_SECONDS - 1:
            request([])  # The page is still here, even if it was slow to draw.
        with changed:
            changed.wait(INPUT_SECONDS)


def await_first(is_drawable: Callable[[], object]) -> None:
    """Wait briefly for something to draw."""
    _wait(is_drawable, FIRST_RESULT_SECONDS)


def _redraws(experiments: Sequence[Experiment] = ()) -> Iterator[None]:
    """The moments to draw again, until these experiments or all are complete, or one has failed."""
    run = _page_run()

    def unfinished() -> int:
        return sum(not each.complete for each in experiments or run.experiments)

    marker = st.empty()
    marker.html('<span class="waiting"></span>')  # It hides what only the last run drew.
    while (left := unfinished()) and not run.error:
        crowd = len(_pool().running_visits())
        _wait(lambda: unfinished() < left, max(REDRAW_SECONDS, REDRAW_SECONDS_PER_VISITOR * crowd))
        yield
    marker.empty()


def keep_drawing(draw: Callable[[], None], version: Callable[[], object]) -> None:
    """Draw a part now, and again whenever its version has changed."""
    shown = version()

    def update() -> None:
        nonlocal shown
        if (latest := version()) != shown:
            shown = latest
            draw()

    _page_run().updates.append(update)
    draw()


def finish() -> None:
    """End the page: keep its parts up to date until its experiments are complete."""
    run = _page_run()

    def update_all() -> None:
        for update in run.updates:
            update()

    request([])
    if not run.running:
        update_all()
    if run.updates and run.running:
        for _ in _redraws():
            update_all()
        update_all()


def has_failed() -> bool:
    return bool(_page_run().error)


def status_of(experiments: Sequence[Experiment]) -> object:
    """A version for `show_status`."""
    states = [(each.stage, len(each.results), each.complete) for each in experiments]
    return states, _page_run().error, len(_page_run().retried)


def show_status(place: Any, share: float, text: str) -> None:
    """In an `st.empty`: the progress, or the error with a button to try again."""
    run = _page_run()
    if not (error := run.error):
        place.progress(share, f"{DIED} Its fit was started again. {text}" if run.retried else text)
    elif not run.has_shown_error:
        run.has_shown_error = True
        with place.container():
            show_error(error if str(error) else type(error).__name__)
            st.button("Try again", icon=":material/refresh:")
        if not isinstance(error, InputError):
            log.error("A fit failed.", exc_info=error)


def show_progress(place: Any, experiments: Sequence[Experiment], title: str) -> None:
    if stages := [each.stage for each in experiments if each.stage and not each.complete]:
        show_status(place, 0.0, f"{stages[0]}…")
        return
    parts = [each.progress() for each in experiments if not each.stage]
    progress = Progress.sum([Progress(0, 0, 0), *parts])
    show_status(place, progress.share, f"{title}: {progress}…")


def wait_for(experiments: Sequence[Experiment], title: str = "Computing") -> bool:
    """Wait here, with a progress bar. False, and the error in its place, if one has failed."""

    def are_complete() -> bool:
        return all(each.complete for each in experiments)

    # Always there, so that what follows has the same place on the page after any wait.
    with st.container():
        if not are_complete():
            request(experiments, urgent=True)
            await_first(are_complete)
        if not are_complete():
            show_progress(place := st.empty(), experiments, title)
            for _ in _redraws(experiments):
                show_progress(place, experiments, title)
            if are_complete():
                place.empty()
    return are_complete()


def result_of(call: Call) -> Any:
    """The call's result, after a wait. None, and the error in its place, if it has failed."""
    return call.result if wait_for([call]) else None
