"""The part of the main page that is redrawn as results arrive."""

import pandas as pd
import streamlit as st

from htla.active.strategies import BASELINE, STRATEGIES
from htla.analysis.intervals import gain, learning_curves
from htla.dashboard.components import controls
from htla.dashboard.components.elements import plot, warn
from htla.dashboard.components.player import Player
from htla.dashboard.components.runs import seeds_progress
from htla.dashboard.runtime.live import show_progress
from htla.dashboard.runtime.worker import Worker
from htla.dashboard.state import session
from htla.experiments.agenda import Agenda
from htla.io.records import counted
from htla.reporting import summaries, warnings
from htla.reporting.charts.accuracy import accuracy_chart
from htla.reporting.charts.shared_space import map_chart

COLUMNS = [3, 2]


def show(agenda: Agenda, worker: Worker, player: Player, budget: int) -> None:
    view = session.current_view()
    progress = _progress(agenda, worker)  # Read first, so that it never claims more than is drawn.
    records = agenda.records()
    means = learning_curves(records)
    player.remember(agenda.study.splits.corpus.spec, view.described(view.data), means)

    warn([] if records.empty else warnings.of_rounds(records, view.rounds), worker.error)

    left, right = st.columns(COLUMNS)
    with left:
        figure = accuracy_chart(
            means,
            budget=budget,
            references=agenda.reference_lines(),
            before=player.before.curves if player.before else None,
            simulated=agenda.study.splits.corpus.simulated,
        )
        plot(figure, "accuracy", "Accuracy against the number of translated pairs")
        with st.container(key="status"):
            if progress:
                show_progress(worker, *progress)
            elif len(agenda.seeds) > 1:
                st.caption(f"Means of {len(agenda.seeds)} seeds, with 95% intervals.")
            else:
                st.caption("One seed, no interval.")
        st.container(key="reading").markdown(summaries.curve_summary(records))
        if player.before:
            st.caption(f"The faint lines are the previous setting: {player.before.setting}.")
    with right:
        _comparison(agenda, records)
    _round_details(agenda)


def _progress(agenda: Agenda, worker: Worker) -> tuple[float, str] | None:
    if worker.finished.is_set():
        return None
    if (seeds := seeds_progress(agenda))[0] < 1:
        return seeds
    if any(agenda.reference_jobs()):
        return 1.0, "The curves are complete. Computing the whole-pool line…"
    return 1.0, "The curves are complete. Running Random further, to measure the saving…"


def _comparison(agenda: Agenda, records: pd.DataFrame) -> None:
    active = [name for name in reversed(agenda.strategies) if name != BASELINE]
    if BASELINE not in agenda.strategies or not active:
        st.caption("Choose Random and an active strategy to see the gain and the saving.")
        return
    savings = agenda.savings()
    for name in active:
        gained, saved = gain(records, name, agenda.round), savings.get(name)
        with st.container(border=True, gap="xxsmall", key=f"comparison-{name}"):
            st.markdown(f"**{STRATEGIES[name].title}** against Random")
            left, right = st.columns(2)
            left.metric(
                "Gain in points",
                summaries.format_points(gained.mean) if gained.seeds else None,
                help="Its accuracy minus Random's in this round, on the same splits and seeds.",
            )
            right.metric(
                "Translations saved",
                summaries.format_multiple(saved) if saved and gained.seeds else None,
                help="How many times as many translations Random needs for the same mean "
                "accuracy. Below 1×, Random needs fewer.",
            )
            if gained.seeds:
                st.caption(summaries.gain_summary(gained, saved))


def _round_details(agenda: Agenda) -> None:
    strategy = controls.choose_look("Look inside the first seed of")
    rounds = agenda.study.rounds(strategy, agenda.seeds[0])[: agenda.round]
    if not rounds:
        return
    left, right = st.columns(COLUMNS)
    with left:
        st.markdown(f"**Translated in round {len(rounds)}**")
        _picks(pd.DataFrame(rounds[-1].picks), strategy, agenda.study.splits.corpus.languages)
    with right:
        st.markdown("**Both languages in the shared space**")
        _map(agenda, strategy)


def _picks(picks: pd.DataFrame, strategy: str, languages: tuple[str, str]) -> None:
    st.dataframe(
        picks,
        hide_index=True,
        height=380,
        row_height=76,
        column_config={
            "score": st.column_config.NumberColumn(format="%.3f"),
            "source": st.column_config.TextColumn(languages[0], width=200),
            "translation": st.column_config.TextColumn(languages[1], width=200),
        },
    )
    st.caption(
        f"{counted(len(picks), 'document')}, {counted(picks['words'].sum(), 'word')}. "
        f"The score is {STRATEGIES[strategy].score}. Double-click a text to read it all."
    )


def _map(agenda: Agenda, strategy: str) -> None:
    study, seed = agenda.study, agenda.seeds[0]
    documents = study.map(strategy, seed, agenda.round)
    if documents is None:
        st.caption("The completion is zero, so there is no shared space to draw.")
        return
    corpus = study.splits.corpus
    figure = map_chart(
        documents, study.anchors(seed), corpus.languages, strategy, simulated=corpus.simulated
    )
    plot(figure, "map", "A map of the documents of both languages")
    st.caption(
        "Labelled documents keep their places, and target documents move towards the class that "
        "they resemble. Two axes hide most of the space, so trust the chart over the map."
    )
