"""What every page that runs on a corpus has around its own content."""

from collections.abc import Callable

import streamlit as st

from htla import corpora
from htla.dashboard import controls, state, store
from htla.dashboard.elements import literal
from htla.dashboard.fetching import offer_download
from htla.settings import Plan
from htla.studies import readings
from htla.studies.splits import Splits

SIMULATED = ":orange-badge[Simulated data] "


def on_chosen_data(draw: Callable[[Splits], None]) -> None:
    with st.sidebar:
        controls.choose_data()
    if splits := chosen_splits():
        draw(splits)
        _fine_print(splits.corpus, splits[Plan.seed].groundwork.task.sizes)


def on_chosen_run(purpose: Callable[[corpora.Corpus], str], draw: Callable[[Splits], None]) -> None:
    """For the pages that run the strategies."""

    def framed(splits: Splits) -> None:
        groundwork = splits[Plan.seed].groundwork
        with st.sidebar:
            controls.choose_run(groundwork.spectrum)
        introduce(splits.corpus, purpose(splits.corpus))
        if not state.current().strategy:
            st.info("Choose at least one strategy.")
        elif not groundwork.task.pool:
            st.info(readings.EMPTY_POOL)
        else:
            draw(splits)

    on_chosen_data(framed)


def chosen_splits() -> Splits | None:
    """None where they would have to be downloaded, which takes a click."""
    if corpora.is_named(state.current().data):
        family, pair = corpora.find(state.current().data)
        if not pair.on_disk():
            st.info(f"{family.title}, {literal(pair.title)}, is not on this computer yet.")
            st.caption(f"{family.about} {family.attribution}")
            offer_download(pair.title, pair.files)
            return None
    return store.splits_of(state.current())


def introduce(corpus: corpora.Corpus, purpose: str) -> None:
    st.subheader(literal(corpus.title), anchor=False)
    st.markdown(SIMULATED * corpus.simulated + purpose)


def _fine_print(corpus: corpora.Corpus, sizes: dict[str, int]) -> None:
    counts = ", ".join(f"{count:,} {role}" for role, count in sizes.items())
    fixed = " It has one fixed split, so seeds vary only the random draws." * corpus.content.fixed
    st.caption(
        f"{literal(corpus.credit)} Documents: {counts}; digest {corpus.content.digest}.{fixed}"
    )
