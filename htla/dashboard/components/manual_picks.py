"""The visitor buys the pairs, and sees their own curve beside the strategies'."""

import pandas as pd
import streamlit as st

from htla.analysis.intervals import learning_curves
from htla.dashboard.components import widgets
from htla.dashboard.components.charts import plot
from htla.dashboard.components.elements import text_table
from htla.dashboard.runtime import calls, live
from htla.dashboard.state import session, shared
from htla.errors import InputError
from htla.reporting.charts.accuracy import manual_chart
from htla.reporting.warnings import erasing_cause, simulator_errors
from htla.settings import CompletionConfig
from htla.teaching import repeats
from htla.teaching.inspection import ROUNDS, SEED, SIMULATION, YOU, Batches, K, small_splits
from htla.wording import plural


def _pool() -> dict[str, str]:
    task = small_splits()[SEED].featurized.task
    return {task.ids[row]: task.sources[row] for row in task.pool}


def chosen() -> Batches:
    """The batches bought so far. They come from the link, so they are checked."""
    view = session.current_view()
    batches = tuple(tuple(batch.split(".")) for batch in view.picks.split(",") if batch)
    ids = [*(id_ for batch in batches for id_ in batch), *_basket()]
    if len(set(ids) & _pool().keys()) < len(ids):
        raise InputError("The picks are not distinct documents of the pool.")
    return batches


def show(completion: CompletionConfig, batches: Batches) -> None:
    st.markdown(
        f"**Can you choose better?** Buy up to {K} texts a round, for {ROUNDS} rounds. Like the "
        "strategies, you see only the English. Type a word to find the texts that have it."
    )
    _choose_batch(batches)
    with st.container(key="basket"):  # The box above cuts its texts short.
        if basket := _basket():
            texts = [f"{id_}: {_pool()[id_]}" for id_ in basket]
            text_table(pd.DataFrame({f"Your basket: {plural(len(basket), 'text')}": texts}))
    left, right = st.columns(2, gap="medium")
    with left:
        _result(completion, batches)
    with right:
        _purchases(batches)


def _result(completion: CompletionConfig, batches: Batches) -> None:
    pairs = sum(map(len, batches))
    run = shared.experiment(repeats.strategies_run(completion))
    draws = shared.experiment(repeats.random_draws(completion, pairs or K))
    visitors_rounds = shared.call(calls.manual_curve, completion, batches)
    if not live.wait_for([visitors_rounds, draws, run]):
        return
    curve, drawn = visitors_rounds.result, draws.records(None if batches else ())
    summary = "Your line will appear here."
    if batches:
        summary = repeats.manual_summary(curve, drawn) or erasing_cause(bool(completion.mu))
    st.container(key="reading").markdown(summary)
    figure = manual_chart(learning_curves(run.records()), curve.dropna(), drawn, K * ROUNDS)
    plot(figure, "yours", "Your accuracy beside the strategies'", 320)
    st.caption(
        f"The strategies' lines are means of {len(repeats.SEEDS)} draws, with 95% intervals."
    )


def _purchases(batches: Batches) -> None:
    """Each round's texts with their translations, the latest first."""
    pool, oracle = _pool(), small_splits()[SEED].oracle
    for number, batch in reversed(list(enumerate(batches, start=1))):
        label = f"Bought in round {number}: {plural(len(batch), 'text')}"
        german = oracle.translate(batch).values()
        with st.expander(label, expanded=number == len(batches)):
            text_table(pd.DataFrame({"English": map(pool.get, batch), "German": german}))
    if batches:
        st.caption(simulator_errors(SIMULATION))


def _basket() -> list[str]:
    return [id_ for id_ in session.current_view().basket.split(".") if id_]


def _choose_batch(batches: Batches) -> None:
    view, taken = session.current_view(), {id_ for batch in batches for id_ in batch}
    titles = {id_: f"{id_}: {text}" for id_, text in _pool().items() if id_ not in taken}
    basket, can_buy = _basket(), len(batches) < ROUNDS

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
