"""DMMC's accuracy as one or two parameters vary, with everything else the same."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from htla.active.strategies import BASELINE
from htla.completion.solution import CompletionSummary, StepCallback
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Earlier, Job, JobResult, Record
from htla.compute.splits import MEASURED, PROVENANCE, Budget, Splits, effective_seed, within_pool
from htla.datasets.metrics import METRICS
from htla.errors import InputError
from htla.experiments.grids import Axis
from htla.settings import CompletionConfig, ExperimentConfig, LearnerConfig

FIELDS = list(dict.fromkeys([
    "param", "value", "seed", *METRICS, "versus", "versus_value", "pairs", "seconds", "k", "labels",
    "warm", *CompletionConfig.settings(), *CompletionSummary._fields, *PROVENANCE, *MEASURED,
]))  # fmt: skip


@dataclass(frozen=True)
class SweepJob(Job):
    """DMMC at one setting, on one seed's pairs."""

    seed: int
    budget: Budget
    config: CompletionConfig
    k: int | None  # The strategy buys the pairs in batches of this size. None draws them at random.
    strategy: str = "design"

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        learner, oracle, scorer = splits.simulation(self.seed, LearnerConfig.paper(self.config))
        started, task = time.perf_counter(), learner.featurized.task
        pairs = len(task.pool[: self.budget])
        # The last batch is cut short, to end on the budget.
        sizes = np.diff([*range(0, pairs, self.k or pairs or 1), pairs]).tolist()
        rounds = learner.rounds(self.strategy if self.k else BASELINE, sizes, oracle)
        for _, learner in rounds:
            learner.completed(on_step)
        record = {
            **scorer.metrics(learner.predictions()),
            "labels": 0,
            "pairs": pairs,
            "warm": False,
            "seconds": round(time.perf_counter() - started, 4),
            "k": self.k,
            **self.config.record(),
            **learner.summary._asdict(),
            **task.sizes,
        }
        return JobResult([record])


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
