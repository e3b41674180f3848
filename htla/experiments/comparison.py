"""The methods, side by side on the same random pairs."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from htla.completion.solution import StepCallback
from htla.config import CompletionConfig, ExperimentConfig, TuningConfig
from htla.experiments.engine.executors import Record
from htla.experiments.engine.experiment import Experiment, Request
from htla.experiments.splits import ALL, PROVENANCE, Budget, Splits, effective_seed, within_pool
from htla.models.interface import Hyperparameters, MethodInput
from htla.models.methods import METHODS, USES_COMPLETION
from htla.models.tuning import tune_on_pairs

FIELDS = [
    "method", "seed", "pairs", "accuracy", "budget", "tuning", "setting",
    "converged", "zero", "seconds", *CompletionConfig.options(), *PROVENANCE,
]  # fmt: skip
BUDGETS = "50,200,all"


@dataclass(frozen=True)
class MethodJob:
    method: str
    seed: int
    budget: Budget
    tuning: str
    parameters: CompletionConfig

    def compute(self, splits: Splits, on_step: StepCallback) -> list[Record]:
        featurized, _, scorer = splits[self.seed]
        (translations, matrix, _), method = (
            splits.draw(self.seed, self.budget),
            METHODS[self.method],
        )
        parameters = featurized.resolve(self.parameters)
        inputs = MethodInput(featurized, translations, matrix, parameters, self.seed, on_step)

        started = time.perf_counter()
        if self.tuning == "hindsight":
            settings = method.grid
        else:
            settings = [tune_on_pairs(method, inputs) if self.tuning == "pairs" else method.default]
        outcomes = list(method.fit(inputs, settings))
        scores = [None if found is None else scorer.accuracy(found) for found, _ in outcomes]
        # Only hindsight has a choice left to make here.
        best = max(range(len(scores)), key=lambda place: scores[place] or 0)
        record = {
            "method": self.method,
            "pairs": len(matrix.pairs),
            "accuracy": scores[best],
            "tuning": self.tuning,
            "setting": _described(settings[best]),
            "converged": outcomes[best].converged,
            "zero": outcomes[best].predictions is None,
            "seconds": round(time.perf_counter() - started, 4),
            **(asdict(parameters) if self.method in USES_COMPLETION else {}),
            **featurized.task.sizes,
        }
        return [record]


def _described(setting: Hyperparameters) -> str:
    return " ".join(f"{name}={value}" for name, value in setting.items())


def comparison(
    splits: Splits,
    methods: Sequence[str],
    budgets: Sequence[Budget],
    plan: ExperimentConfig,
    parameters: CompletionConfig,
    tuning: TuningConfig,
) -> Experiment:
    """Computed seed by seed, so that one whole set of curves is ready early."""
    wanted, budgets = [], within_pool(budgets, splits, plan.seed)
    for name in methods:
        own = parameters if name in USES_COMPLETION else CompletionConfig()
        stochastic = own.solver == "ssgd" or name == "svm-sc-g"
        for seed in plan.seed_range:
            for place, budget in enumerate(budgets):
                decisive = effective_seed(splits, seed, budget, stochastic=stochastic)
                trial = MethodJob(name, decisive, budget, tuning.tuning, own)
                tags = {"seed": seed, "budget": str(budget or ALL)}
                wanted.append(Request(trial, tags, (seed, place)))
    return Experiment(splits, wanted, FIELDS)
