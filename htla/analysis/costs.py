"""What each strategy costs for an accuracy, or reaches for a budget. Nothing is extrapolated.

Costs come from the estimator of translations saved: where a mean curve first reaches a goal,
between rounds if need be, with a paired bootstrap over seeds.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE
from htla.analysis.intervals import Estimate, bootstrap_weights, by_seed, estimate
from htla.analysis.savings import first_crossing
from htla.numerics import Floats

UNITS = {"word": "words", "document": "pairs"}  # And the field of the records that counts them.


class CostQuery(NamedTuple):
    """A price, and either a target accuracy or a budget."""

    price: float
    per: str
    currency: str
    target: float | None = None
    budget: float | None = None


class BootstrapInterval(NamedTuple):
    """A bootstrap's value and its 95% interval. Infinity means beyond what was run."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: Floats, seeds: int) -> "BootstrapInterval":
        """The first sample is the real one. An unknown sample counts against both ends."""
        if seeds < 2:
            return cls(float(samples[0]), np.nan, np.nan)
        low, high = (
            np.quantile(np.where(np.isnan(samples), fill, samples)[1:], end, method="nearest")
            for fill, end in ((0, 0.025), (np.inf, 0.975))
        )
        return cls(float(samples[0]), float(low), float(high))


class CostEstimate(NamedTuple):
    """One strategy's answer to an `CostQuery`."""

    strategy: str
    # "first": the target is met in round 1, perhaps with less. "short": the budget does not buy
    # round 1. "beyond": the answer lies past the last round, which the figures then describe.
    bound: str | None
    accuracy: Estimate
    cost: BootstrapInterval
    pairs: float
    words: float
    saved: BootstrapInterval | None = (
        None  # Random's cost for the same accuracy, as a multiple of this one's.
    )


class _Curves(NamedTuple):
    """By seed and round."""

    accuracy: Floats
    cost: Floats
    pairs: Floats
    words: Floats

    def at(self, place: float) -> "_Curves":
        """By seed, at this place between rounds, counted from 0."""
        rounds = np.arange(self.cost.shape[1])
        weights = np.maximum(1 - abs(rounds - place), 0)
        return _Curves(*(table @ weights for table in self))


def _curves(records: pd.DataFrame, ask: CostQuery) -> dict[str, _Curves]:
    """On the seeds that every strategy has, and as far as all of those have an accuracy."""
    scored = records.dropna(subset="accuracy")
    first = scored[scored["round"] == 1].groupby("seed")["strategy"].size()
    scored = scored[scored["seed"].isin(first.index[first == first.max()])]
    found = {}
    for name in scored["strategy"].unique():
        known = by_seed(scored, name).reindex(columns=range(1, scored["round"].max() + 1))
        rounds = known.columns[known.notna().all().cummin()]
        fields = "accuracy", UNITS[ask.per], "pairs", "words"
        accuracy, units, *counts = (
            by_seed(scored, name, f)[rounds].to_numpy(float) for f in fields
        )
        if len(rounds):
            found[name] = _Curves(accuracy, ask.price * units, *counts)
    return found


def estimate_costs(records: pd.DataFrame, ask: CostQuery) -> list[CostEstimate]:
    curves = _curves(records, ask)
    return [_estimate_cost(name, own, curves.get(BASELINE), ask) for name, own in curves.items()]


def _estimate_cost(name: str, own: _Curves, random: _Curves | None, ask: CostQuery) -> CostEstimate:
    seeds, count = own.cost.shape
    shares, places = bootstrap_weights(seeds), np.arange(count, dtype=float)
    if ask.target is not None:
        goals = np.full(len(shares), ask.target)
        place = first_crossing(places, own.accuracy.mean(axis=0)[None], goals[:1])[0]
        bound = "beyond" if np.isinf(place) else "first" if place == 0 else None
        there = own.at(min(place, count - 1))
        costs = first_crossing(shares @ own.cost, shares @ own.accuracy, goals)
    else:
        assert ask.budget is not None
        spent = own.cost.mean(axis=0)
        short, beyond = ask.budget < spent[0] * (1 - 1e-9), ask.budget > spent[-1] * (1 + 1e-9)
        bound = "short" if short else "beyond" if beyond else None
        there = own.at(float(np.interp(ask.budget, spent, places)))
        goals, costs = shares @ there.accuracy, shares @ there.cost

    saved = None
    if bound in ("short", "beyond"):
        costs = shares @ there.cost
    elif random and name != BASELINE:
        needed = first_crossing(shares @ random.cost, shares @ random.accuracy, goals)
        # Where random is there in its first round, it might have been with less.
        if random.accuracy[:, 0].mean() <= goals[0] + 1e-12:
            with np.errstate(invalid="ignore"):
                saved = BootstrapInterval.of(needed / costs, seeds)
    accuracy, cost = estimate(there.accuracy), BootstrapInterval.of(costs, seeds)
    return CostEstimate(name, bound, accuracy, cost, there.pairs.mean(), there.words.mean(), saved)


def cost_curves(records: pd.DataFrame, ask: CostQuery) -> pd.DataFrame:
    """Mean accuracy against mean cost, for each strategy and round."""
    rows = [
        (name, cost.mean(), *estimate(accuracy))
        for name, own in _curves(records, ask).items()
        for cost, accuracy in zip(own.cost.T, own.accuracy.T, strict=True)
    ]
    return pd.DataFrame(rows, columns=["strategy", "cost", "accuracy", "low", "high", "seeds"])
