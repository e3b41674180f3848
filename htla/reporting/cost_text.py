"""Cost estimates in words, and as a table."""

import math
from collections.abc import Callable

import pandas as pd

from htla.active.strategies import BASELINE, leading_first, title_of
from htla.analysis.costs import CostEstimate, CostQuery
from htla.analysis.intervals import BootstrapInterval


def _money(amount: float, query: CostQuery) -> str:
    digits = 0 if amount >= 10 else 2 if amount >= 0.1 else 4
    return f"{query.currency}{amount:,.{digits}f}"


def format_price(query: CostQuery) -> str:
    """The price of one unit, with at least two decimals."""
    price = f"{query.price:,.6f}".rstrip("0")
    return f"{query.currency}{price}{'0' * max(2 - len(price.partition('.')[2]), 0)} a {query.per}"


def headline(estimates: list[CostEstimate], query: CostQuery) -> str:
    """The query's answer for random and the last strategy, which is fixed and not the winner."""
    if not estimates:
        return "No strategy has an accuracy, so there is nothing to price."
    by_strategy = {estimate.strategy: estimate for estimate in estimates}
    main = by_strategy[leading_first(by_strategy)[0]]
    with_random = BASELINE in by_strategy and main.strategy != BASELINE
    compared = [main, by_strategy[BASELINE]] if with_random else [main]
    if query.target is not None:
        opening, clause = f"To label {100 * query.target:g}% correctly", _target_clause
    else:
        opening, clause = f"For {_money(query.budget or 0, query)}", _budget_clause
    sentence = f"{opening}, {', and '.join(clause(estimate, query) for estimate in compared)}."
    return f"{sentence} {_saving_sentence(main)}" if with_random else sentence


def _target_clause(estimate: CostEstimate, query: CostQuery) -> str:
    title, cost = title_of(estimate.strategy), _money(estimate.cost.value, query)
    if estimate.bound == "beyond":
        return f"{title} does not get there with the {cost} that was run"
    return f"{title} costs {'at most ' * (estimate.bound == 'first')}{cost}"


def _budget_clause(estimate: CostEstimate, query: CostQuery) -> str:
    title, cost = title_of(estimate.strategy), _money(estimate.cost.value, query)
    if estimate.bound == "short":
        return f"{title} cannot buy its first batch, which costs {cost}"
    if estimate.bound == "beyond":
        return f"{title} was run only as far as {cost}"
    return f"{title} labels {estimate.accuracy.mean:.1%} correctly"


def _saving_sentence(estimate: CostEstimate) -> str:
    saved = estimate.saved
    if not saved:
        return "These runs cannot show a saving."
    if math.isinf(saved.value):
        claim = "Random does not match that as far as it was run"
    else:
        least = "at least " * (estimate.bound == "first")
        claim = f"For the same accuracy, Random costs {least}{saved.value:.1f} times as much"
    return f"{claim}{_uncertainty(saved, estimate.accuracy.seeds)}."


def _uncertainty(saved: BootstrapInterval, seeds: int) -> str:
    if math.isnan(saved.low):
        return ", on one seed, which gives no interval"
    interval = f" (95% interval {_multiple(saved.low)} to {_multiple(saved.high)})"
    if round(saved.low, 6) <= 1 <= round(saved.high, 6):
        return f"{interval}, but that is within the noise"
    return interval + ", but there are too few seeds to be sure" * (seeds < 5)


def _multiple(ratio: float) -> str:
    """A ratio of costs. Zero and infinity both stand for a cost beyond what was run."""
    return f"{ratio:.1f}×" if 0 < ratio < math.inf else "unknown"


def table(estimates: list[CostEstimate], query: CostQuery) -> pd.DataFrame:
    """A row for each strategy's estimate, with 95% intervals in brackets."""
    notes = {
        "first": "Met in round 1, so it may cost less",
        "short": "Round 1 is over the budget",
        "beyond": "Its last round: the answer lies beyond",
    }
    has_terms = any(estimate.terms for estimate in estimates)
    rows = [
        {
            "Strategy": title_of(estimate.strategy),
            "Note": notes.get(estimate.bound or "", ""),
            "Cost": _with_interval(estimate.cost, lambda amount: _money(amount, query)),
            "Accuracy": _with_interval(BootstrapInterval(*estimate.accuracy[:3]), "{:.1%}".format),
            "Documents": f"{estimate.pairs - estimate.terms:,.0f}",
            "Single words": f"{estimate.terms:,.0f}" if has_terms else "",
            "Words in all" if has_terms else "Words": f"{estimate.words:,.0f}",
            "Random's cost over this": _with_interval(estimate.saved, _multiple),
        }
        for estimate in estimates
    ]
    frame = pd.DataFrame(rows)
    return frame.loc[:, (frame != "").any()]


def _with_interval(interval: BootstrapInterval | None, text: Callable[[float], str]) -> str:
    if not interval:
        return ""
    value, low, high = ("beyond the run" if math.isinf(end) else text(end) for end in interval)
    return value if math.isnan(interval.low) or low == high else f"{value} ({low} to {high})"
