"""Charts of what translations cost and save, for the budget and the slides."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import BASELINE, buys_words, title_of
from htla.analysis.across_tasks import AcrossTasks
from htla.analysis.alternatives import Approaches, Costing
from htla.analysis.costs import CostQuery, cost_curves
from htla.analysis.intervals import BootstrapInterval, estimate
from htla.analysis.savings import Saving
from htla.numerics import Floats
from htla.reporting import alternatives_text
from htla.reporting.charts import style
from htla.reporting.charts.axis import SHORT_TITLE, accuracy_layout, cost_axis
from htla.reporting.charts.style import NEUTRAL, ORANGE, REFERENCE_STROKE, TARGET_LANGUAGE, style_of
from htla.reporting.summaries import format_points, with_bound
from htla.wording import plural

_UNLISTED = {"showlegend": False, "hoverinfo": "skip"}


def cost_chart(records: pd.DataFrame, costing: Costing, **caveats: Any) -> go.Figure:
    """Accuracy against cost, with the target or the budget and a ring on each answer.

    Random, which a saving runs much further, is cut off soon after the last answer.
    """
    query, estimates, _ = costing
    curves = cost_curves(records, query)
    answers = pd.DataFrame(
        [(each.strategy, each.cost.value, each.accuracy.mean, each.bound) for each in estimates],
        columns=["strategy", "cost", "accuracy", "bound"],
    )
    others = curves[curves["strategy"] != BASELINE]
    if not others.empty:
        curves = curves[curves["cost"] <= 1.25 * max(*others["cost"], *answers["cost"])]
    answers = answers[~answers["bound"].isin(["short", "beyond"])]
    xaxis: dict[str, Any] = {"title": "Cost of the translations", "rangemode": "tozero"}
    if buys_words(set(curves["strategy"])):
        curves, answers = (each[each["cost"] > 0] for each in (curves, answers))
        xaxis = cost_axis(pd.Series([*curves["cost"], query.budget or 0]), xaxis["title"])
    target = {} if query.target is None else {"Target": query.target}
    layout = accuracy_layout(curves, target, SHORT_TITLE)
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
    return style.figure(traces, xaxis=xaxis, **caveats, **layout)


class _Bar(NamedTuple):
    name: str
    amount: str
    length: BootstrapInterval
    colour: str


def approaches_chart(approaches: Approaches, query: CostQuery, **caveats: Any) -> go.Figure:
    """Each approach's cost, or the least that it can be."""
    colours = style_of(approaches.pairs.name), NEUTRAL, TARGET_LANGUAGE
    bars = [
        _Bar(
            alternatives_text.name(each, approaches.volume),
            f"<b>{style.escape_label(alternatives_text.cost(each, query))}</b>, "
            f"accuracy {alternatives_text.accuracy(each)}",
            BootstrapInterval(each.least[0], *each.interval),
            line_style.colour(),
        )
        for each, line_style in zip(approaches.all, colours, strict=True)
    ]
    title = style.escape_label(f"Cost at {alternatives_text.prices(query)}")
    xaxis = {"title": title, "tickprefix": style.escape_label(query.currency)}
    return _bar_chart(bars, xaxis, caveats)


def saving_chart(
    strategy: str, saving: Saving, across: AcrossTasks | None, **caveats: Any
) -> go.Figure:
    """What random needs to match a strategy, as a multiple: on this task, and across tasks."""
    here = saving.capped
    multiple = with_bound(saving, f"{here.value:.1f}×")
    needed = f"<b>{multiple}</b>, or {plural(here.value * saving.spent, saving.unit)}"
    spent, one = f"<b>{plural(saving.spent, saving.unit)}</b>", BootstrapInterval(1, 1, 1)
    bars = [
        _Bar(title_of(strategy), spent, one, style_of(strategy).colour()),
        _Bar("Random, on this task", needed, here, NEUTRAL.colour()),
    ]
    if across:
        mean, low, high, tasks = across.saving
        name, length = f"Random, across {tasks} real tasks", BootstrapInterval(mean, low, high)
        bars.append(_Bar(name, f"<b>{mean:.1f}×</b>", length, NEUTRAL.colour(0.45)))
    xaxis = {"title": f"{saving.unit.capitalize()}s for the same accuracy", "ticksuffix": "×"}
    return _bar_chart(bars, xaxis, caveats)


def _bar_chart(
    bars: Sequence[_Bar], xaxis: dict[str, Any], caveats: Mapping[str, Any]
) -> go.Figure:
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
    layout = {"xaxis": xaxis | {"rangemode": "tozero"}, "yaxis": yaxis, **caveats}
    return style.figure([trace], caveat_at="above", annotations=names, **layout)


def _whiskers(values: Floats, lows: Floats, highs: Floats) -> dict[str, Any]:
    lengths = {"array": (highs - values).tolist(), "arrayminus": (values - lows).tolist()}
    return lengths | {"color": ORANGE.colour(), "thickness": 4, "width": 0}


def seeds_chart(strategy: str, gains: pd.Series, **caveats: Any) -> go.Figure:
    """A strategy's gain over random on each seed, and their mean with its interval."""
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
    layout = {"xaxis": xaxis, "yaxis": {"title": "Points above Random"}, **caveats}
    return style.figure([repeats, overall], caveat_at="above", showlegend=False, **layout)
