"""Translated words, as pairs for the completion and for the refined model. See docs/method.md."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, islice

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from htla.features.languages import TextFeatures
from htla.features.ngrams import NgramMatrix
from htla.features.words import split_translations
from htla.numerics import Indices

Glossary = Mapping[str, str]  # A source word or phrase, and the cell with its translations.

CONTEXT_WEIGHT = 0.8  # Of a word's row in the matrix, where a document's has 1.
HALF_WEIGHT_DOCUMENTS = 2  # A word that is in this many documents gets half of that.
MAX_CONTEXTS = 300  # More would outweigh the documents, so only the commonest words get a row.
MIN_EXPECTED = 3  # Documents. A right translation is then in none only one time in twenty.
MAX_RELATED, MIN_FAMILIARITY = 2_000, 0.5  # Of the entries that no document has as written.


@dataclass(frozen=True)
class WordPairs:
    """Each glossary word that the documents use, paired with each of its translations."""

    source: TextFeatures
    target: TextFeatures
    words: Sequence[str]
    translations: Sequence[str]
    owners: Indices  # For each translation, its word's position.

    @classmethod
    def of(
        cls, source: TextFeatures, target: TextFeatures, glossary: Glossary, taught: bool
    ) -> "WordPairs":
        """The pairs. A translation counts as it was given, and as the target documents spell it.

        The source classifier knows only the source documents' words. If it is `taught`, the teacher
        knows the others, and it is enough that the target documents use a translation.
        """
        words, translations, owners = _used(source, sorted(glossary)), list[str](), list[int]()
        if taught:
            words = sorted({*words, *_translated_in(target, glossary)})
        cells = [split_translations(glossary[word]) for word in words]
        respelled = iter(target.speller.respell(list(chain.from_iterable(cells))))
        for position, given in enumerate(cells):
            spellings = dict.fromkeys([*given, *islice(respelled, len(given))])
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

    def unattested(self) -> list[str]:
        """The words whose translation no target document has, though several should."""
        in_source, in_target = self._occurrences
        expected = in_source.sum(axis=1) * in_target.shape[1] / in_source.shape[1]
        return list(compress(self.words, (expected >= MIN_EXPECTED) & (in_target.sum(axis=1) == 0)))

    def first_translations(self) -> list[tuple[str, str]]:
        """Each word with the first of its translations, as that was given."""
        owners, firsts = np.unique(self.owners, return_index=True)
        return [(self.words[i], self.translations[j]) for i, j in zip(owners, firsts, strict=True)]

    @cached_property
    def source_rows(self) -> NgramMatrix:
        """The words' n-gram rows."""
        return self.source.ngram_matrix(self._sources, alone=True)[0]


def _translated_in(target: TextFeatures, glossary: Glossary) -> list[str]:
    """The entries with a translation that the target documents use."""
    cells = {word: split_translations(cell) for word, cell in glossary.items()}
    used = set(_used(target, sorted(set(chain.from_iterable(cells.values())))))
    return [word for word, translations in cells.items() if used.intersection(translations)]


def _used(language: TextFeatures, entries: Sequence[str]) -> list[str]:
    """The entries that a document has, and those most like its words, as base forms are."""
    texts = list(map(language.as_document, entries))
    familiarity = np.array(list(map(language.familiarity, texts)))
    is_used = familiarity == 1
    is_used[is_used] = language.documents_with(list(compress(texts, is_used))).sum(axis=1) > 0
    related = np.flatnonzero(~is_used & (familiarity >= MIN_FAMILIARITY))
    is_used[related[np.argsort(-familiarity[related], kind="stable")[:MAX_RELATED]]] = True
    return list(compress(entries, is_used))
