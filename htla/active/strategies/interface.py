"""The input and output of a query strategy."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from htla.models.svm import LatentSVM
from htla.numerics import Floats, Indices


@dataclass(frozen=True)
class StrategyInput:
    """A strategy's whole input. Rows are positions among the source documents."""

    candidates: Indices  # Not yet bought, in an order that the seed shuffled: ties go to the first.
    bought: Indices
    k: int  # From 1 to the number of candidates.
    svm: LatentSVM | None  # None before the first pairs, and while the completion is zero.
    source_svm: LatentSVM  # Fitted on the source documents alone.
    word_scores: Floats  # Each source document's class scores, from its words directly.
    prices: Floats  # Of each source document.
    kernel: str = "linear"
    width: float | None = None  # Of the RBF kernel; None is the median distance.


class Selection(NamedTuple):
    """The rows to buy, best first, and their scores. A higher score is better."""

    rows: Indices
    scores: Floats
    initial_scores: Floats  # Every candidate's score before the first pick.


def top_k(given: StrategyInput, scores: Floats) -> Selection:
    order = np.argsort(-scores, kind="stable")[: given.k]
    return Selection(given.candidates[order], scores[order], scores)
