"""What the last action did, which stays in sight with its Undo until the visitor moves on."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.components.elements import markdown, with_labels
from htla.dashboard.state import session
from htla.errors import InputError
from htla.projects import history
from htla.projects.file import ProjectFile


class Outcome(NamedTuple):
    text: str
    notices: Sequence[str] = ()
    undo: "Action | None" = None
    failed: bool = False


Action = Callable[[], Outcome | str | None]


def act(action: Action) -> None:
    """For callbacks: run the action, and keep what it says or why it failed."""
    try:
        result = action()
    except InputError as error:
        result = Outcome(with_labels(error), failed=True)
    st.session_state.outcome = Outcome(result) if isinstance(result, str) else result


def finish(text: str, notices: Sequence[str] = (), undo: Action | None = None) -> None:
    """For the page's body: keep what an action did, and draw the page again."""
    st.session_state.outcome = Outcome(text, notices, undo)
    st.rerun()


def button(label: str, key: str, action: Action, *, primary: bool = False) -> None:
    """A button for an action. Its key names what it acts on, so a late click hits nothing else."""
    st.button(label, key, on_click=act, args=(action,), type="primary" if primary else "secondary")


def clear() -> None:
    st.session_state.outcome = None


def go_to(step: str) -> None:
    """For callbacks: move on to this step of the open project."""
    clear()
    session.change(tab=step)


def undo(store: ProjectFile, addition: int | None) -> Action | None:
    return partial(history.withdraw, store, addition) if addition else None


def show() -> None:
    with st.container(key="outcome"):
        if not (outcome := st.session_state.get("outcome")):
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            (st.error if outcome.failed else st.success)(markdown(outcome.text))
            if outcome.undo:
                button("Undo", f"undo-{hash(outcome.text)}", outcome.undo)
        uploads.warn(outcome.notices)
