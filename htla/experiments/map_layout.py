"""A two-dimensional map of the latent space that holds still between rounds.

The labelled documents get anchor positions before any purchase. Each round's map is the linear
projection that puts them nearest to their anchors, so only what the pairs have changed moves:
the target documents.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from htla.completion.solution import StepCallback
from htla.compute.splits import Splits
from htla.datasets.classes import members
from htla.experiments.active_run import ActiveRunJob
from htla.models.featurized import FeaturizedTask
from htla.models.svm import LatentSVM
from htla.numerics import Floats, Labels


class DocumentMap(NamedTuple):
    documents: pd.DataFrame  # Each one's x and y, role, classes and text.
    anchors: Floats


def document_map(
    splits: Splits,
    job: ActiveRunJob,
    batches: Sequence[Sequence[str]],
    on_step: StepCallback = None,
) -> DocumentMap | None:
    """The map after a round, given the ids bought in each up to it. None for a zero solution."""
    learner, oracle, _ = job.simulation(splits)
    featurized = learner.featurized
    if not (svm := learner.buy(chain(*batches), oracle).completed(on_step).svm):
        return None
    task, anchors = featurized.task, _anchor_positions(featurized, job.config.rank)
    roles = dict.fromkeys(chain(*batches), "bought") | dict.fromkeys(batches[-1], "picked")
    documents = pd.DataFrame(
        _positions(svm, featurized.labels, anchors), columns=["x", "y"]
    ).assign(
        role=[roles.get(id_, "source") for id_ in task.ids] + ["target"] * len(task.targets),
        classes=[members(label, task.several) for label in task.labels + ("",) * len(task.targets)],
        text=task.sources + task.targets,
    )
    return DocumentMap(documents, anchors)


def _anchor_positions(featurized: FeaturizedTask, rank: int) -> Floats:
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


def _positions(svm: LatentSVM, labels: Labels, anchors: Floats) -> Floats:
    """Two coordinates for every document, the source ones first."""
    rows = normalize(svm.latent)
    labelled = np.flatnonzero(labels != "")
    rows -= rows[labelled].mean(axis=0)
    # The ridge keeps directions in which the labelled documents hardly vary from being magnified.
    gram = rows[labelled].T @ rows[labelled] + 1e-3 * len(labelled) * np.eye(rows.shape[1])
    return np.asarray(rows @ np.linalg.solve(gram, rows[labelled].T @ anchors))
