"""Comparisons and sweeps as means over seeds, and in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from htla.methods import EVERY_METHOD, EXTRAS, OURS
from htla.studies import published
from htla.studies.axes import OPTIONS
from htla.studies.budgets import ALL
from htla.studies.readings import counted, points
from htla.studies.splits import PROVENANCE
from htla.studies.statistics import Estimate, chance_of_differences, estimate

DIAGNOSTICS = ["solution_rank", "sparsity", "mmd", "zero"]


def spread(values: pd.Series) -> Estimate:
    """Seeds that changed nothing, as on a fixed split with all its pairs, give no interval."""
    found = estimate(values)
    return found if found.high - found.low > 1e-9 else found._replace(low=np.nan, high=np.nan)


def on_shared_seeds(records: pd.DataFrame) -> pd.DataFrame:
    """While a study runs: the seeds that are complete, or else the first as far as it has come."""
    counts = records.groupby("seed")["seed"].transform("size")
    return records[counts == counts.max()]


def means(records: pd.DataFrame, by: Sequence[str], also: Sequence[str] = ()) -> pd.DataFrame:
    """For each group, the accuracy with its interval, and the means of some other fields."""
    groups = on_shared_seeds(records).groupby(list(by), sort=False)
    rows = [(*key, *spread(accuracies)) for key, accuracies in groups["accuracy"]]
    found = pd.DataFrame(rows, columns=[*by, "accuracy", "low", "high", "seeds"])
    return found.join(groups[list(also)].mean().reset_index(drop=True))


def method_means(records: pd.DataFrame) -> pd.DataFrame:
    return means(records, ["method", "budget"], ["pairs"])


def sweep_means(records: pd.DataFrame, *, crossed: bool = False) -> pd.DataFrame:
    return means(records, ["value", "versus_value"] if crossed else ["value"], DIAGNOSTICS)


def level(found: Estimate) -> str:
    """In %, with the interval where there is one."""
    if not found.seeds:
        return "-"
    margin = "" if np.isnan(found.high) else f" ± {100 * (found.high - found.mean):.1f}"
    return f"{100 * found.mean:.1f}{margin}"


def method_table(records: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, a column for each number of pairs, and any published figures."""
    records, rows = on_shared_seeds(records), []
    titles = {
        budget: f"{'All ' * (budget == ALL)}{counted(count, 'pair')}"
        for budget, count in _pairs(records).items()
    }
    for name, own in records.groupby("method", sort=False):
        row = {"Method": EVERY_METHOD[name].title}
        for budget, title in titles.items():
            row[title] = level(spread(own["accuracy"][own["budget"] == budget]))
        if figures := published.accuracies(own["data"].iloc[0]):
            row["Published, all pairs"] = f"{100 * figures[name]:.2f}" if name in figures else "-"
        rows.append(row)
    return pd.DataFrame(rows)


def beside_published(records: pd.DataFrame) -> pd.DataFrame:
    """One record for each method of a comparison with all the pairs."""
    first, found = records.iloc[0], method_means(records).drop(columns="budget")
    found.insert(0, "data", first["data"])
    found["published"] = found["method"].map(published.accuracies(first["data"]))
    return found.assign(**first[["tuning", *PROVENANCE]])


def table_caption(records: pd.DataFrame) -> str:
    seeds = on_shared_seeds(records)["seed"].nunique()
    tuning = {
        "none": "No method is tuned.",
        "pairs": "Each method is tuned on held-out pairs, with no target label.",
        "hindsight": "Each method has its best setting in hindsight.",
    }[records["tuning"].iloc[0]]
    interval = ", ± the 95% interval where they differ" * (seeds > 1)
    caption = f"Accuracy in % over {counted(seeds, 'seed')}{interval}. {tuning}"
    given = records[records["method"] == OURS][["gamma", "mu", "lam", "rank"]].mean().dropna()
    values = ", ".join(f"{symbol(name)} = {value:.3g}" for name, value in given.items())
    return f"{caption} DMMC is given {values}." if values else caption


def _pairs(records: pd.DataFrame) -> pd.Series:
    """The mean number of pairs by budget, the fewest first. The pool's size can vary by seed."""
    return records.groupby("budget")["pairs"].mean().sort_values()


