"""Accuracy against the number of translated pairs."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from htla.charts.lines import accuracy_axis, band, mean_line, reference_line
from htla.charts.style import GREEN, LAYOUT, LOOKS, TARGET_LANGUAGE, marks
from htla.selection import STRATEGIES
from htla.studies import statistics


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
            "shapes": [reference_line(text, height) for text, height in references.items()],
            "annotations": marks(simulated=simulated),
        },
    )


def own_line(figure: go.Figure, own: pd.DataFrame) -> go.Figure:
    """An accuracy chart with a visitor's line on top."""
    line = go.Scatter(
        x=own["pairs"].tolist(),
        y=own["accuracy"].tolist(),
        name="You",
        mode="lines+markers",
        line={"color": GREEN.colour(), "width": 4},
        marker={"symbol": "star", "size": 15},
        hovertemplate="%{y:.1%}",
    )
    heights = (y for trace in (*figure.data, line) if trace.name for y in trace.y)
    return figure.add_trace(line).update_layout(yaxis=accuracy_axis(heights))


def settings_chart(records: pd.DataFrame, *, simulated: bool) -> go.Figure:
    """One strategy under two settings, which the field `setting` names."""
    traces, heights = [], []
    for (name, own), look in zip(
        records.groupby("setting"), (GREEN, TARGET_LANGUAGE), strict=False
    ):
        means = statistics.curves(own)
        drawn = means["pairs"], means, look, f"Setting {name}"
        traces += [band(*drawn), mean_line(*drawn, whiskers=len(means) == 1)]
        heights += [*means["accuracy"]]
    layout = {
        "hovermode": "x unified",
        "xaxis": {"title": "Translated pairs", "rangemode": "tozero"},
        "yaxis": accuracy_axis(heights),
        "annotations": marks(simulated=simulated),
    }
    return go.Figure(traces, LAYOUT | layout)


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
