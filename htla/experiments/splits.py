"""A corpus's splits, each prepared once and shared by every strategy and setting."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from htla.active.learner import ActiveLearner
from htla.completion.matrix import BlockMatrix
from htla.completion.solution import Completion
from htla.config import CompletionConfig, LearnerConfig, parse_list
from htla.datasets import Corpus
from htla.datasets.task import Oracle, Scorer, make_task
from htla.errors import InputError
from htla.io.records import counted
from htla.models.featurized import FeaturizedTask

EMPTY_POOL = "The pool is empty: no source document has a translation to buy."

Kept = TypeVar("Kept")

PROVENANCE = ["data", "simulated", "digest", "labelled", "pool", "target"]
LATEST = 24

ALL = "all"


class Split(NamedTuple):
    featurized: FeaturizedTask
    oracle: Oracle
    scorer: Scorer


class RandomPairs(NamedTuple):
    """The matrix with one seed's random pairs, and the solutions that others start from."""

    translations: dict[int, str]
    matrix: BlockMatrix
    anchors: dict[CompletionConfig, Completion]


class Splits:
    def __init__(self, corpus: Corpus, keep: int = 1) -> None:
        self.corpus = corpus
        self._prepared = lru_cache(maxsize=keep)(self._prepare)
        self._locks: dict[int, threading.Lock] = defaultdict(threading.Lock)
        self._latest: dict[Hashable, Any] = {}
        self.draw = lru_cache(maxsize=1)(self._draw)

    def __getitem__(self, seed: int) -> Split:
        with self._locks[self.own(seed)]:  # Many visitors may ask at once.
            return self._prepared(self.own(seed))

    def once(self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        """For work that is often wanted again soon. The latest few results are kept."""
        found: Kept = self._latest.pop(key, None) or compute()
        self._latest[key] = found
        for oldest in list(self._latest)[:-LATEST]:
            self._latest.pop(oldest, None)
        return found

    def own(self, seed: int) -> int:
        """The lowest seed that has the same split."""
        return 0 if self.corpus.content.fixed else seed

    def _prepare(self, seed: int) -> Split:
        task, oracle, scorer = make_task(self.corpus.content.split(seed))
        return Split(FeaturizedTask(task), oracle, scorer)

    def _draw(self, seed: int, pairs: int | None) -> RandomPairs:
        """The pairs that the `random` strategy buys first. None is the whole pool."""
        featurized, oracle, _ = self[seed]
        rows = ActiveLearner(featurized, LearnerConfig(), seed).candidates()[:pairs].tolist()
        texts = oracle.translate(featurized.task.ids[row] for row in rows).values()
        translations = dict(zip(rows, texts, strict=True))
        return RandomPairs(translations, featurized.matrix(translations), {})


def provenance(corpus: Corpus) -> dict[str, object]:
    """With the split's sizes, what every kept result records about its data."""
    return {"data": corpus.spec, "simulated": corpus.simulated, "digest": corpus.content.digest}


log = logging.getLogger(__name__)
Budget = int | None  # None is the whole pool.


def parse_budgets(given: str | int | Sequence[str | int]) -> list[Budget]:
    budgets: list[Budget] = []
    for text in parse_list(given):
        if text != ALL and not (text.isdecimal() and int(text) > 0):
            raise InputError(f"pairs must be whole numbers from 1, or {ALL}, not {text!r}.")
        budgets.append(None if text == ALL else int(text))
    return budgets


def parse_budget(given: str | int) -> Budget:
    budget, *others = parse_budgets(given)
    if others:
        raise InputError(f"A sweep takes one number of pairs, not {given}.")
    return budget


def within_pool(budgets: Sequence[Budget], splits: Splits, seed: int) -> list[Budget]:
    """In rising order, with the whole pool in place of what it cannot supply."""
    pool = len(splits[seed].featurized.task.pool)
    if not pool:
        raise InputError(EMPTY_POOL)
    counts = sorted({budget for budget in budgets if budget})
    if over := [str(count) for count in counts if count > pool]:
        size, asked = counted(pool, "pair"), " and ".join(over)
        log.warning("The pool has only %s, so all of it stands in for %s.", size, asked)
    if over or None in budgets:
        return [*(count for count in counts if count < pool), None]
    return [*counts]


def effective_seed(splits: Splits, seed: int, budget: Budget, *, stochastic: bool) -> int:
    """0 where no seed can make a difference, so that one computation serves them all."""
    if stochastic or not splits.corpus.content.fixed:
        return seed
    return seed if budget and budget < len(splits[seed].featurized.task.pool) else 0
