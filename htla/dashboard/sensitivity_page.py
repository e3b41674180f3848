"""How DMMC's accuracy moves with its parameters, and why."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.navigation.page import StreamlitPage

from htla.charts.sweep import EXPLANATIONS, MEASURES, explanation_chart, heat_map, sweep_chart
from htla.corpora import Corpus
from htla.dashboard import controls, frame, live
from htla.dashboard.elements import plot, warn
from htla.dashboard.kept import kept
from htla.settings import Plan, Simulation
from htla.studies import axes, notices, rankings
from htla.studies.axes import Axis
from htla.studies.splits import Splits
from htla.studies.sweep import sweep

_GRIDS = {axes.OURS: "Ours", axes.PAPER: "The paper's"}
_WHY = (
    "The rank is how many shared themes survive; where it meets its cap, the solution is only a "
    "local optimum. Entries near zero are erased word weights. MMD² is the gap between the two "
    "languages' average documents."
)


def show(main: StreamlitPage) -> None:
    frame.on_chosen_data(partial(_explore, main))


def _explore(main: StreamlitPage, splits: Splits, _: Simulation) -> None:
    corpus, groundwork = splits.corpus, splits[Plan.seed].groundwork
    with st.sidebar:
        params, grid = _choose_axes()
        budget = controls.choose_pair_count(len(groundwork.task.pool))
        plan = controls.choose_seeds()
        with st.expander("The other parameters"):
            parameters = controls.choose_parameters(corpus.spec, groundwork.spectrum, params)
    pairs = "Active (ours) buys the pairs" if "k" in params else "The pairs are drawn by lot"
    frame.introduce(
        corpus,
        f"How much does a parameter matter? {pairs}, and everything else stays the same. "
        "Click a point to try its setting on the main page.",
    )

    varied = [axes.axis(param, grid, groundwork) for param in params]
    batch = sweep(splits, varied, budget, plan, parameters)
    live.follow(batch, "sweep", partial(_results, main=main, corpus=corpus, varied=varied))
    for param in params:
        st.caption(axes.scale_note(param, groundwork))


def _choose_axes() -> tuple[list[str], str]:
    def title(param: str) -> str:
        return axes.OPTIONS[param].title if param else "Nothing"

    first = st.selectbox("Parameter", axes.OPTIONS, format_func=title, **kept("param"))
    second = st.selectbox(
        "Heat map against",
        ["", *(param for param in axes.OPTIONS if param != first)],
        format_func=title,
        **kept("versus"),
    )
    grid = st.segmented_control(
        "Values",
        _GRIDS,
        default=axes.OURS,
        required=True,
        format_func=_GRIDS.__getitem__,
        **kept("grid"),
    )
    return [first, second] if second else [first], grid


def _results(
    records: pd.DataFrame, main: StreamlitPage, corpus: Corpus, varied: Sequence[Axis]
) -> None:
    if "carried" in st.session_state:
        st.switch_page(main)

    def carry() -> None:
        # A callback still gets the click when a new point has replaced the chart meanwhile.
        for point in st.session_state.sweep["selection"]["points"][:1]:
            values = (point["customdata"][place] for place in range(len(varied)))
            st.session_state.carried = dict(zip((a.param for a in varied), values, strict=True))

    warn(notices.of_sweep(records))
    means, simulated = rankings.sweep_means(records, crossed=len(varied) > 1), corpus.simulated
    if len(varied) == 1:
        left, right = st.columns([3, 2])
        accuracy = sweep_chart(means, varied[0], simulated=simulated)
        why = explanation_chart(means, varied[0], simulated=simulated)
    else:
        left, right = st.columns(2)
        left.container(height=32, border=False, vertical_alignment="center").markdown(
            "**Accuracy**"
        )
        with right:
            measure = _choose_measure()
        accuracy, why = (
            heat_map(means, varied[0], varied[1], each, simulated=simulated)
            for each in ("accuracy", measure)
        )
    with left:
        plot(accuracy, "sweep", "Accuracy at each value", on_click=carry)
        st.container(key="reading").markdown(rankings.sweep_reading(records))
        if seeds := rankings.on_shared_seeds(records)["seed"].nunique():
            where = " on hover" * (len(varied) > 1)
            several = f"Means of {seeds} seeds, with 95% intervals{where}."
            st.caption(several if seeds > 1 else "One seed, no interval.")
    with right:
        plot(why, "why", "The rank, the sparsity and the MMD of the solution at each value")
        st.caption(_WHY)


def _choose_measure() -> str:
    measure: str = st.segmented_control(
        "Beside accuracy",
        EXPLANATIONS,
        default=EXPLANATIONS[0],
        required=True,
        format_func=lambda name: MEASURES[name].title,
        label_visibility="collapsed",
        **kept("measure"),
    )
    return measure
