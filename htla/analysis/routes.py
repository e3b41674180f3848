"""What each route costs for a target, or reaches for a budget, and which of them to take.

Nothing is extrapolated. Every comparison is paired, since all routes share seeds and resamples.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE, LABELS
from htla.analysis.curves import Curve
from htla.analysis.intervals import (
    ACCURACY,
    MIN_SEEDS,
    Interval,
    Unit,
    bootstrap,
    estimate,
    resample,
)
from htla.analysis.means import metric_of
from htla.numerics import Floats
from htla.settings.prices import Goal, Prices
from htla.wording import rough_money

WORDS_FIRST = "mixed"
ROUTES = WORDS_FIRST, "design", BASELINE, LABELS  # The strategies, each of which is a curve.
# The single points: where every curve starts, and the routes that buy nothing or everything.
START, DICTIONARY, TRANSLATING, LABELLING = "start", "dictionary", "translating", "labelling"
CHANCE = 0.025  # The share of resamples that a 95% interval leaves on one side.


class Route(NamedTuple):
    """A route's points. Each array has a row for each seed, and a column for each point."""

    accuracy: Floats
    documents: Floats
    words: Floats  # In those documents.
    terms: Floats
    labels: Floats

    def money(self, prices: Prices) -> Floats:
        return np.asarray(prices.cost(*self[1:]))

    @property
    def items(self) -> Floats:
        """The mean number of purchases at each point."""
        return np.asarray((self.documents + self.terms + self.labels).mean(axis=0))

    def at(self, items: float) -> "Route":
        """The one point with so many purchases, between two others if need be."""
        shares = [np.interp(items, self.items, each) for each in np.eye(len(self.items))]
        return Route(*((values @ shares)[:, None] for values in self))


class Answer(NamedTuple):
    """The point of one route that answers the question, or its nearest if none does."""

    name: str
    point: Route
    cost: float
    is_possible: bool  # Whether it reaches the target, or fits the budget.
    is_cut_short: bool  # Whether it was not measured as far as the question asks.
    costs: Floats  # For a target, in each resample; infinite where that does not reach it.

    @property
    def accuracy(self) -> Interval:
        return estimate(self.point.accuracy[:, 0], ACCURACY)


