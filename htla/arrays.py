"""Array types, and the random streams that one seed fans out into."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Labels = NDArray[np.str_]

# The matrices are too small to gain from more threads, and one keeps the rounding repeatable.
BLAS_THREADS = 1


class Stream(IntEnum):
    """Each use of a seed has its own stream, so that no draw is correlated with another."""

    SPLIT = 0
    PICKS = 1
    SIMULATOR = 2
    BOOTSTRAP = 3
    PROBING = 4
    LEARNING_TASKS = 5
    TEST_TASKS = 6


def generator(seed: int, stream: Stream) -> np.random.Generator:
    return np.random.default_rng([seed, stream.value])
