"""Accuracy against money: of every route, and of a project so far."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.analysis.routes import DICTIONARY, LABELLING, START, TRANSLATING, Routes
from htla.reporting import route_text
from htla.reporting.charts import style
from htla.reporting.charts.axis import SHORT_TITLES
from htla.reporting.charts.style import (
    BLUE,
    CRIMSON,
    NEUTRAL,
    ORANGE,
    PURPLE,
    REFERENCE_STROKE,
    LineStyle,
    Trace,
    style_of,
)
from htla.wording import money, rough_money

MAX_TICKS = 9
_MARKS = {DICTIONARY: PURPLE, TRANSLATING: ORANGE}
_GOAL_STROKE = REFERENCE_STROKE | {"width": 2}
_UNLISTED = {"showlegend": False, "hoverinfo": "skip", "cliponaxis": False}


def routes_chart(routes: Routes) -> go.Figure:
    """Every route, the line of the budget or the target, and a ring on what to buy."""
    means = {name: routes.means(name) for name in routes.routes if name not in (START, LABELLING)}
    points, symbol = pd.concat(means.values()), routes.prices.symbol
    all_labels = routes.answers[LABELLING].cost if LABELLING in routes.answers else 0
    amounts = [*points["money"], routes.budget or 0, all_labels]
    place, xaxis = _money_axis(amounts, symbol)

    levels = [*points["accuracy"], *filter(None, [routes.target])]
    span = max(max(levels) - min(levels), 0.04)
    low, high = min(levels) - 0.08 * span, max(levels) + 0.36 * span

    def side(amount: float) -> str:
        """Where a label at this amount has room."""
        return "left" if place(amount) > xaxis["range"][1] / 2 else "right"

    bands, lines, spots = list[Trace](), list[Trace](), dict[str, float]()
    for name, frame in means.items():
        look, title = _MARKS.get(name) or style_of(name), route_text.heading(name)
        band, line = style.band_and_line(place(frame["money"]), frame, look, title)
        line["customdata"] = [rough_money(amount, symbol) for amount in frame["money"]]
        line["hovertemplate"] = "%{customdata}: %{y:.1%} (%{text})"
        if name in _MARKS:
            (amount, level), marker = frame.loc[0, ["money", "accuracy"]], look.marker(18)
            line |= {"mode": "markers", "marker": marker, "showlegend": False}
            is_under = 0 < (routes.target or 0) - level < 0.15 * span and name == DICTIONARY
            position = f"{'bottom' if is_under else 'top'} {side(amount)}"
            lines.append(_label(place(amount), level, title, position, look))
        bands.append(band)
        lines.append(line)
    if all_labels:  # It is 100%, which would flatten the curves, so it stands at the edge.
        spots[LABELLING] = top = high - 0.12 * span
        title, position = f"{route_text.heading(LABELLING)} (100%)", f"middle {side(all_labels)}"
        label = _label(place(all_labels), top, title, position, NEUTRAL)
        lines.append(label | {"marker": NEUTRAL.marker(14) | {"symbol": "arrow-up"}})
    for best in routes.ranked[:1]:
        ring = {"symbol": "circle-open", "size": 36, "color": CRIMSON.colour(), "line_width": 3}
        at = [place(best.cost)], [spots.get(best.name, best.accuracy.value)]
        lines.append(style.scatter(*at, "markers", marker=ring) | _UNLISTED)

    if routes.target is None:
        goal = _budget_line(place(routes.budget), route_text.goal(routes), side(routes.budget or 0))
    else:
        early = points[place(points["money"]) < 0.4 * xaxis["range"][1]].query("money > 0")
        goal = _target_line(routes.target, is_high=not (early["accuracy"] > routes.target).any())
    yaxis = {"title": SHORT_TITLES[routes.metric], "tickformat": ".1~%", "range": [low, high]}
    layout = {**goal, "xaxis": xaxis, "yaxis": yaxis | {"zeroline": False}}
    return style.figure(bands + lines, routes.records, caveat_at="bottom", **layout)


def _label(x: float, y: float, text: str, position: str, look: LineStyle) -> Trace:
    unseen = {"size": 18, "opacity": 0}  # A marker keeps its text at a distance.
    label = {
        "text": [f"  {text}  "],
        "textposition": position,
        "textfont": {"color": look.colour()},
    }
    return style.scatter([x], [y], "markers+text", marker=unseen, **label) | _UNLISTED


def _target_line(target: float, is_high: bool) -> dict[str, Any]:
    """Curves rise to the right, so a high line has room on its left, and a low one at its end."""
    label = {"text": f"Target: {100 * target:.10g}%", "y": target, "xref": "paper"}
    label |= {"x": 0.34, "yanchor": "bottom"} if is_high else {"x": 1, "yanchor": "top"}
    line = style.horizontal_line(target, line=_GOAL_STROKE)
    return {"shapes": [line], "annotations": [label | {"xanchor": "right", "showarrow": False}]}


def _budget_line(x: float, amount: str, side: str) -> dict[str, Any]:
    label = {"text": f"Budget: {amount}", "textposition": "start", "textangle": 0, "padding": 8}
    label |= {"xanchor": "right" if side == "left" else "left", "yanchor": "bottom"}
    return {"shapes": [style.vertical_line(x, xref="x", line=_GOAL_STROKE, label=label)]}


def _money_axis(
    amounts: Sequence[float], symbol: str
) -> tuple[Callable[[Any], Any], dict[str, Any]]:
    """Each amount's position, and an axis that is logarithmic but has a place for what is free."""
    positive = [amount for amount in amounts if amount > 0] or [1]
    first = math.ceil(math.log10(min(positive)))  # The axis is nearly linear below this power.
    unit, top = 10.0**first, max(*positive, 10.0**first)

    def place(amount: Any) -> Any:
        return np.log10(1 + amount / unit)

    powers = range(first, math.floor(math.log10(top)) + 1)
    leads = (1, 3) if 2 * len(powers) < MAX_TICKS else (1,)
    ticks = [lead * 10.0**power for power in powers for lead in leads]
    ticks = [0, *ticks[:: math.ceil(len(ticks) / MAX_TICKS)]]
    return place, {
        "title": "Money spent (logarithmic, but for 0)",
        "tickvals": [float(place(tick)) for tick in ticks],
        "ticktext": [money(tick, symbol) for tick in ticks],
        "range": [-0.04 * place(top), 1.04 * place(top)],
        "zeroline": False,
    }


def spending_chart(
    curve: Sequence[Mapping[str, Any]], metric: str, symbol: str, budget: float | None
) -> go.Figure:
    """A project's score against its money so far, from the `curve` of its status."""
    points = pd.DataFrame(curve).rename(columns={"score": "accuracy"}).assign(seeds=2)
    band, line = style.band_and_line(points["money"], points, BLUE, "")
    line |= {"showlegend": False, "text": None, "hovertemplate": "%{x}: %{y:.1%}<extra></extra>"}
    end = max(points["money"].max(), budget or 0)
    side = "left" if (budget or 0) > end / 2 else "right"
    goal = {} if budget is None else _budget_line(budget, money(budget, symbol), side)
    xaxis = {"title": "Money spent", "tickprefix": symbol, "range": [-0.02 * end, 1.04 * end]}
    yaxis = {"title": SHORT_TITLES[metric], "tickformat": ".1~%"}
    return style.figure([band, line], xaxis=xaxis, yaxis=yaxis, **goal)
