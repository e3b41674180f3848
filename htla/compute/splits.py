"""A corpus's splits, each featurized once and shared by every job; and budgets of pairs."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple, TypeVar

from cachetools import LRUCache

from htla.active.learner import ActiveLearner
from htla.active.strategies import BASELINE
from htla.completion.matrix import BlockMatrix
from htla.datasets import Corpus
from htla.datasets.classes import classes_in
from htla.datasets.task import Oracle, Scorer, make_task
from htla.datasets.words.lexicons import Lexicon
from htla.errors import InputError
from htla.models.featurized import FeaturizedTask
from htla.models.limits import check_class_count
from htla.models.linear import NO_LABELS
from htla.settings import LearnerConfig, parse_list
from htla.settings.prices import PER_DOCUMENT, Prices
from htla.wording import plural

log = logging.getLogger(__name__)

Value = TypeVar("Value")
Budget = int | None  # A number of pairs. None is the whole pool.

ALL = "all"
EMPTY_POOL = "The pool is empty: no source document has a translation to buy."
PROVENANCE = ["data", "simulated", "digest", "labelled", "pool", "target"]
MEASURED = ["measure", "several_labels"]  # The metric to lead with, and the kind of labels.
MAX_MEMOIZED = 24
LABEL_POOL_SHARE = 0.6  # Of the target documents. The others are needed for the score.


class Split(NamedTuple):
    featurized: FeaturizedTask
    oracle: Oracle
    scorer: Scorer


class Simulation(NamedTuple):
    learner: ActiveLearner  # With its target labels, and no translation yet.
    oracle: Oracle
    scorer: Scorer  # For the other target documents.


class RandomPairs(NamedTuple):
    """The matrix with one seed's random pairs."""

    translations: Mapping[int, str]
    matrix: BlockMatrix


class Splits:
    """A corpus's splits by seed. The latest `keep` of them stay featurized."""

    def __init__(self, corpus: Corpus, keep: int = 1) -> None:
        self.corpus = corpus
        self.random_pairs = lru_cache(maxsize=1)(self._random_pairs)
        self._featurized = lru_cache(maxsize=keep)(self._featurize)
        self._seed_locks: dict[int, threading.Lock] = defaultdict(threading.Lock)
        self._memo: LRUCache[Hashable, Any] = LRUCache(MAX_MEMOIZED)
        self._memo_lock = threading.Lock()

    def __getitem__(self, seed: int) -> Split:
        with self._seed_locks[self.split_seed(seed)]:  # Many visitors may ask at once.
            return self._featurized(self.split_seed(seed))

    def memoized(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """The value of work that is often wanted again soon. The latest few are kept."""
        with self._memo_lock:
            known = self._memo.get(key)
        value: Value = known or compute()
        with self._memo_lock:
            self._memo[key] = value
        return value

    def simulation(
        self,
        seed: int,
        config: LearnerConfig,
        lexicon: Lexicon | None = None,
        sells_labels: bool = False,
    ) -> Simulation:
        """A new learner on the seed's split. Its oracle knows the lexicon's words too.

        If it `sells_labels`, their documents are never scored, whether or not they are bought.
        """
        (featurized, oracle, scorer), known = self[seed], frozenset[str]()

        def with_words(lexicon: Lexicon) -> tuple[Oracle, frozenset[str]]:
            entries = lexicon.entries(featurized.task, oracle, seed)
            words = featurized.vocabulary.words
            offered = {word: entries[word] for word in words if word in entries}
            return oracle.with_words(offered), frozenset(offered)

        if lexicon:
            oracle, known = self.memoized((lexicon, seed), partial(with_words, lexicon))
        labels, scorer = scorer.reveal_sample(config.labels, seed)
        count = int(LABEL_POOL_SHARE * scorer.n_labelled) if sells_labels else 0
        pool, scorer = scorer.reveal_sample(count, seed)
        learner = ActiveLearner(
            featurized, config, seed, known, tuple(pool), labels=NO_LABELS.added(labels)
        )
        return Simulation(learner, oracle.with_labels(pool) if pool else oracle, scorer)

    def priced(self, config: LearnerConfig, prices: Prices) -> tuple[LearnerConfig, Prices]:
        """Both, agreeing on what a single word costs."""
        prices = prices.resolved(config.term_price)
        words = self[0].featurized.lengths.mean() if prices.per == PER_DOCUMENT else 1
        return replace(config, term_price=prices.term_price(words)), prices

    def split_seed(self, seed: int) -> int:
        """The lowest seed that has the same split."""
        return 0 if self.corpus.content.fixed else seed

    def _featurize(self, seed: int) -> Split:
        content = self.corpus.content
        task, oracle, scorer = make_task(content.split(seed), content.several)
        check_class_count(classes_in(task.labels, task.several))
        return Split(FeaturizedTask(task), oracle, scorer)

    def _random_pairs(self, seed: int, budget: Budget) -> RandomPairs:
        """The pairs that the `random` strategy buys first."""
        learner, oracle, _ = self.simulation(seed, LearnerConfig())
        proposal = learner.propose(BASELINE, budget or len(learner.candidates()))
        translations = learner.buy(proposal.ids, oracle).translations
        return RandomPairs(translations, learner.featurized.matrix(translations))


def provenance(corpus: Corpus) -> dict[str, object]:
    """What every record says about its data, besides the split's sizes."""
    content = corpus.content
    about = {"data": corpus.spec, "simulated": corpus.simulated, "digest": content.digest}
    return about | {"measure": content.metric, "several_labels": content.several}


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
    """The budgets in rising order, with the whole pool in place of what it cannot supply."""
    pool = len(splits[seed].featurized.task.pool)
    if not pool:
        raise InputError(EMPTY_POOL)
    counts = sorted({budget for budget in budgets if budget})
    if too_large := [str(count) for count in counts if count > pool]:
        size, asked = plural(pool, "pair"), " and ".join(too_large)
        log.warning("The pool has only %s, so all of it stands in for %s.", size, asked)
    if too_large or None in budgets:
        return [*(count for count in counts if count < pool), None]
    return [*counts]


def effective_seed(splits: Splits, seed: int, budget: Budget, *, stochastic: bool) -> int:
    """The seed, or 0 where it can make no difference, so that one job serves all seeds."""
    if stochastic or not splits.corpus.content.fixed:
        return seed
    return seed if budget and budget < len(splits[seed].featurized.task.pool) else 0
