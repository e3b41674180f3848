"""The means of a comparison or a sweep, by method or by value, and how their groups differ."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from htla.analysis.intervals import ACCURACY, estimate
from htla.models.methods import EXTRA_METHODS
from htla.numerics import Floats
from htla.settings import DMMC


def metric_of(records: pd.DataFrame) -> str:
    """The metric to lead with. In means and curves it takes the place of accuracy."""
    return str(next(iter(records.get("measure", ())), "accuracy"))


def summary_of(
    records: pd.DataFrame, means: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """These means for a user: of the accuracy, or with several labels, of a further `macro_f1`."""
    summary = means(records.assign(measure="accuracy"))
    if not any(records.get("several_labels", ())):
        return summary
    led = means(records).rename(columns={"accuracy": "macro_f1"})
    led.insert(led.columns.get_loc("macro_f1"), "accuracy", summary["accuracy"])
    return led


def on_shared_seeds(records: pd.DataFrame) -> pd.DataFrame:
    """The records of the seeds that have come furthest, so that partial results stay paired."""
    counts = records.groupby("seed")["seed"].transform("size")
    return records[counts == counts.max()]


def group_means(
    records: pd.DataFrame, by: Sequence[str], fields: Sequence[str] = ()
) -> pd.DataFrame:
    """Each group's mean accuracy, its interval if the seeds differ, and the means of `fields`."""
    groups, rows = on_shared_seeds(records).groupby(list(by), sort=False), []
    for key, accuracies in groups[metric_of(records)]:
        mean = estimate(accuracies, ACCURACY)
        rows.append(
            (*key, *(mean[:4] if mean.varies else (mean.value, np.nan, np.nan, mean.seeds)))
        )
    means = pd.DataFrame(rows, columns=[*by, "accuracy", "low", "high", "seeds"])
    return means.join(groups[list(fields)].mean().reset_index(drop=True))


def method_means(records: pd.DataFrame) -> pd.DataFrame:
    return group_means(records, ["method", "budget"], ["pairs"])


def sweep_means(records: pd.DataFrame, *, crossed: bool = False) -> pd.DataFrame:
    """Mean accuracy and diagnostics at each value, or each pair of values if `crossed`."""
    by = ["value", "versus_value"] if crossed else ["value"]
    return group_means(records, by, ["solution_rank", "sparsity", "mmd", "zero"])


def gain_over_best_baseline(records: pd.DataFrame, budget: str) -> tuple[str, pd.Series] | None:
    """The best baseline at this budget, and DMMC's gain over it on each seed."""
    rows = records[(records["budget"] == budget) & ~records["method"].isin(EXTRA_METHODS)]
    by_seed = rows.pivot(index="seed", columns="method", values=metric_of(rows))
    by_seed = by_seed.dropna(axis=1, how="all").dropna()
    if DMMC not in by_seed or by_seed.shape[1] < 2 or by_seed.empty:
        return None
    baseline = by_seed.drop(columns=DMMC).mean().idxmax()
    return baseline, by_seed[DMMC] - by_seed[baseline]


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
