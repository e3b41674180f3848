"""Controls for the fields of the view. The view holds each value, and a widget only shows it.

Streamlit's `bind="query-params"` is not used, since it cannot keep what docs/links.md promises:
see docs/development.md.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st

from htla.config import ALL_OPTIONS
from htla.dashboard.state import session
from htla.dashboard.state.view import limits


def binding(name: str, value: Any, store: Callable[[Any], None] | None = None) -> dict[str, Any]:
    """A widget's key and callback. By default, a change goes to the view's field of this name."""
    key = f"choose-{name}"
    if key in st.session_state and st.session_state[key] != value:
        st.session_state[key] = value

    def changed() -> None:
        nonlocal value
        # A slow browser still reports a widget that has gone, which Streamlit takes for a change.
        if st.session_state[key] == value:
            return
        value = st.session_state[key]
        st.session_state.invalid_parameters = []  # Their notice has been read by now.
        if store:
            store(value)
        else:
            session.change(**{name: value})

    return {"key": key, "on_change": changed}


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


def back_and_next(name: str, current: int, last: int, shortcuts: bool = False) -> None:
    """Two buttons that move a field between 1 and `last`."""
    for label, key, to in (("Back", "Left", current - 1), ("Next", "Right", current + 1)):
        st.button(
            label,
            type="primary" if label == "Next" else "secondary",
            shortcut=key if shortcuts else None,
            disabled=not 1 <= to <= last,
            on_click=session.change,
            kwargs={name: to},
        )
