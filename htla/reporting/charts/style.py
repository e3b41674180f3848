"""What the charts share: a style for each strategy and method, the layout and the traces."""

import html
from collections.abc import Iterable
from itertools import compress, cycle
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.active.strategies import STRATEGIES, title_of
from htla.analysis.intervals import Interval, accuracies_of
from htla.experiments.solvers import SOLVERS
from htla.models.methods import METHODS
from htla.reporting.warnings import SIMULATED, caveats_of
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

    def marker(self, size: float) -> dict[str, Any]:
        return {"color": self.colour(), "symbol": self.symbol, "size": size}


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
    "labels": PINK,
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


LAYOUT: dict[str, Any] = {
    "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": 14}},
}
REFERENCE_STROKE = {"color": NEUTRAL.colour(0.9), "width": 1, "dash": "longdash"}
# For an axis of signed figures. The themes draw its zero like any other gridline, or not at all.
ZERO_LINE = {"zeroline": True, "zerolinecolor": NEUTRAL.colour(), "zerolinewidth": 2}


def figure(traces: Iterable[Any], records: pd.DataFrame | None = None, **more: Any) -> go.Figure:
    """The figure of this `spec`."""
    return go.Figure(spec(traces, records, **more))


def spec(
    traces: Iterable[Any],
    records: pd.DataFrame | None = None,
    *,
    simulated: bool = False,
    caveat_at: Literal["above", "top", "bottom"] = "top",
    annotations: Iterable[dict[str, Any]] = (),
    **layout: Any,
) -> Spec:
    """A figure in the shared layout, with the caveats of its `records` where the data leaves room.

    They are a note inside the figure, so that a saved picture still has them.
    """
    caveats = [SIMULATED] if simulated else [] if records is None else caveats_of(records)
    note = {"xref": "paper", "yref": "paper", "x": 1, "showarrow": False, "opacity": 0.7}
    note |= {"text": " · ".join(caveats), "y": int(caveat_at != "bottom")}
    if caveat_at == "above":
        note["yanchor"], layout["margin"] = "bottom", LAYOUT["margin"] | {"t": 24}
    layout["annotations"] = [*annotations, note] if caveats else list(annotations)
    return {"data": list(traces), "layout": LAYOUT | layout}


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
        text=list(map(hover_text, accuracies_of(means))),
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


def hover_text(mean: Interval) -> str:
    """A mean's interval and its number of seeds."""
    if mean.seeds < 2:
        return mean.doubt if mean.seeds else "no accuracy"
    return f"{mean.span if mean.varies else 'the same'}, {mean.seeds} seeds"


def horizontal_line(y: float, **properties: Any) -> dict[str, Any]:
    return {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y, **properties}


def vertical_line(x: float, **properties: Any) -> dict[str, Any]:
    return {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x, **properties}
