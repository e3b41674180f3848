"""Two standard rules of active learning, to compare with."""

import numpy as np
from scipy.spatial.distance import cdist

from htla.active.strategies.interface import Selection, StrategyInput, top_k
from htla.models.svm import unit_rows


def uncertainty(given: StrategyInput) -> Selection:
    """Margin sampling (Scheffer et al., 2001): the smallest gaps between the two best classes."""
    svm = given.svm or given.source_svm
    scores = np.sort(svm.scores(svm.latent[given.candidates]), axis=1)
    return top_k(given, scores[:, -2] - scores[:, -1])


def coreset(given: StrategyInput) -> Selection:
    """Greedy k-centre (Sener and Savarese, 2018): the furthest from all that is bought.

    With nothing bought, it starts from the first candidate.
    """
    latent = unit_rows((given.svm or given.source_svm).latent)
    rows = latent[given.candidates]
    distances = np.full(len(rows), 2.0)  # No unit rows are further apart.
    for row in given.bought:
        distances = np.minimum(distances, cdist(rows, latent[[row]]).ravel())
    initial_scores, picks, scores = distances, [], []
    for _ in range(given.k):
        picks.append(pick := int(distances.argmax()))
        scores.append(distances[pick])
        distances = np.minimum(distances, cdist(rows, rows[[pick]]).ravel())
        distances[pick] = -np.inf
    return Selection(given.candidates[picks], np.array(scores), initial_scores)
