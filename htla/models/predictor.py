"""A fitted classifier applied to new documents."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from htla.completion.objective import Problem
from htla.completion.solution import FoldIn
from htla.features.embeddings import embed
from htla.models.featurized import texts_by_row
from htla.models.linear import LinearClassifier
from htla.models.refined import log_lengths
from htla.models.svm import unit_rows
from htla.models.training import Completed, Trainer
from htla.numerics import Floats


@dataclass(frozen=True)
class Predictor:
    """A fitted classifier with its features. Scores have a column for each of its classes."""

    trainer: Trainer
    completed: Completed
    classifier: LinearClassifier

    def scores(self, documents: Sequence[Any]) -> Floats:
        """The class scores of new target-language documents, each independent of the others."""
        fitted = self.classifier
        scores = unit_rows(self.latent(documents)) @ fitted.latent_weights + fitted.offset
        if fitted.dual_weights.size:
            scores += self.trainer.refiner.ngram_scores(fitted, documents)
        if fitted.encoder_weights.size:
            scores += embed(documents) @ fitted.encoder_weights
        if fitted.length_weights.size:
            scores += log_lengths(documents) @ fitted.length_weights
        return np.asarray(scores)

    def latent(self, documents: Sequence[Any], *, source: bool = False) -> Floats:
        """The latent rows of new documents."""
        featurized, (source_map, target_map) = self.trainer.featurized, self._fold_ins
        if source:
            return source_map.transform(featurized.source.features(new=documents))
        translations = texts_by_row(self.trainer.translations)
        return target_map.transform(featurized.target.features(translations, documents))

    def coverage(self, labelled: Iterable[int], new: Sequence[Any] = ()) -> Floats:
        """The share of each target or `new` document's n-gram weight that anything has taught.

        An n-gram is taught by a translation, a `labelled` target row or the source language.
        """
        n_target, n_pairs = len(self.classifier.target_scores), len(self._translated)
        rows, links = self.trainer.featurized.target.ngram_matrix([*self._translated, *new])
        is_taught = (links >= 0) & bool(self.classifier.dual_weights.size)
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
        words = self.trainer.words
        return [*texts_by_row(self.trainer.translations), *(words.translations if words else ())]

    @cached_property
    def _fold_ins(self) -> tuple[FoldIn, FoldIn]:
        trainer, (summary, factors, _) = self.trainer, self.completed
        assert factors
        shares = trainer.config.class_shares
        matrix = trainer.featurized.matrix(trainer.translations, shares, trainer.words)
        return FoldIn.per_language(Problem(matrix, summary.gamma, lam=summary.lam), factors)
