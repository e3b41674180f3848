"""Fitting g: a softmax likelihood over the test documents of many tasks, with an L2 penalty."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from htla.errors import InputError
from htla.numerics import Floats, Indices
from htla.weighting import forms
from htla.weighting.forms import Weighting, normalized_counts
from htla.weighting.statistics import ClassStatistics
from htla.weighting.tasks import FewShotTask

PENALTIES = 1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7
MAX_POINTS = 20_000  # Among which the landmarks are chosen.


class SoftmaxLikelihood(NamedTuple):
    """`features[j, k]` is `Σ_i φ(u_ki) x_i` for test document j and class k."""

    features: Floats
    y: Indices

    def loss(self, beta: Floats, penalty: float) -> tuple[float, Floats]:
        """The mean of −log p, plus `penalty·‖β‖²`; and its gradient."""
        log_probabilities = log_softmax(self.features @ beta, axis=1)
        correct = np.arange(len(self.y)), self.y
        residuals = np.exp(log_probabilities)
        residuals[correct] -= 1
        gradient = np.tensordot(residuals, self.features) / len(self.y) + 2 * penalty * beta
        return float(penalty * beta @ beta - log_probabilities[correct].mean()), gradient

    def hessian(self, beta: Floats, penalty: float) -> Floats:
        probabilities = np.exp(log_softmax(self.features @ beta, axis=1))[..., None]
        centred = self.features - (probabilities * self.features).sum(axis=1, keepdims=True)
        rows = (np.sqrt(probabilities) * centred).reshape(-1, len(beta))
        return np.asarray(rows.T @ rows / len(centred) + 2 * penalty * np.eye(len(beta)))

    def fit(self, penalty: float, start: Floats | None = None) -> Floats:
        start = np.zeros(self.features.shape[2]) if start is None else start
        options = {"gtol": 1e-6, "initial_trust_radius": 10, "max_trust_radius": 1e6}
        result = minimize(
            self.loss, start, (penalty,), "trust-exact", True, self.hessian, options=options
        )
        return np.asarray(result.x)

    def tune_penalty(self) -> float:
        """The penalty with the least loss on the last third of the documents, held out."""
        cut = max(2 * len(self.y) // 3, 1)
        train = SoftmaxLikelihood(self.features[:cut], self.y[:cut])
        validation = SoftmaxLikelihood(self.features[cut:], self.y[cut:])
        beta, losses = None, []
        for penalty in PENALTIES:
            beta = train.fit(penalty, beta)
            losses.append(validation.loss(beta, 0)[0])
        return PENALTIES[int(np.argmin(losses))]


class HeldOutDocuments(NamedTuple):
    """A task's test documents, and the statistics of just the words that they have."""

    x: sparse.csr_array
    points: Floats  # A row for each class and word.
    y: Indices
    n_classes: int

    @classmethod
    def of(cls, task: FewShotTask) -> "HeldOutDocuments":
        columns = np.unique(task.test.indices)
        u = ClassStatistics.of(task.train, task.y_train).for_columns(columns)
        x = normalized_counts(task.test)[:, columns]
        return cls(x, forms.encode_statistics(u), task.y_test, len(task.class_names))

    def features(self, phi: Callable[[Floats], Floats]) -> Floats:
        values = phi(self.points)
        values = values.reshape(self.n_classes, self.x.shape[1], values.shape[1])
        return np.stack([self.x @ class_values for class_values in values], axis=1)


def learn(
    tasks: Sequence[FewShotTask],
    form: str,
    penalty: float | None = None,
    *,
    by_ngrams: bool = False,
) -> Weighting:
    """Learn g from tasks that all have as many classes. With no `penalty`, it is tuned on them."""
    held_out = [HeldOutDocuments.of(task) for task in tasks]
    points = np.vstack([documents.points for documents in held_out])
    if not len(points):
        raise InputError("No task's test documents share a word with its training documents.")
    kernel = None
    if form == "kernel":
        kernel = forms.NystromKernel.fit(points[:: -(-len(points) // MAX_POINTS)])
    phi = kernel.similarity if kernel else forms.linear_features
    features = np.concatenate([documents.features(phi) for documents in held_out])
    features -= features.mean(axis=1, keepdims=True)  # The softmax ignores it, but rounding not.
    if kernel:
        basis = kernel.whitening()
    else:  # So that the penalty treats every feature alike.
        deviations = features.std(axis=(0, 1))
        basis = np.diag(1 / np.where(deviations > 1e-9, deviations, np.inf))
    y = np.concatenate([documents.y for documents in held_out])
    likelihood = SoftmaxLikelihood(features @ basis, y)
    penalty = likelihood.tune_penalty() if penalty is None else penalty
    return Weighting(basis @ likelihood.fit(penalty), kernel, penalty, by_ngrams)
