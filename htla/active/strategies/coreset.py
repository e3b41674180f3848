"""Greedy k-centre (Sener and Savarese, 2018), a standard rule of active learning."""

import numpy as np
from scipy.spatial.distance import cdist

from htla.active.query import Query, Scored
from htla.active.strategy import Strategy
from htla.models.svm import unit_rows


def select(query: Query) -> Scored:
    """Select the furthest from all that is bought. With nothing bought, start from the first."""
    latent = unit_rows(query.latent)
    rows = latent[query.candidates]
    distances = np.full(len(rows), 2.0)  # No unit rows are further apart.
    for row in query.bought:
        distances = np.minimum(distances, cdist(rows, latent[[row]]).ravel())
    initial_scores, picks, scores = distances, [], []
    for _ in range(query.k):
        picks.append(pick := int(distances.argmax()))
        scores.append(distances[pick])
        distances = np.minimum(distances, cdist(rows, rows[[pick]]).ravel())
        distances[pick] = -np.inf
    return Scored(query.candidates[picks], np.array(scores), initial_scores)


STRATEGY = Strategy(
    "coreset",
    select,
    title="Core-set",
    description="Translates the documents that are least like those translated so far.",
    score_description="its distance from the nearest translated document",
    place=4,
)
