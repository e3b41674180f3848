"""Both solvers on one problem: the objective against the clock."""

import time
from dataclasses import dataclass, replace

from htla.completion.objective import Problem
from htla.completion.solution import LeftSVD, StepCallback
from htla.completion.solvers import complete
from htla.config import CompletionConfig
from htla.experiments.engine.executors import Record
from htla.experiments.engine.experiment import Experiment, Request
from htla.experiments.splits import PROVENANCE, Budget, Splits, within_pool
from htla.models.svm import LatentSVM
from htla.numerics import Floats

SOLVERS = {"factored": "Factored (ours)", "ssgd": "SSGD (paper)"}
FIELDS = [
    "solver", "seed", "pairs", "seconds", "objective", "accuracy", "converged", "zero", *PROVENANCE,
]  # fmt: skip
SPACING = 1.08  # Each reading comes at least this many times as late as the last.


@dataclass(frozen=True)
class SolverJob:
    """The clock stops while the objective is read. Only the last record has an accuracy."""

    seed: int
    budget: Budget
    parameters: CompletionConfig

    def compute(self, splits: Splits, on_step: StepCallback) -> list[Record]:
        featurized, _, scorer = splits[self.seed]
        matrix, given = splits.draw(self.seed, self.budget).matrix, self.parameters
        problem = Problem(matrix, given.gamma or featurized.auto_gamma, given.mu, given.lam)
        readings: list[Record] = []
        started = time.perf_counter()

        def read(a: Floats, b: Floats) -> None:
            nonlocal started
            if on_step:
                on_step(a, b)
            seconds = time.perf_counter() - started
            if not readings or seconds >= SPACING * readings[-1]["seconds"]:
                objective = problem.objective(a, b, *LeftSVD.of(a, b))
                readings.append({"seconds": seconds, "objective": objective})
                started = time.perf_counter() - seconds

        found = complete(matrix, featurized.resolve(given), self.seed, on_step=read)
        last: Record = {"seconds": time.perf_counter() - started, "objective": found.objective}
        if not found.is_zero:
            model = LatentSVM.fit(found.latent, featurized.labels)
            last["accuracy"] = scorer.accuracy(model.predict_targets())
        shared = {"solver": given.solver, "pairs": len(matrix.pairs), **featurized.task.sizes}
        shared |= {"converged": found.converged, "zero": found.is_zero}
        return [reading | shared for reading in (*readings, last)]


def solver_comparison(
    splits: Splits, budget: Budget, seed: int, parameters: CompletionConfig
) -> Experiment:
    """With the linear kernel, which is the only one that both solvers have."""
    (budget,) = within_pool([budget], splits, seed)
    linear = replace(parameters, kernel="linear", width=None)
    laps = [SolverJob(seed, budget, replace(linear, solver=solver)) for solver in SOLVERS]
    return Experiment(splits, [Request(lap, {"seed": seed}, ()) for lap in laps], FIELDS)
