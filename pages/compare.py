"""Compare methods: DMMC beside the paper's five baselines, by number of pairs."""

from functools import partial

import pandas as pd
import streamlit as st

from htla.analysis.intervals import method_means
from htla.config import ExperimentConfig, TuningConfig
from htla.dashboard import site
from htla.dashboard.components import controls, layout, widgets
from htla.dashboard.components.elements import encoder_button, plot, warn
from htla.dashboard.runtime import live
from htla.dashboard.state import session, unusual
from htla.dashboard.state.view import TUNINGS
from htla.datasets import Corpus
from htla.experiments import published
from htla.experiments.comparison import comparison
from htla.experiments.splits import parse_budgets
from htla.features import embeddings
from htla.features.text import is_bag
from htla.models.methods import METHODS, USES_ENCODER
from htla.reporting import comparison_text, warnings
from htla.reporting.charts.accuracy import method_chart


def main() -> None:
    view, splits = session.current_view(), layout.choose_corpus()
    corpus, featurized = splits.corpus, layout.first_split(splits)
    with st.sidebar:
        has_encoder = embeddings.on_disk() and not is_bag(featurized.task.targets[0])
        offered = {
            name: method
            for name, method in METHODS.items()
            if has_encoder or name not in USES_ENCODER
        }
        methods = controls.choose_named("method", "Methods", offered)
        encoder_button()
        counts = widgets.pills("pairs", "Pairs", controls.pair_options(len(featurized.task.pool)))
        widgets.segments("tuning", titles=TUNINGS, **widgets.label_and_help("tuning"))
        widgets.number("seeds")
        with st.expander("DMMC's parameters"):
            controls.choose_parameters(featurized.spectrum)
    layout.introduce(
        corpus,
        "Is matrix completion the best use of a few translations? Every method gets the same "
        "splits and the same pairs, drawn by lot.",
        unusual.COMPARISON,
    )
    if not (methods and counts):
        st.info("Choose at least one method, and one number of pairs.")
        return

    budgets, plan = parse_budgets(counts), ExperimentConfig(seeds=view.seeds)
    experiment = comparison(
        splits, methods, budgets, plan, view.completion_config(), TuningConfig(view.tuning)
    )
    planned = [budget for budget in budgets if budget]
    live.follow(experiment, "compare", partial(show_results, corpus=corpus, planned=planned))
    st.caption(published.difference(corpus.spec, featurized.task.sizes))
    with st.expander(f"Published figures: Tables 1 and 2 of {published.SOURCE}"):
        st.caption("Accuracy in %, as published, with all of each corpus's pairs.")
        st.table(published.table().map("{:.2f}".format))
    layout.credit(splits)


def show_results(records: pd.DataFrame, corpus: Corpus, planned: list[int]) -> None:
    warn(warnings.of_comparison(records))
    hindsight = bool((records["tuning"] == "hindsight").any())
    means = method_means(records)
    figure = method_chart(means, planned, hindsight=hindsight, simulated=corpus.simulated)
    plot(figure, "comparison", "Each method's accuracy against the number of translated pairs")
    if records.empty:
        return
    st.container(key="reading").markdown(comparison_text.comparison_summary(records))
    with st.container(key="table"):
        st.table(comparison_text.method_table(records).set_index("Method"))
        st.caption(comparison_text.table_caption(records))


if __name__ == "__main__":
    site.run(main)
