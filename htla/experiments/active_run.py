"""The strategies' rounds: each buys k translations from the oracle, refits, and is scored."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import NamedTuple

import pandas as pd

from htla.active.learner import ActiveLearner
from htla.active.strategies import AnyStrategy, buys_words, name_of
from htla.active.vocabulary import MAX_WORDS
from htla.completion.solution import StepCallback
from htla.config import ExperimentConfig, LearnerConfig, format_shares
from htla.datasets.words.lexicons import Lexicon
from htla.errors import InputError
from htla.experiments import map_layout
from htla.experiments.engine.experiment import Experiment, Request
from htla.experiments.engine.job import Checkpoint, Job, JobResult
from htla.experiments.splits import PROVENANCE, Split, Splits
from htla.features.text import count_words
from htla.features.words import WORD_PREFIX
from htla.models.linear import TargetLabels

FIELDS = [
    "strategy", "seed", "round", "pairs", "words", "accuracy", "picks", "converged", "seconds",
    "zero", "k", "gamma", "mu", "lam", "rank", *PROVENANCE,
    "solver", "kernel", "width", "mmd_bound", "nonnegative", "passes", "step",
    "objective", "mmd", "solution_rank", "sparsity", "model", "encoder", "pay", "without",
    "macro_f1", "labels", "class_shares", "terms", "cost", "lexicon", "term_price",
]  # fmt: skip
MAP_SEED = 0  # The only seed whose documents' positions are kept.


class _Fit(NamedTuple):
    learner: ActiveLearner
    metrics: dict[str, float | None]
    seconds: float


@dataclass(frozen=True)
class ActiveRunJob(Job):
    """One round of one strategy on one seed, warm-started from the round before."""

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

    def compute(self, splits: Splits, checkpoint: Checkpoint, on_step: StepCallback) -> JobResult:
        featurized = (split := splits[self.seed]).featurized
        oracle, known_words = splits.translator(self.seed, self.lexicon)
        learner = ActiveLearner(featurized, self.config, self.seed, known_words=known_words)
        if learner.is_exhausted(self.strategy):
            return JobResult([], final=True)
        if checkpoint is None:  # The earlier rounds are then replayed, to the same state.
            checkpoint = {"batches": [], "model": None}
            for round_ in range(1, self.round):
                earlier = replace(self, round=round_)
                checkpoint = earlier.compute(splits, checkpoint, on_step).checkpoint
        assert checkpoint
        bought = oracle.translate(chain(*checkpoint["batches"]))
        learner = learner.with_translations(learner.by_item(bought))
        learner = learner.with_fit(checkpoint["model"]) if checkpoint["model"] else learner
        learner.strategy_input(self.k)  # All strategies share its classifiers: no clock runs yet.

        started = time.perf_counter()
        proposal = learner.propose(self.strategy, self.k)
        selection_seconds = time.perf_counter() - started

        # Strategies that drew alike, and the seeds of a fixed split, share one fit.
        batches = [*checkpoint["batches"], list(proposal.ids)]
        is_random = self.config.solver == "ssgd" or self.config.labels or self.lexicon
        seed = self.seed if is_random else splits.split_seed(self.seed)
        fit = splits.memoized(
            (self.config, seed, self.lexicon, *map(frozenset, batches)),
            lambda: _fit(split, learner, oracle.translate(proposal.ids), on_step),
        )

        learner, sources = fit.learner, featurized.task.sources
        assert learner.summary
        terms = len(learner.glossary)
        running_words = sum(count_words(sources[row]) for row in learner.translations)
        record = {
            "strategy": name_of(self.strategy),
            "seed": self.seed,
            "round": self.round,
            "pairs": len(learner.translations) + terms,
            "words": running_words + terms,
            "terms": terms,
            "cost": running_words + terms * float(self.config.term_price),
            **fit.metrics,
            "picks": list(proposal.ids),
            "seconds": round(selection_seconds + fit.seconds, 4),
            "k": self.k,
            **asdict(self.config),
            "class_shares": format_shares(self.config.class_shares),
            **learner.summary.record(),
            **featurized.task.sizes,
        }
        details = {"scores": list(proposal.scores), "positions": None}
        if self.seed == MAP_SEED and learner.svm:
            anchors = map_layout.anchor_positions(featurized, self.config.rank)
            positions = map_layout.positions(learner.svm, featurized.labels, anchors)
            details["positions"] = positions.round(4).tolist()
        checkpoint = {"batches": batches, "model": learner.encode_fit()}
        return JobResult([record], details, checkpoint, learner.is_exhausted(self.strategy))


@dataclass(frozen=True)
class ReferenceJob(Job):
    """The scores of the commonest class, and of buying the whole pool at once."""

    seed: int
    config: LearnerConfig

    def compute(self, splits: Splits, checkpoint: Checkpoint, on_step: StepCallback) -> JobResult:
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
    return _Fit(learner, metrics, time.perf_counter() - started)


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
                    yield Request(job, self._tags, (seed, round_, -place))

    def job(self, strategy: str, seed: int, round_: int) -> ActiveRunJob:
        job = ActiveRunJob(self._strategies[strategy], seed, self.plan.k, round_, self.config)
        if buys_words([strategy]):
            return replace(job, lexicon=self.lexicon)
        # The same job at any price of a word, so that the cache has it.
        return replace(job, config=replace(self.config, term_price=LearnerConfig.term_price))

    def on_offer(self) -> int:
        """How many documents and words the first seed has to choose from."""
        _, words = self.splits.translator(self.plan.seed, self.lexicon)
        return len(self.splits[self.plan.seed].featurized.task.pool) + len(words)

    def is_continued(self, job: Job) -> bool:
        return isinstance(job, ActiveRunJob) and job.round < self._rounds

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
        return pd.DataFrame({"id": ids, "score": result.details["scores"]}).assign(
            words=[count_words(texts[id_]) if id_ in texts else 1 for id_ in ids],
            source=sources,
            translation=list(oracle.translate(ids).values()),
        )

    def document_map(self, rounds: Sequence[JobResult]) -> pd.DataFrame | None:
        """Each document's position, role and text after these rounds. None for a zero solution."""
        if (positions := rounds[-1].details["positions"]) is None:
            return None
        task = self.splits[self.plan.seed].featurized.task
        roles = {id_: "bought" for result in rounds for id_ in result.records[0]["picks"]}
        roles |= dict.fromkeys(rounds[-1].records[0]["picks"], "picked")
        return pd.DataFrame(positions, columns=["x", "y"]).assign(
            role=[roles.get(id_, "source") for id_ in task.ids] + ["target"] * len(task.targets),
            label=task.labels + ("",) * len(task.targets),
            text=task.sources + task.targets,
        )
