"""The size and the cost of a project's next batch, within its budget."""

from collections.abc import Sequence
from itertools import compress, cycle, islice

from htla.active.query import Item
from htla.active.strategies import STRATEGIES
from htla.models.vocabulary import evenly
from htla.projects.state import ProjectState

SINGLE_WORD = -1  # In place of a document's number of words.
DEAR_WORD = 8  # In words of running text. At about this price, documents teach as much.


def wanted(state: ProjectState, size: int) -> int:
    """How many new picks a batch of this size takes."""
    batch = state.outstanding()
    is_whole_pool = len(batch) == state.pool_size() and state.terms.keys().isdisjoint(batch)
    return 0 if is_whole_pool and not state.settings.buys_words else max(size - len(batch), 0)


def within_budget(state: ProjectState, picks: Sequence[Item]) -> list[Item]:
    lengths = [
        SINGLE_WORD if isinstance(i, str) else state.words_in(state.sources[i]) for i in picks
    ]
    return list(compress(picks, _affordable(state, lengths)))


def estimate(state: ProjectState) -> dict[str, float]:
    """The `terms`, `documents` and `cost` of the next default batch. Choosing it takes a fit."""
    if not (lengths := _lengths_of(state, state.outstanding())):
        likely = list(islice(cycle(_likely_lengths(state)), state.usual_size()))
        lengths = list(compress(likely, _affordable(state, likely)))
    terms, cost = lengths.count(SINGLE_WORD), sum(_price(state, each) for each in lengths)
    return {"terms": terms, "documents": len(lengths) - terms, "cost": round(cost, 9)}


def _likely_lengths(state: ProjectState) -> list[int]:
    """Those of the latest purchases that the strategy could repeat, or else of a usual start."""
    strategy = STRATEGIES[state.settings.strategy]
    if not (strategy.buys_documents and state.pool):
        return [SINGLE_WORD] if strategy.buys_words else []
    bought = [i for i in state.purchases if state.rows[i].source]
    latest = [i for i in bought if strategy.buys_words or i not in state.terms]
    if latest:
        return _lengths_of(state, latest[-state.usual_size() :])
    has_words = len(state.translations) > state.document_pairs
    if strategy.buys_words and not has_words and state.config.term_price < DEAR_WORD:
        return [SINGLE_WORD]
    return _lengths_of(state, evenly(state.pool, state.usual_size()))


def _lengths_of(state: ProjectState, places: Sequence[int]) -> list[int]:
    return [SINGLE_WORD if i in state.terms else state.words_in(i) for i in places]


def _price(state: ProjectState, length: int) -> float:
    prices = state.prices
    return float(prices.cost(terms=1) if length == SINGLE_WORD else prices.cost(1, length))


def _affordable(state: ProjectState, lengths: Sequence[int]) -> list[bool]:
    """Which picks the budget covers, taking the best first."""
    left, covered = state.uncommitted() + 1e-9, []
    for price in (_price(state, length) for length in lengths):
        covered.append(price <= left)
        left -= price if covered[-1] else 0
    return covered
