"""Controls for the fields of the view. The view holds each value, and a widget only shows it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import streamlit as st

from htla.dashboard.state import session
from htla.dashboard.state.view import limits


def bound(name: str, value: Any, store: Callable[[Any], None] | None = None) -> dict[str, Any]:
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
        st.session_state.refused = []  # The notice about a bad link has been read by now.
        if store:
            store(value)
        else:
            session.change(**{name: value})

    return {"key": key, "on_change": changed}


def _value(name: str) -> Any:
    return getattr(session.current_view(), name)


def ticks(name: str, label: str, values: Iterable[float], **more: Any) -> None:
    """The chosen value is always among them, wherever it came from."""
    value = _value(name)
    options = sorted({*values, value})
    st.select_slider(label, options, value, tick_text, **bound(name, value), **more)


def tick_text(value: float | str) -> str:
    return value if isinstance(value, str) else np.format_float_positional(float(value), trim="-")


def number(name: str, label: str, usual: float | None = None, **more: Any) -> None:
    """`usual` is shown while the field is None."""
    value = usual if _value(name) is None else _value(name)
    st.number_input(label, value=value, **limits(name), **bound(name, value), **more)


def segments(
    name: str, label: str, titles: Mapping[Any, str], usual: Any = None, **more: Any
) -> Any:
    """One of a few. Gives the one that is shown: `usual` where the view's is not on offer."""
    value = _value(name) if _value(name) in titles else usual
    options = {"default": value, "required": True, "format_func": titles.__getitem__, **more}
    st.segmented_control(label, titles, **bound(name, value), **options)
    return value


def menu(
    name: str,
    label: str,
    titles: Mapping[Any, str],
    usual: Any = None,
    **more: Any,
) -> Any:
    """One of many, like `segments`."""
    value = _value(name) if _value(name) in titles else usual
    place = list(titles).index(value)
    st.selectbox(label, titles, place, titles.__getitem__, **bound(name, value), **more)
    return value


def pills(name: str, label: str, titles: Mapping[str, str], **more: Any) -> Sequence[str]:
    """Any of a few. Gives those that are chosen and on offer."""
    value = [each for each in titles if each in _value(name)]

    def store(chosen: Collection[str]) -> None:
        session.change(**{name: tuple(each for each in titles if each in chosen)})

    options = {"selection_mode": "multi", "format_func": titles.__getitem__, **more}
    st.pills(label, titles, default=value, **bound(name, value, store), **options)
    return value
