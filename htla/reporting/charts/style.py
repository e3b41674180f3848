"""What the charts share: a style for each strategy and method, the layout and the traces."""

import html
import math
from collections.abc import Iterable
from itertools import compress, cycle
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import STRATEGIES, title_of
from htla.experiments.solvers import SOLVERS
from htla.models.methods import METHODS
from htla.weighting.classifiers import CLASSIFIERS

# Plotly checks a trace object when it is made, and again in its figure. A dictionary saves one.
Trace = dict[str, Any]
Spec = dict[str, Any]  # A figure as plain data, for where Plotly's checks would be felt.


class LineStyle(NamedTuple):
    """The colour, dash and marker of one series."""

    rgb: tuple[int, int, int]
    dash: str
    symbol: str

    def colour(self, opacity: float = 1.0) -> str:
        return "rgba({},{},{},{})".format(*self.rgb, opacity)

    def line(self, width: float = 3, opacity: float = 1.0) -> dict[str, Any]:
        return {"color": self.colour(opacity), "dash": self.dash, "width": width}


# Hues after Okabe and Ito, in mid tones that show on light and on dark. Line and marker repeat
# what the colour says.
NEUTRAL = LineStyle((128, 128, 128), "dot", "square")
ORANGE = LineStyle((222, 143, 5), "dash", "diamond")
BLUE = LineStyle((20, 130, 200), "solid", "circle")
GREEN = LineStyle((0, 158, 115), "dashdot", "triangle-up")
PINK = LineStyle((204, 121, 167), "longdash", "cross")
RED = LineStyle((213, 94, 0), "longdashdot", "triangle-down")
PURPLE = LineStyle((136, 86, 218), "solid", "star")
OLIVE = LineStyle((153, 153, 51), "dot", "square-open")
SKY = LineStyle((86, 180, 233), "dash", "circle-open")
CRIMSON = LineStyle((200, 60, 110), "solid", "hexagram")
BROWN = LineStyle((166, 108, 72), "dashdot", "pentagon")
TEAL = LineStyle((60, 190, 190), "longdash", "bowtie")
TARGET_LANGUAGE = PINK
_PALETTE = NEUTRAL, ORANGE, BLUE, GREEN, PINK, RED, PURPLE, OLIVE, SKY, CRIMSON, BROWN, TEAL
_CHOSEN = {
    "random": NEUTRAL, "mmd": ORANGE, "design": BLUE, "mixed": GREEN, "words": OLIVE,
    "dmmc": BLUE,
    "linear": GREEN, "kernel": BLUE,
    "factored": BLUE, "ssgd": ORANGE,
}  # fmt: skip


def style_of(name: str, beside: Iterable[str] = ()) -> LineStyle:
    """The style of a strategy, method, weighting or solver. No chart mixes those kinds.

    One without a chosen style takes the next that its kind has spare. Users' own strategies follow
    ours, in their order among the names that are drawn `beside` them.
    """
    kinds: list[Iterable[str]] = [METHODS, CLASSIFIERS, SOLVERS, [*STRATEGIES, *beside, name]]
    kind = dict.fromkeys(next(each for each in kinds if name in each))
    spares = cycle(style for style in _PALETTE if style not in map(_CHOSEN.get, kind))
    return {each: _CHOSEN.get(each) or next(spares) for each in kind}[name]


STYLES = {name: style_of(name) for name in STRATEGIES}

LAYOUT: dict[str, Any] = {
    "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 14}},
}
REFERENCE_STROKE = {"color": NEUTRAL.colour(0.9), "width": 1, "dash": "longdash"}


def figure(traces: Iterable[Any], **more: Any) -> go.Figure:
    """The figure of this `spec`."""
    return go.Figure(spec(traces, **more))


def spec(
    traces: Iterable[Any],
    *,
    simulated: bool,
    hindsight: bool = False,
    aligned: bool = False,
    caveat_at: Literal["above", "top", "bottom"] = "top",
    annotations: Iterable[dict[str, Any]] = (),
    **layout: Any,
) -> Spec:
    """A figure in the shared layout. Its caveats go where the data leaves room, on the right."""
    caveats = caveat_annotations(simulated=simulated, hindsight=hindsight, aligned=aligned)
    if caveat_at == "bottom":
        caveats = [caveat | {"y": 0} for caveat in caveats]
    elif caveat_at == "above":
        caveats = [caveat | {"yanchor": "bottom"} for caveat in caveats]
        layout["margin"] = LAYOUT["margin"] | {"t": 24}
    layout["annotations"] = [*annotations, *caveats]
    return {"data": list(traces), "layout": LAYOUT | layout}


