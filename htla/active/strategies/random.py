"""Uniform sampling: the yardstick for the active strategies."""

import numpy as np

from htla.active.strategies.query import Query, Selection, top_k


def select(query: Query) -> Selection:
    """The candidates arrive shuffled, so the first k are uniform. All are equally likely."""
    count = len(query.candidates)
    return top_k(query, np.full(count, query.k / count))
