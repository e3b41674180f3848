"""Charts of one inspected round, and of a lesson."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from htla.analysis.intervals import group_means
from htla.numerics import Floats
from htla.reporting.charts import style
from htla.reporting.charts.axis import accuracy_layout
from htla.reporting.charts.style import BLUE, GREEN, NEUTRAL, ORANGE, TARGET_LANGUAGE, LineStyle
from htla.teaching.inspection import SHOWN_WORDS, RoundInspection, Snapshot
from htla.teaching.lesson import CHANCE, Lesson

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
    names = [f"{word}{' ' * (index >= SHOWN_WORDS)}" for index, word in enumerate(words)]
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
        yaxis={"title": "Change since the start"},
        shapes=[style.vertical_line(current.sweep, line=_THIN_STROKE)],
        legend=_LEGEND_BELOW,
    )


def spectrum_chart(spectrum: Floats, current: Snapshot, gamma: float) -> go.Figure:
    """The singular values of the observed and the completed matrix, against γ."""
    bars = (
        ("In the known words", spectrum, NEUTRAL.colour(0.4)),
        ("Kept", current.singular_values, BLUE.colour()),
    )
    traces = [
        go.Bar(x=list(range(1, len(values) + 1)), y=values.tolist(), name=name, marker_color=colour)
        for name, values, colour in bars
    ]
    stroke = {"color": ORANGE.colour(), "dash": "dash"}
    label = {"text": f"γ = {gamma:.3g}", "textposition": "end", "yanchor": "bottom"}
    return _figure(
        traces,
        barmode="overlay",
        xaxis={"title": "Themes, the strongest first"},
        yaxis={"title": "Strength (singular value)"},
        shapes=[style.horizontal_line(gamma, line=stroke, label=label)],
        legend=_LEGEND_BELOW,
    )


def words_chart(words: pd.DataFrame, title: str) -> go.Figure:
    """Each word's weight, with a tick where the optional column `in_translation` is true."""
    hits = words.get("in_translation", pd.Series(False, words.index))
    labels = words["word"].map(style.escape_label)
    bars = go.Bar(
        x=words["weight"].tolist(),
        y=[f"{'✓ ' * hit}{label}" for label, hit in zip(labels, hits, strict=True)],
        orientation="h",
        marker_color=[(BLUE if hit else ORANGE).colour() for hit in hits],
        hovertemplate="%{y}: %{x:.3f}<extra></extra>",
    )
    return _figure([bars], xaxis={"title": title}, yaxis={"autorange": "reversed", "dtick": 1})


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


def lesson_chart(lesson: Lesson, records: pd.DataFrame, steps: int) -> go.Figure:
    """A lesson's accuracy at its first steps. The axes are those of all its records."""
    lines = list(dict.fromkeys(condition.line for condition in lesson.conditions))
    palette = {1: [BLUE], 2: [NEUTRAL, BLUE], 3: [NEUTRAL, ORANGE, BLUE]}[len(lines)]
    line_styles = dict(zip(lines, palette, strict=True))
    records = records.assign(step=records["x"].map(lesson.steps.index))
    means = group_means(records, ["line", "step"])
    seeds = records[["accuracy"]].assign(seeds=1) if lesson.every_seed else None
    title = "German texts labelled correctly"
    layout = accuracy_layout(pd.concat([means, seeds]), {"Guessing": CHANCE}, title)
    records, means = records[records["step"] < steps], means[means["step"] < steps]
    traces = [
        style.scatter(
            curve["step"],
            curve["accuracy"],
            line=line_styles[line].line(width=1, opacity=0.3),
            hovertemplate=f"{line}, seed {seed}: %{{y:.1%}}<extra></extra>",
            showlegend=False,
        )
        for (line, seed), curve in records.groupby(["line", "seed"])
        if lesson.every_seed
    ]
    for line, curve in means.groupby("line", sort=False):
        traces.append(style.mean_line(curve["step"], curve, line_styles[line], line))
    return style.figure(
        traces,
        simulated=True,
        xaxis=style.ordinal_axis(lesson.steps, lesson.x_title, 0.3),
        showlegend=len(lines) > 1,
        **layout,
    )
