"""The chart of recall against the documents to read, with the slider that asks for a recall."""

from collections import Counter
from functools import partial

import streamlit as st

from htla.dashboard.components.charts import plot
from htla.dashboard.components.documents import outcomes
from htla.dashboard.state.project_storage import StoredProject
from htla.datasets.classes import members
from htla.projects import edits, scoring
from htla.projects.recall_text import Status
from htla.projects.state import ProjectState
from htla.reporting.charts.recall import STYLES, recall_chart
from htla.settings import EVERY_CLASS

BALANCED = 0.0  # The slider's place for no recall.
TICKS = BALANCED, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95


def controls(project: StoredProject, state: ProjectState) -> str:
    """The slider, and the choice of the class that it is for, which this gives."""
    asked = dict(state.settings.learner.recall)
    every = "Every class" if state.several else "All but the commonest"
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        name: str = st.selectbox(
            "Catch",
            [EVERY_CLASS, *state.classes],
            format_func=lambda name: name or every,
            key=f"caught-{project.handle}",
            width=190,
        )
        value = asked.get(name, asked.get(EVERY_CLASS, BALANCED))
        key = f"recall-{project.handle}-{hash((name, state.settings))}"

        def store() -> None:
            changed = (asked if name else {}) | {name: st.session_state[key]}
            edits.configure(project.store, recall=tuple(e for e in changed.items() if e[1]))

        is_bound = name and EVERY_CLASS in asked  # It cannot leave what all classes have.
        st.select_slider(
            "Recall",
            sorted({*TICKS[bool(is_bound) :], value}),
            value,
            lambda share: f"{share:.0%}" if share else "Balanced",
            key,
            "The share of a class's documents that get the class. More takes more reading.",
            partial(outcomes.act, store),
        )
    return name


def chart(state: ProjectState, status: Status, name: str) -> None:
    """The chosen class, or the rarest few."""
    asked, shares = status["asked_recall"], status["shares"]
    names = [name] if name else sorted(sorted(shares, key=shares.get)[: len(STYLES)])
    aims = {asked.get(each) for each in names} - {None}
    to_read = {each: status["to_read"][each] for each in names}
    labels = state.target_labels.labels.values()
    by_hand = Counter(each for label in labels for each in members(label, state.several))
    measured = {
        row["class"]: row | {"to_read": row["predicted"] - by_hand[row["class"]]}
        for row in status["by_class"] or ()
    }
    figure = recall_chart(
        scoring.RECALLS, to_read, measured, aims.pop() if len(aims) == 1 else None
    )
    plot(figure, "recall", "Each class's recall against the documents to read", 270)
    st.caption(
        "Lines are what the model expects of the documents that have no label. Points are today's "
        "predictions, as the sample measures them, with 95% intervals."
    )
