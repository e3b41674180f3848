"""One round taken apart, forwards and backwards, on a corpus that is small enough to see."""

import streamlit as st

from htla.dashboard import controls, own_picks, stages, state, turns, widgets
from htla.dashboard.frame import SIMULATED
from htla.errors import InputError
from htla.selection import STRATEGIES
from htla.settings import Parameters
from htla.teaching import anatomy
from htla.teaching.anatomy import SEED, YOU, Anatomy, small_splits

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
    view, groundwork = state.current(), small_splits()[SEED].groundwork
    try:
        batches = own_picks.chosen()
    except InputError:
        state.change(picks="", basket="")
        st.session_state.refused += ["picks"]
        st.rerun()
    with st.sidebar:
        buyers = {name: title for name, title in _BUYERS.items() if name != YOU or batches}
        buyer = widgets.menu("buyer", "Who buys the pairs", buyers, "design")
        most = len(batches) if buyer == YOU else anatomy.ROUNDS
        round_ = widgets.segments("batch", "Round", {n: str(n) for n in range(1, most + 1)}, most)
        controls.choose_parameters(groundwork.spectrum)

    titles = dict(enumerate([*STAGES, "Your turn"], start=1))
    with st.container(horizontal=True, vertical_alignment="center"):
        _move("Back", view.stage - 1, titles)
        _move("Next", view.stage + 1, titles)
        widgets.segments("stage", "Stage", titles, label_visibility="collapsed", wrap=True)
    if view.stage > len(STAGES):
        own_picks.show(view.parameters(), batches)
    else:
        found = _anatomy(view.parameters(), buyer, round_, batches if buyer == YOU else ())
        STAGES[titles[view.stage]](found)
    sizes = ", ".join(f"{count} {role}" for role, count in groundwork.task.sizes.items())
    st.caption(f"{SIMULATED}A small English to German sample ({sizes}), on one seed.")


def _move(label: str, to: int, titles: dict[int, str]) -> None:
    st.button(
        label,
        type="primary" if label == "Next" else "secondary",
        disabled=to not in titles,
        on_click=state.change,
        kwargs={"stage": to},
    )


@st.cache_resource(max_entries=32, show_spinner="Running the round…")
def _anatomy(parameters: Parameters, buyer: str, round_: int, picks: own_picks.Batches) -> Anatomy:
    with turns.INSIDE.turn(object()):
        return Anatomy(anatomy.loops(parameters, buyer, round_, picks))
