"""Buying single words, alone or in competition with documents. See docs/method.md.

A translation shows the target language's classifier the source classifier's score of one text.
Buy the texts whose scores, once known, best predict those of all documents, for their price.
"""

from itertools import compress

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky, solve_triangular

from htla.active.query import Item, Query
from htla.active.strategies import design
from htla.active.strategy import Strategy
from htla.models.vocabulary import evenly
from htla.numerics import Floats, centred

NOISE_VARIANCE = 0.1
# Later words' weights are mostly noise, which the regression cannot know. So against a document,
# a word's gain halves with every so many weightier words that are known.
HALVING_WORDS = 40
SHORTLIST = 20  # The fewest documents that words are weighed against.


class _Regression:
    """A Gaussian process from some texts' scores to the sample's, which learns a text at a time."""

    def __init__(
        self,
        sample: sparse.csr_array,
        weights: Floats,
        known: sparse.csr_array,
        texts: sparse.csr_array,
    ) -> None:
        kernel = (known @ known.T).toarray() + NOISE_VARIANCE * np.eye(known.shape[0])
        lower = cholesky(kernel, lower=True)

        def whitened(values: Floats) -> Floats:
            return np.asarray(solve_triangular(lower, values, lower=True))

        factors, scores = whitened((known @ texts.T).toarray()), whitened(known @ weights)
        sample_factors = whitened((known @ sample.T).toarray()).T
        self._texts, self._factors = texts, factors
        self._variances = NOISE_VARIANCE + 1 - np.square(factors).sum(axis=0)
        self._surprises = texts @ weights - factors.T @ scores
        self._covariances = centred((sample @ texts.T).toarray() - sample_factors @ factors)
        sample_scores = sample @ weights
        self._errors = centred(sample_scores - sample_factors @ scores)
        self._total = max(np.square(centred(sample_scores)).sum(), 1e-12)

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


def select(query: Query) -> dict[Item, float]:
    """Select greedily among the words, and the documents that `design` would buy by the word."""
    words, documents = query.words, list[Item]()
    if count := min(max(query.k, SHORTLIST), len(query.candidates)):
        documents += design.select_at_prices(query, count, query.lengths)
    prices = query.lengths[np.array(documents, np.intp)] / query.settings["term_price"]
    is_known = np.array([word in query.glossary for word in query.vocabulary], bool)
    weightier_known = dict(zip(query.vocabulary, np.cumsum(is_known), strict=True))
    known_before = np.array([weightier_known[word] for word in words])

    goal = query.ngrams(evenly(np.arange(len(query.texts)))), query.ngram_weights
    known_words = query.ngrams(list(compress(query.vocabulary, is_known)))
    known_documents, shortlist = query.ngrams(evenly(query.bought)), query.ngrams(documents)
    for_words = _Regression(
        *goal,
        sparse.vstack([known_words, known_documents], format="csr"),
        sparse.vstack([query.ngrams(words), shortlist], format="csr"),
    )
    # A document also shows how known words are used, so they take nothing from its gain.
    for_documents = _Regression(*goal, known_documents, shortlist)

    is_left, document, picks = np.ones(len(words), bool), 0, dict[Item, float]()
    for _ in range(query.k):
        word_gains = np.where(is_left, for_words.gains()[: len(words)], -np.inf)
        word_rate = -np.inf
        if is_left.any():
            word = int(word_gains.argmax())
            word_rate = word_gains[word] / 2 ** (known_before[word] / HALVING_WORDS)
        # One document's gain is noisy, so the next few stand for it.
        gains = for_documents.gains()[document:]
        if len(gains) and word_rate < gains.sum() / prices[document:].sum():
            picks[documents[document]] = 100 * gains[0]
            for_words.learn(len(words) + document)
            for_documents.learn(document)
            document += 1
        else:
            picks[words[word]], is_left[word] = 100 * word_gains[word], False
            for_words.learn(word)
            known_before[word:] += 1
    return picks


STRATEGY = Strategy(
    "words",
    select,
    buys_words=True,
    buys_documents=False,
    title="Words only",
    description="Translates the single words that are worth most.",
    score_description="the share of the source documents' class scores that it explains, in %",
    place=6,
)
