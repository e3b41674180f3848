"""A run's findings as a few scenes, each one chart and one message, for slides and reports."""

from collections.abc import Iterator
from typing import NamedTuple

import plotly.graph_objects as go

from htla.active.strategies import STRATEGIES
from htla.analysis import costs
from htla.analysis.costs import CostQuery
from htla.analysis.intervals import gain, learning_curves, seed_gains
from htla.analysis.saving_run import RunResult
from htla.datasets import Corpus
from htla.io.records import counted
from htla.reporting import cost_text, summaries
from htla.reporting.charts.accuracy import accuracy_chart
from htla.reporting.charts.costs import cost_chart, problem_chart, saving_chart, seeds_chart


class Slide(NamedTuple):
    title: str
    figure: go.Figure
    message: str


def build_slides(
    corpus: Corpus, findings: RunResult, ask: CostQuery | None = None
) -> Iterator[Slide]:
    """Those that the findings can support. The saving is the last round's, whatever it is."""
    records, last, simulated = findings.records, findings.last_round, corpus.simulated
    if records.empty:
        return
    first, bought, (source, target) = records.iloc[0], records["pairs"].max(), corpus.languages
    yield Slide(
        "The problem",
        problem_chart(first, bought, corpus.languages, simulated=simulated),
        f"We have labels for {source} documents and need them for {target} ones. Translations link "
        f"the two, and cost money. Which {bought:,} should we buy?",
    )
    if (means := learning_curves(records)).empty:
        return
    yield Slide(
        "What the translations buy",
        accuracy_chart(means, budget=bought, references=findings.references, simulated=simulated),
        summaries.curve_summary(records),
    )
    savings = findings.savings(last)
    name = next((name for name in reversed(STRATEGIES) if name in savings), None)
    if name:
        title, saved = STRATEGIES[name].title, savings[name]
        yield Slide(
            "The saving",
            saving_chart(name, saved, simulated=simulated),
            summaries.saving_summary(saved, f"what {title} does with"),
        )
    if ask:
        yield Slide(
            f"The cost, at {cost_text.price_text(ask)}",
            cost_chart(costs.cost_curves(findings.extended, ask), ask, simulated=simulated),
            cost_text.headline(costs.estimate_costs(findings.extended, ask), ask),
        )
    if name:
        gains, gained = (
            seed_gains(records, name, range(last, last + 1)).dropna(),
            gain(records, name, last),
        )
        yield Slide(
            "How sure is this?",
            seeds_chart(name, gains, simulated=simulated),
            f"{title} beats Random in {(gains > 0).sum()} of {counted(len(gains), 'repeat')}, "
            f"and its mean gain is {summaries.format_points(gained.mean)} points. "
            + summaries.gain_summary(gained, None),
        )
