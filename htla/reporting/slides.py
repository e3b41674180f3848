"""A run's result as a few slides: a sentence to repeat, its uncertainty, and a chart of both."""

from collections.abc import Iterator
from typing import NamedTuple

import plotly.graph_objects as go

from htla.active.strategies import title_of
from htla.analysis.alternatives import Approaches
from htla.analysis.curves import Curves
from htla.datasets import Corpus
from htla.reporting import cost_text, round_text
from htla.reporting.charts.accuracy import accuracy_spec
from htla.reporting.charts.axis import SHORT_TITLES
from htla.reporting.charts.costs import approaches_chart, cost_chart, saving_chart, seeds_chart
from htla.wording import Statement, plural


class Slide(NamedTuple):
    topic: str
    statement: Statement
    figure: go.Figure
    note: str = ""


def build_slides(
    corpus: Corpus, curves: Curves, approaches: Approaches | None = None
) -> Iterator[Slide]:
    """The slides that the result supports. The saving is the last round's, whatever it is."""
    last, (source, target) = curves.last_round, corpus.languages
    if not (reading := round_text.readings(curves).get(last)):
        return
    if approaches:
        yield Slide(
            f"The problem: we have {source} labels, and need {approaches.volume:,} {target} ones",
            cost_text.approaches_statement(approaches),
            approaches_chart(approaches),
            cost_text.approaches_basis(source),
        )
    figure = go.Figure(accuracy_spec(curves)).update_yaxes(title=SHORT_TITLES[curves.metric])
    yield Slide("What the translations buy", Statement(*reading[:2]), figure, reading.levels)
    if saving := next(iter(curves.savings(last).values()), None):
        gain = curves.gain(saving.strategy, last)
        yield Slide(
            "The saving",
            round_text.saving_statement(saving, gain, curves.metric_noun),
            saving_chart(curves, saving),
            round_text.across_tasks_summary(curves, saving.strategy, saving.noun),
        )
    if approaches:
        yield Slide(
            f"The cost of choosing well, at {cost_text.price(approaches.costs.query)}",
            cost_text.strategies_statement(approaches.costs),
            cost_chart(approaches.costs),
            cost_text.across_tasks_note(approaches.costs),
        )
    if saving and gain.seeds:
        wins = (curves.gains(saving.strategy)[last] > 0).sum()
        headline = (
            f"{'At the same cost, ' if curves.by_cost else ''}{title_of(saving.strategy)} beats "
            f"Random in {wins} of {plural(gain.seeds, 'repeat')}."
        )
        statement = Statement(headline, f"Its mean gain is {gain.against()}.")
        yield Slide("How sure is this?", statement, seeds_chart(curves, saving.strategy))
