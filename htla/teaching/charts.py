"""The pictures of one round taken apart."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.analysis.comparisons import group_means
from htla.numerics import Floats
from htla.reporting.charts.style import (
    BLUE,
    GREEN,
    LAYOUT,
    NEUTRAL,
    ORANGE,
    TARGET_LANGUAGE,
    LineStyle,
    caveat_annotations,
    escape_label,
    mean_line,
    reference_line,
)
from htla.teaching.inspection import SHOWN_WORDS, RoundInspection, Snapshot
from htla.teaching.lesson import CHANCE, Lesson

BLOCKS = {"labelled": "Labelled", "pool": "Pool", "pair": "Pairs", "target": "Target"}
_TERMS = {
    "error": ("Error on known words", NEUTRAL),
    "low_rank": ("Themes, γ", BLUE),
    "sparsity": ("Weights, μ", GREEN),
    "matching": ("Language gap, λ", ORANGE),
}


def _figure(traces: Sequence[Any], notes: Sequence[Any] = (), **layout: Any) -> go.Figure:
    above = [mark | {"yanchor": "bottom"} for mark in caveat_annotations(simulated=True)]
    frame = {"annotations": [*notes, *above], "margin": LAYOUT["margin"] | {"t": 24}}
    return go.Figure(list(traces), LAYOUT | frame | layout)


def matrix_chart(anatomy: RoundInspection, picture: Floats) -> go.Figure:
    """Known weights are blue, and guessed ones orange. NaN is a half that is still missing."""
    missing = np.isnan(anatomy.known_picture())
    # Guessed weights are small, so each colour has its own scale. It holds for all the sweeps.
    last = anatomy.frames[-1].picture
    words, rows = anatomy.vocabulary[anatomy.shown_columns], anatomy.shown_rows
    # A space keeps a word that both languages have from being taken for one column.
    names = [f"{word}{' ' * (place >= SHOWN_WORDS)}" for place, word in enumerate(words)]
    traces = [
        go.Heatmap(
            z=np.where(own, picture, np.nan).astype(np.float32),
            x=names,
            zmin=0,
            zmax=max(np.quantile(last[own], 0.99), 1e-9),
            colorscale=[(0, look.colour(0.13)), (1, look.colour())],
            showscale=False,
            hoverongaps=False,
            hovertemplate="%{x}: %{z:.2f}<extra></extra>",
        )
        for own, look in ((~missing, BLUE), (missing, ORANGE))
    ]
    blocks = pd.Series(range(len(rows))).groupby(rows["role"].to_numpy())
    middles, rule = blocks.mean(), {"type": "line", "line": {"color": NEUTRAL.colour(), "width": 1}}
    gaps = {"pool": 0.75, "labelled": 0.75, "target": 0.25} if np.isnan(picture).any() else {}
    notes = [
        {"text": "missing", "xref": "paper", "x": x, "y": middles[role], "showarrow": False}
        for role, x in gaps.items()
    ]
    across = {"xref": "paper", "x0": 0, "x1": 1}
    return _figure(
        traces,
        notes,
        xaxis={
            "tickvals": [names[SHOWN_WORDS // 2], names[-SHOWN_WORDS // 2]],
            "ticktext": ["English words", "German words"],
            "showgrid": False,
        },
        yaxis={
            "tickvals": middles.tolist(),
            "ticktext": middles.index.map(BLOCKS).tolist(),
            "range": [len(rows) - 0.5, -0.5],
            "showgrid": False,
            "zeroline": False,
        },
        shapes=[rule | across | {"y0": top - 0.5, "y1": top - 0.5} for top in blocks.min()],
    )


def terms_chart(frames: Sequence[Snapshot], now: Snapshot) -> go.Figure:
    """As changes, since the terms are far larger than their movements."""
    sweeps = [frame.sweep for frame in frames]
    terms = pd.DataFrame([frame.terms for frame in frames])
    changes = terms - terms.iloc[0]
    lines = [(*_TERMS[name], changes[name], 2) for name in terms if terms[name].any()]
    lines.append(
        ("All together, F", TARGET_LANGUAGE._replace(dash="solid"), changes.sum(axis=1), 4)
    )
    traces = [
        go.Scatter(
            x=sweeps,
            y=values.tolist(),
            name=title,
            mode="lines",
            line={"color": look.colour(), "dash": look.dash, "width": width},
        )
        for title, look, values, width in lines
    ]
    here = {"type": "line", "yref": "paper", "y0": 0, "y1": 1, "x0": now.sweep, "x1": now.sweep}
    return _figure(
        traces,
        xaxis={"title": "Sweep"},
        yaxis={"title": "Change since the start"},
        shapes=[here | {"line": {"color": NEUTRAL.colour(), "width": 1}}],
        legend={"orientation": "h", "y": -0.25},
    )


def spectrum_chart(spectrum: Floats, now: Snapshot, gamma: float) -> go.Figure:
    bars = (
        ("In the known words", spectrum, NEUTRAL.colour(0.4)),
        ("Kept", now.singular_values, BLUE.colour()),
    )
    traces = [
        go.Bar(x=list(range(1, len(values) + 1)), y=values.tolist(), name=name, marker_color=colour)
        for name, values, colour in bars
    ]
    tax = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": gamma, "y1": gamma}
    label = {"text": f"γ = {gamma:.3g}", "textposition": "end", "yanchor": "bottom"}
    return _figure(
        traces,
        barmode="overlay",
        xaxis={"title": "Themes, the strongest first"},
        yaxis={"title": "Strength (singular value)"},
        shapes=[tax | {"line": {"color": ORANGE.colour(), "dash": "dash"}, "label": label}],
        legend={"orientation": "h", "y": -0.25},
    )


def words_chart(words: pd.DataFrame, title: str) -> go.Figure:
    """A tick marks each word that is `found`, where there is such a column."""
    found = words.get("found", pd.Series(False, words.index))
    bar = go.Bar(
        x=words["weight"].tolist(),
        y=[
            f"{'✓ ' * hit}{escape_label(word)}"
            for word, hit in zip(words["word"], found, strict=True)
        ],
        orientation="h",
        marker_color=[(BLUE if hit else ORANGE).colour() for hit in found],
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
    )
    return _figure([bar], xaxis={"title": title}, yaxis={"autorange": "reversed", "dtick": 1})


def space_chart(places: pd.DataFrame) -> go.Figure:
    languages = np.where(places["role"] == "target", "German", "English")
    looks = {"English": (NEUTRAL, "circle"), "German": (TARGET_LANGUAGE, "x")}
    traces = [
        go.Scatter(
            x=own["x"].tolist(),
            y=own["y"].tolist(),
            name=name,
            mode="markers",
            marker={"color": looks[name][0].colour(0.8), "symbol": looks[name][1], "size": 7},
            hovertext=own["source"]
            .where(own["source"] != "", own["target"])
            .map(escape_label)
            .tolist(),
            hoverinfo="text",
        )
        for name, own in places.groupby(languages)
    ]
    return _figure(traces, xaxis={"visible": False}, yaxis={"visible": False})


def scores_chart(scores: pd.DataFrame, look: LineStyle) -> go.Figure:
    ranked = scores.sort_values("score", ascending=False, kind="stable").reset_index()
    parts = {
        "Picked": (ranked["pick"].notna(), look.colour()),
        "Left": (ranked["pick"].isna(), NEUTRAL.colour(0.3)),
    }
    traces = [
        go.Bar(
            x=(ranked.index[own] + 1).tolist(),
            y=ranked["score"][own].tolist(),
            name=name,
            marker_color=colour,
            hovertext=(ranked["id"] + ": " + ranked["source"])[own].map(escape_label).tolist(),
        )
        for name, (own, colour) in parts.items()
    ]
    order = {"title": "Texts of the pool, best first"}
    return _figure(
        traces, barmode="overlay", showlegend=False, xaxis=order, yaxis={"title": "Score"}
    )


def confusion_chart(counts: pd.DataFrame) -> go.Figure:
    """True topics in rows, and predicted ones in columns."""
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
    truth = {"title": "True topic", "autorange": "reversed"}
    return _figure([cells], xaxis={"title": "Labelled as"}, yaxis=truth)


def lesson_chart(lesson: Lesson, records: pd.DataFrame) -> go.Figure:
    """The steps are evenly spaced, and the axes hold still as they are revealed."""
    lines = list(dict.fromkeys(condition.line for condition in lesson.conditions))
    palette = {1: [BLUE], 2: [NEUTRAL, BLUE], 3: [NEUTRAL, ORANGE, BLUE]}[len(lines)]
    looks = dict(zip(lines, palette, strict=True))
    placed, traces = records.assign(place=records["x"].map(lesson.steps.index)), []
    if lesson.every_seed:
        for (line, seed), own in placed.groupby(["line", "seed"]):
            traces.append(
                go.Scatter(
                    x=own["place"].tolist(),
                    y=own["accuracy"].tolist(),
                    mode="lines+markers",
                    line={"color": looks[line].colour(0.3), "dash": looks[line].dash, "width": 1},
                    hovertemplate=f"{line}, seed {seed}: %{{y:.1%}}<extra></extra>",
                    showlegend=False,
                )
            )
    for line, own in group_means(placed, ["line", "place"]).groupby("line", sort=False):
        traces.append(mean_line(own["place"], own, looks[line], line, whiskers=True))
    layout = {
        "xaxis": {
            "title": lesson.x_title,
            "tickvals": list(range(len(lesson.steps))),
            "ticktext": [f"{x:g}" for x in lesson.steps],
            "range": [-0.3, len(lesson.steps) - 0.7],
            "zeroline": False,
        },
        "yaxis": {
            "title": "German texts labelled correctly",
            "tickformat": ".0%",
            "range": [0, 0.9],
        },
        "showlegend": len(lines) > 1,
        "shapes": [reference_line("Guessing", CHANCE, "middle")],
        "annotations": caveat_annotations(simulated=True),
    }
    return go.Figure(traces, LAYOUT | layout)
