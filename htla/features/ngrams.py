"""Documents as TF-IDF over every character n-gram of every word, however rare.

The rows stay a product, documents × words times words × n-grams, which is a tenth of their size.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla.features.counts import TermCounts, idf, sublinear
from htla.features.text import char_ngrams
from htla.numerics import Floats, Indices

CHUNK_ROWS = 2_000


class NgramMatrix(NamedTuple):
    """The matrix `words @ ngrams`, kept as its factors. Each row has unit length."""

    words: sparse.csr_array
    ngrams: sparse.csr_array

    def matmat(self, weights: Floats) -> Floats:
        return np.asarray(self.words @ (self.ngrams @ weights))

    def rmatmat(self, values: Floats) -> Floats:
        """The product of the matrix's transpose with `values`."""
        return np.asarray(self.ngrams.T @ (self.words.T @ values))

    def take_rows(self, rows: Indices | slice) -> "NgramMatrix":
        words = self.words[rows]
        used = np.unique(words.indices)
        return NgramMatrix(words[:, used], self.ngrams[used])


@dataclass(frozen=True)
class NgramVectorizer:
    """TF-IDF over n-grams. The first documents fix the IDF, so a later one changes no other row."""

    words: TermCounts
    ngrams: TermCounts  # A row for each of the terms of `words`.
    idf_weights: Floats  # One for each n-gram. A last entry serves those that came later.
    norms: Floats  # Each document's Euclidean norm.
    source_terms: Mapping[str, int]  # The source language's n-grams, if this is the target.
    source_columns: Indices  # Each n-gram's column among those, or −1.
    weighted: bool  # Whether the counts are weights already.

    @classmethod
    def fit(cls, words: TermCounts, source: "NgramVectorizer | None" = None) -> "NgramVectorizer":
        numbered = words.is_numbered()
        analyzer = _whole_term if numbered else char_ngrams
        ngrams = TermCounts.empty(analyzer).extended(list(words.terms))
        weighted, document_frequency = words.is_weighted(), np.zeros(len(ngrams.terms) + 1)
        for rows in _row_chunks(words.counts, ngrams.counts):
            document_frequency += np.bincount(rows.indices, minlength=len(document_frequency))
        idf_weights = np.ones(1) if weighted else idf(document_frequency, words.counts.shape[0])
        source_terms = source.ngrams.terms if source and not numbered else {}
        norms, columns = np.empty(0), np.empty(0, np.intp)
        empty = cls(words, ngrams, idf_weights, norms, source_terms, columns, weighted)
        return empty._updated(words, ngrams)

    def counts(self, added: Sequence[str]) -> tuple[TermCounts, TermCounts]:
        """The counts of words and of their n-grams, with these documents added."""
        words = self.words.extended(added)
        return words, self.ngrams.extended(list(islice(words.terms, len(self.words.terms), None)))

    def extended(self, added: Sequence[str]) -> "NgramVectorizer":
        return self._updated(*self.counts(added)) if added else self

    def matrix(self) -> NgramMatrix:
        words, ngrams = self._factors(self.words.counts, self.ngrams.counts)
        words.data /= np.repeat(self.norms, np.diff(words.indptr))
        return NgramMatrix(words, ngrams)

    def _updated(self, words: TermCounts, ngrams: TermCounts) -> "NgramVectorizer":
        """A copy with these counts, and with norms and source columns for what is new in them."""
        chunks = _row_chunks(*self._factors(words.counts[len(self.norms) :], ngrams.counts))
        new_norms = [np.sqrt(_with_values(c, np.square(c.data)).sum(axis=1)) for c in chunks]
        new_ngrams = islice(ngrams.terms, len(self.source_columns), None)
        new_columns = np.array([self.source_terms.get(g, -1) for g in new_ngrams], dtype=np.intp)
        norms = np.concatenate([self.norms, *new_norms])
        columns = np.concatenate([self.source_columns, new_columns])
        return replace(self, words=words, ngrams=ngrams, norms=norms, source_columns=columns)

    def _factors(self, words: sparse.csr_array, ngrams: sparse.csr_array) -> NgramMatrix:
        counts = words.data.copy() if self.weighted else sublinear(words.data)
        weights = ngrams.data * self.idf_weights.take(ngrams.indices, mode="clip")
        return NgramMatrix(_with_values(words, counts), _with_values(ngrams, weights))


def _whole_term(term: str) -> dict[str, float]:
    return {term: 1}


def _with_values(rows: sparse.csr_array, values: Floats) -> sparse.csr_array:
    return sparse.csr_array((values, rows.indices, rows.indptr), shape=rows.shape)


def _row_chunks(words: sparse.csr_array, ngrams: sparse.csr_array) -> Iterator[sparse.csr_array]:
    """The product `words @ ngrams`, a chunk of rows at a time."""
    for start in range(0, words.shape[0], CHUNK_ROWS):
        yield words[start : start + CHUNK_ROWS] @ ngrams
