"""Both solvers on one problem: the objective against the clock."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from htla.completion.matrix import BlockMatrix
from htla.completion.objective import Problem
from htla.completion.solution import Factors, StepCallback
from htla.completion.solvers import complete
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Earlier, Job, JobResult, Record
from htla.compute.splits import MEASURED, PROVENANCE, Budget, Splits, within_pool
from htla.datasets.metrics import METRICS
from htla.models.svm import predict_targets
from htla.settings import CompletionConfig

SOLVERS: dict[str, str] = CompletionConfig.settings()["solver"].titles
FIELDS = [
    "solver", "seed", "pairs", "seconds", "objective", *METRICS, "converged", "zero", "mu",
    *PROVENANCE, *MEASURED,
]  # fmt: skip
SPACING = 1.08  # Each record comes at least this many times as late as the last.


@dataclass(frozen=True)
class SolverJob(Job):
    """One solver's objective over time, read with the clock stopped. The last has an accuracy."""

    seed: int
    budget: Budget
    config: CompletionConfig

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        featurized, _, scorer = splits[self.seed]
        shared, config = splits.random_pairs(self.seed, self.budget).matrix, self.config
        # Without the split's spectra, so that each solver has all its work on the clock.
        matrix = BlockMatrix.assemble(shared.source.rows, shared.target.rows, shared.pairs)
        problem = Problem(matrix, config.gamma or featurized.auto_gamma, config.mu, config.lam)
        records: list[Record] = []
        started = time.perf_counter()

        def record_objective(current: Callable[[], Factors]) -> None:
            nonlocal started
            if on_step:
                on_step(current)
            seconds = time.perf_counter() - started
            if not records or seconds >= SPACING * records[-1]["seconds"]:
                x = current()
                objective = sum(problem.terms(x.a, x.b, x.latent))
                records.append({"seconds": seconds, "objective": objective})
                started = time.perf_counter() - seconds

        completion = complete(
            matrix, featurized.resolve(config), self.seed, on_step=record_objective
        )
        last: Record = {"seconds": time.perf_counter() - started, "objective": completion.objective}
        predictions = predict_targets(completion.latent, featurized.labels, featurized.several)
        last |= scorer.metrics(predictions)
        common = {"solver": config.solver, "pairs": len(matrix.pairs), **featurized.task.sizes}
        common |= {"converged": completion.converged, "zero": completion.is_zero, "mu": config.mu}
        return JobResult([record | common for record in (*records, last)])


def solver_comparison(
    splits: Splits, budget: Budget, seed: int, config: CompletionConfig
) -> Experiment:
    """Both solvers, with the linear kernel, which is the only one that both have."""
    (budget,) = within_pool([budget], splits, seed)
    linear = replace(config, kernel="linear", width=None)
    jobs = [SolverJob(seed, budget, replace(linear, solver=solver)) for solver in SOLVERS]
    return Experiment(splits, [Request(job, {"seed": seed}) for job in jobs], FIELDS)
