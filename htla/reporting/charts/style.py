"""One look for each strategy, method and solver, everywhere."""

import html
import math
from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import STRATEGIES
from htla.config import DMMC
from htla.models.methods import EXTRA_METHODS, PAPER_METHODS
from htla.term_weighting.classifiers import CLASSIFIERS


class LineStyle(NamedTuple):
    rgb: tuple[int, int, int]
    dash: str
    symbol: str

    def colour(self, opacity: float = 1.0) -> str:
        return "rgba({},{},{},{})".format(*self.rgb, opacity)


# Hues after Okabe and Ito, in mid tones that show on light and on dark. Line and marker repeat
# what the colour says.
_PALETTE = [
    LineStyle((128, 128, 128), "dot", "square"),
    LineStyle((222, 143, 5), "dash", "diamond"),
    LineStyle((20, 130, 200), "solid", "circle"),
    LineStyle((0, 158, 115), "dashdot", "triangle-up"),
    LineStyle((204, 121, 167), "longdash", "cross"),
    LineStyle((213, 94, 0), "longdashdot", "triangle-down"),
]
_MORE = [
    LineStyle((136, 86, 218), "solid", "star"),
    LineStyle((153, 153, 51), "dot", "square-open"),
    LineStyle((86, 180, 233), "dash", "circle-open"),
    LineStyle((200, 60, 110), "solid", "hexagram"),
]
NEUTRAL, ORANGE, BLUE, GREEN, TARGET_LANGUAGE, _ = _PALETTE
_BASELINES = [name for name in PAPER_METHODS if name != DMMC]
# No chart mixes strategies, methods, weightings and solvers.
STYLES = {
    **dict(zip(STRATEGIES, cycle(_PALETTE))),
    **dict(zip(_BASELINES, cycle(look for look in _PALETTE if look != BLUE))),
    DMMC: BLUE,
    **dict(zip(EXTRA_METHODS, cycle(_MORE))),
    **dict(zip(CLASSIFIERS, [GREEN, BLUE, NEUTRAL, ORANGE, *_PALETTE[4:], _MORE[0]], strict=True)),
    "factored": BLUE,
    "ssgd": ORANGE,
}

LAYOUT: dict[str, Any] = {
    "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 14}},
}


def escape_label(text: str, limit: int = 80) -> str:
    """Plotly reads tags in its labels, so a user's text is escaped."""
    return html.escape(text if len(text) <= limit else f"{text[: limit - 1]}…", quote=False)


def caveat_annotations(*, simulated: bool, hindsight: bool = False) -> list[dict[str, Any]]:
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


def mean_line(
    x: Iterable[float], means: pd.DataFrame, look: LineStyle, name: str, *, whiskers: bool
) -> go.Scatter:
    return go.Scatter(
        x=list(x),
        y=means["accuracy"].tolist(),
        name=name,
        mode="lines+markers",
        line={"color": look.colour(), "dash": look.dash, "width": 3},
        marker={"symbol": look.symbol, "size": 10},
        error_y={
            "array": (means["high"] - means["accuracy"]).tolist(),
            "visible": whiskers,
            "thickness": 1.2,
        },
        text=interval_texts(means),
        hovertemplate="%{y:.1%} (%{text})",
        showlegend=True,
        legendgroup=name,
    )


def interval_texts(means: pd.DataFrame) -> list[str]:
    def text(low: float, high: float, seeds: int) -> str:
        if seeds < 2:
            return "one seed" if seeds else "no accuracy"
        return f"{'the same' if math.isnan(low) else f'{low:.1%} to {high:.1%}'}, {seeds} seeds"

    return [text(*row) for row in means[["low", "high", "seeds"]].itertuples(index=False)]


def band(x: Iterable[float], means: pd.DataFrame, look: LineStyle, name: str) -> go.Scatter:
    known = means.assign(x=list(x)).dropna(subset="low")
    return go.Scatter(
        x=[*known["x"], *known["x"][::-1]],
        y=[*known["high"], *known["low"][::-1]],
        mode="none",
        fill="toself",
        fillcolor=look.colour(0.13),
        hoverinfo="skip",
        showlegend=False,
        legendgroup=name,
    )


def accuracy_axis(heights: Iterable[float]) -> dict[str, Any]:
    """In whole steps of five points, so that the axis seldom moves as seeds arrive."""
    known = [height for height in heights if not math.isnan(height)] or [0, 0.95]
    span = max(math.floor(20 * min(known) - 0.5) / 20, 0), math.ceil(20 * max(known) + 0.7) / 20
    return {"title": "Target documents labelled correctly", "tickformat": ".0%", "range": span}


def log_axis(values: Sequence[float], title: str) -> tuple[dict[float, float], dict[str, Any]]:
    """Each value's place, and an axis with a tick at each. Zero stands a decade off to the left."""
    places = {value: math.log10(value) for value in values if value}
    if 0 in values:
        places[0] = min(places.values(), default=0) - 1
    low, high = min(places.values(), default=0), max(places.values(), default=0)
    margin = 0.06 * (high - low) or 0.5
    return places, {
        "title": title,
        "tickvals": list(places.values()),
        "ticktext": [f"{value:g}" for value in places],
        "autotickangles": [0, 90],
        "range": [low - margin, high + margin],
        "zeroline": False,
    }


def reference_line(text: str, height: float, place: str = "start") -> dict[str, Any]:
    return {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": height,
        "y1": height,
        "line": {"color": NEUTRAL.colour(0.9), "width": 1, "dash": "longdash"},
        "label": {"text": f"{text}: {height:.1%}", "textposition": place, "yanchor": "bottom"},
    }
