"""Means, paired gains and translations saved, each with its 95% interval over seeds."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from htla.arrays import Floats, Stream, generator
from htla.selection import BASELINE

RESAMPLES = 2_000


class Estimate(NamedTuple):
    """A mean with Student's interval. One seed has no interval, and its bounds are NaN."""

    mean: float
    low: float
    high: float
    seeds: int

    @property
    def within_noise(self) -> bool:
        return not (self.low > 0 or self.high < 0)


def estimate(values: pd.Series | Floats) -> Estimate:
    known = np.asarray(values, dtype=float)
    known = known[~np.isnan(known)]
    count = len(known)
    if count < 2:
        return Estimate(float(known[0]) if count else np.nan, np.nan, np.nan, count)
    margin = stdtrit(count - 1, 0.975) * known.std(ddof=1) / np.sqrt(count)
    mean = float(known.mean())
    return Estimate(mean, float(mean - margin), float(mean + margin), count)


def chance_of_differences(table: Floats) -> float:
    """The p-value of an analysis of variance over columns, paired by row. NaN with no noise."""
    rows, columns = table.shape
    if rows < 2 or columns < 2:
        return np.nan
    within_rows = table - table.mean(axis=1, keepdims=True)
    effects = within_rows.mean(axis=0)
    noise, freedom = np.square(within_rows - effects).sum(), (rows - 1) * (columns - 1)
    if noise < 1e-18:
        return np.nan
    ratio = rows * np.square(effects).sum() / (columns - 1) / (noise / freedom)
    return float(fdtrc(columns - 1, freedom, ratio))


def curves(records: pd.DataFrame) -> pd.DataFrame:
    """Mean accuracy for each strategy and round, over the seeds that every strategy has there."""
    scored = records.dropna(subset="accuracy")
    present = scored.groupby(["seed", "round"])["strategy"].transform("size")
    shared = scored[present == scored["strategy"].nunique()]
    rows = [
        (name, round_, group["pairs"].mean(), group["words"].mean(), *estimate(group["accuracy"]))
        for name, own in shared.groupby("strategy", sort=False)
        for round_, group in own.groupby("round")
    ]
    columns = ["strategy", "round", "pairs", "words", "accuracy", "low", "high", "seeds"]
    return pd.DataFrame(rows, columns=columns)


def by_seed(records: pd.DataFrame, strategy: str, field: str = "accuracy") -> pd.DataFrame:
    own = records[records["strategy"] == strategy]
    return own.pivot(index="seed", columns="round", values=field)


def seed_gains(records: pd.DataFrame, strategy: str, rounds: range) -> pd.Series:
    """Each seed's accuracy above random's on the same split, averaged over these rounds."""
    gaps = by_seed(records, strategy) - by_seed(records, BASELINE)
    return gaps.reindex(columns=rounds).mean(axis=1, skipna=False)


def gain(records: pd.DataFrame, strategy: str, round_: int) -> Estimate:
    return estimate(seed_gains(records, strategy, range(round_, round_ + 1)))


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
    """The interval is a paired bootstrap over seeds. None if no seed has both accuracies."""
    own = records[(records["strategy"] == strategy) & (records["round"] == round_)]
    own = own.set_index("seed")
    random = by_seed(records, BASELINE)
    as_far = random.reindex(columns=range(1, round_ + 1)).dropna()
    seeds = own["accuracy"].dropna().index.intersection(as_far.index)
    if seeds.empty:
        return None
    random = random.loc[seeds].dropna(axis=1)
    budgets = by_seed(records, BASELINE, "pairs").loc[seeds, random.columns].mean().to_numpy()
    goals, curve = own.loc[seeds, "accuracy"].to_numpy(), random.to_numpy()
    pairs = float(own.loc[seeds, "pairs"].mean())

    count = len(seeds)
    shares = resampled_shares(count)
    ratios = first_crossing(budgets, shares @ curve, shares @ goals) / pairs
    low, high = np.quantile(ratios[1:], [0.025, 0.975], method="nearest")
    if count < 2:
        low = high = np.nan
    at_most = bool(curve[:, 0].mean() > goals.mean() + 1e-12)
    explored = budgets[-1] / pairs
    return Saving(float(ratios[0]), float(low), float(high), explored, pairs, count, at_most)


def savings(records: pd.DataFrame, round_: int) -> dict[str, Saving]:
    """By active strategy, for those that have one. Empty without random."""
    names = list(records["strategy"].unique())
    if BASELINE not in names:
        return {}
    active = (name for name in names if name != BASELINE)
    return {name: found for name in active if (found := saving(records, name, round_))}


def resampled_shares(seeds: int) -> Floats:
    """Each seed's weight in the real sample, and then in each resample."""
    counts = generator(0, Stream.BOOTSTRAP).multinomial(seeds, [1 / seeds] * seeds, RESAMPLES)
    return np.asarray(np.vstack([np.ones(seeds), counts]) / seeds)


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
