"""The main page: step through active rounds, and watch the accuracy grow."""

from dataclasses import replace
from functools import partial
from itertools import islice

import streamlit as st

from htla.analysis.findings import RunResult
from htla.config import ExperimentConfig
from htla.dashboard import pinned_page
from htla.dashboard.components import layout, round_results
from htla.dashboard.components.elements import escape_markdown, offer_csv
from htla.dashboard.components.player import Player, buttons
from htla.dashboard.components.runs import offer_report
from htla.dashboard.runtime.live import FIRST_RESULT_SECONDS, REFRESH_SECONDS, worker_for
from htla.dashboard.runtime.throttle import Throttle
from htla.dashboard.runtime.worker import Worker
from htla.dashboard.state import session, shared
from htla.datasets import Corpus
from htla.experiments.agenda import Agenda
from htla.experiments.splits import Splits

DRAWING_SECONDS = 0.4


def show() -> None:
    st.session_state.setdefault("player", Player())
    layout.on_chosen_run(_purpose, _experiment)


def _purpose(corpus: Corpus) -> str:
    source, target = corpus.languages
    return (
        f"We have labelled {escape_markdown(source)} documents and want to label "
        f"{escape_markdown(target)} ones, "
        "but every translation that links the two languages costs money. Each round buys a few, "
        "and the chart shows whether choosing them well beats drawing them by lot."
    )


def _experiment(splits: Splits) -> None:
    view, player = session.current_view(), st.session_state.player
    pool = len(splits[ExperimentConfig.seed].featurized.task.pool)
    last = min(view.rounds, -(-pool // view.k))
    if view.round >= last:
        player.go(last)
    agenda = shared.agenda_of(view, view.round)
    work = partial(compute, agenda, last)
    worker = worker_for(agenda, work)
    worker.drawable.wait(FIRST_RESULT_SECONDS)
    live = player.playing or any(agenda.round_jobs()) or not worker.finished.wait(0.05)

    with st.container(horizontal=True, vertical_alignment="center"):
        buttons(player, last)
        st.markdown(f"**Round {view.round} of {last}**", width="stretch")
        pinned_page.offer_pin()
        offer_csv(agenda.records, "results")
        offer_report(agenda, partial(RunResult.of, agenda), disabled=live or bool(worker.error))

    pace = Throttle()

    @st.fragment(run_every=REFRESH_SECONDS if live else None)
    def redraw() -> None:
        worker = worker_for(agenda, work)
        if not player.playing:
            pace.rest(worker)
        if player.is_due() and not any(agenda.round_jobs()):
            player.go(view.round + 1, playing=True)
            st.rerun()
        if live and worker.finished.is_set() and not player.playing:
            st.rerun()  # Only a whole rerun stops the timer.
        with pace.drawing(worker):
            round_results.show(agenda, worker, player, budget=min(view.k * last, pool))
        worker.drawn.set()

    redraw()
    st.caption(
        "Active (ours) chooses its first batch, while Active (paper) draws its first by lot, "
        "and that accounts for part of the gap between them."
    )


def compute(agenda: Agenda, last_round: int, worker: Worker) -> None:
    perform = partial(worker.perform, agenda.study)
    perform(replace(agenda, seeds=agenda.seeds[:1]).round_jobs())
    worker.drawable.set()
    if any(agenda.round_jobs()):
        worker.drawn.wait(DRAWING_SECONDS)  # Computing on would halve the speed of that drawing.
    perform(islice(agenda.reference_jobs(), 1))
    perform(agenda.round_jobs())
    perform(agenda.reference_jobs())
    perform(agenda.saving_jobs())
    worker.finished.set()
    # Ahead of the visitor, so that the next Step is instant.
    perform(replace(agenda, round=min(agenda.round + 1, last_round)).round_jobs())
