"""Uniform sampling: the yardstick for the active strategies."""

import numpy as np

from htla.selection.query import Picks, Query, best


def select(query: Query) -> Picks:
    """The candidates arrive shuffled, so the first k are uniform. All are equally likely."""
    count = len(query.candidates)
    return best(query, np.full(count, query.k / count))
