"""Our rule, from optimal experimental design.

A pair is one noisy observation of the map between the languages. Buy those that most reduce
that map's uncertainty in the directions that the classifier uses.
"""

import numpy as np

from htla.selection.query import Picks, Query

NOISE_VARIANCE = 3.0


def select(query: Query) -> Picks:
    """A score is the variance that the pick removes, given the picks before it."""
    model = query.model or query.source_model
    pool = model.latent[np.concatenate([query.candidates, query.bought])]
    pool = pool - pool.mean(axis=0)
    pool /= np.sqrt(np.square(pool).sum(axis=1).mean()) or 1
    rows, bought = np.split(pool, [len(query.candidates)])

    covariance = np.linalg.inv(np.eye(pool.shape[1]) + bought.T @ bought / NOISE_VARIANCE)
    leverage = rows @ covariance  # Σz for each candidate z.
    picks: list[int] = []
    scores = []
    for _ in range(query.k):
        variances = NOISE_VARIANCE + np.einsum("ij,ij->i", leverage, rows)
        gains = np.square(leverage @ model.weights.T).sum(axis=1) / variances
        gains[picks] = -np.inf
        pick = int(gains.argmax())
        picks.append(pick)
        scores.append(gains[pick])
        leverage -= np.outer(rows @ leverage[pick], leverage[pick] / variances[pick])
    return Picks(query.candidates[picks], np.array(scores))
