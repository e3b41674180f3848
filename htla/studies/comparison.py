"""The methods, side by side on the same random pairs."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from htla.completion.solution import Hook
from htla.methods import COMPLETING, EVERY_METHOD
from htla.methods.evidence import Evidence, Setting
from htla.methods.tuning import by_pairs
from htla.settings import Parameters, Plan, Tuning
from htla.studies.batch import Batch, Wanted
from htla.studies.budgets import ALL, Budget, deciding_seed, within_pool
from htla.studies.execution import Record
from htla.studies.splits import PROVENANCE, Splits

FIELDS = [
    "method", "seed", "pairs", "accuracy", "budget", "tuning", "setting",
    "converged", "zero", "seconds", *Parameters.options(), *PROVENANCE,
]  # fmt: skip
BUDGETS = "50,200,all"


@dataclass(frozen=True)
class Trial:
    method: str
    seed: int
    budget: Budget
    tuning: str
    parameters: Parameters

    def compute(self, splits: Splits, on_step: Hook) -> list[Record]:
        groundwork, _, scorer = splits[self.seed]
        (translations, matrix, _), method = (
            splits.draw(self.seed, self.budget),
            EVERY_METHOD[self.method],
        )
        parameters = groundwork.resolved(self.parameters)
        evidence = Evidence(groundwork, translations, matrix, parameters, self.seed, on_step)

        started = time.perf_counter()
        if self.tuning == "hindsight":
            settings = method.grid
        else:
            settings = [by_pairs(method, evidence) if self.tuning == "pairs" else method.default]
        outcomes = list(method.fit(evidence, settings))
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
            **(asdict(parameters) if self.method in COMPLETING else {}),
            **groundwork.task.sizes,
        }
        return [record]


def _described(setting: Setting) -> str:
    return " ".join(f"{name}={value}" for name, value in setting.items())


def comparison(
    splits: Splits,
    methods: Sequence[str],
    budgets: Sequence[Budget],
    plan: Plan,
    parameters: Parameters,
    tuning: Tuning,
) -> Batch:
    """Computed seed by seed, so that one whole set of curves is ready early."""
    wanted, budgets = [], within_pool(budgets, splits, plan.seed)
    for name in methods:
        own = parameters if name in COMPLETING else Parameters()
        stochastic = own.solver == "ssgd" or name == "svm-sc-g"
        for seed in plan.seed_range:
            for place, budget in enumerate(budgets):
                decisive = deciding_seed(splits, seed, budget, stochastic=stochastic)
                trial = Trial(name, decisive, budget, tuning.tuning, own)
                tags = {"seed": seed, "budget": str(budget or ALL)}
                wanted.append(Wanted(trial, tags, (seed, place)))
    return Batch(splits, wanted, FIELDS)
