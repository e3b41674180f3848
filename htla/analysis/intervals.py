"""Means and paired gains over seeds, with their 95% intervals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from htla.active.strategies import BASELINE
from htla.config import DMMC
from htla.experiments import published
from htla.experiments.splits import PROVENANCE
from htla.models.methods import EXTRA_METHODS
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


class BootstrapInterval(NamedTuple):
    """A bootstrap's value and its 95% interval. Infinity means beyond what was run."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, samples: Floats, seeds: int) -> "BootstrapInterval":
        """The percentile interval. Sample 0 is the real one, and NaN counts against both ends."""
        if seeds < 2:
            return cls(float(samples[0]), np.nan, np.nan)
        low, high = (
            np.quantile(np.where(np.isnan(samples), fill, samples)[1:], level, method="nearest")
            for fill, level in ((0, 0.025), (np.inf, 0.975))
        )
        return cls(float(samples[0]), float(low), float(high))


def on_shared_seeds(records: pd.DataFrame) -> pd.DataFrame:
    """The records of the seeds that have come furthest, so that partial results stay paired."""
    counts = records.groupby("seed")["seed"].transform("size")
    return records[counts == counts.max()]


def group_means(
    records: pd.DataFrame, by: Sequence[str], fields: Sequence[str] = ()
) -> pd.DataFrame:
    """Each group's mean accuracy with its interval, and the means of some other `fields`."""
    groups = on_shared_seeds(records).groupby(list(by), sort=False)
    rows = [(*key, *seed_interval(accuracies)) for key, accuracies in groups["accuracy"]]
    means = pd.DataFrame(rows, columns=[*by, "accuracy", "low", "high", "seeds"])
    return means.join(groups[list(fields)].mean().reset_index(drop=True))


def method_means(records: pd.DataFrame) -> pd.DataFrame:
    return group_means(records, ["method", "budget"], ["pairs"])


def sweep_means(records: pd.DataFrame, *, crossed: bool = False) -> pd.DataFrame:
    """Mean accuracy and diagnostics at each value, or each pair of values if `crossed`."""
    by = ["value", "versus_value"] if crossed else ["value"]
    return group_means(records, by, ["solution_rank", "sparsity", "mmd", "zero"])


def with_published(records: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean accuracy with all the pairs, beside the published one."""
    first, means = records.iloc[0], method_means(records).drop(columns="budget")
    means.insert(0, "data", first["data"])
    means["published"] = means["method"].map(published.accuracies(first["data"]))
    return means.assign(**first[["tuning", *PROVENANCE]])


def gain_over_best_baseline(records: pd.DataFrame, budget: str) -> tuple[str, pd.Series] | None:
    """The best baseline at this budget, and DMMC's gain over it on each seed."""
    rows = records[(records["budget"] == budget) & ~records["method"].isin(EXTRA_METHODS)]
    by_seed = rows.pivot(index="seed", columns="method", values="accuracy")
    by_seed = by_seed.dropna(axis=1, how="all").dropna()
    if DMMC not in by_seed or by_seed.shape[1] < 2 or by_seed.empty:
        return None
    baseline = by_seed.drop(columns=DMMC).mean().idxmax()
    return baseline, by_seed[DMMC] - by_seed[baseline]
