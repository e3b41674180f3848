"""Our solver and the paper's, converging on one problem."""

from dataclasses import replace
from functools import partial

import pandas as pd
import streamlit as st

from htla.config import CompletionConfig, ExperimentConfig
from htla.dashboard.components import controls, layout, widgets
from htla.dashboard.components.elements import plot, warn
from htla.dashboard.runtime import live
from htla.dashboard.state import session
from htla.experiments.solvers import solver_comparison
from htla.experiments.splits import Splits
from htla.reporting import warnings
from htla.reporting.charts.accuracy import convergence_chart
from htla.reporting.comparison_text import solver_summary


def show() -> None:
    layout.on_chosen_data(_race)


def _race(splits: Splits) -> None:
    view, corpus, featurized = (
        session.current_view(),
        splits.corpus,
        splits[ExperimentConfig.seed].featurized,
    )
    with st.sidebar:
        budget = controls.choose_pair_count(len(featurized.task.pool))
        passes = 1, 3, 10, 30, CompletionConfig.passes, 200
        widgets.ticks("passes", values=passes, **controls.described(CompletionConfig, "passes"))
        controls.choose_parameters(featurized.spectrum)
    layout.introduce(
        corpus,
        "The other pages use our factored solver. Here it runs beside the paper's Algorithm 2, "
        "on the same objective F with a linear kernel. The paper's takes about a hundred "
        "times as long, and its line appears when it has finished.",
    )
    batch = solver_comparison(
        splits, budget, ExperimentConfig.seed, replace(view.parameters(), passes=view.passes)
    )
    live.follow(batch, "solvers", partial(_results, simulated=corpus.simulated))


def _results(records: pd.DataFrame, simulated: bool) -> None:
    warn(warnings.of_sweep(records.drop_duplicates("solver", keep="last")))
    figure = convergence_chart(records, simulated=simulated)
    plot(figure, "solvers", "Each solver's objective against time")
    st.container(key="reading").markdown(solver_summary(records))
    st.caption(
        "One run on the first seed, timed on this computer. With few pairs F is almost flat, "
        "so two solutions with nearly the same F can differ in accuracy."
    )
