"""Accuracy against the number of translated pairs."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from htla.charts.lines import accuracy_axis, band, mean_line
from htla.charts.style import LAYOUT, LOOKS, NEUTRAL, marks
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
    lines = []
    for name, own in curves.groupby("strategy", sort=False):
        drawn = own["pairs"], own, LOOKS[name], STRATEGIES[name].title
        traces.append(band(*drawn))
        # A band needs two rounds, so until then the interval is a whisker.
        lines.append(mean_line(*drawn, whiskers=len(own) == 1))

    heights = [*references.values(), *curves["accuracy"]]
    if before is not None:
        heights += [*before["accuracy"]]
    return go.Figure(
        traces + lines,
        {
            **LAYOUT,
            "hovermode": "x unified",
            "xaxis": {"title": "Translated pairs", "range": [0, budget * 1.04], "zeroline": False},
            "yaxis": accuracy_axis(heights),
            "shapes": [_reference(text, height) for text, height in references.items()],
            "annotations": marks(simulated=simulated),
        },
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
