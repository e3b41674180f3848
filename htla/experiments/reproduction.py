"""The three experiments of Zhou et al. (2016), on one of its tasks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from htla import datasets
from htla.active.strategies import STRATEGIES
from htla.config import DMMC, CompletionConfig, ExperimentConfig, LearnerConfig, TuningConfig
from htla.errors import InputError
from htla.experiments import grids, published
from htla.experiments.active_run import active_rounds
from htla.experiments.comparison import comparison
from htla.experiments.engine.experiment import Experiment
from htla.experiments.splits import Splits
from htla.experiments.sweep import sweep
from htla.models.methods import PAPER_METHODS

EXPERIMENTS = "methods", "active", "parameters"
FEW_PAIRS = 50, 100, 400, 1_600
K, MOST_ROUNDS = 100, 10


class Part(NamedTuple):
    name: str  # Also that of the file for its records.
    batch: Experiment


def tasks_on_disk() -> list[str]:
    found = [spec for spec in published.TASKS if datasets.find(spec)[1].on_disk()]
    if not found:
        raise InputError(
            "Neither Webis-CLS-10 nor Reuters is on disk. Point HTLA_DATA at a copy, "
            "or name a task to download, as in --data cls:books-de."
        )
    return found


def parts(
    splits: Splits,
    experiments: Sequence[str],
    tasks: Sequence[str],
    plan: ExperimentConfig,
    tuning: TuningConfig,
) -> Iterator[Part]:
    """With our default parameters, since the paper's γ = 10 can erase rows of unit length."""
    featurized, usual = splits[plan.seed].featurized, CompletionConfig()
    pool = len(featurized.task.pool)
    if "methods" in experiments:
        yield Part("methods", comparison(splits, list(PAPER_METHODS), [None], plan, usual, tuning))
        budgets = [*(count for count in FEW_PAIRS if count < pool), None]
        yield Part("few-pairs", comparison(splits, ["tsl", DMMC], budgets, plan, usual, tuning))

    if "active" in experiments:
        # With the whole pool bought, the strategies could not differ.
        rounds = min(max((pool - 1) // K, 1), MOST_ROUNDS)
        batches = ExperimentConfig(K, rounds, plan.seed, plan.seeds)
        yield Part(
            "active", active_rounds(splits, list(STRATEGIES), batches, LearnerConfig.paper(usual))
        )
        rbf = LearnerConfig.paper(CompletionConfig(kernel="rbf"))
        yield Part("active-rbf", active_rounds(splits, ["mmd"], batches, rbf))

    # The paper varies its parameters on the reviews only. Reuters stands in if they are missing.
    reviews = [spec for spec in tasks if spec.startswith("cls:")]
    if "parameters" in experiments and splits.corpus.spec in (reviews or tasks):
        for param, ours in {"gamma": "auto", "mu": usual.mu, "lam": usual.lam}.items():
            values = [*grids.axis(param, grids.PAPER_GRID, featurized).values, ours]
            varied = grids.axis(param, ",".join(map(str, values)), featurized)
            yield Part(param, sweep(splits, [varied], None, plan, usual))
