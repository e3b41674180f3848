"""The main page: step through active rounds, and watch the accuracy grow."""

from dataclasses import replace
from functools import partial
from itertools import islice

import streamlit as st

from htla.corpora import Corpus
from htla.dashboard import frame, pinned_page, results, state, store
from htla.dashboard.elements import literal, offer_csv
from htla.dashboard.live import FIRST_RESULT_SECONDS, REFRESH_SECONDS, worker_for
from htla.dashboard.pace import Pace
from htla.dashboard.player import Player, buttons
from htla.dashboard.prepared import offer_report
from htla.dashboard.worker import Worker
from htla.settings import Plan
from htla.studies.agenda import Agenda
from htla.studies.findings import Findings
from htla.studies.splits import Splits

DRAWING_SECONDS = 0.4


def show() -> None:
    st.session_state.setdefault("player", Player())
    frame.on_chosen_run(_purpose, _experiment)


def _purpose(corpus: Corpus) -> str:
    source, target = corpus.languages
    return (
        f"We have labelled {literal(source)} documents and want to label {literal(target)} ones, "
        "but every translation that links the two languages costs money. Each round buys a few, "
        "and the chart shows whether choosing them well beats drawing them by lot."
    )


def _experiment(splits: Splits) -> None:
    view, player = state.current(), st.session_state.player
    pool = len(splits[Plan.seed].groundwork.task.pool)
    last = min(view.rounds, -(-pool // view.k))
    if view.round >= last:
        player.go(last)
    agenda = store.agenda_of(view, view.round)
    work = partial(compute, agenda, last)
    worker = worker_for(agenda, work)
    worker.drawable.wait(FIRST_RESULT_SECONDS)
    live = player.playing or any(agenda.round_jobs()) or not worker.finished.wait(0.05)

    with st.container(horizontal=True, vertical_alignment="center"):
        buttons(player, last)
        st.markdown(f"**Round {view.round} of {last}**", width="stretch")
        pinned_page.offer_pin()
        offer_csv(agenda.records, "results")
        offer_report(agenda, partial(Findings.of, agenda), disabled=live or bool(worker.error))

    pace = Pace()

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
            results.show(agenda, worker, player, budget=min(view.k * last, pool))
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
