"""Comparisons of methods, settings and solvers, and sweeps, as tables and sentences."""

import numpy as np
import pandas as pd

from htla.analysis.intervals import PERCENT, estimate
from htla.analysis.means import (
    gain_over_best_baseline,
    method_means,
    metric_of,
    on_shared_seeds,
    paired_anova_p,
)
from htla.compute.splits import ALL, PROVENANCE
from htla.datasets.metrics import METRICS, NOUNS
from htla.experiments import published
from htla.experiments.solvers import SOLVERS
from htla.models.methods import EXTRA_METHODS, METHODS
from htla.reporting.round_text import ACHIEVES
from htla.settings import DMMC, SWEEP_PARAMETERS
from htla.wording import plural


def format_mean(accuracies: pd.Series) -> str:
    """The mean accuracy in %, with its margin, or with its ends if one of them is cut."""
    mean = estimate(accuracies, PERCENT)
    if not mean.varies or {mean.low, mean.high} & {0, 1}:
        return mean.cell() if mean.seeds else "-"
    return f"{mean} ± {100 * (mean.high - mean.value):.1f}"


def published_table(records: pd.DataFrame) -> pd.DataFrame:
    """Each method's mean accuracy with all the pairs, beside the published one."""
    first, means = records.iloc[0], method_means(records).drop(columns="budget")
    means.insert(0, "data", first["data"])
    means["published"] = means["method"].map(published.accuracies(first["data"]))
    return means.assign(**first[["tuning", *PROVENANCE]])


def method_table(records: pd.DataFrame) -> pd.DataFrame:
    """A row for each method, a column for each number of pairs, and any published figures."""
    records, rows = on_shared_seeds(records), []
    titles = {
        budget: f"{'All ' if budget == ALL else ''}{plural(count, 'pair')}"
        for budget, count in _mean_pairs(records).items()
    }
    for name, group in records.groupby("method", sort=False):
        row = {"Method": METHODS[name].title}
        for budget, title in titles.items():
            row[title] = format_mean(group[metric_of(group)][group["budget"] == budget])
        if paper := published.accuracies(group["data"].iloc[0]):
            row["Published, all pairs"] = f"{100 * paper[name]:.2f}" if name in paper else "-"
        rows.append(row)
    return pd.DataFrame(rows)


def table_caption(records: pd.DataFrame) -> str:
    """The caption of `method_table`: the seeds, the tuning and DMMC's parameters."""
    seeds = on_shared_seeds(records)["seed"].nunique()
    tuning = {
        "none": "No method is tuned.",
        "pairs": "Each method is tuned on held-out pairs, with no target label.",
        "hindsight": "Each method has its best setting in hindsight.",
    }[records["tuning"].iloc[0]]
    interval = ", ± the 95% interval where they differ" if seeds > 1 else ""
    caption = f"{METRICS[metric_of(records)]} in % over {plural(seeds, 'seed')}{interval}. {tuning}"
    parameters = records[records["method"] == DMMC][["gamma", "mu", "lam", "rank"]].mean().dropna()
    values = ", ".join(f"{symbol(name)} = {value:.3g}" for name, value in parameters.items())
    return f"{caption} DMMC is given {values}." if values else caption


def _mean_pairs(records: pd.DataFrame) -> pd.Series:
    """The mean number of pairs by budget, the fewest first. The pool's size can vary by seed."""
    return records.groupby("budget")["pairs"].mean().sort_values()


def comparison_summary(records: pd.DataFrame) -> str:
    """DMMC against the best baseline, with the fewest pairs and with the most."""
    records = on_shared_seeds(records)
    pairs = _mean_pairs(records)
    sentences = []
    for budget in dict.fromkeys([*pairs.index[:1], *pairs.index[-1:]]):
        opening = f"With {plural(pairs[budget], 'pair')},"
        by_method = records[records["budget"] == budget].groupby("method")
        scores = by_method[metric_of(records)].mean().dropna()
        if best_baseline := gain_over_best_baseline(records, budget):
            baseline, gains = best_baseline
            against = f"{METHODS[baseline].title}, the best baseline here"
            sentences.append(f"{opening} DMMC is {estimate(gains).against(against)}.")
        elif not scores.empty:
            best = METHODS[scores.idxmax()].title
            sentences.append(f"{opening} the highest mean is {best}'s, {scores.max():.1%}.")
    return " ".join([*sentences, *_extras_summary(records, pairs)])


def _extras_summary(records: pd.DataFrame, pairs: pd.Series) -> list[str]:
    """Each method that is not the paper's against DMMC, with the most pairs."""
    largest = records[records["budget"].isin(pairs.index[-1:])]
    by_seed = largest.pivot(index="seed", columns="method", values=metric_of(records)).dropna(
        axis=1
    )
    return [
        f"There, {EXTRA_METHODS[name].title} is "
        f"{estimate(by_seed[name] - by_seed[DMMC]).against('DMMC')}."
        for name in EXTRA_METHODS
        if name in by_seed and DMMC in by_seed
    ]


def sweep_summary(records: pd.DataFrame) -> str:
    """A sweep's highest and lowest mean accuracy, and whether the values differ beyond noise."""
    records = on_shared_seeds(records).dropna(subset="accuracy")
    if records.empty:
        return ""
    records = records.assign(setting=records.apply(_setting, axis=1))
    by_seed = records.pivot(index="seed", columns="setting", values=(metric := metric_of(records)))
    scores = by_seed.mean()
    best, worst = scores.idxmax(), scores.idxmin()
    if len(scores) == 1:
        return f"{METRICS[metric]} is {scores[best]:.1%} at {best}."
    if best == worst:
        rank = records["solution_rank"].max()
        is_idle = (records["param"] == "rank").all() and rank < records["value"].min()
        cause = f" γ keeps the rank at {rank:.0f}, below every cap." if is_idle else ""
        return f"{METRICS[metric]} is {scores[best]:.1%} at every value.{cause}"
    extremes = (f"{setting} ({scores[setting]:.1%})" for setting in (best, worst))
    sentence = "In hindsight, {} is highest at {} and lowest at {}.".format(
        NOUNS[metric], *extremes
    )
    # An interval for the gap between extremes that were picked afterwards would be too narrow.
    p_value = paired_anova_p(by_seed.dropna(axis=1).to_numpy())
    if np.isnan(p_value):
        return f"{sentence} With no variation over seeds, the noise is unknown."
    return f"{sentence} The differences are {'beyond' if p_value < 0.05 else 'within'} the noise."


def symbol(param: str) -> str:
    """A parameter's short name, such as γ."""
    return str(SWEEP_PARAMETERS[param].symbol or SWEEP_PARAMETERS[param].title.lower())


def _setting(record: pd.Series) -> str:
    parts = (record["param"], record["value"]), (record["versus"], record["versus_value"])
    return ", ".join(f"{symbol(name)} = {value:g}" for name, value in parts if pd.notna(name))


def solver_summary(records: pd.DataFrame) -> str:
    """Each solver's final objective, time and accuracy."""
    metric, sentences = metric_of(records), []
    for last in records.drop_duplicates("solver", keep="last").to_dict("records"):
        end = f"ends at F = {last['objective']:,.3f} after {last['seconds']:,.2f} s"
        score = ", and " + ACHIEVES[metric].format(f"{last[metric]:.1%}")
        sentences.append(
            f"{SOLVERS[last['solver']]} {end}{score if pd.notna(last[metric]) else ''}."
        )
    return " ".join(sentences)
