"""The rounds of one setting on one corpus, computed on demand and kept."""

import threading
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from htla.active.learner import ActiveLearner
from htla.completion.solution import StepCallback
from htla.config import LearnerConfig
from htla.experiments import map_layout
from htla.experiments.splits import Splits, provenance
from htla.features.text import count_words
from htla.io.records import to_frame
from htla.numerics import Floats

FIELDS = [
    "strategy", "seed", "round", "pairs", "words", "accuracy", "picks", "converged", "seconds",
    "zero", "k", "gamma", "mu", "lam", "rank",
    "data", "simulated", "digest", "labelled", "pool", "target",
    "solver", "kernel", "width", "mmd_bound", "nonnegative", "passes", "step",
    "objective", "mmd", "solution_rank", "sparsity", "model", "encoder", "pay", "without",
]  # fmt: skip


class Pick(NamedTuple):
    id: str
    score: float
    words: int
    source: str
    translation: str


@dataclass(frozen=True)
class Round:
    record: dict[str, Any]
    picks: tuple[Pick, ...]
    places: Floats | None  # On the map; None where the completion is zero.


class Reference(NamedTuple):
    majority: float | None
    whole_pool: float | None
    converged: bool


class _Fit(NamedTuple):
    learner: ActiveLearner
    accuracy: float | None
    places: Floats | None
    seconds: float


class _Trial(NamedTuple):
    learner: ActiveLearner
    rounds: tuple[Round, ...]


class Study:
    """Each strategy and seed follows one chain of warm starts, whatever order it is asked in.

    One thread may advance it while others read: a round is stored in a single assignment.
    """

    def __init__(self, splits: Splits, parameters: LearnerConfig, k: int) -> None:
        self.splits, self.parameters, self.k = splits, parameters, k
        self.references: dict[int, Reference] = {}
        self._trials: dict[tuple[str, int], _Trial] = {}
        self._anchors: dict[int, Floats] = {}
        self._lock = threading.Lock()

    def rounds(self, strategy: str, seed: int) -> tuple[Round, ...]:
        trial = self._trials.get((strategy, seed))
        return trial.rounds if trial else ()

    def has(self, strategy: str, seed: int, round_: int) -> bool:
        """Whether this round is computed, or the pool ran out before it."""
        trial = self._trials.get((strategy, seed))
        if not trial:
            return False
        pool = trial.learner.featurized.task.pool
        return len(trial.rounds) >= round_ or len(trial.learner.translations) == len(pool)

    def reach(self, strategy: str, seed: int, round_: int, on_step: StepCallback = None) -> None:
        with self._lock:
            while not self.has(strategy, seed, round_):
                trial = self._trials.get((strategy, seed)) or _Trial(self._new_learner(seed), ())
                self._trials[strategy, seed] = self._next(trial, strategy, on_step)

    def measure_reference(self, seed: int, on_step: StepCallback = None) -> None:
        """Buy the whole pool at once, in a loop of its own that no strategy sees."""
        with self._lock:
            if self.splits.corpus.content.fixed and self.references:
                self.references[seed] = next(iter(self.references.values()))
            if seed not in self.references:
                featurized, oracle, scorer = self.splits[seed]
                everything = oracle.translate(featurized.task.ids[i] for i in featurized.task.pool)
                learner = self._new_learner(seed).receive(everything, on_step)
                converged = bool(learner.fit and learner.fit.converged)
                self.references[seed] = Reference(
                    scorer.majority(), self._accuracy(learner), converged
                )

    def records(
        self, strategies: Sequence[str], seeds: Sequence[int], last: int | None = None
    ) -> pd.DataFrame:
        """One row for each strategy, seed and round that is computed, up to round `last`."""
        found = [
            each.record
            for strategy in strategies
            for seed in seeds
            for each in self.rounds(strategy, seed)[:last]
        ]
        return to_frame(found, FIELDS)

    def map(self, strategy: str, seed: int, round_: int) -> pd.DataFrame | None:
        """Each document's place, role and text in a computed round; None if it is zero there."""
        rounds = self.rounds(strategy, seed)[:round_]
        places = rounds[-1].places
        if places is None:
            return None
        task = self.splits[seed].featurized.task
        roles = {pick.id: "bought" for each in rounds for pick in each.picks}
        roles |= {pick.id: "picked" for pick in rounds[-1].picks}
        return pd.DataFrame(places, columns=["x", "y"]).assign(
            role=[roles.get(id_, "source") for id_ in task.ids] + ["target"] * len(task.targets),
            label=task.labels + ("",) * len(task.targets),
            text=task.sources + task.targets,
        )

    def anchors(self, seed: int) -> Floats:
        if seed not in self._anchors:
            featurized = self.splits[seed].featurized
            source_svm = featurized.source_svm(self.parameters.rank)
            self._anchors[seed] = map_layout.reference_positions(source_svm, featurized.labels)
        return self._anchors[seed]

    def _new_learner(self, seed: int) -> ActiveLearner:
        return ActiveLearner(self.splits[seed].featurized, self.parameters, seed)

    def _accuracy(self, learner: ActiveLearner) -> float | None:
        predictor = learner.predictor()
        return self.splits[learner.seed].scorer.accuracy(predictor.labels()) if predictor else None

    def _next(self, trial: _Trial, strategy: str, on_step: StepCallback) -> _Trial:
        learner, seed = trial.learner, trial.learner.seed
        featurized, oracle, _ = self.splits[seed]
        task = featurized.task
        if not task.pool:
            return trial
        # The work behind these is shared by all strategies, so it is on no one strategy's clock.
        anchors = self.anchors(seed)

        started = time.perf_counter()
        proposal = learner.propose(strategy, self.k)
        translations = oracle.translate(proposal.ids)
        choosing = time.perf_counter() - started

        def fit() -> _Fit:
            started, after = time.perf_counter(), trial.learner.receive(translations, on_step)
            accuracy, seconds = self._accuracy(after), time.perf_counter() - started
            places = (
                map_layout.positions(after.model, featurized.labels, anchors)
                if after.model
                else None
            )
            return _Fit(after, accuracy, places, seconds)

        # Strategies that drew alike, and the seeds of a fixed split, have bought the same.
        bought = *(each.record["picks"] for each in trial.rounds), proposal.ids
        deciding = seed if self.parameters.solver == "ssgd" else self.splits.own(seed)
        after, accuracy, places, fitting = self.splits.once(
            (self.parameters, deciding, *map(frozenset, bought)), fit
        )
        learner = replace(after, seed=seed)

        sources = dict(zip(task.ids, task.sources, strict=True))
        picks = tuple(
            Pick(id_, score, count_words(sources[id_]), sources[id_], translations[id_])
            for id_, score in zip(*proposal, strict=True)
        )
        earlier_words = trial.rounds[-1].record["words"] if trial.rounds else 0
        assert learner.fit
        record = {
            "strategy": strategy,
            "seed": seed,
            "round": len(trial.rounds) + 1,
            "pairs": len(learner.translations),
            "words": earlier_words + sum(pick.words for pick in picks),
            "accuracy": accuracy,
            "picks": list(proposal.ids),
            "seconds": round(choosing + fitting, 4),
            "k": self.k,
            **asdict(self.parameters),
            **learner.fit._asdict(),
            **provenance(self.splits.corpus),
            **task.sizes,
        }
        return _Trial(learner, (*trial.rounds, Round(record, picks, places)))
