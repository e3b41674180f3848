"""DMMC's accuracy as one or two parameters vary, with everything else the same."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from htla.active.learner import ActiveLearner
from htla.completion.solution import Completion, CompletionSummary, StepCallback
from htla.completion.solvers import complete
from htla.config import CompletionConfig, ExperimentConfig, LearnerConfig
from htla.errors import InputError
from htla.experiments.engine.executors import Record
from htla.experiments.engine.experiment import Experiment, Request
from htla.experiments.grids import Axis
from htla.experiments.splits import (
    PROVENANCE,
    Budget,
    RandomPairs,
    Splits,
    effective_seed,
    within_pool,
)
from htla.models.svm import LatentSVM

FIELDS = [
    "param", "value", "seed", "accuracy", "versus", "versus_value", "pairs",
    "solution_rank", "sparsity", "mmd", "objective", "converged", "zero", "warm", "seconds",
    "k", *CompletionConfig.options(), *PROVENANCE,
]  # fmt: skip
BUDGET = 100
LEAST_WARM_GAMMA = 0.95  # As a share of the automatic γ. Further down, the cap tends to bind.


class _Fitted(NamedTuple):
    model: LatentSVM | None
    summary: CompletionSummary
    pairs: int
    warm: bool


@dataclass(frozen=True)
class SweepJob:
    seed: int
    budget: Budget
    parameters: CompletionConfig
    k: int | None  # The strategy buys the pairs in batches of this size. None draws them at random.
    strategy: str = "design"

    def compute(self, splits: Splits, on_step: StepCallback) -> list[Record]:
        featurized, _, scorer = splits[self.seed]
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
            **featurized.task.sizes,
        }
        return [record]

    def _bought(self, splits: Splits, k: int, on_step: StepCallback) -> _Fitted:
        """The last batch is cut short, so that every k ends with the same number of pairs."""
        featurized, oracle, _ = splits[self.seed]
        learner = ActiveLearner(featurized, LearnerConfig.paper(self.parameters), self.seed)
        goal = len(featurized.task.pool[: self.budget])
        while missing := goal - len(learner.translations):
            proposal = learner.propose(self.strategy, min(k, missing))
            learner = learner.receive(oracle.translate(proposal.ids), on_step)
        assert learner.fit
        return _Fitted(learner.model, learner.fit, goal, warm=goal > k)

    def _drawn(self, splits: Splits, on_step: StepCallback) -> _Fitted:
        featurized, draw = splits[self.seed].featurized, splits.draw(self.seed, self.budget)
        wanted = featurized.resolve(self.parameters)
        usual = featurized.resolve(CompletionConfig(rank=wanted.rank))
        found, warm = _solved(draw, wanted, usual, self.seed, on_step)
        model = None if found.is_zero else LatentSVM.fit(found.latent, featurized.labels)
        return _Fitted(model, found.summary(), len(draw.matrix.pairs), warm)


def _solved(
    draw: RandomPairs,
    wanted: CompletionConfig,
    usual: CompletionConfig,
    seed: int,
    on_step: StepCallback,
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
    splits: Splits,
    axes: Sequence[Axis],
    budget: Budget,
    plan: ExperimentConfig,
    parameters: CompletionConfig,
) -> Experiment:
    """Every combination of the values of one or two axes, seed by seed."""
    names = [axis.param for axis in axes]
    if "lam" in names and parameters.mmd_bound:
        raise InputError("A bound on the MMD² chooses λ itself, so λ cannot be swept with one.")
    (budget,) = within_pool([budget], splits, plan.seed)
    auto = splits[plan.seed].featurized.auto_gamma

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
            point = SweepJob(
                effective_seed(splits, seed, budget, stochastic=stochastic), budget, own, k
            )
            wanted.append(Request(point, tags | {"seed": seed}, (seed, *turn)))
    return Experiment(splits, wanted, FIELDS)
