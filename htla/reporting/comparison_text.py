"""Comparisons and sweeps as means over seeds, and in words."""

import numpy as np
import pandas as pd

from htla.analysis.comparisons import lead_over_baselines, on_shared_seeds
from htla.analysis.intervals import paired_anova_p, seed_interval
from htla.config import DMMC
from htla.experiments import published
from htla.experiments.grids import OPTIONS
from htla.experiments.solvers import SOLVERS
from htla.experiments.splits import ALL
from htla.io.records import counted
from htla.models.methods import EXTRA_METHODS, METHODS
from htla.reporting.summaries import format_difference, format_mean


def method_table(records: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, a column for each number of pairs, and any published figures."""
    records, rows = on_shared_seeds(records), []
    titles = {
        budget: f"{'All ' * (budget == ALL)}{counted(count, 'pair')}"
        for budget, count in _pairs(records).items()
    }
    for name, own in records.groupby("method", sort=False):
        row = {"Method": METHODS[name].title}
        for budget, title in titles.items():
            row[title] = format_mean(seed_interval(own["accuracy"][own["budget"] == budget]))
        if figures := published.accuracies(own["data"].iloc[0]):
            row["Published, all pairs"] = f"{100 * figures[name]:.2f}" if name in figures else "-"
        rows.append(row)
    return pd.DataFrame(rows)


def table_caption(records: pd.DataFrame) -> str:
    seeds = on_shared_seeds(records)["seed"].nunique()
    tuning = {
        "none": "No method is tuned.",
        "pairs": "Each method is tuned on held-out pairs, with no target label.",
        "hindsight": "Each method has its best setting in hindsight.",
    }[records["tuning"].iloc[0]]
    interval = ", ± the 95% interval where they differ" * (seeds > 1)
    caption = f"Accuracy in % over {counted(seeds, 'seed')}{interval}. {tuning}"
    given = records[records["method"] == DMMC][["gamma", "mu", "lam", "rank"]].mean().dropna()
    values = ", ".join(f"{symbol(name)} = {value:.3g}" for name, value in given.items())
    return f"{caption} DMMC is given {values}." if values else caption


def _pairs(records: pd.DataFrame) -> pd.Series:
    """The mean number of pairs by budget, the fewest first. The pool's size can vary by seed."""
    return records.groupby("budget")["pairs"].mean().sort_values()


def comparison_summary(records: pd.DataFrame) -> str:
    """DMMC against its best rival, with the fewest pairs and with the most."""
    records = on_shared_seeds(records)
    pairs = _pairs(records)
    sentences = []
    for budget in dict.fromkeys([*pairs.index[:1], *pairs.index[-1:]]):
        opening = f"With {counted(pairs[budget], 'pair')},"
        scores = records[records["budget"] == budget].groupby("method")["accuracy"].mean().dropna()
        if found := lead_over_baselines(records, budget):
            rival, leads = found
            against = f"{METHODS[rival].title}, the best baseline here"
            sentences.append(f"{opening} DMMC is {format_difference(leads, against)}.")
        elif not scores.empty:
            best = METHODS[scores.idxmax()].title
            sentences.append(f"{opening} the highest mean is {best}'s, {scores.max():.1%}.")
    return " ".join([*sentences, *_extras_summary(records, pairs)])


def _extras_summary(records: pd.DataFrame, pairs: pd.Series) -> list[str]:
    """Each method that is not the paper's against DMMC, with the most pairs."""
    own = records[records["budget"].isin(pairs.index[-1:])]
    by_seed = own.pivot(index="seed", columns="method", values="accuracy").dropna(axis=1)
    return [
        f"There, {EXTRA_METHODS[name].title} is "
        f"{format_difference(by_seed[name] - by_seed[DMMC], 'DMMC')}."
        for name in EXTRA_METHODS
        if name in by_seed and DMMC in by_seed
    ]


def sweep_summary(records: pd.DataFrame) -> str:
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
    chance = paired_anova_p(by_seed.dropna(axis=1).to_numpy())
    if np.isnan(chance):
        return f"{reading} With no variation over seeds, the noise is unknown."
    return f"{reading} The differences are {'beyond' if chance < 0.05 else 'within'} the noise."


def settings_summary(records: pd.DataFrame) -> str:
    """Setting B against setting A, at the most pairs that both have on every seed."""
    both = records.pivot(index=["pairs", "seed"], columns="setting", values="accuracy").dropna()
    if both.empty or both.shape[1] < 2:
        return "These settings never have an accuracy at the same number of pairs."
    if (both["A"] == both["B"]).all():
        return "The two settings give the same result."
    seeds = both.groupby("pairs").size()
    pairs = seeds.index[seeds == seeds.max()][-1]
    last = both.loc[pairs]
    return (
        f"With {counted(pairs, 'translation')}, B is "
        f"{format_difference(last['B'] - last['A'], 'A')}."
    )


def symbol(param: str) -> str:
    return "rank cap" if param == "rank" else OPTIONS[param].title.split()[-1]


def _setting(record: pd.Series) -> str:
    parts = (record["param"], record["value"]), (record["versus"], record["versus_value"])
    return ", ".join(f"{symbol(name)} = {value:g}" for name, value in parts if pd.notna(name))


def solver_summary(records: pd.DataFrame) -> str:
    return " ".join(
        f"{SOLVERS[end.solver]} ends at F = {end.objective:,.3f} after {end.seconds:,.2f} s"
        + (f", and labels {end.accuracy:.1%} correctly." if pd.notna(end.accuracy) else ".")
        for end in records.drop_duplicates("solver", keep="last").itertuples()
    )
