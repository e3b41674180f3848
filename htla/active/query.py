"""The input of every strategy, built in or a user's own."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray
from scipy import sparse

from htla.errors import InputError
from htla.models.svm import LatentSVM
from htla.numerics import Floats, Indices, Labels, Stream, seeded_rng
from htla.settings import DMMC

if TYPE_CHECKING:
    from htla.active.learner import ActiveLearner

Item = int | str  # What can be bought: a source row, or a single word.
Scalar = TypeVar("Scalar", bound=np.generic)


class Scored(dict[Item, float]):
    """Picks with their scores, and every candidate's score before the first pick."""

    def __init__(self, rows: Indices, scores: Floats, initial_scores: Floats) -> None:
        super().__init__(zip(rows.tolist(), scores.tolist(), strict=True))
        self.initial_scores = initial_scores


@dataclass(frozen=True, eq=False, repr=False)
class Query:
    """All that a strategy may know when it chooses, be it yours or ours. It is read-only.

    A strategy is a function from a query to the rows to translate next, best first: a list of
    them, or a dict from each to its score. It may also be an object that is callable or has such a
    ``select`` method. Its name in the records is its ``name`` attribute, or else the name of the
    function or the class. With the attribute ``buys_words = True`` it may also give single words,
    and with ``buys_documents = False`` only those. A row is a position among the source documents.
    No target label is here, and no translation that was not bought.

    Attributes
    ----------
    k : int
        The most rows and words to give. At least as many are on offer.
    candidates : ndarray of int, of shape (n_candidates,)
        The rows on offer, in an order that the seed has shuffled.
    words : tuple of str
        The single words on offer, in the order of `vocabulary`.
    bought : ndarray of int, of shape (n_bought,)
        The rows that are translated already.
    translations : mapping of int to str
        Their translations, by row.
    glossary : mapping of str to str
        The words that are bought already, with their translations.
    texts : tuple of str, of length n_source
        The source documents. They are empty if the estimator was given features.
    features : sparse array of shape (n_source, n_terms)
        Their TF-IDF rows, of unit length.
    labels : tuple of str, of length n_source
        Their labels, with "" for none. The estimator gives codes that sort as its classes do.
    classes : ndarray of shape (n_classes,)
        The classes, sorted.
    several : bool
        Whether a document may have any number of classes. A label is then as in "a; b" or "none",
        each class has its own row or column below, and a positive score speaks for its class.
    latent : ndarray of shape (n_source, n_factors)
        Their rows in the latent space. Before the first pairs, that is the source language's own.
    target_latent : ndarray of shape (n_target, n_factors)
        The target documents' rows in that space. It has no rows before the first pairs.
    scores : ndarray of shape (n_source, n_classes)
        Their class scores, by the SVM on the latent rows. The highest is the predicted class.
    weights : ndarray of shape (n_classes, n_factors)
        That SVM's weights. Two classes share one row.
    feature_scores : ndarray of shape (n_source, n_classes)
        Their class scores by an SVM on `features`. Two classes share one column.
    lengths : ndarray of shape (n_source,)
        Each document's words.
    prices : ndarray of shape (n_source,)
        Those with ``pay="word"``, and otherwise 1.
    vocabulary : tuple of str
        The source words that are worth translating, the weightiest for the classifier first.
    ngram_weights : ndarray of shape (n_ngrams, n_classes)
        A classifier's weights on `ngrams`, less what strings that the languages share carry over.
    settings : mapping of str to object
        The learner's settings, such as ``term_price``, as the records name them.
    rng : numpy.random.Generator
        Seeded by the seed and the round. Draw from it, and keep no state between calls, so that
        the results are the same with any number of ``jobs``.

    Examples
    --------
    >>> import htla
    >>> def longest(query):
    ...     return query.best(query.lengths[query.candidates])
    >>> def weightiest(query):
    ...     return query.words[: query.k]
    >>> weightiest.buys_words, weightiest.buys_documents = True, False
    >>> records = htla.run(strategy=[longest, weightiest], k=10, rounds=1, seeds=1)
    >>> records["strategy"].tolist(), records["terms"].tolist()
    (['longest', 'weightiest'], [0, 10])
    >>> bool(sum(records["scores"][0]) == records["words"][0])
    True
    """

    k: int
    candidates: Indices
    words: tuple[str, ...]
    bought: Indices
    glossary: Mapping[str, str]
    _learner: "ActiveLearner"  # The rest comes from it on first use, so `random` needs no fit.

    def best(self, scores: Any) -> Scored:
        """Choose the `k` candidates with the highest scores. Ties go to the first.

        Parameters
        ----------
        scores : array-like of shape (n_candidates,)
            A score for each of `candidates`.

        Returns
        -------
        picks : dict of int to float
            An answer for a strategy to return.
        """
        scores = np.asarray(scores, dtype=float)
        if scores.shape != self.candidates.shape:
            raise InputError(
                f"query.best takes one score for each of the {len(self.candidates):,} candidates, "
                f"and got an array of shape {scores.shape}."
            )
        order = np.argsort(-scores, kind="stable")[: self.k]
        return Scored(self.candidates[order], scores[order], scores)

    def ngrams(self, items: Sequence[Item] | Indices) -> sparse.csr_array:
        """Describe documents or words by their character n-grams, so that the two compare.

        Parameters
        ----------
        items : sequence of int, or sequence of str
            Rows, or words of `vocabulary`.

        Returns
        -------
        rows : sparse array of shape (n_items, n_ngrams)
            TF-IDF rows of unit length.
        """
        return self._learner.featurized.vocabulary.ngrams(items)

    @cached_property
    def translations(self) -> Mapping[int, Any]:
        return MappingProxyType(deepcopy(dict(self._learner.translations)))

    @property
    def texts(self) -> tuple[str, ...]:
        return self._learner.featurized.task.sources

    @cached_property
    def features(self) -> sparse.csr_array:
        # A sorted copy, or SciPy would later sort the shared indices in place.
        rows = self._learner.featurized.source_features.copy()
        rows.sum_duplicates()
        for part in (rows.data, rows.indices, rows.indptr):
            part.flags.writeable = False
        return rows

    @property
    def labels(self) -> tuple[str, ...]:
        return self._learner.featurized.task.labels

    @property
    def classes(self) -> Labels:
        return read_only(self._svm.classes)

    @property
    def several(self) -> bool:
        return self._learner.featurized.several

    @property
    def latent(self) -> Floats:
        return read_only(self._svm.latent[: self._svm.source_rows])

    @property
    def target_latent(self) -> Floats:
        return read_only(self._svm.latent[self._svm.source_rows :])

    @cached_property
    def scores(self) -> Floats:
        return read_only(self._svm.scores(self.latent))

    @property
    def weights(self) -> Floats:
        return read_only(self._svm.weights)

    @property
    def feature_scores(self) -> Floats:
        return read_only(self._learner.featurized.feature_scores)

    @cached_property
    def lengths(self) -> Floats:
        return read_only(self._learner.featurized.lengths)

    @cached_property
    def prices(self) -> Floats:
        by_word = self._learner.config.pay == "word"
        return self.lengths if by_word else read_only(np.ones(len(self.labels)))

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        return tuple(self._learner.featurized.vocabulary.words)

    @cached_property
    def ngram_weights(self) -> Floats:
        featurized, config = self._learner.featurized, self._learner.config
        weights = featurized.ngram_weights()
        if config.model != DMMC and config.without != "strings":
            weights *= featurized.vocabulary.unshared[:, None]
        return read_only(weights)

    @cached_property
    def settings(self) -> Mapping[str, Any]:
        return MappingProxyType(self._learner.config.record())

    @cached_property
    def rng(self) -> np.random.Generator:
        words = len(self.glossary) if self.words else 0  # So that a round of words differs too.
        return seeded_rng(self._learner.seed, Stream.OWN_STRATEGY, len(self.bought) + words)

    @cached_property
    def _svm(self) -> LatentSVM:
        """The source's own SVM stands in before the first pairs, and for a zero completion."""
        learner = self._learner
        svm = learner.completed().svm if learner.translations or learner.glossary else None
        return svm or learner.featurized.source_svm(learner.config.rank)


def read_only(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """A view that cannot be made writeable again, since other strategies share the array."""
    return as_strided(array, writeable=False)
