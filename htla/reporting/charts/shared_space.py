"""A map of both languages' documents in the shared space."""

import pandas as pd
import plotly.graph_objects as go

from htla.numerics import Floats
from htla.reporting.charts import style
from htla.reporting.charts.style import NEUTRAL, TARGET_LANGUAGE, Trace, style_of

MAX_POINTS = 1_200  # More would only slow the browser.


def map_chart(
    documents: pd.DataFrame,
    anchors: Floats,
    languages: tuple[str, str],
    strategy: str,
    *,
    simulated: bool = False,
) -> go.Figure:
    """The documents at their x and y, by role. The `anchors` fix the axes for every round."""
    colour = style_of(strategy).colour()
    markers = {
        "source": (languages[0], NEUTRAL.colour(0.35), 5, "circle"),
        "target": (languages[1], TARGET_LANGUAGE.colour(0.9), 6, "x"),
        "bought": ("Bought", colour, 7, "circle-open"),
        "picked": ("This round", colour, 11, "star"),
    }
    # Thinned by position, so that the same points stay from round to round.
    stride = -(-len(documents) // MAX_POINTS)
    translated = documents["role"].isin(["bought", "picked"])
    sample = documents[(documents.index % stride == 0) | translated]
    traces = [_points(sample[sample["role"] == role], *marker) for role, marker in markers.items()]

    centroids = documents.explode("classes").groupby("classes")[["x", "y"]].mean()
    labels = [_class_label(*centroid) for centroid in centroids.itertuples()]
    x, y = ({"range": [axis.min() - 0.3, axis.max() + 0.3], "visible": False} for axis in anchors.T)
    return style.figure(traces, simulated=simulated, annotations=labels, xaxis=x, yaxis=y)


def _points(documents: pd.DataFrame, name: str, colour: str, size: int, symbol: str) -> Trace:
    return {
        "x": documents["x"].to_numpy("float32"),
        "y": documents["y"].to_numpy("float32"),
        "name": name,
        "mode": "markers",
        "marker": {"color": colour, "size": size, "symbol": symbol},
        "hovertext": documents["text"].map(style.escape_label).to_numpy(),
        "hoverinfo": "text",
    }


def _class_label(label: str, x: float, y: float) -> dict[str, object]:
    return {
        "text": style.escape_label(label, 20),
        "x": x,
        "y": y,
        "showarrow": False,
        "xanchor": "left" if x > 0 else "right",  # Outwards, so that neighbours do not collide.
        "font": {"size": 13, "color": "white"},
        "bgcolor": "rgba(50,50,50,0.75)",
    }
