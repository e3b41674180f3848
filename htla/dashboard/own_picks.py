"""The visitor buys the pairs, and sees their own curve beside the strategies'."""

import pandas as pd
import streamlit as st

from htla.charts.accuracy import accuracy_chart, own_line
from htla.dashboard import live, state, store, turns, widgets
from htla.dashboard.elements import plot
from htla.dashboard.prepared import seeds_progress
from htla.dashboard.worker import Worker
from htla.errors import InputError
from htla.selection import STRATEGIES
from htla.settings import Learner, Parameters, Plan
from htla.studies.agenda import Agenda
from htla.studies.statistics import curves
from htla.teaching import anatomy
from htla.teaching.anatomy import ROUNDS, SEED, YOU, K, small_splits

Batches = tuple[tuple[str, ...], ...]


def _pool() -> dict[str, str]:
    task = small_splits()[SEED].groundwork.task
    return {task.ids[row]: task.sources[row] for row in task.pool}


def chosen() -> Batches:
    """The batches bought so far. They come from the link, so they are checked."""
    view = state.current()
    batches = tuple(tuple(batch.split(".")) for batch in view.picks.split(",") if batch)
    ids = [*(id_ for batch in batches for id_ in batch), *filter(None, view.basket.split("."))]
    if len(set(ids) & _pool().keys()) < len(ids):
        raise InputError("The picks are not distinct documents of the pool.")
    return batches


def show(parameters: Parameters, batches: Batches) -> None:
    st.markdown(
        f"**Can you choose better?** Buy up to {K} texts a round, for {ROUNDS} rounds. Like the "
        "strategies, you see only the English. Type a word to find the texts that have it."
    )
    _shop(batches)
    agenda = Agenda(
        store.study_of(small_splits(), Learner.paper(parameters), K),
        tuple(STRATEGIES),
        range(Plan.seeds),
        ROUNDS,
    )

    def work(worker: Worker) -> None:
        worker.perform(agenda.study, agenda.round_jobs())

    if not live.wait_for(agenda, work, lambda: seeds_progress(agenda)):
        return
    own, records = _own_curve(parameters, batches), agenda.records()
    figure = accuracy_chart(curves(records), budget=K * ROUNDS, references={}, simulated=True)
    st.container(key="reading").markdown(anatomy.own_reading(own, records))
    plot(own_line(figure, own), "yours", "Your accuracy beside the strategies'", 320)
    st.caption(f"The strategies' lines are means of {Plan.seeds} draws, with 95% intervals.")


def _shop(batches: Batches) -> None:
    view, bought = state.current(), {id_ for batch in batches for id_ in batch}
    offer = {id_: f"{id_}: {text}" for id_, text in _pool().items() if id_ not in bought}
    basket, open_ = [id_ for id_ in view.basket.split(".") if id_], len(batches) < ROUNDS

    def buy() -> None:
        if view.basket:
            picks = f"{view.picks},{view.basket}".lstrip(",")
            state.change(picks=picks, basket="", buyer=YOU, batch=len(batches) + 1)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            f"Your batch for round {len(batches) + 1}" if open_ else "All your rounds are bought",
            offer,
            basket,
            offer.__getitem__,
            max_selections=K,
            filter_mode="contains",
            select_all=False,
            disabled=not open_,
            **widgets.bound(
                f"basket-{len(batches)}", basket, lambda ids: state.change(basket=".".join(ids))
            ),
        )
        st.button("Buy", type="primary", disabled=not (basket and open_), on_click=buy)
        undone = {"picks": view.picks.rpartition(",")[0], "basket": ""}
        st.button("Undo", disabled=not batches, on_click=state.change, kwargs=undone)


@st.cache_resource(max_entries=64, show_spinner="Running your round…")
def _own_curve(parameters: Parameters, batches: Batches) -> pd.DataFrame:
    with turns.INSIDE.turn(object()):
        chain = anatomy.loops(parameters, YOU, len(batches), batches)[1:]
    rows = [(len(loop.translations), anatomy.accuracy_of(loop)) for loop in chain]
    return pd.DataFrame(rows, columns=["pairs", "accuracy"], dtype=float).dropna()
