"""The strategies' rounds: each buys k translations from the oracle, refits, and is scored."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from htla.active.learner import ActiveLearner
from htla.active.strategies import BASELINE, AnyStrategy, buys_words, name_of
from htla.active.vocabulary import MAX_WORDS
from htla.completion.solution import StepCallback
from htla.compute.experiment import Experiment, Request
from htla.compute.job import Earlier, Job, JobResult
from htla.compute.splits import PROVENANCE, Split, Splits
from htla.datasets.words.lexicons import Lexicon
from htla.errors import InputError
from htla.features.text import count_words
from htla.features.words import WORD_PREFIX
from htla.models.linear import TargetLabels
from htla.settings import ExperimentConfig, LearnerConfig, format_shares

FIELDS = [
    "strategy", "seed", "round", "pairs", "words", "accuracy", "picks", "converged", "seconds",
    "zero", "k", "gamma", "mu", "lam", "rank", *PROVENANCE,
    "solver", "kernel", "width", "mmd_bound", "nonnegative", "passes", "step",
    "objective", "mmd", "solution_rank", "sparsity", "model", "encoder", "pay", "without",
    "macro_f1", "labels", "class_shares", "terms", "cost", "lexicon", "term_price",
]  # fmt: skip


class _Fit(NamedTuple):
    learner: ActiveLearner  # Without its factors, which are large.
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

    @property
    def previous(self) -> "ActiveRunJob | None":
        return replace(self, round=self.round - 1) if self.round > 1 else None

    @property
    def is_cacheable(self) -> bool:
        # A user's function can change through anything that it reads, and no digest would show it.
        return isinstance(self.strategy, str)

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        featurized = (split := splits[self.seed]).featurized
        oracle, known_words = splits.translator(self.seed, self.lexicon)
        learner = ActiveLearner(featurized, self.config, self.seed, known_words=known_words)
        if learner.is_exhausted(self.strategy):
            return JobResult([], final=True)
        is_random = self.config.solver == "ssgd" or self.config.labels or self.lexicon
        seed = self.seed if is_random else splits.split_seed(self.seed)

        def fitted(ids: Sequence[str]) -> _Fit:
            """Strategies that drew alike, and the seeds of a fixed split, share one fit."""
            key = self.config, seed, self.lexicon, frozenset(ids)
            return splits.memoized(
                key, lambda: _fit(split, learner, oracle.translate(ids), on_step)
            )

        bought = [id_ for record in earlier for id_ in record["picks"]]
        before = learner.with_translations(learner.by_item(oracle.translate(bought)))
        if self.strategy != BASELINE:
            before = replace(before, svm=fitted(bought).learner.svm if bought else None)
            before.strategy_input(self.k)  # Strategies share its classifiers: no clock runs yet.

        started = time.perf_counter()
        proposal = before.propose(self.strategy, self.k)
        selection_seconds = time.perf_counter() - started
        fit = fitted([*bought, *proposal.ids])

        after, sources = fit.learner, featurized.task.sources
        assert after.summary
        terms = len(after.glossary)
        running_words = sum(count_words(sources[row]) for row in after.translations)
        record = {
            "strategy": name_of(self.strategy),
            "seed": self.seed,
            "round": self.round,
            "pairs": len(after.translations) + terms,
            "words": running_words + terms,
            "terms": terms,
            "cost": running_words + terms * float(self.config.term_price),
            **fit.metrics,
            "picks": list(proposal.ids),
            "seconds": round(selection_seconds + fit.seconds, 4),
            "k": self.k,
            **vars(self.config),
            "class_shares": format_shares(self.config.class_shares),
            **after.summary._asdict(),
            **featurized.task.sizes,
        }
        return JobResult([record], list(proposal.scores), after.is_exhausted(self.strategy))


@dataclass(frozen=True)
class ReferenceJob(Job):
    """The scores of the commonest class, and of buying the whole pool at once."""

    seed: int
    config: LearnerConfig

    def compute(self, splits: Splits, earlier: Earlier, on_step: StepCallback) -> JobResult:
        split = featurized, oracle, scorer = splits[self.seed]
        translations = oracle.translate(featurized.task.ids[row] for row in featurized.task.pool)
        fit = _fit(split, ActiveLearner(featurized, self.config, self.seed), translations, on_step)
        assert fit.learner.summary
        _, scorer = scorer.reveal_sample(self.config.labels, self.seed)
        details = {"majority": scorer.metrics(scorer.commonest()), "whole_pool": fit.metrics}
        return JobResult([], details | {"converged": fit.learner.summary.converged})


def _fit(
    split: Split, learner: ActiveLearner, translations: dict[str, str], on_step: StepCallback
) -> _Fit:
    started = time.perf_counter()
    labels, scorer = split.scorer.reveal_sample(learner.config.labels, learner.seed)
    learner = learner.receive(translations, on_step)
    predictor = learner.predictor(TargetLabels(labels, frozenset(labels)))
    metrics = scorer.metrics(predictor.labels() if predictor else None)
    return _Fit(replace(learner, factors=None), metrics, time.perf_counter() - started)


class ActiveRun(Experiment):
    """The strategies side by side, with one record for each strategy, seed and round."""

    def __init__(
        self,
        splits: Splits,
        strategies: Sequence[AnyStrategy],
        plan: ExperimentConfig,
        config: LearnerConfig,
        lexicon: Lexicon | None = None,  # For the strategies that buy words.
    ) -> None:
        self._strategies = {name_of(strategy): strategy for strategy in strategies}
        self.splits, self.strategies = splits, tuple(self._strategies)
        self.plan, self.config, self.lexicon = plan, config, lexicon
        # With no words, a job is the same at any price of one, so that the cache has it.
        self._unpriced = replace(config, term_price=LearnerConfig.term_price)
        self._terms = {
            name: (config, lexicon) if buys_words([name]) else (self._unpriced, None)
            for name in self.strategies
        }
        self._tags = {"lexicon": lexicon and lexicon.name, "term_price": config.term_price}
        if lexicon and not splits.translator(plan.seed, lexicon)[1]:
            raise InputError(
                f"The lexicon ({lexicon.name}) has none of the words that recur in the source "
                "documents. A file's first column must be in their language."
            )
        # Pools differ between seeds, but none is larger than a split.
        task = splits[plan.seed].featurized.task
        most = len(task.sources) + len(task.targets) + MAX_WORDS * bool(lexicon)
        self._rounds = min(plan.rounds, math.ceil(most / plan.k))
        super().__init__(splits, self._first_requests(), FIELDS)
        self.key = type(self), self.key, plan

    def _first_requests(self) -> Iterable[Request]:
        """The planned rounds, seed by seed, so that one whole set of curves is ready early."""
        for place, strategy in enumerate(self.strategies):
            for seed in self.plan.seed_range:
                for round_ in range(1, self._rounds + 1):
                    job = self.job(strategy, seed, round_)
                    yield Request(job, self._tags, (seed, -place, round_))

    def job(self, strategy: str, seed: int, round_: int) -> ActiveRunJob:
        config, lexicon = self._terms[strategy]
        return ActiveRunJob(self._strategies[strategy], seed, self.plan.k, round_, config, lexicon)

    def on_offer(self) -> int:
        """How many documents and words the first seed has to choose from."""
        _, words = self.splits.translator(self.plan.seed, self.lexicon)
        return len(self.splits[self.plan.seed].featurized.task.pool) + len(words)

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
        """The documents and words that were bought in one of those rounds."""
        ids, task = result.records[0]["picks"], self.splits[self.plan.seed].featurized.task
        oracle, _ = self.splits.translator(self.plan.seed, self.lexicon)
        texts = dict(zip(task.ids, task.sources, strict=True))
        sources = [texts.get(id_, id_.removeprefix(WORD_PREFIX)) for id_ in ids]
        return pd.DataFrame({"id": ids, "score": result.details}).assign(
            words=[count_words(texts[id_]) if id_ in texts else 1 for id_ in ids],
            source=sources,
            translation=list(oracle.translate(ids).values()),
        )
