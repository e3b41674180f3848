"""Translated words, as pairs for the completion and for the refined model. See docs/method.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from htla.features.languages import TextFeatures
from htla.features.words import split_translations
from htla.numerics import Floats, Indices

Glossary = Mapping[str, str]  # A source word or phrase, and the cell with its translations.

CONTEXT_WEIGHT = 0.8  # Of a word's row in the matrix, where a document's has 1.
HALF_WEIGHT_DOCUMENTS = 2  # A word that is in this many documents gets half of that.
MAX_CONTEXTS = 300  # More would outweigh the documents, so only the commonest words get a row.


@dataclass(frozen=True)
class WordPairs:
    """Each of a glossary's words, paired with each of its translations."""

    source: TextFeatures
    target: TextFeatures
    words: Sequence[str]
    translations: Sequence[str]
    owners: Indices  # For each translation, its word's position.

    @classmethod
    def of(cls, source: TextFeatures, target: TextFeatures, glossary: Glossary) -> "WordPairs":
        """The pairs. A translation counts as it was given, and as the target documents spell it."""
        words, translations, owners = sorted(glossary), list[str](), list[int]()
        for position, word in enumerate(words):
            given = split_translations(glossary[word])
            spellings = dict.fromkeys([*given, *map(target.speller.respell, given)])
            translations += map(target.as_document, spellings)
            owners += [position] * len(spellings)
        return cls(source, target, words, translations, np.array(owners, np.intp))

    @cached_property
    def _occurrences(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """For each word, the source documents that have it, and the target ones."""
        positions = self.owners, np.arange(len(self.owners))
        shape = len(self.words), len(self.owners)
        by_word = sparse.csr_array((np.ones(len(self.owners)), positions), shape=shape)
        in_target = by_word @ self.target.documents_with(self.translations)
        return self.source.documents_with(self._sources), in_target.sign()

    @cached_property
    def _sources(self) -> list[str]:
        return list(map(self.source.as_document, self.words))

    def contexts(
        self, source_rows: sparse.csr_array, target_rows: sparse.csr_array
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        """The words' rows of M: in each language, the mean of the documents that have the word.

        A row of the word alone would lie almost wholly outside the latent space.
        """
        in_source, in_target = self._occurrences
        ratio = in_target.shape[1] / in_source.shape[1]
        support = np.minimum(ratio * in_source.sum(axis=1), in_target.sum(axis=1))
        rows = np.argsort(-support, kind="stable")[: min(np.count_nonzero(support), MAX_CONTEXTS)]
        weights = CONTEXT_WEIGHT * support[rows] / (support[rows] + HALF_WEIGHT_DOCUMENTS)

        def means(occurrences: sparse.csr_array, features: sparse.csr_array) -> sparse.csr_array:
            sums = occurrences[rows] @ features[: occurrences.shape[1]]
            return sparse.diags_array(weights) @ normalize(sums) if len(rows) else sums

        return means(in_source, source_rows), means(in_target, target_rows)

    def first_translations(self) -> list[tuple[str, str]]:
        """Each word with the first of its translations, as that was given."""
        owners, firsts = np.unique(self.owners, return_index=True)
        return [(self.words[i], self.translations[j]) for i, j in zip(owners, firsts, strict=True)]

    def scores(self, weights: Floats) -> Floats:
        """For each translation, its word's class scores under these weights of source n-grams."""
        words, _ = self.source.ngram_matrix(self._sources, alone=True)
        unseen = np.zeros((words.ngrams.shape[1] - len(weights), weights.shape[1]))
        return words.matmat(np.vstack([weights, unseen]))[self.owners]
