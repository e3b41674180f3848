"""Accuracy against the share of a project's labels that a person reviews."""

from collections.abc import Sequence

import plotly.graph_objects as go

from htla.numerics import Floats
from htla.reporting.charts import style


def review_chart(shares: Floats, accuracies: Sequence[float]) -> go.Figure:
    hover = "%{x:.0%} reviewed: %{y:.1%}"
    traces = [
        style.scatter(
            shares,
            accuracies,
            name="The least certain first",
            mode="lines",
            line=style.style_of("design").line(),
            hovertemplate=hover,
        ),
        style.scatter(
            [0, 1],
            [accuracies[0], 1],
            name="At random",
            mode="lines",
            line=style.style_of("random").line(),
            hoverinfo="skip",
        ),
    ]
    xaxis = {"title": "Share of documents reviewed", "tickformat": ".0%"}
    yaxis = {"title": "Labelled correctly", "tickformat": ".1~%"}
    return style.figure(traces, simulated=False, xaxis=xaxis, yaxis=yaxis)
