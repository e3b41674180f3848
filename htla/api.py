"""The library's front door. Each function gives the records of the command with its name.

Bad data or a bad setting raises `InputError`, with a line that names the cause.
"""

import os
from collections.abc import Sequence
from typing import Any, Literal

import pandas as pd

from htla import corpora
from htla.methods import EVERY_METHOD, METHODS
from htla.selection import STRATEGIES
from htla.settings import Learner, Parameters, Plan, Tuning, chosen
from htla.studies import axes, comparison
from htla.studies import sweep as sweeps
from htla.studies.budgets import parse_budget, parse_budgets
from htla.studies.cache import Cache
from htla.studies.execution import Execution
from htla.studies.runs import active_rounds
from htla.studies.splits import Splits

Data = str | os.PathLike[str]


def run(
    data: Data = corpora.DEFAULT,
    *,
    strategy: str | Sequence[str] = tuple(STRATEGIES),
    k: int = Plan.k,
    rounds: int = Plan.rounds,
    seed: int = Plan.seed,
    seeds: int = Plan.seeds,
    gamma: float | Literal["auto"] = "auto",
    mu: float = Parameters.mu,
    lam: float = Parameters.lam,
    rank: int = Parameters.rank,
    model: str = Learner.model,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = False,
    **solving: Any,
) -> pd.DataFrame:
    """One row for each strategy, seed and round. `solving` takes the solver's other flags."""
    strategies, plan = chosen("strategy", strategy, STRATEGIES), Plan(k, rounds, seed, seeds)
    parameters = Learner(
        **_automatic(gamma=gamma, mu=mu, lam=lam, rank=rank, model=model, **solving)
    )
    batch = active_rounds(_splits(data), strategies, plan, parameters)
    return batch.run(Execution(jobs, scheduler), Cache() if cache else None)


def compare(
    data: Data = corpora.DEFAULT,
    *,
    method: str | Sequence[str] = tuple(METHODS),
    pairs: int | str | Sequence[int | str] = comparison.BUDGETS,
    tuning: str = Tuning.tuning,
    seed: int = Plan.seed,
    seeds: int = Plan.seeds,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = True,
    **parameters: Any,
) -> pd.DataFrame:
    """One row for each method, seed and number of pairs. `parameters` are DMMC's, as in `run`."""
    methods, budgets = chosen("method", method, EVERY_METHOD), parse_budgets(pairs)
    settings = Plan(seed=seed, seeds=seeds), Parameters(**_automatic(**parameters)), Tuning(tuning)
    batch = comparison.comparison(_splits(data), methods, budgets, *settings)
    return batch.run(Execution(jobs, scheduler), Cache() if cache else None)


def sweep(
    data: Data = corpora.DEFAULT,
    *,
    param: str,
    values: str | Sequence[float] = axes.OURS,
    versus: str | None = None,
    versus_values: str | Sequence[float] = axes.OURS,
    pairs: int | str = sweeps.BUDGET,
    seed: int = Plan.seed,
    seeds: int = Plan.seeds,
    jobs: int = 1,
    scheduler: str | None = None,
    cache: bool = True,
    **parameters: Any,
) -> pd.DataFrame:
    """One row for each value and seed. `parameters` are those that stay fixed, as in `run`."""
    plan, splits = Plan(seed=seed, seeds=seeds), _splits(data)
    varied = axes.one_or_two((param, values), (versus, versus_values), splits[seed].groundwork)
    batch = sweeps.sweep(
        splits, varied, parse_budget(pairs), plan, Parameters(**_automatic(**parameters))
    )
    return batch.run(Execution(jobs, scheduler), Cache() if cache else None)


def _splits(data: Data) -> Splits:
    return Splits(corpora.load(os.fspath(data)))


def _automatic(**given: Any) -> dict[str, Any]:
    return {
        name: None if name in ("gamma", "width") and value == "auto" else value
        for name, value in given.items()
    }
