"""Costs in words and tables: the strategies', and the leading one's against the alternatives."""

from collections.abc import Iterator

import pandas as pd

from htla.active.strategies import BASELINE, title_of
from htla.analysis.alternatives import LABELLING, TRANSLATING, Approach, Approaches
from htla.analysis.costs import Answer, CostQuery, Costs
from htla.datasets.metrics import METRICS
from htla.reporting.round_text import ACHIEVES, across_tasks_summary
from htla.wording import Statement, capitalized, plural, sentence

_AIMS = {"accuracy": "To label {:g}% correctly", "macro_f1": "For a macro-F1 of {:g}%"}
_LIMITS = {
    "first": "Met in round 1, so it may cost less",
    "short": "Round 1 is over the budget",
    "beyond": "Its last round: the answer lies beyond",
}


def price(query: CostQuery) -> str:
    """The price of one unit, with at least two decimals."""
    whole, _, decimals = f"{query.price:,.6f}".rstrip("0").partition(".")
    return f"{query.currency}{whole}.{decimals:0<2} a {query.per}"


def prices(query: CostQuery) -> str:
    return f"{price(query)} and {price(query._replace(price=query.label_price, per='label'))}"


def strategies_statement(costs: Costs) -> Statement:
    """The query's answer for the leading strategy and for random."""
    query, main = costs.query, costs.leading
    random = costs.answers.get(BASELINE, main)
    shown = [main] if random is main else [main, random]
    metric, measure = costs.curves.metric, costs.curves.metric_noun
    if query.target is None:
        opening = f"For {query.money(query.budget or 0)}"
        clauses = (f"{title_of(each.strategy)} {_budget_clause(each, metric)}" for each in shown)
    else:
        opening = _AIMS[metric].format(100 * query.target)
        clauses = (f"{title_of(each.strategy)} {_target_clause(each)}" for each in shown)
    if saved := main.saved:
        doubt = f"For the same {measure}, Random costs {saved} as much ({saved.doubt})"
    elif len(shown) > 1:
        doubt = "These runs cannot show a saving"
    elif query.target is None or main.limit:
        doubt = f"There, the {measure} is {main.accuracy} ({main.accuracy.doubt})"
    else:
        doubt = main.cost.doubt
    return Statement(f"{opening}, {', and '.join(clauses)}.", sentence(doubt))


def _target_clause(answer: Answer) -> str:
    verbs = {"beyond": "needs more than", "first": "costs at most", None: "costs"}
    return f"{verbs[answer.limit]} {answer.cost}"


def _budget_clause(answer: Answer, metric: str) -> str:
    return {
        "short": f"cannot buy its first batch, which costs {answer.cost}",
        "beyond": f"was run only as far as {answer.cost}",
        None: ACHIEVES[metric].format(answer.accuracy),
    }[answer.limit]


def across_tasks_note(costs: Costs) -> str:
    """The saving across tasks, if the `strategies_statement` gives this task's."""
    main, noun = costs.leading, "word" if costs.query.per == "word" else "translation"
    return across_tasks_summary(costs.curves, main.strategy, noun) if main.saved else ""


def strategies_table(costs: Costs) -> pd.DataFrame:
    """A row for each strategy's answer, with 95% intervals in brackets."""
    has_terms = any(answer.bought["terms"] for answer in costs.answers.values())
    frame = pd.DataFrame(
        {
            "Strategy": title_of(name),
            "Note": _LIMITS.get(answer.limit or "", ""),
            "Cost": answer.cost.cell(),
            METRICS[costs.curves.metric]: answer.accuracy.cell(),
            "Documents": f"{answer.bought['pairs'] - answer.bought['terms']:,.0f}",
            "Single words": f"{answer.bought['terms']:,.0f}" if has_terms else "",
            "Words in all" if has_terms else "Words": f"{answer.bought['words']:,.0f}",
            "Random's cost over this": answer.saved.cell() if answer.saved else "",
        }
        for name, answer in costs.answers.items()
    )
    return frame.loc[:, (frame != "").any()]


