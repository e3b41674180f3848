"""The paper's model on the real corpora: the strategies, the whole pool, and each parameter."""

import argparse
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import htla
from benchmarks.report import difference, level, table, verdicts
from benchmarks.tasks import BOOKS, JAVANESE
from htla import datasets
from htla.active.learner import ActiveLearner
from htla.analysis.intervals import estimate, seed_gains
from htla.compute.splits import Splits
from htla.settings import DEFAULT_STRATEGIES, DMMC, ExperimentConfig, LearnerConfig

TASKS = {JAVANESE: 20, "sib200:eng_Latn-swh_Latn": 20, "reuters:FR": 20, BOOKS: 10}
LATE_DESIGN = "design, first batch random"
RBF = "mmd, RBF kernel"

run = partial(htla.run, model=DMMC, jobs=-1)


def late_design(corpus: datasets.Corpus, plan: ExperimentConfig) -> pd.DataFrame:
    """`design` with the same random first batch that `mmd` has."""
    splits, records = Splits(corpus), []
    for seed in plan.seed_range:
        featurized, oracle, scorer = splits[seed]
        learner = ActiveLearner(featurized, LearnerConfig(model=DMMC), seed)
        for round_ in range(1, plan.rounds + 1):
            proposal = learner.propose("random" if round_ == 1 else "design", plan.k)
            learner = learner.receive(oracle.translate(proposal.ids))
            records.append(
                (LATE_DESIGN, seed, round_, scorer.accuracy(learner.svm.predict_targets()))
            )
    return pd.DataFrame(records, columns=["strategy", "seed", "round", "accuracy"])


def strategies(seed: int) -> dict[str, bool]:
    curves, gains, targets = [], {}, {}
    for spec, k in TASKS.items():
        corpus, plan = datasets.load(spec), ExperimentConfig(k=k, seed=seed)
        records = run(spec, k=k, seed=seed)
        targets[f"every fit on {spec} converged"] = records["converged"].all()
        means = records.pivot_table("accuracy", "strategy", "round")
        cells = (" ".join(f"{100 * a:.1f}" for a in means.loc[name]) for name in DEFAULT_STRATEGIES)
        curves.append([f"`{spec}`", k, *cells, f"`{corpus.content.digest}`"])

        rbf = run(spec, strategy="mmd", kernel="rbf", k=k, seed=seed).assign(strategy=RBF)
        records = pd.concat([records, rbf, late_design(corpus, plan)])
        names = ["mmd", RBF, "design", LATE_DESIGN]
        gains[f"`{spec}`"] = pd.DataFrame({n: seed_gains(records, n, range(1, 6)) for n in names})
        if spec == JAVANESE:
            targets["random reaches 66% on Javanese at 100 pairs"] = means.loc["random", 5] >= 0.66

    overall = gains["All four"] = sum(gains.values()) / len(TASKS)
    table("Mean accuracy in %, rounds 1 to 5", ["Task", "k", *DEFAULT_STRATEGIES, "Digest"], curves)
    table(
        "Gain over random in points, averaged over five rounds",
        ["Task", *overall],
        [
            [task, *(difference(estimate(by_strategy[n])) for n in by_strategy)]
            for task, by_strategy in gains.items()
        ],
    )
    return targets | {"design beats random by 3.5 points": overall["design"].mean() >= 0.035}


def whole_pool(seed: int) -> dict[str, bool]:
    accuracies = {}
    for spec in TASKS:
        records = run(spec, strategy="random", k=100_000, rounds=1, seed=seed)
        accuracies[spec] = round(records["pairs"].mean()), estimate(records["accuracy"])
    rows = [[f"`{spec}`", pairs, level(accuracy)] for spec, (pairs, accuracy) in accuracies.items()]
    table("The whole pool translated", ["Task", "Pairs", "Accuracy in %"], rows)
    return {"random reaches 79% on CLS books with all pairs": accuracies[BOOKS][1].mean >= 0.79}


def parameters(seed: int) -> dict[str, bool]:
    first_round = partial(run, JAVANESE, strategy="random", rounds=1, seed=seed)
    default = first_round()["accuracy"]
    rows, targets = [["Defaults", level(estimate(default)), "", ""]], {}
    for name, setting in {"λ": {"lam": 0}, "μ": {"mu": 0.01}, "γ": {"gamma": 0.01}}.items():
        records, title = first_round(**setting), f"{name} = {next(iter(setting.values()))}"
        change = estimate(records["accuracy"] - default)
        converged = f"{np.sum(records['converged'])} of {len(records)}"
        rows.append([title, level(estimate(records["accuracy"])), difference(change), converged])
        targets[f"{title} loses accuracy"] = change.mean < 0
    table("Javanese at 20 random pairs", ["Setting", "Accuracy in %", "Change", "Converged"], rows)
    return targets


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000, help="the first of ten; develop on 0")
    first = parser.parse_args().seed
    with threadpool_limits(1):
        verdicts(strategies(first) | whole_pool(first) | parameters(first))
