"""A project's recall against the documents to read."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from htla.numerics import Floats
from htla.reporting.charts import style

STYLES = style.BLUE, style.ORANGE, style.GREEN, style.PINK, style.PURPLE, style.RED


def recall_chart(
    recalls: Floats,
    to_read: Mapping[str, Sequence[int]],
    measured: Mapping[str, Mapping[str, Any]],
    aim: float | None,
) -> go.Figure:
    """A line of each class's expected recall, and a point where the sample has measured it."""
    traces = []
    for (name, counts), line in zip(to_read.items(), STYLES, strict=False):
        title = style.escape_label(name, 20)
        named = {"name": title, "legendgroup": title, "showlegend": True}
        curve = style.scatter([0, *counts], [0, *recalls], "lines", line=line.line(2), **named)
        traces.append(curve | {"hovertemplate": "%{x:,} documents: about %{y:.0%}"})
        if (row := measured.get(name)) and row["recall"] is not None:
            above, below = row["recall_high"] - row["recall"], row["recall"] - row["recall_low"]
            point = style.scatter([row["to_read"]], [row["recall"]], "markers", **named)
            point["marker"] = {"color": line.colour(), "symbol": line.symbol, "size": 11}
            point["error_y"] = {"array": [above], "arrayminus": [below], "thickness": 1.2}
            hover = "%{x:,} documents: %{y:.0%} on the sample"
            traces.append(point | {"showlegend": False, "hovertemplate": hover})
    xaxis = {"title": "Documents to read", "rangemode": "tozero"}
    yaxis = {"title": "Share of the class caught", "tickformat": ".0%", "range": [0, 1.03]}
    shapes = [style.horizontal_line(aim, line=style.REFERENCE_STROKE)] if aim else []
    return style.figure(traces, xaxis=xaxis, yaxis=yaxis, shapes=shapes)
