"""What the last action did, which stays in sight with its Undo until the visitor moves on."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import streamlit as st

from htla.dashboard.components import uploads
from htla.dashboard.components.elements import escape_markdown, with_labels
from htla.errors import InputError


class Receipt(NamedTuple):
    text: str
    notices: Sequence[str] = ()
    undo: "Action | None" = None
    failed: bool = False


Action = Callable[[], Receipt | str | None]


def act(action: Action) -> None:
    """For callbacks: run the action, and keep what it says or why it failed."""
    try:
        result = action()
    except InputError as error:
        result = Receipt(with_labels(error), failed=True)
    st.session_state.receipt = Receipt(result) if isinstance(result, str) else result


def button(label: str, key: str, action: Action, *, primary: bool = False) -> None:
    """A button for an action. Its key names what it acts on, so a late click hits nothing else."""
    st.button(label, key, on_click=act, args=(action,), type="primary" if primary else "secondary")


def clear() -> None:
    st.session_state.receipt = None


def show() -> None:
    with st.container(key="receipt"):
        if not (receipt := st.session_state.get("receipt")):
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            (st.error if receipt.failed else st.success)(escape_markdown(receipt.text))
            if receipt.undo:
                button("Undo", f"undo-{hash(receipt.text)}", receipt.undo)
        uploads.warn(receipt.notices)
