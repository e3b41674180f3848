"""What each strategy costs for an accuracy, or reaches for a budget. Nothing is extrapolated.

Costs come from the estimator of translations saved: where a mean curve first reaches a goal,
between rounds if need be, with a paired bootstrap over seeds.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE, leading_first
from htla.analysis.intervals import (
    ACCURACY,
    BootstrapInterval,
    Estimate,
    bootstrap_weights,
    by_seed,
    estimate,
)
from htla.analysis.savings import first_crossing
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


class Resamples(NamedTuple):
    """An estimate's accuracy and its cost's bounds: for the real sample, then each resample."""

    seeds: list[int]
    goals: Floats
    least: Floats
    most: Floats  # Infinite where the goal lies past the last round.


class CostEstimate(NamedTuple):
    """One strategy's answer to a `CostQuery`."""

    strategy: str
    # "first": the target is met in round 1, perhaps with less. "short": the budget does not buy
    # round 1. "beyond": the answer lies past the last round, which the figures then describe.
    bound: str | None
    accuracy: Estimate
    cost: BootstrapInterval
    pairs: float
    words: float
    terms: float
    saved: BootstrapInterval | None  # Random's cost for the same accuracy, divided by `cost`.
    resamples: Resamples


class _Curves(NamedTuple):
    """One strategy's results, with a row for each seed and a column for each round."""

    accuracy: Floats
    cost: Floats
    pairs: Floats
    words: Floats
    terms: Floats

    def at(self, position: float) -> "_Curves":
        """Each seed's values, interpolated at a fractional round that is counted from 0."""
        rounds = np.arange(self.cost.shape[1])
        weights = np.maximum(1 - abs(rounds - position), 0)
        return _Curves(*(table @ weights for table in self))


def _shared_seeds(records: pd.DataFrame) -> list[int]:
    """The seeds on which most strategies have an accuracy in round 1."""
    counts = records[records["round"] == 1].dropna(subset="accuracy").groupby("seed").size()
    return list(counts.index[counts == counts.max()])


def _curves(records: pd.DataFrame, query: CostQuery) -> dict[str, _Curves]:
    """Each strategy's curves on the seeds that all share, while every seed has an accuracy."""
    seeds = _shared_seeds(records)
    scored = records[records["seed"].isin(seeds)].dropna(subset="accuracy")
    curves = {}
    for name in scored["strategy"].unique():
        accuracies = by_seed(scored, name)
        first = min(accuracies.columns[0], 1)
        accuracies = accuracies.reindex(columns=range(first, scored["round"].max() + 1))
        rounds = accuracies.columns[accuracies.notna().all().cummin()]
        if len(rounds) and len(accuracies) == len(seeds):
            accuracy, units, *counts = (
                by_seed(scored, name, field)[rounds].to_numpy(float)
                for field in ("accuracy", UNITS[query.per], "pairs", "words", "terms")
            )
            curves[name] = _Curves(accuracy, query.price * units, *counts)
    return curves


def estimate_costs(records: pd.DataFrame, query: CostQuery) -> list[CostEstimate]:
    """Each strategy's cost for the query's target, or its accuracy for the query's budget."""
    by_strategy, seeds = _curves(records, query), _shared_seeds(records)
    random = by_strategy.get(BASELINE)
    return [
        _estimate_cost(name, curves, random, query, seeds) for name, curves in by_strategy.items()
    ]


def leading(estimates: list[CostEstimate]) -> CostEstimate:
    """The estimate that the sentences are about, which is fixed and not the winner."""
    by_strategy = {estimate.strategy: estimate for estimate in estimates}
    return by_strategy[leading_first(by_strategy)[0]]


def _estimate_cost(
    strategy: str, curves: _Curves, random: _Curves | None, query: CostQuery, seeds: list[int]
) -> CostEstimate:
    rounds = curves.cost.shape[1]
    weights, positions = bootstrap_weights(len(seeds)), np.arange(rounds, dtype=float)
    if query.target is not None:
        goals = np.full(len(weights), query.target)
        position = first_crossing(positions, curves.accuracy.mean(axis=0)[None], goals[:1])[0]
        bound = "beyond" if np.isinf(position) else "first" if position == 0 else None
        point = curves.at(min(position, rounds - 1))
        costs = first_crossing(weights @ curves.cost, weights @ curves.accuracy, goals)
    else:
        assert query.budget is not None
        mean_costs = curves.cost.mean(axis=0)
        short = query.budget < mean_costs[0] * (1 - 1e-9)
        beyond = query.budget > mean_costs[-1] * (1 + 1e-9)
        bound = "short" if short else "beyond" if beyond else None
        point = curves.at(float(np.interp(query.budget, mean_costs, positions)))
        goals, costs = weights @ point.accuracy, weights @ point.cost

    least = np.where(np.isinf(costs), weights @ curves.cost[:, -1], costs)
    saved, resamples = None, Resamples(seeds, goals, least, costs)
    if bound in ("short", "beyond"):
        costs = weights @ point.cost
    elif random and strategy != BASELINE:
        random_costs = first_crossing(weights @ random.cost, weights @ random.accuracy, goals)
        # If random passes the goal in its first round, its cost for the goal is unknown.
        if random.accuracy[:, 0].mean() <= goals[0] + 1e-12:
            with np.errstate(invalid="ignore"):
                saved = BootstrapInterval.of(random_costs / costs, len(seeds))
    accuracy, cost = estimate(point.accuracy, ACCURACY), BootstrapInterval.of(costs, len(seeds))
    pairs, words, terms = point.pairs.mean(), point.words.mean(), point.terms.mean()
    return CostEstimate(strategy, bound, accuracy, cost, pairs, words, terms, saved, resamples)


def cost_curves(records: pd.DataFrame, query: CostQuery) -> pd.DataFrame:
    """Mean accuracy against mean cost, for each strategy and round."""
    rows = [
        (name, cost.mean(), *estimate(accuracy, ACCURACY))
        for name, curves in _curves(records, query).items()
        for cost, accuracy in zip(curves.cost.T, curves.accuracy.T, strict=True)
    ]
    return pd.DataFrame(rows, columns=["strategy", "cost", "accuracy", "low", "high", "seeds"])
