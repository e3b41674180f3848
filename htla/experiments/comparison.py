"""The methods, side by side on the same random pairs."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from htla.completion.solution import StepCallback
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Earlier, Job, JobResult
from htla.compute.splits import (
    ALL,
    MEASURED,
    PROVENANCE,
    Budget,
    Splits,
    effective_seed,
    within_pool,
)
from htla.datasets.metrics import METRICS
from htla.models.methods import METHODS
from htla.models.methods.interface import MethodInput
from htla.models.methods.tuning import tune_on_pairs
from htla.settings import CompletionConfig, ExperimentConfig, TuningConfig

FIELDS = [
    "method", "seed", "pairs", *METRICS, "budget", "tuning", "setting", "converged", "zero",
    "seconds", "labels", *CompletionConfig.settings(), *PROVENANCE, *MEASURED,
]  # fmt: skip


@dataclass(frozen=True)
class MethodJob(Job):
    """One method on one seed's random pairs, with its setting tuned as `tuning` says."""

    method: str
    seed: int
    budget: Budget
    tuning: str
    config: CompletionConfig

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        featurized, _, scorer = splits[self.seed]
        translations, matrix = splits.random_pairs(self.seed, self.budget)
        method, config = METHODS[self.method], featurized.resolve(self.config)
        inputs = MethodInput(featurized, translations, matrix, config, self.seed, on_step)

        started = time.perf_counter()
        if self.tuning == "hindsight":
            settings = method.grid or [method.default]
        else:
            settings = [tune_on_pairs(method, inputs) if self.tuning == "pairs" else method.default]
        results = list(method.fit(inputs, settings))
        metrics = [scorer.metrics(predictions) for predictions, _ in results]
        metric = splits.corpus.content.metric
        # Only hindsight has a choice left to make here.
        best = max(range(len(metrics)), key=lambda index: metrics[index][metric] or 0)
        record = {
            "method": self.method,
            "pairs": len(matrix.pairs),
            **metrics[best],
            "labels": 0,
            "tuning": self.tuning,
            "setting": " ".join(f"{name}={value}" for name, value in settings[best].items()),
            "converged": results[best].converged,
            "zero": results[best].predictions is None,
            "seconds": round(time.perf_counter() - started, 4),
            **(config.record() if method.uses_completion else {}),
            **featurized.task.sizes,
        }
        return JobResult([record])


def comparison(
    splits: Splits,
    methods: Sequence[str],
    budgets: Sequence[Budget],
    plan: ExperimentConfig,
    config: CompletionConfig,
    tuning: TuningConfig,
) -> Experiment:
    """Every method at every budget, seed by seed, so that one set of curves is ready early."""
    requests, budgets = [], within_pool(budgets, splits, plan.seed)
    for method in methods:
        method_config = config if METHODS[method].uses_completion else CompletionConfig()
        stochastic = method_config.solver == "ssgd" or METHODS[method].is_stochastic
        for seed in plan.seed_range:
            for index, budget in enumerate(budgets):
                job_seed = effective_seed(splits, seed, budget, stochastic=stochastic)
                job = MethodJob(method, job_seed, budget, tuning.tuning, method_config)
                tags = {"seed": seed, "budget": str(budget or ALL)}
                requests.append(Request(job, tags, (seed, index)))
    return Experiment(splits, requests, FIELDS)
