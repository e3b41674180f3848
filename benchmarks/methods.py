"""The six methods on the real corpora, and how near tuning without labels comes to hindsight."""

import argparse
from functools import partial

import pandas as pd

import htla
from benchmarks.accuracy import TASKS
from benchmarks.report import difference, level, table, verdicts
from benchmarks.tasks import BOOKS, JAVANESE
from htla.analysis.intervals import gain_over_best_baseline, seed_interval
from htla.models.methods import PAPER_METHODS

TITLES = [method.title for method in PAPER_METHODS.values()]
TUNED = {JAVANESE: 10, "reuters:FR": 10, BOOKS: 3}  # Seeds. TSL takes minutes to tune on CLS.


def by_seed(records: pd.DataFrame) -> pd.DataFrame:
    return records.pivot(index="seed", columns="method", values="accuracy")[list(PAPER_METHODS)]


def against_rival(records: pd.DataFrame) -> str:
    rival, leads = gain_over_best_baseline(records, records["budget"].iloc[0])
    return f"{difference(seed_interval(leads))}, {PAPER_METHODS[rival].title}"


def means(records: pd.DataFrame) -> list[str]:
    return [f"{100 * mean:.1f}" for mean in by_seed(records).mean()]


def defaults(compare: partial) -> dict[str, bool]:
    rows, targets = [], {}
    for spec in TASKS:
        records = compare(spec, pairs="100,all")
        targets[f"every fit on {spec} converged"] = records["converged"].all()
        for budget, group in records.groupby("budget"):
            ours = difference(seed_interval(by_seed(group)["dmmc"] - by_seed(group)["tsl"]))
            pairs = round(group["pairs"].mean())
            rows.append([f"`{spec}`", pairs, *means(group), against_rival(group), ours])
            if (spec, budget) == (BOOKS, "all"):
                targets["every method reaches 62% on CLS books"] = group["accuracy"].min() >= 0.62
    header = ["Task", "Pairs", *TITLES, "DMMC over its best rival", "DMMC over TSL"]
    table("Mean accuracy in %, with default settings", header, rows)
    return targets


def tuning(compare: partial) -> None:
    rows, shortfalls = [], []
    for spec, seeds in TUNED.items():
        names = "none", "pairs", "hindsight"
        by_tuning = {name: compare(spec, pairs=100, tuning=name, seeds=seeds) for name in names}
        rows += [
            [f"`{spec}`", name, *means(group), against_rival(group)]
            for name, group in by_tuning.items()
        ]
        none, pairs, hindsight = (by_seed(group).mean(axis=1) for group in by_tuning.values())
        changes = (difference(seed_interval(pairs - other)) for other in (none, hindsight))
        shortfalls.append([f"`{spec}`", seeds, level(seed_interval(pairs)), *changes])
    table("At 100 pairs", ["Task", "Tuning", *TITLES, "DMMC over its best rival"], rows)
    header = ["Task", "Seeds", "Tuned on pairs", "Against the defaults", "Against hindsight"]
    table("Averaged over the six methods", header, shortfalls)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000, help="the first seed; develop on 0")
    parser.add_argument("--jobs", type=int, default=1)
    compare = partial(htla.compare, **vars(parser.parse_args()))
    targets = defaults(compare)
    tuning(compare)
    verdicts(targets)
