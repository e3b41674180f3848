"""The span of the pairs, in which KCCA and OPCA do their dense work."""

import numpy as np
from scipy import sparse

from htla import memory
from htla.arrays import Floats


def gram_spectrum(rows: sparse.csr_array, *, centred: bool) -> tuple[Floats, Floats]:
    """The positive eigenvalues of the rows' Gram matrix, and their eigenvectors."""
    count = rows.shape[0]
    memory.require("The pairs' kernel", count, count, 8, "Use fewer pairs.")
    gram = (rows @ rows.T).toarray()
    if centred:
        means = gram.mean(axis=0)
        gram += means.mean() - means - means[:, None]
    values, vectors = np.linalg.eigh(gram)
    return values[values > 1e-9], vectors[:, values > 1e-9]
