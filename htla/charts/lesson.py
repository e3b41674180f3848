"""A lesson's result, as far as it has been revealed."""

import pandas as pd
import plotly.graph_objects as go

from htla.charts.lines import mean_line, reference_line
from htla.charts.style import BLUE, LAYOUT, NEUTRAL, ORANGE, marks
from htla.studies.rankings import means
from htla.teaching.lesson import GUESSING, Lesson


def lesson_chart(lesson: Lesson, records: pd.DataFrame) -> go.Figure:
    """The steps are evenly spaced, and the axes hold still as they are revealed."""
    lines = list(dict.fromkeys(arm.line for arm in lesson.arms))
    palette = {1: [BLUE], 2: [NEUTRAL, BLUE], 3: [NEUTRAL, ORANGE, BLUE]}[len(lines)]
    looks = dict(zip(lines, palette, strict=True))
    placed, traces = records.assign(place=records["x"].map(lesson.steps.index)), []
    if lesson.every_seed:
        for (line, seed), own in placed.groupby(["line", "seed"]):
            traces.append(
                go.Scatter(
                    x=own["place"].tolist(),
                    y=own["accuracy"].tolist(),
                    mode="lines+markers",
                    line={"color": looks[line].colour(0.3), "dash": looks[line].dash, "width": 1},
                    hovertemplate=f"{line}, seed {seed}: %{{y:.1%}}<extra></extra>",
                    showlegend=False,
                )
            )
    for line, own in means(placed, ["line", "place"]).groupby("line", sort=False):
        traces.append(mean_line(own["place"], own, looks[line], line, whiskers=True))
    layout = {
        "xaxis": {
            "title": lesson.x_title,
            "tickvals": list(range(len(lesson.steps))),
            "ticktext": [f"{x:g}" for x in lesson.steps],
            "range": [-0.3, len(lesson.steps) - 0.7],
            "zeroline": False,
        },
        "yaxis": {
            "title": "German texts labelled correctly",
            "tickformat": ".0%",
            "range": [0, 0.9],
        },
        "showlegend": len(lines) > 1,
        "shapes": [reference_line("Guessing", GUESSING, "middle")],
        "annotations": marks(simulated=True),
    }
    return go.Figure(traces, LAYOUT | layout)