def approaches_statement(approaches: Approaches) -> Statement:
    """Which is cheaper for the goal: the strategy, or the best alternative."""
    pairs, best = approaches.pairs, approaches.alternatives[0]
    first, second = (best, pairs) if best.is_cheaper(pairs) else (pairs, best)
    one, other = (_title(each, approaches.volume) for each in (first, second))
    opening = f"For {round(100 * approaches.goal, 1):g}% {approaches.costs.curves.metric_noun},"
    if not first.is_cheaper(second):
        headline = f"{opening} we cannot tell whether {one} or {other} is cheaper."
        doubt = f"The first costs {cost_of(first)}, and the second {cost_of(second)}"
    else:
        others = approaches.alternatives if first is pairs else [pairs]
        close = next((each for each in others if not first.is_surely_cheaper(each)), None)
        verdict = f"{'may be' if close else 'is'} {'cheapest' if first is pairs else 'cheaper'}"
        amounts = f"{cost_of(first)}, against {cost_of(second)}"
        headline = f"{opening} {one} {verdict}: {amounts} for {other}."
        doubt = _doubt(first, second, close, approaches.volume)
    return Statement(headline, " ".join([sentence(doubt), *_shortfalls(approaches)]))


def _doubt(first: Approach, second: Approach, close: Approach | None, volume: int) -> str:
    """How sure it is that `first` is cheaper. Its lead over `close` is within the noise."""
    if first.cost.seeds < 2:
        return first.cost.doubt
    if close and close is not second:
        return f"{_title(close, volume)} may cost as little ({close.cost.doubt})"
    # A budget, for one, is the same on every seed.
    costs = {"first": first.cost, "second": second.cost}
    spans = {place: cost.span for place, cost in costs.items() if cost.varies}
    alone = (f"the {place} cost's 95% interval is {span}" for place, span in spans.items())
    doubt = next(alone, "the costs do not vary with the seed")
    if len(spans) == 2:
        doubt = f"their 95% intervals are {' and '.join(spans.values())}"
    return f"the gap is within the noise: {doubt}" if close else doubt + first.cost.caveat


def _shortfalls(approaches: Approaches) -> Iterator[str]:
    """What the sentence's costs leave unsaid."""
    pairs, translating, labelling = approaches.all
    if not pairs.is_known:
        yield f"{title_of(pairs.name)} got only to {pairs.accuracy:.1%}."
    if pairs.accuracy > approaches.goal + 1e-9:
        yield f"{title_of(pairs.name)} is past it in round 1, so smaller rounds may cost less."
    if translating.accuracy < approaches.goal:
        yield f"Translating everything reaches only {accuracy_of(translating)}."
    if labelling.is_known and not labelling.documents:
        yield "The strings that the languages share are enough for our refined model."


def approaches_table(approaches: Approaches) -> pd.DataFrame:
    """A row for each approach, with its cost's 95% interval in brackets."""
    rows = [
        (name_of(each, approaches.volume), each.cost.cell(cost_of(each)), accuracy_of(each))
        for each in approaches.all
    ]
    return pd.DataFrame(rows, columns=["Approach", "Cost", METRICS[approaches.costs.curves.metric]])


def approaches_basis(source: str) -> str:
    """How the alternatives' accuracies were measured."""
    return (
        f"Translating all is taken to score as {source} texts do. "
        "Labels alone train our refined model, which is scored on the other documents."
    )


def _title(approach: Approach, volume: int) -> str:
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
    return (
        f"labelling all {documents}" if approach.documents == volume else f"labelling {documents}"
    )


def name_of(approach: Approach, volume: int) -> str:
    """An approach as the name of a row or a bar."""
    text = capitalized(_title(approach, volume))
    is_strategy = approach.name not in (TRANSLATING, LABELLING)
    return f"{text}, with {plural(approach.documents, 'translation')}" if is_strategy else text


def cost_of(approach: Approach) -> str:
    """An approach's cost, or its bounds."""
    return approach.cost._replace(low=approach.least[0], high=approach.most[0]).span


def accuracy_of(approach: Approach) -> str:
    if approach.name == TRANSLATING:
        return f"about {approach.accuracy:.0%}"
    if approach.is_known:
        return f"{approach.accuracy:.1%}"
    extent = (
        f"from {plural(approach.documents, 'label')}" if approach.name == LABELLING else "so far"
    )
    return f"{approach.accuracy:.1%} {extent}"
