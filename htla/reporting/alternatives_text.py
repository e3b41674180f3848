"""A strategy's cost against translating every target document and against labelling some."""

import math

import pandas as pd

from htla.active.strategies import title_of
from htla.analysis.alternatives import Approach, Approaches
from htla.analysis.costs import CostQuery
from htla.analysis.intervals import MIN_SEEDS
from htla.experiments.alternatives import LABELLING, TRANSLATING
from htla.reporting.cost_text import format_money, format_price
from htla.reporting.summaries import Statement, capitalized
from htla.wording import plural


def title(approach: Approach, volume: int) -> str:
    """An approach as the subject of a sentence."""
    if approach.name == TRANSLATING:
        return f"translating all {plural(volume, 'document')}"
    if approach.name != LABELLING:
        return title_of(approach.name)
    if not approach.is_known:
        return "labelling enough documents"
    if not approach.documents:
        return "buying nothing"
    documents = plural(approach.documents, "document")
    return f"labelling {'all ' * (approach.documents == volume)}{documents}"


def name(approach: Approach, volume: int) -> str:
    """An approach as the name of a row or a bar."""
    text = capitalized(title(approach, volume))
    is_strategy = approach.name not in (TRANSLATING, LABELLING)
    return f"{text}, with {plural(approach.documents, 'translation')}" if is_strategy else text


def cost(approach: Approach, query: CostQuery) -> str:
    """An approach's cost, or its bounds."""
    return _span(approach.least[0], approach.most[0], query)


def _span(least: float, most: float, query: CostQuery) -> str:
    if math.isinf(most):
        return f"over {format_money(least, query)}"
    return " to ".join(dict.fromkeys(format_money(end, query) for end in (least, most)))


def statement(approaches: Approaches, query: CostQuery) -> Statement:
    """Which is cheaper for the goal: the strategy, or the best alternative."""
    pairs, rival = approaches.pairs, approaches.rivals[0]
    first, second = (rival, pairs) if rival.is_cheaper(pairs) else (pairs, rival)
    titles = [title(each, approaches.volume) for each in (first, second)]
    costs = [cost(each, query) for each in (first, second)]
    opening = f"For {round(100 * approaches.goal, 1):g}% accuracy,"
    if not first.is_cheaper(second):
        return Statement(
            f"{opening} we cannot tell whether {titles[0]} or {titles[1]} is cheaper.",
            f"The first costs {costs[0]}, and the second {costs[1]}.{_shortfall(approaches)}",
        )
    others = approaches.rivals if first is pairs else [pairs]
    close = next((each for each in others if not first.is_surely_cheaper(each)), None)
    verdict = f"{'may be' if close else 'is'} {'cheapest' if first is pairs else 'cheaper'}"
    uncertainty = _uncertainty(first, second, close, approaches.volume, query)
    return Statement(
        f"{opening} {titles[0]} {verdict}: {costs[0]}, against {costs[1]} for {titles[1]}.",
        uncertainty + _shortfall(approaches),
    )


def _uncertainty(
    first: Approach, second: Approach, close: Approach | None, volume: int, query: CostQuery
) -> str:
    """How sure it is that `first` is cheaper. Its lead over `close` is within the noise."""
    if first.seeds < 2:
        return "One seed gives no interval."
    intervals = _intervals(first, second, query)
    if close is second:
        return f"The gap is within the noise: {intervals}."
    if close:
        third, span = capitalized(title(close, volume)), _span(*close.interval, query)
        return f"{third} may cost as little: its 95% interval is {span}."
    doubt = ", on too few seeds to be sure" * (first.seeds < MIN_SEEDS)
    return f"{capitalized(intervals)}{doubt}."


def _intervals(first: Approach, second: Approach, query: CostQuery) -> str:
    """The intervals of the costs that vary. A budget, for one, is the same on every seed."""
    spans = {
        place: _span(*each.interval, query)
        for place, each in (("first", first), ("second", second))
        if not math.isclose(*each.interval)
    }
    if len(spans) == 2:
        return f"their 95% intervals are {' and '.join(spans.values())}"
    alone = (f"the {place} cost's 95% interval is {span}" for place, span in spans.items())
    return next(alone, "the costs do not vary with the seed")


def _shortfall(approaches: Approaches) -> str:
    """What the sentence's costs leave unsaid."""
    pairs, labelling = approaches.pairs, approaches.labelling
    text = f" {title_of(pairs.name)} got only to {pairs.accuracy:.1%}." * (not pairs.is_known)
    if pairs.accuracy > approaches.goal + 1e-9:
        text += f" {title_of(pairs.name)} is past it in round 1, so smaller rounds may cost less."
    if (translating := approaches.translating).accuracy < approaches.goal:
        text += f" Translating everything reaches only {accuracy(translating)}."
    if labelling.is_known and not labelling.documents:
        text += " The strings that the languages share are enough for our refined model."
    return text


def prices(query: CostQuery) -> str:
    label = format_price(query._replace(price=query.label_price, per="label"))
    return f"{format_price(query)} and {label}"


def table(approaches: Approaches, query: CostQuery) -> pd.DataFrame:
    """A row for each approach, with its cost's 95% interval in brackets."""
    rows = []
    for approach in approaches.all:
        value, (low, high) = cost(approach, query), approach.interval
        interval = "" if math.isnan(low) else _span(low, high, query)
        rows.append(
            (
                name(approach, approaches.volume),
                value if interval in ("", value) else f"{value} ({interval})",
                accuracy(approach),
            )
        )
    return pd.DataFrame(rows, columns=["Approach", "Cost", "Accuracy"])


def accuracy(approach: Approach) -> str:
    if approach.name == TRANSLATING:
        return f"about {approach.accuracy:.0%}"
    if approach.name == LABELLING and not approach.is_known:
        return f"{approach.accuracy:.1%} from {plural(approach.documents, 'label')}"
    return f"{approach.accuracy:.1%}{' so far' * (not approach.is_known)}"


def basis(source: str) -> str:
    """How the alternatives' accuracies were measured."""
    return (
        f"Translating all is taken to score as {source} texts do. "
        "Labels alone train our refined model, which is scored on the other documents."
    )
