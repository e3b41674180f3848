"""A reproduction's tables and figures, as one HTML page that needs no network."""

import html
from collections.abc import Iterator, Mapping

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from htla.charts.accuracy import accuracy_chart
from htla.charts.methods import method_chart
from htla.charts.sweep import sweep_chart
from htla.corpora import Corpus
from htla.selection import BASELINE, STRATEGIES
from htla.studies import notices, published, rankings
from htla.studies.axes import OPTIONS, Axis
from htla.studies.readings import counted
from htla.studies.statistics import curves, seed_gains

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56em; margin: 2em auto; padding: 0 1em; }
table { border-collapse: collapse; }
th, td { padding: 0.2em 1em; border-bottom: 1px solid #ccc; text-align: right; }
"""


def page(sections: list[str]) -> str:
    title = f"The experiments of {published.SOURCE}, run by htla"
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f"<style>{_STYLE}</style><script>{get_plotlyjs()}</script><h1>{title}</h1>"
        "<p>Every figure is measured, except in the columns marked as published. "
        f"DMMC has htla's default parameters and its factored solver.</p>{''.join(sections)}</html>"
    )


def section(corpus: Corpus, parts: Mapping[str, pd.DataFrame]) -> str:
    """`parts` are one task's records, named as in `reproduction.parts`."""
    if not parts:
        return ""
    first = next(iter(parts.values())).iloc[0]
    pieces = [
        _tag("h2", corpus.title),
        _tag("p", f"{corpus.credit} Digest {corpus.content.digest}."),
        _tag("p", published.difference(corpus.spec, first)),
    ]
    if "methods" in parts:
        pieces += _methods(parts["methods"], parts["few-pairs"])
    if "active" in parts:
        pieces += _active(parts["active"], parts["active-rbf"])
    for param in (name for name in parts if name in OPTIONS):
        pieces += _parameter(param, parts[param])
    return "\n".join(pieces)


def _methods(whole: pd.DataFrame, few: pd.DataFrame) -> Iterator[str]:
    yield _tag("h3", "Tables 1 and 2: the six methods")
    yield rankings.method_table(whole).to_html(index=False, border=0)
    yield _text(rankings.table_caption(whole), rankings.comparison_reading(whole))
    yield _text(*notices.of_comparison(whole))
    yield _tag("h3", "Figure 2: TSL and DMMC by number of pairs")
    hindsight = bool((few["tuning"] == "hindsight").any())
    yield _figure(method_chart(rankings.method_means(few), hindsight=hindsight, simulated=False))
    yield _text(rankings.comparison_reading(few), *notices.of_comparison(few))


def _active(linear: pd.DataFrame, rbf: pd.DataFrame) -> Iterator[str]:
    rounds = range(1, linear["round"].max() + 1)
    others = linear[linear["strategy"] != "mmd"]
    for kernel, records in {"linear": linear, "RBF": pd.concat([others, rbf])}.items():
        yield _tag("h3", f"Figure 3: active selection, with the {kernel} kernel")
        means = curves(records)
        yield _figure(accuracy_chart(means, budget=records["pairs"].max(), references={}))
        gains = (
            f"{strategy.title} is {rankings.gap(seed_gains(records, name, rounds), 'Random')}."
            for name, strategy in STRATEGIES.items()
            if name != BASELINE
        )
        over = f"Over {counted(len(rounds), 'round')} and {counted(means['seeds'].max(), 'seed')}:"
        yield _text(over, *gains, *notices.of_rounds(records, len(rounds)))


def _parameter(param: str, records: pd.DataFrame) -> Iterator[str]:
    yield _tag("h3", f"Figure 4: {OPTIONS[param].title}")
    axis = Axis(param, tuple(records["value"].unique()))
    yield _figure(sweep_chart(rankings.sweep_means(records), axis, simulated=False))
    grid = "The values are the paper's, on our scale, and our default. All pairs are used."
    yield _text(grid, rankings.sweep_reading(records), *notices.of_sweep(records))


def _tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>"


def _text(*sentences: str) -> str:
    return _tag("p", " ".join(sentences)) if sentences else ""


def _figure(figure: go.Figure) -> str:
    figure.update_layout(template="plotly_white", height=380)
    return str(figure.to_html(full_html=False, include_plotlyjs=False))
