"""Accuracy against money: of every route, and of a project so far."""

import math
from collections.abc import Mapping, Sequence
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
MAX_BUDGET_MULTIPLE = 4  # Of what was spent. A budget that is further off would squeeze the curve.
_MARKS = {DICTIONARY: PURPLE, TRANSLATING: ORANGE}
_GOAL_STROKE = REFERENCE_STROKE | {"width": 2}
_UNLISTED = {"showlegend": False, "hoverinfo": "skip", "cliponaxis": False}


class _MoneyAxis:
    """An axis that is logarithmic, but has a place for what is free."""

    def __init__(self, amounts: Sequence[float], symbol: str) -> None:
        positive = [amount for amount in amounts if amount > 0] or [1]
        first = math.ceil(math.log10(min(positive)))
        self._unit, self._symbol = 10.0**first, symbol  # It is nearly linear below the unit.
        self._top = max(*positive, self._unit)
        self._powers = range(first, math.floor(math.log10(self._top)) + 1)

    def place(self, amount: Any) -> Any:
        """An amount's position, from 0 to 1."""
        return np.log1p(amount / self._unit) / math.log1p(self._top / self._unit)

    def layout(self) -> dict[str, Any]:
        leads = (1, 3) if 2 * len(self._powers) < MAX_TICKS else (1,)
        ticks = [lead * 10.0**power for power in self._powers for lead in leads]
        ticks = [0, *ticks[:: math.ceil(len(ticks) / MAX_TICKS)]]
        return {
            "title": "Money spent (logarithmic, but for 0)",
            "tickvals": [float(self.place(tick)) for tick in ticks],
            "ticktext": [money(tick, self._symbol) for tick in ticks],
            "range": [-0.04, 1.04],
            "zeroline": False,
        }


def routes_chart(routes: Routes) -> go.Figure:
    """Every route, the line of the budget or the target, and a ring on what to buy."""
    means = {name: routes.means(name) for name in routes.routes if name not in (START, LABELLING)}
    points, answers = pd.concat(means.values()), routes.answers
    amounts = [*points["money"], routes.budget or 0, *(each.cost for each in answers.values())]
    axis = _MoneyAxis(amounts, routes.prices.symbol)
    levels = [*points["accuracy"], *filter(None, [routes.target])]
    span = max(max(levels) - min(levels), 0.04)
    low, high = min(levels) - 0.08 * span, max(levels) + 0.36 * span

    spots = {name: (axis.place(each.cost), each.accuracy.value) for name, each in answers.items()}
    bands, lines = zip(*(_traces(routes, name, means[name], axis) for name in means), strict=True)
    marks = []
    for name in filter(means.__contains__, _MARKS):
        is_under = name == DICTIONARY and 0 < (routes.target or 0) - spots[name][1] < 0.15 * span
        height = "bottom" if is_under else "top"
        marks.append(_label(*spots[name], route_text.heading(name), height, _MARKS[name]))
    if LABELLING in spots:  # Its 100% would flatten the curves, so it stands at the edge.
        spots[LABELLING] = spots[LABELLING][0], high - 0.12 * span
        label = _label(*spots[LABELLING], "Labelling everything (100%)", "middle", NEUTRAL)
        marks.append(label | {"marker": NEUTRAL.marker(14) | {"symbol": "arrow-up"}})
    for x, y in (spots[best.name] for best in routes.ranked[:1]):
        ring = {"symbol": "circle-open", "size": 36, "color": CRIMSON.colour(), "line_width": 3}
        marks.append(style.scatter([x], [y], "markers", marker=ring) | _UNLISTED)

    if routes.target is None:
        x = axis.place(routes.budget)
        goal = _budget_line(x, route_text.goal(routes), is_right=x > 0.5)
    else:
        early = points["accuracy"][axis.place(points["money"]).between(0, 0.4, "right")]
        goal = _target_line(routes.target, is_high=not (early > routes.target).any())
    yaxis = {"title": SHORT_TITLES[routes.metric], "tickformat": ".1~%", "range": [low, high]}
    layout = {**goal, "xaxis": axis.layout(), "yaxis": yaxis | {"zeroline": False}}
    return style.figure([*bands, *lines, *marks], routes.records, caveat_at="bottom", **layout)


def _traces(
    routes: Routes, name: str, means: pd.DataFrame, axis: _MoneyAxis
) -> tuple[Trace, Trace]:
    look, title = _MARKS.get(name) or style_of(name), route_text.heading(name)
    band, line = style.band_and_line(axis.place(means["money"]), means, look, title)
    line["customdata"] = [rough_money(amount, routes.prices.symbol) for amount in means["money"]]
    line["hovertemplate"] = "%{customdata}: %{y:.1%} (%{text})"
    if name in _MARKS:
        line |= {"mode": "markers", "marker": look.marker(18), "showlegend": False}
    return band, line


def _label(x: float, y: float, text: str, height: str, look: LineStyle) -> Trace:
    """Text beside a point, on the side that has room. An unseen marker keeps it at a distance."""
    position = f"{height} {'left' if x > 0.5 else 'right'}"
    label = {
        "text": [f"  {text}  "],
        "textposition": position,
        "textfont": {"color": look.colour()},
    }
    unseen = {"size": 18, "opacity": 0}
    return style.scatter([x], [y], "markers+text", marker=unseen, **label) | _UNLISTED


def _target_line(target: float, is_high: bool) -> dict[str, Any]:
    """Curves rise to the right, so a high line has room on its left, and a low one at its end."""
    label = {"text": f"Target: {100 * target:.10g}%", "y": target, "xref": "paper"}
    label |= {"x": 0.34, "yanchor": "bottom"} if is_high else {"x": 1, "yanchor": "top"}
    line = style.horizontal_line(target, line=_GOAL_STROKE)
    return {"shapes": [line], "annotations": [label | {"xanchor": "right", "showarrow": False}]}


def _budget_line(x: float, amount: str, is_right: bool) -> dict[str, Any]:
    label = {"text": f"Budget: {amount}", "textposition": "start", "textangle": 0, "padding": 8}
    label |= {"xanchor": "right" if is_right else "left", "yanchor": "bottom"}
    return {"shapes": [style.vertical_line(x, xref="x", line=_GOAL_STROKE, label=label)]}


def spending_chart(
    curve: Sequence[Mapping[str, Any]], metric: str, symbol: str, budget: float | None
) -> go.Figure:
    """A project's score against its money so far, from the `curve` of its status."""
    points = pd.DataFrame(curve).rename(columns={"score": "accuracy"}).assign(seeds=2)
    band, line = style.band_and_line(points["money"], points, BLUE, "")
    line |= {"showlegend": False, "text": None, "hovertemplate": "%{x}: %{y:.1%}<extra></extra>"}
    end, goal = points["money"].max(), {}
    if budget is not None and budget <= MAX_BUDGET_MULTIPLE * end:
        end = max(end, budget)
        goal = _budget_line(budget, money(budget, symbol), is_right=budget > end / 2)
    xaxis = {"title": "Money spent", "tickprefix": symbol, "range": [-0.02 * end, 1.04 * end]}
    yaxis = {"title": SHORT_TITLES[metric], "tickformat": ".1~%"}
    return style.figure([band, line], xaxis=xaxis, yaxis=yaxis, **goal)
