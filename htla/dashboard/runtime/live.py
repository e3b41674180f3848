"""A visitor's one worker, and what a page shows while that worker computes."""

from collections.abc import Callable
from functools import cache, partial

import pandas as pd
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from threadpoolctl import threadpool_limits

from htla.dashboard.components.elements import escape_markdown, offer_csv
from htla.dashboard.runtime.job_queue import EXPERIMENTS, JobQueue
from htla.dashboard.runtime.throttle import Throttle
from htla.dashboard.runtime.worker import Worker
from htla.dashboard.state import shared
from htla.experiments.engine.cache import Cache
from htla.experiments.engine.experiment import Experiment
from htla.io.records import counted
from htla.numerics import BLAS_THREADS
from htla.reporting.summaries import progress_summary

REFRESH_SECONDS = 0.8
FIRST_RESULT_SECONDS = 0.8  # Worth waiting, rather than draw an empty chart and then a full one.

Work = Callable[[Worker], None]


@cache
def limit_threads() -> None:
    """Once, for the whole server."""
    threadpool_limits(BLAS_THREADS)


def worker_for(task: object, work: Work, turns: JobQueue = EXPERIMENTS) -> Worker:
    """The worker that is on this task, or a new one in place of whichever was there."""
    session_state = st.session_state
    if "worker" not in session_state or session_state.task != task or session_state.worker.gave_up:
        dismiss()
        context = get_script_run_ctx()
        assert context
        watched = partial(st.runtime.get_instance().is_active_session, context.session_id)
        session_state.update(task=task, worker=Worker(work, turns, watched))
    worker: Worker = session_state.worker
    return worker


def dismiss() -> None:
    if worker := st.session_state.pop("worker", None):
        worker.stop()


def show_progress(worker: Worker, share: float, text: str) -> None:
    if worker.ahead:
        text = f"The server is busy. Yours is queued behind {counted(worker.ahead, 'other job')}."
    st.progress(share, text)


def wait_for(
    task: object,
    work: Work,
    progress: Callable[[], tuple[float, str] | None],
    turns: JobQueue = EXPERIMENTS,
) -> bool:
    """Whether the page can be drawn, which `progress` says with None. Until then it shows a bar."""
    worker = worker_for(task, work, turns)
    if not progress():
        return True
    if worker.finished.wait(0.1):
        if worker.error:
            st.error(escape_markdown(worker.error))
        return not worker.error

    @st.fragment(run_every=REFRESH_SECONDS / 2)
    def bar() -> None:
        worker = worker_for(task, work, turns)
        if worker.finished.is_set() or not (now := progress()):
            st.rerun()
        show_progress(worker, *now)

    bar()
    return False


def follow(batch: Experiment, name: str, draw: Callable[[pd.DataFrame], None]) -> None:
    """Progress, with Stop and Resume, above whatever `draw` makes of the records so far."""
    batch = shared.like(batch)

    def work(worker: Worker) -> None:
        for job in batch.jobs(Cache()):
            if batch.done:
                worker.drawable.set()
            worker.perform(batch, [job])

    def running() -> Worker | None:
        if st.session_state.get("paused") is batch:
            return None
        worker = worker_for(batch, work)
        return None if worker.finished.is_set() else worker

    if worker := running():
        worker.drawable.wait(FIRST_RESULT_SECONDS)
        worker.finished.wait(0.05)
    timed, pace = bool(running()), Throttle()

    @st.fragment(run_every=REFRESH_SECONDS if timed else None)
    def redraw() -> None:
        if worker := running():
            pace.rest(worker)
        worker = running()
        if timed != bool(worker) or "destination" in st.session_state:
            st.rerun()  # Only a whole rerun starts or stops the timer, or changes the page.
        with pace.drawing(worker):
            _status(batch, worker, name)
            draw(batch.records())

    redraw()


def _status(batch: Experiment, running: Worker | None, name: str) -> None:
    progress, last = batch.progress(), st.session_state.get("worker")
    share, text = progress.done / progress.total, progress_summary(progress)

    def pause(paused: Experiment | None) -> None:
        st.session_state.paused = paused
        dismiss()

    with st.container(horizontal=True, vertical_alignment="center", key="status"):
        if last and last.error:
            st.error(escape_markdown(last.error))
        elif running:
            show_progress(running, share, f"{text}…")
            st.button("Stop", icon=":material/stop:", on_click=pause, args=(batch,))
        elif share < 1:
            st.progress(share, f"Stopped with {text}.")
            st.button("Resume", icon=":material/play_arrow:", on_click=pause, args=(None,))
        else:
            st.caption(f"All {progress.total:,} done.", width="stretch")
        offer_csv(batch.records, name)
