"""Uniform sampling: the baseline for the active strategies."""

import numpy as np

from htla.active.strategies.interface import Selection, StrategyInput, top_k


def select(given: StrategyInput) -> Selection:
    """Select the first k of the shuffled candidates. The score is the chance of being drawn."""
    count = len(given.candidates)
    return top_k(given, np.full(count, given.k / count))
