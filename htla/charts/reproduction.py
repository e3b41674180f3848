"""A reproduction's tables and figures, as one HTML page that needs no network."""

from collections.abc import Iterator, Mapping

import pandas as pd

from htla.charts import document
from htla.charts.accuracy import accuracy_chart
from htla.charts.document import figure, tag, text
from htla.charts.methods import method_chart
from htla.charts.sweep import sweep_chart
from htla.corpora import Corpus
from htla.selection import BASELINE, STRATEGIES
from htla.studies import notices, published, rankings
from htla.studies.axes import OPTIONS, Axis
from htla.studies.readings import counted
from htla.studies.statistics import curves, seed_gains


def page(sections: list[str]) -> str:
    preface = text(
        "Every figure is measured, except in the columns marked as published.",
        "DMMC has htla's default parameters and its factored solver.",
    )
    return document.page(
        f"The experiments of {published.SOURCE}, run by htla", [preface, *sections]
    )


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
    yield document.table(rankings.method_table(whole))
    yield text(rankings.table_caption(whole), rankings.comparison_reading(whole))
    yield text(*notices.of_comparison(whole))
    yield tag("h3", "Figure 2: TSL and DMMC by number of pairs")
    hindsight = bool((few["tuning"] == "hindsight").any())
    yield figure(method_chart(rankings.method_means(few), hindsight=hindsight, simulated=False))
    yield text(rankings.comparison_reading(few), *notices.of_comparison(few))


def _active(linear: pd.DataFrame, rbf: pd.DataFrame) -> Iterator[str]:
    rounds = range(1, linear["round"].max() + 1)
    others = linear[linear["strategy"] != "mmd"]
    for kernel, records in {"linear": linear, "RBF": pd.concat([others, rbf])}.items():
        yield tag("h3", f"Figure 3: active selection, with the {kernel} kernel")
        means = curves(records)
        yield figure(accuracy_chart(means, budget=records["pairs"].max(), references={}))
        gains = (
            f"{strategy.title} is {rankings.gap(seed_gains(records, name, rounds), 'Random')}."
            for name, strategy in STRATEGIES.items()
            if name != BASELINE
        )
        over = f"Over {counted(len(rounds), 'round')} and {counted(means['seeds'].max(), 'seed')}:"
        yield text(over, *gains, *notices.of_rounds(records, len(rounds)))


def _parameter(param: str, records: pd.DataFrame) -> Iterator[str]:
    yield tag("h3", f"Figure 4: {OPTIONS[param].title}")
    axis = Axis(param, tuple(records["value"].unique()))
    yield figure(sweep_chart(rankings.sweep_means(records), axis, simulated=False))
    grid = "The values are the paper's, on our scale, and our default. All pairs are used."
    yield text(grid, rankings.sweep_reading(records), *notices.of_sweep(records))
