"""One round taken apart, forwards and backwards, on a corpus that is small enough to see."""

import streamlit as st

from htla.active.strategies import STRATEGIES
from htla.config import CompletionConfig
from htla.dashboard.components import controls, manual_picks, stages, widgets
from htla.dashboard.components.layout import SIMULATED
from htla.dashboard.runtime import job_queue
from htla.dashboard.state import session
from htla.errors import InputError
from htla.teaching import inspection
from htla.teaching.inspection import SEED, YOU, RoundInspection, small_splits

STAGES = {
    "Matrix": stages.matrix,
    "Completion": stages.completion,
    "Words": stages.words,
    "Shared space": stages.space,
    "Next picks": stages.picks,
    "Result": stages.result,
}
_BUYERS = {name: strategy.title for name, strategy in STRATEGIES.items()} | {YOU: "You"}


def show() -> None:
    view, featurized = session.current_view(), small_splits()[SEED].featurized
    try:
        batches = manual_picks.chosen()
    except InputError:
        session.change(picks="", basket="")
        st.session_state.refused += ["picks"]
        st.rerun()
    with st.sidebar:
        buyers = {name: title for name, title in _BUYERS.items() if name != YOU or batches}
        buyer = widgets.menu("buyer", "Who buys the pairs", buyers, "design")
        most = len(batches) if buyer == YOU else inspection.ROUNDS
        round_ = widgets.segments("batch", "Round", {n: str(n) for n in range(1, most + 1)}, most)
        controls.choose_parameters(featurized.spectrum)

    titles = dict(enumerate([*STAGES, "Your turn"], start=1))
    with st.container(horizontal=True, vertical_alignment="center"):
        _move("Back", view.stage - 1, titles)
        _move("Next", view.stage + 1, titles)
        widgets.segments("stage", "Stage", titles, label_visibility="collapsed", wrap=True)
    if view.stage > len(STAGES):
        manual_picks.show(view.parameters(), batches)
    else:
        found = _anatomy(view.parameters(), buyer, round_, batches if buyer == YOU else ())
        STAGES[titles[view.stage]](found)
    sizes = ", ".join(f"{count} {role}" for role, count in featurized.task.sizes.items())
    st.caption(f"{SIMULATED}A small English to German sample ({sizes}), on one seed.")


def _move(label: str, to: int, titles: dict[int, str]) -> None:
    st.button(
        label,
        type="primary" if label == "Next" else "secondary",
        disabled=to not in titles,
        on_click=session.change,
        kwargs={"stage": to},
    )


@st.cache_resource(max_entries=32, show_spinner="Running the round…")
def _anatomy(
    parameters: CompletionConfig, buyer: str, round_: int, picks: manual_picks.Batches
) -> RoundInspection:
    with job_queue.INSIDE.turn(object()):
        return RoundInspection(inspection.run_rounds(parameters, buyer, round_, picks))
