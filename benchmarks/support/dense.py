"""The usual solvers for this problem, which hold all of X. They are the yardsticks for speed."""

import itertools
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from htla.completion.objective import Problem

MOST_STEPS = 300


class Dense:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.u = problem, problem.matrix.contrast
        self.m = problem.matrix.values.toarray()
        self.mask = problem.matrix.mask(np.arange(self.m.shape[1]))
        self.step = 1 / (1 + problem.lam)

    def gradient(self, x: np.ndarray) -> np.ndarray:
        return self.mask * (x - self.m) + self.problem.lam * np.outer(self.u, self.u @ x)

    def shrunk(self, x: np.ndarray) -> tuple[np.ndarray, float]:
        """Singular value thresholding, and F there. LAPACK is faster on the tall orientation."""
        right, values, left = np.linalg.svd(x.T, full_matrices=False)
        values = values[values > self.step * self.problem.gamma] - self.step * self.problem.gamma
        x = (left[: len(values)].T * values) @ right[:, : len(values)].T
        return x, self.objective(x, values.sum())

    def objective(self, x: np.ndarray, nuclear: float) -> float:
        smooth = np.square(self.mask * (x - self.m)).sum()
        smooth += self.problem.lam * np.square(self.u @ x).sum()
        return smooth / 2 + self.problem.gamma * nuclear + self.problem.mu * np.abs(x).sum()

    def accelerated(self) -> Iterator[float]:
        """FISTA (Beck and Teboulle, 2009) with restarts, for μ = 0."""
        x = ahead = np.zeros_like(self.m)
        value, streak = np.inf, 0
        while True:
            last, before = x, value
            x, value = self.shrunk(ahead - self.step * self.gradient(ahead))
            streak = streak + 1 if value < before else 0
            ahead = x + max(streak - 1, 0) / (streak + 2) * (x - last)
            yield value

    def splitting(self) -> Iterator[float]:
        """Three-operator splitting (Davis and Yin, 2017), with nearly its longest safe step."""
        self.step, z = 1.9 / (1 + self.problem.lam), np.zeros_like(self.m)
        while True:
            sparse = np.sign(z) * np.maximum(np.abs(z) - self.step * self.problem.mu, 0)
            x, value = self.shrunk(2 * sparse - z - self.step * self.gradient(sparse))
            z += x - sparse
            yield value


def seconds_to(goal: float, values: Iterator[float]) -> float:
    started = time.perf_counter()
    if not any(value <= goal for value in itertools.islice(values, MOST_STEPS)):
        raise RuntimeError("The dense solver never reached the goal.")
    return time.perf_counter() - started


_SOFT_IMPUTE = """
given <- commandArgs(TRUE); n <- as.numeric(given[-1]); set.seed(0)
x <- matrix(readBin(given[1], "double", n[1] * n[2]), n[1])
time <- system.time(fit <- softImpute::softImpute(x, n[3], n[4], "als", thresh = 0, maxit = n[5]))
writeBin(c(time[["elapsed"]], fit$u %*% (fit$d * t(fit$v))), given[1])
"""


def soft_impute_seconds(problem: Problem, rank: int, goal: float) -> float | None:
    """R's softImpute (Hastie et al., 2015), in its faster form. None where it is not installed.

    It is given ever more iterations, and timed for the fewest that reach the goal.
    """
    dense = Dense(problem)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "matrix")
        for iterations in np.unique(np.geomspace(4, MOST_STEPS, 20).astype(int)):
            np.where(dense.mask, dense.m, np.nan).T.tofile(path)
            numbers = map(str, (*dense.m.shape, rank, problem.gamma, iterations))
            try:
                command = ["Rscript", "-e", _SOFT_IMPUTE, path, *numbers]
                subprocess.run(command, check=True, capture_output=True)
            except (OSError, subprocess.CalledProcessError):
                return None
            output = np.fromfile(path)
            x = output[1:].reshape(dense.m.shape, order="F")
            if dense.objective(x, np.linalg.norm(x, "nuc")) <= goal:
                return output[0]
    raise RuntimeError("softImpute never reached the goal.")
