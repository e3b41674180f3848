"""Both languages on one map."""

import pandas as pd
import plotly.graph_objects as go

from htla.numerics import Floats
from htla.reporting.charts.style import (
    LAYOUT,
    NEUTRAL,
    STYLES,
    TARGET_LANGUAGE,
    caveat_annotations,
    escape_label,
)

MAX_POINTS = 1_200  # More would only slow the browser.


def map_chart(
    documents: pd.DataFrame,
    anchors: Floats,
    languages: tuple[str, str],
    strategy: str,
    *,
    simulated: bool = False,
) -> go.Figure:
    """`documents` comes from `Study.map`. The `anchors` fix the frame for every round."""
    colour = STYLES[strategy].colour()
    roles = {
        "source": (languages[0], NEUTRAL.colour(0.35), 5, "circle"),
        "target": (languages[1], TARGET_LANGUAGE.colour(0.9), 6, "x"),
        "bought": ("Bought", colour, 7, "circle-open"),
        "picked": ("This round", colour, 11, "star"),
    }
    # Thinned by position, so that the same dots stay from round to round.
    stride = -(-len(documents) // MAX_POINTS)
    shown = documents[
        (documents.index % stride == 0) | documents["role"].isin(["bought", "picked"])
    ]
    traces = [_dots(shown[shown["role"] == role], *look) for role, look in roles.items()]

    centres = documents[documents["label"] != ""].groupby("label")[["x", "y"]].mean()
    notes = [_class_name(*centre) for centre in centres.itertuples()]
    x, y = ({"range": [own.min() - 0.3, own.max() + 0.3], "visible": False} for own in anchors.T)
    annotations = [*notes, *caveat_annotations(simulated=simulated)]
    return go.Figure(traces, {**LAYOUT, "xaxis": x, "yaxis": y, "annotations": annotations})


def _dots(documents: pd.DataFrame, name: str, colour: str, size: int, symbol: str) -> go.Scatter:
    return go.Scatter(
        x=documents["x"].to_numpy("float32"),
        y=documents["y"].to_numpy("float32"),
        name=name,
        mode="markers",
        marker={"color": colour, "size": size, "symbol": symbol},
        hovertext=documents["text"].map(escape_label).to_numpy(),
        hoverinfo="text",
    )


def _class_name(label: str, x: float, y: float) -> dict[str, object]:
    return {
        "text": escape_label(label, 20),
        "x": x,
        "y": y,
        "showarrow": False,
        "xanchor": "left" if x > 0 else "right",  # Outwards, so that neighbours do not collide.
        "font": {"size": 13, "color": "white"},
        "bgcolor": "rgba(50,50,50,0.75)",
    }
