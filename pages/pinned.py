"""Pinned: two settings, side by side on the same seeds."""

import pandas as pd
import streamlit as st

from htla.dashboard import site
from htla.dashboard.components import controls, layout
from htla.dashboard.components.elements import plot, warn
from htla.dashboard.runtime import live
from htla.dashboard.state import session, shared
from htla.experiments.active_run import ActiveRun
from htla.experiments.splits import Splits
from htla.reporting import comparison_text, warnings
from htla.reporting.charts.accuracy import settings_chart

PINS = {"A": "pin_a", "B": "pin_b"}


def main() -> None:
    view, splits = session.current_view(), layout.choose_corpus()
    layout.introduce(
        splits.corpus,
        "Pin a setting, change the sidebar, and compare. A place with no pin follows the sidebar.",
    )
    layout.choose_run(splits)
    settings = {}
    for (letter, field), column in zip(PINS.items(), st.columns(2), strict=True):
        pinned = getattr(view, field)
        settings[letter] = pinned or view
        with column, st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.button(
                f"Unpin {letter}" if pinned else f"Pin as {letter}",
                on_click=session.change,
                kwargs={field: None if pinned else view.setting()},
                key=field,
            )
            st.markdown(f"**{letter}:** {settings[letter].description(view.data)}", width="stretch")
    strategies = [controls.choose_look("Strategy")]
    runs = {
        letter: shared.run(ActiveRun, setting, view.rounds, strategies)
        for letter, setting in settings.items()
    }
    if live.wait_for_experiments(list(runs.values())):
        show_results({letter: run.records() for letter, run in runs.items()}, splits)
    layout.credit(splits)


def show_results(by_setting: dict[str, pd.DataFrame], splits: Splits) -> None:
    view = session.current_view()
    warn(
        f"{letter}: {text}"
        for letter, records in by_setting.items()
        for text in warnings.of_rounds(records, view.rounds)
    )
    records = pd.concat(frame.assign(setting=letter) for letter, frame in by_setting.items())
    figure = settings_chart(records, simulated=splits.corpus.simulated)
    st.container(key="reading").markdown(comparison_text.settings_summary(records))
    plot(figure, "pinned", "Both settings' accuracy against the number of translated pairs", 320)
    st.caption(
        f"Means of {view.seeds} seeds, with 95% intervals." if view.seeds > 1 else "One seed."
    )


if __name__ == "__main__":
    site.run(main)
