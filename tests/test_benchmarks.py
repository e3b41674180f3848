"""The benchmarks are too slow to run here, but must not rot."""

import importlib
import pkgutil
from itertools import islice

import pytest

import benchmarks
from benchmarks.dense import Dense
from htla.completion import factored
from htla.completion.objective import Problem
from tests.support.samples import block_matrix


def test_every_benchmark_imports():
    names = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    assert "speed" in names
    for name in names:
        importlib.import_module(f"benchmarks.{name}")


@pytest.mark.parametrize(("mu", "solver"), [(0, Dense.accelerated), (0.02, Dense.splitting)])
def test_the_dense_yardsticks_solve_the_same_problem(mu, solver):
    problem = Problem(block_matrix(0), gamma=0.5, mu=mu, lam=1)
    best = min(islice(solver(Dense(problem)), 1_000))
    strict = factored.StoppingCriteria(l1_tolerance=1e-7, smoothing=1e-5)
    assert best == pytest.approx(factored.solve(problem, 12, strict).objective, rel=1e-4)
