"""DMMC beside the paper's five baselines, by number of pairs."""

from functools import partial

import pandas as pd
import streamlit as st

from htla.charts.methods import method_chart
from htla.corpora import Corpus
from htla.dashboard import controls, frame, live, state, widgets
from htla.dashboard.elements import plot, warn
from htla.dashboard.fetching import offer_encoder
from htla.features import embeddings
from htla.features.text import is_bag
from htla.methods import ENCODING, EVERY_METHOD
from htla.settings import Plan, Tuning
from htla.studies import notices, published, rankings
from htla.studies.budgets import parse_budgets
from htla.studies.comparison import comparison
from htla.studies.splits import Splits


def show() -> None:
    frame.on_chosen_data(_compare)


def _compare(splits: Splits) -> None:
    view, corpus, groundwork = state.current(), splits.corpus, splits[Plan.seed].groundwork
    with st.sidebar:
        ready = embeddings.on_disk() and not is_bag(groundwork.task.targets[0])
        offered = {name: own for name, own in EVERY_METHOD.items() if ready or name not in ENCODING}
        methods = controls.choose_named("method", "Methods", offered)
        offer_encoder()
        counts = widgets.pills("pairs", "Pairs", controls.pair_options(len(groundwork.task.pool)))
        tunings = {name: str(name).capitalize() for name in Tuning.options()["tuning"].choices}
        widgets.segments("tuning", titles=tunings, **controls.described(Tuning, "tuning"))
        controls.choose_seeds()
        with st.expander("DMMC's parameters"):
            controls.choose_parameters(groundwork.spectrum)
    frame.introduce(
        corpus,
        "Is matrix completion the best use of a few translations? Every method gets the same "
        "splits and the same pairs, drawn by lot.",
    )
    if not (methods and counts):
        st.info("Choose at least one method, and one number of pairs.")
        return

    budgets, plan = parse_budgets(counts), Plan(seeds=view.seeds)
    batch = comparison(splits, methods, budgets, plan, view.parameters(), Tuning(view.tuning))
    planned = [budget for budget in budgets if budget]
    live.follow(batch, "compare", partial(_results, corpus=corpus, planned=planned))
    st.caption(published.difference(corpus.spec, groundwork.task.sizes))
    with st.expander(f"Published figures: Tables 1 and 2 of {published.SOURCE}"):
        st.caption("Accuracy in %, as published, with all of each corpus's pairs.")
        st.table(published.table().map("{:.2f}".format))


def _results(records: pd.DataFrame, corpus: Corpus, planned: list[int]) -> None:
    warn(notices.of_comparison(records))
    hindsight = bool((records["tuning"] == "hindsight").any())
    means = rankings.method_means(records)
    figure = method_chart(means, planned, hindsight=hindsight, simulated=corpus.simulated)
    plot(figure, "comparison", "Each method's accuracy against the number of translated pairs")
    if records.empty:
        return
    st.container(key="reading").markdown(rankings.comparison_reading(records))
    with st.container(key="table"):
        st.table(rankings.method_table(records).set_index("Method"))
        st.caption(rankings.table_caption(records))
