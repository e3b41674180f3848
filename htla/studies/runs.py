"""A whole run, start to finish, for the command line and the library."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from htla.arrays import BLAS_THREADS
from htla.completion.solution import Hook
from htla.corpora import Corpus
from htla.settings import Learner, Plan
from htla.studies import findings
from htla.studies.agenda import Agenda
from htla.studies.batch import Batch, Wanted
from htla.studies.cache import Cache
from htla.studies.execution import Record
from htla.studies.findings import Findings
from htla.studies.splits import Splits
from htla.studies.study import FIELDS, Study


@dataclass(frozen=True)
class Chain:
    """One strategy's rounds on one seed. Each starts from the last, so they stay together."""

    strategy: str
    seed: int
    k: int
    rounds: int
    parameters: Learner

    def compute(self, splits: Splits, on_step: Hook) -> list[Record]:
        study = Study(splits, self.parameters, self.k)
        study.reach(self.strategy, self.seed, self.rounds, on_step)
        return [each.record for each in study.rounds(self.strategy, self.seed)]


def active_rounds(
    splits: Splits, strategies: Sequence[str], plan: Plan, parameters: Learner
) -> Batch:
    """One record for each strategy, seed and round."""
    wanted = [
        Wanted(Chain(name, seed, plan.k, plan.rounds, parameters), {}, (seed,))
        for name in strategies
        for seed in plan.seed_range
    ]
    return Batch(splits, wanted, FIELDS)


def run_findings(
    corpus: Corpus,
    strategies: Sequence[str],
    plan: Plan,
    parameters: Learner,
    cache: Cache | None = None,
    on_fit: Callable[[], object] = lambda: None,
) -> Findings:
    """The rounds, the reference lines, and as much more of random as the savings need."""
    study = Study(Splits(corpus, keep=plan.seeds), parameters, plan.k)
    agenda = Agenda(study, tuple(strategies), plan.seed_range, plan.rounds)
    if cache and (prepared := findings.recall(agenda, cache)):
        return prepared
    with threadpool_limits(BLAS_THREADS):
        for job in findings.jobs(agenda):
            job(None)
            on_fit()
    return findings.keep(agenda, cache)
