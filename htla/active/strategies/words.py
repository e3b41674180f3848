"""Buying single words, alone or in competition with documents. See docs/method.md.

A translation shows the target language's classifier the source classifier's score of one text.
Buy the texts whose scores, once known, best predict those of all documents, for their price.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular

from htla.numerics import Floats

NOISE_VARIANCE = 0.1
# The model overrates words, and more so the later ones, whose weights are mostly noise. So the
# first word's gain counts for this share, and half of that once this many are known.
WORD_VALUE, HALF_VALUE_WORDS = 0.3, 20


class WordInput(NamedTuple):
    """The choice's whole input. Every matrix has unit rows over the source language's n-grams."""

    sample: sparse.csr_array  # The documents whose scores are to be predicted.
    weights: Floats  # Of the source classifier.
    known: sparse.csr_array  # What is translated already.
    n_known_words: int
    words: sparse.csr_array
    documents: sparse.csr_array  # In the order in which they would be bought.
    document_prices: Floats  # In units of one word's price.


class _Regression:
    """A Gaussian process from some texts' scores to the sample's, which learns a text at a time."""

    def __init__(self, given: WordInput, texts: sparse.csr_array) -> None:
        sample, weights, known = given.sample, given.weights, given.known
        kernel = (known @ known.T).toarray() + NOISE_VARIANCE * np.eye(known.shape[0])
        lower = cholesky(kernel, lower=True)

        def whitened(values: Floats) -> Floats:
            return np.asarray(solve_triangular(lower, values, lower=True))

        factors, scores = whitened((known @ texts.T).toarray()), whitened(known @ weights)
        sample_factors = whitened((known @ sample.T).toarray()).T
        self._texts, self._factors = texts, factors
        self._variances = NOISE_VARIANCE + 1 - np.square(factors).sum(axis=0)
        self._surprises = texts @ weights - factors.T @ scores
        self._covariances = _centred((sample @ texts.T).toarray() - sample_factors @ factors)
        self._errors = _centred(sample @ weights - sample_factors @ scores)
        self._total = max(np.square(_centred(sample @ weights)).sum(), 1e-12)

    def gains(self) -> Floats:
        """For each text, the share of the sample's variance that its score would explain."""
        steps, covariances = self._surprises / self._variances[:, None], self._covariances
        linear = np.einsum("ij,ij->i", covariances.T @ self._errors, steps)
        square = np.einsum("ij,ij->j", covariances, covariances) * np.square(steps).sum(axis=1)
        return np.asarray((2 * linear - square) / self._total)

    def learn(self, text: int) -> None:
        kernel = self._texts @ self._texts[[text]].toarray().ravel()
        deviation = np.sqrt(self._variances[text])
        factor = (kernel - self._factors[:, text] @ self._factors) / deviation
        column, surprise = self._covariances[:, text] / deviation, self._surprises[text] / deviation
        self._errors -= np.outer(column, surprise)
        self._covariances -= np.outer(column, factor)
        self._surprises -= np.outer(factor, surprise)
        self._variances -= np.square(factor)
        self._factors = np.vstack([self._factors, factor])


def _centred(values: Floats) -> Floats:
    return np.asarray(values - values.mean(axis=0))


def select(given: WordInput, k: int) -> tuple[Sequence[int], Sequence[float]]:
    """Up to k positions among the words and then the documents, and their gains in percent."""
    n_words, n_documents = given.words.shape[0], given.documents.shape[0]
    regression = _Regression(given, sparse.vstack([given.words, given.documents], format="csr"))
    is_left, document = np.arange(n_words + n_documents) < n_words, n_words
    picks, scores, n_known = [], [], given.n_known_words
    for _ in range(min(k, n_words + n_documents)):
        gains = regression.gains()
        pick = int(np.where(is_left, gains, -np.inf).argmax())
        # One document's gain is noisy, so the next few stand for it.
        prices = given.document_prices[document - n_words :]
        rate = gains[document:].sum() / prices.sum() if len(prices) else -np.inf
        value = WORD_VALUE / (1 + n_known / HALF_VALUE_WORDS)
        if not is_left.any() or value * gains[pick] < rate:
            pick, document = document, document + 1
        n_known += pick < n_words
        is_left[pick] = False
        picks.append(pick)
        scores.append(100 * float(gains[pick]))
        regression.learn(pick)
    return picks, scores
