"""An experiment that a page draws as its records arrive, with its progress, Stop and Resume."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from htla.compute.experiment import Experiment
from htla.dashboard.components.files import csv_button
from htla.dashboard.runtime import live
from htla.dashboard.state import registry

Draw = Callable[[pd.DataFrame], None]


def follow(experiment: Experiment, name: str, lay_out: Callable[[], Draw]) -> None:
    """Run an experiment. `lay_out` makes its places once, and gives what fills them."""
    experiment = registry.experiment(experiment)
    is_stopped = st.session_state.get("stopped") == experiment.key
    if not is_stopped:
        live.request([experiment])
        live.await_first(lambda: experiment.results)

    with st.container(horizontal=True, vertical_alignment="center", key="status"):
        status, buttons = st.container().empty(), st.container(width="content").empty()
        if experiment.progress().share < 1:
            with buttons.container(horizontal=True, width="content"):
                # Each has a place of its own, so a second click undoes nothing.
                _button("Stop", "stop", experiment.key, disabled=is_stopped)
                _button("Resume", "play_arrow", None, disabled=not is_stopped)
        csv_button(experiment, name)
    draw_records = lay_out()

    def draw() -> None:
        progress = experiment.progress()
        if progress.share == 1:
            status.caption(f"All {progress.total:,} done.")
            buttons.empty()
        elif is_stopped:
            status.progress(progress.share, f"Stopped with {progress}.")
        else:
            live.show_status(status, progress.share, f"{progress}…")
        draw_records(experiment.records())

    live.keep_drawing(draw, lambda: live.status_of([experiment]))


def _button(label: str, icon: str, stopped: object, *, disabled: bool) -> None:
    st.button(
        label,
        icon=f":material/{icon}:",
        disabled=disabled,
        on_click=st.session_state.update,
        kwargs={"stopped": stopped},
    )
