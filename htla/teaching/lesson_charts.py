"""A lesson's picture, from which its answer can be read without the sentence."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from htla.analysis.means import group_means
from htla.reporting.charts import style
from htla.reporting.charts.axis import accuracy_layout, linear_axis, log_axis
from htla.reporting.charts.style import BLUE, NEUTRAL, ORANGE, PINK, LineStyle, Trace
from htla.teaching.conclusions import reordered_seeds
from htla.teaching.lesson import CHANCE, Lesson

_PALETTES = {1: [BLUE], 2: [NEUTRAL, BLUE], 3: [NEUTRAL, ORANGE, BLUE]}
_PALETTES[4] = [*_PALETTES[3], PINK]
_SHADE = {"type": "rect", "layer": "below", "fillcolor": ORANGE.colour(0.15), "line_width": 0}


def lesson_chart(lesson: Lesson, records: pd.DataFrame, steps: int) -> go.Figure:
    """A lesson's accuracy at its first steps. The axes are those of all its records."""
    lines = list(dict.fromkeys(condition.line for condition in lesson.conditions))
    line_styles = dict(zip(lines, _PALETTES[len(lines)], strict=True))
    means = group_means(records, ["line", "x"])
    drawn = [means["accuracy"], means["low"], means["high"]]
    if lesson.every_seed:
        drawn.append(records["accuracy"])
    heights = pd.DataFrame({"accuracy": pd.concat(drawn), "low": None, "high": None, "seeds": 1})
    layout = accuracy_layout(heights, {"Guessing": CHANCE}, "German texts labelled correctly")
    if lesson.every_seed:
        x = lesson.steps[steps - 1]
        traces, xaxis, shades = _by_seed(
            records[records["x"] == x], means[means["x"] == x], line_styles
        )
        xaxis["title"] = f"Seed, with {x:g} pairs. Shaded: another order"
    else:
        traces, xaxis, shades = _by_x(
            lesson, means[means["x"].isin(lesson.steps[:steps])], line_styles
        )
    layout["shapes"] += shades
    low, high = layout["yaxis"]["range"]
    layout["yaxis"]["range"] = [low - 0.06 * (high - low), high]  # The notes go below the data.
    return style.figure(traces, simulated=True, xaxis=xaxis, showlegend=len(lines) > 1, **layout)


Parts = tuple[list[Trace], dict[str, Any], list[dict[str, Any]]]  # Traces, x axis and shapes.


def _by_x(lesson: Lesson, means: pd.DataFrame, line_styles: dict[str, LineStyle]) -> Parts:
    """The means against x, with a shade on the value that the question asks about."""
    positions, xaxis = {x: x for x in lesson.steps}, linear_axis(lesson.steps, lesson.x_title)
    if lesson.logarithmic:
        positions, xaxis = log_axis(lesson.steps, lesson.x_title)
    traces = [
        style.mean_line(curve["x"].map(positions), curve, line_styles[line], line)
        | {"customdata": curve["x"].tolist(), "hovertemplate": "%{customdata}: %{y:.1%} (%{text})"}
        for line, curve in means.groupby("line", sort=False)
    ]
    low, high = xaxis["range"]
    asked = [] if lesson.asked is None else [positions[lesson.asked]]
    return traces, xaxis, [_shade(x, 0.025 * (high - low)) for x in asked]


def _by_seed(
    records: pd.DataFrame, means: pd.DataFrame, line_styles: dict[str, LineStyle]
) -> Parts:
    """Each seed's accuracies and then their means, with a shade on each seed of another order."""
    scores = records.pivot(index="seed", columns="line", values="accuracy")
    end, traces = len(scores) + 1, []
    for place, (line, line_style) in enumerate(line_styles.items()):
        offset, mean = 0.2 * (place - 1), means[means["line"] == line]
        marker = {"symbol": line_style.symbol, "color": line_style.colour(), "size": 8}
        seeds = style.scatter(scores.index + offset, scores[line], "markers", marker=marker)
        traces.append(seeds | {"hovertemplate": "%{y:.1%}", "name": line, "showlegend": False})
        traces.append(style.mean_line(pd.Series([end + 2 * offset]), mean, line_style, line))
    ticks = {"tickvals": [*scores.index, end], "ticktext": [*map(str, scores.index + 1), "Mean"]}
    xaxis = {"range": [-0.6, end + 0.9], "zeroline": False, "tickangle": 0, **ticks}
    return traces, xaxis, [_shade(seed, 0.42) for seed in reordered_seeds(scores)]


def _shade(x: float, reach: float) -> dict[str, Any]:
    return style.vertical_line(x) | _SHADE | {"x0": x - reach, "x1": x + reach}
