"""The classifier of one round, for the target documents and for new ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from htla.completion.objective import Problem
from htla.completion.solution import CompletionSummary, Factors, FoldIn
from htla.features.embeddings import embed
from htla.models.featurized import FeaturizedTask, texts_by_row
from htla.models.linear import LinearClassifier
from htla.models.refined import linked_weights
from htla.models.svm import unit_rows
from htla.models.word_pairs import WordPairs
from htla.numerics import Floats, Labels
from htla.settings import ClassShares


@dataclass(frozen=True)
class Predictor:
    """A fitted classifier with its features. Scores have a column for each of its classes."""

    featurized: FeaturizedTask
    translations: Mapping[int, Any]
    words: WordPairs | None
    class_shares: ClassShares
    summary: CompletionSummary
    factors: Factors
    classifier: LinearClassifier

    @property
    def target_scores(self) -> Floats:
        return self.classifier.target_scores

    def labels(self, scores: Floats | None = None) -> Labels:
        """The predicted labels for these scores; by default, for the target documents."""
        scores = self.target_scores if scores is None else scores
        return np.asarray(self.classifier.classes[scores.argmax(axis=1)])

    def scores(self, documents: Sequence[Any]) -> Floats:
        """The class scores of new target-language documents, each independent of the others."""
        fitted = self.classifier
        scores = unit_rows(self.latent(documents)) @ fitted.latent_weights + fitted.offset
        if fitted.ngram_weights.size:
            rows, links = self.featurized.target.ngram_matrix([*self._translated, *documents])
            unseen = linked_weights(fitted.transfer_weights, links[len(fitted.ngram_weights) :])
            weights = np.vstack([fitted.ngram_weights, unseen])
            scores += rows.take_rows(slice(-len(documents), None)).matmat(weights)
        if fitted.encoder_weights.size:
            scores += embed(documents) @ fitted.encoder_weights
        return np.asarray(scores)

    def latent(self, documents: Sequence[Any], *, source: bool = False) -> Floats:
        """The latent rows of new documents."""
        source_map, target_map = self._fold_ins
        if source:
            return source_map.transform(self.featurized.source.features(new=documents))
        translations = texts_by_row(self.translations)
        return target_map.transform(self.featurized.target.features(translations, documents))

    def coverage(self, labelled: Iterable[int], new: Sequence[Any] = ()) -> Floats:
        """The share of each target or `new` document's n-gram weight that anything has taught.

        An n-gram is taught by a translation, a `labelled` target row or the source language.
        """
        n_target, n_pairs = len(self.target_scores), len(self._translated)
        rows, links = self.featurized.target.ngram_matrix([*self._translated, *new])
        is_taught = (links >= 0) & bool(self.classifier.ngram_weights.size)
        teachers = rows.take_rows(
            np.array([*labelled, *range(n_target, n_target + n_pairs)], np.intp)
        )
        is_taught[teachers.ngrams.indices] = True
        rows = rows.take_rows(slice(n_target + n_pairs, None) if new else slice(n_target))
        magnitudes = replace(rows, words=abs(rows.words))
        taught, total = magnitudes.matmat(np.column_stack([is_taught, np.ones(len(links))])).T
        return np.asarray(taught / np.where(total > 0, total, 1))

    @property
    def _translated(self) -> list[Any]:
        return [*texts_by_row(self.translations), *(self.words.translations if self.words else ())]

    @cached_property
    def _fold_ins(self) -> tuple[FoldIn, FoldIn]:
        matrix = self.featurized.matrix(self.translations, self.class_shares, self.words)
        problem = Problem(matrix, self.summary.gamma, lam=self.summary.lam)
        return FoldIn.per_language(problem, self.factors)
