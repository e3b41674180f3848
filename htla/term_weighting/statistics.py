"""What a word's weight in a class may depend on. A classifier is any function g of it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from htla.numerics import Floats, Indices

BLOCK = 50_000  # Weights that are computed at a time.


class WordStatistics(NamedTuple):
    """Arrays that broadcast together, with an entry for each class and word.

    The first five are Do and Ng's. The others sum those over the classes, which five cannot do.
    """

    occurrences: Floats  # Of the word, in the class's documents.
    containing: Floats  # The class's documents that have the word.
    words: Floats  # All that the class's documents have.
    documents: Floats  # In the class.
    total: float  # Documents in all classes.
    document_frequency: Floats  # The documents of any class that have the word.
    usual_length: float  # Of a document of any class.


WeightFunction = Callable[[WordStatistics], Floats]


class ClassStatistics(NamedTuple):
    """Of a training set. The first two are sparse, with a row for each class."""

    occurrences: sparse.csc_array
    containing: sparse.csc_array
    words: Floats
    documents: Floats

    @classmethod
    def of(cls, counts: sparse.csr_array, classes: Indices) -> "ClassStatistics":
        """`classes` are numbered from 0."""
        members = sparse.csr_array((np.ones(len(classes)), (classes, np.arange(len(classes)))))
        occurrences, containing = ((members @ own).tocsc() for own in (counts, counts.sign()))
        return cls(occurrences, containing, occurrences.sum(axis=1), members.sum(axis=1))

    def at(self, columns: Indices | slice) -> WordStatistics:
        occurrences, containing = (own[:, columns].toarray() for own in self[:2])
        total, sizes = self.documents.sum(), (self.words[:, None], self.documents[:, None])
        document_frequency = containing.sum(axis=0, keepdims=True)
        return WordStatistics(
            occurrences, containing, *sizes, total, document_frequency, self.words.sum() / total
        )

    def weights(self, g: WeightFunction) -> Floats:
        """θ, with a row for each class. A document's scores are `θ x`."""
        classes, width = self.occurrences.shape
        step = max(BLOCK // classes, 1)
        blocks = [g(self.at(slice(side, side + step))) for side in range(0, width, step)]
        return np.hstack([np.empty((classes, 0)), *blocks])


def naive_bayes(smoothing: float, vocabulary: int) -> WeightFunction:
    """It needs the vocabulary's size too, and adds each class's log share to its score."""
    return lambda u: np.log((u.occurrences + smoothing) / (u.words + vocabulary * smoothing))


def rocchio(u: WordStatistics) -> Floats:
    """TF-IDF. It needs the word's spread over all the classes."""
    return np.asarray(u.occurrences / u.documents * np.log(u.total / u.document_frequency) ** 2)
