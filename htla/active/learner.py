"""The active learner, one round at a time: propose, receive translations, refit.

`propose` and `receive` are separate calls on stable ids, so that an oracle or a person can sit
between them. The learner is immutable, so an interrupted round leaves nothing half done.
A fit depends on what was bought, and not on the rounds in which it was.
"""

from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np

from htla.active.strategies import STRATEGIES, AnyStrategy, buys_words, words
from htla.active.strategies.interface import StrategyInput
from htla.active.strategies.own import OwnStrategy, Query
from htla.active.vocabulary import vocabulary_of
from htla.completion.solution import CompletionSummary, Factors, StepCallback
from htla.completion.solvers import complete
from htla.errors import InputError
from htla.features.words import WORD_PREFIX, word_id
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS, LinearClassifier, TargetLabels
from htla.models.predictor import Predictor
from htla.models.svm import LatentSVM
from htla.models.training import Trainer
from htla.models.word_pairs import Glossary, WordPairs
from htla.numerics import Indices, Stream, seeded_rng
from htla.settings import DMMC, LearnerConfig

SHORTLIST = 20  # The fewest documents that words are weighed against.

Item = int | str  # What can be bought: a source row, or a single word.


class Proposal(NamedTuple):
    items: tuple[Item, ...]
    ids: tuple[str, ...]
    scores: tuple[float, ...]


