"""Charts of `sweep_means`: the accuracy, and the solution's diagnostics that explain it.

A point's `customdata` starts with its parameter values, which a page reads on a click.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.analysis.intervals import accuracies_of
from htla.experiments.grids import Axis
from htla.models.methods import PAPER_METHODS
from htla.reporting.charts import style
from htla.reporting.charts.axis import AXIS_TITLES, accuracy_layout, grid_axis, log_axis
from htla.reporting.charts.style import NEUTRAL, style_of
from htla.settings import DMMC, SWEEP_PARAMETERS


class Metric(NamedTuple):
    title: str
    format: str  # A number format that Python and Plotly both read.
    least_span: float  # Of its scale, so that a negligible change does not look like a large one.


METRICS = {
    "accuracy": Metric("Accuracy", ".1%", 0.1),
    "macro_f1": Metric("Macro-F1", ".1%", 0.1),
    "solution_rank": Metric("Rank", ".0f", 10),
    "sparsity": Metric("Entries near zero", ".0%", 1),
    "mmd": Metric("Language gap MMD²", ".1e", 0),
}
DIAGNOSTICS = list(METRICS)[2:]


def sweep_chart(means: pd.DataFrame, axis: Axis, metric: str, *, simulated: bool) -> go.Figure:
    """Accuracy against one parameter, with a cross wherever the completion is zero."""
    positions, xaxis = log_axis(axis.values, SWEEP_PARAMETERS[axis.param].title)
    yaxis = accuracy_layout(means, title=AXIS_TITLES[metric])["yaxis"]
    means = means.sort_values("value")
    x = means["value"].map(positions)
    band, line = style.band_and_line(x, means, style_of(DMMC), PAPER_METHODS[DMMC].title)
    line.update(
        customdata=means[["value"]].to_numpy().tolist(),
        hovertemplate="%{customdata[0]}: %{y:.1%} (%{text})<extra></extra>",
        marker={"size": 12},
    )
    zeros = means[means["zero"] == 1]
    crosses = style.scatter(
        x[zeros.index],
        [np.average(yaxis["range"], weights=[24, 1])] * len(zeros),
        mode="markers",
        name="The completion is zero: no accuracy",
        marker={"symbol": "x", "size": 10, "color": NEUTRAL.colour()},
        customdata=zeros[["value"]].to_numpy().tolist(),
        hovertemplate="%{customdata[0]}: no accuracy<extra></extra>",
    )
    return style.figure([band, line, crosses], simulated=simulated, xaxis=xaxis, yaxis=yaxis)


def diagnostics_chart(means: pd.DataFrame, axis: Axis, *, simulated: bool) -> go.Figure:
    """One panel for each diagnostic, against the swept parameter."""
    positions, xaxis = log_axis(axis.values, SWEEP_PARAMETERS[axis.param].title)
    xaxis |= {"anchor": "y3", "tickangle": -60}
    figure = style.figure([], simulated=simulated, xaxis=xaxis, showlegend=False)
    means = means.sort_values("value")
    for panel, name in enumerate(DIAGNOSTICS, start=1):
        (title, format_, span), top = METRICS[name], 0.92 - 0.35 * (panel - 1)
        line = style.scatter(
            means["value"].map(positions),
            means[name],
            yaxis=f"y{panel}",
            name=title,
            line={"color": NEUTRAL.colour()},
            hovertemplate=f"%{{y:{format_}}}",
        )
        ticks = f".3~{format_[-1]}"  # With no trailing zeros.
        scale: dict[str, Any] = {"tickformat": ticks, "nticks": 4, "rangemode": "tozero"}
        scale["autorangeoptions"] = {"include": span}
        figure.layout[f"yaxis{panel}"] = {"domain": [max(top - 0.22, 0), top], **scale}
        corner = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "yanchor": "bottom"}
        figure.add_trace(line).add_annotation(text=title, showarrow=False, **corner)
    return figure


def heat_map(
    means: pd.DataFrame, x_axis: Axis, y_axis: Axis, metric: str, *, simulated: bool
) -> go.Figure:
    """One metric over a grid of two parameters."""
    title, format_, span = METRICS[metric]
    columns, rows = sorted(x_axis.values), sorted(y_axis.values)
    x, y = means["value"].map(columns.index), means["versus_value"].map(rows.index)
    values = means[metric if metric in DIAGNOSTICS else "accuracy"]
    z = values.to_numpy(dtype=float)
    floor = 0.0
    if metric == "mmd":  # By its logarithm, over at least a decade.
        z, span, floor = np.log10(np.where(z > 0, z, np.nan)), 1, -np.inf
    least, most = pd.Series(z).agg(["min", "max"]).fillna(0)
    low = max(min(least, most - span), floor)
    high = max(most, low + span)
    grid = np.full((len(rows), len(columns)), np.nan)
    grid[y.to_numpy(dtype=int), x.to_numpy(dtype=int)] = z
    middle = (low + high) / 2
    text_colours = np.select([z < middle, z >= middle], ["white", "black"], NEUTRAL.colour())
    texts = [
        format(value, format_).replace("e-0", "e-") if pd.notna(value) else "zero" if zero else "-"
        for value, zero in zip(values, means["zero"], strict=True)
    ]
    details = [
        "mean" if metric in DIAGNOSTICS else style.hover_text(a) for a in accuracies_of(means)
    ]

    cells = go.Heatmap(z=grid.tolist(), zmin=low, zmax=high, colorscale="Viridis", showscale=False)
    cells.update(xgap=2, ygap=2, hoverinfo="skip")
    # A heat map's own cells cannot be selected, so each has an invisible marker.
    markers = style.scatter(
        x,
        y,
        mode="markers+text",
        name=title,
        marker={"symbol": "square", "size": 34, "opacity": 0},
        text=texts,
        textfont={"color": text_colours.tolist(), "size": 11},
        customdata=list(zip(means["value"], means["versus_value"], details, strict=True)),
        hovertemplate="%{customdata[0]}, %{customdata[1]}: %{text} (%{customdata[2]})",
    )
    return style.figure(
        [cells, markers],
        simulated=simulated,
        caveat_at="above",
        xaxis=grid_axis(columns, SWEEP_PARAMETERS[x_axis.param].title),
        yaxis=grid_axis(rows, SWEEP_PARAMETERS[y_axis.param].title),
        showlegend=False,
    )
