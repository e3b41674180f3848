"""Buttons that save a file.

Streamlit's own keeps a file only until any visitor's next redraws, so a click can find it gone.
Here the file is made in the run that follows the click, and sent until the browser says that it
has it.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple
from uuid import uuid4

import streamlit as st

from htla.compute.experiment import Experiment
from htla.dashboard.components.browser_input import component
from htla.dashboard.runtime import live
from htla.tables.records import to_csv


class _Order(NamedTuple):
    """A file that was asked for, and is not made yet."""

    name: str
    make: Callable[[], bytes | str]
    works: Callable[[], Sequence[Experiment]]
    about: Hashable
    page: str


def button(
    label: str,
    name: str,
    make: Callable[[], bytes | str],
    works: Callable[[], Sequence[Experiment]] = tuple,
    about: Hashable = None,
    **more: Any,
) -> None:
    """A button that saves `make()` under this name, once the `works` are complete.

    Until then each run of the page renews the order, so the file is of what the page last showed.
    A click lapses only if the file is now `about` another thing, such as another project.
    """
    orders, order = _orders(), _Order(name, make, works, about, st.session_state.page)
    more.setdefault("icon", ":material/download:")

    def want() -> None:
        if label not in _unsent():  # Or it is the same click again.
            orders[label] = order

    st.button(label, f"file-{label}", on_click=want, **more)
    if label not in orders or orders[label].about != about:
        orders.pop(label, None)
        return
    orders[label] = order
    _fill(label)


def finish_other_pages() -> None:
    """Go on with the files that were asked for on a page that the visitor has left."""
    for label, order in list(_orders().items()):
        if order.page != st.session_state.page:
            _fill(label)


def _fill(label: str) -> None:
    """Show an order's progress here, and send its file once that can be made."""
    orders = _orders()
    needed = (order := orders[label]).works()

    def cancel() -> None:
        orders.pop(label, None)

    with st.container(horizontal=True, vertical_alignment="center", key=f"making-{label}"):
        status, cancelling = st.container().empty(), st.container(width="content").empty()
    if not all(work.complete for work in needed):
        live.request(needed)
        cancelling.button("Cancel", f"cancel-{label}", on_click=cancel)

    def draw() -> None:
        if not all(work.complete for work in needed):
            live.show_progress(status, needed, label)
        elif label in orders:
            content, token = order.make(), uuid4().hex
            content = content.encode() if isinstance(content, str) else content
            _unsent()[label] = token, b"\0".join([token.encode(), order.name.encode(), content])
            del orders[label]
            cancelling.empty()
            status.empty()
            _send(label)

    live.keep_drawing(draw, lambda: live.status_of(needed))


def _orders() -> dict[str, _Order]:
    orders: dict[str, _Order] = st.session_state.setdefault("file_orders", {})
    return orders


def csv_button(experiment: Experiment, name: str, *, wait: bool = False) -> None:
    """The records so far, as a stopped experiment shows them, or after a `wait` for all."""

    def make() -> str:
        return to_csv(experiment.records())

    button("Results as CSV", f"htla-{name}.csv", make, lambda: [experiment] if wait else [], name)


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
