"""The size and the cost of a project's next batch, within its budget."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from htla.active.query import Item
from htla.numerics import Indices
from htla.projects.fits import Fits
from htla.projects.state import ProjectState

SINGLE_WORD = -1  # In place of a document's number of words.


class Proposed(NamedTuple):
    """The lengths of a strategy's picks, which are all that their cost needs."""

    lengths: Indices


def wanted(state: ProjectState, size: int) -> int:
    """How many new picks a batch of this size takes."""
    batch = state.outstanding()
    is_whole_pool = len(batch) == state.pool_size() and state.terms.keys().isdisjoint(batch)
    return 0 if is_whole_pool and not state.settings.buys_words else max(size - len(batch), 0)


def within_budget(state: ProjectState, picks: Sequence[Item]) -> list[Item]:
    return list(compress(picks, _affordable(state, _lengths(state, picks))))


def preview(fits: Fits) -> dict[str, float]:
    """The `terms`, `documents` and `cost` of the default batch, which this does not open."""
    state = fits.state
    batch, count = state.outstanding()[: state.usual_size()], wanted(state, state.usual_size())
    lengths = [SINGLE_WORD if i in state.terms else state.words_in(i) for i in batch]
    if count and state.uncommitted() > 0:

        def propose() -> Proposed:
            return Proposed(np.array(_lengths(state, fits.proposal(count, batch)), np.intp))

        chooser = state.settings.strategy, state.config.term_price, state.config.pay
        about = chooser, count, batch, sorted(state.skipped), sorted(state.dictionary)
        new = fits.stored(Proposed, about, propose, by_labels=False).lengths.tolist()
        lengths += compress(new, _affordable(state, new))
    terms, cost = lengths.count(SINGLE_WORD), sum(_price(state, each) for each in lengths)
    return {"terms": terms, "documents": len(lengths) - terms, "cost": round(cost, 9)}


def _lengths(state: ProjectState, picks: Sequence[Item]) -> list[int]:
    return [SINGLE_WORD if isinstance(i, str) else state.words_in(state.sources[i]) for i in picks]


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
