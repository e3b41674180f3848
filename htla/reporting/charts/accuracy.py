"""Accuracy against the number of translated pairs, and the solvers' convergence."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import BASELINE, buys_words, title_of
from htla.experiments.solvers import SOLVERS
from htla.models.methods import METHODS
from htla.reporting.charts import style
from htla.reporting.charts.axis import AXIS_TITLES, accuracy_layout, cost_axis, log_axis
from htla.reporting.charts.style import GREEN, Trace, style_of

DODGE = 0.008  # The methods' offset as a share of the axis, so that their intervals all show.
MIN_EXCESS = 1e-8  # The lowest objective has an excess of 0, which a log axis cannot show.


def accuracy_chart(curves: pd.DataFrame, **more: Any) -> go.Figure:
    """The figure of this `accuracy_spec`."""
    return go.Figure(accuracy_spec(curves, **more))


def accuracy_spec(
    curves: pd.DataFrame,
    *,
    budget: int,
    references: Mapping[str, float],
    before: pd.DataFrame | None = None,
    before_name: str = "",
    simulated: bool = False,
    aligned: bool = False,
    metric: str = "accuracy",
    by_cost: bool = False,
) -> style.Spec:
    """The strategies' `learning_curves` up to `budget` pairs, with those of `before` faintly.

    They stand against the cost in words if that is asked for, or if any strategy buys words.
    """
    x = "cost" if by_cost or buys_words(set(curves["strategy"])) else "pairs"
    traces, drawn = [], curves
    if before is not None:
        before = before[before["pairs"] <= budget]
        drawn = pd.concat([curves, before])
        for index, (name, curve) in enumerate(before.groupby("strategy", sort=False)):
            traces.append(_previous_line(name, curve, x, before_name, in_legend=index == 0))
    return style.spec(
        traces + style.strategy_traces(curves, x),
        simulated=simulated,
        aligned=aligned,
        **(_cost_layout(drawn) if x == "cost" else _pairs_layout(budget)),
        **accuracy_layout(drawn, references, AXIS_TITLES[metric]),
    )


def _pairs_layout(budget: int) -> dict[str, Any]:
    xaxis = {"range": [0, budget * 1.04], "zeroline": False}
    return {"hovermode": "x unified", "xaxis": xaxis | {"title": {"text": "Translations bought"}}}


def _cost_layout(curves: pd.DataFrame) -> dict[str, Any]:
    xaxis = cost_axis(curves["cost"], "Cost in words") | {"hoverformat": ",.0f"}
    return {"hovermode": "x", "xaxis": xaxis}


def _previous_line(strategy: str, curve: pd.DataFrame, x: str, name: str, in_legend: bool) -> Trace:
    return style.scatter(
        curve[x],
        curve["accuracy"],
        mode="lines" if len(curve) > 1 else "markers",
        name=name,
        line=style_of(strategy).line(width=1.5, opacity=0.5),
        marker={"symbol": f"{style_of(strategy).symbol}-open", "size": 8},
        hovertemplate=f"{title_of(strategy)}, before: %{{y:.1%}}<extra></extra>",
        showlegend=in_legend,
        legendgroup="before",
        legendrank=2_000,
    )


def manual_chart(
    curves: pd.DataFrame, own: pd.DataFrame, draws: pd.DataFrame, budget: int
) -> go.Figure:
    """The strategies' `learning_curves`, a user's own, and random `draws` of as many pairs."""
    dots = style.scatter(
        draws["pairs"],
        draws["accuracy"],
        mode="markers",
        name="Random draws of as many",
        marker={"color": style_of(BASELINE).colour(), "symbol": "circle-open", "size": 8},
        hoverinfo="skip",
    )
    line = style.scatter(
        own["pairs"],
        own["accuracy"],
        name="You",
        line={"color": GREEN.colour(), "width": 4},
        marker={"symbol": "star", "size": 15},
        hovertemplate="%{y:.1%}",
    )
    return style.figure(
        [*style.strategy_traces(curves, "pairs"), dots, line],
        simulated=True,
        **_pairs_layout(budget),
        **accuracy_layout(pd.concat([curves, own, draws[["accuracy"]]])),
    )


def method_chart(
    means: pd.DataFrame, planned: Sequence[int] = (), *, hindsight: bool, simulated: bool
) -> go.Figure:
    """The `method_means` by number of pairs. The `planned` numbers hold the axis still."""
    pairs = means["pairs"].astype(float).round()
    positions, xaxis = log_axis({*pairs, *planned}, "Random translated pairs")
    offset, traces = DODGE * (xaxis["range"][1] - xaxis["range"][0]), []
    groups = means.groupby("method", sort=False)
    for index, (name, curve) in enumerate(groups):
        x = pairs[curve.index].map(positions) + offset * (index - (len(groups) - 1) / 2)
        line = style.mean_line(x, curve, style_of(name), METHODS[name].title)
        hover = "%{customdata:,} pairs: %{y:.1%} (%{text})"
        traces.append(line | {"customdata": pairs[curve.index].tolist(), "hovertemplate": hover})
    layout = accuracy_layout(means)
    return style.figure(traces, simulated=simulated, hindsight=hindsight, xaxis=xaxis, **layout)


def convergence_chart(records: pd.DataFrame, *, simulated: bool) -> go.Figure:
    """Each solver's objective against time, as its excess over the lowest that any reached."""
    lowest = records["objective"].min()
    traces = [
        style.scatter(
            steps["seconds"],
            (steps["objective"] / lowest - 1).clip(lower=MIN_EXCESS),
            mode="lines",
            name=SOLVERS[name],
            line=style_of(name).line(),
            customdata=steps["objective"].tolist(),
            hovertemplate="F = %{customdata:.4f} after %{x:.2f} s",
            showlegend=True,
        )
        for name, steps in records.groupby("solver", sort=False)
    ]
    xaxis = {"title": "Seconds (logarithmic)", "type": "log", "dtick": "D2", "tickformat": "~g"}
    decades = {"type": "log", "dtick": 1, "tickformat": ".0e"}
    yaxis = {"title": "F's excess over its lowest (logarithmic)", **decades}
    return style.figure(traces, simulated=simulated, xaxis=xaxis, yaxis=yaxis)
