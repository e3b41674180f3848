"""What every page that runs on a corpus has around its own content."""

from collections.abc import Iterable

import streamlit as st

from htla import datasets
from htla.active.strategies import buys_words
from htla.compute.splits import EMPTY_POOL, Splits
from htla.dashboard.components import controls, widgets
from htla.dashboard.components.elements import download_corpus_button, escape_markdown
from htla.dashboard.state import registry, session
from htla.dashboard.state.view import View
from htla.datasets.words import gatitos, lexicons
from htla.models.featurized import FeaturizedTask
from htla.settings import ExperimentConfig

SIMULATED = ":orange-badge[Simulated data] "


def choose_corpus() -> Splits:
    """Put the corpus's controls in the sidebar, and give its splits."""
    with st.sidebar.container():  # A table has no pair, and what follows must not move and close.
        controls.choose_data()
    return chosen_splits()


def chosen_splits() -> Splits:
    """The chosen corpus's splits. The page stops if they need a download, which takes a click."""
    session.reset_gamma_unless_for("the chosen corpus")
    view = session.current_view()
    if datasets.is_named(view.data):
        family, pair = datasets.find(view.data)
        if not pair.on_disk():
            st.info(f"{family.title}, {escape_markdown(pair.title)}, is not on this computer yet.")
            st.caption(f"{family.about} {family.attribution}")
            download_corpus_button(pair.title, pair.files)
            st.stop()
    return registry.splits_of(view)


def first_split(splits: Splits) -> FeaturizedTask:
    """The first seed's task, which sets the controls' ranges."""
    return splits[ExperimentConfig.seed].featurized


def choose_run(splits: Splits) -> None:
    """Put the strategies' controls in the sidebar. The page stops if there is nothing to run."""
    with st.sidebar:
        controls.choose_run(first_split(splits).spectrum)
    if not (session.current_view().strategy and first_split(splits).task.pool):
        st.info(EMPTY_POOL if session.current_view().strategy else "Choose at least one strategy.")
        credit(splits)
        st.stop()
    require_lexicon()


def require_lexicon() -> None:
    """The page stops if its words have no translator yet, and offers those that it could have."""
    view = session.current_view()
    name = view.lexicon_name()
    if name == lexicons.GATITOS and not gatitos.on_disk_for(view.data):
        st.info("Single words need this language's dictionary, which is not on this computer yet.")
        st.caption(f"{gatitos.ABOUT} {gatitos.ATTRIBUTION}")
        download_corpus_button(gatitos.TITLE, gatitos.files(gatitos.PAIRS[view.data]))
    elif view.buys_words and not name:
        st.info("Single words need a dictionary, and we know of none for these two languages.")
        controls.offer_dictionary()
    else:
        return
    widgets.button("Align the words instead, which flatters them", {"lexicon": lexicons.ALIGNED})
    documents = tuple(each for each in view.strategy if not buys_words([each]))
    widgets.button("Buy only documents", {"strategy": documents or View.strategy})
    st.stop()


def introduce(
    corpus: datasets.Corpus, purpose: str, settings: Iterable[str], *, opening: bool = False
) -> None:
    """The page's title and purpose, with any of the `settings` that are not as usual."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.subheader(escape_markdown(corpus.title), anchor=False, width="content")
        controls.show_changed(settings, opening=opening)
    st.markdown(SIMULATED + purpose if corpus.simulated else purpose)


def credit(splits: Splits, lexicon: lexicons.Lexicon | None = None) -> None:
    """The page's last line: who made the corpus, and its sizes."""
    corpus, sizes = splits.corpus, first_split(splits).task.sizes
    counts = ", ".join(f"{count:,} {role}" for role, count in sizes.items())
    is_fixed = corpus.content.fixed
    fixed = " It has one fixed split, so seeds vary only the random draws." if is_fixed else ""
    st.caption(
        f"{escape_markdown(corpus.credit)} Documents: {counts}; digest "
        f"{corpus.content.digest}.{fixed} {escape_markdown(lexicon.credit) if lexicon else ''}"
    )
