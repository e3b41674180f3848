"""Means over seeds for comparisons of methods and for sweeps."""

from collections.abc import Sequence

import pandas as pd

from htla.analysis.intervals import seed_interval
from htla.config import DMMC
from htla.experiments import published
from htla.experiments.splits import PROVENANCE
from htla.models.methods import EXTRA_METHODS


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
