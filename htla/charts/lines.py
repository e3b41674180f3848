"""Mean accuracies as lines with their intervals. `means` has accuracy, low, high and seeds."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from htla.charts.style import NEUTRAL, Look


def mean_line(
    x: Iterable[float], means: pd.DataFrame, look: Look, name: str, *, whiskers: bool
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


def band(x: Iterable[float], means: pd.DataFrame, look: Look, name: str) -> go.Scatter:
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


def logarithmic(values: Sequence[float], title: str) -> tuple[dict[float, float], dict[str, Any]]:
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
