"""A visitor's one worker, and what a page shows while that worker computes."""

import time
from collections.abc import Callable, Hashable, Sequence
from functools import cache, partial

import pandas as pd
import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from threadpoolctl import threadpool_limits

from htla.dashboard.components.elements import csv_button, escape_markdown
from htla.dashboard.runtime.job_queue import EXPERIMENTS, JobQueue
from htla.dashboard.runtime.worker import Worker
from htla.dashboard.state import shared
from htla.experiments.engine.experiment import Experiment
from htla.experiments.engine.progress import Progress
from htla.io.records import plural
from htla.numerics import BLAS_THREADS
from htla.reporting.summaries import progress_summary

REFRESH_SECONDS = 0.8
FIRST_RESULT_SECONDS = 0.8  # Worth waiting, rather than draw an empty chart and then a full one.
REST_PER_SECOND_DRAWN, MAX_REST_SECONDS = 4, 3.0

Work = Callable[[Worker], object]


@cache
def limit_threads() -> None:
    """Limit BLAS once, for the whole server."""
    threadpool_limits(BLAS_THREADS)


def worker_for(task: object, work: Work, queue: JobQueue = EXPERIMENTS) -> Worker:
    """The worker that is on this task, or a new one in place of whichever was there."""
    state = st.session_state
    if "worker" not in state or state.task != task or state.worker.cancelled:
        stop_worker()
        context = get_script_run_ctx()
        assert context
        is_watched = partial(st.runtime.get_instance().is_active_session, context.session_id)
        state.update(task=task, worker=Worker(work, queue, is_watched))
    worker: Worker = state.worker
    return worker


def stop_worker() -> None:
    if worker := st.session_state.pop("worker", None):
        worker.stop()


def show_progress(worker: Worker, share: float, text: str) -> None:
    if ahead := worker.jobs_ahead:
        text = f"The server is busy. Yours is queued behind {plural(ahead, 'other job')}."
    st.progress(share, text)


def wait_for(
    task: object,
    work: Work,
    status: Callable[[], tuple[float, str] | None],
    queue: JobQueue = EXPERIMENTS,
) -> bool:
    """Whether the page can be drawn, which `status` says with None. Until then it shows a bar."""
    worker = worker_for(task, work, queue)
    if not status():
        return True
    if worker.finished.wait(0.1):
        if worker.error:
            st.error(escape_markdown(worker.error))
        return not worker.error

    @st.fragment(run_every=REFRESH_SECONDS / 2)
    def progress_bar() -> None:
        worker = worker_for(task, work, queue)
        if worker.finished.is_set() or not (current := status()):
            st.rerun()
        show_progress(worker, *current)

    progress_bar()
    return False


def wait_for_experiments(
    experiments: Sequence[Experiment],
    title: str = "Computing",
    needed: int | None = None,
    queue: JobQueue = EXPERIMENTS,
) -> bool:
    """Whether the first `needed` experiments are complete. The others run on behind the page."""

    def work(worker: Worker) -> None:
        for experiment in experiments:
            experiment.compute(worker, shared.cache())

    def status() -> tuple[float, str] | None:
        if all(experiment.complete for experiment in experiments[:needed]):
            return None
        progress = Progress.sum([experiment.progress() for experiment in experiments[:needed]])
        return progress.share, f"{title}: {progress_summary(progress)}…"

    return wait_for(experiments, work, status, queue)


def start(task: object, work: Work) -> Worker:
    """The task's worker, once it has had a moment to give something to draw."""
    worker = worker_for(task, work)
    worker.drawable.wait(FIRST_RESULT_SECONDS)
    worker.finished.wait(0.05)
    return worker


def keep_drawing(
    draw: Callable[[], None],
    running: Callable[[], Worker | None],
    on_timer: bool,
    playing: bool = False,
) -> None:
    """Draw, and `on_timer` draw again for as long as a worker is running or the page is playing.

    Drawing shares a processor with that worker, so a slow drawing is followed by a rest.
    """
    rest_until = 0.0

    @st.fragment(run_every=REFRESH_SECONDS if on_timer else None)
    def redraw() -> None:
        nonlocal rest_until
        if (worker := running()) and not playing:
            worker.finished.wait(rest_until - time.monotonic())
        if on_timer != bool(playing or running()) or "destination" in st.session_state:
            st.rerun()  # Only a whole rerun starts or stops the timer, or changes the page.
        # Nothing delays the first result.
        has_results, started = worker and worker.drawable.is_set(), time.monotonic()
        draw()
        if worker and has_results:
            worker.drawn.set()
            seconds = time.monotonic() - started
            rest_until = started + seconds + min(REST_PER_SECOND_DRAWN * seconds, MAX_REST_SECONDS)

    redraw()


def follow(experiment: Experiment, name: str, draw: Callable[[pd.DataFrame], None]) -> None:
    """Run an experiment, with its progress, Stop and Resume above `draw(records so far)`."""
    experiment = shared.experiment(experiment)

    def work(worker: Worker) -> None:
        experiment.compute(
            worker, shared.cache(), lambda now: worker.offer_drawing(0 < now.share < 1)
        )

    def running() -> Worker | None:
        paused = st.session_state.get("paused") == experiment.key
        return None if paused else worker_for(experiment, work).if_running()

    def draw_with_status() -> None:
        _status_row(experiment, running(), name)
        draw(experiment.records())

    if running():
        start(experiment, work)
    keep_drawing(draw_with_status, running, on_timer=bool(running()))


def _status_row(experiment: Experiment, running: Worker | None, name: str) -> None:
    progress, last_worker = experiment.progress(), st.session_state.get("worker")
    text = progress_summary(progress)

    def pause(key: Hashable) -> None:
        st.session_state.paused = key
        stop_worker()

    with st.container(horizontal=True, vertical_alignment="center", key="status"):
        if last_worker and last_worker.error:
            st.error(escape_markdown(last_worker.error))
        elif running:
            show_progress(running, progress.share, f"{text}…")
            st.button("Stop", icon=":material/stop:", on_click=pause, args=(experiment.key,))
        elif progress.share < 1:
            st.progress(progress.share, f"Stopped with {text}.")
            st.button("Resume", icon=":material/play_arrow:", on_click=pause, args=(None,))
        else:
            st.caption(f"All {progress.total:,} done.", width="stretch")
        csv_button(experiment.records, name)
