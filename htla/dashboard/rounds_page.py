"""The main page: step through active rounds, and watch the accuracy grow."""

from dataclasses import asdict, replace
from functools import partial

import streamlit as st

from htla.corpora import Corpus
from htla.dashboard import controls, frame, results, store
from htla.dashboard.elements import literal, offer_csv
from htla.dashboard.live import FIRST_RESULT_SECONDS, REFRESH_SECONDS, worker_for
from htla.dashboard.player import Player, buttons
from htla.dashboard.worker import RoundsWorker
from htla.selection import STRATEGIES
from htla.settings import Parameters, Plan, Simulation
from htla.studies import readings
from htla.studies.agenda import Agenda
from htla.studies.rankings import symbol
from htla.studies.splits import Splits


def show() -> None:
    st.session_state.setdefault("player", Player())
    frame.on_chosen_data(_experiment)


def _experiment(splits: Splits, simulation: Simulation) -> None:
    spec, groundwork = splits.corpus.spec, splits[Plan.seed].groundwork
    if carried := st.session_state.pop("carried", None):
        controls.preset(spec, carried)
        values = ", ".join(f"{symbol(name)} = {value:g}" for name, value in carried.items())
        st.toast(f"From the Sensitivity page: {values}")
    with st.sidebar:
        k = controls.choose_budget()
        parameters = controls.choose_parameters(spec, groundwork.spectrum)
        plan = controls.choose_plan(k)
        strategies = controls.choose_named("Strategies", STRATEGIES)
        parameters = replace(parameters, kernel=controls.choose_kernel(spec))
    _introduce(splits.corpus)
    pool = len(groundwork.task.pool)
    if not (strategies and pool):
        st.info(readings.EMPTY_POOL if strategies else "Choose at least one strategy.")
        return

    player: Player = st.session_state.player
    last = min(plan.rounds, -(-pool // k))
    if player.round >= last:
        player.go(last)
    study = store.study_of(splits, parameters, k)
    agenda = Agenda(study, strategies, plan.seed_range, player.round)
    _toolbar(player, agenda, last)

    hire = partial(RoundsWorker, agenda, last)
    worker = worker_for(agenda, hire)
    worker.drawable.wait(FIRST_RESULT_SECONDS)
    live = player.playing or not worker.finished.wait(0.1)

    @st.fragment(run_every=REFRESH_SECONDS if live else None)
    def redraw() -> None:
        worker = worker_for(agenda, hire)
        if player.is_due() and not any(agenda.round_jobs()):
            player.go(player.round + 1, playing=True)
            st.rerun()
        if live and worker.finished.is_set() and not player.playing:
            st.rerun()  # Only a whole rerun stops the timer.
        setting = _setting(parameters, simulation, k)
        results.show(worker, player, setting, plan.rounds, budget=min(k * last, pool))

    redraw()
    st.caption(
        "Active (ours) chooses its first batch, while Active (paper) draws its first by lot, "
        "and that accounts for part of the gap between them."
    )


def _introduce(corpus: Corpus) -> None:
    source, target = corpus.languages
    frame.introduce(
        corpus,
        f"We have labelled {literal(source)} documents and want to label {literal(target)} ones, "
        "but every translation that links the two languages costs money. Each round buys a few, "
        "and the chart shows whether choosing them well beats drawing them by lot.",
    )


def _toolbar(player: Player, agenda: Agenda, last: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons(player, last)
        st.markdown(f"**Round {player.round} of {last}**", width="stretch")
        offer_csv(agenda.records, "results")


def _setting(parameters: Parameters, simulation: Simulation, k: int) -> str:
    gamma = "auto" if parameters.gamma is None else f"{parameters.gamma:g}"
    parts = [f"k = {k}, γ = {gamma}, μ = {parameters.mu:g}, λ = {parameters.lam:g}"]
    parts += [f"rank cap = {parameters.rank}, {controls.KERNELS[parameters.kernel]} kernel"]
    parts += [
        f"{name.replace('_', ' ')} = {value:g}"
        for name, value in asdict(simulation).items()
        if value is not None
    ]
    return ", ".join(parts)
