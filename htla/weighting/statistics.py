"""The statistics u of a word in a class. A classifier is a weight function g of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla.numerics import Floats, Indices

BLOCK_SIZE = 50_000  # Weights that are computed at a time.


class WordStatistics(NamedTuple):
    """The statistics u, as arrays that broadcast to an entry for each class and word.

    The first five are Do and Ng's. The others sum those over the classes, which five cannot do.
    """

    occurrences: Floats  # Of the word, in the class's documents.
    class_frequency: Floats  # The class's documents that have the word.
    class_length: Floats  # The words in the class's documents.
    class_documents: Floats
    total_documents: float
    document_frequency: Floats  # The documents of any class that have the word.
    mean_length: float  # Of a document of any class.


WeightFunction = Callable[[WordStatistics], Floats]


class ClassStatistics(NamedTuple):
    """A training set's statistics. The first two are sparse, with a row for each class."""

    occurrences: sparse.csc_array
    class_frequency: sparse.csc_array
    class_length: Floats
    class_documents: Floats

    @classmethod
    def of(cls, counts: sparse.csr_array, classes: Indices) -> "ClassStatistics":
        """Count the statistics of these documents, whose `classes` are numbered from 0."""
        membership = sparse.csr_array((np.ones(len(classes)), (classes, np.arange(len(classes)))))
        occurrences = (membership @ counts).tocsc()
        class_frequency = (membership @ counts.sign()).tocsc()
        return cls(occurrences, class_frequency, occurrences.sum(axis=1), membership.sum(axis=1))

    def for_columns(self, columns: Indices | slice) -> WordStatistics:
        occurrences, class_frequency = (matrix[:, columns].toarray() for matrix in self[:2])
        total = self.class_documents.sum()
        sizes = self.class_length[:, None], self.class_documents[:, None], total
        mean_length = self.class_length.sum() / total
        document_frequency = class_frequency.sum(axis=0, keepdims=True)
        return WordStatistics(occurrences, class_frequency, *sizes, document_frequency, mean_length)

    def weights(self, g: WeightFunction) -> Floats:
        """θ, with a row for each class. A document's scores are `θ x`."""
        n_classes, n_words = self.occurrences.shape
        step = max(BLOCK_SIZE // n_classes, 1)
        blocks = [g(self.for_columns(slice(i, i + step))) for i in range(0, n_words, step)]
        return np.hstack([np.empty((n_classes, 0)), *blocks])


def naive_bayes(smoothing: float, n_words: int) -> WeightFunction:
    """Naive Bayes as a weight function. The class priors must be added to its scores."""
    return lambda u: np.log((u.occurrences + smoothing) / (u.class_length + n_words * smoothing))


def rocchio(u: WordStatistics) -> Floats:
    """Rocchio's TF-IDF centroids as a weight function."""
    idf = np.log(u.total_documents / u.document_frequency)
    return np.asarray(u.occurrences / u.class_documents * idf**2)
