"""Uniform sampling: the baseline for the active strategies."""

import numpy as np

from htla.active.query import Query, Scored
from htla.active.strategy import Strategy


def select(query: Query) -> Scored:
    """Select the first k of the shuffled candidates."""
    count = len(query.candidates)
    return query.best(np.full(count, query.k / count))


STRATEGY = Strategy(
    "random",
    select,
    title="Random",
    description="Translates documents drawn by lot.",
    score_description="the chance of being drawn",
    place=1,
)
