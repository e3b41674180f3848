"""Counts of terms, and their TF-IDF weights."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from htla.errors import InputError
from htla.features.text import is_bag, parse_bag
from htla.numerics import Floats, Indices

MIN_DOCUMENT_FREQUENCY = 2
MAX_TERMS = 8_000

Analyzer = Callable[[str], Mapping[str, float]]


def idf(document_frequency: Any, n_documents: int) -> Floats:
    """Smoothed inverse document frequency, from the number of documents that have each term."""
    return np.asarray(1 + np.log((1 + n_documents) / (1 + document_frequency)))


def sublinear(counts: Floats) -> Floats:
    """`1 + log(count)`, with the sign of a negative one."""
    return np.asarray(np.sign(counts) * (1 + np.log(abs(counts))))


@dataclass(frozen=True)
class TermCounts:
    """One language's documents as counts of every term seen so far."""

    analyzer: Analyzer
    terms: Mapping[str, int]
    counts: sparse.csr_array

    @classmethod
    def from_texts(cls, texts: Sequence[str], analyzer: Analyzer) -> "TermCounts":
        """Count the texts' terms. Bags of words are parsed as such, whatever the analyzer."""
        return cls.empty(parse_bag if all(map(is_bag, texts)) else analyzer).extended(texts)

    @classmethod
    def empty(cls, analyzer: Analyzer) -> "TermCounts":
        return cls(analyzer, {}, sparse.csr_array((0, 0)))

    def extended(self, texts: Sequence[str]) -> "TermCounts":
        """These counts with more documents below, and a column for each term that is new."""
        if not texts:
            return self
        terms: defaultdict[str, int] = defaultdict(None, self.terms)
        terms.default_factory = terms.__len__  # A new term takes the next column.
        indices, values, row_ends = array("i"), array("d"), array("i")
        for document in map(self.analyzer, texts):
            indices.extend(map(terms.__getitem__, document))
            values.extend(document.values())
            row_ends.append(len(indices))
        terms.default_factory, old = None, self.counts
        counts = sparse.csr_array(
            (
                np.concatenate([old.data, values]),
                np.concatenate([old.indices, indices]),
                np.concatenate([old.indptr, old.nnz + np.asarray(row_ends)]),
            ),
            shape=(old.shape[0] + len(row_ends), len(terms)),
        )
        counts.eliminate_zeros()
        return TermCounts(self.analyzer, terms, counts)

    def document_frequency(self) -> Indices:
        return np.bincount(self.counts.indices, minlength=len(self.terms))

    def recurrence(self) -> float:
        """The share of the documents' distinct terms that another document has too."""
        frequency = self.document_frequency()
        return float(frequency[frequency >= MIN_DOCUMENT_FREQUENCY].sum() / max(self.counts.nnz, 1))

    def is_weighted(self) -> bool:
        """Whether the documents are bags whose numbers are weights already, and not counts."""
        values = self.counts.data
        return self.analyzer is parse_bag and bool(np.any(values != np.rint(abs(values))))

    def is_numbered(self) -> bool:
        """Whether the documents are bags of numbered terms, which have no spelling to share."""
        return self.analyzer is parse_bag and all(map(str.isdecimal, self.terms))

    def features(self, language: str, n_new: int = 0) -> sparse.csr_array:
        """Sublinear TF-IDF over the most frequent terms, each row of unit length.

        With `n_new`, only that many last rows, which then affect neither vocabulary nor IDF.
        """
        fitted = replace(self, counts=self.counts[:-n_new]) if n_new else self
        columns = fitted._selected_columns()
        if not columns.size:
            raise InputError(
                f"No word appears in two of the {language} documents, "
                "so there is nothing to learn from."
            )
        rows = (self.counts[-n_new:] if n_new else self.counts)[:, columns]
        if not fitted.is_weighted():
            weights = idf(fitted.document_frequency()[columns], fitted.counts.shape[0])
            rows.data = sublinear(rows.data) * weights[rows.indices]
        return sparse.csr_array(normalize(rows, copy=False))

    def vocabulary(self) -> list[str]:
        """The term of each column of the features."""
        terms = list(self.terms)
        return [terms[column] for column in self._selected_columns()]

    def _selected_columns(self) -> Indices:
        totals = np.bincount(self.counts.indices, abs(self.counts.data), minlength=len(self.terms))
        frequent = np.flatnonzero(self.document_frequency() >= MIN_DOCUMENT_FREQUENCY)
        return frequent[np.argsort(-totals[frequent], kind="stable")[:MAX_TERMS]]
