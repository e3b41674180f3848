"""Our strategy: greedy optimal experimental design.

A pair is one noisy observation of the map between the languages. Buy those that most reduce
that map's uncertainty where the classifier looks: the documents whose class scores the pairs so
far would predict worst.
"""

import numpy as np

from htla.active.query import Query, Scored
from htla.active.strategy import Strategy
from htla.numerics import Floats, identity, inverse

NOISE_VARIANCE = 3.0


def select(query: Query) -> Scored:
    return select_at_prices(query, query.k, query.prices)


def select_at_prices(query: Query, k: int, prices: Floats) -> Scored:
    """Select greedily. A score is the uncertainty that the pick removes, given earlier picks."""
    pool = np.concatenate([query.candidates, query.bought])
    latent = _standardize(query.latent[pool])
    # A word that is too rare for a latent factor in one language may load on one in the other, so
    # a classifier on the words has equal weight.
    predictions = _standardize(latent @ query.weights.T), _standardize(query.feature_scores[pool])
    class_scores = (predictions[0] + predictions[1]) / 2

    candidates, bought = np.split(latent, [len(query.candidates)])
    candidate_scores, bought_scores = np.split(class_scores, [len(query.candidates)])
    covariance = inverse(identity(latent) + bought.T @ bought / NOISE_VARIANCE)
    leverage = candidates @ covariance  # Σz for each candidate z.
    residuals = candidate_scores - leverage @ (bought.T @ bought_scores) / NOISE_VARIANCE
    variances = NOISE_VARIANCE + np.einsum("ij,ij->i", leverage, candidates)

    # Dividing by the price itself would buy texts too short to link many words.
    cost_discount = 1 / np.sqrt(prices[query.candidates])

    picks: list[int] = []
    scores = []
    for _ in range(k):
        gains = np.einsum("ij,ij->i", residuals, residuals) / variances * cost_discount
        if not picks:
            initial_scores = gains
        gains[picks] = -np.inf
        pick = int(gains.argmax())
        picks.append(pick)
        scores.append(gains[pick])
        direction, variance = covariance @ candidates[pick], variances[pick]
        influence = candidates @ direction / variance
        residuals -= influence[:, None] * residuals[pick]
        covariance -= direction[:, None] * (direction / variance)
        variances -= variance * np.square(influence)
    return Scored(query.candidates[picks], np.array(scores), initial_scores)


def _standardize(rows: Floats) -> Floats:
    """The rows centred, and scaled to a root-mean-square length of 1."""
    centred = rows - rows.mean(axis=0)
    length = np.linalg.norm(centred) / np.sqrt(len(centred))
    return np.asarray(centred / length if length > 1e-12 else 0 * centred)


STRATEGY = Strategy(
    "design",
    select,
    title="Active (ours)",
    description="From the first batch on, translates the documents that teach the classifier most.",
    score_description="the uncertainty that the translation removes",
    place=5,
)
