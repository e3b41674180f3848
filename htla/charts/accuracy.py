"""Accuracy against the number of translated pairs."""

import math
from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from htla.charts.style import LAYOUT, LOOKS, NEUTRAL, simulated_mark
from htla.selection import STRATEGIES


def accuracy_chart(
    curves: pd.DataFrame,
    *,
    budget: int,
    references: Mapping[str, float],
    before: pd.DataFrame | None = None,
    simulated: bool = False,
) -> go.Figure:
    """`curves` and `before` come from `statistics.curves`; `budget` is the most pairs planned."""
    traces = []
    if before is not None:
        for place, (name, own) in enumerate(before.groupby("strategy", sort=False)):
            traces.append(_faint(name, own, in_legend=place == 0))
    groups = list(curves.groupby("strategy", sort=False))
    traces += [_band(name, own) for name, own in groups]
    traces += [_mean(name, own) for name, own in groups]

    heights = [*references.values(), *curves["accuracy"]]
    if before is not None:
        heights += [*before["accuracy"]]
    return go.Figure(
        traces,
        {
            **LAYOUT,
            "hovermode": "x unified",
            "xaxis": {"title": "Translated pairs", "range": [0, budget * 1.04], "zeroline": False},
            "yaxis": {
                "title": "Target documents labelled correctly",
                "tickformat": ".0%",
                "range": _span(heights),
            },
            "shapes": [_reference(text, height) for text, height in references.items()],
            "annotations": [simulated_mark()] if simulated else [],
        },
    )


def _span(heights: list[float]) -> tuple[float, float]:
    """In whole steps of five points, so that the axis seldom moves as seeds arrive."""
    if not heights:
        return 0, 1
    return max(math.floor(20 * min(heights) - 0.5) / 20, 0), math.ceil(20 * max(heights) + 0.7) / 20


def _mean(name: str, own: pd.DataFrame) -> go.Scatter:
    look = LOOKS[name]
    details = [
        f"{low:.1%} to {high:.1%}, {seeds} seeds" if seeds > 1 else "one seed"
        for low, high, seeds in zip(own["low"], own["high"], own["seeds"], strict=True)
    ]
    return go.Scatter(
        x=own["pairs"].tolist(),
        y=own["accuracy"].tolist(),
        name=STRATEGIES[name].title,
        mode="lines+markers",
        line={"color": look.colour(), "dash": look.dash, "width": 3},
        marker={"symbol": look.symbol, "size": 10},
        # A band needs two rounds, so until then the interval is a whisker.
        error_y={"array": (own["high"] - own["accuracy"]).tolist(), "visible": len(own) == 1},
        text=details,
        hovertemplate="%{y:.1%} (%{text})",
        showlegend=True,
        legendgroup=name,
    )


def _band(name: str, own: pd.DataFrame) -> go.Scatter:
    own = own.dropna(subset="low")
    return go.Scatter(
        x=[*own["pairs"], *own["pairs"][::-1]],
        y=[*own["high"], *own["low"][::-1]],
        mode="none",
        fill="toself",
        fillcolor=LOOKS[name].colour(0.13),
        hoverinfo="skip",
        showlegend=False,
        legendgroup=name,
    )


def _faint(name: str, own: pd.DataFrame, in_legend: bool) -> go.Scatter:
    look = LOOKS[name]
    return go.Scatter(
        x=own["pairs"].tolist(),
        y=own["accuracy"].tolist(),
        name="Previous setting",
        mode="lines+markers",
        line={"color": look.colour(0.45), "dash": look.dash, "width": 1.5},
        marker={"symbol": f"{look.symbol}-open", "size": 8},
        hovertemplate=f"{STRATEGIES[name].title}, before: %{{y:.1%}}<extra></extra>",
        showlegend=in_legend,
        legendgroup="before",
        legendrank=2_000,
    )


def _reference(text: str, height: float) -> dict[str, object]:
    return {
        "type": "line",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": height,
        "y1": height,
        "line": {"color": NEUTRAL.colour(0.9), "width": 1, "dash": "longdash"},
        "label": {"text": f"{text}: {height:.1%}", "textposition": "start", "yanchor": "bottom"},
    }
