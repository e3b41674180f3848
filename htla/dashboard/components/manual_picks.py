"""The visitor buys the pairs, and sees their own curve beside the strategies'."""

from functools import partial
from itertools import chain

import pandas as pd
import streamlit as st

from htla.analysis.curves import Curves
from htla.dashboard.components import widgets
from htla.dashboard.components.charts import plot
from htla.dashboard.components.elements import text_table
from htla.dashboard.runtime import live
from htla.dashboard.state import registry, session
from htla.errors import InputError
from htla.reporting.charts.accuracy import manual_chart
from htla.reporting.warnings import erasing_cause, simulator_errors
from htla.settings import CompletionConfig
from htla.teaching import inspection, repeats
from htla.teaching.inspection import ROUNDS, SEED, SIMULATION, YOU, Batches, K, small_splits
from htla.wording import plural


def _pool() -> dict[str, str]:
    task = small_splits()[SEED].featurized.task
    return {task.ids[row]: task.sources[row] for row in task.pool}


def chosen() -> Batches:
    """The batches bought so far. They come from the link, so they are checked."""
    view = session.current_view()
    batches = tuple(tuple(batch.split(".")) for batch in view.picks.split(",") if batch)
    ids = [*chain(*batches), *_basket()]
    if len(set(ids) & _pool().keys()) < len(ids):
        raise InputError("The picks are not distinct documents of the pool.")
    return batches


def show(completion: CompletionConfig, batches: Batches) -> None:
    st.markdown(
        f"**Can you choose better?** Buy up to {K} texts a round, for {ROUNDS} rounds. Like the "
        "strategies, you see only the English."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        _choose_batch(batches)
        with st.container(key="basket"):
            if texts := [f"{id_}: {_pool()[id_]}" for id_ in _basket()]:
                text_table(pd.DataFrame({"Your basket": texts}))
    with right:
        _result(completion, batches)
        _purchases(batches)


def _result(completion: CompletionConfig, batches: Batches) -> None:
    pairs = sum(map(len, batches))
    run = registry.experiment(repeats.strategies_run(completion))
    draws = registry.experiment(repeats.random_draws(completion, pairs or K))
    visitors_rounds = registry.call(inspection.manual_curve, completion, batches)
    if not live.wait_for([visitors_rounds, draws, run]):
        return
    curve, drawn = visitors_rounds.result, draws.records(None if batches else ())
    summary = "Your line will appear here."
    if batches:
        summary = repeats.manual_summary(curve, drawn) or erasing_cause(bool(completion.mu))
    st.container(key="reading").markdown(summary)
    figure = manual_chart(Curves(run.records()).means, curve.dropna(), drawn, K * ROUNDS)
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
    view, basket = session.current_view(), _basket()

    def buy() -> None:
        """Buy the basket as it is now. That empties it, so a second click buys nothing."""
        if view.basket:
            picks = f"{view.picks},{view.basket}".lstrip(",")
            session.change(picks=picks, basket="", buyer=YOU, batch=picks.count(",") + 1)

    can_buy = len(batches) < ROUNDS
    with st.container(gap="xsmall"):
        if can_buy:
            _offer_texts(batches, basket)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Buy", type="primary", disabled=not (basket and can_buy), on_click=buy)
        widgets.button("Undo", {"picks": view.picks.rpartition(",")[0]}, disabled=not batches)
        st.markdown(f"{len(basket)} of {K} chosen" if can_buy else "All your rounds are bought")


def _offer_texts(batches: Batches, basket: list[str]) -> None:
    """A checkbox for each text on offer, since a menu would cut them to one line."""
    label, hint = f"Your batch for round {len(batches) + 1}", "Find the texts that have a word"
    wanted = st.text_input(label, key="find-texts", type="search", placeholder=hint, live=True)
    taken = set(chain(*batches))
    titles = {id_: f"{id_}: {text}" for id_, text in _pool().items() if id_ not in taken}
    found = [id_ for id_, title in titles.items() if wanted.strip().lower() in title.lower()]
    with st.container(key="texts", height=220, gap="xsmall"):
        for id_ in found:
            is_chosen = id_ in basket
            st.checkbox(
                titles[id_],
                is_chosen,
                disabled=len(basket) == K and not is_chosen,
                **widgets.binding(f"text {id_}", is_chosen, partial(_put_in_basket, id_)),
            )
        if not found:
            st.caption("No text on offer has that.")


def _put_in_basket(id_: str, is_chosen: bool) -> None:
    others = [other for other in _basket() if other != id_]
    # A lagging browser can report more texts than fit, or one that has been bought meanwhile.
    fits = len(others) < K and id_ not in chain(*chosen())
    session.change(basket=".".join([*others, id_] if is_chosen and fits else others))
