"""A whole run's findings, and the price that is put on them, for Budget, Slides and the report."""

import math
from collections.abc import Callable

import streamlit as st

from htla.charts.report import Run, report
from htla.dashboard import live, state, store
from htla.dashboard.view import CURRENCIES
from htla.dashboard.worker import Worker
from htla.settings import Plan
from htla.studies import findings, spending
from htla.studies.agenda import Agenda
from htla.studies.cache import Cache
from htla.studies.findings import Findings
from htla.studies.readings import counted
from htla.studies.spending import Ask


def whole_run() -> tuple[Agenda, Findings | None]:
    """At once if it was ever prepared. Otherwise the findings are None, behind a progress bar."""
    agenda = store.agenda_of(state.current(), state.current().rounds)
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


def ask_of(found: Findings) -> Ask:
    """Until the visitor sets them, the aims follow the first strategy: its end, and its middle."""
    view = state.current()
    ask = Ask(view.price, view.per, CURRENCIES[view.currency])
    curves = spending.cost_curves(found.records, ask)
    first = curves[curves["strategy"] == found.strategies[0]]
    if view.aim == "target":
        usual = max(math.floor(100 * first["accuracy"].iloc[-1]), 1) if len(first) else 50
        return ask._replace(target=(view.target or usual) / 100)
    middle = first["cost"].iloc[len(first) // 2] if len(first) else 100
    return ask._replace(budget=view.budget or min(float(f"{middle:.2g}"), 1e12))


def offer_report(
    agenda: Agenda, found: Callable[[], Findings], ask: Ask | None = None, disabled: bool = False
) -> None:
    view, study = state.current(), agenda.study
    plan = Plan(study.k, agenda.round, Plan.seed, len(agenda.seeds))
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
