"""Margin sampling (Scheffer et al., 2001), a standard rule of active learning."""

import numpy as np

from htla.active.query import Query, Scored
from htla.active.strategy import Strategy


def select(query: Query) -> Scored:
    if query.several:
        return query.best(-abs(query.scores[query.candidates]).min(axis=1))
    scores = np.sort(query.scores[query.candidates], axis=1)
    return query.best(scores[:, -2] - scores[:, -1])


STRATEGY = Strategy(
    "uncertainty",
    select,
    title="Uncertainty",
    description="Translates the documents whose class is most in doubt, as active learning of "
    "labels does.",
    score_description="minus the gap between its two best classes",
    place=3,
)
