"""A whole run, start to finish, for the command line and the library."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from htla.completion.solution import Hook
from htla.corpora import Corpus
from htla.settings import Parameters, Plan
from htla.studies.agenda import Agenda, Job
from htla.studies.batch import Batch, Wanted
from htla.studies.execution import BLAS_THREADS, Record
from htla.studies.splits import Splits
from htla.studies.statistics import Saving, curves, gain
from htla.studies.study import FIELDS, Study


@dataclass(frozen=True)
class Chain:
    """One strategy's rounds on one seed. Each starts from the last, so they stay together."""

    strategy: str
    seed: int
    k: int
    rounds: int
    parameters: Parameters

    def compute(self, splits: Splits, on_step: Hook) -> list[Record]:
        study = Study(splits, self.parameters, self.k)
        study.reach(self.strategy, self.seed, self.rounds, on_step)
        return [each.record for each in study.rounds(self.strategy, self.seed)]


def active_rounds(
    splits: Splits, strategies: Sequence[str], plan: Plan, parameters: Parameters
) -> Batch:
    """One record for each strategy, seed and round."""
    wanted = [
        Wanted(Chain(name, seed, plan.k, plan.rounds, parameters), {}, (seed,))
        for name in strategies
        for seed in plan.seed_range
    ]
    return Batch(splits, wanted, FIELDS)


def run_summary(
    corpus: Corpus,
    strategies: Sequence[str],
    plan: Plan,
    parameters: Parameters,
    on_fit: Callable[[], object] = lambda: None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The records, and for each strategy and round its mean, its gain and its saving."""
    study = Study(Splits(corpus, keep=plan.seeds), parameters, plan.k)
    whole = Agenda(study, tuple(strategies), plan.seed_range, plan.rounds)
    comparisons = []
    with threadpool_limits(BLAS_THREADS):
        _perform(whole.round_jobs(), on_fit)
        for round_ in whole.records()["round"].unique():
            agenda = replace(whole, round=round_)
            _perform(agenda.saving_jobs(), on_fit)
            comparisons += [_comparison(agenda, *found) for found in agenda.savings().items()]
    records = whole.records()
    compared = pd.DataFrame(comparisons, columns=_COMPARISON)
    return records, curves(records).merge(compared, how="left")


def _perform(jobs: Iterable[Job], on_fit: Callable[[], object] = lambda: None) -> None:
    for job in jobs:
        job(None)
        on_fit()


_COMPARISON = [
    "strategy", "round", "gain", "gain_low", "gain_high",
    "saved", "saved_low", "saved_high", "saved_bound",
]  # fmt: skip


def _comparison(agenda: Agenda, strategy: str, saved: Saving) -> tuple[object, ...]:
    gained = gain(agenda.records(), strategy, agenda.round)
    ratio, low = np.minimum([saved.ratio, saved.low], saved.explored)
    high = saved.high if np.isfinite(saved.high) else np.nan
    bound = "at least" if np.isinf(saved.ratio) else "at most" if saved.at_most else None
    return strategy, agenda.round, gained.mean, gained.low, gained.high, ratio, low, high, bound
