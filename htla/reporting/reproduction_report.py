"""A reproduction's tables and figures, as one HTML page that needs no network."""

from collections.abc import Iterator, Mapping

import pandas as pd

from htla.active.strategies import BASELINE, STRATEGIES
from htla.analysis.comparisons import method_means, sweep_means
from htla.analysis.intervals import learning_curves, seed_gains
from htla.datasets import Corpus
from htla.experiments import published
from htla.experiments.grids import OPTIONS, Axis
from htla.io.records import counted
from htla.reporting import comparison_text, html, warnings
from htla.reporting.charts.accuracy import accuracy_chart, method_chart
from htla.reporting.charts.sweep import sweep_chart
from htla.reporting.html import figure, tag, text
from htla.reporting.summaries import format_difference


def page(sections: list[str]) -> str:
    preface = text(
        "Every figure is measured, except in the columns marked as published.",
        "DMMC has htla's default parameters and its factored solver.",
    )
    return html.page(f"The experiments of {published.SOURCE}, run by htla", [preface, *sections])


def section(corpus: Corpus, parts: Mapping[str, pd.DataFrame]) -> str:
    """`parts` are one task's records, named as in `reproduction.parts`."""
    if not parts:
        return ""
    first = next(iter(parts.values())).iloc[0]
    pieces = [
        tag("h2", corpus.title),
        tag("p", f"{corpus.credit} Digest {corpus.content.digest}."),
        tag("p", published.difference(corpus.spec, first)),
    ]
    if "methods" in parts:
        pieces += _methods(parts["methods"], parts["few-pairs"])
    if "active" in parts:
        pieces += _active(parts["active"], parts["active-rbf"])
    for param in (name for name in parts if name in OPTIONS):
        pieces += _parameter(param, parts[param])
    return "\n".join(pieces)


def _methods(whole: pd.DataFrame, few: pd.DataFrame) -> Iterator[str]:
    yield tag("h3", "Tables 1 and 2: the six methods")
    yield html.table(comparison_text.method_table(whole))
    yield text(comparison_text.table_caption(whole), comparison_text.comparison_summary(whole))
    yield text(*warnings.of_comparison(whole))
    yield tag("h3", "Figure 2: TSL and DMMC by number of pairs")
    hindsight = bool((few["tuning"] == "hindsight").any())
    yield figure(method_chart(method_means(few), hindsight=hindsight, simulated=False))
    yield text(comparison_text.comparison_summary(few), *warnings.of_comparison(few))


def _active(linear: pd.DataFrame, rbf: pd.DataFrame) -> Iterator[str]:
    rounds = range(1, linear["round"].max() + 1)
    others = linear[linear["strategy"] != "mmd"]
    for kernel, records in {"linear": linear, "RBF": pd.concat([others, rbf])}.items():
        yield tag("h3", f"Figure 3: active selection, with the {kernel} kernel")
        means = learning_curves(records)
        yield figure(accuracy_chart(means, budget=records["pairs"].max(), references={}))
        gains = (
            f"{strategy.title} is {format_difference(seed_gains(records, name, rounds), 'Random')}."
            for name, strategy in STRATEGIES.items()
            if name != BASELINE
        )
        over = f"Over {counted(len(rounds), 'round')} and {counted(means['seeds'].max(), 'seed')}:"
        yield text(over, *gains, *warnings.of_rounds(records, len(rounds)))


def _parameter(param: str, records: pd.DataFrame) -> Iterator[str]:
    yield tag("h3", f"Figure 4: {OPTIONS[param].title}")
    axis = Axis(param, tuple(records["value"].unique()))
    yield figure(sweep_chart(sweep_means(records), axis, simulated=False))
    grid = "The values are the paper's, on our scale, and our default. All pairs are used."
    yield text(grid, comparison_text.sweep_summary(records), *warnings.of_sweep(records))
