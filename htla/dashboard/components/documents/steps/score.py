"""How good the labels are, what they assume, and what to buy next."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.components.charts import plot
from htla.dashboard.components.documents import fit_results, outcomes
from htla.dashboard.components.elements import LABELS, escape_markdown, markdown
from htla.dashboard.state.project_storage import StoredProject
from htla.projects import advice, edits, scoring
from htla.projects.advice import Status
from htla.projects.state import ProjectState
from htla.projects.tables import class_table, confusion_table
from htla.reporting.charts.accuracy import review_chart
from htla.reporting.charts.style import BLUE, ORANGE
from htla.settings import TABLE_LABELS, format_shares, parse_shares


def show(project: StoredProject, state: ProjectState) -> None:
    report = st.container(key="score")
    _settings(project, state)  # First, so that they can be changed during the wait.
    with report:
        if status := fit_results.get(project, state, "status"):
            _report(state, status)


def _report(state: ProjectState, status: Status) -> None:
    if status["scored"]:
        _headline(status)
    uploads.warn(advice.warnings(state, status))
    with st.container(key="reading"):
        st.info(markdown(advice.next_purchase(state, status).reason))
        for text in filter(None, [advice.shares_summary(status), *advice.signal_summaries(status)]):
            st.markdown(escape_markdown(text))
    if not status["scored"]:
        return
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(f"**{advice.review_gain(status)}**")
        chart = review_chart(scoring.REVIEW_SHARES, status["reviewed_accuracy"])
        plot(chart, "review", "Accuracy against the share of documents reviewed", 300)
    with right:
        percent = st.column_config.NumberColumn(format="%.0f%%")
        by_class = class_table(status).set_index("class") * [1, 100, 100]
        st.dataframe(by_class, column_config={"precision": percent, "recall": percent})
        st.caption(
            "Precision is how many of a class's predictions are right, and recall how many of its "
            "documents are found. Below, a row is a true class, and a column a predicted one."
        )
        st.dataframe(confusion_table(status).style.apply(_shading, axis=None))


def _headline(status: Status) -> None:
    interval = f"{status['accuracy_low']:.0%} to {status['accuracy_high']:.0%}"
    with st.container(horizontal=True, key="headline"):
        st.metric("Accuracy", f"{status['accuracy']:.1%}")
        st.metric("Its 95% interval", interval)
        st.metric("Always the commonest class", f"{status['majority']:.1%}")
        about = "The mean of the classes' F1 scores, in which a rare class counts as much as any."
        st.metric("Macro-F1", f"{status['macro_f1']:.1%}", help=about)
    st.caption(advice.score_origin(status))


def _shading(counts: pd.DataFrame) -> pd.DataFrame:
    """Each cell's colour: blue for right and orange for wrong, as deep as its share of the row."""
    depths = (0.5 * counts.div(counts.sum(axis=1).clip(lower=1), axis=0)).round(2)
    colours = depths.map(BLUE.colour).where(
        np.eye(len(counts), dtype=bool), depths.map(ORANGE.colour)
    )
    return "background-color: " + colours


def _settings(project: StoredProject, state: ProjectState) -> None:
    settings, store = state.settings, project.store
    given = format_shares(settings.learner.class_shares) or ""
    shares_key, use_key = (
        f"{name}-{project.handle}-{hash(settings)}" for name in ("shares", "use")
    )

    def set_shares() -> None:
        edits.configure(store, class_shares=parse_shares(st.session_state[shares_key].strip()))

    def set_use() -> None:
        edits.configure(store, table_labels=st.session_state[use_key])

    with st.container(horizontal=True):
        st.text_input(
            LABELS["class_shares"],
            given,
            key=shares_key,
            placeholder=f"Such as {state.classes[0]}=70%",
            help="Separate classes by commas. Those that you leave out divide the rest.",
            on_change=partial(outcomes.act, set_shares),
        )
        if any(state.rows[i].label for i in state.targets):
            st.selectbox(
                LABELS["table_labels"],
                TABLE_LABELS,
                list(TABLE_LABELS).index(settings.table_labels),
                TABLE_LABELS.__getitem__,
                use_key,
                on_change=partial(outcomes.act, set_use),
            )
