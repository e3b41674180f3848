"""The paper's six methods on the real corpora, their tuning, and where DMMC levels off."""

from itertools import product

import pandas as pd

import htla
from benchmarks.support import tasks
from benchmarks.support.report import difference, percent, table
from benchmarks.support.scale import Scale, Targets, run

METHODS = ["svm-sc", "lsi", "opca", "kcca", "tsl", "dmmc"]
TUNED = [tasks.JAVANESE, "reuters:FR", tasks.BOOKS]


def by_seed(records: pd.DataFrame) -> pd.DataFrame:
    return records.pivot(index="seed", columns="method", values="accuracy")


def defaults(scale: Scale) -> Targets:
    rows, targets = [], {}
    for spec in scale.tasks(tasks.ONE_OF_EACH):
        records = htla.compare(spec, pairs=[scale.size(100, 20), "all"], **scale.options())
        targets[f"every fit on {tasks.name(spec)} converged"] = records["converged"].all()
        for _, group in records.groupby("budget"):
            scores = by_seed(group)
            best = scores.drop(columns="dmmc").mean().idxmax()
            means = (percent(scores[method]) for method in METHODS)
            lead = difference(scores["dmmc"] - scores[best])
            rows.append([tasks.name(spec), round(group["pairs"].mean()), *means, lead])
    table("Mean accuracy in %", ["Task", "Pairs", *METHODS, "DMMC's lead"], rows)
    return targets


def tuning(scale: Scale) -> None:
    rows = []
    for spec in scale.tasks(TUNED):
        options = scale.options(3 if spec == tasks.BOOKS else 10)  # TSL takes minutes on CLS.
        options |= {"pairs": scale.size(100, 20), "method": scale.size(METHODS, ["lsi"])}
        none, pairs, hindsight = (
            by_seed(htla.compare(spec, tuning=name, **options)).mean(axis=1)
            for name in ("none", "pairs", "hindsight")
        )
        rows.append([tasks.name(spec), difference(pairs - none), difference(pairs - hindsight)])
    header = ["Task", "Over the defaults", "Over hindsight"]
    table("The gain from tuning on pairs, averaged over the methods", header, rows)


def plateau(scale: Scale) -> None:
    """On the tables of CLS's review texts, whose pairs are short and machine-translated."""
    names = product(("books", "dvd", "music"), ("de", "fr"))
    specs = scale.tasks(tasks.tables("cls-t5", *(f"{a}-{b}.csv.gz" for a, b in names)))
    budgets = [scale.size(100, 10), "all"]
    records = pd.concat(
        htla.compare(spec, method="dmmc", pairs=budgets, **scale.options(5)).assign(task=spec)
        for spec in specs
    )
    means = records.pivot_table("accuracy", "task", "budget")
    few, many = (means[str(budget)] for budget in budgets)
    header = [*(f"{budget} pairs" for budget in budgets), "Gain"]
    row = [percent(few), percent(many), difference(many - few)]
    table("DMMC's accuracy in %, with an interval over tables", header, [row])


if __name__ == "__main__":
    run(__doc__, defaults, tuning, plateau)
