"""One round of the first seed: the documents that it bought, and the map of the shared space."""

import pandas as pd
import streamlit as st

from htla.active.strategies import STRATEGIES
from htla.dashboard.components import controls
from htla.dashboard.components.elements import plot
from htla.dashboard.components.layout import first_split
from htla.dashboard.state import session
from htla.experiments.active_run import ActiveRun
from htla.experiments.map_layout import anchor_positions
from htla.features.words import WORD_PREFIX
from htla.io.records import plural
from htla.reporting.charts.shared_space import map_chart
from htla.reporting.warnings import simulator_errors


def show(run: ActiveRun, round_: int) -> None:
    strategy = controls.choose_look("Look inside the first seed of")
    if not run.finished_seeds() or not (rounds := run.rounds(strategy)[:round_]):
        return
    left, right = st.columns([3, 2])
    with left:
        st.markdown(f"**Translated in round {len(rounds)}**")
        _picks(run.picks(rounds[-1]), strategy, run.splits.corpus.languages)
    with right:
        st.markdown("**Both languages in the shared space**")
        _map(run, run.document_map(rounds), strategy)


def _picks(picks: pd.DataFrame, strategy: str, languages: tuple[str, str]) -> None:
    view, is_word = session.current_view(), picks["id"].str.startswith(WORD_PREFIX)
    bought = {"single word": is_word.sum(), "document": (~is_word).sum()}
    counts = " and ".join(plural(count, noun) for noun, count in bought.items() if count)
    words = "" if is_word.all() else f", {plural(picks['words'].sum(), 'word')}"
    st.dataframe(
        picks.drop(columns=["id", "words"]) if is_word.all() else picks,
        hide_index=True,
        height=380,
        row_height=None if is_word.all() else 76,
        column_config={
            "score": st.column_config.NumberColumn(format="%.3f"),
            "source": st.column_config.TextColumn(languages[0], width=200),
            "translation": st.column_config.TextColumn(languages[1], width=200),
        },
    )
    st.caption(
        f"{counts}{words}. "
        f"The score is {STRATEGIES[strategy].score_description}. Double-click a text to read it "
        f"all. {simulator_errors(view.simulator_controls(view.data))}"
    )


def _map(run: ActiveRun, documents: pd.DataFrame | None, strategy: str) -> None:
    if documents is None:
        st.caption("The completion is zero, so there is no shared space to draw.")
        return
    corpus, anchors = run.splits.corpus, anchor_positions(first_split(run.splits), run.config.rank)
    figure = map_chart(documents, anchors, corpus.languages, strategy, simulated=corpus.simulated)
    plot(figure, "map", "A map of the documents of both languages")
    st.caption(
        "Labelled documents keep their places, and target documents move towards the class that "
        "they resemble. Two axes hide most of the space, so trust the chart over the map."
    )