def lead(records: pd.DataFrame, budget: str) -> tuple[str, pd.Series] | None:
    """DMMC's best rival with these pairs, and DMMC's lead over it on each seed."""
    own = records[(records["budget"] == budget) & ~records["method"].isin(EXTRAS)]
    by_seed = own.pivot(index="seed", columns="method", values="accuracy")
    by_seed = by_seed.dropna(axis=1, how="all").dropna()
    if OURS not in by_seed or by_seed.shape[1] < 2 or by_seed.empty:
        return None
    rival = by_seed.drop(columns=OURS).mean().idxmax()
    return rival, by_seed[OURS] - by_seed[rival]


def comparison_reading(records: pd.DataFrame) -> str:
    """DMMC against its best rival, with the fewest pairs and with the most."""
    records = on_shared_seeds(records)
    pairs = _pairs(records)
    sentences = []
    for budget in dict.fromkeys([*pairs.index[:1], *pairs.index[-1:]]):
        opening = f"With {counted(pairs[budget], 'pair')},"
        scores = records[records["budget"] == budget].groupby("method")["accuracy"].mean().dropna()
        if found := lead(records, budget):
            rival, leads = found
            against = f"{EVERY_METHOD[rival].title}, the best baseline here"
            sentences.append(f"{opening} DMMC is {gap(leads, against)}.")
        elif not scores.empty:
            best = EVERY_METHOD[scores.idxmax()].title
            sentences.append(f"{opening} the highest mean is {best}'s, {scores.max():.1%}.")
    return " ".join([*sentences, *_extras_reading(records, pairs)])


def _extras_reading(records: pd.DataFrame, pairs: pd.Series) -> list[str]:
    """Each method that is not the paper's against DMMC, with the most pairs."""
    own = records[records["budget"].isin(pairs.index[-1:])]
    by_seed = own.pivot(index="seed", columns="method", values="accuracy").dropna(axis=1)
    return [
        f"There, {EXTRAS[name].title} is {gap(by_seed[name] - by_seed[OURS], 'DMMC')}."
        for name in EXTRAS
        if name in by_seed and OURS in by_seed
    ]


def sweep_reading(records: pd.DataFrame) -> str:
    """The highest mean against the lowest."""
    records = on_shared_seeds(records).dropna(subset="accuracy")
    if records.empty:
        return ""
    settings = records.apply(_setting, axis=1)
    by_seed = records.assign(at=settings).pivot(index="seed", columns="at", values="accuracy")
    scores = by_seed.mean()
    best, worst = scores.idxmax(), scores.idxmin()
    if len(scores) == 1:
        return f"Accuracy is {scores[best]:.1%} at {best}."
    if best == worst:
        return f"Accuracy is {scores[best]:.1%} at every value."
    ends = (f"{at} ({scores[at]:.1%})" for at in (best, worst))
    reading = "In hindsight, accuracy is highest at {} and lowest at {}.".format(*ends)
    # An interval for the gap between extremes that were picked afterwards would be too narrow.
    chance = chance_of_differences(by_seed.dropna(axis=1).to_numpy())
    if np.isnan(chance):
        return f"{reading} With no variation over seeds, the noise is unknown."
    return f"{reading} The differences are {'beyond' if chance < 0.05 else 'within'} the noise."


def settings_reading(records: pd.DataFrame) -> str:
    """Setting B against setting A, at the most pairs that both have on every seed."""
    both = records.pivot(index=["pairs", "seed"], columns="setting", values="accuracy").dropna()
    if both.empty or both.shape[1] < 2:
        return "These settings never have an accuracy at the same number of pairs."
    if (both["A"] == both["B"]).all():
        return "The two settings give the same result."
    seeds = both.groupby("pairs").size()
    pairs = seeds.index[seeds == seeds.max()][-1]
    last = both.loc[pairs]
    return f"With {counted(pairs, 'translation')}, B is {gap(last['B'] - last['A'], 'A')}."


def gap(differences: pd.Series, other: str) -> str:
    """Paired differences in accuracy, with how far they can be trusted."""
    found = spread(differences)
    if np.isnan(found.low):
        doubt = f"{'one seed' if found.seeds < 2 else 'the same on every seed'}, so no interval"
    else:
        noise = ", within the noise" * found.within_noise
        doubt = f"95% interval {points(found.low)} to {points(found.high)}{noise}"
    return f"{points(found.mean)} points against {other} ({doubt})"


def symbol(param: str) -> str:
    return "rank cap" if param == "rank" else OPTIONS[param].title.split()[-1]


def _setting(record: pd.Series) -> str:
    parts = (record["param"], record["value"]), (record["versus"], record["versus_value"])
    return ", ".join(f"{symbol(name)} = {value:g}" for name, value in parts if pd.notna(name))
