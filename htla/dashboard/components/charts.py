"""Charts that a page can draw again while it runs, with no flicker. `figure.js` draws them."""

import time
from collections.abc import Callable
from importlib import resources
from typing import Any

import plotly.graph_objects as go
import streamlit as st
from plotly.io.json import to_json_plotly
from streamlit.components.v1 import declare_component

from htla.dashboard.components.browser_input import component
from htla.reporting.charts.style import Spec

_PLOTLY_FILES = str(resources.files("plotly") / "package_data")


class Chart:
    """A chart's place on the page. `mount` puts its component there, with the first data."""

    def __init__(
        self,
        key: str,
        description: str,
        height: int | None = 380,  # None is all that the window has left.
        mount: Callable[[dict[str, Any]], object] | None = None,
    ) -> None:
        # Declaring a folder is Streamlit's way to serve its files.
        plotly = f"component/{declare_component('plotly', _PLOTLY_FILES).name}/plotly.min.js"
        self._data = {"key": key, "description": description, "height": height, "plotly": plotly}
        self._place = st.container(key=f"figure-{key}", gap=None)
        self._updates: Any = None
        self._mount = mount or (
            lambda data: component("updates", "figure", "chart")(key=key, data=data)
        )

    def draw(self, figure: go.Figure | Spec, **more: Any) -> None:
        spec = figure.to_plotly_json() if isinstance(figure, go.Figure) else figure
        spec["layout"].pop("template", None)  # The browser has the theme.
        data = self._data | more | {"figure": to_json_plotly(spec), "time": time.time()}
        # A key can be used only once in a run, and a component with another would start afresh.
        if self._updates:
            with self._updates:
                key = f"{data['key']}-{time.perf_counter_ns()}"
                component("updates", "chart_update")(key=key, data=data)
        else:
            with self._place:
                self._mount(data)
                self._updates = st.empty()


def plot(figure: go.Figure, key: str, description: str, height: int | None = 380) -> None:
    """A chart that is drawn once."""
    Chart(key, description, height).draw(figure)
