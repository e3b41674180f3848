"""One language's documents, as text or as the user's own features, behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from htla.features.counts import TermCounts
from htla.features.ngrams import CHUNK_ROWS, NgramMatrix, NgramVectorizer
from htla.features.speller import Speller
from htla.features.text import parse_bag, word_counts
from htla.features.words import example_sentence
from htla.numerics import Indices

MIN_RECURRENCE = 0.85  # Below it, character n-grams replace words.
EXAMPLE_DOCUMENTS = 9
STEM_LETTERS = 4


@dataclass(frozen=True)
class TextFeatures:
    """The features of one language's texts. `added` texts, such as translations, join the fit."""

    name: str
    words: TermCounts
    by_ngrams: bool  # Whether the matrix has the words' n-grams in their place.
    source: "TextFeatures | None" = None  # For a target language, which may share its n-grams.

    def features(self, added: Sequence[str] = (), new: Sequence[str] = ()) -> sparse.csr_array:
        """TF-IDF rows of the documents and then of those `added`; or of the `new` ones alone."""
        return self.term_counts([*added, *new]).features(self.name, len(new))

    def vocabulary(self, added: Sequence[str] = ()) -> list[str]:
        return self.term_counts(added).vocabulary()

    def ngram_matrix(
        self, added: Sequence[str] = (), *, alone: bool = False
    ) -> tuple[NgramMatrix, Indices]:
        """The n-gram rows of the documents and those `added`, or of these `alone`; and each
        n-gram's column in the source language, or −1.
        """
        return self._vectorizer.matrix(added, alone)

    def term_counts(self, added: Sequence[str] = ()) -> TermCounts:
        if not self.by_ngrams or self.words.analyzer is parse_bag:
            return self.words.extended(added)
        words, ngrams = self._vectorizer.counts(added)
        return replace(ngrams, counts=words.counts @ ngrams.counts)

    def occurrences(self, added: Sequence[str] = ()) -> sparse.csr_array:
        """The counts for a term weighting, which takes logarithms and so drops a weight's sign."""
        return abs(self.term_counts(added).counts)

    def as_document(self, words: str) -> str:
        """A word or a phrase in the form of this language's documents, which may be bags."""
        is_bag = self.words.analyzer is parse_bag
        return " ".join(f"{word}:1" for word in words.split()) if is_bag else words

    def documents_with(self, texts: Sequence[str]) -> sparse.csr_array:
        """For each text, a row with a 1 for each document that has all of its words."""
        n_documents, n_terms = self.words.counts.shape
        words = self.words.extended(texts).counts[n_documents:].sign()
        chunks = [sparse.csr_array((0, n_documents))]
        for start in range(0, len(texts), CHUNK_ROWS):  # Most documents have some word of a phrase.
            chunk = words[start : start + CHUNK_ROWS]
            shared = sparse.csr_array(chunk[:, :n_terms] @ self._documents_by_term)
            needed = np.repeat(np.diff(chunk.indptr), np.diff(shared.indptr))
            shared.data = (shared.data == needed).astype(float)
            shared.eliminate_zeros()
            chunks.append(shared.copy())  # Without the room that the zeros took.
        return sparse.vstack(chunks, format="csr")

    def familiarity(self, text: str) -> float:
        """The share of a text's runs of letters that are in some word of the documents.

        It is 1 for their own words, and for any part of one, as "walk" is of "walked".
        """
        known, ngrams, found = self.words.terms, self._vectorizer.ngrams.terms, list[bool]()
        for term in self.words.analyzer(text):
            starts = range(max(len(term) - STEM_LETTERS, 0) + 1)
            found += [term in known or term[i : i + STEM_LETTERS] in ngrams for i in starts]
        return sum(found) / max(len(found), 1)

    def example(self, word: str, texts: Sequence[str]) -> str:
        """A sentence with this word, from the `texts` that the features were made of."""
        rows = np.sort(self.documents_with([self.as_document(word)]).indices)
        return example_sentence(word, [texts[row] for row in rows[:EXAMPLE_DOCUMENTS]])

    @cached_property
    def speller(self) -> Speller:
        terms = [] if self.words.is_numbered() else list(self.words.terms)
        frequency = self.words.document_frequency()
        return Speller(sorted(terms, key=lambda term: -frequency[self.words.terms[term]]))

    @cached_property
    def _documents_by_term(self) -> sparse.csr_array:
        # A copy, since SciPy sorts a matrix in place, and others share these counts' indices.
        return sparse.csr_array(abs(self.words.counts.copy()).sign().T)

    @cached_property
    def _vectorizer(self) -> NgramVectorizer:
        return NgramVectorizer.fit(self.words, self.source._vectorizer if self.source else None)


@dataclass(frozen=True)
class VectorFeatures:
    """The user's own features: a sparse row a document, sharing no column across languages."""

    rows: sparse.csr_array

    def features(self, added: Sequence[Any] = (), new: Sequence[Any] = ()) -> sparse.csr_array:
        rows = sparse.vstack(new or [self.rows, *added], format="csr")
        return sparse.csr_array(normalize(rows))

    def vocabulary(self, added: Sequence[Any] = ()) -> list[str]:
        return [str(column) for column in range(self.rows.shape[1])]

    def ngram_matrix(
        self, added: Sequence[Any] = (), *, alone: bool = False
    ) -> tuple[NgramMatrix, Indices]:
        width = self.rows.shape[1]
        rows = self.features(added, added if alone else ())
        return NgramMatrix(rows, sparse.eye_array(width, format="csr")), np.full(width, -1)


Features = TextFeatures | VectorFeatures


def featurize_texts(texts: Sequence[str], by_ngrams: bool | None = None) -> TextFeatures:
    """Features by words, or by character n-grams where texts are so short that few words recur."""
    words = TermCounts.from_texts(texts, word_counts)
    short = words.recurrence() < MIN_RECURRENCE
    return TextFeatures("source", words, short if by_ngrams is None else by_ngrams)


def featurize_languages(
    sources: Sequence[str], targets: Sequence[str]
) -> tuple[TextFeatures, TextFeatures]:
    source = featurize_texts(sources)
    target_words = TermCounts.from_texts(targets, word_counts)
    return source, TextFeatures("target", target_words, source.by_ngrams, source)
