"""The methods' accuracy against the number of random pairs."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from htla.charts.lines import accuracy_axis, logarithmic, mean_line
from htla.charts.style import LAYOUT, LOOKS, marks
from htla.methods import EVERY_METHOD

DODGE = 0.008  # As a share of the axis, so that the methods' intervals do not hide each other.


def method_chart(
    means: pd.DataFrame, planned: Sequence[int] = (), *, hindsight: bool, simulated: bool
) -> go.Figure:
    """`means` come from `rankings.method_means`. `planned` pairs hold the axis still."""
    counts = means["pairs"].astype(float).round()
    places, axis = logarithmic(sorted({*counts, *planned}), "Translated pairs, drawn at random")
    step, traces = DODGE * (axis["range"][1] - axis["range"][0]), []
    groups = means.groupby("method", sort=False)
    for order, (name, own) in enumerate(groups):
        x = counts[own.index].map(places) + step * (order - (len(groups) - 1) / 2)
        line = mean_line(x, own, LOOKS[name], EVERY_METHOD[name].title, whiskers=True)
        hover = "%{customdata:,} pairs: %{y:.1%} (%{text})"
        traces.append(line.update(customdata=counts[own.index].tolist(), hovertemplate=hover))
    layout = {
        "xaxis": axis,
        "yaxis": accuracy_axis(means["accuracy"]),
        "annotations": marks(simulated=simulated, hindsight=hindsight),
    }
    return go.Figure(traces, LAYOUT | layout)
