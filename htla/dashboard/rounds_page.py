"""The main page: step through active rounds, and watch the accuracy grow."""

from dataclasses import asdict

import streamlit as st

from htla import corpora
from htla.dashboard import controls, results, store
from htla.dashboard.elements import literal
from htla.dashboard.fetching import offer_download
from htla.dashboard.player import Player, buttons
from htla.dashboard.worker import Worker
from htla.errors import InputError
from htla.settings import Parameters, Plan, Simulation
from htla.studies import readings
from htla.studies.agenda import Agenda
from htla.studies.formats import to_csv

REFRESH_SECONDS = 0.8
FIRST_SEED_SECONDS = 0.8  # Worth waiting, rather than draw an empty chart and then a full one.


def show(opening: str | None) -> None:
    if "player" not in st.session_state:
        st.session_state.update(player=Player(), opening=opening or corpora.first_on_disk())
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
        _experiment(spec, simulation)
    except InputError as error:
        st.error(literal(str(error)))


def _experiment(spec: str, simulation: Simulation) -> None:
    splits = store.splits_of(spec, simulation)
    groundwork = splits[Plan.seed].groundwork
    with st.sidebar:
        k = controls.choose_budget()
        parameters = controls.choose_parameters(spec, groundwork.spectrum)
        plan = controls.choose_plan(k)
        strategies = controls.choose_strategies()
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

    worker = _worker(agenda, last)
    worker.first_seed.wait(FIRST_SEED_SECONDS)
    live = player.playing or not worker.finished.wait(0.1)

    @st.fragment(run_every=REFRESH_SECONDS if live else None)
    def redraw() -> None:
        worker = _worker(agenda, last)
        if player.is_due() and not any(agenda.round_jobs()):
            player.go(player.round + 1, playing=True)
            st.rerun()
        if live and worker.finished.is_set() and not player.playing:
            st.rerun()  # Only a whole rerun stops the timer.
        setting = _setting(parameters, simulation, k)
        results.show(worker, player, setting, plan.rounds, budget=min(k * last, pool))

    redraw()
    _fine_print(splits.corpus, groundwork.task.sizes)


def _worker(agenda: Agenda, last: int) -> Worker:
    earlier: Worker | None = st.session_state.get("worker")
    worker = earlier.continued(agenda, last) if earlier else Worker(agenda, last)
    st.session_state.worker = worker
    return worker


def _introduce(corpus: corpora.Corpus) -> None:
    source, target = corpus.languages
    st.subheader(literal(corpus.title), anchor=False)
    st.markdown(
        (":orange-badge[Simulated data] " if corpus.simulated else "")
        + f"We have labelled {literal(source)} documents and want to label {literal(target)} ones, "
        "but every translation that links the two languages costs money. Each round buys a few, "
        "and the chart shows whether choosing them well beats drawing them by lot."
    )


def _toolbar(player: Player, agenda: Agenda, last: int) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        buttons(player, last)
        st.markdown(f"**Round {player.round} of {last}**", width="stretch")
        st.download_button(
            "Results as CSV",
            lambda: to_csv(agenda.records()),
            file_name="htla-results.csv",
            mime="text/csv",
            icon=":material/download:",
            on_click="ignore",
            key="download",
        )


def _setting(parameters: Parameters, simulation: Simulation, k: int) -> str:
    gamma = "auto" if parameters.gamma is None else f"{parameters.gamma:g}"
    parts = [f"k = {k}, γ = {gamma}, μ = {parameters.mu:g}, λ = {parameters.lam:g}"]
    parts += [
        f"{name.replace('_', ' ')} = {value:g}"
        for name, value in asdict(simulation).items()
        if value is not None
    ]
    return ", ".join(parts)


def _fine_print(corpus: corpora.Corpus, sizes: dict[str, int]) -> None:
    counts = ", ".join(f"{count:,} {role}" for role, count in sizes.items())
    fixed = " It has one fixed split, so seeds vary only the random draws." * corpus.content.fixed
    st.caption(
        "Active (ours) chooses its first batch, while Active (paper) draws its first by lot, "
        "and that accounts for part of the gap between them."
    )
    st.caption(
        f"{literal(corpus.credit)} Documents: {counts}; digest {corpus.content.digest}.{fixed}"
    )
