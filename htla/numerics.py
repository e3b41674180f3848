"""Array types, seeded random streams, linear algebra, kernels and a check on free memory."""

from contextlib import suppress
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import get_lapack_funcs
from scipy.spatial.distance import pdist

from htla.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Labels = NDArray[np.str_]
Flags = NDArray[np.bool_]

# The matrices are too small to gain from more threads, and one keeps the rounding repeatable.
BLAS_THREADS = 1

MAX_WIDTH_ROWS = 1_000  # Rows from which a kernel's width is estimated.

_CONTAINER_LIMITS = "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"


class Stream(IntEnum):
    """The random streams of one seed. Each use has its own, so that no two are correlated."""

    SPLIT = 0
    PICKS = 1
    SIMULATOR = 2
    BOOTSTRAP = 3
    PROBING = 4
    LEARNING_TASKS = 5
    TEST_TASKS = 6
    LABELS = 7
    OWN_STRATEGY = 8
    WORD_LIST = 9


def seeded_rng(seed: int, stream: Stream, *more: int) -> np.random.Generator:
    return np.random.default_rng([seed, stream.value, *more])


def single(array: Any) -> Any:
    """A dense array in float32, which halves the time of its products."""
    return array.astype(np.float32, copy=False)


def with_values(rows: sparse.csr_array, values: Floats) -> sparse.csr_array:
    """The matrix with other values in the same places. The two share their indices."""
    return sparse.csr_array((values, rows.indices, rows.indptr), shape=rows.shape)


def dot(one: Floats, other: Floats) -> float:
    return float(np.vdot(one, other))


def centred(values: Floats) -> Floats:
    """The values with each column's mean taken off."""
    return np.asarray(values - values.mean(axis=0))


def rms(values: Floats) -> float:
    """The root mean square, which is never quite zero."""
    return max(float(np.sqrt(np.square(values).mean())), 1e-9)


def column_rms(values: Floats) -> Floats:
    """The root mean square of each column. A column of zeros has 1, so that it can divide."""
    spreads = np.sqrt(np.square(values).mean(axis=0))
    return np.where(spreads > 1e-9, spreads, 1)


def identity(like: Floats) -> Floats:
    """The read-only identity matrix with the columns and the precision of this one."""
    return _identity(like.shape[1], like.dtype)


@lru_cache(maxsize=8)
def _identity(size: int, dtype: Any) -> Floats:
    matrix = np.eye(size, dtype=dtype)
    matrix.flags.writeable = False
    return matrix


# These call LAPACK directly, since at our sizes NumPy's checks take as long as the work.


def inverse(matrix: Floats) -> Floats:
    """The inverse of a positive definite matrix, by Cholesky unless rounding makes that fail."""
    _, result, failed = lapack("posv", matrix.dtype)(matrix.T, identity(matrix).T)
    return np.asarray(np.linalg.inv(matrix) if failed else result.T)


def solve(matrix: Floats, rhs: Floats) -> Floats:
    return np.asarray(lapack("gesv", matrix.dtype)(matrix, rhs)[2])


@cache
def lapack(name: str, dtype: Any) -> Any:
    """The LAPACK routine for this precision."""
    return get_lapack_funcs(name, dtype=dtype)


def rbf(left: Floats, right: Floats, width: float) -> Floats:
    """`exp(−‖x − y‖² / 2σ²)` for each row x of `left` and y of `right`, in one allocation."""
    left, right = left / width, right / width
    exponents = left @ right.T
    exponents -= np.square(left).sum(axis=1)[:, None] / 2
    exponents -= np.square(right).sum(axis=1) / 2
    return np.asarray(np.exp(exponents, out=exponents))


def median_width(rows: Floats) -> float:
    """The median heuristic: the median distance between distinct rows, evenly subsampled."""
    distances = pdist(rows[:: -(-len(rows) // MAX_WIDTH_ROWS)])
    distances = distances[distances > 1e-9 * distances.max(initial=0)]
    return float(np.median(distances)) if distances.size else 1.0


def available_memory() -> int:
    """Bytes that this process could still take. Inside a container, psutil sees the whole host."""
    free = int(psutil.virtual_memory().available)
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            free = min(free, int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return free


def require_memory(what: str, rows: int, columns: int, copies: int, remedy: str) -> None:
    """Raise InputError, before allocating, if `copies` float64 matrices would not fit."""
    needed, free = 8 * rows * columns * copies, available_memory()
    if needed > free:
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB for a dense {rows:,} × {columns:,} matrix, "
            f"and {free / 1e9:,.1f} GB are free. {remedy}"
        )


def gram_spectrum(rows: sparse.csr_array, *, centred: bool) -> tuple[Floats, Floats]:
    """The positive eigenvalues of the rows' Gram matrix, and their eigenvectors."""
    count = rows.shape[0]
    require_memory("The pairs' kernel", count, count, 8, "Use fewer pairs.")
    gram = (rows @ rows.T).toarray()
    if centred:
        means = gram.mean(axis=0)
        gram += means.mean() - means - means[:, None]
    values, vectors = np.linalg.eigh(gram)
    return values[values > 1e-9], vectors[:, values > 1e-9]
