"""A visitor's one worker, and a long study that is redrawn while that worker fills it."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

import pandas as pd
import streamlit as st

from htla.dashboard.elements import literal, offer_csv
from htla.dashboard.worker import BatchWorker, Worker
from htla.studies.batch import Batch
from htla.studies.readings import progress_reading

REFRESH_SECONDS = 0.8
FIRST_RESULT_SECONDS = 0.8  # Worth waiting, rather than draw an empty chart and then a full one.

Hired = TypeVar("Hired", bound=Worker)


def worker_for(task: object, hire: Callable[[], Hired]) -> Hired:
    """The worker that is on this task, or a new one in place of whichever was there."""
    state = st.session_state
    if "worker" in state:
        if state.task == task and state.worker.carry_on():
            return state.worker  # type: ignore[no-any-return]
        state.worker.stop()
    state.update(task=task, worker=(worker := hire()))
    return worker


def follow(batch: Batch, name: str, draw: Callable[[pd.DataFrame], None]) -> None:
    """Progress, with Stop and Resume, above whatever `draw` makes of the records so far."""
    state, task = st.session_state, (batch.splits, batch.wanted)
    if state.get("task") == task:
        batch = state.worker.batch
    else:
        state.paused = False

    def current() -> BatchWorker:
        return state.worker if state.paused else worker_for(task, partial(BatchWorker, batch))

    def running() -> bool:
        return not (state.paused or current().finished.is_set())

    if running():
        current().drawable.wait(FIRST_RESULT_SECONDS)
        current().finished.wait(0.05)
    timed = running()

    @st.fragment(run_every=REFRESH_SECONDS if timed else None)
    def redraw() -> None:
        if timed != running():
            st.rerun()  # Only a whole rerun starts or stops the timer.
        _status(current(), name, timed)
        draw(batch.records())

    redraw()


def _status(worker: BatchWorker, name: str, running: bool) -> None:
    progress = worker.batch.progress()

    def pause(paused: bool) -> None:
        st.session_state.paused = paused
        worker.stop()

    with st.container(horizontal=True, vertical_alignment="center", key="status"):
        if worker.error:
            st.error(literal(worker.error))
        elif running:
            st.progress(progress.done / progress.total, f"{progress_reading(progress)}…")
            st.button("Stop", icon=":material/stop:", on_click=pause, args=(True,))
        elif progress.done < progress.total:
            text = f"Stopped with {progress_reading(progress)}."
            st.progress(progress.done / progress.total, text)
            st.button("Resume", icon=":material/play_arrow:", on_click=pause, args=(False,))
        else:
            st.caption(f"All {progress.total:,} done.", width="stretch")
        offer_csv(worker.batch.records, name)
