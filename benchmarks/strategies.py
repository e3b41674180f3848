"""The strategies' gains over `random`, and what a bad γ, μ or λ costs."""

import pandas as pd

import htla
from benchmarks.support import tasks
from benchmarks.support.report import difference, table
from benchmarks.support.scale import Scale, run
from benchmarks.support.trial import Trial


def by_strategy(records: pd.DataFrame) -> pd.DataFrame:
    """Each seed's accuracy, averaged over these records' rounds."""
    return records.pivot_table("accuracy", "seed", "strategy")


def gain_table(title: str, accuracies: dict[str, pd.DataFrame]) -> None:
    """Languages share their documents, so the tasks are averaged within each seed."""
    gains = {
        spec: each.drop(columns="random").sub(each["random"], axis=0)
        for spec, each in accuracies.items()
    }
    gains["All"] = sum(gains.values()) / len(gains)
    rows = (
        [tasks.name(spec), *(difference(each[n]) for n in each)] for spec, each in gains.items()
    )
    table(title, ["Task", *gains["All"]], rows)


def late_design(scale: Scale, spec: str, seed: int, k: int, rounds: int) -> float:
    """The mean accuracy of `design` after the random first batch that `mmd` has."""
    trial, total = Trial.of(spec, seed).using(model="dmmc"), 0.0
    for strategy in ["random"] + ["design"] * (rounds - 1):
        trial = trial.buy(strategy, k)
        total += trial.accuracy()
    return total / rounds


def paper(scale: Scale) -> None:
    rounds, accuracies = scale.size(5, 2), {}
    for spec in scale.tasks(tasks.ONE_OF_EACH):
        k = 10 if spec == tasks.BOOKS else 20
        options = scale.options() | {"model": "dmmc", "k": k, "rounds": rounds}
        rbf = htla.run(spec, strategy="mmd", kernel="rbf", **options).assign(strategy="mmd, RBF")
        accuracies[spec] = by_strategy(pd.concat([htla.run(spec, **options), rbf]))
        cases = ((spec, seed, k, rounds) for seed in scale.seeds())
        accuracies[spec]["design, first batch random"] = scale.map(late_design, cases)
    gain_table(f"Gain over random with `dmmc`, averaged over {rounds} rounds", accuracies)


def standard(scale: Scale) -> None:
    rounds, accuracies = scale.size(3, 2), {}
    for spec in scale.tasks(tasks.REPORT, tasks.DEVELOPMENT):
        names = "random,uncertainty,coreset,design"
        records = htla.run(spec, strategy=names, k=20, rounds=rounds, **scale.options())
        accuracies[spec] = by_strategy(records[records["round"] == rounds])
    gain_table(f"Gain over random with the refined model, at {20 * rounds} pairs", accuracies)


def parameters(scale: Scale) -> None:
    def accuracy(**setting: float) -> pd.Series:
        options = scale.options() | {"strategy": "random", "model": "dmmc", "rounds": 1}
        return htla.run(scale.task(tasks.JAVANESE), **options, **setting)["accuracy"]

    default, settings = accuracy(), {"lam": 0, "gamma": 0.01, "mu": 0.01}
    rows = (
        [n, value, difference(accuracy(**{n: value}) - default)] for n, value in settings.items()
    )
    table("`dmmc` at 20 random pairs", ["Parameter", "Value", "Change from the default"], rows)


if __name__ == "__main__":
    run(__doc__, paper, standard, parameters)
