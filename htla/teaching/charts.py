"""Charts of one inspected round."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.numerics import Floats
from htla.reporting.charts import style
from htla.reporting.charts.style import BLUE, GREEN, NEUTRAL, ORANGE, TARGET_LANGUAGE, LineStyle
from htla.teaching.inspection import SHOWN_WORDS, RoundInspection, Snapshot
from htla.wording import plural

_ROLE_TITLES = {"labelled": "Labelled", "pool": "Pool", "pair": "Pairs", "target": "Target"}
_TERMS = {
    "error": ("Error on known words", NEUTRAL),
    "low_rank": ("Themes, γ", BLUE),
    "sparsity": ("Weights, μ", GREEN),
    "matching": ("Language gap, λ", ORANGE),
}
_THIN_STROKE = {"color": NEUTRAL.colour(), "width": 1}
_LEGEND_BELOW = {"orientation": "h", "y": -0.25}

_figure = partial(style.figure, simulated=True, caveat_at="above")


def matrix_chart(round_: RoundInspection, submatrix: Floats) -> go.Figure:
    """A heat map with observed entries in blue, imputed ones in orange, and NaN as missing."""
    missing = np.isnan(round_.observed_submatrix())
    # Imputed entries are small, so each colour has its own scale. It holds for all the sweeps.
    final = round_.snapshots[-1].submatrix
    words, rows = round_.vocabulary[round_.shown_columns], round_.shown_rows
    # A space keeps a word that both languages have from being taken for one column.
    names = [f"{word}{'' if index < SHOWN_WORDS else ' '}" for index, word in enumerate(words)]
    traces = [
        go.Heatmap(
            z=np.where(mask, submatrix, np.nan).astype(np.float32),
            x=names,
            zmin=0,
            zmax=max(np.quantile(final[mask], 0.99), 1e-9),
            colorscale=[(0, line_style.colour(0.13)), (1, line_style.colour())],
            showscale=False,
            hoverongaps=False,
            hovertemplate="%{x}: %{z:.2f}<extra></extra>",
        )
        for mask, line_style in ((~missing, BLUE), (missing, ORANGE))
    ]
    blocks = pd.Series(range(len(rows))).groupby(rows["role"].to_numpy())
    middles = blocks.mean()
    gaps = {"pool": 0.75, "labelled": 0.75, "target": 0.25} if np.isnan(submatrix).any() else {}
    return _figure(
        traces,
        annotations=[
            {"text": "missing", "xref": "paper", "x": x, "y": middles[role], "showarrow": False}
            for role, x in gaps.items()
        ],
        xaxis={
            "tickvals": [names[SHOWN_WORDS // 2], names[-SHOWN_WORDS // 2]],
            "ticktext": ["English words", "German words"],
            "showgrid": False,
        },
        yaxis={
            "tickvals": middles.tolist(),
            "ticktext": middles.index.map(_ROLE_TITLES).tolist(),
            "range": [len(rows) - 0.5, -0.5],
            "showgrid": False,
            "zeroline": False,
        },
        shapes=[style.horizontal_line(top - 0.5, line=_THIN_STROKE) for top in blocks.min()],
    )


def terms_chart(snapshots: Sequence[Snapshot], current: Snapshot) -> go.Figure:
    """The change in each term of the objective by sweep. The terms themselves are far larger."""
    sweeps = [snapshot.sweep for snapshot in snapshots]
    terms = pd.DataFrame([snapshot.terms for snapshot in snapshots])
    changes, total_style = terms - terms.iloc[0], TARGET_LANGUAGE._replace(dash="solid")
    lines = [(*_TERMS[name], changes[name], 2) for name in terms if terms[name].any()]
    lines.append(("All together, F", total_style, changes.sum(axis=1), 4))
    traces = [
        style.scatter(sweeps, values, mode="lines", name=title, line=line_style.line(width))
        for title, line_style, values, width in lines
    ]
    return _figure(
        traces,
        xaxis={"title": "Sweep"},
        yaxis={"title": "Change since the start", **style.ZERO_LINE},
        shapes=[style.vertical_line(current.sweep, line=_THIN_STROKE)],
        legend=_LEGEND_BELOW,
    )


def spectrum_chart(snapshots: Sequence[Snapshot], current: Snapshot, gamma: float) -> go.Figure:
    """A bar for each kept theme. Its singular value is the part above γ, which γ has left of it."""
    places = list(range(1, len(current.themes) + 1))
    bars = (
        ("Kept", current.themes + gamma, BLUE.colour()),
        ("Taken by γ", np.full(len(places), gamma), "rgb(185,185,185)"),
    )
    traces = [
        go.Bar(x=places, y=heights.tolist(), name=name, marker_color=colour, hoverinfo="skip")
        for name, heights, colour in bars
    ]
    stroke = {"color": ORANGE.colour(), "dash": "dash"}
    label = {"text": f"γ = {gamma:.3g}", "textposition": "end", "yanchor": "bottom"}
    most = max(len(snapshot.themes) for snapshot in snapshots)
    strongest = max(snapshot.themes.max(initial=0) for snapshot in snapshots)
    return _figure(
        traces,
        barmode="overlay",
        xaxis={
            "title": f"{plural(len(places), 'theme')}, the strongest first",
            "range": [0, most + 1],
            "dtick": 1 + most // 6,
        },
        yaxis={"title": "Strength", "range": [0, 1.1 * (strongest + gamma)]},
        shapes=[style.horizontal_line(gamma, line=stroke, label=label)],
        legend=_LEGEND_BELOW,
    )


def words_chart(words: pd.DataFrame, title: str) -> go.Figure:
    """Each word's weight, with a tick where the optional column `in_translation` is true."""
    hits = words.get("in_translation", pd.Series(False, words.index))
    labels = words["word"].map(style.escape_label)
    bars = go.Bar(
        x=words["weight"].tolist(),
        y=[f"{'✓ ' if hit else ''}{label}" for label, hit in zip(labels, hits, strict=True)],
        orientation="h",
        marker_color=[(BLUE if hit else ORANGE).colour() for hit in hits],
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
    )
    xaxis = {"title": title, **style.ZERO_LINE}
    return _figure([bars], xaxis=xaxis, yaxis={"autorange": "reversed", "dtick": 1})


