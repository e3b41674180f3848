"""The source words that are worth offering, and all that a choice among them needs."""

from collections.abc import Collection, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from htla.active.strategies.words import WordInput
from htla.features.counts import MIN_DOCUMENT_FREQUENCY
from htla.features.languages import TextFeatures
from htla.features.ngrams import NgramMatrix
from htla.features.text import is_word
from htla.features.words import fragments, word_id
from htla.models.featurized import FeaturizedTask
from htla.numerics import Floats, Indices

MAX_WORDS = 3_000
MAX_DOCUMENTS = 1_000  # In the sample, and among the pairs that count as known.

_vocabularies: WeakKeyDictionary[FeaturizedTask, "Vocabulary"] = WeakKeyDictionary()


class Vocabulary:
    """The words of a task's source language that could be bought, the weightiest first."""

    def __init__(self, featurized: FeaturizedTask) -> None:
        task, (source, target) = featurized.task, featurized.texts()
        self._weights = featurized.source_classifier.weights
        self._prices = featurized.prices("word")
        # A copy, since the factors share indices with counts that SciPy may later sort in place.
        documents, _ = source.ngram_matrix()
        self._documents = NgramMatrix(documents.words.copy(), documents.ngrams.copy())
        self._sample = _rows(self._documents, _evenly(np.arange(len(task.sources))))
        self._unshared = self._unshared_with(target)

        rows, frequency = normalize(self._documents.ngrams), source.words.document_frequency()
        scores = rows @ self._weights
        excluded, ids = fragments(_evenly(task.sources)), set(task.ids)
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

    def word_input(
        self,
        words: Sequence[str],
        documents: Indices,
        known: tuple[Collection[str], Indices],
        term_price: float,
        shares_strings: bool,
    ) -> WordInput:
        """The input of a choice among these words, in our order, and these documents."""
        places, known_places = self._places(words), self._places(known[0])
        return WordInput(
            self._sample,
            self._weights * (self._unshared[:, None] if shares_strings else 1),
            self._word_rows[known_places],
            _rows(self._documents, _evenly(known[1])),
            self._word_rows[places],
            np.searchsorted(known_places, places),
            _rows(self._documents, documents),
            self._prices[documents] / term_price,
        )

    def _places(self, words: Collection[str]) -> Indices:
        return np.array(sorted(self.words[word] for word in words if word in self.words), np.intp)

    def _unshared_with(self, target: TextFeatures) -> Floats:
        """The share of each n-gram's use that the target lacks, and that needs translating."""
        rows, links = target.ngram_matrix()
        in_target = np.zeros(self._sample.shape[1])
        sample = _rows(rows, _evenly(np.arange(rows.words.shape[0])))
        in_target[links[links >= 0]] = _frequency(sample)[links >= 0]
        return np.asarray(np.maximum(1 - in_target / np.maximum(_frequency(self._sample), 1e-9), 0))


def vocabulary_of(featurized: FeaturizedTask) -> Vocabulary:
    """The task's vocabulary, which is kept for as long as the task is."""
    if featurized not in _vocabularies:
        _vocabularies[featurized] = Vocabulary(featurized)
    return _vocabularies[featurized]


def _evenly(values: Any) -> Any:
    return values[:: max(-(-len(values) // MAX_DOCUMENTS), 1)]


def _rows(matrix: NgramMatrix, rows: Indices) -> sparse.csr_array:
    return sparse.csr_array(matrix.words[rows] @ matrix.ngrams)


def _frequency(rows: sparse.csr_array) -> Floats:
    return np.asarray(np.bincount(rows.indices, minlength=rows.shape[1]) / rows.shape[0])
