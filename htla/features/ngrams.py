"""Documents as TF-IDF over every character n-gram of every word, however rare.

The rows stay a product, documents × words times words × n-grams, which is a tenth of their size.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla.features.counts import TermCounts, idf
from htla.features.text import char_ngrams, parse_bag
from htla.numerics import Floats, Indices

CHUNK = 2_000  # Rows that are multiplied out at a time.


class NgramMatrix(NamedTuple):
    """The rows of `words @ grams`, each of unit length."""

    words: sparse.csr_array
    grams: sparse.csr_array

    def matmat(self, weights: Floats) -> Floats:
        return np.asarray(self.words @ (self.grams @ weights))

    def rmatmat(self, shares: Floats) -> Floats:
        """The transpose of `matmat`."""
        return np.asarray(self.grams.T @ (self.words.T @ shares))

    def take_rows(self, rows: Indices | slice) -> "NgramMatrix":
        words = self.words[rows]
        used = np.unique(words.indices)
        return NgramMatrix(words[:, used], self.grams[used])


@dataclass(frozen=True)
class NgramVectorizer:
    """The first documents fix the weights, so a later one changes no other's row."""

    words: TermCounts
    grams: TermCounts  # A row for each of the terms of `words`.
    weights: Floats  # The n-grams' IDF. A last entry serves those that came later.
    lengths: Floats
    others: Mapping[str, int]  # The other language's n-grams.
    links: Indices  # Each n-gram's column among those, or −1.
    weighted: bool

    @classmethod
    def of(cls, words: TermCounts, other: "NgramVectorizer | None" = None) -> "NgramVectorizer":
        # A bag whose terms are only numbered has no spelling, and nothing to share.
        numbered = words.analyzer is parse_bag and all(map(str.isdecimal, words.terms))
        grams = TermCounts.empty(_whole if numbered else char_ngrams).extended(list(words.terms))
        weighted, document_frequency = words.is_weighted(), np.zeros(len(grams.terms) + 1)
        for rows in _products(words.counts, grams.counts):
            document_frequency += np.bincount(rows.indices, minlength=len(document_frequency))
        weights = np.ones(1) if weighted else idf(document_frequency, words.counts.shape[0])
        others = other.grams.terms if other and not numbered else {}
        unmeasured = cls(words, grams, weights, np.empty(0), others, np.empty(0, np.intp), weighted)
        return unmeasured._grown(words, grams)

    def counts(self, added: Sequence[str]) -> tuple[TermCounts, TermCounts]:
        """`words` and `grams`, with these documents too."""
        words = self.words.extended(added)
        return words, self.grams.extended(list(islice(words.terms, len(self.words.terms), None)))

    def extended(self, added: Sequence[str]) -> "NgramVectorizer":
        return self._grown(*self.counts(added)) if added else self

    def rows(self) -> NgramMatrix:
        words, grams = self._factors(self.words.counts, self.grams.counts)
        words.data /= np.repeat(self.lengths, np.diff(words.indptr))
        return NgramMatrix(words, grams)

    def _grown(self, words: TermCounts, grams: TermCounts) -> "NgramVectorizer":
        products = _products(*self._factors(words.counts[len(self.lengths) :], grams.counts))
        lengths = [np.sqrt(_squared(rows).sum(axis=1)) for rows in products]
        links = [self.others.get(gram, -1) for gram in islice(grams.terms, len(self.links), None)]
        return NgramVectorizer(
            words,
            grams,
            self.weights,
            np.concatenate([self.lengths, *lengths]),
            self.others,
            np.concatenate([self.links, np.array(links, dtype=np.intp)]),
            self.weighted,
        )

    def _factors(self, words: sparse.csr_array, grams: sparse.csr_array) -> NgramMatrix:
        counts = words.data.copy() if self.weighted else 1 + np.log(words.data)
        weights = grams.data * self.weights.take(grams.indices, mode="clip")
        return NgramMatrix(_with_values(words, counts), _with_values(grams, weights))


def _whole(term: str) -> dict[str, float]:
    return {term: 1}


def _with_values(rows: sparse.csr_array, values: Floats) -> sparse.csr_array:
    return sparse.csr_array((values, rows.indices, rows.indptr), shape=rows.shape)


def _squared(rows: sparse.csr_array) -> sparse.csr_array:
    return _with_values(rows, np.square(rows.data))


def _products(words: sparse.csr_array, grams: sparse.csr_array) -> Iterator[sparse.csr_array]:
    for top in range(0, words.shape[0], CHUNK):
        yield words[top : top + CHUNK] @ grams
