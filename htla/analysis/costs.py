"""What each strategy costs for an accuracy, or reaches for a budget. Nothing is extrapolated."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE, leading_first
from htla.analysis.curves import Curve, Curves
from htla.analysis.intervals import ACCURACY, Interval, Unit, bootstrap, estimate, resample
from htla.numerics import Floats

UNITS = {"word": "cost", "document": "pairs"}  # A priced unit, and the field that counts it.
LABEL_PRICE = 0.25  # An example: half a minute of someone who is paid 30 an hour.


class CostQuery(NamedTuple):
    """The prices, and either a target accuracy or a budget."""

    price: float
    per: str
    currency: str
    target: float | None = None
    budget: float | None = None
    label_price: float = LABEL_PRICE
    volume: int | None = None  # How many documents are to be labelled. None is the corpus's own.

    def money(self, amount: float) -> str:
        digits = 0 if amount >= 10 or not amount else 2 if amount >= 0.1 else 4
        return f"{self.currency}{amount:,.{digits}f}"


class Answer(NamedTuple):
    """The point of one strategy's curve that answers a `CostQuery`."""

    strategy: str
    # "first": the target is met in round 1, perhaps with less. "short": the budget does not buy
    # round 1. "beyond": the answer lies past the last round, which the figures then describe.
    limit: str | None
    accuracy: Interval
    cost: Interval
    bought: dict[str, float]  # The mean pairs, words and terms.
    saved: Interval | None  # Random's cost for the same accuracy, as a multiple.
    goals: Floats  # The accuracy in each resample,
    costs: Floats  # and its cost, which is infinite past the last round.


class Costs:
    """A run's curves at a query's prices, on the seeds that most strategies have in round 1."""

    def __init__(self, curves: Curves, query: CostQuery) -> None:
        self.curves, self.query = curves, query
        scored = {name: ~np.isnan(table["accuracy"]) for name, table in curves.tables.items()}
        counts = sum(each[:, curves.rounds == 1].sum(axis=1) for each in scored.values())
        seeds = counts == np.max(counts, initial=1)
        self.seeds, self._tables = curves.seeds[seeds], {}
        for name, table in curves.tables.items():
            # A curve lasts from its start for as long as every seed has an accuracy.
            has = scored[name][seeds]
            started = np.logical_or.accumulate(has.any(axis=0) | (curves.rounds == 1))
            ended = np.logical_or.accumulate(started & ~has.all(axis=0))
            if seeds.any() and (rounds := started & ~ended).any():
                self._tables[name] = {field: table[field][seeds][:, rounds] for field in table}
        self.priced = {
            name: Curve(table["accuracy"], query.price * table[UNITS[query.per]])
            for name, table in self._tables.items()
        }

    def means(self) -> pd.DataFrame:
        """Mean accuracy against mean cost, for each strategy and round."""
        rows = [
            (name, cost.mean(), *estimate(accuracy, ACCURACY)[:4])
            for name, curve in self.priced.items()
            for cost, accuracy in zip(curve.cost.T, curve.accuracy.T, strict=True)
        ]
        return pd.DataFrame(rows, columns=["strategy", "cost", "accuracy", "low", "high", "seeds"])

    @cached_property
    def answers(self) -> dict[str, Answer]:
        """Each strategy's cost for the query's target, or its accuracy for the query's budget."""
        return {name: self._answer(name) for name in self.priced}

    @property
    def leading(self) -> Answer:
        """The answer that the sentences are about, which is fixed and not the winner."""
        return self.answers[leading_first(self.answers)[0]]

    def _answer(self, strategy: str) -> Answer:
        curve, target, budget = self.priced[strategy], self.query.target, self.query.budget or 0
        rounds, mean_costs = np.arange(curve.cost.shape[1], dtype=float), curve.cost.mean(axis=0)
        if target is not None:
            goals = np.full_like(resample(curve.cost[:, 0]), target)
            position = Curve(curve.accuracy, rounds).crossing(goals)[0]
            limit = "beyond" if np.isinf(position) else "first" if position == 0 else None
        else:
            position = np.interp(budget, mean_costs, rounds)
            short = budget < mean_costs[0] * (1 - 1e-9)
            beyond = budget > mean_costs[-1] * (1 + 1e-9)
            limit = "short" if short else "beyond" if beyond else None
        # Each seed's values at that position, between two rounds if need be.
        shares = np.maximum(1 - abs(rounds - min(position, rounds[-1])), 0)
        accuracy, paid = curve.accuracy @ shares, resample(curve.cost @ shares)
        if target is None:
            goals, costs = resample(accuracy), paid
        else:
            costs = curve.crossing(goals)

        saved, is_answered = None, limit not in ("short", "beyond")
        if is_answered and strategy != BASELINE and BASELINE in self.priced:
            saved = self.priced[BASELINE].multiple(goals, costs)
            if saved.bound == "at most":  # Random's cost for the goal is unknown.
                saved = None
            elif limit == "first":
                saved = saved._replace(bound="at least")
        money, table = Unit(self.query.money), self._tables[strategy]
        cost = bootstrap(costs if is_answered else paid, len(self.seeds), money, mean_costs[-1])
        bought = {name: (table[name] @ shares).mean() for name in ("pairs", "words", "terms")}
        level = estimate(accuracy, ACCURACY)
        return Answer(strategy, limit, level, cost, bought, saved, goals, costs)
