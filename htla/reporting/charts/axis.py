"""The axes: that of accuracy with its reference lines, and those of the numbers that it is against.

An axis of numbers has a true scale, or else its title says which it has.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from htla.reporting.charts import style

MIN_FILL = 0.62  # The data's share of the axis.
MARGIN = 0.1  # Above and below, as a share of the data's span.
MIN_SEEDS = 5  # With fewer, an interval is so wide that it would flatten the curves.
LONE_POINT_SPAN = 0.04
MIN_TICK_GAP = 0.08  # As a share of the axis.
SHORT_TITLES = {"accuracy": "Labelled correctly", "macro_f1": "Macro-F1"}  # For large type.
AXIS_TITLES = {
    "accuracy": "Target documents labelled correctly",
    "macro_f1": "Mean F1 of the classes (macro-F1)",
}


def accuracy_layout(
    means: pd.DataFrame,
    references: Mapping[str, float] | None = None,
    title: str = AXIS_TITLES["accuracy"],
) -> dict[str, Any]:
    """A figure's vertical axis for these means. A reference that is far off becomes a note."""
    references = references or {}
    low, high = _accuracy_range(means, references)
    shapes, notes = [], []
    for caption, accuracy in references.items():
        text = f"{caption}: {accuracy:.1%}"
        if low < accuracy < high:
            shapes.append(_reference_line(text, accuracy, is_high=2 * accuracy > low + high))
        else:
            notes.append(_edge_note(text, is_high=accuracy >= high))
    yaxis = {
        "title": {"text": title},
        "tickformat": ".1~%",
        "range": [low, high],
        "zeroline": False,
    }
    return {"yaxis": yaxis, "shapes": shapes, "annotations": notes, "caveat_at": "bottom"}


def _accuracy_range(means: pd.DataFrame, references: Mapping[str, float]) -> tuple[float, float]:
    """The means' range, widened for their intervals and then for references while it may be."""
    accuracies = means["accuracy"].dropna()
    if accuracies.empty:
        return 0, 1
    low, high = accuracies.min(), accuracies.max()
    intervals = means[means["seeds"] >= MIN_SEEDS].dropna(subset="low")
    lowest, highest = min([low, *intervals["low"]]), max([high, *intervals["high"]])
    if (intervals["high"] - intervals["low"]).median() > high - low:
        low, high = lowest, highest  # The curves are flat within the noise, and must look so.
    if high - low < 1e-9:
        return low - LONE_POINT_SPAN / 2, high + LONE_POINT_SPAN / 2

    margin = MARGIN * (high - low)
    room = (high - low) / MIN_FILL - 2 * margin
    share = min((room - (high - low)) / max((low - lowest) + (highest - high), 1e-9), 1)
    low, high = low - share * (low - lowest), high + share * (highest - high)
    for accuracy in references.values():
        if max(high, accuracy) - min(low, accuracy) <= room:
            low, high = min(low, accuracy), max(high, accuracy)
    return float(max(low - margin, -0.01)), float(min(high + margin, 1.01))


# Curves rise to the right, so the upper left and the bottom are free for text.


def _reference_line(text: str, accuracy: float, is_high: bool) -> dict[str, Any]:
    position, anchor = ("start", "top") if is_high else ("middle", "bottom")
    label = {"text": text, "textposition": position, "yanchor": anchor}
    return style.horizontal_line(accuracy, line=style.REFERENCE_STROKE, label=label)


def _edge_note(text: str, is_high: bool) -> dict[str, Any]:
    corner = {"xref": "paper", "yref": "paper", "x": 0 if is_high else 0.5, "y": int(is_high)}
    return {"text": f"{'↑' if is_high else '↓'} {text}", "showarrow": False, **corner}


def linear_axis(values: Sequence[float], title: str) -> dict[str, Any]:
    """An axis for these rising values, with a tick at each that has room for one."""
    span, ticks = values[-1] - values[0], [values[0]]
    for value in values[1:]:
        if value - ticks[-1] >= MIN_TICK_GAP * span:
            ticks.append(value)
    limits = [values[0] - 0.04 * span, values[-1] + 0.04 * span]
    return _ticked(title, ticks, ticks, limits)


def log_axis(values: Iterable[float], title: str) -> tuple[dict[float, float], dict[str, Any]]:
    """Each value's position, and an axis with a tick at each. Zero is a decade off to the left."""
    values = sorted(values)
    positions = {value: math.log10(value) for value in values if value}
    if 0 in values:
        positions[0] = min(positions.values(), default=0) - 1
    low, high = min(positions.values(), default=0), max(positions.values(), default=0)
    margin = 0.06 * (high - low) or 0.5
    title = f"{title} (logarithmic{', but for 0' if 0 in values else ''})"
    axis = _ticked(title, positions.values(), positions, [low - margin, high + margin])
    return positions, axis | {"autotickangles": [0, 90]}


def cost_axis(costs: pd.Series, title: str) -> dict[str, Any]:
    """A logarithmic axis, since single words cost far less than as many documents."""
    positive = costs[costs > 0].tolist() or [1]
    low, high = math.log10(min(positive)), math.log10(max(positive))
    margin = 0.04 * (high - low) or 0.3
    ticks = [
        lead * 10.0**power for power in range(int(low) - 2, int(high) + 2) for lead in (1, 2, 5)
    ]
    axis = {"type": "log", "tickvals": ticks, "tickformat": ",~r", "zeroline": False}
    return axis | {
        "title": {"text": f"{title} (logarithmic)"},
        "range": [low - margin, high + margin],
    }


def grid_axis(values: Sequence[float], title: str) -> dict[str, Any]:
    """A heat map's axis, with a cell for each value at 0, 1, 2 and so on."""
    axis = _ticked(f"{title} (not to scale)", range(len(values)), values, [-0.5, len(values) - 0.5])
    return axis | {"showgrid": False}


def _ticked(
    title: str, positions: Iterable[float], values: Iterable[float], limits: list[float]
) -> dict[str, Any]:
    ticks = {"tickvals": list(positions), "ticktext": [f"{value:g}" for value in values]}
    return {"title": title, "range": limits, "zeroline": False, **ticks}
