"""Our rule, from optimal experimental design.

A pair is one noisy observation of the map between the languages. Buy those that most reduce
that map's uncertainty where the classifier looks: the documents whose class scores the pairs so
far would predict worst.
"""

import numpy as np

from htla.active.strategies.query import Query, Selection
from htla.numerics import Floats

NOISE_VARIANCE = 3.0


def select(query: Query) -> Selection:
    """A score is the uncertainty that the pick removes, given the picks before it."""
    model = query.model or query.source_svm
    pool = np.concatenate([query.candidates, query.bought])
    latent = _standardised(model.latent[pool])
    # A word that is too rare for a theme in one language may belong to one in the other, so a
    # classifier on the words has an equal say.
    opinions = _standardised(latent @ model.weights.T), _standardised(query.word_scores[pool])
    class_scores = (opinions[0] + opinions[1]) / 2

    rows, bought = np.split(latent, [len(query.candidates)])
    wanted, known = np.split(class_scores, [len(query.candidates)])
    covariance = np.linalg.inv(np.eye(latent.shape[1]) + bought.T @ bought / NOISE_VARIANCE)
    leverage = rows @ covariance  # Σz for each candidate z.
    surprise = wanted - leverage @ (bought.T @ known) / NOISE_VARIANCE

    # Over the price itself, it would buy texts too short to link many words.
    thrift = 1 / np.sqrt(query.prices[query.candidates])

    picks: list[int] = []
    scores, opening = [], None
    for _ in range(query.k):
        variances = NOISE_VARIANCE + np.einsum("ij,ij->i", leverage, rows)
        gains = np.square(surprise).sum(axis=1) / variances * thrift
        gains[picks] = -np.inf
        pick = int(gains.argmax())
        picks.append(pick)
        scores.append(gains[pick])
        opening = gains if opening is None else opening
        influence = rows @ leverage[pick] / variances[pick]
        surprise -= np.outer(influence, surprise[pick])
        leverage -= np.outer(influence, leverage[pick])
    assert opening is not None
    return Selection(query.candidates[picks], np.array(scores), opening)


def _standardised(rows: Floats) -> Floats:
    """Centred, with a root-mean-square length of 1."""
    centred = rows - rows.mean(axis=0)
    length = np.sqrt(np.square(centred).sum(axis=1).mean())
    return np.asarray(centred / length if length > 1e-12 else 0 * centred)
