"""A whole run's findings, and the price that is put on them, for Budget, Slides and the report."""

import math
from collections.abc import Callable

import streamlit as st

from htla.analysis import costs, findings
from htla.analysis.costs import CostQuery
from htla.analysis.findings import RunResult
from htla.config import ExperimentConfig
from htla.dashboard.runtime import live
from htla.dashboard.runtime.worker import Worker
from htla.dashboard.state import session, shared
from htla.dashboard.state.view import CURRENCIES
from htla.experiments.agenda import Agenda
from htla.experiments.engine.cache import Cache
from htla.io.records import counted
from htla.reporting.run_report import Run, report


def whole_run() -> tuple[Agenda, RunResult | None]:
    """At once if it was ever prepared. Otherwise the findings are None, behind a progress bar."""
    agenda = shared.agenda_of(session.current_view(), session.current_view().rounds)
    if found := findings.recall(agenda, Cache()):
        return agenda, found

    def work(worker: Worker) -> None:
        worker.perform(agenda.study, findings.jobs(agenda))

    def progress() -> tuple[float, str]:
        share, text = seeds_progress(agenda)
        return 0.7 * share, text if share < 1 else "Running Random further, to measure the saving…"

    ready = live.wait_for(("findings", agenda), work, progress)
    return agenda, findings.keep(agenda, Cache()) if ready else None


def seeds_progress(*agendas: Agenda) -> tuple[float, str]:
    ready = sum(agenda.seeds_ready() for agenda in agendas)
    total = sum(len(agenda.seeds) for agenda in agendas)
    return ready / total, f"Computing: {ready} of {counted(total, 'seed')} ready…"


def cost_query(found: RunResult) -> CostQuery:
    """Until the visitor sets them, the aims follow the first strategy: its end, and its middle."""
    view = session.current_view()
    ask = CostQuery(view.price, view.per, CURRENCIES[view.currency])
    curves = costs.cost_curves(found.records, ask)
    first = curves[curves["strategy"] == found.strategies[0]]
    if view.aim == "target":
        usual = max(math.floor(100 * first["accuracy"].iloc[-1]), 1) if len(first) else 50
        return ask._replace(target=(view.target or usual) / 100)
    middle = first["cost"].iloc[len(first) // 2] if len(first) else 100
    return ask._replace(budget=view.budget or min(float(f"{middle:.2g}"), 1e12))


def offer_report(
    agenda: Agenda,
    found: Callable[[], RunResult],
    ask: CostQuery | None = None,
    disabled: bool = False,
) -> None:
    view, study = session.current_view(), agenda.study
    plan = ExperimentConfig(study.k, agenda.round, ExperimentConfig.seed, len(agenda.seeds))
    simulation = view.simulation_on(view.data)
    run = Run(study.splits.corpus, simulation, agenda.strategies, plan, study.parameters)
    st.download_button(
        "Report",
        lambda: report(run, found(), ask),
        file_name="htla-report.html",
        mime="text/html",
        icon=":material/description:",
        on_click="ignore",
        disabled=disabled,
        key="report",
    )
