"""Documents as TF-IDF over every character n-gram of every word, however rare.

The rows stay a product, documents × words times words × n-grams, which is a tenth of their size.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import row_norms

from htla.features.counts import TermCounts, idf, sublinear
from htla.features.text import char_ngrams
from htla.numerics import Floats, Indices, with_values

CHUNK_ROWS = 2_000
CHUNK_COLUMNS = 32  # Of a dense array with a row for each n-gram.


@dataclass(frozen=True)
class NgramMatrix:
    """The matrix `words @ ngrams`, kept as its factors. Each row has unit length."""

    words: sparse.csr_array
    ngrams: sparse.csr_array

    def matmat(self, weights: Floats) -> Floats:
        return np.asarray(self.words @ (self.ngrams @ weights))

    def rmatmat(self, values: Floats) -> Floats:
        """The product of the matrix's transpose with `values`."""
        return np.asarray(self.ngrams.T @ (self.words.T @ values))

    def kernel_matmat(self, other: "NgramMatrix", dual: Floats) -> Floats:
        """`self @ other.T @ dual`. Either may have further n-grams in its last columns."""
        width = min(self.ngrams.shape[1], other.ngrams.shape[1])
        left, right = (NgramMatrix(each.words, each.ngrams[:, :width]) for each in (self, other))
        return _by_columns(lambda part: left.matmat(right.rmatmat(part)), dual)

    def gram_matmat(self, dual: Floats) -> Floats:
        """`self @ self.T @ dual`."""
        words, shared, transposed, diagonal = self._gram_factors

        def product(part: Floats) -> Floats:
            by_word = words @ part
            return np.asarray(self.words @ (shared @ (transposed @ by_word) + diagonal * by_word))

        return _by_columns(product, dual)

    @cached_property
    def _gram_factors(self) -> tuple[sparse.csc_array, sparse.csc_array, sparse.csr_array, Floats]:
        """Most n-grams are in one word alone, and add only to the diagonal of the words' kernel."""
        ngrams = self.ngrams
        n_words = np.bincount(ngrams.indices, minlength=ngrams.shape[1])
        squares = with_values(ngrams, np.square(ngrams.data))
        shared = ngrams[:, np.flatnonzero(n_words > 1)].tocsc()
        return self.words.T, shared, shared.T, squares @ (n_words == 1)[:, None]

    def linked(self, links: Indices) -> "NgramMatrix":
        """The rows in another language's columns, which `links` gives, or −1 for none."""
        shared = np.flatnonzero(links >= 0)
        ngrams, width = self.ngrams[:, shared], links.max(initial=0) + 1
        parts = ngrams.data, links[shared][ngrams.indices], ngrams.indptr
        return NgramMatrix(self.words, sparse.csr_array(parts, (ngrams.shape[0], width)))

    def take_rows(self, rows: Indices | slice) -> "NgramMatrix":
        words = self.words[rows]
        is_used = np.bincount(words.indices, minlength=words.shape[1]) > 0
        places = np.cumsum(is_used, dtype=words.indices.dtype) - 1
        used = np.flatnonzero(is_used)
        parts = words.data, places[words.indices], words.indptr
        return NgramMatrix(sparse.csr_array(parts, (words.shape[0], len(used))), self.ngrams[used])


@dataclass(frozen=True)
class NgramVectorizer:
    """TF-IDF over n-grams. The first documents fix the IDF, so a later one changes no other row."""

    words: TermCounts
    ngrams: TermCounts  # A row for each of the terms of `words`.
    idf_weights: Floats  # One for each n-gram. A last entry serves those that came later.
    source_terms: Mapping[str, int]  # The source language's n-grams, if this is the target.
    weighted: bool  # Whether the counts are weights already.

    @classmethod
    def fit(cls, words: TermCounts, source: "NgramVectorizer | None" = None) -> "NgramVectorizer":
        numbered = words.is_numbered()
        ngrams = TermCounts.of(words.terms, _whole_term if numbered else char_ngrams)
        weighted, document_frequency = words.is_weighted(), np.zeros(len(ngrams.terms) + 1)
        for rows in _row_chunks(words.counts, ngrams.counts):
            document_frequency += np.bincount(rows.indices, minlength=len(document_frequency))
        idf_weights = np.ones(1) if weighted else idf(document_frequency, words.counts.shape[0])
        source_terms = source.ngrams.terms if source and not numbered else {}
        return cls(words, ngrams, idf_weights, source_terms, weighted)

    def counts(self, added: Sequence[str]) -> tuple[TermCounts, TermCounts]:
        """The counts of words and of their n-grams, with these documents added."""
        words = self.words.extended(added)
        return words, self.ngrams.extended(words.later_terms)

    def matrix(self, added: Sequence[str], alone: bool) -> tuple[NgramMatrix, Indices]:
        """The result of `TextFeatures.ngram_matrix`."""
        (words, ngrams), count = self.counts(added), self.words.counts.shape[0]
        rows, factor = self._weighted_words(words.counts[count:]), self._weighted_ngrams(ngrams)
        norms = _norms(rows, factor)
        if not alone:
            rows, norms = self._weighted_words(words.counts), np.append(self._norms, norms)
        rows.data /= np.repeat(norms, np.diff(rows.indptr))
        return NgramMatrix(rows, factor), np.append(self._links, self._link(ngrams.later_terms))

    @cached_property
    def _norms(self) -> Floats:
        return _norms(self._weighted_words(self.words.counts), self._weighted_ngrams(self.ngrams))

    @cached_property
    def _links(self) -> Indices:
        return self._link(self.ngrams.terms)

    def _link(self, ngrams: Iterable[str]) -> Indices:
        return np.fromiter(map(self.source_terms.get, ngrams, repeat(-1)), np.intp)

    def _weighted_words(self, counts: sparse.csr_array) -> sparse.csr_array:
        return with_values(counts, counts.data.copy() if self.weighted else sublinear(counts.data))

    def _weighted_ngrams(self, ngrams: TermCounts) -> sparse.csr_array:
        counts = ngrams.counts
        return with_values(counts, counts.data * self.idf_weights.take(counts.indices, mode="clip"))


def _by_columns(product: Callable[[Floats], Floats], values: Floats) -> Floats:
    starts = range(0, values.shape[1], CHUNK_COLUMNS)
    return np.hstack([product(values[:, start : start + CHUNK_COLUMNS]) for start in starts])


def _norms(words: sparse.csr_array, ngrams: sparse.csr_array) -> Floats:
    """The length of each row of `words @ ngrams`."""
    return np.concatenate([np.empty(0), *map(row_norms, _row_chunks(words, ngrams))])


def _whole_term(term: str) -> dict[str, float]:
    return {term: 1}


def _row_chunks(words: sparse.csr_array, ngrams: sparse.csr_array) -> Iterator[sparse.csr_array]:
    """The product `words @ ngrams`, a chunk of rows at a time."""
    for start in range(0, words.shape[0], CHUNK_ROWS):
        yield words[start : start + CHUNK_ROWS] @ ngrams
