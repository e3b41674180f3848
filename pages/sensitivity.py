"""Sensitivity: how DMMC's accuracy moves with its parameters, and why."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from htla.analysis import intervals
from htla.analysis.means import on_shared_seeds, sweep_means
from htla.compute.splits import Budget
from htla.dashboard import site
from htla.dashboard.components import browser_input, controls, layout, widgets
from htla.dashboard.components.charts import Chart
from htla.dashboard.components.elements import Notices, slot
from htla.dashboard.components.following import Draw, follow
from htla.dashboard.state import opening, session
from htla.dashboard.state.page_settings import COMPLETION, SWEEP
from htla.datasets import Corpus
from htla.experiments import grids
from htla.experiments.grids import Axis
from htla.experiments.sweep import sweep
from htla.reporting import comparison_text, warnings
from htla.reporting.charts.sweep import (
    DIAGNOSTICS,
    METRICS,
    diagnostics_chart,
    heat_map,
    sweep_chart,
)
from htla.settings import ExperimentConfig
from htla.settings.kinds import NOTHING
from htla.wording import sentence

EXPLANATION = (
    "The rank is how many shared themes survive; where it meets its cap, the solution is only a "
    "local optimum. Entries near zero are erased word weights. MMD² is the gap between the two "
    "languages' average documents."
)


def main() -> None:
    view, splits = session.current_view(), layout.choose_corpus()
    corpus, featurized = splits.corpus, layout.first_split(splits)
    with st.sidebar:
        params = choose_axes()
        budget = controls.choose_pair_count(pool := len(featurized.task.pool))
        widgets.control("seeds")
        with st.expander("The other parameters"):
            others = [name for name in COMPLETION if name not in params]
            controls.choose_parameters(featurized.spectrum, others)
    pairs = "Active (ours) buys the pairs" if "k" in params else "The pairs are drawn by lot"
    layout.introduce(
        corpus,
        f"How much does a parameter matter? {pairs}, and everything else stays the same. "
        "Click a point to try its setting on the main page.",
        [name for name in SWEEP if name not in params],
    )

    axes = [in_whole_rounds(grids.axis(param, view.values, featurized), budget) for param in params]
    experiment = sweep(
        splits, axes, budget, ExperimentConfig(seeds=view.seeds), view.completion_config()
    )
    browser_input.on_point_click(partial(open_main_page, axes, budget, pool))
    follow(experiment, "sweep", partial(lay_out, corpus, axes))
    for param in params:
        st.caption(grids.scale_note(param, featurized))
    layout.credit(splits)


def choose_axes() -> list[str]:
    first = widgets.menu("param")
    titles = widgets.titles_of("versus")
    others = {name: title for name, title in titles.items() if name != first}
    second = widgets.menu("versus", titles=others, default=NOTHING)
    widgets.control("values")
    return [first] if second == NOTHING else [first, second]


def in_whole_rounds(axis: Axis, budget: Budget) -> Axis:
    """The axis with only such values of k as end on the budget, as the main page's rounds must."""
    if axis.param != "k" or not budget:
        return axis
    sizes = {min(k, budget) for k in axis.values}
    return axis._replace(values=tuple(sorted(k for k in sizes if not budget % k)))


def open_main_page(axes: Sequence[Axis], budget: Budget, pool: int, point: Sequence[float]) -> None:
    """Open the clicked point's run, unless the point is of a sweep that has gone."""
    clicked = list(zip(axes, point, strict=False))
    if not all(value in axis.values for axis, value in clicked):
        return
    values = {axis.param: axis.values[axis.values.index(value)] for axis, value in clicked}
    setting = ", ".join(
        f"{comparison_text.symbol(name)} = {value:g}" for name, value in values.items()
    )
    buyer = "Active (ours)" if "k" in values else "Random"
    toast = f"From the Sensitivity page: {setting}. Its point is where {buyer} ends."
    session.go("", toast, **opening.ending_on(budget, pool, values))


def lay_out(corpus: Corpus, axes: Sequence[Axis]) -> Draw:
    notices, is_map, simulated = Notices(), len(axes) > 1, corpus.simulated
    metric = corpus.content.metric
    left, right = st.columns(2 if is_map else [3, 2])
    with left:
        if is_map:
            title = st.container(height=32, border=False, vertical_alignment="center")
            title.markdown(f"**{METRICS[metric].title}**")
        accuracy = Chart("sweep", f"{METRICS[metric].title} at each value")
        reading, basis = slot("reading"), st.empty()
    with right:
        if is_map:
            titles = {name: METRICS[name].title for name in DIAGNOSTICS}
            measure = widgets.segments("measure", titles=titles, label_visibility="collapsed")
        why = Chart("why", "The rank, the sparsity and the MMD of the solution at each value")
        st.caption(EXPLANATION)

    def draw(records: pd.DataFrame) -> None:
        notices.show(warnings.of_fits(records))
        means = sweep_means(records, crossed=is_map)
        if is_map:
            accuracy.draw(heat_map(means, axes[0], axes[1], metric, simulated=simulated))
            why.draw(heat_map(means, axes[0], axes[1], measure, simulated=simulated))
        else:
            accuracy.draw(sweep_chart(means, axes[0], metric, simulated=simulated))
            why.draw(diagnostics_chart(means, axes[0], simulated=simulated))
        reading.markdown(comparison_text.sweep_summary(records))
        if seeds := on_shared_seeds(records)["seed"].nunique():
            where = " on hover" if is_map and seeds > 1 else ""
            basis.caption(sentence(intervals.basis(seeds) + where))

    return draw


if __name__ == "__main__":
    site.run(main)
