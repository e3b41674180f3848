"""A flat picture of the shared space that holds still between rounds.

The labelled documents get fixed places before any purchase. Each round's picture is the linear
projection of the shared space that puts them nearest to those places, so only what the pairs
have changed moves: the target documents.
"""

import numpy as np
from sklearn.preprocessing import normalize

from htla.models.svm import LatentSVM
from htla.numerics import Floats, Labels


def reference_positions(source_svm: LatentSVM, labels: Labels) -> Floats:
    """The labelled documents on the two axes along which their class scores vary most."""
    rows = normalize(source_svm.latent[labels != ""])
    rows -= rows.mean(axis=0)
    scores = rows @ source_svm.weights.T
    if scores.shape[1] == 1:
        # Two classes give one axis. The other is the widest spread that is left.
        rest = rows - scores @ (np.linalg.pinv(scores) @ rows)
        return np.hstack([_principal(scores, 1), _principal(rest, 1)])
    return _principal(scores, 2)


def _principal(rows: Floats, count: int) -> Floats:
    left = np.linalg.svd(rows, full_matrices=False)[0][:, :count]
    return np.asarray(left * np.sqrt(len(rows)))


def positions(model: LatentSVM, labels: Labels, fixed: Floats) -> Floats:
    """Two coordinates for every document, the source ones first."""
    rows = normalize(model.latent)
    labelled = np.flatnonzero(labels != "")
    rows -= rows[labelled].mean(axis=0)
    # The ridge keeps directions in which the labelled documents hardly vary from being magnified.
    gram = rows[labelled].T @ rows[labelled] + 1e-3 * len(labelled) * np.eye(rows.shape[1])
    return np.asarray(rows @ np.linalg.solve(gram, rows[labelled].T @ fixed))
