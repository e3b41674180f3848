"""A project's money on the page: its prices and budget, the free dictionary, and its returns."""

from functools import partial

import streamlit as st

from htla.dashboard.components import controls, widgets
from htla.dashboard.components.charts import plot
from htla.dashboard.components.documents import fit_results, outcomes
from htla.dashboard.components.documents.outcomes import Outcome
from htla.dashboard.components.elements import LABELS, escape_markdown, markdown
from htla.dashboard.state.project_storage import StoredProject
from htla.datasets.metrics import METRICS
from htla.datasets.words import gatitos
from htla.errors import InputError
from htla.projects import buying, documents, edits
from htla.projects.glossaries import free_dictionary
from htla.projects.recall_text import Status
from htla.projects.state import ProjectState
from htla.reporting.charts.money import spending_chart
from htla.settings.prices import BUDGET


def show_spending(project: StoredProject, state: ProjectState) -> None:
    settings, store = state.settings, partial(edits.configure, project.store)
    with st.container(horizontal=True, vertical_alignment="center", key="spending"):
        st.markdown(f"**{escape_markdown(buying.spending_summary(state))}**", width="content")
        popover = st.popover("Prices and budget", type="tertiary", key="prices")
    with popover, st.container(horizontal=True, gap="xsmall", width=440):
        controls.price_fields(settings.prices, settings.learner.term_price, store, project.handle)
        name, more = f"{project.handle}budget", {"placeholder": "None", "width": 135}
        widgets.amount(name, BUDGET, settings.budget, lambda to: store(budget=to), **more)


def offer_dictionary(project: StoredProject) -> None:
    key = f"dictionary-{project.handle}"

    def take() -> Outcome:
        if not (code := st.session_state[key]):
            raise InputError("Choose the target documents' language first.")
        summary, _, addition = documents.extend(project.store, glossary=free_dictionary(code))
        return Outcome(summary, undo=outcomes.undo(project.store, addition))

    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            f"Start free with {gatitos.TITLE}, if your labelled documents are English",
            gatitos.LANGUAGES,
            None,
            gatitos.LANGUAGES.__getitem__,
            key,
            f"{gatitos.ABOUT} {gatitos.ATTRIBUTION}",
            placeholder="The other language",
            width=440,
        )
        outcomes.button(LABELS["dictionary"], f"take-{key}", take)


def show_returns(project: StoredProject, state: ProjectState, status: Status) -> None:
    """The advice, and the curve that it comes from."""
    if not (returns := fit_results.get(project, state, "returns")):
        return
    advice = markdown(buying.next_purchase(state, {**status, **returns}).reason)
    if not returns["curve"]:
        st.info(advice)
        return
    left, right = st.columns(2, gap="medium")
    left.info(advice)
    left.caption(
        "Every point is scored on the labels that you have now, each by a fit that never saw it. "
        "The band is the 95% interval."
    )
    with right:
        metric, budget = status["measure"], state.settings.budget
        chart = spending_chart(returns["curve"], metric, state.prices.symbol, budget)
        plot(chart, "returns", f"{METRICS[metric]} against the money so far", 260)
