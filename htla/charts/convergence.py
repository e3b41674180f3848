"""Each solver's objective against the clock."""

import pandas as pd
import plotly.graph_objects as go

from htla.charts.style import LAYOUT, LOOKS, marks
from htla.studies.race import SOLVERS

FLOOR = 1e-8  # A logarithmic axis has no place for the lowest value itself.


def convergence_chart(records: pd.DataFrame, *, simulated: bool) -> go.Figure:
    lowest = records["objective"].min()
    traces = [
        go.Scatter(
            x=own["seconds"].tolist(),
            y=(own["objective"] / lowest - 1).clip(lower=FLOOR).tolist(),
            name=SOLVERS[name],
            mode="lines",
            line={"color": LOOKS[name].colour(), "dash": LOOKS[name].dash, "width": 3},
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
        "annotations": marks(simulated=simulated),
    }
    return go.Figure(traces, LAYOUT | layout)
