"""Input that the browser works out itself, since Streamlit's widgets lose it during a redraw.

Each component reports its latest move as a state, with an id. A state is sent with every message,
so it cannot be lost, and the id lets it count only once.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from htla.dashboard.state import session

Move = dict[str, Any]  # Its id, the place to go to, and whatever else the component adds.

PLAYER = {"back": "Back", "forward": "Step", "play": "Play", "pause": "Pause", "reset": "Reset"}
BACK_AND_STEP = {"back": "Back", "forward": "Step"}
BACK_AND_NEXT = {"back": "Back", "forward": "Next"}


def stepper(
    name: str,
    place: int,
    last: int,
    labels: dict[str, str],
    *,
    noun: str = "",
    arrows: bool = False,
    first: int = 1,
    store: Callable[[int], None] | None = None,
) -> None:
    """Buttons, and perhaps the arrow keys, that move the view's field from `first` to `last`."""

    def move(moved: Move) -> None:
        to = min(max(int(moved["place"]), first), last)
        if store:
            store(to)
        else:
            session.change(**{name: to})

    data = {"place": place, "first": first, "last": last, "labels": labels}
    data |= {"noun": noun, "arrows": arrows}
    mount(("stepper", "steps"), f"stepper-{name}", data, move, width="content")


def on_point_click(callback: Callable[[list[Any]], None]) -> None:
    """Call back with the `customdata` of a point that is clicked in any chart of the page."""
    mount(["point_clicks"], "point-clicks", {}, lambda move: callback(move["place"]))


@contextmanager
def history_move() -> Iterator[str | None]:
    """The query that the browser's Back or Forward has led to, if that is not dealt with yet."""
    moves = st.session_state.setdefault("history_moves", [])
    mount(["history"], "history-moves", {}, moves.append)
    yield moves[-1]["place"] if moves else None
    moves.clear()


def is_narrow() -> bool:
    """Whether the window is as narrow as a phone's."""
    narrow = bool(st.session_state.get("screen", {}).get("narrow"))
    with st.container(key="unseen-screen"):
        component("screen")(key="screen", data={"narrow": narrow}, on_narrow_change=lambda: None)
    return narrow


def mount(
    scripts: Sequence[str],
    key: str,
    data: dict[str, Any],
    on_move: Callable[[Move], object],
    **more: Any,
) -> None:
    """A component that reports moves. Its data gains the id of the last that was `answered`."""
    answered = st.session_state.setdefault("answered", {}).setdefault(key, [""])

    def changed() -> None:
        move = st.session_state.get(key, {}).get("move")
        if move and move["id"] not in answered:
            answered.append(move["id"])
            on_move(move)

    data = data | {"answered": answered[-1]}
    component(*scripts)(key=key, data=data, on_move_change=changed, **more)


def component(*scripts: str) -> Callable[..., Any]:
    """The component that the last script defines. Each is a path from here without `.js`."""
    name, source = scripts[-1].rpartition("/")[2], "\n".join(map(_source, scripts))
    return st.components.v2.component(name, js=source, isolate_styles=False)


@cache
def _source(script: str) -> str:
    return (Path(__file__).parent / f"{script}.js").read_text(encoding="utf-8")
