"""How good the labels are, what they assume, and what to buy next."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.components.charts import plot
from htla.dashboard.components.documents import fit_results, money, outcomes, recall
from htla.dashboard.components.elements import LABELS, escape_markdown
from htla.dashboard.state.project_storage import StoredProject
from htla.projects import advice, edits, recall_text
from htla.projects.held_out import REVIEW_SHARES
from htla.projects.recall_text import Status
from htla.projects.state import ProjectState
from htla.projects.tables import class_table, confusion_table
from htla.reporting.charts.accuracy import review_chart
from htla.reporting.charts.style import BLUE, ORANGE
from htla.settings import TABLE_LABELS, format_shares, parse_shares

_GUESSING = "The macro-F1 of giving each class as often as the model does, but at random."


def show(project: StoredProject, state: ProjectState) -> None:
    top, (left, right), below = st.container(key="score"), st.columns(2), st.container()
    has_recall = state.settings.learner.recall or state.target_labels.scored or state.test_labels
    with left:  # The controls come first, so that they can be changed during the wait.
        name = recall.controls(project, state) if has_recall and state.is_taught else None
    _settings(project, state)
    with top:
        if not (status := fit_results.get(project, state, "status")):
            return
        if status["scored"]:
            _headline(status)
        of_recall = recall_text.doubts(status)
        uploads.warn(each for each in advice.warnings(state, status) if each not in of_recall)
    leads_with_classes = status["scored"] and status["measure"] == "macro_f1"
    reading = (below if leads_with_classes else top).container(key="reading")
    if name is not None and status["to_read"]:
        with left:
            recall.chart(state, status, name)
        with right:
            if routed := recall_text.routed_summary(status, status["target"]):
                st.markdown(f"**{escape_markdown(routed)}.**")
            _classes(status)
            uploads.warn(of_recall)
    if status["scored"]:
        with below:
            _errors(status)
    with reading:  # Last, since its curve takes further fits.
        money.show_returns(project, state, status)
        for text in filter(None, [advice.shares_summary(status), *advice.signal_summaries(status)]):
            st.markdown(escape_markdown(text))


def _headline(status: Status) -> None:
    measure = status["measure"]
    interval = f"{status[f'{measure}_low']:.0%} to {status[f'{measure}_high']:.0%}"
    about = "The mean of the classes' F1 scores, in which a rare class counts as much as any."
    accuracy = advice.accuracy_title(status)
    lead, other = (accuracy, status["accuracy"], ""), ("Macro-F1", status["macro_f1"], about)
    rival = "Always the commonest class", status["majority"], ""
    if measure == "macro_f1":
        lead, other, rival = other, lead, ("Guessing", status["guessing_f1"], _GUESSING)
    with st.container(horizontal=True, key="headline"):
        _percentage(*lead)
        st.metric("Its 95% interval", interval)
        _percentage(*rival)
        _percentage(*other)
    st.caption(advice.score_origin(status))


def _percentage(title: str, value: float, about: str) -> None:
    st.metric(title, f"{value:.1%}", help=about or None)


def _classes(status: Status) -> None:
    if status["scored"]:
        st.dataframe(class_table(status), hide_index=True)
        st.caption(
            "Recall: how many of a class's documents are found. Precision: how many of its "
            "predictions are right. Both have 95% intervals."
        )


def _errors(status: Status) -> None:
    if not status["confusion"]:
        st.markdown(advice.review_gain(status))
        return
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(f"**{advice.review_gain(status)}**")
        chart = review_chart(REVIEW_SHARES, status["reviewed_accuracy"])
        plot(chart, "review", "Accuracy against the share of documents reviewed", 300)
    with right:
        st.caption("A row is a true class, and a column a predicted one.")
        st.dataframe(confusion_table(status).style.apply(_shading, axis=None))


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
    shares_key, use_key, several_key = (
        f"{name}-{project.handle}-{hash(settings)}" for name in ("shares", "use", "several")
    )

    def set_shares() -> None:
        edits.configure(store, class_shares=parse_shares(st.session_state[shares_key].strip()))

    def set_use() -> None:
        edits.configure(store, table_labels=st.session_state[use_key])

    def set_several() -> None:
        edits.configure(store, several_labels=st.session_state[several_key])

    with st.container(horizontal=True, vertical_alignment="bottom"):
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
        about = "A label may then name any number of classes, as in “food; water”, or none."
        change = partial(outcomes.act, set_several)
        st.checkbox(LABELS["project_labels"], state.several, several_key, about, change)
