"""Every ratio of speed, within one run and on one thread. Run nothing else meanwhile."""

import argparse
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import htla
from benchmarks.dense import Dense, seconds_to, soft_impute_seconds
from benchmarks.large import project_costs
from benchmarks.report import table, verdicts
from benchmarks.tasks import BOOKS, JAVANESE
from htla import datasets
from htla.completion import factored
from htla.completion.matrix import BlockMatrix
from htla.completion.objective import Problem
from htla.completion.solvers import complete
from htla.compute.splits import Splits
from htla.settings import CompletionConfig

SEED, PAIRS, RANK, CLOSE = 1_000, 100, CompletionConfig.rank, 1e-4


class Ratio(NamedTuple):
    work: str
    against: str
    ours: float
    theirs: float
    target: float | None
    at_most: bool = False  # Then the ratio is ours over theirs.
    unit: str = "s"

    @property
    def value(self) -> float:
        return self.ours / self.theirs if self.at_most else self.theirs / self.ours

    def cells(self) -> list[object]:
        target = f"{'at most ' * self.at_most}{self.target:g}×" if self.target else ""
        amounts = (f"{amount:.3g} {self.unit}" for amount in (self.ours, self.theirs))
        ratio = f"{self.value:.{int(self.value < 20)}f}×"
        return [self.work, self.against, *amounts, ratio, target]


def timed(work: Callable[[], object], repeats: int = 5) -> float:
    """The median."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds))


def problem_of(spec: str) -> Problem:
    splits = Splits(datasets.load(spec))
    return Problem(
        splits.random_pairs(SEED, PAIRS).matrix, splits[SEED].featurized.auto_gamma, lam=1
    )


def solved(problem: Problem) -> tuple[float, float]:
    """The seconds of a whole solve from cold, and the objective that a rival must come close to."""
    completion = factored.solve(problem, RANK)
    if completion.rank >= RANK or not completion.converged:
        raise RuntimeError("The rank cap is in the way, or the solve did not converge.")

    def from_cold() -> None:
        old = problem.matrix  # Which has its spectra by now.
        matrix = BlockMatrix.assemble(old.source.rows, old.target.rows, old.pairs)
        factored.solve(replace(problem, matrix=matrix), RANK)

    return timed(from_cold), completion.objective * (1 + CLOSE)


def whole_solves(name: str, spec: str) -> Iterator[Ratio]:
    problem = problem_of(spec)
    ours, goal = solved(problem)
    yield Ratio(
        f"{name}, μ = 0",
        "Accelerated thresholding",
        ours,
        seconds_to(goal, Dense(problem).accelerated()),
        200,
    )

    slow = CompletionConfig(problem.gamma, solver="ssgd")
    yield Ratio(
        f"{name}, μ = 0",
        "`ssgd`",
        ours,
        timed(partial(complete, problem.matrix, slow, SEED), 1),
        20,
    )

    sparse = replace(problem, mu=1e-4)
    ours, goal = solved(sparse)
    yield Ratio(
        f"{name}, μ = 1e-4",
        "Dense splitting",
        ours,
        seconds_to(goal, Dense(sparse).splitting()),
        100,
    )

    plain = replace(problem, lam=0)
    ours, goal = solved(plain)
    if peer := soft_impute_seconds(plain, RANK, goal):
        yield Ratio(f"{name}, λ = μ = 0", "softImpute", ours, peer, None)
    else:
        print("softImpute is left out: it needs Rscript on PATH, with that package.")


def large_rounds() -> Iterator[Ratio]:
    problem = problem_of(BOOKS)
    values = problem.matrix.values
    svd = timed(partial(np.linalg.svd, values.toarray().T, full_matrices=False), 1)
    for mu, target in {0: 150, 1e-4: 20}.items():
        records = htla.run(BOOKS, strategy="design", mu=mu, seeds=1)
        yield Ratio(
            f"CLS, a later round, μ = {mu:g}",
            "One dense SVD",
            records["seconds"][1:].median(),
            svd,
            target,
        )


def growth() -> Iterator[Ratio]:
    small, large = project_costs(10_000), project_costs(100_000)
    rows = [
        [step, *(f"{s:.0f} s, {gb:.2f} GB" for s, gb in (small[step], large[step]))]
        for step in small
    ]
    table("A project", ["Command", "10,000 documents", "100,000 documents"], rows)
    if max(gigabytes for _, gigabytes in large.values()) > 4:
        raise RuntimeError("A project of 100,000 documents took over 4 GB.")
    for place, unit in enumerate(["s", "GB"]):
        ours, theirs = (timings["second next"][place] for timings in (large, small))
        yield Ratio("A batch, 100,000 documents", "10,000 documents", ours, theirs, 12, True, unit)


def small_solves() -> Iterator[Ratio]:
    yield from whole_solves("NusaX", JAVANESE)
    yield from whole_solves("Reuters", "reuters:FR")


# Growth comes first, since a child's peak memory starts from this process's.
PARTS = {"growth": growth, "solves": small_solves, "rounds": large_rounds}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS, help="measure this part alone")
    only = parser.parse_args().only
    os.environ["OMP_NUM_THREADS"] = "1"  # For the programs that this one starts.
    with threadpool_limits(1):
        parts = {name: [*part()] for name, part in PARTS.items() if only in (None, name)}
    ratios = [ratio for name in ("solves", "rounds", "growth") for ratio in parts.get(name, [])]
    header = ["Work", "Against", "Ours", "Theirs", "Ratio", "Target"]
    table("Speed", header, [each.cells() for each in ratios])
    verdicts(
        {
            f"{each.work} against {each.against}, in {each.unit}": (each.value <= each.target)
            == each.at_most
            for each in ratios
            if each.target
        }
    )
