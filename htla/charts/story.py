"""A run's findings as a few scenes, each one chart and one message, for slides and reports."""

from collections.abc import Iterator
from typing import NamedTuple

import plotly.graph_objects as go

from htla.charts.accuracy import accuracy_chart
from htla.charts.spending import cost_chart, problem_chart, saving_chart, seeds_chart
from htla.corpora import Corpus
from htla.selection import STRATEGIES
from htla.studies import quotations, readings, spending
from htla.studies.findings import Findings
from htla.studies.readings import counted
from htla.studies.spending import Ask
from htla.studies.statistics import curves, gain, seed_gains


class Scene(NamedTuple):
    title: str
    figure: go.Figure
    message: str


def scenes(corpus: Corpus, findings: Findings, ask: Ask | None = None) -> Iterator[Scene]:
    """Those that the findings can support. The saving is the last round's, whatever it is."""
    records, last, simulated = findings.records, findings.last_round, corpus.simulated
    if records.empty:
        return
    first, bought, (source, target) = records.iloc[0], records["pairs"].max(), corpus.languages
    yield Scene(
        "The problem",
        problem_chart(first, bought, corpus.languages, simulated=simulated),
        f"We have labels for {source} documents and need them for {target} ones. Translations link "
        f"the two, and cost money. Which {bought:,} should we buy?",
    )
    if (means := curves(records)).empty:
        return
    yield Scene(
        "What the translations buy",
        accuracy_chart(means, budget=bought, references=findings.references, simulated=simulated),
        readings.curve_reading(records),
    )
    savings = findings.savings(last)
    name = next((name for name in reversed(STRATEGIES) if name in savings), None)
    if name:
        title, saved = STRATEGIES[name].title, savings[name]
        yield Scene(
            "The saving",
            saving_chart(name, saved, simulated=simulated),
            readings.saving_reading(saved, f"what {title} does with"),
        )
    if ask:
        yield Scene(
            f"The cost, at {quotations.price_text(ask)}",
            cost_chart(spending.cost_curves(findings.extended, ask), ask, simulated=simulated),
            quotations.headline(spending.quotes(findings.extended, ask), ask),
        )
    if name:
        gains, gained = (
            seed_gains(records, name, range(last, last + 1)).dropna(),
            gain(records, name, last),
        )
        yield Scene(
            "How sure is this?",
            seeds_chart(name, gains, simulated=simulated),
            f"{title} beats Random in {(gains > 0).sum()} of {counted(len(gains), 'repeat')}, "
            f"and its mean gain is {readings.points(gained.mean)} points. "
            + readings.comparison_reading(gained, None),
        )
