"""Accuracy against the number of translated pairs, and the solvers' convergence."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import STRATEGIES
from htla.analysis.intervals import learning_curves
from htla.experiments.solvers import SOLVERS
from htla.models.methods import METHODS
from htla.reporting.charts import style
from htla.reporting.charts.style import GREEN, STYLES, TARGET_LANGUAGE

DODGE = 0.008  # The methods' offset as a share of the axis, so that their intervals all show.
MIN_EXCESS = 1e-8  # The lowest objective has an excess of 0, which a log axis cannot show.


def accuracy_chart(
    curves: pd.DataFrame,
    *,
    budget: int,
    references: Mapping[str, float],
    before: pd.DataFrame | None = None,
    simulated: bool = False,
) -> go.Figure:
    """The strategies' `learning_curves` up to `budget` pairs, with those of `before` faintly."""
    previous, accuracies = [], [*references.values(), *curves["accuracy"]]
    if before is not None:
        for index, (name, curve) in enumerate(before.groupby("strategy", sort=False)):
            previous.append(_previous_line(name, curve, in_legend=index == 0))
        accuracies += [*before["accuracy"]]
    return style.figure(
        previous + style.strategy_traces(curves, "pairs"),
        simulated=simulated,
        hovermode="x unified",
        xaxis={"title": "Translated pairs", "range": [0, budget * 1.04], "zeroline": False},
        yaxis=style.accuracy_axis(accuracies),
        shapes=[style.reference_line(text, accuracy) for text, accuracy in references.items()],
    )


def _previous_line(strategy: str, curve: pd.DataFrame, in_legend: bool) -> go.Scatter:
    return style.scatter(
        curve["pairs"],
        curve["accuracy"],
        name="Previous setting",
        line=STYLES[strategy].line(width=1.5, opacity=0.45),
        marker={"symbol": f"{STYLES[strategy].symbol}-open", "size": 8},
        hovertemplate=f"{STRATEGIES[strategy].title}, before: %{{y:.1%}}<extra></extra>",
        showlegend=in_legend,
        legendgroup="before",
        legendrank=2_000,
    )


def add_manual_line(figure: go.Figure, curve: pd.DataFrame) -> go.Figure:
    """Add the curve of a user's own picks to an accuracy chart."""
    line = style.scatter(
        curve["pairs"],
        curve["accuracy"],
        name="You",
        line={"color": GREEN.colour(), "width": 4},
        marker={"symbol": "star", "size": 15},
        hovertemplate="%{y:.1%}",
    )
    accuracies = (y for trace in (*figure.data, line) if trace.name for y in trace.y)
    return figure.add_trace(line).update_layout(yaxis=style.accuracy_axis(accuracies))


def settings_chart(records: pd.DataFrame, *, simulated: bool) -> go.Figure:
    """One strategy's learning curves under two settings, which the field `setting` names."""
    traces: list[go.Scatter] = []
    accuracies, line_styles = [], (GREEN, TARGET_LANGUAGE)
    for (name, group), line_style in zip(records.groupby("setting"), line_styles, strict=False):
        curve = learning_curves(group)
        traces += style.band_and_line(curve["pairs"], curve, line_style, f"Setting {name}")
        accuracies += [*curve["accuracy"]]
    return style.figure(
        traces,
        simulated=simulated,
        hovermode="x unified",
        xaxis={"title": "Translated pairs", "rangemode": "tozero"},
        yaxis=style.accuracy_axis(accuracies),
    )


def method_chart(
    means: pd.DataFrame, planned: Sequence[int] = (), *, hindsight: bool, simulated: bool
) -> go.Figure:
    """The `method_means` by number of pairs. The `planned` numbers hold the axis still."""
    pairs = means["pairs"].astype(float).round()
    positions, xaxis = style.log_axis({*pairs, *planned}, "Translated pairs, drawn at random")
    offset, traces = DODGE * (xaxis["range"][1] - xaxis["range"][0]), []
    groups = means.groupby("method", sort=False)
    for index, (name, curve) in enumerate(groups):
        x = pairs[curve.index].map(positions) + offset * (index - (len(groups) - 1) / 2)
        line = style.mean_line(x, curve, STYLES[name], METHODS[name].title)
        hover = "%{customdata:,} pairs: %{y:.1%} (%{text})"
        traces.append(line.update(customdata=pairs[curve.index].tolist(), hovertemplate=hover))
    yaxis = style.accuracy_axis(means["accuracy"])
    return style.figure(traces, simulated=simulated, hindsight=hindsight, xaxis=xaxis, yaxis=yaxis)


def convergence_chart(records: pd.DataFrame, *, simulated: bool) -> go.Figure:
    """Each solver's objective against time, as its excess over the lowest that any reached."""
    lowest = records["objective"].min()
    traces = [
        style.scatter(
            steps["seconds"],
            (steps["objective"] / lowest - 1).clip(lower=MIN_EXCESS),
            mode="lines",
            name=SOLVERS[name],
            line=STYLES[name].line(),
            customdata=steps["objective"].tolist(),
            hovertemplate="F = %{customdata:.4f} after %{x:.2f} s",
            showlegend=True,
        )
        for name, steps in records.groupby("solver", sort=False)
    ]
    xaxis = {"title": "Seconds", "type": "log", "dtick": "D2", "tickformat": "~g"}
    decades = {"type": "log", "dtick": 1, "tickformat": ".0e"}
    yaxis = {"title": "Share by which F exceeds its lowest", **decades}
    return style.figure(traces, simulated=simulated, xaxis=xaxis, yaxis=yaxis)
