"""A run's result as a few slides: a sentence to repeat, its uncertainty, and a chart of both."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import plotly.graph_objects as go

from htla.active.strategies import leading_first, title_of
from htla.analysis.across_tasks import across_tasks
from htla.analysis.alternatives import Costing
from htla.analysis.intervals import (
    MIN_SEEDS,
    by_seed,
    estimate,
    gain,
    is_by_cost,
    seed_gains,
)
from htla.analysis.savings import RunResult, Saving
from htla.datasets import Corpus
from htla.reporting import alternatives_text, cost_text, round_text, summaries, warnings
from htla.reporting.charts.accuracy import accuracy_chart
from htla.reporting.charts.axis import SHORT_TITLE
from htla.reporting.charts.costs import approaches_chart, cost_chart, saving_chart, seeds_chart
from htla.reporting.summaries import Statement
from htla.wording import plural


class Slide(NamedTuple):
    topic: str
    statement: Statement
    figure: go.Figure
    note: str = ""


def build_slides(
    corpus: Corpus, result: RunResult, costing: Costing | None = None
) -> Iterator[Slide]:
    """The slides that the result supports. The saving is the last round's, whatever it is."""
    records, last, (source, target) = result.records, result.last_round, corpus.languages
    if records.empty or (curves := result.curves()).empty:
        return
    caveats: dict[str, Any] = {
        "simulated": corpus.simulated,
        "aligned": warnings.is_aligned(records),
    }
    if costing:
        yield Slide(
            f"The problem: we have {source} labels, and need {costing.approaches.volume:,} "
            f"{target} ones",
            alternatives_text.statement(costing.approaches, costing.query),
            approaches_chart(costing.approaches, costing.query, **caveats),
            alternatives_text.basis(source),
        )
    pairs = records["pairs"].max()
    figure = accuracy_chart(curves, budget=pairs, references=result.references, **caveats)
    figure.update_yaxes(title=SHORT_TITLE)
    readings = round_text.readings(result.extended, curves)
    *statement, levels = readings[max(readings)]
    yield Slide("What the translations buy", Statement(*statement), figure, levels)
    savings = result.savings(last)
    if strategy := next(iter(leading_first(savings)), None):
        saving = savings[strategy]
        across = across_tasks(records, strategy, saving.unit)
        yield Slide(
            "The saving",
            _saving_statement(result, strategy, saving),
            saving_chart(strategy, saving, across, **caveats),
            summaries.across_tasks_summary(across),
        )
    if costing:
        yield Slide(
            f"The cost of choosing well, at {cost_text.format_price(costing.query)}",
            cost_text.statement(costing.estimates, costing.query),
            cost_chart(result.extended, costing, **caveats),
            cost_text.across_tasks_note(records, costing.estimates, costing.query),
        )
    if not strategy:
        return
    if len(gains := seed_gains(result.extended, strategy, range(last, last + 1)).dropna()):
        headline = (
            f"{'At the same cost, ' * is_by_cost(records)}{title_of(strategy)} beats Random in "
            f"{(gains > 0).sum()} of {plural(len(gains), 'repeat')}."
        )
        uncertainty = f"Its mean gain is {summaries.format_gain(estimate(gains))}."
        figure = seeds_chart(strategy, gains, **caveats)
        yield Slide("How sure is this?", Statement(headline, uncertainty), figure)


def _saving_statement(result: RunResult, strategy: str, saving: Saving) -> Statement:
    title, bought, last = title_of(strategy), f"{saving.unit}s", result.last_round
    opening = f"For {by_seed(result.records, strategy)[last].mean():.0%} accuracy,"
    ratio = summaries.with_bound(saving, f"{saving.capped.value:.1f}")
    claim = f"Random needs {ratio} times as many {bought}"
    if math.isnan(saving.low):
        return Statement(f"{opening} {claim} as {title}.", "One seed gives no interval.")
    interval = f"95% interval is {summaries.saving_interval(saving)}"
    if saving.within_noise:
        headline = f"{opening} we cannot be sure that {title} saves any {bought}."
        return Statement(headline, f"{claim}, but the {interval}.")
    doubt = ", on too few seeds to be sure" * (saving.seeds < MIN_SEEDS)
    if gain(result.extended, strategy, last).within_noise:
        doubt = ", but the gap in accuracy behind it is within the noise"
    return Statement(f"{opening} {claim} as {title}.", f"The {interval}{doubt}.")