def space_chart(points: pd.DataFrame) -> go.Figure:
    """The documents of a `principal_projection`, by language."""
    languages = np.where(points["role"] == "target", "German", "English")
    texts = points["source"].where(points["source"] != "", points["target"])
    markers = {
        "English": {"color": NEUTRAL.colour(0.8), "symbol": "circle", "size": 7},
        "German": {"color": TARGET_LANGUAGE.colour(0.8), "symbol": "x", "size": 7},
    }
    traces = [
        style.scatter(
            group["x"],
            group["y"],
            mode="markers",
            name=language,
            marker=markers[language],
            hovertext=texts[group.index].map(style.escape_label).tolist(),
            hoverinfo="text",
        )
        for language, group in points.groupby(languages)
    ]
    return _figure(traces, xaxis={"visible": False}, yaxis={"visible": False})


def scores_chart(scores: pd.DataFrame, line_style: LineStyle) -> go.Figure:
    """One strategy's scores of the pool, best first, with its picks in colour."""
    ranked = scores.sort_values("score", ascending=False, kind="stable").reset_index()
    texts = (ranked["id"] + ": " + ranked["source"]).map(style.escape_label)
    picked = ranked["pick"].notna()
    groups = ("Picked", picked, line_style.colour()), ("Left", ~picked, NEUTRAL.colour(0.3))
    traces = [
        go.Bar(
            x=(ranked.index[mask] + 1).tolist(),
            y=ranked["score"][mask].tolist(),
            name=name,
            marker_color=colour,
            hovertext=texts[mask].tolist(),
        )
        for name, mask, colour in groups
    ]
    xaxis, yaxis = {"title": "Texts of the pool, best first"}, {"title": "Score"}
    return _figure(traces, barmode="overlay", showlegend=False, xaxis=xaxis, yaxis=yaxis)


def confusion_chart(counts: pd.DataFrame) -> go.Figure:
    """The confusion matrix, with true topics in rows and predicted ones in columns."""
    cells = go.Heatmap(
        z=counts.to_numpy().tolist(),
        x=list(counts.columns),
        y=list(counts.index),
        texttemplate="%{z}",
        textfont={"color": "black", "size": 15},
        colorscale=[(0, "rgb(240,244,248)"), (1, "rgb(86,180,233)")],
        showscale=False,
        xgap=2,
        ygap=2,
        hovertemplate="%{z} about %{y}, labelled %{x}<extra></extra>",
    )
    yaxis = {"title": "True topic", "autorange": "reversed"}
    return _figure([cells], xaxis={"title": "Labelled as"}, yaxis=yaxis)
