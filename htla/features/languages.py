"""One language's documents, as text or as the user's own features, behind one interface."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from htla.features.counts import TermCounts
from htla.features.ngrams import NgramMatrix, NgramVectorizer
from htla.features.text import parse_bag, word_counts
from htla.numerics import Indices

MIN_RECURRENCE = 0.85


@dataclass(frozen=True)
class TextFeatures:
    name: str
    words: TermCounts
    by_ngrams: bool  # Whether the matrix has the words' n-grams in their place.
    other: "TextFeatures | None" = None  # The language whose strings it may share.

    def features(self, added: Sequence[str] = (), new: Sequence[str] = ()) -> sparse.csr_array:
        """Its documents' rows and then those `added`; or only the rows of `new` documents."""
        return self.terms([*added, *new]).features(self.name, len(new))

    def vocabulary(self, added: Sequence[str] = ()) -> list[str]:
        return self.terms(added).vocabulary()

    def ngram_matrix(self, added: Sequence[str] = ()) -> tuple[NgramMatrix, Indices]:
        """With each column's place in the other language, or −1."""
        vectorizer = self._vectorizer.extended(added)
        return vectorizer.rows(), vectorizer.links

    def terms(self, added: Sequence[str] = ()) -> TermCounts:
        if not self.by_ngrams or self.words.analyzer is parse_bag:
            return self.words.extended(added)
        words, grams = self._vectorizer.counts(added)
        return replace(grams, counts=words.counts @ grams.counts)

    @cached_property
    def _vectorizer(self) -> NgramVectorizer:
        return NgramVectorizer.of(self.words, self.other._vectorizer if self.other else None)


@dataclass(frozen=True)
class VectorFeatures:
    """A document is one sparse row here. Its columns mean nothing in the other language."""

    rows: sparse.csr_array

    def features(self, added: Sequence[Any] = (), new: Sequence[Any] = ()) -> sparse.csr_array:
        rows = sparse.vstack(new or [self.rows, *added], format="csr")
        return sparse.csr_array(normalize(rows))

    def vocabulary(self, added: Sequence[Any] = ()) -> list[str]:
        return [str(column) for column in range(self.rows.shape[1])]

    def ngram_matrix(self, added: Sequence[Any] = ()) -> tuple[NgramMatrix, Indices]:
        width = self.rows.shape[1]
        rows = NgramMatrix(self.features(added), sparse.eye_array(width, format="csr"))
        return rows, np.full(width, -1)


Features = TextFeatures | VectorFeatures


def featurize_texts(texts: Sequence[str], by_ngrams: bool | None = None) -> TextFeatures:
    """By words; or by parts of words, where texts are so short that whole ones seldom recur."""
    counted = TermCounts.of(texts, word_counts)
    short = counted.recurrence() < MIN_RECURRENCE
    return TextFeatures("source", counted, short if by_ngrams is None else by_ngrams)


def featurize_languages(
    sources: Sequence[str], targets: Sequence[str]
) -> tuple[TextFeatures, TextFeatures]:
    source = featurize_texts(sources)
    return source, TextFeatures(
        "target", TermCounts.of(targets, word_counts), source.by_ngrams, source
    )
