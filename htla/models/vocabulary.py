"""The source words that are worth offering, and the n-grams of those and of the documents."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from htla.datasets.task import Task
from htla.features.counts import MIN_DOCUMENT_FREQUENCY
from htla.features.languages import TextFeatures
from htla.features.ngrams import NgramMatrix
from htla.features.text import is_word
from htla.features.words import fragments, word_id
from htla.numerics import Floats, Indices

MAX_WORDS = 3_000
MAX_DOCUMENTS = 1_000  # In a sample.


class Vocabulary:
    """The words of a task's source language that could be bought, the weightiest first."""

    def __init__(
        self, task: Task, source: TextFeatures, target: TextFeatures, weights: Floats
    ) -> None:
        # A copy, since the factors share indices with counts that SciPy may later sort in place.
        documents, _ = source.ngram_matrix()
        self._documents = NgramMatrix(documents.words.copy(), documents.ngrams.copy())
        self.unshared = self._unshared_with(target)

        rows, frequency = normalize(self._documents.ngrams), source.words.document_frequency()
        scores = rows @ weights
        excluded, ids = fragments(evenly(task.sources)), set(task.ids)
        terms, is_numbered = list(source.words.terms), source.words.is_numbered()
        columns = [
            column
            for column in np.argsort(-frequency * np.square(scores).sum(axis=1), kind="stable")
            if frequency[column] >= MIN_DOCUMENT_FREQUENCY
            and (is_word(term := terms[column]) or is_numbered)
            and not (term in excluded or word_id(term) in ids)
        ][:MAX_WORDS]
        self.words = {terms[column]: position for position, column in enumerate(columns)}
        self._word_rows = rows[np.array(columns, np.intp)]

    def ngrams(self, items: Sequence[Any] | Indices) -> sparse.csr_array:
        """The unit rows of these words, or of these source rows."""
        if len(items) and isinstance(items[0], str):
            return self._word_rows[[self.words[word] for word in items]]
        return _rows(self._documents, np.array(items, np.intp))

    def _unshared_with(self, target: TextFeatures) -> Floats:
        """The share of each n-gram's use that the target lacks, and that needs translating."""
        rows, links = target.ngram_matrix()
        in_source = _frequency(self._documents)
        in_target = np.zeros(len(in_source))
        in_target[links[links >= 0]] = _frequency(rows)[links >= 0]
        return np.asarray(np.maximum(1 - in_target / np.maximum(in_source, 1e-9), 0))


def evenly(values: Any, most: int = MAX_DOCUMENTS) -> Any:
    """An evenly spaced sample."""
    return values[:: max(-(-len(values) // most), 1)]


def _rows(matrix: NgramMatrix, rows: Indices) -> sparse.csr_array:
    return sparse.csr_array(matrix.words[rows] @ matrix.ngrams)


def _frequency(matrix: NgramMatrix) -> Floats:
    """The share of a sample of the documents that has each n-gram."""
    rows = _rows(matrix, evenly(np.arange(matrix.words.shape[0])))
    return np.asarray(np.bincount(rows.indices, minlength=rows.shape[1]) / rows.shape[0])
