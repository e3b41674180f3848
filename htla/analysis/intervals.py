"""Means and paired gains with their 95% intervals over seeds, and the bootstrap's weights."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from htla.active.strategies import BASELINE
from htla.numerics import Floats, Stream, seeded_rng

BOOTSTRAP_RESAMPLES = 2_000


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
    """The mean of the values that are not NaN, with its 95% interval."""
    samples = np.asarray(values, dtype=float)
    samples = samples[~np.isnan(samples)]
    count = len(samples)
    if count < 2:
        return Estimate(float(samples[0]) if count else np.nan, np.nan, np.nan, count)
    margin = stdtrit(count - 1, 0.975) * samples.std(ddof=1) / np.sqrt(count)
    mean = float(samples.mean())
    return Estimate(mean, float(mean - margin), float(mean + margin), count)


def seed_interval(values: pd.Series) -> Estimate:
    """An `estimate` with no interval if the seeds agree, as on a fixed split with all its pairs."""
    interval = estimate(values)
    varies = interval.high - interval.low > 1e-9
    return interval if varies else interval._replace(low=np.nan, high=np.nan)


def paired_anova_p(table: Floats) -> float:
    """The p-value of a repeated-measures ANOVA over columns. NaN if there is no residual."""
    rows, columns = table.shape
    if rows < 2 or columns < 2:
        return np.nan
    centred = table - table.mean(axis=1, keepdims=True)
    effects = centred.mean(axis=0)
    residual, degrees = np.square(centred - effects).sum(), (rows - 1) * (columns - 1)
    if residual < 1e-18:
        return np.nan
    f_statistic = rows * np.square(effects).sum() / (columns - 1) / (residual / degrees)
    return float(fdtrc(columns - 1, degrees, f_statistic))


def learning_curves(records: pd.DataFrame) -> pd.DataFrame:
    """Mean accuracy for each strategy and round, over the seeds that every strategy has there."""
    scored = records.dropna(subset="accuracy")
    strategy_counts = scored.groupby(["seed", "round"])["strategy"].transform("size")
    shared = scored[strategy_counts == scored["strategy"].nunique()]
    rows = [
        (name, round_, group["pairs"].mean(), group["words"].mean(), *estimate(group["accuracy"]))
        for name, curve in shared.groupby("strategy", sort=False)
        for round_, group in curve.groupby("round")
    ]
    columns = ["strategy", "round", "pairs", "words", "accuracy", "low", "high", "seeds"]
    return pd.DataFrame(rows, columns=columns)


def by_seed(records: pd.DataFrame, strategy: str, field: str = "accuracy") -> pd.DataFrame:
    """One field of a strategy's records, with a row for each seed and a column for each round."""
    rows = records[records["strategy"] == strategy]
    return rows.pivot(index="seed", columns="round", values=field)


def seed_gains(records: pd.DataFrame, strategy: str, rounds: range) -> pd.Series:
    """Each seed's accuracy above random's on the same split, averaged over these rounds."""
    gains = by_seed(records, strategy) - by_seed(records, BASELINE)
    return gains.reindex(columns=rounds).mean(axis=1, skipna=False)


def gain(records: pd.DataFrame, strategy: str, round_: int) -> Estimate:
    """A strategy's paired gain in accuracy over random, in one round."""
    return estimate(seed_gains(records, strategy, range(round_, round_ + 1)))


def bootstrap_weights(seeds: int) -> Floats:
    """Each seed's weight in the real sample, and then in each resample."""
    rng = seeded_rng(0, Stream.BOOTSTRAP)
    counts = rng.multinomial(seeds, [1 / seeds] * seeds, BOOTSTRAP_RESAMPLES)
    return np.asarray(np.vstack([np.ones(seeds), counts]) / seeds)
