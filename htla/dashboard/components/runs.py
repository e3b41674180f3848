"""The chosen run of the strategies: computing it, pinning it, pricing it and its report."""

import math
from dataclasses import replace

import streamlit as st

from htla.analysis import costs
from htla.analysis.costs import CostQuery
from htla.analysis.savings import RunResult, SavingRun
from htla.dashboard.runtime.worker import Worker
from htla.dashboard.state import session, shared
from htla.dashboard.state.view import CURRENCIES
from htla.reporting.html import run_report


def compute_ahead(run: SavingRun, last_round: int, worker: Worker) -> None:
    """Compute the run, and then its next round, so that the visitor's next Step is instant."""
    run.compute(
        worker,
        shared.cache(),
        lambda now: worker.offer_drawing(now.share < 1 and run.seeds_ready() > 0),
    )
    worker.drawable.set()
    worker.finished.set()
    if run.plan.rounds < last_round:
        plan = replace(run.plan, rounds=run.plan.rounds + 1)
        next_run = type(run)(run.splits, run.strategies, plan, run.config)
        shared.experiment(next_run).compute(worker, shared.cache())


def pin_button() -> None:
    """Pins the current setting. The latest two are kept."""

    def pin() -> None:
        view = session.current_view()
        *_, first, second = None, *filter(None, (view.pin_a, view.pin_b)), view.setting()
        session.change(pin_a=first or second, pin_b=first and second)
        st.session_state.toast = f"Pinned as {'B' if first else 'A'}. See the Pinned page."

    st.button("Pin", icon=":material/keep:", on_click=pin, help="Keep this setting, to compare it.")


def cost_query(result: RunResult) -> CostQuery:
    """The visitor's price and aim. An unset aim is the first strategy's end, or its middle cost."""
    view = session.current_view()
    query = CostQuery(view.price, view.per, CURRENCIES[view.currency])
    curves = costs.cost_curves(result.records, query)
    first = curves[curves["strategy"] == result.strategies[0]]
    if view.aim == "target":
        default = max(math.floor(100 * first["accuracy"].iloc[-1]), 1) if len(first) else 50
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