class Routes:
    """A `RoutesRun`'s records at these prices. The `metric` takes the place of accuracy."""

    def __init__(
        self, records: pd.DataFrame, prices: Prices, goal: Goal, metric: str | None = None
    ) -> None:
        self.records, self.prices, self.metric = records, prices, metric or metric_of(records)
        self.budget, self.seeds = goal.budget, records["seed"].nunique()
        everything = self._route(TRANSLATING)
        self.volume = goal.volume or round(
            records["pairs"][records["strategy"] == TRANSLATING].mean()
        )
        routes = {name: self._route(name) for name in (START, DICTIONARY, *ROUTES)}
        self.routes = {name: each for name, each in routes.items() if each.accuracy.size}
        self.curves = [name for name in ROUTES if name in self.routes]
        if everything.accuracy.size:
            scale, none = self.volume / everything.documents, 0 * everything.terms
            sizes = scale * everything.documents, scale * everything.words
            self.routes[TRANSLATING] = Route(everything.accuracy, *sizes, none, none)
            self.routes[LABELLING] = Route(none + 1, none, none, none, none + self.volume)
        self.target = None if self.budget is not None else (goal.target or self._suggestion()) / 100

    def _route(self, name: str) -> Route:
        """A route's points that every seed has."""
        rows = self.records[
            self.records["strategy"].isin([name, *([START] if name in ROUTES else [])])
        ]
        fields = [self.metric, "pairs", "words", "terms", "labels"]
        values = np.full((len(fields), self.seeds, max(rows["round"], default=0) + 1), np.nan)
        seeds = np.unique(self.records["seed"]).searchsorted(rows["seed"])
        values[:, seeds, rows["round"].to_numpy(int)] = rows[fields].to_numpy(float).T
        is_whole = np.asarray(~np.isnan(values).any(axis=(0, 1)))
        if name in ROUTES and not is_whole[1:].any():  # It had nothing to buy.
            is_whole[:] = False
        accuracy, pairs, words, terms, labels = values[:, :, is_whole]
        return Route(accuracy, pairs - terms, words - terms, terms, labels)

    def _suggestion(self) -> float:
        """The highest whole percentage that every curve surely reaches."""
        highest = (resample(self.routes[name].accuracy).max(axis=1) for name in self.curves)
        return max(math.floor(100 * min((np.quantile(h, CHANCE) for h in highest), default=0)), 1)

    def means(self, name: str) -> pd.DataFrame:
        """A route's mean money and accuracy at each point, with the accuracy's interval."""
        route = self.routes[name]
        scores = [estimate(column, ACCURACY)[:4] for column in route.accuracy.T]
        frame = pd.DataFrame(scores, columns=["accuracy", "low", "high", "seeds"])
        return frame.assign(money=route.money(self.prices).mean(axis=0))

    @cached_property
    def answers(self) -> dict[str, Answer]:
        return {name: self._answer(name, route) for name, route in self.routes.items()}

    def _answer(self, name: str, route: Route) -> Answer:
        """Only whole things can be bought, so the number is rounded up or down to suit."""
        money, items, is_curve = route.money(self.prices), route.items, name in ROUTES
        means, costs = money.mean(axis=0), np.empty(0)
        if self.target is None:
            budget = (self.budget or 0) * (1 + 1e-9)
            count: float = math.floor(np.interp(budget, means, items) + 1e-6)
            is_possible, is_cut_short = means[0] <= budget, means[-1] * (1 + 1e-6) < budget
        else:
            goals = np.full_like(resample(money[:, 0]), self.target)
            costs = Curve(route.accuracy, money).crossing(goals)
            count = np.ceil(Curve(route.accuracy, items).crossing(goals)[0] - 1e-6)
            is_possible = not (is_cut_short := math.isinf(count))
        point = route.at(min(count, items[-1]))
        cost = float(point.money(self.prices).mean())
        return Answer(name, point, cost, is_possible, is_curve and is_cut_short, costs)

    def cost_interval(self, answer: Answer) -> Interval:
        """For a target, the doubt about a route's cost."""
        unit = Unit(lambda amount: rough_money(amount, self.prices.symbol))
        interval = bootstrap(answer.costs, self.seeds, unit, self._explored(answer))
        return (
            interval._replace(high=max(interval.high, answer.cost)) if interval.varies else interval
        )

    @cached_property
    def ranked(self) -> list[Answer]:
        """The routes that answer the question, the one to take first."""
        first = {each.name for each in self.leading[:1]}
        return [*self.leading[:1], *(each for each in self._by_merit if each.name not in first)]

    @cached_property
    def leading(self) -> list[Answer]:
        """The best route and those that tie with it, the cheapest first."""
        best = self._by_merit[:1]
        tied = best + [each for each in self._by_merit[1:] if self.ties(best[0], each)]
        return sorted(tied, key=self._outlay) if self.target is None else tied

    @cached_property
    def _by_merit(self) -> list[Answer]:
        def has_moved(answer: Answer) -> bool:  # Or it is only the curves' common start.
            return (
                answer.name not in ROUTES
                or answer.point.items[0] > self.routes[answer.name].items[0]
            )

        answers = [each for each in self.answers.values() if each.is_possible and has_moved(each)]
        if self.target is None:
            return sorted(answers, key=lambda each: -each.accuracy.value)
        return sorted(answers, key=lambda each: each.cost)

    def _outlay(self, answer: Answer) -> float:
        """The money that it takes. What is left for want of a whole purchase is no saving."""
        is_limited = answer.name in ROUTES and not answer.is_cut_short
        return (self.budget or 0) if is_limited else answer.cost

    def ties(self, answer: Answer, other: Answer) -> bool:
        """Whether the seeds leave it open which of two is better. Too few seeds cannot tell."""
        if self.seeds < MIN_SEEDS:
            return False
        if self.target is None:
            return estimate((answer.point.accuracy - other.point.accuracy)[:, 0]).within_noise
        is_cheaper = other.costs < np.minimum(answer.costs, self._explored(answer))
        is_as_dear = answer.cost > 0 and math.isclose(answer.cost, other.cost)
        return is_as_dear or bool(np.mean(is_cheaper[1:]) > CHANCE)

    def _explored(self, answer: Answer) -> float:
        return float(self.routes[answer.name].money(self.prices)[:, -1].mean())
