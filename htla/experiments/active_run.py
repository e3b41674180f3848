"""The strategies' rounds: each buys k translations from the oracle, refits, and is scored."""

import math
import time
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from htla.active.learner import ActiveLearner
from htla.active.strategies import BASELINE, LABELS, AnyStrategy, resolve
from htla.analysis.curves import money_of
from htla.completion.solution import CompletionSummary, StepCallback
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Earlier, Job, JobResult
from htla.compute.splits import MEASURED, PROVENANCE, Simulation, Splits
from htla.datasets.metrics import METRICS
from htla.datasets.task import LABEL_PREFIX, Scorer
from htla.datasets.words.lexicons import Lexicon
from htla.errors import InputError
from htla.features.text import count_words
from htla.features.words import WORD_PREFIX
from htla.models.training import Completed
from htla.models.vocabulary import MAX_WORDS
from htla.settings import ExperimentConfig, LearnerConfig
from htla.settings.prices import Prices

FIELDS = list(dict.fromkeys([
    "strategy", "seed", "round", "pairs", "words", "accuracy", "picks", "converged", "seconds",
    "zero", "k", *METRICS, "terms", "cost", "scores", "lexicon", *LearnerConfig.settings(),
    *CompletionSummary._fields, *PROVENANCE, *MEASURED,
]))  # fmt: skip


class _Fit(NamedTuple):
    completed: Completed
    metrics: dict[str, float | None]
    seconds: float


@dataclass(frozen=True)
class ActiveRunJob(Job):
    """One round of one strategy on one seed."""

    strategy: AnyStrategy
    seed: int
    k: int
    round: int
    config: LearnerConfig
    lexicon: Lexicon | None = None
    sells_labels: bool = False  # Whether any strategy beside it buys labels.

    def simulation(self, splits: Splits) -> Simulation:
        return splits.simulation(self.seed, self.config, self.lexicon, self.sells_labels)

    @property
    def previous(self) -> "ActiveRunJob | None":
        return replace(self, round=self.round - 1) if self.round > 1 else None

    @property
    def is_cacheable(self) -> bool:
        # A user's function can change through anything that it reads, and no digest would show it.
        return isinstance(self.strategy, str)

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        start, oracle, scorer = self.simulation(splits)
        featurized, config = start.featurized, self.config
        is_random = config.solver == "ssgd" or config.labels or self.lexicon or self.sells_labels
        seed = self.seed if is_random else splits.split_seed(self.seed)

        def shared_fit(learner: ActiveLearner) -> _Fit:
            """Strategies that drew alike, and the seeds of a fixed split, share one fit."""
            items = frozenset([*learner.translations, *learner.glossary])
            bought = items, len(learner.labels.labels)
            key = config.for_fit(), seed, self.lexicon, self.sells_labels, bought
            return splits.memoized(key, lambda: _fit(learner, scorer, on_step))

        before = start.buy((id_ for record in earlier for id_ in record["picks"]), oracle)
        if self.strategy == LABELS:  # Labels leave the completion as it is.
            before = before.with_fit(shared_fit(start).completed)
        elif self.strategy != BASELINE:
            before = before.with_fit(shared_fit(before).completed) if earlier else before
            # Strategies share these classifiers, so no clock runs yet.
            _ = featurized.source_svm(config.rank).weights, featurized.feature_scores

        started = time.perf_counter()
        if not (bought := next(before.rounds(self.strategy, [self.k], oracle), None)):
            return JobResult([], final=True)
        selection_seconds, (proposal, after) = time.perf_counter() - started, bought
        fit, terms = shared_fit(after), len(after.glossary)
        running_words = sum(count_words(featurized.task.sources[row]) for row in after.translations)
        record = {
            "strategy": resolve(self.strategy).name,
            "seed": self.seed,
            "round": self.round,
            "pairs": len(after.translations) + terms,
            "words": running_words + terms,
            "terms": terms,
            "cost": running_words + terms * float(config.term_price),
            **fit.metrics,
            "picks": list(proposal.ids),
            "scores": proposal.scores,
            "seconds": round(selection_seconds + fit.seconds, 4),
            "k": self.k,
            **config.record(),
            "labels": len(after.labels.labels),
            **fit.completed.summary._asdict(),
            **featurized.task.sizes,
        }
        return JobResult([record], final=after.is_exhausted(self.strategy))


@dataclass(frozen=True)
class ReferenceJob(Job):
    """The scores of the commonest class, and of buying the whole pool at once."""

    seed: int
    config: LearnerConfig
    sells_labels: bool = False

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        learner, oracle, scorer = splits.simulation(self.seed, self.config, None, self.sells_labels)
        fit = _fit(learner.buy(learner.featurized.pool_by_id, oracle), scorer, on_step)
        details = {"majority": scorer.metrics(scorer.commonest()), "whole_pool": fit.metrics}
        return JobResult([], details | {"converged": fit.completed.summary.converged})


