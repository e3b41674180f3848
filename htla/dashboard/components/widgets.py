"""Controls for the fields of the view. The view holds each value, and a widget only shows it.

Streamlit's `bind="query-params"` is not used, since it cannot keep what docs/links.md promises:
see docs/development.md.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import numpy as np
import streamlit as st

from htla.dashboard.state import session
from htla.dashboard.state.view import limits
from htla.settings import ALL_OPTIONS


@dataclass
class _Shown:
    """A widget's key, and the value that it last showed or reported."""

    key: str
    value: Any
    scope: str


def _shown(name: str, value: Any, scope: str = "") -> _Shown:
    """The widget of this name if it has this value, or else a new one in its place.

    A lagging browser goes on reporting the old widget, and must not be taken to mean the new one.
    """
    widgets = st.session_state.setdefault("widgets", {})
    old: _Shown | None = widgets.get(name)
    if old and _same(old.value, value) and old.scope == scope:
        return old
    if old:  # Streamlit would show both until the page is complete.
        st.html(f"<style>.st-key-{old.key} {{ display: none; }}</style>")
    shown = widgets[name] = _Shown(f"widget-{uuid4().hex}", value, scope)
    return shown


def binding(
    name: str, value: Any, store: Callable[[Any], None] | None = None, scope: str = ""
) -> dict[str, Any]:
    """A widget's key and callback. By default, a change goes to the view's field of this name."""
    shown = _shown(name, value, scope)
    key = shown.key

    def changed() -> None:
        # A widget that has gone is still reported too, and Streamlit calls that a change.
        if _same(st.session_state.get(key, shown.value), shown.value):
            return
        shown.value = st.session_state[key]
        st.session_state.invalid_parameters = []  # Their notice has been read by now.
        if store:
            store(shown.value)
        else:
            session.change(**{name: shown.value})

    return {"key": key, "on_change": changed}


def _same(one: Any, other: Any) -> bool:
    return bool(set(one) == set(other) if isinstance(one, list) else one == other)


def button(label: str, values: Mapping[str, Any], **more: Any) -> None:
    """A button that sets these fields of the view. A click counts for the values that it showed."""
    key = _shown(f"button {label}", values).key
    st.button(label, key=key, on_click=session.change, kwargs=dict(values), **more)


def label_and_help(name: str) -> dict[str, Any]:
    """A widget's label and help, from the option with this name."""
    return {"label": ALL_OPTIONS[name].title, "help": ALL_OPTIONS[name].help}


def _value(name: str) -> Any:
    return getattr(session.current_view(), name)


def slider(name: str, values: Iterable[float]) -> None:
    """A slider over these values and the chosen one, wherever that came from."""
    value = _value(name)
    options, keywords = sorted({*values, value}), label_and_help(name) | binding(name, value)
    st.select_slider(options=options, value=value, format_func=tick_text, **keywords)


def tick_text(value: float | str) -> str:
    return value if isinstance(value, str) else np.format_float_positional(float(value), trim="-")


def number(name: str, label: str = "", default: float | None = None, **more: Any) -> None:
    """A number input. It shows `default` while the field is None."""
    value = default if _value(name) is None else _value(name)
    more |= {"label": label} if label else label_and_help(name)
    st.number_input(value=value, **limits(name), **binding(name, value), **more)


def segments(
    name: str, label: str, titles: Mapping[Any, str], default: Any = None, **more: Any
) -> Any:
    """A segmented control, and its value: `default` where the view's is not on offer."""
    value = _value(name) if _value(name) in titles else default
    options = {"default": value, "required": True, "format_func": titles.__getitem__, **more}
    st.segmented_control(label, titles, **binding(name, value), **options)
    return value


def menu(name: str, label: str, titles: Mapping[Any, str], default: Any = None, **more: Any) -> Any:
    """A select box, and its value, as for `segments`."""
    value = _value(name) if _value(name) in titles else default
    index = list(titles).index(value)
    st.selectbox(label, titles, index, titles.__getitem__, **binding(name, value), **more)
    return value


def pills(name: str, label: str, titles: Mapping[str, str], **more: Any) -> Sequence[str]:
    """Pills for several choices, and those of the view's that are on offer."""
    value = [option for option in titles if option in _value(name)]

    def store(chosen: Collection[str]) -> None:
        session.change(**{name: tuple(option for option in titles if option in chosen)})

    options = {"selection_mode": "multi", "format_func": titles.__getitem__, **more}
    st.pills(label, titles, default=value, **binding(name, value, store), **options)
    return value
