"""One look for each strategy, method and solver, everywhere."""

import html
from itertools import cycle
from typing import Any, NamedTuple

import plotly.graph_objects as go

from htla.meta.classifiers import CLASSIFIERS
from htla.methods import EXTRAS, METHODS, OURS
from htla.selection import STRATEGIES


class Look(NamedTuple):
    rgb: tuple[int, int, int]
    dash: str
    symbol: str

    def colour(self, opacity: float = 1.0) -> str:
        return "rgba({},{},{},{})".format(*self.rgb, opacity)


# Hues after Okabe and Ito, in mid tones that show on light and on dark. Line and marker repeat
# what the colour says.
_PALETTE = [
    Look((128, 128, 128), "dot", "square"),
    Look((222, 143, 5), "dash", "diamond"),
    Look((20, 130, 200), "solid", "circle"),
    Look((0, 158, 115), "dashdot", "triangle-up"),
    Look((204, 121, 167), "longdash", "cross"),
    Look((213, 94, 0), "longdashdot", "triangle-down"),
]
_MORE = [
    Look((136, 86, 218), "solid", "star"),
    Look((153, 153, 51), "dot", "square-open"),
    Look((86, 180, 233), "dash", "circle-open"),
    Look((200, 60, 110), "solid", "hexagram"),
]
NEUTRAL, ORANGE, BLUE, GREEN, TARGET_LANGUAGE, _ = _PALETTE
_BASELINES = [name for name in METHODS if name != OURS]
# No chart mixes strategies, methods, weightings and solvers.
LOOKS = {
    **dict(zip(STRATEGIES, cycle(_PALETTE))),
    **dict(zip(_BASELINES, cycle(look for look in _PALETTE if look != BLUE))),
    OURS: BLUE,
    **dict(zip(EXTRAS, cycle(_MORE))),
    **dict(zip(CLASSIFIERS, [GREEN, BLUE, NEUTRAL, ORANGE, *_PALETTE[4:], _MORE[0]], strict=True)),
    "factored": BLUE,
    "ssgd": ORANGE,
}

LAYOUT: dict[str, Any] = {
    "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 14}},
}


def plain(text: str, limit: int = 80) -> str:
    """Plotly reads tags in its labels, so a user's text is escaped."""
    return html.escape(text if len(text) <= limit else f"{text[: limit - 1]}…", quote=False)


def marks(*, simulated: bool, hindsight: bool = False) -> list[dict[str, Any]]:
    """Caveats go inside the figure, so that a saved picture still has them."""
    caveats = ["Simulated data"] * simulated + ["Best in hindsight"] * hindsight
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "showarrow": False, "opacity": 0.7}
    return [{"text": " · ".join(caveats), **corner}] if caveats else []


def enlarged(figure: go.Figure) -> go.Figure:
    """For a projector."""
    large = {"size": 20}
    axis = {"title_font": large, "tickfont": large}
    figure.update_layout(font=large, legend_font=large, xaxis=axis, yaxis=axis)
    figure.update_traces(line_width=5, marker_size=14, selector={"mode": "lines+markers"})
    return figure.update_shapes(label_font={"size": 18})
