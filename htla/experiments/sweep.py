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
from htla.experiments.engine.experiment import Experiment, Request
from htla.experiments.engine.job import Checkpoint, Job, JobResult, Record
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
    "k", *CompletionConfig.options(), *PROVENANCE, "macro_f1", "labels",
]  # fmt: skip
MIN_WARM_GAMMA = 0.95  # As a share of the automatic γ. Further down, the cap tends to bind.


class _Fit(NamedTuple):
    svm: LatentSVM | None
    summary: CompletionSummary
    pairs: int
    warm: bool


@dataclass(frozen=True)
class SweepJob(Job):
    """DMMC at one setting, on one seed's pairs."""

    seed: int
    budget: Budget
    config: CompletionConfig
    k: int | None  # The strategy buys the pairs in batches of this size. None draws them at random.
    strategy: str = "design"

    def compute(self, splits: Splits, checkpoint: Checkpoint, on_step: StepCallback) -> JobResult:
        featurized, _, scorer = splits[self.seed]
        started = time.perf_counter()
        fit = self._active(splits, self.k, on_step) if self.k else self._random(splits, on_step)
        record = {
            **scorer.metrics(fit.svm.predict_targets() if fit.svm else None),
            "labels": 0,
            "pairs": fit.pairs,
            "warm": fit.warm,
            "seconds": round(time.perf_counter() - started, 4),
            "k": self.k,
            **asdict(self.config),
            **fit.summary.record(),
            **featurized.task.sizes,
        }
        return JobResult([record])

    def _active(self, splits: Splits, k: int, on_step: StepCallback) -> _Fit:
        """The fit on the strategy's pairs. Its last batch is cut short, to end on the budget."""
        featurized, oracle, _ = splits[self.seed]
        learner = ActiveLearner(featurized, LearnerConfig.paper(self.config), self.seed)
        pairs = len(featurized.task.pool[: self.budget])
        while missing := pairs - len(learner.translations):
            proposal = learner.propose(self.strategy, min(k, missing))
            learner = learner.receive(oracle.translate(proposal.ids), on_step)
        assert learner.summary
        return _Fit(learner.svm, learner.summary, pairs, warm=pairs > k)

    def _random(self, splits: Splits, on_step: StepCallback) -> _Fit:
        """The fit on random pairs."""
        featurized = splits[self.seed].featurized
        pairs = splits.random_pairs(self.seed, self.budget)
        config = featurized.resolve(self.config)
        default = featurized.resolve(CompletionConfig(rank=config.rank))
        completion, warm = _solve(pairs, config, default, self.seed, on_step)
        svm = None if completion.is_zero else LatentSVM.fit(completion.latent, featurized.labels)
        return _Fit(svm, completion.summary(), len(pairs.matrix.pairs), warm)


def _solve(
    pairs: RandomPairs,
    config: CompletionConfig,
    default: CompletionConfig,
    seed: int,
    on_step: StepCallback,
) -> tuple[Completion, bool]:
    """The completion, and whether it started warm.

    The start is the solution at the default γ, μ and λ, so no point depends on what else is in
    the sweep. Where the rank cap binds there are many local optima, and a start would choose
    among them, so those points start cold.
    """
    solve = partial(complete, pairs.matrix, seed=seed, on_step=on_step)
    assert config.gamma and default.gamma
    if config.solver != "factored" or config.gamma < MIN_WARM_GAMMA * default.gamma:
        return solve(config), False
    start = pairs.warm_starts.get(default) or solve(default)
    pairs.warm_starts.clear()
    pairs.warm_starts[default] = start
    if config == default:
        return start, False
    if config.mu and start.rank == default.rank:  # Too slow to risk solving twice.
        return solve(config), False
    completion = solve(config, start=start.svd)
    return (completion, True) if completion.rank < config.rank else (solve(config), False)


def sweep(
    splits: Splits,
    axes: Sequence[Axis],
    budget: Budget,
    plan: ExperimentConfig,
    config: CompletionConfig,
) -> Experiment:
    """Every combination of the values of one or two axes, seed by seed."""
    names = [axis.param for axis in axes]
    if "lam" in names and config.mmd_bound:
        raise InputError("A bound on the MMD² chooses λ itself, so λ cannot be swept with one.")
    (budget,) = within_pool([budget], splits, plan.seed)
    auto = splits[plan.seed].featurized.auto_gamma

    requests = []
    for values in product(*(axis.values for axis in axes)):
        setting: dict[str, Any] = dict(zip(names, values, strict=True))
        k = setting.pop("k", None)
        point = replace(config, **setting)
        tags: Record = {"param": names[0], "value": values[0]}
        if len(axes) > 1:
            tags |= {"versus": names[1], "versus_value": values[1]}
        # The quick and typical points come first.
        priority = point.rank, point.mu, -(k or 0), abs((point.gamma or auto) - auto)
        stochastic = bool(k) or point.solver == "ssgd"
        for seed in plan.seed_range:
            job_seed = effective_seed(splits, seed, budget, stochastic=stochastic)
            job = SweepJob(job_seed, budget, point, k)
            requests.append(Request(job, tags | {"seed": seed}, (seed, *priority)))
    return Experiment(splits, requests, FIELDS)