def _fit(learner: ActiveLearner, scorer: Scorer, on_step: StepCallback) -> _Fit:
    started = time.perf_counter()
    completed = learner.completed(on_step)._replace(factors=None)
    return _Fit(completed, scorer.metrics(learner.predictions()), time.perf_counter() - started)


class ActiveRun(Experiment):
    """The strategies side by side, with one record for each strategy, seed and round."""

    def __init__(
        self,
        splits: Splits,
        strategies: Sequence[AnyStrategy],
        plan: ExperimentConfig,
        config: LearnerConfig,
        lexicon: Lexicon | None = None,  # For the strategies that buy words.
        prices: Prices | None = None,
    ) -> None:
        config, self.prices = splits.priced(config, prices or Prices())
        self._strategies = {resolve(strategy).name: strategy for strategy in strategies}
        self.splits, self.strategies = splits, tuple(self._strategies)
        self.plan, self.config, self.lexicon = plan, config, lexicon
        self.sells_labels = LABELS in self.strategies
        # With no words, a job is the same at any price of one, so that the cache has it.
        self._unpriced = replace(config, term_price=LearnerConfig.term_price)
        self._tags = {"lexicon": lexicon and lexicon.name, "term_price": config.term_price}
        if lexicon and not splits.simulation(plan.seed, config, lexicon).learner.known_words:
            raise InputError(
                f"The lexicon ({lexicon.name}) has none of the words that recur in the source "
                "documents. A file's first column must be in their language."
            )
        # Pools differ between seeds, but none is larger than a split.
        task = splits[plan.seed].featurized.task
        most = len(task.sources) + len(task.targets) + (MAX_WORDS if lexicon else 0)
        self._rounds = min(plan.rounds, math.ceil(most / plan.k))
        super().__init__(splits, self._first_requests(), FIELDS)
        self.key = type(self), self.key, plan, self.prices

    def records(self, seeds: Container[int] | None = None) -> pd.DataFrame:
        """The records with their prices, which no job knows, so that a new price fits nothing."""
        records = super().records(seeds)
        return records.assign(money=money_of(records, self.prices), **self.prices.record())

    def _first_requests(self) -> Iterable[Request]:
        """The planned rounds, seed by seed, so that one whole set of curves is ready early."""
        for place, strategy in enumerate(self.strategies):
            for seed in self.plan.seed_range:
                for round_ in range(1, self._rounds + 1):
                    job = self.job(strategy, seed, round_)
                    yield Request(job, self._tags, (seed, -place, round_))

    def job(self, strategy: str, seed: int, round_: int) -> ActiveRunJob:
        chosen, k = self._strategies[strategy], self.plan.k
        lexicon = self.lexicon if resolve(chosen).buys_words else None
        config = self._unpriced if isinstance(chosen, str) and not lexicon else self.config
        return ActiveRunJob(chosen, seed, k, round_, config, lexicon, self.sells_labels)

    def on_offer(self) -> int:
        """The most that any strategy has to choose from, on the first seed."""
        learner = self._simulation().learner
        pool = len(learner.candidates()) + len(learner.known_words or ())
        return max(len(learner.label_pool), 0 if self.strategies == (LABELS,) else pool)

    def finished_seeds(self) -> list[int]:
        """The seeds that have every planned round of every strategy."""
        return [
            seed
            for seed in self.plan.seed_range
            if all(self.job(name, seed, self._rounds) in self.results for name in self.strategies)
        ]

    def rounds(self, strategy: str) -> list[JobResult]:
        """The first seed's planned rounds that are computed."""
        jobs = (self.job(strategy, self.plan.seed, n) for n in range(1, self._rounds + 1))
        return [result for job in jobs if (result := self.results.get(job)) and result.records]

    def picks(self, result: JobResult) -> pd.DataFrame:
        """The documents, words or labels that were bought in one of those rounds."""
        learner, oracle, _ = self._simulation()
        record, task = result.records[0], learner.featurized.task
        ids, texts = record["picks"], dict(zip(task.ids, task.sources, strict=True))
        answers = list(oracle.translate(ids).values())
        if record["strategy"] == LABELS:
            targets = [task.targets[int(id_.removeprefix(LABEL_PREFIX))] for id_ in ids]
            return pd.DataFrame({"target": targets, "label": answers})
        return pd.DataFrame({"id": ids, "score": record["scores"]}).assign(
            words=[count_words(texts[id_]) if id_ in texts else 1 for id_ in ids],
            source=[texts.get(id_, id_.removeprefix(WORD_PREFIX)) for id_ in ids],
            translation=answers,
        )

    def _simulation(self) -> Simulation:
        return self.splits.simulation(self.plan.seed, self.config, self.lexicon, self.sells_labels)
