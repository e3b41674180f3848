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

MIN_DOCUMENTS = 2
MAX_TERMS = 8_000

Analyzer = Callable[[str], Mapping[str, float]]


def idf(document_frequency: Any, documents: int) -> Floats:
    """`document_frequency` is the number of documents that have each term."""
    return np.asarray(1 + np.log((1 + documents) / (1 + document_frequency)))


@dataclass(frozen=True)
class TermCounts:
    """One language's documents as counts of every term seen so far."""

    analyzer: Analyzer
    terms: Mapping[str, int]
    counts: sparse.csr_array

    @classmethod
    def of(cls, texts: Sequence[str], analyzer: Analyzer) -> "TermCounts":
        """Documents that are already bags of words are read as such, whatever the analyzer."""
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
        columns, values, ends = array("i"), array("d"), array("i")
        for document in map(self.analyzer, texts):
            columns.extend(map(terms.__getitem__, document))
            values.extend(document.values())
            ends.append(len(columns))
        terms.default_factory, old = None, self.counts
        counts = sparse.csr_array(
            (
                np.concatenate([old.data, values]),
                np.concatenate([old.indices, columns]),
                np.concatenate([old.indptr, old.nnz + np.asarray(ends)]),
            ),
            shape=(old.shape[0] + len(ends), len(terms)),
        )
        counts.eliminate_zeros()
        return TermCounts(self.analyzer, terms, counts)

    def document_frequency(self) -> Indices:
        return np.bincount(self.counts.indices, minlength=len(self.terms))

    def recurrence(self) -> float:
        """The share of the documents' distinct terms that another document has too."""
        document_frequency = self.document_frequency()
        return float(
            document_frequency[document_frequency >= MIN_DOCUMENTS].sum() / max(self.counts.nnz, 1)
        )

    def is_weighted(self) -> bool:
        return self.analyzer is parse_bag and bool(
            np.any(self.counts.data != np.rint(self.counts.data))
        )

    def features(self, language: str, new: int = 0) -> sparse.csr_array:
        """Sublinear TF-IDF over the most frequent terms, each row of unit length.

        Of all the documents; or of the last `new`, which then have no say in terms or weights.
        """
        known = replace(self, counts=self.counts[:-new]) if new else self
        kept = known._kept()
        if not kept.size:
            raise InputError(
                f"No word appears in two of the {language} documents, "
                "so there is nothing to learn from."
            )
        rows = (self.counts[-new:] if new else self.counts)[:, kept]
        if not known.is_weighted():
            weights = idf(known.document_frequency()[kept], known.counts.shape[0])
            rows.data = (1 + np.log(rows.data)) * weights[rows.indices]
        return sparse.csr_array(normalize(rows, copy=False))

    def vocabulary(self) -> list[str]:
        """The term of each column of the features."""
        terms = list(self.terms)
        return [terms[column] for column in self._kept()]

    def _kept(self) -> Indices:
        totals = np.bincount(self.counts.indices, self.counts.data, minlength=len(self.terms))
        shared = np.flatnonzero(self.document_frequency() >= MIN_DOCUMENTS)
        return shared[np.argsort(-totals[shared], kind="stable")[:MAX_TERMS]]
