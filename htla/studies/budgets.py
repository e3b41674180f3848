"""Numbers of random pairs, as `--pairs` gives them."""

import logging
from collections.abc import Sequence

from htla.errors import InputError
from htla.settings import listed
from htla.studies.readings import EMPTY_POOL, counted
from htla.studies.splits import Splits

log = logging.getLogger(__name__)

ALL = "all"
Budget = int | None  # None is the whole pool.


def parse_budgets(given: str | int | Sequence[str | int]) -> list[Budget]:
    budgets: list[Budget] = []
    for text in listed(given):
        if text != ALL and not (text.isdecimal() and int(text) > 0):
            raise InputError(f"pairs must be whole numbers from 1, or {ALL}, not {text!r}.")
        budgets.append(None if text == ALL else int(text))
    return budgets


def parse_budget(given: str | int) -> Budget:
    budget, *others = parse_budgets(given)
    if others:
        raise InputError(f"A sweep takes one number of pairs, not {given}.")
    return budget


def within_pool(budgets: Sequence[Budget], splits: Splits, seed: int) -> list[Budget]:
    """In rising order, with the whole pool in place of what it cannot supply."""
    pool = len(splits[seed].groundwork.task.pool)
    if not pool:
        raise InputError(EMPTY_POOL)
    counts = sorted({budget for budget in budgets if budget})
    if over := [str(count) for count in counts if count > pool]:
        size, asked = counted(pool, "pair"), " and ".join(over)
        log.warning("The pool has only %s, so all of it stands in for %s.", size, asked)
    if over or None in budgets:
        return [*(count for count in counts if count < pool), None]
    return [*counts]


def deciding_seed(splits: Splits, seed: int, budget: Budget, *, stochastic: bool) -> int:
    """0 where no seed can make a difference, so that one computation serves them all."""
    if stochastic or not splits.corpus.content.fixed:
        return seed
    return seed if budget and budget < len(splits[seed].groundwork.task.pool) else 0
