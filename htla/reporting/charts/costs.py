"""Charts of what translations cost and save, for the budget and the slides."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import BASELINE, title_of
from htla.analysis.across_tasks import across_tasks
from htla.analysis.alternatives import Approaches
from htla.analysis.costs import Costs
from htla.analysis.curves import Curves, Saving
from htla.analysis.intervals import estimate, format_points
from htla.numerics import Floats
from htla.reporting import cost_text
from htla.reporting.charts import style
from htla.reporting.charts.axis import SHORT_TITLES, accuracy_layout, cost_axis
from htla.reporting.charts.style import NEUTRAL, ORANGE, PINK, REFERENCE_STROKE, ZERO_LINE, style_of
from htla.wording import plural

_UNLISTED = {"showlegend": False, "hoverinfo": "skip"}


def cost_chart(costs: Costs) -> go.Figure:
    """Accuracy against cost, with the target or the budget and a ring on each answer.

    Random, which a saving runs much further, is cut off soon after the last answer.
    """
    query, curves = costs.query, costs.means()
    answers = pd.DataFrame(
        [(name, a.cost.value, a.accuracy.value, a.limit) for name, a in costs.answers.items()],
        columns=["strategy", "cost", "accuracy", "limit"],
    )
    others = curves[curves["strategy"] != BASELINE]
    if not others.empty:
        curves = curves[curves["cost"] <= 1.25 * max(*others["cost"], *answers["cost"])]
    answers = answers[~answers["limit"].isin(["short", "beyond"])]
    xaxis: dict[str, Any] = {"title": "Cost of the translations", "rangemode": "tozero"}
    if costs.curves.by_cost:
        curves, answers = (each[each["cost"] > 0] for each in (curves, answers))
        xaxis = cost_axis(pd.Series([*curves["cost"], query.budget or 0]), xaxis["title"])
    target = {} if query.target is None else {"Target": query.target}
    layout = accuracy_layout(curves, target, SHORT_TITLES[costs.curves.metric])
    for line in layout["shapes"]:
        line["label"] |= {"textposition": "start", "yanchor": "bottom"}
    if query.target is None:
        anchor = {"xanchor": "left", "yanchor": "bottom"}
        label = {"text": "Budget", "textposition": "start", "textangle": 0, **anchor}
        line = style.vertical_line(query.budget or 0, xref="x", line=REFERENCE_STROKE, label=label)
        layout["shapes"].append(line)
    colours = [style_of(name).colour() for name in answers["strategy"]]
    ring = {"symbol": "circle-open", "size": 28, "color": colours, "line_width": 3}
    rings = style.scatter(answers["cost"], answers["accuracy"], "markers", marker=ring)
    traces = [*style.strategy_traces(curves, "cost"), rings | _UNLISTED]
    xaxis["tickprefix"] = style.escape_label(query.currency)
    return style.figure(traces, costs.curves.extended, xaxis=xaxis, **layout)


class _Bar(NamedTuple):
    name: str
    amount: str
    length: Sequence[float]  # With the ends of its interval.
    colour: str


def approaches_chart(approaches: Approaches) -> go.Figure:
    """Each approach's cost, or the least that it can be."""
    query, colours = approaches.costs.query, (style_of(approaches.pairs.name), NEUTRAL, PINK)
    bars = [
        _Bar(
            cost_text.name_of(each, approaches.volume),
            f"<b>{style.escape_label(cost_text.cost_of(each))}</b>, "
            f"{approaches.costs.curves.metric_noun} {cost_text.accuracy_of(each)}",
            each.cost[:3],
            line_style.colour(),
        )
        for each, line_style in zip(approaches.all, colours, strict=True)
    ]
    title = style.escape_label(f"Cost at {cost_text.prices(query)}")
    xaxis = {"title": title, "tickprefix": style.escape_label(query.currency)}
    return _bar_chart(bars, xaxis, approaches.costs.curves)


def saving_chart(curves: Curves, saving: Saving) -> go.Figure:
    """What random needs to match a strategy, as a multiple: on this task, and across tasks."""
    name, multiple, _, spent, noun = saving
    needed = f"<b>{multiple}</b>, or {plural(multiple.capped[0] * spent, noun)}"
    bars = [
        _Bar(title_of(name), f"<b>{plural(spent, noun)}</b>", (1, 1, 1), style_of(name).colour()),
        _Bar("Random, on this task", needed, multiple.capped, NEUTRAL.colour()),
    ]
    if across := across_tasks(curves.records, name, noun):
        title = f"Random, across {across.saving.seeds} real tasks"
        bars.append(_Bar(title, f"<b>{across.saving}</b>", across.saving[:3], NEUTRAL.colour(0.45)))
    xaxis = {"title": f"{noun.capitalize()}s for the same {curves.metric_noun}", "ticksuffix": "×"}
    return _bar_chart(bars, xaxis, curves)


def _bar_chart(bars: Sequence[_Bar], xaxis: dict[str, Any], curves: Curves) -> go.Figure:
    """Horizontal bars with their intervals. A name stands above its bar, so a phone has room."""
    values, lows, highs = np.array([bar.length for bar in bars]).T
    highs[np.isinf(highs)] = np.nan
    trace = go.Bar(
        x=values.tolist(),
        y=list(range(len(bars))),
        width=0.3,
        orientation="h",
        marker_color=[bar.colour for bar in bars],
        hoverinfo="skip",
        error_x=_whiskers(values, lows, highs),
    )
    place = {"xref": "paper", "x": 0, "yanchor": "bottom", "align": "left", "showarrow": False}
    names = [
        {"text": f"{bar.name}<br>{bar.amount}", "y": row - 0.13, **place}
        for row, bar in enumerate(bars)
    ]
    yaxis = {"range": [len(bars) - 0.75, -0.75], "visible": False}
    layout = {"xaxis": xaxis | {"rangemode": "tozero"}, "yaxis": yaxis}
    return style.figure([trace], curves.extended, caveat_at="above", annotations=names, **layout)


def _whiskers(values: Floats, lows: Floats, highs: Floats) -> dict[str, Any]:
    lengths = {"array": (highs - values).tolist(), "arrayminus": (values - lows).tolist()}
    return lengths | {"color": ORANGE.colour(), "thickness": 4, "width": 0}


def seeds_chart(curves: Curves, strategy: str) -> go.Figure:
    """A strategy's last gain over random on each seed, and their mean with its interval."""
    gains = curves.gains(strategy)[curves.last_round].dropna()
    mean, low, high = 100 * np.array(estimate(gains)[:3])[:, None]
    repeats = go.Bar(
        x=[str(number) for number in range(1, len(gains) + 1)],
        y=(100 * gains).tolist(),
        marker_color=[style_of(strategy if gain > 0 else BASELINE).colour(0.6) for gain in gains],
        text=list(map(format_points, gains)),  # A tie has no bar.
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    overall = go.Bar(
        x=["Mean"],
        y=mean.tolist(),
        marker_color=style_of(strategy if mean > 0 else BASELINE).colour(),
        error_y=_whiskers(mean, low, high),
        hovertemplate="Mean: %{y:+.1f}<extra></extra>",
    )
    xaxis = {"title": "Repeat of the experiment", "type": "category", "tickangle": 0}
    layout = {
        "xaxis": xaxis,
        "yaxis": {"title": "Points above Random", **ZERO_LINE},
        "showlegend": False,
    }
    return style.figure([repeats, overall], curves.extended, caveat_at="above", **layout)
