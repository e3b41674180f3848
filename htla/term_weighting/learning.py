"""Fitting g: a softmax likelihood over the test documents of many tasks, with an L2 penalty."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import log_softmax

from htla.errors import InputError
from htla.numerics import Floats, Indices
from htla.term_weighting import weighting
from htla.term_weighting.statistics import ClassStatistics
from htla.term_weighting.tasks import FewShotTask
from htla.term_weighting.weighting import Weighting, normalized_counts

PENALTIES = 1.0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7
MAX_POINTS = 20_000  # Among which the landmarks are chosen.


class Likelihood(NamedTuple):
    """`features[j, k]` is `Σ_i φ(u_ki) x_i` for test document j and class k."""

    features: Floats
    truth: Indices

    def loss(self, beta: Floats, penalty: float) -> tuple[float, Floats]:
        """The mean of −log p, plus `penalty·‖β‖²`; and its gradient."""
        logs, right = log_softmax(self.features @ beta, axis=1), self._right
        errors = np.exp(logs)
        errors[right] -= 1
        gradient = np.tensordot(errors, self.features) / len(logs) + 2 * penalty * beta
        return float(penalty * beta @ beta - logs[right].mean()), gradient

    def curvature(self, beta: Floats, penalty: float) -> Floats:
        chances = np.exp(log_softmax(self.features @ beta, axis=1))[..., None]
        gaps = self.features - (chances * self.features).sum(axis=1, keepdims=True)
        rows = (np.sqrt(chances) * gaps).reshape(-1, len(beta))
        return np.asarray(rows.T @ rows / len(gaps) + 2 * penalty * np.eye(len(beta)))

    def best(self, penalty: float, start: Floats | None = None) -> Floats:
        start = np.zeros(self.features.shape[2]) if start is None else start
        options = {"gtol": 1e-6, "initial_trust_radius": 10, "max_trust_radius": 1e6}
        found = minimize(
            self.loss, start, (penalty,), "trust-exact", True, self.curvature, options=options
        )
        return np.asarray(found.x)

    def tuned_penalty(self) -> float:
        """The best for the last third of the documents, when fitted to the others."""
        cut = max(2 * len(self.truth) // 3, 1)
        fitting = Likelihood(self.features[:cut], self.truth[:cut])
        judging = Likelihood(self.features[cut:], self.truth[cut:])
        beta, losses = None, []
        for penalty in PENALTIES:
            beta = fitting.best(penalty, beta)
            losses.append(judging.loss(beta, 0)[0])
        return PENALTIES[int(np.argmin(losses))]

    @property
    def _right(self) -> tuple[Indices, Indices]:
        return np.arange(len(self.truth)), self.truth


class HeldOutDocuments(NamedTuple):
    """A task's test documents, and the statistics of just the words that they have."""

    x: sparse.csr_array
    points: Floats  # A row for each class and word.
    truth: Indices
    classes: int

    @classmethod
    def of(cls, task: FewShotTask) -> "HeldOutDocuments":
        columns = np.unique(task.test.indices)
        u = ClassStatistics.of(task.train, task.train_classes).at(columns)
        x = normalized_counts(task.test)[:, columns]
        return cls(x, weighting.encode_statistics(u), task.test_classes, len(task.names))

    def features(self, phi: Callable[[Floats], Floats]) -> Floats:
        values = phi(self.points)
        values = values.reshape(self.classes, self.x.shape[1], values.shape[1])
        return np.stack([self.x @ own for own in values], axis=1)


def learn(
    tasks: Sequence[FewShotTask],
    form: str,
    penalty: float | None = None,
    *,
    by_ngrams: bool = False,
) -> Weighting:
    """The tasks must all have as many classes. With no `penalty`, it is tuned on them."""
    questions = [HeldOutDocuments.of(task) for task in tasks]
    points = np.vstack([each.points for each in questions])
    if not len(points):
        raise InputError("No task's test documents share a word with its training documents.")
    kernel = None
    if form == "kernel":
        kernel = weighting.NystromKernel.among(points[:: -(-len(points) // MAX_POINTS)])
    phi = kernel.similarity if kernel else weighting.linear_features
    features = np.concatenate([each.features(phi) for each in questions])
    features -= features.mean(axis=1, keepdims=True)  # The softmax ignores it, but rounding not.
    if kernel:
        basis = kernel.whitening()
    else:  # So that the penalty treats every feature alike.
        sizes = features.std(axis=(0, 1))
        basis = np.diag(1 / np.where(sizes > 1e-9, sizes, np.inf))
    likelihood = Likelihood(features @ basis, np.concatenate([each.truth for each in questions]))
    penalty = likelihood.tuned_penalty() if penalty is None else penalty
    return Weighting(basis @ likelihood.best(penalty), kernel, penalty, by_ngrams)
