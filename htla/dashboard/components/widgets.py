"""Controls for the fields of the view. The view holds each value, and a widget only shows it.

Streamlit's `bind="query-params"` is not used, since it cannot keep what docs/links.md promises:
see docs/development.md.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

import numpy as np
import streamlit as st

from htla.dashboard.components.elements import escape_markdown
from htla.dashboard.state import session
from htla.dashboard.state.view import SETTINGS, View, limits
from htla.errors import InputError
from htla.settings import read
from htla.settings.kinds import AUTO, Choice, Choices, Number
from htla.settings.prices import Amount

MAX_SEGMENTS = 3  # More choices would not fit beside each other in the sidebar.

Titles = Mapping[Any, str]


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
    return {"label": SETTINGS[name].title, "help": SETTINGS[name].help or None}


def _value(name: str) -> Any:
    return getattr(session.current_view(), name)


def control(name: str, **more: Any) -> Any:
    """The control that suits a setting's kind, and its value."""
    match SETTINGS[name]:
        case Choices():
            return pills(name, **more)
        case Choice(titles=titles):
            return (segments if len(titles) <= MAX_SEGMENTS else menu)(name, **more)
        case Amount() as setting:
            amount(name, setting, _value(name), lambda to: session.change(**{name: to}), **more)
            return _value(name)
        case Number(ticks=ticks):
            return slider(name, ticks, **more) if ticks else number(name, **more)
    return st.toggle(
        value=_value(name), **label_and_help(name) | binding(name, _value(name)) | more
    )


def slider(name: str, ticks: Iterable[Any], scope: str = "", **more: Any) -> Any:
    """A slider over these ticks, and the chosen value wherever that came from. None is `auto`."""
    options = list(ticks)
    if _value(name) not in options:
        options = sorted([*options, _value(name)])
    options, value = [AUTO if tick is None else tick for tick in options], _value(name)
    value = AUTO if value is None else value

    def store(chosen: object) -> None:
        session.change(**{name: None if chosen == AUTO else chosen})

    more = label_and_help(name) | binding(name, value, store, scope) | more
    st.select_slider(options=options, value=value, format_func=tick_text, **more)
    return _value(name)


def tick_text(value: float | str) -> str:
    return value if isinstance(value, str) else np.format_float_positional(float(value), trim="-")


def number(name: str, **more: Any) -> Any:
    setting, (low, high) = SETTINGS[name], limits(name)
    assert isinstance(setting, Number)
    shape = {"step": type(low)(setting.step or 1), "format": None if setting.whole else "%g"}
    more = label_and_help(name) | binding(name, _value(name)) | shape | more
    st.number_input(value=_value(name), min_value=low, max_value=high, **more)
    return _value(name)


def amount(
    name: str, setting: Amount, value: float | None, store: Callable[[Any], None], **more: Any
) -> None:
    """A field for money and its like. It is text, since a number field drops the comma of 0,15.

    An unset value leaves it empty, so whatever is typed counts as chosen.
    """
    text = "" if value is None else tick_text(value)

    def parse(typed: str) -> None:
        try:
            store(read(setting.title, setting, typed) if typed.strip() else setting.default)
        except InputError as error:
            st.session_state.toast = escape_markdown(f"{error} It stays as it was.")

    about: dict[str, Any] = {"label": setting.title, "help": setting.help, "autocomplete": "off"}
    st.text_input(value=text, **about | binding(name, text, parse) | more)


def segments(
    name: str, label: str = "", titles: Titles | None = None, default: Any = None, **more: Any
) -> Any:
    """A segmented control, and its value: `default` where the view's is not on offer."""
    value, shared = _single_choice(name, label, titles or titles_of(name), default)
    st.segmented_control(default=value, required=True, **shared | more)
    return value


def menu(
    name: str, label: str = "", titles: Titles | None = None, default: Any = None, **more: Any
) -> Any:
    """A select box, and its value, as for `segments`."""
    value, shared = _single_choice(name, label, titles or titles_of(name), default)
    st.selectbox(index=list(shared["options"]).index(value), **shared | more)
    return value


def _single_choice(
    name: str, label: str, titles: Titles, default: Any
) -> tuple[Any, dict[str, Any]]:
    """The value in use, and the keywords that every widget for one choice takes."""
    value = _in_use(name, _value(name) if _value(name) in titles else default)
    choices = {"options": titles, "format_func": titles.__getitem__}
    return value, choices | _about(name, label) | binding(name, value)


def pills(name: str, label: str = "", titles: Titles | None = None, **more: Any) -> Sequence[str]:
    """Pills for several choices, and those of the view's that are on offer."""
    offered = titles or titles_of(name)
    value = list(_in_use(name, tuple(option for option in offered if option in _value(name))))

    def store(chosen: Collection[str]) -> None:
        session.change(**{name: tuple(option for option in offered if option in chosen)})

    more = _about(name, label) | binding(name, value, store) | {"selection_mode": "multi"} | more
    st.pills(options=offered, default=value, format_func=offered.__getitem__, **more)
    return value


def _in_use(name: str, value: Any) -> Any:
    """Note the value that the page uses. The view keeps its own, which another corpus may offer."""
    if _value(name) not in (value, SETTINGS[name].default):
        st.session_state.setdefault("in_use", {})[name] = value
    return value


def view_in_use() -> View:
    """The view, with each chosen value that is not on offer replaced as its control did."""
    view: View = replace(session.current_view(), **st.session_state.pop("in_use", {}))
    return view


def _about(name: str, label: str) -> dict[str, Any]:
    return label_and_help(name) | ({"label": label} if label else {})


def titles_of(name: str) -> Titles:
    """All the choices of a setting, for a page that offers only some."""
    setting = SETTINGS[name]
    assert isinstance(setting, Choice)
    return setting.titles
