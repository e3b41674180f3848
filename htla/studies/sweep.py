"""DMMC's accuracy as one or two parameters vary, with everything else the same."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from htla.completion.solution import Completion, Hook, Summary
from htla.completion.solvers import complete
from htla.errors import InputError
from htla.loop import Loop
from htla.model import Model
from htla.settings import Learner, Parameters, Plan
from htla.studies.axes import Axis
from htla.studies.batch import Batch, Wanted
from htla.studies.budgets import Budget, deciding_seed, within_pool
from htla.studies.execution import Record
from htla.studies.splits import PROVENANCE, Draw, Splits

FIELDS = [
    "param", "value", "seed", "accuracy", "versus", "versus_value", "pairs",
    "solution_rank", "sparsity", "mmd", "objective", "converged", "zero", "warm", "seconds",
    "k", *Parameters.options(), *PROVENANCE,
]  # fmt: skip
BUDGET = 100
LEAST_WARM_GAMMA = 0.95  # As a share of the automatic γ. Further down, the cap tends to bind.


class _Fitted(NamedTuple):
    model: Model | None
    summary: Summary
    pairs: int
    warm: bool


@dataclass(frozen=True)
class Point:
    seed: int
    budget: Budget
    parameters: Parameters
    k: int | None  # The strategy buys the pairs in batches of this size. None draws them at random.
    strategy: str = "design"

    def compute(self, splits: Splits, on_step: Hook) -> list[Record]:
        groundwork, _, scorer = splits[self.seed]
        started = time.perf_counter()
        found = self._bought(splits, self.k, on_step) if self.k else self._drawn(splits, on_step)
        record = {
            "accuracy": scorer.accuracy(found.model.predict_targets()) if found.model else None,
            "pairs": found.pairs,
            "warm": found.warm,
            "seconds": round(time.perf_counter() - started, 4),
            "k": self.k,
            **asdict(self.parameters),
            **found.summary._asdict(),
            **groundwork.task.sizes,
        }
        return [record]

    def _bought(self, splits: Splits, k: int, on_step: Hook) -> _Fitted:
        """The last batch is cut short, so that every k ends with the same number of pairs."""
        groundwork, oracle, _ = splits[self.seed]
        loop = Loop(groundwork, Learner.paper(self.parameters), self.seed)
        goal = len(groundwork.task.pool[: self.budget])
        while missing := goal - len(loop.translations):
            proposal = loop.propose(self.strategy, min(k, missing))
            loop = loop.receive(oracle.translate(proposal.ids), on_step)
        assert loop.fit
        return _Fitted(loop.model, loop.fit, goal, warm=goal > k)

    def _drawn(self, splits: Splits, on_step: Hook) -> _Fitted:
        groundwork, draw = splits[self.seed].groundwork, splits.draw(self.seed, self.budget)
        wanted = groundwork.resolved(self.parameters)
        usual = groundwork.resolved(Parameters(rank=wanted.rank))
        found, warm = _solved(draw, wanted, usual, self.seed, on_step)
        model = None if found.is_zero else Model.fit(found.latent, groundwork.labels)
        return _Fitted(model, found.summary(), len(draw.matrix.pairs), warm)


def _solved(
    draw: Draw, wanted: Parameters, usual: Parameters, seed: int, on_step: Hook
) -> tuple[Completion, bool]:
    """The completion, and whether it started warm.

    The start is the solution at the usual γ, μ and λ, so no point depends on what else is in the
    sweep. Where the rank cap binds there are many local optima, and a start would choose among
    them, so those points start cold.
    """
    solve = partial(complete, draw.matrix, seed=seed, on_step=on_step)
    assert wanted.gamma and usual.gamma
    if wanted.solver != "factored" or wanted.gamma < LEAST_WARM_GAMMA * usual.gamma:
        return solve(wanted), False
    anchor = draw.anchors.get(usual) or solve(usual)
    draw.anchors.clear()
    draw.anchors[usual] = anchor
    if wanted == usual:
        return anchor, False
    if wanted.mu and anchor.rank == usual.rank:  # Too slow to risk solving twice.
        return solve(wanted), False
    found = solve(wanted, start=anchor.rows)
    return (found, True) if found.rank < wanted.rank else (solve(wanted), False)


def sweep(
    splits: Splits, axes: Sequence[Axis], budget: Budget, plan: Plan, parameters: Parameters
) -> Batch:
    """Every combination of the values of one or two axes, seed by seed."""
    names = [axis.param for axis in axes]
    if "lam" in names and parameters.mmd_bound:
        raise InputError("A bound on the MMD² chooses λ itself, so λ cannot be swept with one.")
    (budget,) = within_pool([budget], splits, plan.seed)
    auto = splits[plan.seed].groundwork.auto_gamma

    wanted = []
    for values in product(*(axis.values for axis in axes)):
        setting: dict[str, Any] = dict(zip(names, values, strict=True))
        k = setting.pop("k", None)
        own = replace(parameters, **setting)
        tags: Record = {"param": names[0], "value": values[0]}
        if len(axes) > 1:
            tags |= {"versus": names[1], "versus_value": values[1]}
        # The quick and typical points come first.
        turn = own.rank, own.mu, -(k or 0), abs((own.gamma or auto) - auto)
        for seed in plan.seed_range:
            stochastic = bool(k) or own.solver == "ssgd"
            point = Point(
                deciding_seed(splits, seed, budget, stochastic=stochastic), budget, own, k
            )
            wanted.append(Wanted(point, tags | {"seed": seed}, (seed, *turn)))
    return Batch(splits, wanted, FIELDS)
