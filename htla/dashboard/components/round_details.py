"""One round of the first seed: the documents that it bought, and the map of the shared space."""

import pandas as pd
import streamlit as st

from htla.active.strategies import LABELS, STRATEGIES
from htla.dashboard.components import controls
from htla.dashboard.components.charts import Chart
from htla.dashboard.runtime import calls, live
from htla.dashboard.state import registry, session
from htla.experiments.active_run import ActiveRun
from htla.features.words import WORD_PREFIX
from htla.reporting.charts.shared_space import map_chart
from htla.reporting.warnings import simulator_errors
from htla.wording import counted, plural


def show(run: ActiveRun, round_: int) -> None:
    strategy = controls.choose_look("Look inside the first seed of")
    left, right = st.columns([3, 2])
    picks = left.empty()
    with right:
        title, chart = st.empty(), Chart("map", "A map of the documents of both languages")
        caption = st.empty()
    maps: list[calls.Call] = []  # The one that is needed, once the picks are known.

    def draw_picks() -> None:
        if not (run.complete and (rounds := run.rounds(strategy)[:round_])):
            return
        with picks.container():
            if strategy == LABELS:
                st.markdown(f"**Labelled in round {len(rounds)}**")
                st.dataframe(run.picks(rounds[-1]), hide_index=True, height=380, row_height=76)
            else:
                st.markdown(f"**Translated in round {len(rounds)}**")
                _picks(run.picks(rounds[-1]), strategy, run.splits.corpus.languages)
        job = run.job(strategy, run.plan.seed, len(rounds))
        batches = tuple(tuple(result.records[0]["picks"]) for result in rounds)
        maps.append(registry.call(calls.document_map, job, batches, splits=run.splits))
        live.request(maps, urgent=True)

    def draw_map() -> None:
        if not (maps and maps[0].complete):
            return
        title.markdown("**Both languages in the shared space**")
        if not maps[0].result:
            caption.caption("The completion is zero, so there is no shared space to draw.")
            return
        corpus, (documents, anchors) = run.splits.corpus, maps[0].result
        chart.draw(
            map_chart(documents, anchors, corpus.languages, strategy, simulated=corpus.simulated)
        )
        caption.caption(
            "Labelled documents keep their places, and target documents move towards the class "
            "that they resemble. Two axes hide most of the space, so trust the chart over the map."
        )

    live.keep_drawing(draw_picks, lambda: run.complete)
    live.keep_drawing(draw_map, lambda: [call.complete for call in maps])


def _picks(picks: pd.DataFrame, strategy: str, languages: tuple[str, str]) -> None:
    view, is_word = session.current_view(), picks["id"].str.startswith(WORD_PREFIX)
    bought = {"single word": is_word.sum(), "document": (~is_word).sum()}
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
        f"{counted(bought)}{words}. "
        f"The score is {STRATEGIES[strategy].score_description}. Double-click a text to read it "
        f"all. {simulator_errors(view.simulator_controls(view.data))}"
    )
