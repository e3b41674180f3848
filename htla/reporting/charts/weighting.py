"""Charts of term weighting functions and their accuracy."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from htla.analysis.intervals import Interval
from htla.reporting.charts import style
from htla.reporting.charts.axis import accuracy_layout, log_axis
from htla.reporting.charts.style import BLUE, LAYOUT, NEUTRAL, ORANGE, ZERO_LINE, style_of
from htla.weighting.classifiers import CLASSIFIERS
from htla.wording import plural


def function_chart(curves: pd.DataFrame, *, simulated: bool) -> go.Figure:
    """Each weighting function against a term's count. Only shapes matter, so scales differ."""
    titles = list(curves["function"].unique())
    figure = make_subplots(
        1, len(titles), subplot_titles=titles, x_title="Times in one of the class's texts"
    )
    line_styles = dict(zip(curves["elsewhere"].unique(), (BLUE, ORANGE, NEUTRAL), strict=False))
    for (title, elsewhere), curve in curves.groupby(["function", "elsewhere"], sort=False):
        name = f"Also in {plural(elsewhere, 'other text')}" if elsewhere else "In no other class"
        line = go.Scatter(
            x=curve["occurrences"].tolist(),
            y=curve["weight"].tolist(),
            name=name,
            legendgroup=name,
            showlegend=title == titles[0],
            line=line_styles[elsewhere].line(),
            marker={"symbol": line_styles[elsewhere].symbol, "size": 8},
        )
        figure.add_trace(line, 1, titles.index(title) + 1)
    for caveat in style.spec([], simulated=simulated, caveat_at="bottom")["layout"]["annotations"]:
        figure.add_annotation(caveat)
    figure.update_yaxes(ZERO_LINE)
    legend, margin = LAYOUT["legend"] | {"y": 1.12}, LAYOUT["margin"] | {"b": 64}
    return figure.update_layout(legend=legend, margin=margin, yaxis_title="The word's weight")


def gain_chart(gains: Mapping[str, Interval], *, simulated: bool) -> go.Figure:
    """Each method's `paired_gains` over the best baseline, with their 95% intervals."""
    traces = [
        go.Scatter(
            x=[100 * gain],
            y=[CLASSIFIERS[name].title],
            name=CLASSIFIERS[name].title,
            marker={"color": style_of(name).colour(), "symbol": style_of(name).symbol, "size": 12},
            error_x={"array": [100 * (high - gain)], "arrayminus": [100 * (gain - low)]},
            hovertemplate="%{x:+.1f} points<extra></extra>",
            showlegend=False,
        )
        for name, (gain, low, high, *_) in gains.items()
    ]
    xaxis = {"title": "Points of accuracy over the best baseline", **ZERO_LINE}
    layout = {"xaxis": xaxis, "yaxis": {"autorange": "reversed"}}
    return style.figure(traces, simulated=simulated, caveat_at="above", **layout)


def sensitivity_chart(means: pd.DataFrame, field: str, title: str, *, simulated: bool) -> go.Figure:
    """Each method's mean accuracy against one setting."""
    positions, xaxis = log_axis(set(means[field]), title)
    traces = [
        style.mean_line(curve[field].map(positions), curve, style_of(name), CLASSIFIERS[name].title)
        for name, curve in means.groupby("method", sort=False)
    ]
    layout = accuracy_layout(means, title="Test documents labelled correctly")
    return style.figure(traces, simulated=simulated, xaxis=xaxis, **layout)
