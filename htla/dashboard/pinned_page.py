"""Two settings, side by side on the same seeds."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from htla.dashboard.components import controls, layout
from htla.dashboard.components.elements import plot, warn
from htla.dashboard.components.runs import seeds_progress
from htla.dashboard.runtime import live
from htla.dashboard.runtime.worker import Worker
from htla.dashboard.state import session, shared
from htla.dashboard.state.view import RunSetting
from htla.experiments.splits import Splits
from htla.reporting import comparison_text, warnings
from htla.reporting.charts.accuracy import settings_chart

_FIELDS = {"A": "pin_a", "B": "pin_b"}
_PURPOSE = (
    "Pin a setting, change the sidebar, and compare. A place with no pin follows the sidebar."
)


def show() -> None:
    layout.on_chosen_run(lambda _: _PURPOSE, _compare)


def offer_pin() -> None:
    """The latest two are kept."""

    def pin() -> None:
        view = session.current_view()
        *_, first, second = None, *filter(None, (view.pin_a, view.pin_b)), view.setting()
        session.change(pin_a=first or second, pin_b=first and second)
        st.session_state.remark = f"Pinned as {'B' if first else 'A'}. See the Pinned page."

    st.button("Pin", icon=":material/keep:", on_click=pin, help="Keep this setting, to compare it.")


def _compare(splits: Splits) -> None:
    view, agendas = session.current_view(), {}
    for (letter, name), column in zip(_FIELDS.items(), st.columns(2), strict=True):
        pinned: RunSetting | None = getattr(view, name)
        agendas[letter] = shared.agenda_of(pinned or view, view.rounds)
        with column, st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.button(
                f"Unpin {letter}" if pinned else f"Pin as {letter}",
                on_click=session.change,
                kwargs={name: None if pinned else view.setting()},
                key=name,
            )
            st.markdown(f"**{letter}:** {(pinned or view).described(view.data)}", width="stretch")
    strategy = controls.choose_look("Strategy")
    agendas = {letter: replace(own, strategies=(strategy,)) for letter, own in agendas.items()}

    def work(worker: Worker) -> None:
        for agenda in agendas.values():
            worker.perform(agenda.study, agenda.round_jobs())

    if not live.wait_for(agendas, work, lambda: seeds_progress(*agendas.values())):
        return
    found = {letter: agenda.records() for letter, agenda in agendas.items()}
    warn(
        f"{letter}: {text}"
        for letter in found
        for text in warnings.of_rounds(found[letter], view.rounds)
    )
    records = pd.concat(own.assign(setting=letter) for letter, own in found.items())
    figure = settings_chart(records, simulated=splits.corpus.simulated)
    st.container(key="reading").markdown(comparison_text.settings_summary(records))
    plot(figure, "pinned", "Both settings' accuracy against the number of translated pairs", 320)
    st.caption(
        f"Means of {view.seeds} seeds, with 95% intervals." if view.seeds > 1 else "One seed."
    )