@dataclass(frozen=True)
class ActiveLearner:
    featurized: FeaturizedTask
    config: LearnerConfig
    seed: int
    translations: Mapping[int, str] = field(default_factory=dict)  # By source row.
    glossary: Glossary = field(default_factory=dict)
    known_words: Container[str] | None = None  # All that the translator has. A person has any.
    svm: LatentSVM | None = None  # None before the first pairs, and while the completion is zero.
    summary: CompletionSummary | None = None
    factors: Factors | None = None  # They have the words' rows too, which the SVM lacks.

    def candidates(self, taken: Collection[Item] = ()) -> Indices:
        """The pool rows that are neither bought nor taken, in the order that the seed gives."""
        pool = self.featurized.shuffled_pool(self.seed)
        is_left = np.ones(len(self.featurized.labels), bool)
        is_left[[*self.translations, *_rows(taken)]] = False
        return pool[is_left[pool]]

    def word_candidates(self, taken: Collection[Item] = ()) -> list[str]:
        excluded, known = {*self.glossary, *taken}, self.known_words
        words = (word for word in vocabulary_of(self.featurized).words if word not in excluded)
        return [word for word in words if known is None or word in known]

    def is_exhausted(self, strategy: AnyStrategy) -> bool:
        """Whether nothing is left that this strategy could buy."""
        buys_documents = isinstance(strategy, OwnStrategy) or STRATEGIES[strategy].select
        has_documents = buys_documents and len(self.candidates())
        return not (has_documents or (buys_words([strategy]) and self.word_candidates()))

    def propose(
        self,
        strategy: AnyStrategy,
        k: int,
        pending: Collection[Item] = (),
        skipped: Collection[Item] = (),
    ) -> Proposal:
        """Up to k documents or words to translate next; none when nothing is left.

        The `pending` ones are with the translator, and count as bought.
        """
        items: Sequence[Item] = ()
        scores: Sequence[float] = ()
        if isinstance(strategy, OwnStrategy):
            if (given := self.strategy_input(k, pending, skipped)).k:
                items = strategy.select(self._query(given)).tolist()
                scores = [0.0] * len(items)
        elif STRATEGIES[strategy].buys_words:
            items, scores = self._propose_with_words(strategy, k, pending, skipped)
        else:
            items, scores = _select(strategy, self.strategy_input(k, pending, skipped))
        return Proposal(tuple(items), tuple(map(self.id_of, items)), tuple(scores))

    def _propose_with_words(
        self, strategy: str, k: int, pending: Collection[Item], skipped: Collection[Item]
    ) -> tuple[Sequence[Item], Sequence[float]]:
        given = self.strategy_input(max(k, SHORTLIST), pending, skipped)
        documents, _ = _select(strategy, replace(given, prices=self.featurized.prices("word")))
        offered = self.word_candidates([*pending, *skipped])
        known = [*self.glossary, *_words(pending)], given.bought
        shares_strings = self.config.model != DMMC and self.config.without != "strings"
        choice = vocabulary_of(self.featurized).word_input(
            offered, np.array(documents, np.intp), known, self.config.term_price, shares_strings
        )
        positions, scores = words.select(choice, k)
        items: list[Item] = [*offered, *documents]
        return [items[position] for position in positions], scores

    def id_of(self, item: Item) -> str:
        return word_id(item) if isinstance(item, str) else self.featurized.task.ids[item]

    def strategy_input(
        self, k: int, pending: Collection[Item] = (), skipped: Collection[Item] = ()
    ) -> StrategyInput:
        candidates = self.candidates([*pending, *skipped])
        return StrategyInput(
            candidates=candidates,
            bought=np.array(sorted([*self.translations, *_rows(pending)]), dtype=np.intp),
            k=min(k, len(candidates)),
            svm=self.svm,
            source_svm=self.featurized.source_svm(self.config.rank),
            word_scores=self.featurized.word_scores,
            prices=self.featurized.prices(self.config.pay),
            kernel=self.config.kernel,
            width=self.config.width,
        )

    def _query(self, given: StrategyInput) -> Query:
        task, svm = self.featurized.task, given.svm or given.source_svm
        latent, target_latent = np.split(svm.latent, [svm.source_rows])
        return Query(
            k=given.k,
            candidates=given.candidates,
            bought=given.bought,
            translations=MappingProxyType(deepcopy(dict(self.translations))),
            texts=task.sources,
            features=self.featurized.source_features,
            labels=task.labels,
            classes=svm.classes,
            scores=svm.scores(latent),
            latent=latent,
            target_latent=target_latent,
            prices=given.prices,
            rng=seeded_rng(self.seed, Stream.OWN_STRATEGY, len(given.bought)),
        )

    @cached_property
    def words(self) -> WordPairs | None:
        return self.featurized.word_pairs(self.glossary)

    def trainer(self) -> Trainer:
        assert self.svm
        return Trainer(self.featurized, self.config, self.translations, self.svm, self.words)

    def predictor(self, labels: TargetLabels = NO_LABELS) -> Predictor | None:
        """The fitted classifier; None before the first fit, and while the completion is zero.

        Target labels reach neither the completion nor the picks.
        """
        return self.predictor_of(self.trainer().fit(labels)) if self.svm else None

    def predictor_of(self, classifier: LinearClassifier) -> Predictor:
        assert self.summary and self.factors
        completion = self.config.class_shares, self.summary, self.factors
        return Predictor(self.featurized, self.translations, self.words, *completion, classifier)

    def receive(
        self, translations: Mapping[str, str], on_step: StepCallback = None
    ) -> "ActiveLearner":
        """The next learner: with these translations, by id, added and the model refitted."""
        return self.refit(self.by_item(translations), on_step)

    def by_item(self, translations: Mapping[str, str]) -> dict[Item, str]:
        """Translations by id, as `refit` takes them. Each must be of something on offer."""
        items: Mapping[str, Item] = self.featurized.pool_by_id
        if any(id_.startswith(WORD_PREFIX) and id_ not in items for id_ in translations):
            items = {word_id(word): word for word in self.word_candidates()} | dict(items)
        for id_ in translations:
            if id_ not in items or items[id_] in self.translations:
                raise InputError(f"Document {id_!r} is not awaiting translation.")
        return {items[id_]: text for id_, text in translations.items()}

    def with_translations(self, added: Mapping[Any, Any]) -> "ActiveLearner":
        """The learner with these translations, by source row or by word, and the old fit."""
        return replace(
            self,
            translations={**self.translations, **{row: added[row] for row in _rows(added)}},
            glossary={**self.glossary, **{word: added[word] for word in _words(added)}},
        )

    def refit(self, added: Mapping[Any, Any], on_step: StepCallback = None) -> "ActiveLearner":
        """Like `receive`, but for any source row or word."""
        learner, featurized = self.with_translations(added), self.featurized
        matrix = featurized.matrix(learner.translations, self.config.class_shares, learner.words)
        completion = complete(matrix, featurized.resolve(self.config), self.seed, on_step)
        return learner.with_fit(completion.factors, completion.summary())

    def with_fit(self, factors: Factors, summary: CompletionSummary) -> "ActiveLearner":
        """The learner with this completion of its translations, and the SVM on that."""
        labels, latent, svm = self.featurized.labels, factors.latent, None
        if not summary.zero:
            of_words = slice(len(labels), len(latent) - self.featurized.n_target)
            svm = LatentSVM.fit(np.delete(latent, of_words, axis=0), labels)
        return replace(self, svm=svm, summary=summary, factors=factors)

    def completed(self) -> "ActiveLearner":
        """The learner with a completion, even without pairs. Labels alone can then teach it."""
        return self if self.summary else self.refit({})


def _rows(items: Iterable[Item]) -> list[int]:
    return [item for item in items if not isinstance(item, str)]


def _words(items: Iterable[Item]) -> list[str]:
    return [item for item in items if isinstance(item, str)]


def _select(strategy: str, given: StrategyInput) -> tuple[list[int], list[float]]:
    select = STRATEGIES[strategy].select
    if not (select and given.k):
        return [], []
    selection = select(given)
    return selection.rows.tolist(), selection.scores.tolist()
