"""Means and paired gains over seeds, with their 95% intervals."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from htla.active.strategies import BASELINE, buys_words
from htla.compute.splits import PROVENANCE
from htla.experiments import published
from htla.models.methods import EXTRA_METHODS
from htla.numerics import Floats, Stream, seeded_rng
from htla.settings import DMMC

Value = TypeVar("Value")

BOOTSTRAP_RESAMPLES = 2_000
MIN_SEEDS = 5  # A bootstrap over fewer is known to come out too narrow.
AMOUNTS = "pairs", "words", "terms", "cost"  # The fields that count what was bought.
# The possible values of an accuracy, and of a difference between two.
ACCURACY, DIFFERENCE = (0.0, 1.0), (-1.0, 1.0)


class Estimate(NamedTuple):
    """A mean with Student's interval. One seed has no interval, and its bounds are NaN."""

    mean: float
    low: float
    high: float
    seeds: int

    @property
    def within_noise(self) -> bool:
        return not (self.low > 0 or self.high < 0)


def estimate(values: pd.Series | Floats, possible: tuple[float, float] = DIFFERENCE) -> Estimate:
    """The mean of the values that are not NaN, with its 95% interval cut to what is possible."""
    samples = np.asarray(values, dtype=float)
    samples = samples[~np.isnan(samples)]
    count = len(samples)
    if count < 2:
        return Estimate(float(samples[0]) if count else np.nan, np.nan, np.nan, count)
    margin = stdtrit(count - 1, 0.975) * samples.std(ddof=1) / np.sqrt(count)
    mean = float(samples.mean())
    low, high = max(mean - margin, possible[0]), min(mean + margin, possible[1])
    return Estimate(mean, float(low), float(high), count)


def seed_interval(values: pd.Series, possible: tuple[float, float] = DIFFERENCE) -> Estimate:
    """An `estimate` with no interval if the seeds agree, as on a fixed split with all its pairs."""
    interval = estimate(values, possible)
    varies = interval.high - interval.low > 1e-9
    return interval if varies else interval._replace(low=np.nan, high=np.nan)


def geometric_mean(ratios: Sequence[float]) -> Estimate:
    """The mean of multiples, with Student's interval on their logarithms."""
    *logarithms, count = estimate(np.log(ratios), (-np.inf, np.inf))
    mean, low, high = np.exp(logarithms).tolist()
    return Estimate(mean, low, high, int(count))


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


def is_by_cost(records: pd.DataFrame) -> bool:
    """Whether strategies compare by `cost`. A word and a document are not the same purchase."""
    return buys_words(set(records["strategy"].to_numpy()))


