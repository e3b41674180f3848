"""A sweep's accuracy, and the properties of the solution that explain it.

`means` come from `rankings.sweep_means`. A point's `customdata` starts with its values.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.config import DMMC
from htla.experiments.grids import OPTIONS, Axis
from htla.models.methods import PAPER_METHODS
from htla.reporting.charts.style import (
    LAYOUT,
    NEUTRAL,
    STYLES,
    accuracy_axis,
    band,
    caveat_annotations,
    interval_texts,
    log_axis,
    mean_line,
)


class Measure(NamedTuple):
    title: str
    format: str  # One that Python and Plotly both read.


MEASURES = {
    "accuracy": Measure("Accuracy", ".1%"),
    "solution_rank": Measure("Rank", ".0f"),
    "sparsity": Measure("Entries near zero", ".0%"),
    "mmd": Measure("Language gap MMD²", ".1e"),
}
EXPLANATIONS = list(MEASURES)[1:]


def sweep_chart(means: pd.DataFrame, axis: Axis, *, simulated: bool) -> go.Figure:
    places, x_axis = log_axis(sorted(axis.values), OPTIONS[axis.param].title)
    means, look, name = means.sort_values("value"), STYLES[DMMC], PAPER_METHODS[DMMC].title
    x, y_axis = means["value"].map(places), accuracy_axis(means["accuracy"])
    line = mean_line(x, means, look, name, whiskers=len(means) == 1).update(
        customdata=means[["value"]].to_numpy().tolist(),
        hovertemplate="%{customdata[0]}: %{y:.1%} (%{text})<extra></extra>",
        marker={"size": 12},
    )
    erased = means[means["zero"] == 1]
    zeros = go.Scatter(
        x=erased["value"].map(places).tolist(),
        y=[np.average(y_axis["range"], weights=[24, 1])] * len(erased),
        name="The completion is zero: no accuracy",
        mode="markers",
        marker={"symbol": "x", "size": 10, "color": NEUTRAL.colour()},
        customdata=erased[["value"]].to_numpy().tolist(),
        hovertemplate="%{customdata[0]}: no accuracy<extra></extra>",
    )
    layout = {
        "xaxis": x_axis,
        "yaxis": y_axis,
        "annotations": caveat_annotations(simulated=simulated),
    }
    return go.Figure([band(x, means, look, name), line, zeros], LAYOUT | layout)


def explanation_chart(means: pd.DataFrame, axis: Axis, *, simulated: bool) -> go.Figure:
    """One strip for each property, on the sweep's axis."""
    places, x_axis = log_axis(sorted(axis.values), OPTIONS[axis.param].title)
    means, traces, notes = means.sort_values("value"), [], caveat_annotations(simulated=simulated)
    layout: dict[str, Any] = {
        "xaxis": x_axis | {"anchor": "y3", "tickangle": -60},
        "showlegend": False,
    }
    for strip, name in enumerate(EXPLANATIONS, start=1):
        (title, format_), top = MEASURES[name], 0.92 - 0.35 * (strip - 1)
        traces.append(
            go.Scatter(
                x=means["value"].map(places).tolist(),
                y=means[name].tolist(),
                yaxis=f"y{strip}",
                name=title,
                mode="lines+markers",
                line={"color": NEUTRAL.colour()},
                hovertemplate=f"%{{y:{format_}}}",
            )
        )
        scale = {"tickformat": format_, "nticks": 4, "rangemode": "tozero"}
        layout[f"yaxis{strip}"] = {"domain": [max(top - 0.22, 0), top], **scale}
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "yanchor": "bottom"}
        notes.append({"text": title, "showarrow": False, **place})
    return go.Figure(traces, LAYOUT | layout | {"annotations": notes})


def heat_map(
    means: pd.DataFrame, across: Axis, up: Axis, measure: str, *, simulated: bool
) -> go.Figure:
    (title, format_), columns, rows = MEASURES[measure], sorted(across.values), sorted(up.values)
    x, y = means["value"].map(columns.index), means["versus_value"].map(rows.index)
    shades = means[measure].to_numpy(dtype=float)
    if measure == "mmd":
        shades = np.log10(np.where(shades > 0, shades, np.nan))
    grid = np.full((len(rows), len(columns)), np.nan)
    grid[y.to_numpy(dtype=int), x.to_numpy(dtype=int)] = shades
    middle = pd.Series(shades).agg(["min", "max"]).mean()
    inks = np.select([shades < middle, shades >= middle], ["white", "black"], NEUTRAL.colour())
    texts = [
        format(value, format_).replace("e-0", "e-") if pd.notna(value) else "zero" if zero else "-"
        for value, zero in zip(means[measure], means["zero"], strict=True)
    ]
    details = interval_texts(means) if measure == "accuracy" else ["mean"] * len(means)

    cells = go.Heatmap(
        z=grid.tolist(), colorscale="Viridis", showscale=False, xgap=2, ygap=2, hoverinfo="skip"
    )
    # A heat map's own cells cannot be selected, so each has an unseen marker.
    handles = go.Scatter(
        x=x.tolist(),
        y=y.tolist(),
        name=title,
        mode="markers+text",
        marker={"symbol": "square", "size": 34, "opacity": 0},
        text=texts,
        textfont={"color": inks.tolist(), "size": 11},
        customdata=list(zip(means["value"], means["versus_value"], details, strict=True)),
        hovertemplate="%{customdata[0]}, %{customdata[1]}: %{text} (%{customdata[2]})",
    )
    layout = {
        "xaxis": _steps(across.param, columns),
        "yaxis": _steps(up.param, rows),
        "showlegend": False,
        "annotations": [
            mark | {"yanchor": "bottom"} for mark in caveat_annotations(simulated=simulated)
        ],
        "margin": LAYOUT["margin"] | {"t": 24},
    }
    return go.Figure([cells, handles], LAYOUT | layout)


def _steps(param: str, values: list[float]) -> dict[str, Any]:
    return {
        "title": OPTIONS[param].title,
        "tickvals": list(range(len(values))),
        "ticktext": [f"{value:g}" for value in values],
        "range": [-0.5, len(values) - 0.5],
        "showgrid": False,
        "zeroline": False,
    }
