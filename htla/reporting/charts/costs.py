"""Charts of what translations cost and save, for the budget and the slides."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import BASELINE, buys_words, title_of
from htla.analysis.costs import CostQuery
from htla.analysis.savings import Saving
from htla.reporting.charts import style
from htla.reporting.charts.axis import accuracy_layout
from htla.reporting.charts.style import BLUE, NEUTRAL, ORANGE, REFERENCE_STROKE, STYLES


def cost_chart(curves: pd.DataFrame, query: CostQuery, **caveats: Any) -> go.Figure:
    """The `cost_curves`, with the target or the budget. Each line ends where its run did."""
    xaxis: dict[str, Any] = {"title": "Cost of the translations", "rangemode": "tozero"}
    if buys_words(set(curves["strategy"])):
        curves = curves[curves["cost"] > 0]
        xaxis = style.cost_axis(pd.Series([*curves["cost"], query.budget or 0]), xaxis["title"])
    layout = accuracy_layout(curves, {} if query.target is None else {"Target": query.target})
    if query.target is None:
        anchor = {"xanchor": "left", "yanchor": "bottom"}
        label = {"text": "Budget", "textposition": "start", "textangle": 0, **anchor}
        line = style.vertical_line(query.budget or 0, xref="x", line=REFERENCE_STROKE, label=label)
        layout["shapes"].append(line)
    xaxis["tickprefix"] = style.escape_label(query.currency)
    return style.figure(style.strategy_traces(curves, "cost"), xaxis=xaxis, **caveats, **layout)


def saving_chart(strategy: str, saving: Saving, **caveats: Any) -> go.Figure:
    """The translations that a strategy used, and those that random needs to match it."""
    ratio, low, high = (min(multiple, saving.explored) for multiple in saving[:3])
    bound = "at least " if ratio < saving.ratio else "at most " * saving.at_most
    bars = [
        (title_of(strategy), "", saving.spent, STYLES[strategy].colour()),
        (title_of(BASELINE), bound, ratio * saving.spent, STYLES[BASELINE].colour()),
    ]
    whiskers = {
        "array": [None, (high - ratio) * saving.spent],
        "arrayminus": [None, (ratio - low) * saving.spent],
        "color": ORANGE.colour(),
        "thickness": 4,
        "width": 0,
    }
    return _count_chart(bars, f"{saving.unit.capitalize()}s needed", caveats, error_x=whiskers)


def problem_chart(
    sizes: Mapping[str, int], pairs: int, languages: tuple[str, str], *, simulated: bool
) -> go.Figure:
    """The sizes of a task's sets of documents, beside the number of translations."""
    source, target = map(style.escape_label, languages)
    bars = [
        (f"{source}, labelled", "", sizes["labelled"], NEUTRAL.colour()),
        (f"{source}, to choose from", "", sizes["pool"], NEUTRAL.colour(0.5)),
        ("Translations bought", "", pairs, BLUE.colour()),
        (f"{target}, unlabelled", "", sizes["target"], ORANGE.colour()),
    ]
    return _count_chart(bars, "Documents", {"simulated": simulated})


def _count_chart(
    bars: Sequence[tuple[str, str, float, str]],
    title: str,
    caveats: Mapping[str, Any],
    **properties: Any,
) -> go.Figure:
    """Horizontal bars, each given as a name, a prefix such as "at least ", a count and a colour."""
    labels = [f"{name}<br><b>{prefix}{count:,.0f}</b>" for name, prefix, count, _ in bars]
    *_, counts, colours = zip(*bars, strict=True)
    trace = go.Bar(
        x=counts, y=labels, orientation="h", marker_color=colours, hoverinfo="skip", **properties
    )
    xaxis, yaxis = {"title": title}, {"autorange": "reversed"}
    return style.figure([trace], xaxis=xaxis, yaxis=yaxis, **caveats)


def seeds_chart(strategy: str, gains: pd.Series, **caveats: Any) -> go.Figure:
    """A strategy's gain over random on each seed."""
    bars = go.Bar(
        x=[str(seed) for seed in gains.index],
        y=(100 * gains).tolist(),
        marker_color=[STYLES[strategy if gain > 0 else BASELINE].colour() for gain in gains],
        hovertemplate="Seed %{x}: %{y:+.1f}<extra></extra>",
    )
    xaxis = {"title": "Repeat of the experiment (seed)", "type": "category"}
    yaxis = {"title": "Points above Random"}
    return style.figure([bars], xaxis=xaxis, yaxis=yaxis, **caveats)
