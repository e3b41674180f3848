"""The visitor buys the pairs, and sees their own curve beside the strategies'."""

import pandas as pd
import streamlit as st

from htla.active.strategies import STRATEGIES
from htla.analysis.intervals import learning_curves
from htla.config import CompletionConfig, ExperimentConfig, LearnerConfig
from htla.dashboard.components import widgets
from htla.dashboard.components.elements import plot
from htla.dashboard.runtime import job_queue, live
from htla.dashboard.state import session, shared
from htla.errors import InputError
from htla.experiments.active_run import ActiveRun
from htla.reporting.charts.accuracy import accuracy_chart, add_manual_line
from htla.teaching import inspection
from htla.teaching.inspection import ROUNDS, SEED, YOU, K, small_splits

Batches = tuple[tuple[str, ...], ...]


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
    plan, config = ExperimentConfig(K, ROUNDS), LearnerConfig.paper(completion)
    run = shared.experiment(ActiveRun(small_splits(), tuple(STRATEGIES), plan, config))
    if not live.wait_for_experiments([run]):
        return
    curve, records = _visitors_curve(completion, batches), run.records()
    figure = accuracy_chart(
        learning_curves(records), budget=K * ROUNDS, references={}, simulated=True
    )
    st.container(key="reading").markdown(inspection.manual_summary(curve, records))
    plot(add_manual_line(figure, curve), "yours", "Your accuracy beside the strategies'", 320)
    st.caption(
        f"The strategies' lines are means of {ExperimentConfig.seeds} draws, with 95% intervals."
    )


def _choose_batch(batches: Batches) -> None:
    view, bought = session.current_view(), {id_ for batch in batches for id_ in batch}
    titles = {id_: f"{id_}: {text}" for id_, text in _pool().items() if id_ not in bought}
    basket, can_buy = [id_ for id_ in view.basket.split(".") if id_], len(batches) < ROUNDS

    def buy() -> None:
        if view.basket:
            picks = f"{view.picks},{view.basket}".lstrip(",")
            session.change(picks=picks, basket="", buyer=YOU, batch=len(batches) + 1)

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
            **widgets.binding(
                f"basket-{len(batches)}", basket, lambda ids: session.change(basket=".".join(ids))
            ),
        )
        st.button("Buy", type="primary", disabled=not (basket and can_buy), on_click=buy)
        undone = {"picks": view.picks.rpartition(",")[0], "basket": ""}
        st.button("Undo", disabled=not batches, on_click=session.change, kwargs=undone)


@st.cache_resource(max_entries=64, show_spinner="Running your round…")
def _visitors_curve(completion: CompletionConfig, batches: Batches) -> pd.DataFrame:
    with job_queue.INSIDE.turn(object()):
        learners = inspection.run_rounds(completion, YOU, len(batches), batches)[1:]
    rows = [(len(learner.translations), inspection.accuracy_of(learner)) for learner in learners]
    return pd.DataFrame(rows, columns=["pairs", "accuracy"], dtype=float).dropna()
