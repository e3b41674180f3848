"""A whole run, start to finish, for the command line and the library."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from htla.analysis import findings
from htla.analysis.findings import RunResult
from htla.completion.solution import StepCallback
from htla.config import ExperimentConfig, LearnerConfig
from htla.datasets import Corpus
from htla.experiments.agenda import Agenda
from htla.experiments.engine.cache import Cache
from htla.experiments.engine.executors import Record
from htla.experiments.engine.experiment import Experiment, Request
from htla.experiments.splits import Splits
from htla.experiments.study import FIELDS, Study
from htla.numerics import BLAS_THREADS


@dataclass(frozen=True)
class ActiveRunJob:
    """One strategy's rounds on one seed. Each starts from the last, so they stay together."""

    strategy: str
    seed: int
    k: int
    rounds: int
    parameters: LearnerConfig

    def compute(self, splits: Splits, on_step: StepCallback) -> list[Record]:
        study = Study(splits, self.parameters, self.k)
        study.reach(self.strategy, self.seed, self.rounds, on_step)
        return [each.record for each in study.rounds(self.strategy, self.seed)]


def active_rounds(
    splits: Splits, strategies: Sequence[str], plan: ExperimentConfig, parameters: LearnerConfig
) -> Experiment:
    """One record for each strategy, seed and round."""
    wanted = [
        Request(ActiveRunJob(name, seed, plan.k, plan.rounds, parameters), {}, (seed,))
        for name in strategies
        for seed in plan.seed_range
    ]
    return Experiment(splits, wanted, FIELDS)


def run_findings(
    corpus: Corpus,
    strategies: Sequence[str],
    plan: ExperimentConfig,
    parameters: LearnerConfig,
    cache: Cache | None = None,
    on_fit: Callable[[], object] = lambda: None,
) -> RunResult:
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
