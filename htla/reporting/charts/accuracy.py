"""Accuracy against what was bought or reviewed, and the solvers' convergence."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import BASELINE, title_of
from htla.analysis.curves import Curves
from htla.analysis.means import method_means, metric_of
from htla.experiments.solvers import SOLVERS
from htla.models.methods import METHODS
from htla.numerics import Floats
from htla.reporting.charts import style
from htla.reporting.charts.axis import (
    AXIS_TITLES,
    SHORT_TITLES,
    accuracy_layout,
    cost_axis,
    log_axis,
)
from htla.reporting.charts.style import BLUE, GREEN, NEUTRAL, Trace, style_of

DODGE = 0.008  # The methods' offset as a share of the axis, so that their intervals all show.
MIN_EXCESS = 1e-8  # The lowest objective has an excess of 0, which a log axis cannot show.


def accuracy_spec(
    curves: Curves,
    *,
    budget: int = 0,
    before: Curves | None = None,
    before_name: str = "",
    room_for: Sequence[Curves] = (),
    by_cost: bool = False,
) -> style.Spec:
    """The strategies' means up to `budget` pairs, and faintly those of the setting `before`.

    They stand against the cost in words if that is asked for, or if any strategy buys words, and
    against money if any buys labels.
    """
    x, budget = curves.axis(by_cost), budget or max([1, *curves.records["pairs"]])
    traces, drawn = [], [curves.means, *(each.means for each in room_for)]
    if before:
        drawn.append(means := before.means[before.means["pairs"] <= budget])
        for index, (strategy, curve) in enumerate(means.groupby("strategy", sort=False)):
            traces.append(_previous_line(strategy, curve, x, before_name, in_legend=index == 0))
    shown = pd.concat(drawn)
    return style.spec(
        traces + style.strategy_traces(curves.means, x),
        curves.extended,
        **(_pairs_layout(budget) if x == "pairs" else _cost_layout(shown[x], curves.symbol)),
        **accuracy_layout(shown, curves.references, AXIS_TITLES[curves.metric]),
    )


def _pairs_layout(budget: int) -> dict[str, Any]:
    xaxis = {"range": [0, budget * 1.04], "zeroline": False}
    return {"hovermode": "x unified", "xaxis": xaxis | {"title": {"text": "Translations bought"}}}


def _cost_layout(costs: pd.Series, symbol: str) -> dict[str, Any]:
    xaxis = cost_axis(costs, "Cost in words") | {"hoverformat": ",.0f"}
    if costs.name == "money":
        xaxis = cost_axis(costs, "Money spent") | {"hoverformat": ",.2f", "tickprefix": symbol}
    return {"hovermode": "x", "xaxis": xaxis}


def _previous_line(strategy: str, curve: pd.DataFrame, x: str, name: str, in_legend: bool) -> Trace:
    return style.scatter(
        curve[x],
        curve["accuracy"],
        mode="lines" if len(curve) > 1 else "markers",
        name=name,
        line=style_of(strategy).line(width=1.5, opacity=0.5),
        marker={"symbol": style_of(strategy).symbol.removesuffix("-open") + "-open", "size": 8},
        hovertemplate=f"{title_of(strategy)}, before: %{{y:.1%}}<extra></extra>",
        showlegend=in_legend,
        legendgroup="before",
        legendrank=2_000,
    )


def manual_chart(
    curves: pd.DataFrame, own: pd.DataFrame, draws: pd.DataFrame, budget: int
) -> go.Figure:
    """The strategies' `Curves.means`, a user's own, and random `draws` of as many pairs."""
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


def method_chart(records: pd.DataFrame, planned: Sequence[int] = ()) -> go.Figure:
    """Each method's means by number of pairs. The `planned` numbers hold the axis still."""
    means = method_means(records)
    pairs = means["pairs"].astype(float).round()
    positions, xaxis = log_axis({*pairs, *planned}, "Random translated pairs")
    offset, traces = DODGE * (xaxis["range"][1] - xaxis["range"][0]), []
    groups = means.groupby("method", sort=False)
    for index, (name, curve) in enumerate(groups):
        x = pairs[curve.index].map(positions) + offset * (index - (len(groups) - 1) / 2)
        line = style.mean_line(x, curve, style_of(name), METHODS[name].title)
        hover = "%{customdata:,} pairs: %{y:.1%} (%{text})"
        traces.append(line | {"customdata": pairs[curve.index].tolist(), "hovertemplate": hover})
    layout = accuracy_layout(means, title=AXIS_TITLES[metric_of(records)])
    return style.figure(traces, records, xaxis=xaxis, **layout)


def review_chart(shares: Floats, accuracies: Sequence[float]) -> go.Figure:
    """Accuracy against the share of a project's labels that a person reviews."""
    ordered = style.scatter(shares, accuracies, "lines", line=BLUE.line())
    ordered.update(name="The riskiest first", hovertemplate="%{x:.0%} reviewed: %{y:.1%}")
    random = style.scatter([0, 1], [accuracies[0], 1], "lines", line=NEUTRAL.line())
    random.update(name="At random", hoverinfo="skip")
    xaxis = {"title": "Share of documents reviewed", "tickformat": ".0%"}
    yaxis = {"title": SHORT_TITLES["accuracy"], "tickformat": ".1~%"}
    return style.figure([ordered, random], xaxis=xaxis, yaxis=yaxis)


def convergence_chart(records: pd.DataFrame) -> go.Figure:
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
    return style.figure(traces, records, xaxis=xaxis, yaxis=yaxis)
