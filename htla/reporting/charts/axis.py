"""The accuracy axis, which the data fills, and the reference lines that are on it or beyond it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from htla.reporting.charts import style

MIN_FILL = 0.62  # The data's share of the axis.
MARGIN = 0.1  # Above and below, as a share of the data's span.
MIN_SEEDS = 5  # With fewer, an interval is so wide that it would flatten the curves.
LONE_POINT_SPAN = 0.04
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
    yaxis = {"title": title, "tickformat": ".1~%", "range": [low, high], "zeroline": False}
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
