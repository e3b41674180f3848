"""A whole run, start to finish, for the command line and the library."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from htla.corpora import Corpus
from htla.selection import BASELINE
from htla.settings import Parameters, Plan
from htla.studies.agenda import Agenda
from htla.studies.splits import Splits
from htla.studies.statistics import curves, gain
from htla.studies.study import Study, frame

# The matrices are too small to gain from more threads, and one keeps the rounding repeatable.
BLAS_THREADS = 1


def run_rounds(
    corpus: Corpus,
    strategies: Sequence[str],
    plan: Plan,
    parameters: Parameters,
    on_seed: Callable[[], object] = lambda: None,
) -> pd.DataFrame:
    """One record for each strategy, seed and round. Only one seed is in memory at a time."""
    splits = Splits(corpus)
    records = []
    with threadpool_limits(BLAS_THREADS):
        for seed in plan.seed_range:
            study = Study(splits, parameters, plan.k)
            agenda = Agenda(study, tuple(strategies), range(seed, seed + 1), plan.rounds)
            for job in agenda.round_jobs():
                job(None)
            records += agenda.records().to_dict("records")
            on_seed()
    return frame(sorted(records, key=lambda record: strategies.index(record["strategy"])))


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
    with threadpool_limits(BLAS_THREADS):
        for job in whole.round_jobs():
            job(None)
            on_fit()
        records = whole.records()
        summary = curves(records)
        comparisons = []
        for strategy, round_ in zip(summary["strategy"], summary["round"], strict=True):
            agenda = Agenda(study, (BASELINE, strategy), plan.seed_range, round_)
            if BASELINE not in strategies or strategy == BASELINE:
                comparisons.append({})
                continue
            for job in agenda.saving_jobs():
                job(None)
                on_fit()
            comparisons.append(_comparison(agenda, strategy))
    return records, summary.join(pd.DataFrame(comparisons, columns=_COMPARISON))


_COMPARISON = [
    "gain", "gain_low", "gain_high", "saved", "saved_low", "saved_high", "saved_bound",
]  # fmt: skip


def _comparison(agenda: Agenda, strategy: str) -> dict[str, object]:
    values: list[object] = [*gain(agenda.records(), strategy, agenda.round)[:3]]
    if found := agenda.savings().get(strategy):
        bound = "at least" if np.isinf(found.ratio) else "at most" if found.at_most else "exact"
        high = found.high if np.isfinite(found.high) else np.nan
        values += [*np.minimum([found.ratio, found.low], found.explored), high, bound]
    return dict(zip(_COMPARISON, values, strict=False))
