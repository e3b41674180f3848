"""The three experiments of Zhou et al. (2016), on one of its tasks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from htla import datasets
from htla.compute.experiment import Experiment
from htla.compute.splits import Splits
from htla.errors import InputError, Remedy
from htla.experiments import grids, published
from htla.experiments.active_run import ActiveRun
from htla.experiments.comparison import comparison
from htla.experiments.sweep import sweep
from htla.models.methods import PAPER_METHODS
from htla.settings import (
    DEFAULT_STRATEGIES,
    DMMC,
    PAPER_GRID,
    CompletionConfig,
    ExperimentConfig,
    LearnerConfig,
    TuningConfig,
)

FEW_PAIRS = 50, 100, 400, 1_600
K, MAX_ROUNDS = 100, 10


def tasks_on_disk() -> list[str]:
    tasks = [spec for spec in published.TASKS if datasets.find(spec)[1].on_disk()]
    if not tasks:
        raise InputError(
            "Neither Webis-CLS-10 nor Reuters is on disk. Point HTLA_DATA at a copy, "
            "or name a task to download, as in ",
            Remedy("data", "cls:books-de"),
            ".",
        )
    return tasks


def paper_experiments(
    splits: Splits,
    chosen: Sequence[str],
    tasks: Sequence[str],
    plan: ExperimentConfig,
    tuning: TuningConfig,
) -> Iterator[tuple[str, Experiment]]:
    """The chosen experiments, each with the name of the file for its records.

    They have our default parameters, since the paper's γ = 10 can erase rows of unit length.
    """
    featurized, default = splits[plan.seed].featurized, CompletionConfig()
    pool = len(featurized.task.pool)
    if "methods" in chosen:
        yield "methods", comparison(splits, list(PAPER_METHODS), [None], plan, default, tuning)
        budgets = [*(count for count in FEW_PAIRS if count < pool), None]
        yield "few-pairs", comparison(splits, ["tsl", DMMC], budgets, plan, default, tuning)

    if "active" in chosen:
        # With the whole pool bought, the strategies could not differ.
        active_plan = replace(plan, k=K, rounds=min(max((pool - 1) // K, 1), MAX_ROUNDS))
        linear, rbf = (LearnerConfig(kernel=kernel, model=DMMC) for kernel in ("linear", "rbf"))
        yield "active", ActiveRun(splits, DEFAULT_STRATEGIES, active_plan, linear)
        yield "active-rbf", ActiveRun(splits, ["mmd"], active_plan, rbf)

    # The paper varies its parameters on the reviews only. Reuters stands in if they are missing.
    reviews = [spec for spec in tasks if spec.startswith("cls:")]
    if "parameters" in chosen and splits.corpus.spec in (reviews or tasks):
        for param, ours in {"gamma": "auto", "mu": default.mu, "lam": default.lam}.items():
            values = [*grids.axis(param, PAPER_GRID, featurized).values, ours]
            axis = grids.axis(param, ",".join(map(str, values)), featurized)
            yield param, sweep(splits, [axis], None, plan, default)
