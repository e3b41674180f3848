"""Charts of what translations cost and save, for the budget and the slides."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import BASELINE, STRATEGIES
from htla.analysis.costs import CostQuery
from htla.analysis.savings import Saving
from htla.reporting.charts import style
from htla.reporting.charts.axis import accuracy_layout
from htla.reporting.charts.style import BLUE, NEUTRAL, ORANGE, REFERENCE_STROKE, STYLES


def cost_chart(curves: pd.DataFrame, query: CostQuery, *, simulated: bool) -> go.Figure:
    """The `cost_curves`, with the target or the budget. Each line ends where its run did."""
    layout = accuracy_layout(curves, {} if query.target is None else {"Target": query.target})
    if query.target is None:
        anchor = {"xanchor": "left", "yanchor": "bottom"}
        label = {"text": "Budget", "textposition": "start", "textangle": 0, **anchor}
        line = style.vertical_line(query.budget or 0, xref="x", line=REFERENCE_STROKE, label=label)
        layout["shapes"].append(line)
    currency = style.escape_label(query.currency)
    return style.figure(
        style.strategy_traces(curves, "cost"),
        simulated=simulated,
        xaxis={"title": "Cost of the translations", "tickprefix": currency, "rangemode": "tozero"},
        **layout,
    )


def saving_chart(strategy: str, saving: Saving, *, simulated: bool) -> go.Figure:
    """The translations that a strategy used, and those that random needs to match it."""
    ratio, low, high = (min(multiple, saving.explored) for multiple in saving[:3])
    bound = "at least " if ratio < saving.ratio else "at most " * saving.at_most
    bars = [
        (STRATEGIES[strategy].title, "", saving.pairs, STYLES[strategy].colour()),
        (STRATEGIES[BASELINE].title, bound, ratio * saving.pairs, STYLES[BASELINE].colour()),
    ]
    whiskers = {
        "array": [None, (high - ratio) * saving.pairs],
        "arrayminus": [None, (ratio - low) * saving.pairs],
        "color": ORANGE.colour(),
        "thickness": 4,
        "width": 0,
    }
    return _count_chart(bars, "Translations needed", simulated, error_x=whiskers)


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
    return _count_chart(bars, "Documents", simulated)


def _count_chart(
    bars: Sequence[tuple[str, str, float, str]], title: str, simulated: bool, **properties: Any
) -> go.Figure:
    """Horizontal bars, each given as a name, a prefix such as "at least ", a count and a colour."""
    labels = [f"{name}<br><b>{prefix}{count:,.0f}</b>" for name, prefix, count, _ in bars]
    *_, counts, colours = zip(*bars, strict=True)
    trace = go.Bar(
        x=counts, y=labels, orientation="h", marker_color=colours, hoverinfo="skip", **properties
    )
    xaxis, yaxis = {"title": title}, {"autorange": "reversed"}
    return style.figure([trace], simulated=simulated, xaxis=xaxis, yaxis=yaxis)


def seeds_chart(strategy: str, gains: pd.Series, *, simulated: bool) -> go.Figure:
    """A strategy's gain over random on each seed."""
    bars = go.Bar(
        x=[str(seed) for seed in gains.index],
        y=(100 * gains).tolist(),
        marker_color=[STYLES[strategy if gain > 0 else BASELINE].colour() for gain in gains],
        hovertemplate="Seed %{x}: %{y:+.1f}<extra></extra>",
    )
    xaxis = {"title": "Repeat of the experiment (seed)", "type": "category"}
    yaxis = {"title": "Points above Random"}
    return style.figure([bars], simulated=simulated, xaxis=xaxis, yaxis=yaxis)
