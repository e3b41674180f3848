"""Inside a round: one round taken apart, on a corpus that is small enough to see."""

import streamlit as st

from htla.dashboard import site
from htla.dashboard.components import controls, manual_picks, stages, widgets
from htla.dashboard.components.browser_input import BACK_AND_NEXT, stepper
from htla.dashboard.components.layout import SIMULATED
from htla.dashboard.runtime import live
from htla.dashboard.state import registry, session
from htla.dashboard.state.page_settings import COMPLETION, INSIDE
from htla.errors import InputError
from htla.reporting.warnings import erasing_cause
from htla.teaching import inspection
from htla.teaching.inspection import SEED, YOU, RoundInspection, Rounds, small_splits

STAGES = {
    "Matrix": stages.matrix,
    "Completion": stages.completion,
    "Words": stages.words,
    "Shared space": stages.space,
    "Next picks": stages.picks,
    "Result": stages.result,
}
NEED_A_MODEL = "Words", "Shared space", "Result"


def main() -> None:
    session.reset_gamma_unless_for("the small corpus")
    view, featurized = session.current_view(), small_splits()[SEED].featurized
    try:
        batches = manual_picks.chosen()
    except InputError:
        session.change(picks="", basket="")
        st.session_state.invalid_parameters += ["picks"]
        st.rerun()
    with st.sidebar:
        everyone = widgets.titles_of("buyer")
        buyers = {name: title for name, title in everyone.items() if name != YOU or batches}
        buyer = widgets.menu("buyer", "Who buys the pairs", buyers, INSIDE["buyer"].default)
        last = len(batches) if buyer == YOU else inspection.ROUNDS
        numbers = {number: str(number) for number in range(1, last + 1)}
        round_ = widgets.segments("batch", titles=numbers, default=last)
        controls.choose_parameters(featurized.spectrum)

    titles = dict(enumerate([*STAGES, "Your turn"], start=1))
    is_a_stage = view.stage <= len(STAGES)
    with st.container(horizontal=True, vertical_alignment="center"):
        stepper("stage", view.stage, len(titles), BACK_AND_NEXT)
        widgets.segments("stage", "Stage", titles, label_visibility="collapsed", wrap=True)
        controls.show_changed(INSIDE if is_a_stage else COMPLETION)
    if not is_a_stage:
        manual_picks.show(view.completion_config(), batches)
    else:
        rounds = Rounds(view.completion_config(), buyer, round_, batches if buyer == YOU else ())
        if inspected := live.result_of(registry.call(RoundInspection, rounds)):
            show_stage(titles[view.stage], inspected)
    sizes = ", ".join(f"{count} {role}" for role, count in featurized.task.sizes.items())
    st.caption(f"{SIMULATED}A small English to German sample ({sizes}), on one seed.")


def show_stage(title: str, inspected: RoundInspection) -> None:
    if inspected.completion.is_zero and title in NEED_A_MODEL:
        st.warning(f"The completion is zero. {erasing_cause(bool(inspected.config.mu))}")
    else:
        STAGES[title](inspected)


if __name__ == "__main__":
    site.run(main)
