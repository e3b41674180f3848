"""Accuracy against the number of translated pairs."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import STRATEGIES
from htla.analysis import intervals
from htla.experiments.solvers import SOLVERS
from htla.models.methods import METHODS
from htla.reporting.charts.style import (
    GREEN,
    LAYOUT,
    STYLES,
    TARGET_LANGUAGE,
    accuracy_axis,
    band,
    caveat_annotations,
    log_axis,
    mean_line,
    reference_line,
)

DODGE = 0.008  # As a share of the axis, so that the methods' intervals do not hide each other.

FLOOR = 1e-8  # A logarithmic axis has no place for the lowest value itself.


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
            traces.append(_previous_line(name, own, in_legend=place == 0))
    lines = []
    for name, own in curves.groupby("strategy", sort=False):
        drawn = own["pairs"], own, STYLES[name], STRATEGIES[name].title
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
            "annotations": caveat_annotations(simulated=simulated),
        },
    )


def add_manual_line(figure: go.Figure, own: pd.DataFrame) -> go.Figure:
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
        means = intervals.learning_curves(own)
        drawn = means["pairs"], means, look, f"Setting {name}"
        traces += [band(*drawn), mean_line(*drawn, whiskers=len(means) == 1)]
        heights += [*means["accuracy"]]
    layout = {
        "hovermode": "x unified",
        "xaxis": {"title": "Translated pairs", "rangemode": "tozero"},
        "yaxis": accuracy_axis(heights),
        "annotations": caveat_annotations(simulated=simulated),
    }
    return go.Figure(traces, LAYOUT | layout)


def _previous_line(name: str, own: pd.DataFrame, in_legend: bool) -> go.Scatter:
    look = STYLES[name]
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


def method_chart(
    means: pd.DataFrame, planned: Sequence[int] = (), *, hindsight: bool, simulated: bool
) -> go.Figure:
    """`means` come from `rankings.method_means`. `planned` pairs hold the axis still."""
    counts = means["pairs"].astype(float).round()
    places, axis = log_axis(sorted({*counts, *planned}), "Translated pairs, drawn at random")
    step, traces = DODGE * (axis["range"][1] - axis["range"][0]), []
    groups = means.groupby("method", sort=False)
    for order, (name, own) in enumerate(groups):
        x = counts[own.index].map(places) + step * (order - (len(groups) - 1) / 2)
        line = mean_line(x, own, STYLES[name], METHODS[name].title, whiskers=True)
        hover = "%{customdata:,} pairs: %{y:.1%} (%{text})"
        traces.append(line.update(customdata=counts[own.index].tolist(), hovertemplate=hover))
    layout = {
        "xaxis": axis,
        "yaxis": accuracy_axis(means["accuracy"]),
        "annotations": caveat_annotations(simulated=simulated, hindsight=hindsight),
    }
    return go.Figure(traces, LAYOUT | layout)


def convergence_chart(records: pd.DataFrame, *, simulated: bool) -> go.Figure:
    lowest = records["objective"].min()
    traces = [
        go.Scatter(
            x=own["seconds"].tolist(),
            y=(own["objective"] / lowest - 1).clip(lower=FLOOR).tolist(),
            name=SOLVERS[name],
            mode="lines",
            line={"color": STYLES[name].colour(), "dash": STYLES[name].dash, "width": 3},
            customdata=own["objective"].tolist(),
            hovertemplate="F = %{customdata:.4f} after %{x:.2f} s",
            showlegend=True,
        )
        for name, own in records.groupby("solver", sort=False)
    ]
    decades = {"type": "log", "dtick": 1}
    layout = {
        "xaxis": {"title": "Seconds", "type": "log", "dtick": "D2", "tickformat": "~g"},
        "yaxis": {"title": "Share by which F exceeds its lowest", "tickformat": ".0e", **decades},
        "annotations": caveat_annotations(simulated=simulated),
    }
    return go.Figure(traces, LAYOUT | layout)
