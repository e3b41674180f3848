"""The learner: all that was bought or skipped, the next picks, and the fits.

Proposing and receiving are separate calls, so that an oracle or a person can sit between them.
The learner is immutable, so an interrupted round leaves nothing half done. A fit depends on what
was bought, and not on the rounds in which it was. Each is computed on first use.
"""

from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from htla.active.query import Item, Query, read_only
from htla.active.strategies import AnyStrategy, resolve
from htla.completion.solution import Completion, CompletionSummary, StepCallback
from htla.completion.solvers import complete
from htla.datasets.task import Oracle, label_id
from htla.errors import InputError
from htla.features.words import WORD_PREFIX, word_id
from htla.models.calibration import Calibration
from htla.models.featurized import FeaturizedTask
from htla.models.linear import NO_LABELS, LinearClassifier, TargetLabels
from htla.models.predictor import Predictor
from htla.models.svm import LatentSVM
from htla.models.training import Completed, FoldCallback, Trainer, has_teacher
from htla.models.word_pairs import Glossary, WordPairs
from htla.numerics import Indices, Labels
from htla.settings import CompletionConfig, LearnerConfig

Kept = TypeVar("Kept")


class Proposal(NamedTuple):
    items: list[Item]
    ids: tuple[str, ...]
    scores: list[float] | None


