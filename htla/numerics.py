"""Array types, seeded random streams, kernels and a check on free memory."""

from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial.distance import pdist

from htla.errors import InputError

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Labels = NDArray[np.str_]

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
    """A dense or sparse array in float32, which halves the time of its products."""
    return array.astype(np.float32, copy=False)


def rms(values: Floats) -> float:
    """The root mean square, which is never quite zero."""
    return max(float(np.sqrt(np.square(values).mean())), 1e-9)


def pack(matrix: Floats) -> bytes:
    """The leading six bytes of each entry, which hold about eleven digits."""
    return np.ascontiguousarray(matrix, "<f8").view("V2,V6")["f1"].tobytes()


def unpack(packed: bytes, columns: int) -> Floats:
    entries = np.zeros(len(packed) // 6, "V2,V6")
    entries["f1"] = np.frombuffer(packed, "V6")
    return np.asarray(entries.view("<f8").reshape(-1, columns), float)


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
