"""The part of the main page that is redrawn as results arrive."""

import pandas as pd
import streamlit as st

from htla.active.strategies import BASELINE, STRATEGIES
from htla.analysis.intervals import gain, learning_curves
from htla.analysis.savings import RunResult, SavingRun
from htla.dashboard.components import controls
from htla.dashboard.components.elements import plot, warn
from htla.dashboard.components.layout import first_split
from htla.dashboard.components.player import Player
from htla.dashboard.runtime.live import show_progress
from htla.dashboard.runtime.worker import Worker
from htla.dashboard.state import session
from htla.experiments.map_layout import anchor_positions
from htla.io.records import plural
from htla.reporting import summaries, warnings
from htla.reporting.charts.accuracy import accuracy_chart
from htla.reporting.charts.shared_space import map_chart

COLUMNS = [3, 2]


def show(run: SavingRun, worker: Worker, player: Player, budget: int) -> None:
    view, corpus = session.current_view(), run.splits.corpus
    status = _status(run, worker)  # Read first, so that it never claims more than is drawn.
    result = run.result()
    records = result.records
    means = learning_curves(records)
    player.remember(corpus.spec, view.description(view.data), means)

    warn([] if records.empty else warnings.of_rounds(records, view.rounds), worker.error)

    left, right = st.columns(COLUMNS)
    with left:
        figure = accuracy_chart(
            means,
            budget=budget,
            references=result.references,
            before=player.before.means if player.before else None,
            simulated=corpus.simulated,
        )
        plot(figure, "accuracy", "Accuracy against the number of translated pairs")
        with st.container(key="status"):
            if status:
                show_progress(worker, *status)
            elif view.seeds > 1:
                st.caption(f"Means of {view.seeds} seeds, with 95% intervals.")
            else:
                st.caption("One seed, no interval.")
        st.container(key="reading").markdown(summaries.curve_summary(records))
        if player.before:
            st.caption(f"The faint lines are the previous setting: {player.before.setting}.")
    with right:
        _comparison(run.strategies, result)
    _round_details(run)


def _status(run: SavingRun, worker: Worker) -> tuple[float, str] | None:
    if worker.finished.is_set():
        return None
    if run.curves_complete():
        return 1.0, "The curves are complete. Measuring the whole-pool line and the saving…"
    progress, seeds = run.progress(), plural(run.plan.seeds, "seed")
    text = summaries.progress_summary(progress)
    return progress.share, f"Computing: {run.seeds_ready()} of {seeds} ready, {text}…"


def _comparison(strategies: tuple[str, ...], result: RunResult) -> None:
    active = [name for name in reversed(strategies) if name != BASELINE]
    if BASELINE not in strategies or not active:
        st.caption("Choose Random and an active strategy to see the gain and the saving.")
        return
    records, savings = result.records, result.savings(result.rounds)
    for name in active:
        gained, saved = gain(records, name, result.rounds), savings.get(name)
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


def _round_details(run: SavingRun) -> None:
    strategy = controls.choose_look("Look inside the first seed of")
    rounds = run.rounds(strategy)
    if not rounds:
        return
    left, right = st.columns(COLUMNS)
    with left:
        st.markdown(f"**Translated in round {len(rounds)}**")
        _picks(run.picks(rounds[-1]), strategy, run.splits.corpus.languages)
    with right:
        st.markdown("**Both languages in the shared space**")
        _map(run, run.document_map(rounds), strategy)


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
        f"{plural(len(picks), 'document')}, {plural(picks['words'].sum(), 'word')}. "
        f"The score is {STRATEGIES[strategy].score_description}. Double-click a text to read it "
        "all."
    )


def _map(run: SavingRun, documents: pd.DataFrame | None, strategy: str) -> None:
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