@dataclass(frozen=True, eq=False)
class ActiveLearner:
    featurized: FeaturizedTask
    config: LearnerConfig
    seed: int
    known_words: Collection[str] | None = None  # All that the translator has. A person has any.
    label_pool: tuple[int, ...] = ()  # The target rows whose labels the oracle sells, shuffled.
    translations: Mapping[int, Any] = field(default_factory=dict)  # By source row.
    glossary: Glossary = field(default_factory=dict)
    labels: TargetLabels = NO_LABELS
    skipped: frozenset[Item] = frozenset()
    doubted: frozenset[str] = frozenset()  # Words of the glossary that stay on offer.
    _fits: dict[type, Any] = field(default_factory=dict, repr=False)

    # The next learner. It keeps the fits that still hold.

    def receive(self, translations: Mapping[Any, Any]) -> "ActiveLearner":
        """With these translations too, by source row or by word. They replace earlier ones."""
        pairs, glossary = dict(self.translations), dict(self.glossary)
        for item, translation in translations.items():
            if isinstance(item, str):
                glossary[item] = translation
            else:
                pairs[item] = translation
        return self._changed((), translations=pairs, glossary=glossary) if translations else self

    def buy(self, ids: Iterable[str], oracle: Oracle) -> "ActiveLearner":
        """With the oracle's translations or labels for these ids. Each must be on offer."""
        ids, unlabelled = list(ids), {label_id(row): row for row in self._unlabelled()}
        items = {id_: self._item_on_offer(id_) for id_ in ids if id_ not in unlabelled}
        answers = oracle.translate(ids)
        labels = {unlabelled[id_]: answers[id_] for id_ in ids if id_ in unlabelled}
        learner = self.receive({item: answers[id_] for id_, item in items.items()})
        return learner.with_labels(self.labels.added(labels)) if labels else learner

    def skip(self, items: Iterable[Item]) -> "ActiveLearner":
        """With these rows, their duplicates and these words no longer on offer."""
        return self._changed(self._fits, skipped=self.skipped.union(items))

    def without(self, items: Collection[Item]) -> "ActiveLearner":
        """With these rows and words not translated."""
        gone = set(items)
        pairs = {row: text for row, text in self.translations.items() if row not in gone}
        glossary = {word: cell for word, cell in self.glossary.items() if word not in gone}
        return self._changed((), translations=pairs, glossary=glossary) if gone else self

    def doubting(self, words: Container[str]) -> "ActiveLearner":
        """With those of these words on offer again whose translations appear to be wrong."""
        unattested = self._words.unattested() if self._words else []
        return self._changed(self._fits, doubted=frozenset(w for w in unattested if w in words))

    def with_labels(self, labels: TargetLabels) -> "ActiveLearner":
        """With these target labels instead. They reach neither the completion nor the picks."""
        kept = self._fits if labels == self.labels else (Completed, Trainer)
        return self._changed(kept, labels=labels)

    def with_config(self, config: LearnerConfig) -> "ActiveLearner":
        old, new = (
            (CompletionConfig.from_options(vars(each)), each.class_shares)
            for each in (self.config, config)
        )
        return self._changed([Completed] if old == new else [], config=config)

    def with_fit(self, fit: Completed | LinearClassifier | Calibration) -> "ActiveLearner":
        """With a fit that was stored, or that a learner with the same knowledge has computed."""
        fit = fit.with_svm(self.featurized) if isinstance(fit, Completed) else fit
        return replace(self, _fits={**self._fits, type(fit): fit})

    def _changed(self, kept: Container[type], **changes: Any) -> "ActiveLearner":
        fits = {kind: fit for kind, fit in self._fits.items() if kind in kept}
        return replace(self, **changes, _fits=fits)

    # Choosing. The `pending` items are with the translator, and count as bought.

    def rounds(
        self, strategy: AnyStrategy, sizes: Iterable[int], oracle: Oracle
    ) -> Iterator[tuple[Proposal, "ActiveLearner"]]:
        """Each round's picks and the learner that has bought them, until nothing is left."""
        learner = self
        for k in sizes:
            proposal = learner.propose(strategy, k)
            if not proposal.ids and learner.is_exhausted(strategy):
                return
            yield proposal, (learner := learner.buy(proposal.ids, oracle))

    def is_exhausted(self, strategy: AnyStrategy) -> bool:
        return not self.query(strategy, 1).k

    def propose(self, strategy: AnyStrategy, k: int, pending: Collection[Item] = ()) -> Proposal:
        """Up to k documents or words to translate next; none when nothing is left."""
        chosen, query = resolve(strategy), self.query(strategy, k, pending)
        items, scores = chosen.choose(query) if query.k else ([], None)
        row_id = label_id if chosen.buys_labels else self.featurized.task.ids.__getitem__
        named = (word_id(item) if isinstance(item, str) else row_id(item) for item in items)
        return Proposal(items, tuple(named), scores)

    def query(self, strategy: AnyStrategy, k: int, pending: Collection[Item] = ()) -> Query:
        """This strategy's input. Its `k` is 0 if nothing is left that the strategy could buy."""
        chosen, (pending_rows, pending_words) = resolve(strategy), _split(pending)
        rows = self._unlabelled() if chosen.buys_labels else []
        candidates = self.candidates(pending) if chosen.buys_documents else np.array(rows, np.intp)
        known = {word: cell for word, cell in self.glossary.items() if word not in self.doubted}
        glossary, words = known | dict.fromkeys(pending_words, ""), list[str]()
        if chosen.buys_words:
            vocabulary = self.featurized.vocabulary.words
            words = [word for word in vocabulary if word not in glossary and self._offers(word)]
        return Query(
            min(k, len(candidates) + len(words)),
            read_only(candidates),
            tuple(words),
            read_only(np.array(sorted([*self.translations, *pending_rows]), np.intp)),
            MappingProxyType(glossary),
            self,
        )

    def candidates(self, pending: Collection[Item] = ()) -> Indices:
        """The pool rows that are on offer, in the order that the seed gives."""
        pool, task = self.featurized.shuffled_pool(self.seed), self.featurized.task
        taken, _ = _split([*self.translations, *self.skipped, *pending])
        is_left = np.ones(len(task.ids), bool)
        is_left[[task.duplicates.get(row, row) for row in taken]] = False
        return pool[is_left[pool]]

    def _unlabelled(self) -> list[int]:
        return [row for row in self.label_pool if row not in self.labels.labels]

    def _offers(self, word: str) -> bool:
        is_known = self.known_words is None or word in self.known_words
        is_settled = word in self.glossary and word not in self.doubted
        return is_known and not (is_settled or word in self.skipped)

    def _item_on_offer(self, id_: str) -> Item:
        row, word = self.featurized.pool_by_id.get(id_), id_.removeprefix(WORD_PREFIX)
        if row is not None and not (row in self.translations or row in self.skipped):
            return row
        if row is None and word != id_ and self._offers(word):
            return word
        raise InputError(f"Document {id_!r} is not awaiting translation.")

    # Fitting.

    @property
    def is_taught(self) -> bool:
        """Whether anything links the languages."""
        return bool(self.translations or self.glossary or self.labels.labels or self.config.encoder)

    @property
    def classes(self) -> Labels:
        return self.labels.classes_with(self.featurized.task.labels, self.featurized.several)

    def solve(self, on_step: StepCallback = None) -> Completion:
        """The completion with its whole problem, which is too large to keep."""
        matrix = self.featurized.matrix(self.translations, self.config.class_shares, self._words)
        return complete(matrix, self.featurized.resolve(self.config), self.seed, on_step)

    def completed(self, on_step: StepCallback = None) -> Completed:
        return self._kept(Completed, lambda: Completed.of(self.solve(on_step), self.featurized))

    @property
    def summary(self) -> CompletionSummary:
        return self.completed().summary

    @property
    def svm(self) -> LatentSVM | None:
        """None if the completion is zero. There is then no classifier either."""
        return self.completed().svm

    def predictions(self) -> Labels | None:
        """The target documents' labels."""
        return self.classifier().labels() if self.svm else None

    def trainer(self) -> Trainer:
        svm, given = self.svm, (self.featurized, self.config, self.translations)
        assert svm
        return self._kept(Trainer, lambda: Trainer(*given, svm, self._words))

    def classifier(self) -> LinearClassifier:
        return self._kept(LinearClassifier, lambda: self.trainer().fit(self.labels))

    def predictor(self) -> Predictor:
        """The classifier, for new documents."""
        parts = self.trainer(), self.completed(), self.classifier()
        return self._kept(Predictor, lambda: Predictor(*parts))

    def calibration(self, on_fold: FoldCallback = lambda *_: None) -> Calibration:
        given = self.classifier(), self.labels, on_fold
        return self._kept(Calibration, lambda: self.trainer().calibrate(*given))

    @cached_property
    def _words(self) -> WordPairs | None:
        return self.featurized.word_pairs(self.glossary, has_teacher(self.config))

    def _kept(self, kind: type[Kept], compute: Callable[[], Kept]) -> Kept:
        if kind not in self._fits:
            self._fits[kind] = compute()
        fit: Kept = self._fits[kind]
        return fit


def _split(items: Collection[Item]) -> tuple[list[int], list[str]]:
    """The rows, and the words."""
    words = [item for item in items if isinstance(item, str)]
    return [item for item in items if not isinstance(item, str)], words
