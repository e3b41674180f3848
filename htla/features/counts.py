"""Counts of terms, and their TF-IDF weights."""

import threading
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs_fast import inplace_csr_row_normalize_l2

from htla.errors import InputError
from htla.features.text import is_bag, parse_bag
from htla.numerics import Floats, Indices

MIN_DOCUMENT_FREQUENCY = 2
MAX_TERMS = 8_000
MAX_KEPT_BYTES, ROW_BYTES = 50_000_000, 400  # Of the cache of later texts, and of an empty row.

Analyzer = Callable[[str], Mapping[str, float]]


def idf(document_frequency: Any, n_documents: int) -> Floats:
    """Smoothed inverse document frequency, from the number of documents that have each term."""
    return np.asarray(1 + np.log((1 + n_documents) / (1 + document_frequency)))


def sublinear(counts: Floats) -> Floats:
    """`1 + log(count)`, with the sign of a negative one."""
    result, others = counts.copy(), np.flatnonzero(counts != 1)  # Most are 1, which stays.
    result[others] = np.sign(counts[others]) * (1 + np.log(abs(counts[others])))
    return result


@dataclass(frozen=True, eq=False)
class TermCounts:
    """One language's documents as counts of every term seen so far."""

    analyzer: Analyzer
    terms: Mapping[str, int]
    counts: sparse.csr_array
    later_terms: Sequence[str] = ()  # Of the last columns, which came with further documents.

    @classmethod
    def from_texts(cls, texts: Sequence[str], analyzer: Analyzer) -> "TermCounts":
        """Count the texts' terms. Bags of words are parsed as such, whatever the analyzer."""
        return cls.of(texts, parse_bag if all(map(is_bag, texts)) else analyzer)

    @classmethod
    def of(cls, texts: Iterable[str], analyzer: Analyzer) -> "TermCounts":
        terms: defaultdict[str, int] = defaultdict()
        terms.default_factory = terms.__len__  # A new term takes the next column.
        indices, values, row_ends = array("i"), array("d"), array("i", [0])
        for document in map(analyzer, texts):
            indices.extend(map(terms.__getitem__, document))
            values.extend(document.values())
            row_ends.append(len(indices))
        terms.default_factory, shape = None, (len(row_ends) - 1, len(terms))
        return cls(analyzer, terms, _matrix(values, indices, row_ends, shape))

    def extended(self, texts: Sequence[str]) -> "TermCounts":
        """The counts with more documents below, and a column for each term that is new."""
        if not texts:
            return self
        old, (rows, names) = self.counts, _later_rows(self, texts)
        indices = np.concatenate([old.indices, *(row[0] for row in rows)])
        # New terms go in the order of their first use, whatever was counted before.
        is_new = indices >= len(self.terms)
        numbers, first_uses, places = np.unique(indices[is_new], True, True)
        order = np.argsort(first_uses)
        indices[is_new] = len(self.terms) + np.argsort(order)[places]
        later_terms = [names[number] for number in (numbers[order] - len(self.terms)).tolist()]

        ends = old.nnz + np.cumsum([len(row[0]) for row in rows], dtype=old.indptr.dtype)
        values = np.concatenate([old.data, *(row[1] for row in rows)])
        shape = old.shape[0] + len(rows), len(self.terms) + len(later_terms)
        counts = _matrix(values, indices, np.concatenate([old.indptr, ends]), shape)
        return TermCounts(self.analyzer, self.terms, counts, later_terms)

    def document_frequency(self) -> Indices:
        return np.bincount(self.counts.indices, minlength=self.counts.shape[1])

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
        frequency = fitted.document_frequency()
        columns = fitted._selected_columns(frequency)
        if not columns.size:
            raise InputError(
                f"No word appears in two of the {language} documents, "
                "so there is nothing to learn from."
            )
        rows = (self.counts[-n_new:] if n_new else self.counts)[:, columns]
        if not fitted.is_weighted():
            weights = idf(frequency[columns], fitted.counts.shape[0])
            rows.data = sublinear(rows.data) * weights[rows.indices]
        inplace_csr_row_normalize_l2(rows)
        return rows

    def vocabulary(self) -> list[str]:
        """The term of each column of the features."""
        terms = [*self.terms, *self.later_terms]
        return [terms[column] for column in self._selected_columns(self.document_frequency())]

    def _selected_columns(self, frequency: Indices) -> Indices:
        totals = np.bincount(self.counts.indices, abs(self.counts.data), minlength=len(frequency))
        frequent = np.flatnonzero(frequency >= MIN_DOCUMENT_FREQUENCY)
        return frequent[np.argsort(-totals[frequent], kind="stable")[:MAX_TERMS]]


def _matrix(values: Any, indices: Any, row_ends: Any, shape: tuple[int, int]) -> sparse.csr_array:
    counts = sparse.csr_array(tuple(map(np.asarray, (values, indices, row_ends))), shape=shape)
    counts.eliminate_zeros()
    return counts


Row = tuple[Indices, Floats]  # Columns and counts.


class _LaterTexts(dict[str, Row]):
    """A cache of the rows of texts that extend some counts. A new term takes the next number."""

    def __init__(self, first: TermCounts) -> None:
        self._analyzer, self._known, self._new = first.analyzer, first.terms, dict[str, int]()
        self.names: list[str] = []
        self.size = 0

    def __missing__(self, text: str) -> Row:
        document, known, new = self._analyzer(text), self._known, self._new
        unseen = [term for term in document if term not in known and term not in new]
        new.update(zip(unseen, count(len(known) + len(new))))
        self.names += unseen
        columns = [known[term] if term in known else new[term] for term in document]
        row = self[text] = np.array(columns, np.int32), np.array(list(document.values()), float)
        self.size += ROW_BYTES + len(text) + row[0].nbytes + row[1].nbytes
        return row


# Every round has the last one's translations again. They are kept here, where no pickle has them.
_later: WeakKeyDictionary[TermCounts, _LaterTexts] = WeakKeyDictionary()
_lock = threading.Lock()


def _later_rows(first: TermCounts, texts: Sequence[str]) -> tuple[list[Row], list[str]]:
    """The texts' rows, and the terms of the columns beyond those of `first`."""
    with _lock:
        later = _later.pop(first, None) or _LaterTexts(first)
        rows = [later[text] for text in texts]
        if later.size <= MAX_KEPT_BYTES:
            _later[first] = later
    return rows, later.names
