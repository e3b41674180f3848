"""Two settings, side by side on the same seeds."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from htla.charts.accuracy import settings_chart
from htla.dashboard import controls, frame, live, state, store
from htla.dashboard.elements import plot, warn
from htla.dashboard.prepared import seeds_progress
from htla.dashboard.view import Setting
from htla.dashboard.worker import Worker
from htla.studies import notices, rankings
from htla.studies.splits import Splits

_FIELDS = {"A": "pin_a", "B": "pin_b"}
_PURPOSE = (
    "Pin a setting, change the sidebar, and compare. A place with no pin follows the sidebar."
)


def show() -> None:
    frame.on_chosen_run(lambda _: _PURPOSE, _compare)


def offer_pin() -> None:
    """The latest two are kept."""

    def pin() -> None:
        view = state.current()
        *_, first, second = None, *filter(None, (view.pin_a, view.pin_b)), view.setting()
        state.change(pin_a=first or second, pin_b=first and second)
        st.session_state.remark = f"Pinned as {'B' if first else 'A'}. See the Pinned page."

    st.button("Pin", icon=":material/keep:", on_click=pin, help="Keep this setting, to compare it.")


def _compare(splits: Splits) -> None:
    view, agendas = state.current(), {}
    for (letter, name), column in zip(_FIELDS.items(), st.columns(2), strict=True):
        pinned: Setting | None = getattr(view, name)
        agendas[letter] = store.agenda_of(pinned or view, view.rounds)
        with column, st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.button(
                f"Unpin {letter}" if pinned else f"Pin as {letter}",
                on_click=state.change,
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
        for text in notices.of_rounds(found[letter], view.rounds)
    )
    records = pd.concat(own.assign(setting=letter) for letter, own in found.items())
    figure = settings_chart(records, simulated=splits.corpus.simulated)
    st.container(key="reading").markdown(rankings.settings_reading(records))
    plot(figure, "pinned", "Both settings' accuracy against the number of translated pairs", 320)
    st.caption(
        f"Means of {view.seeds} seeds, with 95% intervals." if view.seeds > 1 else "One seed."
    )
