"""The paper's solver against ours, and our stopping rule against a strict one."""

from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

import htla
from benchmarks.report import difference, level, table, verdicts
from benchmarks.tasks import JAVANESE
from htla import datasets
from htla.analysis.intervals import estimate
from htla.completion.factored import StoppingCriteria, solve
from htla.completion.objective import Problem
from htla.compute.splits import Splits
from htla.models.svm import LatentSVM
from htla.settings import DMMC

SEED = 1000
STRICT = StoppingCriteria(1e-9, 1e-5, always_check=True, l1_tolerance=1e-6)
SWEEPS = {"gamma": ("default", 10), "lam": ("default", 10), "mu": ([1e-4, 1e-3, 3e-3], 10)}
VARIANTS = {
    "ssgd": ({}, 10),
    "ssgd, RBF kernel": ({"kernel": "rbf"}, 5),
    "ssgd, non-negative": ({"nonnegative": True}, 5),
}


def solvers() -> dict[str, bool]:
    def run(**setting):
        setting |= {"strategy": "random", "k": 100, "rounds": 1, "model": DMMC}
        return htla.run(JAVANESE, seed=SEED, **setting)

    ours, changes = run(), {}
    rows = [["factored", len(ours), level(estimate(ours["accuracy"])), "", "", "1×", len(ours)]]
    for title, (setting, seeds) in VARIANTS.items():
        records, same = run(solver="ssgd", seeds=seeds, **setting), ours[:seeds]
        changes[title] = estimate(records["accuracy"] - same["accuracy"])
        excess = (records["objective"] / same["objective"] - 1).mean()
        rows.append(
            [
                title,
                seeds,
                level(estimate(records["accuracy"])),
                difference(changes[title]),
                "" if setting else f"{excess:.0e}",
                "" if setting else f"{records['seconds'].median() / same['seconds'].median():.0f}×",
                records["converged"].sum(),
            ]
        )
    header = ["Solver", "Seeds", "Accuracy in %", "Change", "Excess in F", "Time", "Converged"]
    table("Javanese at 100 random pairs", header, rows)
    return {"ssgd comes within 5 points of the factored solver": abs(changes["ssgd"].mean) <= 0.05}


def solved(splits: Splits, point, stopping: StoppingCriteria) -> tuple[float, float]:
    """F and the accuracy of a sweep's point."""
    featurized, _, scorer = splits[point.seed]
    matrix = splits.random_pairs(point.seed, point.pairs).matrix
    completion = solve(Problem(matrix, point.gamma, point.mu, point.lam), point.rank, stopping)
    labels = LatentSVM.fit(completion.latent, featurized.labels).predict_targets()
    return completion.objective, scorer.accuracy(labels)


def stopping() -> dict[str, bool]:
    splits, rows, targets = Splits(datasets.load(JAVANESE)), [], {}
    for (param, (values, seeds)), pairs in product(SWEEPS.items(), (10, 100)):
        sweep = {"param": param, "values": values, "pairs": pairs, "seeds": seeds, "cache": False}
        points = htla.sweep(JAVANESE, seed=SEED, **sweep).query("not zero").sort_values("seed")
        objective, accuracy = np.transpose([solved(splits, p, STRICT) for p in points.itertuples()])
        excess, gains = points["objective"] / objective - 1, points["accuracy"] - accuracy
        change = estimate(gains.groupby(points["seed"]).mean())
        sizes = f"{excess.mean():.0e}, {excess.max():.0e}", f"{100 * gains.abs().mean():.1f}"
        rows.append([param, pairs, *sizes, difference(change)])
        targets[f"the {param} sweep at {pairs} pairs is within half a point"] = (
            abs(change.mean) < 0.005
        )
    header = ["Sweep", "Pairs", "Excess in F: mean, most", "A fit's change", "Mean change"]
    table("The usual stopping against a strict one, on Javanese", header, rows)
    return targets


if __name__ == "__main__":
    with threadpool_limits(1):
        verdicts(stopping() | solvers())
