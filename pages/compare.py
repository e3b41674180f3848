"""Compare methods: DMMC beside the paper's five baselines, by number of pairs."""

from functools import partial

import pandas as pd
import streamlit as st

from htla.compute.splits import parse_budgets
from htla.dashboard import site
from htla.dashboard.components import controls, layout, widgets
from htla.dashboard.components.charts import Chart
from htla.dashboard.components.elements import Notices, encoder_button, slot
from htla.dashboard.components.following import Draw, follow
from htla.dashboard.state import page_settings, session
from htla.experiments import published
from htla.experiments.comparison import comparison
from htla.features import embeddings
from htla.features.text import is_bag
from htla.models.methods import METHODS, USES_ENCODER
from htla.reporting import comparison_text, warnings
from htla.reporting.charts.accuracy import method_chart
from htla.settings import ExperimentConfig, TuningConfig


def main() -> None:
    view, splits = session.current_view(), layout.choose_corpus()
    corpus, featurized = splits.corpus, layout.first_split(splits)
    with st.sidebar:
        has_encoder = embeddings.on_disk() and not is_bag(featurized.task.targets[0])
        offered = [name for name in METHODS if has_encoder or name not in USES_ENCODER]
        methods = widgets.control("method", titles={name: METHODS[name].title for name in offered})
        encoder_button()
        counts = widgets.control("pairs", titles=controls.pair_options(len(featurized.task.pool)))
        widgets.control("tuning")
        widgets.control("seeds")
        with st.expander("DMMC's parameters"):
            controls.choose_parameters(featurized.spectrum)
    layout.introduce(
        corpus,
        "Is matrix completion the best use of a few translations? Every method gets the same "
        "splits and the same pairs, drawn by lot.",
        page_settings.COMPARISON,
    )
    if not (methods and counts):
        st.info("Choose at least one method, and one number of pairs.")
        return

    budgets, plan = parse_budgets(counts), ExperimentConfig(seeds=view.seeds)
    experiment = comparison(
        splits, methods, budgets, plan, view.completion_config(), TuningConfig(view.tuning)
    )
    planned = [budget for budget in budgets if budget]
    follow(experiment, "compare", partial(lay_out, planned))
    st.caption(published.difference(corpus.spec, featurized.task.sizes))
    with st.expander(f"Published figures: Tables 1 and 2 of {published.SOURCE}"):
        st.caption("Accuracy in %, as published, with all of each corpus's pairs.")
        st.table(published.table().map("{:.2f}".format))
    layout.credit(splits)


def lay_out(planned: list[int]) -> Draw:
    notices = Notices()
    chart = Chart("comparison", "Each method's accuracy against the number of translated pairs")
    reading, table, caption = slot("reading"), slot("table"), st.empty()

    def draw(records: pd.DataFrame) -> None:
        notices.show(warnings.of_comparison(records))
        chart.draw(method_chart(records, planned))
        if not records.empty:
            reading.markdown(comparison_text.comparison_summary(records))
            table.table(comparison_text.method_table(records).set_index("Method"))
            caption.caption(comparison_text.table_caption(records))

    return draw


if __name__ == "__main__":
    site.run(main)
