"""A budget's quotes in words, and as a table."""

import math
from collections.abc import Callable

import pandas as pd

from htla.active.strategies import BASELINE, STRATEGIES
from htla.analysis.costs import BootstrapInterval, CostEstimate, CostQuery


def money(amount: float, ask: CostQuery) -> str:
    digits = 0 if amount >= 10 else 2 if amount >= 0.1 else 4
    return f"{ask.currency}{amount:,.{digits}f}"


def price_text(ask: CostQuery) -> str:
    price = f"{ask.price:,.6f}".rstrip("0")
    return f"{ask.currency}{price}{'0' * max(2 - len(price.partition('.')[2]), 0)} a {ask.per}"


def headline_estimate(quotes: list[CostEstimate]) -> CostEstimate | None:
    """The strategy that a headline is about. It is fixed in advance, and not whichever won."""
    order = list(STRATEGIES)
    return max(quotes, key=lambda quote: order.index(quote.strategy), default=None)


def headline(quotes: list[CostEstimate], ask: CostQuery) -> str:
    if not (lead := headline_estimate(quotes)):
        return "No strategy has an accuracy, so there is nothing to price."
    shown = [lead, *(quote for quote in quotes if quote.strategy == BASELINE != lead.strategy)]
    if ask.target is not None:
        opening, parts = f"To label {100 * ask.target:g}% correctly", map(_cost, shown, [ask] * 2)
    else:
        opening, parts = f"For {money(ask.budget or 0, ask)}", map(_reach, shown, [ask] * 2)
    return f"{opening}, {', and '.join(parts)}. {saving_sentence(lead) * (len(shown) > 1)}".strip()


def _cost(quote: CostEstimate, ask: CostQuery) -> str:
    title, cost = STRATEGIES[quote.strategy].title, money(quote.cost.value, ask)
    if quote.bound == "beyond":
        return f"{title} does not get there with the {cost} that was run"
    return f"{title} costs {'at most ' * (quote.bound == 'first')}{cost}"


def _reach(quote: CostEstimate, ask: CostQuery) -> str:
    title, cost = STRATEGIES[quote.strategy].title, money(quote.cost.value, ask)
    if quote.bound == "short":
        return f"{title} cannot buy its first batch, which costs {cost}"
    if quote.bound == "beyond":
        return f"{title} was run only as far as {cost}"
    return f"{title} labels {quote.accuracy.mean:.1%} correctly"


def saving_sentence(quote: CostEstimate) -> str:
    saved = quote.saved
    if not saved:
        return "These runs cannot show a saving."
    if math.isinf(saved.value):
        claim = "Random does not match that as far as it was run"
    else:
        least = "at least " * (quote.bound == "first")
        claim = f"For the same accuracy, Random costs {least}{saved.value:.1f} times as much"
    return f"{claim}{_uncertainty(saved, quote.accuracy.seeds)}."


def _uncertainty(saved: BootstrapInterval, seeds: int) -> str:
    if math.isnan(saved.low):
        return ", on one seed, which gives no interval"
    span = f" (95% interval {_multiple(saved.low)} to {_multiple(saved.high)})"
    if round(saved.low, 6) <= 1 <= round(saved.high, 6):
        return f"{span}, but that is within the noise"
    return span + ", but there are too few seeds to be sure" * (seeds < 5)


def _multiple(ratio: float) -> str:
    """Zero and infinity both stand for a cost that lies beyond what was run."""
    return f"{ratio:.1f}×" if 0 < ratio < math.inf else "unknown"


def table(quotes: list[CostEstimate], ask: CostQuery) -> pd.DataFrame:
    """The brackets hold 95% intervals."""
    notes = {
        "first": "Met in round 1, so it may cost less",
        "short": "Round 1 is over the budget",
        "beyond": "Its last round: the answer lies beyond",
    }
    rows = [
        {
            "Strategy": STRATEGIES[quote.strategy].title,
            "Note": notes.get(quote.bound or "", ""),
            "Cost": _with_interval(quote.cost, lambda amount: money(amount, ask)),
            "Accuracy": _with_interval(BootstrapInterval(*quote.accuracy[:3]), "{:.1%}".format),
            "Documents": f"{quote.pairs:,.0f}",
            "Words": f"{quote.words:,.0f}",
            "Random's cost over this": _with_interval(quote.saved, _multiple),
        }
        for quote in quotes
    ]
    found = pd.DataFrame(rows)
    return found.loc[:, (found != "").any()]


def _with_interval(span: BootstrapInterval | None, text: Callable[[float], str]) -> str:
    if not span:
        return ""
    value, low, high = ("beyond the run" if math.isinf(end) else text(end) for end in span)
    return value if math.isnan(span.low) or low == high else f"{value} ({low} to {high})"
