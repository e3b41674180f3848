"""A corpus's splits, each prepared once and shared by every strategy and setting."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from htla.completion.matrix import BlockMatrix
from htla.completion.solution import Completion
from htla.corpora import Corpus
from htla.groundwork import Groundwork
from htla.loop import Loop
from htla.settings import Learner, Parameters
from htla.task import Oracle, Scorer, divide

PROVENANCE = ["data", "simulated", "digest", "labelled", "pool", "target"]
LATEST = 24

Kept = TypeVar("Kept")


class Split(NamedTuple):
    groundwork: Groundwork
    oracle: Oracle
    scorer: Scorer


class Draw(NamedTuple):
    """The matrix with one seed's random pairs, and the solutions that others start from."""

    translations: dict[int, str]
    matrix: BlockMatrix
    anchors: dict[Parameters, Completion]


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
        task, oracle, scorer = divide(self.corpus.content.split(seed))
        return Split(Groundwork(task), oracle, scorer)

    def _draw(self, seed: int, pairs: int | None) -> Draw:
        """The pairs that the `random` strategy buys first. None is the whole pool."""
        groundwork, oracle, _ = self[seed]
        rows = Loop(groundwork, Learner(), seed).candidates()[:pairs].tolist()
        texts = oracle.translate(groundwork.task.ids[row] for row in rows).values()
        translations = dict(zip(rows, texts, strict=True))
        return Draw(translations, groundwork.matrix(translations), {})


def identity(corpus: Corpus) -> dict[str, object]:
    """With the split's sizes, what every kept result records about its data."""
    return {"data": corpus.spec, "simulated": corpus.simulated, "digest": corpus.content.digest}
