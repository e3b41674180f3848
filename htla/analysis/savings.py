"""The saving: how many translations random needs to match a strategy."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from htla.active.strategies import BASELINE
from htla.analysis.intervals import bootstrap_weights, by_seed
from htla.numerics import Floats


class Saving(NamedTuple):
    """The pairs that random needs to match a strategy, as a multiple of that strategy's pairs.

    A multiple is infinite where random has not matched it yet. It is then above `explored`.
    """

    ratio: float
    low: float
    high: float
    explored: float
    pairs: float
    seeds: int
    at_most: bool  # Random matched it in its first round, and might have with fewer pairs.

    @property
    def settled(self) -> bool:
        """Whether more rounds of random could no longer change it."""
        return not np.isinf([self.ratio, self.high]).any()


def saving(records: pd.DataFrame, strategy: str, round_: int) -> Saving | None:
    """A strategy's saving, with a paired bootstrap over seeds. None if no seed has both curves."""
    in_round = records[(records["strategy"] == strategy) & (records["round"] == round_)]
    active = in_round.set_index("seed")
    random = by_seed(records, BASELINE)
    random_so_far = random.reindex(columns=range(1, round_ + 1)).dropna()
    seeds = active["accuracy"].dropna().index.intersection(random_so_far.index)
    if seeds.empty:
        return None
    random = random.loc[seeds].dropna(axis=1)
    budgets = by_seed(records, BASELINE, "pairs").loc[seeds, random.columns].mean().to_numpy()
    goals, curve = active.loc[seeds, "accuracy"].to_numpy(), random.to_numpy()
    pairs = float(active.loc[seeds, "pairs"].mean())

    count = len(seeds)
    weights = bootstrap_weights(count)
    ratios = first_crossing(budgets, weights @ curve, weights @ goals) / pairs
    low, high = np.quantile(ratios[1:], [0.025, 0.975], method="nearest")
    if count < 2:
        low = high = np.nan
    at_most = bool(curve[:, 0].mean() > goals.mean() + 1e-12)
    explored = budgets[-1] / pairs
    return Saving(float(ratios[0]), float(low), float(high), explored, pairs, count, at_most)


def savings_by_strategy(records: pd.DataFrame, round_: int) -> dict[str, Saving]:
    """The saving of each active strategy that has one. Empty without random."""
    names = list(records["strategy"].unique())
    if BASELINE not in names:
        return {}
    active = (name for name in names if name != BASELINE)
    return {name: saved for name in active if (saved := saving(records, name, round_))}


def first_crossing(budgets: Floats, curves: Floats, goals: Floats) -> Floats:
    """For each curve, the budget at which it first reaches its goal, between rounds if need be."""
    budgets = np.broadcast_to(budgets, curves.shape)
    reached = curves >= goals[:, None] - 1e-12
    after = reached.argmax(axis=1)
    before = np.maximum(after - 1, 0)
    rows = np.arange(len(curves))
    start, rise = curves[rows, before], curves[rows, after] - curves[rows, before]
    share = (goals - start) / np.where(after > 0, rise, np.inf)
    crossing = budgets[rows, before] + share * (budgets[rows, after] - budgets[rows, before])
    return np.where(reached.any(axis=1), crossing, np.inf)
