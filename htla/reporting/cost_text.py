"""Cost estimates in words, and as a table."""

import math
from collections.abc import Callable
from functools import partial

import pandas as pd

from htla.active.strategies import BASELINE, title_of
from htla.analysis.across_tasks import across_tasks
from htla.analysis.costs import CostEstimate, CostQuery, leading
from htla.analysis.intervals import MIN_SEEDS, BootstrapInterval
from htla.reporting.summaries import Statement, across_tasks_summary


def format_money(amount: float, query: CostQuery) -> str:
    digits = 0 if amount >= 10 or not amount else 2 if amount >= 0.1 else 4
    return f"{query.currency}{amount:,.{digits}f}"


def format_price(query: CostQuery) -> str:
    """The price of one unit, with at least two decimals."""
    price = f"{query.price:,.6f}".rstrip("0")
    return f"{query.currency}{price}{'0' * max(2 - len(price.partition('.')[2]), 0)} a {query.per}"


def statement(estimates: list[CostEstimate], query: CostQuery) -> Statement:
    """The query's answer for the leading strategy and for random."""
    main = leading(estimates)
    random = [each for each in estimates if each.strategy == BASELINE and each is not main]
    if query.target is not None:
        opening, clause = f"To label {100 * query.target:g}% correctly", _target_clause
    else:
        opening, clause = f"For {format_money(query.budget or 0, query)}", _budget_clause
    headline = f"{opening}, {', and '.join(clause(each, query) for each in (main, *random))}."
    return Statement(headline, _saving_sentence(main) if random else _own_interval(main, query))


def across_tasks_note(
    records: pd.DataFrame, estimates: list[CostEstimate], query: CostQuery
) -> str:
    """The saving across tasks, if the `statement` gives this task's."""
    main, unit = leading(estimates), "word" if query.per == "word" else "translation"
    return across_tasks_summary(across_tasks(records, main.strategy, unit)) if main.saved else ""


def _target_clause(estimate: CostEstimate, query: CostQuery) -> str:
    title, cost = title_of(estimate.strategy), format_money(estimate.cost.value, query)
    if estimate.bound == "beyond":
        return f"{title} needs more than {cost}"
    return f"{title} costs {'at most ' * (estimate.bound == 'first')}{cost}"


def _budget_clause(estimate: CostEstimate, query: CostQuery) -> str:
    title, cost = title_of(estimate.strategy), format_money(estimate.cost.value, query)
    if estimate.bound == "short":
        return f"{title} cannot buy its first batch, which costs {cost}"
    if estimate.bound == "beyond":
        return f"{title} was run only as far as {cost}"
    return f"{title} labels {estimate.accuracy.mean:.1%} correctly"


def _own_interval(estimate: CostEstimate, query: CostQuery) -> str:
    if estimate.accuracy.seeds < 2:
        return "One seed gives no interval."
    if query.target is None or estimate.bound:
        _, low, high, _ = estimate.accuracy
        return f"There, the accuracy's 95% interval is {low:.1%} to {high:.1%}."
    return f"The 95% interval is {_span(estimate.cost, partial(format_money, query=query))}."


def _saving_sentence(estimate: CostEstimate) -> str:
    saved, seeds = estimate.saved, estimate.accuracy.seeds
    if not saved:
        return "These runs cannot show a saving."
    if math.isinf(saved.value):
        claim = "Random does not match that as far as it was run"
    else:
        least = "at least " * (estimate.bound == "first")
        claim = f"For the same accuracy, Random costs {least}{saved.value:.1f} times as much"
    if seeds < 2:
        return f"{claim}, on one seed, which gives no interval."
    doubt = ", but there are too few seeds to be sure" * (seeds < MIN_SEEDS)
    doubt = ", but that is within the noise" if saved.includes(1) else doubt
    return f"{claim}{doubt} (95% interval: {_span(saved, _multiple)})."


def _span(interval: BootstrapInterval, text: Callable[[float], str]) -> str:
    """An interval's ends. Infinity, and a multiple of zero, lie beyond what was run."""
    _, low, high = interval
    if math.isinf(low):
        return "beyond the run"
    if math.isinf(high):
        return f"{text(low)} or more" if low else "wider than the run"
    return f"{text(low)} to {text(high)}" if low else f"up to {text(high)}"


def _multiple(ratio: float) -> str:
    return f"{ratio:.1f}×"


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
            "Cost": _with_interval(estimate.cost, partial(format_money, query=query)),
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
    value = "beyond the run" if math.isinf(interval.value) else text(interval.value)
    is_point = math.isnan(interval.low) or text(interval.low) == text(interval.high)
    return value if is_point else f"{value} ({_span(interval, text)})"
