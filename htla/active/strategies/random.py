"""Uniform sampling: the baseline for the active strategies."""

import numpy as np

from htla.active.strategies.query import Query, Selection, top_k


def select(query: Query) -> Selection:
    """Select the first k of the shuffled candidates. The score is the chance of being drawn."""
    count = len(query.candidates)
    return top_k(query, np.full(count, query.k / count))
