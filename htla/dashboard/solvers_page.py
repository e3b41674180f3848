"""Our solver and the paper's, converging on one problem."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from htla.charts.convergence import convergence_chart
from htla.dashboard import controls, frame, live, state, widgets
from htla.dashboard.elements import plot, warn
from htla.settings import Parameters, Plan
from htla.studies import notices
from htla.studies.race import race, race_reading
from htla.studies.splits import Splits


def show() -> None:
    frame.on_chosen_data(_race)


def _race(splits: Splits) -> None:
    view, corpus, groundwork = state.current(), splits.corpus, splits[Plan.seed].groundwork
    with st.sidebar:
        budget = controls.choose_pair_count(len(groundwork.task.pool))
        passes = 1, 3, 10, 30, Parameters.passes, 200
        widgets.ticks("passes", values=passes, **controls.described(Parameters, "passes"))
        controls.choose_parameters(groundwork.spectrum)
    frame.introduce(
        corpus,
        "The other pages use our factored solver. Here it runs beside the paper's Algorithm 2, "
        "on the same objective F with a linear kernel. The paper's takes about a hundred "
        "times as long, and its line appears when it has finished.",
    )
    batch = race(splits, budget, Plan.seed, replace(view.parameters(), passes=view.passes))
    live.follow(batch, "solvers", partial(_results, simulated=corpus.simulated))


def _results(records: pd.DataFrame, simulated: bool) -> None:
    warn(notices.of_sweep(records.drop_duplicates("solver", keep="last")))
    figure = convergence_chart(records, simulated=simulated)
    plot(figure, "solvers", "Each solver's objective against time")
    st.container(key="reading").markdown(race_reading(records))
    st.caption(
        "One run on the first seed, timed on this computer. With few pairs F is almost flat, "
        "so two solutions with nearly the same F can differ in accuracy."
    )
