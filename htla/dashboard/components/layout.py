"""What every page that runs on a corpus has around its own content."""

from collections.abc import Callable

import streamlit as st

from htla import datasets
from htla.config import ExperimentConfig
from htla.dashboard.components import controls
from htla.dashboard.components.elements import escape_markdown, offer_download
from htla.dashboard.state import session, shared
from htla.experiments.splits import EMPTY_POOL, Splits

SIMULATED = ":orange-badge[Simulated data] "


def on_chosen_data(draw: Callable[[Splits], None]) -> None:
    with st.sidebar:
        controls.choose_data()
    if splits := chosen_splits():
        draw(splits)
        _fine_print(splits.corpus, splits[ExperimentConfig.seed].featurized.task.sizes)


def on_chosen_run(
    purpose: Callable[[datasets.Corpus], str], draw: Callable[[Splits], None]
) -> None:
    """For the pages that run the strategies."""

    def framed(splits: Splits) -> None:
        featurized = splits[ExperimentConfig.seed].featurized
        with st.sidebar:
            controls.choose_run(featurized.spectrum)
        introduce(splits.corpus, purpose(splits.corpus))
        if not session.current_view().strategy:
            st.info("Choose at least one strategy.")
        elif not featurized.task.pool:
            st.info(EMPTY_POOL)
        else:
            draw(splits)

    on_chosen_data(framed)


def chosen_splits() -> Splits | None:
    """None where they would have to be downloaded, which takes a click."""
    if datasets.is_named(session.current_view().data):
        family, pair = datasets.find(session.current_view().data)
        if not pair.on_disk():
            st.info(f"{family.title}, {escape_markdown(pair.title)}, is not on this computer yet.")
            st.caption(f"{family.about} {family.attribution}")
            offer_download(pair.title, pair.files)
            return None
    return shared.splits_of(session.current_view())


def introduce(corpus: datasets.Corpus, purpose: str) -> None:
    st.subheader(escape_markdown(corpus.title), anchor=False)
    st.markdown(SIMULATED * corpus.simulated + purpose)


def _fine_print(corpus: datasets.Corpus, sizes: dict[str, int]) -> None:
    counts = ", ".join(f"{count:,} {role}" for role, count in sizes.items())
    fixed = " It has one fixed split, so seeds vary only the random draws." * corpus.content.fixed
    st.caption(
        f"{escape_markdown(corpus.credit)} Documents: {counts}; digest "
        f"{corpus.content.digest}.{fixed}"
    )
