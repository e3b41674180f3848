"""Weighting functions, and their accuracy."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from htla.io.records import counted
from htla.reporting.charts.style import (
    BLUE,
    LAYOUT,
    NEUTRAL,
    ORANGE,
    STYLES,
    accuracy_axis,
    caveat_annotations,
    log_axis,
    mean_line,
)
from htla.term_weighting.classifiers import CLASSIFIERS


def function_chart(curves: pd.DataFrame, *, simulated: bool) -> go.Figure:
    """`curves` come from `exhibits.curves`. Only shapes matter, so each has its own axis."""
    titles = list(curves["function"].unique())
    figure = make_subplots(
        1, len(titles), subplot_titles=titles, x_title="Times in one of the class's texts"
    )
    looks = dict(zip(curves["elsewhere"].unique(), (BLUE, ORANGE, NEUTRAL), strict=False))
    for (title, elsewhere), own in curves.groupby(["function", "elsewhere"], sort=False):
        look = looks[elsewhere]
        name = f"Also in {counted(elsewhere, 'other text')}" if elsewhere else "In no other class"
        line = go.Scatter(
            x=own["occurrences"].tolist(),
            y=own["weight"].tolist(),
            name=name,
            legendgroup=name,
            showlegend=title == titles[0],
            line={"color": look.colour(), "dash": look.dash, "width": 3},
            marker={"symbol": look.symbol, "size": 8},
        )
        figure.add_trace(line, 1, titles.index(title) + 1)
    legend = LAYOUT["legend"] | {"y": 1.12}
    figure.update_layout(
        legend=legend, margin=LAYOUT["margin"] | {"b": 64}, yaxis_title="The word's weight"
    )
    for mark in caveat_annotations(simulated=simulated):
        figure.add_annotation(mark | {"y": 0})
    return figure


def lead_chart(leads: pd.DataFrame, *, simulated: bool) -> go.Figure:
    traces = [
        go.Scatter(
            x=[100 * lead],
            y=[CLASSIFIERS[name].title],
            name=CLASSIFIERS[name].title,
            marker={"color": STYLES[name].colour(), "symbol": STYLES[name].symbol, "size": 12},
            error_x={"array": [100 * (high - lead)], "color": STYLES[name].colour()},
            hovertemplate="%{x:+.1f} points<extra></extra>",
            showlegend=False,
        )
        for name, lead, _, high, _ in leads.itertuples(index=False)
    ]
    layout = {
        "xaxis": {"title": "Points of accuracy over the best baseline", "zerolinewidth": 2},
        "yaxis": {"autorange": "reversed"},
        "annotations": caveat_annotations(simulated=simulated),
    }
    return go.Figure(traces, LAYOUT | layout)


def sensitivity_chart(means: pd.DataFrame, field: str, title: str, *, simulated: bool) -> go.Figure:
    places, axis = log_axis(sorted(set(means[field])), title)
    traces = [
        mean_line(own[field].map(places), own, STYLES[name], CLASSIFIERS[name].title, whiskers=True)
        for name, own in means.groupby("method", sort=False)
    ]
    layout = {
        "xaxis": axis,
        "yaxis": accuracy_axis(means["accuracy"]) | {"title": "Test documents labelled correctly"},
        "annotations": caveat_annotations(simulated=simulated),
    }
    return go.Figure(traces, LAYOUT | layout)
