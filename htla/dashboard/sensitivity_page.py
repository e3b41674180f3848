"""How DMMC's accuracy moves with its parameters, and why."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from htla.charts.sweep import EXPLANATIONS, MEASURES, explanation_chart, heat_map, sweep_chart
from htla.corpora import Corpus
from htla.dashboard import controls, frame, live, state, widgets
from htla.dashboard.elements import plot, warn
from htla.dashboard.view import NOTHING
from htla.settings import PAPER, Plan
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


def show() -> None:
    frame.on_chosen_data(_explore)


def _explore(splits: Splits) -> None:
    view, corpus, groundwork = state.current(), splits.corpus, splits[Plan.seed].groundwork
    with st.sidebar:
        params = _choose_axes()
        budget = controls.choose_pair_count(len(groundwork.task.pool))
        controls.choose_seeds()
        with st.expander("The other parameters"):
            controls.choose_parameters(groundwork.spectrum, params)
    pairs = "Active (ours) buys the pairs" if "k" in params else "The pairs are drawn by lot"
    frame.introduce(
        corpus,
        f"How much does a parameter matter? {pairs}, and everything else stays the same. "
        "Click a point to try its setting on the main page.",
    )

    varied = [axes.axis(param, view.values, groundwork) for param in params]
    batch = sweep(splits, varied, budget, Plan(seeds=view.seeds), view.parameters())
    live.follow(batch, "sweep", partial(_results, corpus=corpus, varied=varied))
    for param in params:
        st.caption(axes.scale_note(param, groundwork))


def _choose_axes() -> list[str]:
    titles = {param: option.title for param, option in axes.OPTIONS.items()}
    first = widgets.menu("param", "Parameter", titles)
    others = {NOTHING: "Nothing"} | {param: titles[param] for param in titles if param != first}
    second = widgets.menu("versus", "Heat map against", others, NOTHING)
    widgets.segments("values", "Values", _GRIDS)
    return [first] if second == NOTHING else [first, second]


def _carry(varied: Sequence[Axis]) -> None:
    """A callback still gets the click when a new point has replaced the chart meanwhile."""
    for point in st.session_state.sweep["selection"]["points"][:1]:
        values = {
            axis.param: axis.values[axis.values.index(point["customdata"][place])]
            for place, axis in enumerate(varied)
        }
        told = ", ".join(f"{rankings.symbol(name)} = {value:g}" for name, value in values.items())
        state.go("", f"From the Sensitivity page: {told}", model=PAPER, **values)


def _results(records: pd.DataFrame, corpus: Corpus, varied: Sequence[Axis]) -> None:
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
            titles = {name: MEASURES[name].title for name in EXPLANATIONS}
            measure = widgets.segments(
                "measure", "Beside accuracy", titles, label_visibility="collapsed"
            )
        accuracy, why = (
            heat_map(means, varied[0], varied[1], each, simulated=simulated)
            for each in ("accuracy", measure)
        )
    with left:
        plot(accuracy, "sweep", "Accuracy at each value", on_click=partial(_carry, varied))
        st.container(key="reading").markdown(rankings.sweep_reading(records))
        if seeds := rankings.on_shared_seeds(records)["seed"].nunique():
            where = " on hover" * (len(varied) > 1)
            several = f"Means of {seeds} seeds, with 95% intervals{where}."
            st.caption(several if seeds > 1 else "One seed, no interval.")
    with right:
        plot(why, "why", "The rank, the sparsity and the MMD of the solution at each value")
        st.caption(_WHY)
