"""The chosen run of the strategies: its costs, and the two files that it can be sent as."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from htla.analysis import costs
from htla.analysis.alternatives import Costing, costing_of
from htla.analysis.costs import CostQuery
from htla.analysis.savings import RunResult, SavingRun
from htla.dashboard.components.elements import warn
from htla.dashboard.runtime import live
from htla.dashboard.runtime.demand import Work
from htla.dashboard.state import explorer, session, shared
from htla.dashboard.state.view import CURRENCIES
from htla.experiments.alternatives import alternatives
from htla.experiments.engine.experiment import Experiment
from htla.reporting import warnings
from htla.reporting.html import run_report

_HTML: dict[str, Any] = {"mime": "text/html", "on_click": "ignore"}
_EXPLORER = "Explorer file"
_ABOUT_EXPLORER = (
    "One file with sliders for γ, μ, λ and the round, which opens offline and on a phone. "
    "It takes ten more runs, so the first time can take minutes."
)


def cost_query(result: RunResult) -> CostQuery:
    """The visitor's prices and aim. An unset aim is the first strategy's end, or its middle cost.

    With single words it is the last strategy's middle, since the others go on to higher costs.
    """
    view = session.current_view()
    # A price for each document says nothing of a single word's.
    per, sign = "word" if view.buys_words else view.per, CURRENCIES[view.currency]
    query = CostQuery(view.price, per, sign, label_price=view.label_price, volume=view.volume)
    curves = costs.cost_curves(result.records, query)
    first = curves[curves["strategy"] == result.strategies[-1 if view.buys_words else 0]]
    if view.aim == "target":
        place = (len(first) - 1) // 2 if view.buys_words else -1
        default = max(math.floor(100 * first["accuracy"].iloc[place]), 1) if len(first) else 50
        return query._replace(target=(view.target or default) / 100)
    middle = first["cost"].iloc[len(first) // 2] if len(first) else 100
    return query._replace(budget=view.budget or min(float(f"{middle:.2g}"), 1e12))


def costing_works(run: SavingRun) -> list[Experiment]:
    """The experiments that a `Costing` needs: the run, and its alternatives."""
    return [run, shared.experiment(alternatives(run.splits, run.plan))]


def await_costing(run: SavingRun) -> Costing | None:
    """The run's costs. Until they are known, the page shows its progress, or why it has none."""
    works = _, others = costing_works(run)
    if not (all(work.complete for work in works) or live.wait_for(works)):
        return None
    live.request([*works, *explorer.works(run)])
    result = run.result()
    if not (costing := costing_of(result, others.records(), cost_query(result))):
        warn(warnings.of_rounds(result.records, result.rounds))
        st.info("No strategy has an accuracy, so there is nothing to price.")
    return costing


def file_buttons(run: SavingRun, works: Sequence[Work], costing: Costing | None = None) -> None:
    """The report and the explorer file. They wait for the page's other `works`."""
    view, request = session.current_view(), explorer.requested(run)
    simulation, is_ready = view.simulation_on(view.data), all(work.complete for work in works)
    st.download_button(
        "Report",
        lambda: run_report(run, simulation, costing),
        "htla-report.html",
        icon=":material/description:",
        disabled=not is_ready,
        key="report",
        **_HTML,
    )
    about: dict[str, Any] = {"help": _ABOUT_EXPLORER, "icon": ":material/tune:"}
    if not request:
        start = partial(explorer.start, run, simulation)
        st.button(_EXPLORER, "explore", on_click=start, disabled=not is_ready, **about)
        return
    with st.container(horizontal=True, vertical_alignment="center", key="explorer"):
        if live.wait_for([*works, *request.works], _EXPLORER):
            st.download_button(_EXPLORER, request.file, "htla-explorer.html", **about, **_HTML)
            st.html("<script>htlaSaveExplorer()</script>", unsafe_allow_javascript=True)
        else:
            st.button("Cancel", on_click=explorer.cancel)
