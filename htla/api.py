"""The library's front door."""

import os
from collections.abc import Sequence
from typing import Literal

import pandas as pd

from htla import corpora
from htla.selection import STRATEGIES, parse_strategies
from htla.settings import Parameters, Plan
from htla.studies.runs import run_rounds


def run(
    data: str | os.PathLike[str] = corpora.DEFAULT,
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
) -> pd.DataFrame:
    """The records of `htla run`: one row for each strategy, seed and round.

    Raises `InputError`, with a line that names the cause, on bad data or a bad setting.
    """
    strategies = parse_strategies(strategy)
    plan = Plan(k, rounds, seed, seeds)
    parameters = Parameters(None if gamma == "auto" else gamma, mu, lam, rank)
    return run_rounds(corpora.load(os.fspath(data)), strategies, plan, parameters)
