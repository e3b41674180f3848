"""A corpus's splits, each prepared once and shared by every strategy and setting."""

from functools import lru_cache
from typing import NamedTuple

from htla.corpora import Corpus
from htla.groundwork import Groundwork
from htla.task import Oracle, Scorer, Task, divide


class Split(NamedTuple):
    groundwork: Groundwork
    oracle: Oracle
    scorer: Scorer


class Splits:
    def __init__(self, corpus: Corpus, keep: int = 1) -> None:
        self.corpus = corpus
        self._prepared = lru_cache(maxsize=keep)(self._prepare)

    def __getitem__(self, seed: int) -> Split:
        return self._prepared(0 if self.corpus.content.fixed else seed)

    def _prepare(self, seed: int) -> Split:
        task, oracle, scorer = divide(self.corpus.content.split(seed))
        return Split(Groundwork(task), oracle, scorer)


def provenance(corpus: Corpus, task: Task) -> dict[str, object]:
    """What every kept result records about its data."""
    about = {"data": corpus.spec, "simulated": corpus.simulated, "digest": corpus.content.digest}
    return {**about, **task.sizes}
