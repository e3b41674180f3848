"""Means, paired gains and translations saved, each with its 95% interval over seeds."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from htla.active.strategies import BASELINE
from htla.numerics import Floats, Stream, seeded_rng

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


def seed_interval(values: pd.Series) -> Estimate:
    """Seeds that changed nothing, as on a fixed split with all its pairs, give no interval."""
    found = estimate(values)
    return found if found.high - found.low > 1e-9 else found._replace(low=np.nan, high=np.nan)


def paired_anova_p(table: Floats) -> float:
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


def learning_curves(records: pd.DataFrame) -> pd.DataFrame:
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


def bootstrap_weights(seeds: int) -> Floats:
    """Each seed's weight in the real sample, and then in each resample."""
    counts = seeded_rng(0, Stream.BOOTSTRAP).multinomial(seeds, [1 / seeds] * seeds, RESAMPLES)
    return np.asarray(np.vstack([np.ones(seeds), counts]) / seeds)
