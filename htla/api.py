"""The library's front door. Each function gives the records of the command with its name.

Bad data or a bad setting raises `InputError`, with a line that names the cause.
"""

import os
from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd

from htla import datasets
from htla.active.strategies import STRATEGIES
from htla.config import (
    CompletionConfig,
    ExperimentConfig,
    LearnerConfig,
    TuningConfig,
    parse_choices,
)
from htla.experiments import comparison, grids
from htla.experiments import sweep as sweeps
from htla.experiments.active_run import active_rounds
from htla.experiments.engine.cache import Cache
from htla.experiments.engine.executors import Execution
from htla.experiments.splits import Splits, parse_budget, parse_budgets
from htla.models.methods import METHODS, PAPER_METHODS

Data = str | os.PathLike[str]


def run(
    data: Data = datasets.DEFAULT,
    *,
    strategy: str | Sequence[str] = tuple(STRATEGIES),
    k: int = ExperimentConfig.k,
    rounds: int = ExperimentConfig.rounds,
    seed: int = ExperimentConfig.seed,
    seeds: int = ExperimentConfig.seeds,
    gamma: float | Literal["auto"] = "auto",
    mu: float = CompletionConfig.mu,
    lam: float = CompletionConfig.lam,
    rank: int = CompletionConfig.rank,
    model: str = LearnerConfig.model,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = False,
    **solving: Any,
) -> pd.DataFrame:
    """One row for each strategy, seed and round. `solving` takes the solver's other flags."""
    strategies, plan = (
        parse_choices("strategy", strategy, STRATEGIES),
        ExperimentConfig(k, rounds, seed, seeds),
    )
    parameters = LearnerConfig(
        **_automatic(gamma=gamma, mu=mu, lam=lam, rank=rank, model=model, **solving)
    )
    batch = active_rounds(_splits(data), strategies, plan, parameters)
    return batch.run(Execution(jobs, scheduler), Cache() if cache else None)


def compare(
    data: Data = datasets.DEFAULT,
    *,
    method: str | Sequence[str] = tuple(PAPER_METHODS),
    pairs: int | str | Sequence[int | str] = comparison.BUDGETS,
    tuning: str = TuningConfig.tuning,
    seed: int = ExperimentConfig.seed,
    seeds: int = ExperimentConfig.seeds,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = True,
    **parameters: Any,
) -> pd.DataFrame:
    """One row for each method, seed and number of pairs. `parameters` are DMMC's, as in `run`."""
    methods, budgets = parse_choices("method", method, METHODS), parse_budgets(pairs)
    settings = (
        ExperimentConfig(seed=seed, seeds=seeds),
        CompletionConfig(**_automatic(**parameters)),
        TuningConfig(tuning),
    )
    batch = comparison.comparison(_splits(data), methods, budgets, *settings)
    return batch.run(Execution(jobs, scheduler), Cache() if cache else None)


def sweep(
    data: Data = datasets.DEFAULT,
    *,
    param: str,
    values: str | Sequence[float] = grids.DEFAULT_GRID,
    versus: str | None = None,
    versus_values: str | Sequence[float] = grids.DEFAULT_GRID,
    pairs: int | str = sweeps.BUDGET,
    seed: int = ExperimentConfig.seed,
    seeds: int = ExperimentConfig.seeds,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = True,
    **parameters: Any,
) -> pd.DataFrame:
    """One row for each value and seed. `parameters` are those that stay fixed, as in `run`."""
    plan, splits = ExperimentConfig(seed=seed, seeds=seeds), _splits(data)
    varied = grids.sweep_axes((param, values), (versus, versus_values), splits[seed].featurized)
    batch = sweeps.sweep(
        splits, varied, parse_budget(pairs), plan, CompletionConfig(**_automatic(**parameters))
    )
    return batch.run(Execution(jobs, scheduler), Cache() if cache else None)


def _splits(data: Data) -> Splits:
    return Splits(datasets.load(os.fspath(data)))


def _automatic(**given: Any) -> dict[str, Any]:
    return {
        name: None if name in ("gamma", "width") and value == "auto" else value
        for name, value in given.items()
    }
