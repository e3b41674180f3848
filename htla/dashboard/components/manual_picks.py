"""The visitor buys the pairs, and sees their own curve beside the strategies'."""

import streamlit as st

from htla.analysis.intervals import learning_curves
from htla.config import CompletionConfig, ExperimentConfig
from htla.dashboard.components import widgets
from htla.dashboard.components.elements import plot
from htla.dashboard.runtime import calls, live
from htla.dashboard.runtime.calls import Batches
from htla.dashboard.state import session, shared
from htla.errors import InputError
from htla.reporting.charts.accuracy import manual_chart
from htla.teaching import inspection
from htla.teaching.inspection import ROUNDS, SEED, YOU, K, small_splits


def _pool() -> dict[str, str]:
    task = small_splits()[SEED].featurized.task
    return {task.ids[row]: task.sources[row] for row in task.pool}


def chosen() -> Batches:
    """The batches bought so far. They come from the link, so they are checked."""
    view = session.current_view()
    batches = tuple(tuple(batch.split(".")) for batch in view.picks.split(",") if batch)
    ids = [*(id_ for batch in batches for id_ in batch), *filter(None, view.basket.split("."))]
    if len(set(ids) & _pool().keys()) < len(ids):
        raise InputError("The picks are not distinct documents of the pool.")
    return batches


def show(completion: CompletionConfig, batches: Batches) -> None:
    st.markdown(
        f"**Can you choose better?** Buy up to {K} texts a round, for {ROUNDS} rounds. Like the "
        "strategies, you see only the English. Type a word to find the texts that have it."
    )
    _choose_batch(batches)
    run = shared.experiment(inspection.strategies_run(completion))
    visitors_rounds = shared.call(calls.manual_curve, completion, batches)
    if not live.wait_for([visitors_rounds, run]):
        return
    curve, records = visitors_rounds.result, run.records()
    figure = manual_chart(learning_curves(records), curve, K * ROUNDS)
    st.container(key="reading").markdown(inspection.manual_summary(curve, records))
    plot(figure, "yours", "Your accuracy beside the strategies'", 320)
    st.caption(
        f"The strategies' lines are means of {ExperimentConfig.seeds} draws, with 95% intervals."
    )


def _choose_batch(batches: Batches) -> None:
    view, taken = session.current_view(), {id_ for batch in batches for id_ in batch}
    titles = {id_: f"{id_}: {text}" for id_, text in _pool().items() if id_ not in taken}
    basket, can_buy = [id_ for id_ in view.basket.split(".") if id_], len(batches) < ROUNDS

    def buy() -> None:
        """Buy the basket as it is now. That empties it, so a second click buys nothing."""
        if view.basket:
            picks = f"{view.picks},{view.basket}".lstrip(",")
            session.change(picks=picks, basket="", buyer=YOU, batch=picks.count(",") + 1)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.multiselect(
            f"Your batch for round {len(batches) + 1}" if can_buy else "All your rounds are bought",
            titles,
            basket,
            titles.__getitem__,
            max_selections=K,
            filter_mode="contains",
            select_all=False,
            disabled=not can_buy,
            **widgets.binding("basket", basket, lambda ids: session.change(basket=".".join(ids))),
        )
        st.button("Buy", type="primary", disabled=not (basket and can_buy), on_click=buy)
        undone = {"picks": view.picks.rpartition(",")[0], "basket": ""}
        widgets.button("Undo", undone, disabled=not batches)
