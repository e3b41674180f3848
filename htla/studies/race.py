"""Both solvers on one problem: the objective against the clock."""

import time
from dataclasses import dataclass, replace

import pandas as pd

from htla.arrays import Floats
from htla.completion.solution import Hook, Rows
from htla.completion.solvers import complete
from htla.completion.steps import Problem
from htla.model import Model
from htla.settings import Parameters
from htla.studies.batch import Batch, Wanted
from htla.studies.budgets import Budget, within_pool
from htla.studies.execution import Record
from htla.studies.splits import PROVENANCE, Splits

SOLVERS = {"factored": "Factored (ours)", "ssgd": "SSGD (paper)"}
FIELDS = [
    "solver", "seed", "pairs", "seconds", "objective", "accuracy", "converged", "zero", *PROVENANCE,
]  # fmt: skip
SPACING = 1.08  # Each reading comes at least this many times as late as the last.


@dataclass(frozen=True)
class Lap:
    """The clock stops while the objective is read. Only the last record has an accuracy."""

    seed: int
    budget: Budget
    parameters: Parameters

    def compute(self, splits: Splits, on_step: Hook) -> list[Record]:
        groundwork, _, scorer = splits[self.seed]
        matrix, given = splits.draw(self.seed, self.budget).matrix, self.parameters
        problem = Problem(matrix, given.gamma or groundwork.auto_gamma, given.mu, given.lam)
        readings: list[Record] = []
        started = time.perf_counter()

        def read(a: Floats, b: Floats) -> None:
            nonlocal started
            if on_step:
                on_step(a, b)
            seconds = time.perf_counter() - started
            if not readings or seconds >= SPACING * readings[-1]["seconds"]:
                objective = problem.objective(a, b, *Rows.of(a, b))
                readings.append({"seconds": seconds, "objective": objective})
                started = time.perf_counter() - seconds

        found = complete(matrix, groundwork.resolved(given), self.seed, on_step=read)
        last: Record = {"seconds": time.perf_counter() - started, "objective": found.objective}
        if not found.is_zero:
            model = Model.fit(found.latent, groundwork.labels)
            last["accuracy"] = scorer.accuracy(model.predict_targets())
        shared = {"solver": given.solver, "pairs": len(matrix.pairs), **groundwork.task.sizes}
        shared |= {"converged": found.converged, "zero": found.is_zero}
        return [reading | shared for reading in (*readings, last)]


def race(splits: Splits, budget: Budget, seed: int, parameters: Parameters) -> Batch:
    """With the linear kernel, which is the only one that both solvers have."""
    (budget,) = within_pool([budget], splits, seed)
    linear = replace(parameters, kernel="linear", width=None)
    laps = [Lap(seed, budget, replace(linear, solver=solver)) for solver in SOLVERS]
    return Batch(splits, [Wanted(lap, {"seed": seed}, ()) for lap in laps], FIELDS)


def race_reading(records: pd.DataFrame) -> str:
    return " ".join(
        f"{SOLVERS[end.solver]} ends at F = {end.objective:,.3f} after {end.seconds:,.2f} s"
        + (f", and labels {end.accuracy:.1%} correctly." if pd.notna(end.accuracy) else ".")
        for end in records.drop_duplicates("solver", keep="last").itertuples()
    )
