"""Charts for those who hold the budget."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import BASELINE, STRATEGIES
from htla.analysis.costs import CostQuery
from htla.analysis.savings import Saving
from htla.reporting.charts.style import (
    BLUE,
    LAYOUT,
    NEUTRAL,
    ORANGE,
    STYLES,
    accuracy_axis,
    band,
    caveat_annotations,
    escape_label,
    mean_line,
    reference_line,
)


def cost_chart(curves: pd.DataFrame, ask: CostQuery, *, simulated: bool) -> go.Figure:
    """`curves` come from `spending.cost_curves`. Each line ends where its run did."""
    bands, lines = [], []
    for name, own in curves.groupby("strategy", sort=False):
        drawn = own["cost"], own, STYLES[name], STRATEGIES[name].title
        bands.append(band(*drawn))
        lines.append(mean_line(*drawn, whiskers=len(own) == 1))
    heights = list(curves["accuracy"])
    if ask.target is not None:
        heights.append(ask.target)
        goal = reference_line("Target", ask.target, "end")
        goal["label"]["yanchor"] = "top"  # The curves end above it.
    else:
        upright = {
            "xref": "x",
            "x0": ask.budget,
            "x1": ask.budget,
            "yref": "paper",
            "y0": 0,
            "y1": 1,
        }
        label = {"text": "Budget", "textposition": "start", "textangle": 0, "xanchor": "left"}
        goal = reference_line("", 0) | upright | {"label": label | {"yanchor": "bottom"}}
    layout = {
        "xaxis": {
            "title": "Cost of the translations",
            "tickprefix": ask.currency,
            "rangemode": "tozero",
        },
        "yaxis": accuracy_axis(heights),
        "shapes": [goal],
        "annotations": caveat_annotations(simulated=simulated),
    }
    return go.Figure(bands + lines, LAYOUT | layout)


def saving_chart(name: str, saved: Saving, *, simulated: bool) -> go.Figure:
    """The translations that a strategy used, and those that random needs to match it."""
    ratio, low, high = (min(each, saved.explored) for each in saved[:3])
    needs = [saved.pairs, ratio * saved.pairs]
    bound = "at least " if ratio < saved.ratio else "at most " * saved.at_most
    bars = go.Bar(
        y=[
            f"{STRATEGIES[name].title}<br><b>{needs[0]:,.0f}</b>",
            f"{STRATEGIES[BASELINE].title}<br><b>{bound}{needs[1]:,.0f}</b>",
        ],
        x=needs,
        orientation="h",
        marker_color=[STYLES[each].colour() for each in (name, BASELINE)],
        error_x={
            "array": [None, (high - ratio) * saved.pairs],
            "arrayminus": [None, (ratio - low) * saved.pairs],
            "color": ORANGE.colour(),
            "thickness": 4,
            "width": 0,
        },
        hoverinfo="skip",
    )
    layout = {
        "xaxis": {"title": "Translations needed"},
        "yaxis": {"autorange": "reversed"},
        "annotations": caveat_annotations(simulated=simulated),
    }
    return go.Figure([bars], LAYOUT | layout)


def seeds_chart(name: str, gains: pd.Series, *, simulated: bool) -> go.Figure:
    bars = go.Bar(
        x=[str(seed) for seed in gains.index],
        y=(100 * gains).tolist(),
        marker_color=[STYLES[name if gain > 0 else BASELINE].colour() for gain in gains],
        hovertemplate="Seed %{x}: %{y:+.1f}<extra></extra>",
    )
    layout = {
        "xaxis": {"title": "Repeat of the experiment (seed)", "type": "category"},
        "yaxis": {"title": "Points above Random"},
        "annotations": caveat_annotations(simulated=simulated),
    }
    return go.Figure([bars], LAYOUT | layout)


def problem_chart(
    sizes: Mapping[str, int], bought: int, languages: tuple[str, str], *, simulated: bool
) -> go.Figure:
    """What there is, to scale."""
    source, target = map(escape_label, languages)
    parts = {
        f"{source}, labelled": (sizes["labelled"], NEUTRAL.colour()),
        f"{source}, to choose from": (sizes["pool"], NEUTRAL.colour(0.5)),
        "Translations bought": (bought, BLUE.colour()),
        f"{target}, unlabelled": (sizes["target"], ORANGE.colour()),
    }
    counts, colours = zip(*parts.values(), strict=True)
    bars = go.Bar(
        y=[f"{name}<br><b>{count:,}</b>" for name, count in zip(parts, counts, strict=True)],
        x=counts,
        orientation="h",
        marker_color=colours,
        hoverinfo="skip",
    )
    layout = {
        "xaxis": {"title": "Documents"},
        "yaxis": {"autorange": "reversed"},
        "annotations": caveat_annotations(simulated=simulated),
    }
    return go.Figure([bars], LAYOUT | layout)
