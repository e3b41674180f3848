from collections.abc import Sequence

import pandas as pd

from htla.analysis.intervals import seed_interval
from htla.config import DMMC
from htla.experiments import published
from htla.experiments.splits import PROVENANCE
from htla.models.methods import EXTRA_METHODS

DIAGNOSTICS = ["solution_rank", "sparsity", "mmd", "zero"]


def on_shared_seeds(records: pd.DataFrame) -> pd.DataFrame:
    """While a study runs: the seeds that are complete, or else the first as far as it has come."""
    counts = records.groupby("seed")["seed"].transform("size")
    return records[counts == counts.max()]


def group_means(records: pd.DataFrame, by: Sequence[str], also: Sequence[str] = ()) -> pd.DataFrame:
    """For each group, the accuracy with its interval, and the means of some other fields."""
    groups = on_shared_seeds(records).groupby(list(by), sort=False)
    rows = [(*key, *seed_interval(accuracies)) for key, accuracies in groups["accuracy"]]
    found = pd.DataFrame(rows, columns=[*by, "accuracy", "low", "high", "seeds"])
    return found.join(groups[list(also)].mean().reset_index(drop=True))


def method_means(records: pd.DataFrame) -> pd.DataFrame:
    return group_means(records, ["method", "budget"], ["pairs"])


def sweep_means(records: pd.DataFrame, *, crossed: bool = False) -> pd.DataFrame:
    return group_means(records, ["value", "versus_value"] if crossed else ["value"], DIAGNOSTICS)


def beside_published(records: pd.DataFrame) -> pd.DataFrame:
    """One record for each method of a comparison with all the pairs."""
    first, found = records.iloc[0], method_means(records).drop(columns="budget")
    found.insert(0, "data", first["data"])
    found["published"] = found["method"].map(published.accuracies(first["data"]))
    return found.assign(**first[["tuning", *PROVENANCE]])


def lead_over_baselines(records: pd.DataFrame, budget: str) -> tuple[str, pd.Series] | None:
    """DMMC's best rival with these pairs, and DMMC's lead over it on each seed."""
    own = records[(records["budget"] == budget) & ~records["method"].isin(EXTRA_METHODS)]
    by_seed = own.pivot(index="seed", columns="method", values="accuracy")
    by_seed = by_seed.dropna(axis=1, how="all").dropna()
    if DMMC not in by_seed or by_seed.shape[1] < 2 or by_seed.empty:
        return None
    rival = by_seed.drop(columns=DMMC).mean().idxmax()
    return rival, by_seed[DMMC] - by_seed[rival]
