"""The main page's sentence, chart and buttons, as one component that holds every round."""

from typing import Any

import streamlit as st

from htla.active.strategies import LABELS
from htla.dashboard.components import browser_input
from htla.dashboard.components.charts import Chart
from htla.dashboard.state import session
from htla.dashboard.state.view_runs import ViewRuns
from htla.datasets.metrics import METRICS

HEIGHT = 340
_SCRIPTS = "../../reporting/templates/rounds", "updates", "figure", "stepper", "player"


def shown_round(runs: ViewRuns) -> int:
    """The round to show. The view keeps its own, in case a smaller k reaches it again."""
    view = session.current_view()
    started_at, playing = st.session_state.get("playing") or (None, None)
    wanted: int = playing if playing and started_at == view.round else view.round
    return min(wanted, runs.last_round)


def player(runs: ViewRuns) -> Chart:
    view = session.current_view()

    def move(moved: browser_input.Move) -> None:
        to = min(max(int(moved["place"]), 1), runs.last_round)
        # Only where Play stops goes into the link, and so into the browser's history.
        st.session_state.playing = (view.round, to) if moved.get("playing") else None
        if not moved.get("playing"):
            session.change(round=to)

    def mount(data: dict[str, Any]) -> None:
        steps = {"place": shown_round(runs), "first": 1, "last": runs.last_round, "noun": "Round"}
        browser_input.mount(
            _SCRIPTS, "accuracy", data | steps | {"labels": browser_input.PLAYER}, move
        )

    x = "cost in words" if view.axis == "cost" or view.buys_words else "number of translated pairs"
    x = "money spent" if LABELS in view.strategy else x
    return Chart("accuracy", f"{METRICS[runs.metric]} against the {x}", HEIGHT, mount)
