"""Solvers: ours and the paper's, converging on one problem."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from htla.dashboard import site
from htla.dashboard.components import controls, layout, widgets
from htla.dashboard.components.charts import Chart
from htla.dashboard.components.elements import Notices, slot
from htla.dashboard.components.following import Draw, follow
from htla.dashboard.state import page_settings, session
from htla.experiments.solvers import solver_comparison
from htla.reporting import warnings
from htla.reporting.charts.accuracy import convergence_chart
from htla.reporting.comparison_text import solver_summary
from htla.settings import ExperimentConfig


def main() -> None:
    view, splits = session.current_view(), layout.choose_corpus()
    corpus, featurized = splits.corpus, layout.first_split(splits)
    with st.sidebar:
        budget = controls.choose_pair_count(len(featurized.task.pool))
        widgets.control("passes")
        controls.choose_parameters(featurized.spectrum)
    layout.introduce(
        corpus,
        "The other pages use our factored solver. Here it runs beside the paper's Algorithm 2, "
        "on the same objective F with a linear kernel. At its usual passes the paper's takes "
        "hundreds of times as long, and its line appears when it has finished.",
        page_settings.SOLVERS,
    )
    config = replace(view.completion_config(), passes=view.passes)
    experiment = solver_comparison(splits, budget, ExperimentConfig.seed, config)
    follow(experiment, "solvers", lay_out)
    layout.credit(splits)


def lay_out() -> Draw:
    notices, chart = Notices(), Chart("solvers", "Each solver's objective against time")
    reading = slot("reading")
    st.caption(
        "One run on the first seed, timed on this computer. With few pairs F is almost flat, "
        "so two solutions with nearly the same F can differ in accuracy."
    )

    def draw(records: pd.DataFrame) -> None:
        notices.show(warnings.of_fits(records.drop_duplicates("solver", keep="last")))
        chart.draw(convergence_chart(records))
        reading.markdown(solver_summary(records))

    return draw


if __name__ == "__main__":
    site.run(main)
