"""The paper's solver against ours, and our stopping rule against a strict one."""

from itertools import product

import numpy as np

import htla
from benchmarks.support.report import difference, percent, table
from benchmarks.support.scale import Scale, Targets, run
from benchmarks.support.tasks import JAVANESE
from htla import datasets
from htla.completion.factored import StoppingCriteria, solve
from htla.completion.objective import Problem
from htla.compute.splits import Splits
from htla.models.svm import LatentSVM

STRICT = StoppingCriteria(1e-9, 1e-5, always_check=True, l1_tolerance=1e-6)
SWEEPS = {"gamma": "default", "lam": "default", "mu": [1e-4, 1e-3, 3e-3]}
# Each with its settings and its number of seeds.
VARIANTS = {
    "ssgd": ({}, 10),
    "ssgd, RBF kernel": ({"kernel": "rbf"}, 5),
    "ssgd, non-negative": ({"nonnegative": True}, 5),
}


def ssgd(scale: Scale) -> None:
    spec, pairs = scale.task(JAVANESE), scale.size(100, 20)
    common = {"strategy": "random", "k": pairs, "rounds": 1, "model": "dmmc"}
    ours, rows = htla.run(spec, **common, **scale.options()), []
    for title, (setting, seeds) in VARIANTS.items():
        options = common | scale.options(seeds) | {"solver": "ssgd", "passes": scale.size(60, 8)}
        records = htla.run(spec, **options, **setting)
        same = ours[: len(records)]
        change = difference(records["accuracy"] - same["accuracy"])
        # The other variants minimise another objective.
        excess = "" if setting else f"{(records['objective'] / same['objective'] - 1).mean():.0e}"
        converged = f"{records['converged'].sum()} of {len(records)}"
        rows.append([title, percent(records["accuracy"]), change, excess, converged])
    header = ["Solver", "Accuracy in %", "Change", "Excess in F", "Converged"]
    table(f"Against the factored solver, at {pairs} random pairs", header, rows)


def solved_strictly(splits: Splits, point: tuple) -> tuple[float, float]:
    """F and the accuracy of a sweep's point."""
    featurized, _, scorer = splits[point.seed]
    matrix = splits.random_pairs(point.seed, point.pairs).matrix
    completion = solve(Problem(matrix, point.gamma, point.mu, point.lam), point.rank, STRICT)
    labels = LatentSVM.fit(completion.latent, featurized.labels).predict_targets()
    return completion.objective, scorer.accuracy(labels)


def stopping(scale: Scale) -> Targets:
    spec, rows, targets = scale.task(JAVANESE), [], {}
    splits, sweeps = Splits(datasets.load(spec)), scale.size(SWEEPS, {"lam": [0, 1]})
    for (param, values), pairs in product(sweeps.items(), scale.size([10, 100], [10])):
        points = htla.sweep(spec, param=param, values=values, pairs=pairs, **scale.options())
        points = points.query("not zero").sort_values("seed")
        objective, accuracy = np.transpose(
            [solved_strictly(splits, p) for p in points.itertuples()]
        )
        excess, gains = points["objective"] / objective - 1, points["accuracy"] - accuracy
        change = difference(gains.groupby(points["seed"]).mean())
        rows.append([param, pairs, f"{excess.max():.0e}", percent(gains.abs()), change])
        targets[f"{param} at {pairs} pairs is within half a point"] = abs(gains.mean()) < 0.005
    header = ["Sweep", "Pairs", "Most excess in F", "A fit's change", "Mean change"]
    table("The usual stopping against a strict one", header, rows)
    return targets


if __name__ == "__main__":
    run(__doc__, ssgd, stopping)
