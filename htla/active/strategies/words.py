"""Buying single words, alone or in competition with documents. See docs/method.md.

A translation shows the target language's classifier the source classifier's score of one text.
Buy the texts whose scores, once known, best predict those of all documents, for their price.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular

from htla.numerics import Floats, Indices

NOISE_VARIANCE = 0.1
# Later words' weights are mostly noise, which the regression cannot know. So against a document,
# a word's gain halves with every so many weightier words that are known.
HALVING_WORDS = 40


class WordInput(NamedTuple):
    """The choice's whole input. Every matrix has unit rows over the source language's n-grams."""

    sample: sparse.csr_array  # The documents whose scores are to be predicted.
    weights: Floats  # Of the source classifier.
    known_words: sparse.csr_array
    known_documents: sparse.csr_array
    words: sparse.csr_array  # The weightiest first.
    known_before: Indices  # For each of them, the number of weightier words that are known.
    documents: sparse.csr_array  # In the order in which they would be bought.
    document_prices: Floats  # In units of one word's price.


class _Regression:
    """A Gaussian process from some texts' scores to the sample's, which learns a text at a time."""

    def __init__(self, given: WordInput, known: sparse.csr_array, texts: sparse.csr_array) -> None:
        sample, weights = given.sample, given.weights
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
    for_words = _Regression(
        given,
        sparse.vstack([given.known_words, given.known_documents], format="csr"),
        sparse.vstack([given.words, given.documents], format="csr"),
    )
    # A document also shows how known words are used, so they take nothing from its gain.
    for_documents = _Regression(given, given.known_documents, given.documents)
    known_before = given.known_before.copy()
    is_left, document, picks, scores = np.ones(n_words, bool), 0, [], []
    for _ in range(min(k, n_words + n_documents)):
        word_gains = np.where(is_left, for_words.gains()[:n_words], -np.inf)
        word_rate = -np.inf
        if is_left.any():
            word = int(word_gains.argmax())
            word_rate = word_gains[word] / 2 ** (known_before[word] / HALVING_WORDS)
        # One document's gain is noisy, so the next few stand for it.
        gains, prices = for_documents.gains()[document:], given.document_prices[document:]
        if len(gains) and word_rate < gains.sum() / prices.sum():
            pick, gain = n_words + document, gains[0]
            for_documents.learn(document)
            document += 1
        else:
            pick, gain, is_left[word] = word, word_gains[word], False
            known_before[word:] += 1
        for_words.learn(pick)
        picks.append(pick)
        scores.append(100 * float(gain))
    return picks, scores
