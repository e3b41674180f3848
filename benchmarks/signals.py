"""How well a project's label-free signals track the accuracy, and the gain from twice the pairs."""

import numpy as np
import pandas as pd

from benchmarks.support import tasks
from benchmarks.support.report import table
from benchmarks.support.scale import Scale, run
from benchmarks.support.trial import Trial
from htla.projects import advice
from htla.projects.signals import measure as signals_of


def measure(scale: Scale, spec: str, seed: int) -> pd.DataFrame:
    first, *doublings = scale.size([20, 20, 40, 80, 160], [20, 20, 40])
    trial, rows = Trial.of(spec, seed).buy("design", first), []
    for k in doublings:
        accuracy, signals = trial.accuracy(), signals_of(trial.learner, lambda _: None)._asdict()
        trial = trial.buy("design", k)
        gain = 100 * (trial.accuracy() - accuracy)
        rows.append({"spec": spec, "accuracy": accuracy, "gain": gain, **signals})
    return pd.DataFrame(rows)


def signals(scale: Scale) -> None:
    cases = [
        (spec, seed)
        for spec in scale.tasks(tasks.REPORT, tasks.DEVELOPMENT)
        for seed in scale.seeds(1 if spec == tasks.BOOKS else 3)  # CLS has one split.
    ]
    results = pd.concat(scale.map(measure, cases), ignore_index=True)
    gain, excess = results["gain"], 100 * (results["agreement"] - results["accuracy"])
    unsettled = results["changed"] >= advice.CHANGED_THRESHOLD
    both = results[["agreement", "accuracy"]]
    within = both - both.groupby(results["spec"]).transform("mean")
    figures = {
        "Agreement's excess over accuracy": excess.mean(),
        "Their correlation": results["agreement"].corr(results["accuracy"]),
        "Correlation within a task": within["agreement"].corr(within["accuracy"]),
        "Correlation of changed labels and gain": results["changed"].corr(gain),
        "Gain where many changed": gain[unsettled].mean(),
        "Gain where few did": gain[~unsettled].mean(),
    }
    rows = ([name, "no case" if np.isnan(x) else f"{x:.2f}"] for name, x in figures.items())
    table(f"{len(results)} cases, {unsettled.sum()} of them unsettled", ["Figure", "Value"], rows)


if __name__ == "__main__":
    run(__doc__, signals)
