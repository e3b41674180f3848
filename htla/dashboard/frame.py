"""What every page that runs on a corpus has around its own content."""

from collections.abc import Callable

import streamlit as st

from htla import corpora
from htla.dashboard import controls, store
from htla.dashboard.elements import literal
from htla.dashboard.fetching import offer_download
from htla.errors import InputError
from htla.settings import Plan, Simulation
from htla.studies.splits import Splits


def on_chosen_data(draw: Callable[[Splits, Simulation], None]) -> None:
    with st.sidebar:
        spec = controls.choose_data(st.session_state.opening)
        simulation = controls.choose_simulation(spec)
    if corpora.is_named(spec):
        family, pair = corpora.find(spec)
        if not pair.on_disk():
            st.info(f"{family.title}, {literal(pair.title)}, is not on this computer yet.")
            st.caption(f"{family.about} {family.attribution}")
            offer_download(pair)
            return
    try:
        splits = store.splits_of(spec, simulation)
        draw(splits, simulation)
    except InputError as error:
        st.error(literal(str(error)))
    else:
        _fine_print(splits.corpus, splits[Plan.seed].groundwork.task.sizes)


def introduce(corpus: corpora.Corpus, purpose: str) -> None:
    st.subheader(literal(corpus.title), anchor=False)
    st.markdown(":orange-badge[Simulated data] " * corpus.simulated + purpose)


def _fine_print(corpus: corpora.Corpus, sizes: dict[str, int]) -> None:
    counts = ", ".join(f"{count:,} {role}" for role, count in sizes.items())
    fixed = " It has one fixed split, so seeds vary only the random draws." * corpus.content.fixed
    st.caption(
        f"{literal(corpus.credit)} Documents: {counts}; digest {corpus.content.digest}.{fixed}"
    )
