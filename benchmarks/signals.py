"""How well a project's label-free signals track the accuracy, and the gain from twice the pairs."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from benchmarks import tasks
from benchmarks.report import table, verdicts
from htla import datasets
from htla.active.learner import ActiveLearner
from htla.compute.splits import Splits
from htla.projects import advice, signals
from htla.settings import LearnerConfig

PAIRS = 20, 40, 80, 160, 320


def measure(spec: str, seed: int) -> pd.DataFrame:
    featurized, oracle, scorer = Splits(datasets.load(spec))[seed]
    learner, rows = ActiveLearner(featurized, LearnerConfig(), seed), []
    for pairs in PAIRS:
        proposal = learner.propose("design", pairs - len(learner.translations))
        learner = learner.receive(oracle.translate(proposal.ids))
        predictor = learner.predictor()
        measured = (
            signals.measure(learner, predictor, lambda _: None)._asdict()
            if pairs < PAIRS[-1]
            else {}
        )
        rows.append(
            {
                "spec": spec,
                "pairs": pairs,
                "accuracy": scorer.accuracy(predictor.labels()),
                **measured,
            }
        )
    measured = pd.DataFrame(rows)
    return measured.assign(gain=100 * measured["accuracy"].diff().shift(-1)).dropna()


if __name__ == "__main__":
    specs, seeds = tasks.chosen(__doc__, seeds=3)
    cases = [(spec, seed) for spec in specs for seed in seeds[: 1 if spec == tasks.BOOKS else None]]
    results = pd.concat(Parallel(-1)(delayed(measure)(*case) for case in cases), ignore_index=True)
    excess = 100 * (results["agreement"] - results["accuracy"])
    unsettled = results["changed"] >= advice.CHANGED_THRESHOLD
    expected = results.groupby(unsettled)["gain"].transform("mean")
    figures = {
        "CORRELATION": results["agreement"].corr(results["accuracy"]),
        "AGREEMENT_BIAS": excess.mean(),
        "AGREEMENT_ERROR": excess.std(),
        "GAIN_ABOVE": results["gain"][unsettled].mean(),
        "GAIN_BELOW": results["gain"][~unsettled].mean(),
        "GAIN_SPREAD": (results["gain"] - expected).std(),
    }
    within = results[["agreement", "accuracy"]] - results.groupby("spec")[
        ["agreement", "accuracy"]
    ].transform("mean")
    rows = [[name, f"{value:.2f}"] for name, value in figures.items()]
    rows.append(
        ["Correlation within a task", f"{within['agreement'].corr(within['accuracy']):.2f}"]
    )
    rows.append(
        [
            "Correlation of changed labels and gain",
            f"{results['changed'].corr(results['gain']):.2f}",
        ]
    )
    table(f"{len(results)} cases, {unsettled.sum()} of them unsettled", ["Figure", "Value"], rows)
    verdicts(
        {
            f"`status` quotes {name} rightly": np.isclose(getattr(advice, name), value, rtol=0.06)
            for name, value in figures.items()
        }
    )
