"""Our solver's speed as ratios, within one run and on one thread. Run nothing else meanwhile."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

import htla
from benchmarks.support import tasks
from benchmarks.support.dense import Dense, seconds_to, soft_impute_seconds
from benchmarks.support.report import table
from benchmarks.support.scale import Scale, Targets, run
from htla import datasets
from htla.completion import factored
from htla.completion.matrix import BlockMatrix
from htla.completion.objective import Problem
from htla.completion.solvers import complete
from htla.compute.splits import Splits
from htla.settings import CompletionConfig

RANK = CompletionConfig().rank


class Ratio(NamedTuple):
    work: str
    against: str
    ours: float
    theirs: float
    target: float = 0  # The least multiple of our time that theirs should be.


def report(title: str, ratios: list[Ratio]) -> Targets:
    rows = (
        [work, against, f"{ours:.3g} s", f"{theirs:.3g} s", f"{theirs / ours:.1f}×"]
        for work, against, ours, theirs, _ in ratios
    )
    table(title, ["Work", "Against", "Ours", "Theirs", "Ratio"], rows)
    return {
        f"{work}: {target}× as fast as {against}": theirs / ours >= target
        for work, against, ours, theirs, target in ratios
        if target
    }


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The median of the seconds."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds))


def problem_of(scale: Scale, spec: str) -> Problem:
    splits, seed = Splits(datasets.load(spec)), scale.seeds()[0]
    matrix = splits.random_pairs(seed, scale.size(100, 50)).matrix
    return Problem(matrix, splits[seed].featurized.auto_gamma, lam=1)


def solved(scale: Scale, problem: Problem) -> tuple[float, float]:
    """The seconds of a whole solve from cold, and the objective that the others must reach."""
    completion = factored.solve(problem, RANK)
    if completion.rank >= RANK or not completion.converged:
        raise RuntimeError("The rank cap is in the way, or the solve did not converge.")

    def from_cold() -> None:
        old = problem.matrix  # Which has its spectra by now.
        matrix = BlockMatrix.assemble(old.source.rows, old.target.rows, old.pairs)
        factored.solve(replace(problem, matrix=matrix), RANK)

    return timed(from_cold, 5), completion.objective * (1 + scale.size(1e-4, 1e-2))


def whole_solves(scale: Scale, spec: str) -> Iterator[Ratio]:
    problem, name = problem_of(scale, spec), tasks.name(spec)
    ours, goal = solved(scale, problem)
    theirs = seconds_to(goal, Dense(problem).accelerated())
    yield Ratio(f"{name}, μ = 0", "accelerated thresholding", ours, theirs, 200)

    ssgd = CompletionConfig(gamma=problem.gamma, solver="ssgd", passes=scale.size(60, 8))
    theirs = timed(partial(complete, problem.matrix, ssgd, scale.seeds()[0]))
    yield Ratio(f"{name}, μ = 0", "`ssgd`", ours, theirs, 20)

    ours, goal = solved(scale, sparse := replace(problem, mu=1e-4))
    theirs = seconds_to(goal, Dense(sparse).splitting())
    yield Ratio(f"{name}, μ = 1e-4", "dense splitting", ours, theirs, 100)

    ours, goal = solved(scale, plain := replace(problem, lam=0))
    if theirs := soft_impute_seconds(plain, RANK, goal):
        yield Ratio(f"{name}, λ = μ = 0", "softImpute", ours, theirs)
    else:
        print("softImpute is left out: it needs Rscript on PATH, with that package.")


def solves(scale: Scale) -> Targets:
    specs = scale.tasks([tasks.JAVANESE, "reuters:FR"])
    return report("Whole solves", [each for spec in specs for each in whole_solves(scale, spec)])


def rounds(scale: Scale) -> Targets:
    spec, ratios = scale.task(tasks.BOOKS), []
    values = problem_of(scale, spec).matrix.values
    svd = timed(partial(np.linalg.svd, values.toarray().T, full_matrices=False))
    for mu, target in {0: 150, 1e-4: 20}.items():
        seconds = htla.run(spec, strategy="design", mu=mu, seeds=1)["seconds"][1:].median()
        ratios.append(Ratio(f"{tasks.name(spec)}, μ = {mu:g}", "a dense SVD", seconds, svd, target))
    return report("A round after the first", ratios)


if __name__ == "__main__":
    run(__doc__, solves, rounds)