def learning_curves(records: pd.DataFrame) -> pd.DataFrame:
    """Mean accuracy for each strategy and round, over the seeds that every strategy has there.

    By cost, rounds need not match, so a curve goes on where another has nothing left to buy.
    """
    # In NumPy, since a page waits for this at every redraw.
    scored = records["accuracy"].notna().to_numpy()
    fields = "strategy", "seed", "round", "accuracy"
    names, seeds, rounds, accuracies = (records[field].to_numpy()[scored] for field in fields)
    amounts = [records[field].to_numpy()[scored] for field in AMOUNTS]
    points = list(zip(seeds, rounds, strict=True))
    counts, strategies = Counter(points), len(set(names))
    if is_by_cost(records):
        points = [(seed, 1) for seed in seeds]
    groups: dict[str, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, point in enumerate(points):
        if counts[point] == strategies:
            groups[names[row]][rounds[row]].append(row)
    rows = [
        (name, round_, *(a[group].mean() for a in amounts), *estimate(accuracies[group], ACCURACY))
        for name, curve in groups.items()
        for round_, group in sorted(curve.items())
    ]
    columns = ["strategy", "round", *AMOUNTS, "accuracy", "low", "high", "seeds"]
    return pd.DataFrame(rows, columns=columns)


def by_seed(records: pd.DataFrame, strategy: str, field: str = "accuracy") -> pd.DataFrame:
    """One field of a strategy's records, with a row for each seed and a column for each round."""
    rows = (records["strategy"] == strategy).to_numpy()
    (seeds, row), (rounds, column) = (
        np.unique(records[name].to_numpy()[rows], return_inverse=True) for name in ("seed", "round")
    )
    table = np.full((len(seeds), len(rounds)), np.nan)
    table[row, column] = records[field].to_numpy()[rows]
    return pd.DataFrame(table, pd.Index(seeds, name="seed"), pd.Index(rounds, name="round"))


def _gains(records: pd.DataFrame, strategy: str) -> pd.DataFrame:
    """The accuracy above random's on the same split, by seed and round.

    By cost, random is taken at the same cost, and not beyond what it was run for.
    """
    by_cost = is_by_cost(records)
    random = _random_at_cost_of(strategy, records) if by_cost else by_seed(records, BASELINE)
    own = by_seed(records, strategy)
    return own - random.reindex_like(own)


def seed_gains(records: pd.DataFrame, strategy: str, rounds: range) -> pd.Series:
    """Each seed's gain over random, averaged over these rounds."""
    return _gains(records, strategy).reindex(columns=rounds).mean(axis=1, skipna=False)


def mean_gains(records: pd.DataFrame, strategy: str) -> dict[int, Estimate]:
    """For each round, the paired gain over random, averaged over the rounds up to it.

    That is the area between the two learning curves. A round that has no gain is left out.
    """
    gains = _gains(records, strategy)
    counts = np.cumsum(~np.isnan(values := gains.to_numpy()), axis=1)
    means = np.nancumsum(values, axis=1) / np.where(counts, counts, np.nan)
    return {int(round_): estimate(each) for round_, each in zip(gains, means.T, strict=True)}


def _random_at_cost_of(strategy: str, records: pd.DataFrame) -> pd.DataFrame:
    costs = by_seed(records, strategy, "cost")
    random = records[records["strategy"] == BASELINE].sort_values("round")
    accuracies = costs * np.nan
    for seed, curve in random[random["seed"].isin(costs.index)].groupby("seed"):
        points = curve["cost"], curve["accuracy"]
        accuracies.loc[seed] = np.interp(costs.loc[seed], *points, left=np.nan, right=np.nan)
    return accuracies


def gain(records: pd.DataFrame, strategy: str, round_: int) -> Estimate:
    """A strategy's paired gain in accuracy over random, in one round."""
    return estimate(seed_gains(records, strategy, range(round_, round_ + 1)))


class Change(NamedTuple):
    """A strategy's accuracy under one setting against another, paired by seed."""

    estimate: Estimate
    accuracy: float
    pairs: float
    pairs_before: float


def paired_changes(before: pd.DataFrame, after: pd.DataFrame, strategy: str) -> dict[int, Change]:
    """For each round of `after`, the change at the most pairs that both runs have by then.

    If their batch sizes leave them no such number, it is the change at the same round.
    """
    old, new = _points(before, strategy), _points(after, strategy)
    changes: dict[int, Change] = {}
    for same in (attrgetter("round"), attrgetter("pairs")):  # The second overrules the first.
        partners = {(point.seed, same(point)): point for point in old}
        groups = defaultdict(list)
        for point in new:
            if partner := partners.get((point.seed, same(point))):
                change = point.accuracy - partner.accuracy
                groups[point.round, same(point)].append(
                    (change, point.accuracy, point.pairs, partner.pairs)
                )
        # A pool that runs out gives a last number of pairs that not every seed has.
        most_seeds, latest = 0, {}
        for (round_, _), group in sorted(groups.items()):
            if len(group) >= most_seeds:
                most_seeds, table = len(group), np.array(group)
                latest[round_] = Change(estimate(table[:, 0]), *table[:, 1:].mean(axis=0).tolist())
        changes |= carried_forward(latest, max(after["round"], default=0))
    return changes


def carried_forward(by_round: Mapping[int, Value], last: int) -> dict[int, Value]:
    """For each round up to the last, its own value or else the latest before it."""
    filled: dict[int, Value] = {}
    for round_ in range(min(by_round, default=last + 1), last + 1):
        filled[round_] = by_round[round_] if round_ in by_round else filled[round_ - 1]
    return filled


class _Point(NamedTuple):
    seed: int
    round: int
    pairs: int
    accuracy: float


def _points(records: pd.DataFrame, strategy: str) -> list[_Point]:
    rows = ((records["strategy"] == strategy) & records["accuracy"].notna()).to_numpy()
    return list(map(_Point, *(records[field].to_numpy()[rows] for field in _Point._fields)))


@cache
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

    def includes(self, value: float) -> bool:
        return round(self.low, 6) <= value <= round(self.high, 6)


def on_shared_seeds(records: pd.DataFrame) -> pd.DataFrame:
    """The records of the seeds that have come furthest, so that partial results stay paired."""
    counts = records.groupby("seed")["seed"].transform("size")
    return records[counts == counts.max()]


def group_means(
    records: pd.DataFrame, by: Sequence[str], fields: Sequence[str] = ()
) -> pd.DataFrame:
    """Each group's mean accuracy with its interval, and the means of some other `fields`."""
    groups = on_shared_seeds(records).groupby(list(by), sort=False)
    rows = [(*key, *seed_interval(accuracies, ACCURACY)) for key, accuracies in groups["accuracy"]]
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