def caveat_annotations(
    *, simulated: bool, hindsight: bool = False, aligned: bool = False
) -> list[dict[str, Any]]:
    """The caveats as a note inside the figure, so that a saved picture still has them."""
    caveats = ["Simulated data"] * simulated + ["Best in hindsight"] * hindsight
    caveats += ["Aligned words, which flatter"] * aligned
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "showarrow": False, "opacity": 0.7}
    return [{"text": " · ".join(caveats), **corner}] if caveats else []


def escape_label(text: str, limit: int = 80) -> str:
    """A user's text, shortened and escaped, since Plotly reads tags in its labels."""
    return html.escape(text if len(text) <= limit else f"{text[: limit - 1]}…", quote=False)


def enlarged(chart: go.Figure) -> go.Figure:
    """The chart with type and lines large enough for a projector."""
    font = {"size": 20}
    axis = {"title_font": font, "tickfont": font}
    chart.update_layout(font=font, legend_font=font, xaxis=axis, yaxis=axis)
    chart.update_traces(line_width=5, marker_size=14, selector={"mode": "lines+markers"})
    chart.update_annotations(font_size=18)
    return chart.update_shapes(label_font={"size": 18})


def for_file(chart: go.Figure) -> go.Figure:
    """The chart as our HTML files show it. It has no use for a drag, so that a swipe scrolls."""
    chart.update_xaxes(fixedrange=True).update_yaxes(fixedrange=True)
    return chart.update_layout(dragmode=False, template="plotly_white")


def scatter(
    x: Iterable[float], y: Iterable[float], mode: str = "lines+markers", **properties: Any
) -> Trace:
    """A scatter trace of plain lists. Plotly would encode arrays in base64."""
    return {"type": "scatter", "x": list(x), "y": list(y), "mode": mode, **properties}


def mean_line(x: pd.Series, means: pd.DataFrame, style: LineStyle, name: str) -> Trace:
    """The line of mean accuracies, with their 95% intervals as whiskers."""
    whiskers = {
        "array": (means["high"] - means["accuracy"]).tolist(),
        "arrayminus": (means["accuracy"] - means["low"]).tolist(),
    }
    return scatter(
        x,
        means["accuracy"],
        name=name,
        line=style.line(),
        marker={"symbol": style.symbol, "size": 10},
        error_y={**whiskers, "visible": True, "thickness": 1.2},
        text=interval_texts(means),
        hovertemplate="%{y:.1%} (%{text})",
        showlegend=True,
        legendgroup=name,
    )


def band_and_line(
    x: pd.Series, means: pd.DataFrame, style: LineStyle, name: str
) -> tuple[Trace, Trace]:
    """The 95% band and the line of mean accuracies. A single point keeps its whisker instead."""
    has_interval = means["low"].notna().to_numpy()
    xs, lows, highs = (each.to_numpy()[has_interval] for each in (x, means["low"], means["high"]))
    band = scatter(
        np.append(xs, xs[::-1]).tolist(),
        np.append(highs, lows[::-1]).tolist(),
        mode="none",
        fill="toself",
        fillcolor=style.colour(0.13),
        hoverinfo="skip",
        showlegend=False,
        legendgroup=name,
    )
    line = mean_line(x, means, style, name)
    line["error_y"]["visible"] = len(means) == 1
    return band, line


def strategy_traces(curves: pd.DataFrame, x_field: str) -> list[Trace]:
    """Every strategy's band and line, with the lines on top."""
    traces, names = [], curves["strategy"].unique()
    for name, curve in curves.groupby("strategy", sort=False):
        style = style_of(name, beside=names)
        band, line = band_and_line(curve[x_field], curve, style, escape_label(title_of(name)))
        if "round" in curve:  # For the script that shows a chart up to one of its rounds.
            rounds = curve["round"].tolist()
            banded = list(compress(rounds, curve["low"].notna()))
            band["meta"], line["meta"] = banded + banded[::-1], rounds
        traces.append((band, line))
    return [band for band, _ in traces] + [line for _, line in traces]


def interval_texts(means: pd.DataFrame) -> list[str]:
    """Each mean's interval and number of seeds, as hover text."""

    def text(low: float, high: float, seeds: int) -> str:
        if seeds < 2:
            return "one seed" if seeds else "no accuracy"
        return f"{'the same' if math.isnan(low) else f'{low:.1%} to {high:.1%}'}, {seeds} seeds"

    return [text(*row) for row in zip(means["low"], means["high"], means["seeds"], strict=True)]


def horizontal_line(y: float, **properties: Any) -> dict[str, Any]:
    return {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y, **properties}


def vertical_line(x: float, **properties: Any) -> dict[str, Any]:
    return {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x, **properties}
