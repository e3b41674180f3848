"""Buttons that save a file.

Streamlit's own keeps a file only until any visitor's next redraws, so a click can find it gone.
Here the file is made in the run that follows the click, and sent until the browser says that it
has it.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from htla.compute.experiment import Experiment
from htla.dashboard.components.browser_input import component
from htla.dashboard.runtime import live
from htla.tables.records import to_csv


def button(
    label: str,
    name: str,
    make: Callable[[], bytes | str],
    works: Callable[[], Sequence[Experiment]] = tuple,
    about: Hashable = None,
    **more: Any,
) -> None:
    """A button that saves `make()` under this name, once the `works` are complete.

    A click lapses if what the file is `about` changes before then. The name may change.
    """
    wanted = st.session_state.setdefault("wanted_files", {})
    more.setdefault("icon", ":material/download:")

    def want() -> None:
        if label not in _unsent():  # Or it is the same click again.
            wanted[label] = about

    st.button(label, f"file-{label}", on_click=want, **more)
    if label not in wanted or wanted[label] != about:
        wanted.pop(label, None)
        return
    needed = works()
    if not all(work.complete for work in needed):
        live.request(needed)
    with st.container(horizontal=True, vertical_alignment="center", key=f"making-{label}"):
        status, cancelling = st.container().empty(), st.container(width="content").empty()
    if not all(work.complete for work in needed):
        cancelling.button("Cancel", f"cancel-{label}", on_click=wanted.pop, args=(label, None))

    def draw() -> None:
        if not all(work.complete for work in needed):
            live.show_progress(status, needed, label)
        elif label in wanted:
            content, token = make(), uuid4().hex
            content = content.encode() if isinstance(content, str) else content
            _unsent()[label] = token, b"\0".join([token.encode(), name.encode(), content])
            del wanted[label]
            cancelling.empty()
            status.empty()
            _send(label)

    live.keep_drawing(draw, lambda: live.status_of(needed))


def csv_button(records: Callable[[], pd.DataFrame], name: str) -> None:
    button("Results as CSV", f"htla-{name}.csv", lambda: to_csv(records()))


def cancel() -> None:
    """Forget the files that were asked for and are not made yet."""
    st.session_state.pop("wanted_files", None)


def keep_sending() -> None:
    """Send again what the browser has not confirmed. Newer input can cut a run's output off."""
    st.session_state.file_place = st.container()  # The button's own may be in a closed tab.
    for label in list(_unsent()):
        _send(label)


def _unsent() -> dict[str, tuple[str, bytes]]:
    """By its button's label, each file's token and message."""
    unsent: dict[str, tuple[str, bytes]] = st.session_state.setdefault("unsent_files", {})
    return unsent


def _send(label: str) -> None:
    token, message = (unsent := _unsent())[label]

    def confirm() -> None:
        if unsent.get(label) == (token, message):  # A late confirmation may be an earlier file's.
            del unsent[label]

    with st.session_state.file_place:
        component("save")(key=f"save-{token}", data=message, on_saved_change=confirm)
