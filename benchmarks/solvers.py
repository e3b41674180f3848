"""The paper's solver against ours, and a sweep's warm starts against cold ones."""

import time

import numpy as np
from threadpoolctl import threadpool_limits

import htla
from benchmarks.report import difference, level, table, verdicts
from benchmarks.tasks import JAVANESE
from htla import datasets
from htla.analysis.intervals import estimate
from htla.completion.factored import DEFAULT_STOPPING, StoppingCriteria, solve
from htla.completion.objective import Problem
from htla.config import DMMC
from htla.experiments.splits import Splits
from htla.models.svm import LatentSVM

SEED = 1000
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


def cold_start(splits: Splits, point, stopping: StoppingCriteria) -> tuple[float, float, float]:
    """F, the accuracy and the seconds of a sweep's point."""
    featurized, _, scorer = splits[point.seed]
    matrix, started = splits.random_pairs(point.seed, 100).matrix, time.perf_counter()
    completion = solve(
        Problem(matrix, point.gamma, point.mu, point.lam), point.rank, None, stopping
    )
    accuracy = scorer.accuracy(
        LatentSVM.fit(completion.latent, featurized.labels).predict_targets()
    )
    return completion.summary().objective, accuracy, time.perf_counter() - started


def warm_starts() -> dict[str, bool]:
    splits, rows, targets = Splits(datasets.load(JAVANESE)), [], {}
    for param, seeds in {"gamma": 10, "lam": 10, "mu": 3}.items():
        records = htla.sweep(JAVANESE, param=param, seed=SEED, seeds=seeds, cache=False)
        warm = records[records["warm"] & ~records["zero"]].sort_values("seed")
        (objective, accuracy, seconds), (_, exact, _) = (
            np.transpose([cold_start(splits, point, stopping) for point in warm.itertuples()])
            for stopping in (DEFAULT_STOPPING, StoppingCriteria(tolerance=1e-9))
        )
        gaps = abs(warm["objective"] / objective - 1)
        pairs = (warm["accuracy"], accuracy), (warm["accuracy"], exact), (accuracy, exact)
        moves = [100 * abs(one - other) for one, other in pairs]
        rows.append(
            [
                param,
                f"{len(warm)} of {len(records)}",
                f"{gaps.max():.0e}",
                *(f"{each.mean():.2f}, {each.max():.1f}" for each in moves),
                f"{np.median(seconds / warm['seconds']):.1f}×",
            ]
        )
        # The tolerance bounds one sweep's gain, and several such sweeps may be left.
        allowed = DEFAULT_STOPPING.smoothing if param == "mu" else 10 * DEFAULT_STOPPING.tolerance
        targets[f"warm starts move F by under {allowed:.0e} in the {param} sweep"] = (
            gaps.max() < allowed
        )
    header = ["Sweep", "Warm points", "F", "Warm, cold", "Warm, strict", "Cold, strict", "Speed"]
    table("Warm against cold starts, on Javanese at 100 pairs", header, rows)
    return targets


if __name__ == "__main__":
    with threadpool_limits(1):
        verdicts(warm_starts() | solvers())
