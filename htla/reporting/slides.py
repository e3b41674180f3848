"""A run's result as a few slides, each with one chart and one message."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import plotly.graph_objects as go

from htla.active.strategies import leading_first, title_of
from htla.analysis import costs
from htla.analysis.costs import CostQuery
from htla.analysis.intervals import estimate, is_by_cost, seed_gains
from htla.analysis.savings import RunResult
from htla.datasets import Corpus
from htla.io.records import plural
from htla.reporting import cost_text, summaries, warnings
from htla.reporting.charts.accuracy import accuracy_chart
from htla.reporting.charts.costs import cost_chart, problem_chart, saving_chart, seeds_chart


class Slide(NamedTuple):
    title: str
    figure: go.Figure
    message: str


def build_slides(
    corpus: Corpus, result: RunResult, query: CostQuery | None = None
) -> Iterator[Slide]:
    """The slides that the result supports. The saving is the last round's, whatever it is."""
    records, last, simulated = result.records, result.last_round, corpus.simulated
    if records.empty:
        return
    first, pairs, (source, target) = records.iloc[0], records["pairs"].max(), corpus.languages
    caveats: dict[str, Any] = {"simulated": simulated, "aligned": warnings.is_aligned(records)}
    by_cost = is_by_cost(records)
    yield Slide(
        "The problem",
        problem_chart(first, pairs, corpus.languages, simulated=simulated),
        f"We have labels for {source} documents and need them for {target} ones. Translations link "
        "the two, and cost money. "
        f"Which {pairs:,} should we buy{': documents, or single words' * by_cost}?",
    )
    if (curves := result.curves()).empty:
        return
    yield Slide(
        "What the translations buy",
        accuracy_chart(curves, budget=pairs, references=result.references, **caveats),
        summaries.curve_summary(records),
    )
    savings = result.savings(last)
    strategy = next(iter(leading_first(savings)), None)
    if strategy:
        title, saving = title_of(strategy), savings[strategy]
        yield Slide(
            "The saving",
            saving_chart(strategy, saving, **caveats),
            summaries.saving_summary(saving, f"what {title} does with"),
        )
    if query:
        yield Slide(
            f"The cost, at {cost_text.format_price(query)}",
            cost_chart(costs.cost_curves(result.extended, query), query, **caveats),
            cost_text.headline(costs.estimate_costs(result.extended, query), query),
        )
    if not strategy:
        return
    if len(gains := seed_gains(result.extended, strategy, range(last, last + 1)).dropna()):
        mean_gain = estimate(gains)
        yield Slide(
            "How sure is this?",
            seeds_chart(strategy, gains, **caveats),
            f"{'At the same cost, ' * by_cost}{title} beats Random in {(gains > 0).sum()} of "
            f"{plural(len(gains), 'repeat')}, "
            f"and its mean gain is {summaries.format_points(mean_gain.mean)} points. "
            + summaries.gain_summary(mean_gain, None),
        )
