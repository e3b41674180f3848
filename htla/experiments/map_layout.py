"""A two-dimensional map of the latent space that holds still between rounds.

The labelled documents get anchor positions before any purchase. Each round's map is the linear
projection that puts them nearest to their anchors, so only what the pairs have changed moves:
the target documents.
"""

import numpy as np
from sklearn.preprocessing import normalize

from htla.models.featurized import FeaturizedTask
from htla.models.svm import LatentSVM
from htla.numerics import Floats, Labels


def anchor_positions(featurized: FeaturizedTask, rank: int) -> Floats:
    """The labelled documents on the two axes along which their class scores vary most."""
    source_svm = featurized.source_svm(rank)
    rows = normalize(source_svm.latent[featurized.labels != ""])
    rows -= rows.mean(axis=0)
    scores = rows @ source_svm.weights.T
    if scores.shape[1] == 1:
        # Two classes give one axis. The other is the widest spread that is left.
        rest = rows - scores @ (np.linalg.pinv(scores) @ rows)
        return np.hstack([_principal_components(scores, 1), _principal_components(rest, 1)])
    return _principal_components(scores, 2)


def _principal_components(rows: Floats, count: int) -> Floats:
    left = np.linalg.svd(rows, full_matrices=False)[0][:, :count]
    return np.asarray(left * np.sqrt(len(rows)))


def positions(svm: LatentSVM, labels: Labels, anchors: Floats) -> Floats:
    """Two coordinates for every document, the source ones first."""
    rows = normalize(svm.latent)
    labelled = np.flatnonzero(labels != "")
    rows -= rows[labelled].mean(axis=0)
    # The ridge keeps directions in which the labelled documents hardly vary from being magnified.
    gram = rows[labelled].T @ rows[labelled] + 1e-3 * len(labelled) * np.eye(rows.shape[1])
    return np.asarray(rows @ np.linalg.solve(gram, rows[labelled].T @ anchors))
