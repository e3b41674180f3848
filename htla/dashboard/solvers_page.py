"""Our solver and the paper's, converging on one problem."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from htla.charts.convergence import convergence_chart
from htla.dashboard import controls, frame, live
from htla.dashboard.elements import plot, warn
from htla.settings import Plan, Simulation
from htla.studies import notices
from htla.studies.race import race, race_reading
from htla.studies.splits import Splits


def show() -> None:
    frame.on_chosen_data(_race)


def _race(splits: Splits, _: Simulation) -> None:
    corpus, groundwork = splits.corpus, splits[Plan.seed].groundwork
    with st.sidebar:
        budget = controls.choose_pair_count(len(groundwork.task.pool))
        passes = controls.choose_passes()
        parameters = controls.choose_parameters(corpus.spec, groundwork.spectrum)
    frame.introduce(
        corpus,
        "The other pages use our factored solver. Here it runs beside the paper's Algorithm 2, "
        "on the same objective F with a linear kernel. The paper's takes about a hundred "
        "times as long, and its line appears when it has finished.",
    )
    batch = race(splits, budget, Plan.seed, replace(parameters, passes=passes))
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
