"""The chosen run of the strategies: its price and its report."""

import math

import streamlit as st

from htla.analysis import costs
from htla.analysis.costs import CostQuery
from htla.analysis.savings import RunResult, SavingRun
from htla.dashboard.state import session
from htla.dashboard.state.view import CURRENCIES
from htla.reporting.html import run_report


def cost_query(result: RunResult) -> CostQuery:
    """The visitor's price and aim. An unset aim is the first strategy's end, or its middle cost.

    With single words it is the last strategy's middle, since the others go on to higher costs.
    """
    view = session.current_view()
    # A price for each document says nothing of a single word's.
    query = CostQuery(
        view.price, "word" if view.buys_words else view.per, CURRENCIES[view.currency]
    )
    curves = costs.cost_curves(result.records, query)
    first = curves[curves["strategy"] == result.strategies[-1 if view.buys_words else 0]]
    if view.aim == "target":
        place = (len(first) - 1) // 2 if view.buys_words else -1
        default = max(math.floor(100 * first["accuracy"].iloc[place]), 1) if len(first) else 50
        return query._replace(target=(view.target or default) / 100)
    middle = first["cost"].iloc[len(first) // 2] if len(first) else 100
    return query._replace(budget=view.budget or min(float(f"{middle:.2g}"), 1e12))


def report_button(run: SavingRun, query: CostQuery | None = None, disabled: bool = False) -> None:
    view = session.current_view()
    simulation = view.simulation_on(view.data)
    st.download_button(
        "Report",
        lambda: run_report(run, simulation, query),
        file_name="htla-report.html",
        mime="text/html",
        icon=":material/description:",
        on_click="ignore",
        disabled=disabled,
        key="report",
    )
