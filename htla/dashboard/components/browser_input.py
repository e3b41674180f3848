"""Input that the browser works out itself, since Streamlit's widgets lose it during a redraw.

Each component reports its latest move as a state, with an id. A state is sent with every message,
so it cannot be lost, and the id lets it count only once.
"""

from collections.abc import Callable
from functools import cache
from importlib import resources
from typing import Any

import streamlit as st

from htla.dashboard.state import session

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

    def move(to: Any) -> None:
        to = min(max(int(to), first), last)
        if store:
            store(to)
        else:
            session.change(**{name: to})

    data = {"place": place, "first": first, "last": last, "labels": labels}
    _mount("stepper", f"stepper-{name}", data | {"noun": noun, "arrows": arrows}, move)


def on_point_click(chart: str, callback: Callable[[list[Any]], None]) -> None:
    """Call back with the `customdata` of a point that is clicked in the chart with this key."""
    _mount("point_clicks", "point-clicks", {"chart": chart}, callback)


def is_narrow() -> bool:
    """Whether the window is as narrow as a phone's."""
    narrow = bool(st.session_state.get("screen", {}).get("narrow"))
    with st.container(key="unseen-screen"):
        component("screen")(key="screen", data={"narrow": narrow}, on_narrow_change=lambda: None)
    return narrow


def _mount(script: str, key: str, data: dict[str, Any], on_move: Callable[[Any], None]) -> None:
    answered = st.session_state.setdefault("answered", {}).setdefault(key, [""])

    def changed() -> None:
        move = st.session_state.get(key, {}).get("move")
        if move and move["id"] not in answered:
            answered.append(move["id"])
            on_move(move["place"])

    data = data | {"answered": answered[-1]}
    component(script)(key=key, data=data, on_move_change=changed, width="content")


def component(*scripts: str) -> Callable[..., Any]:
    """The component that the last script defines. Each is a path from here without `.js`."""
    name, source = scripts[-1].rpartition("/")[2], "\n".join(map(_source, scripts))
    return st.components.v2.component(name, js=source, isolate_styles=False)


@cache
def _source(script: str) -> str:
    return (resources.files(__package__) / f"{script}.js").read_text(encoding="utf-8")
