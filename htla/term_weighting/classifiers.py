"""The learned functions and their rivals, each tuned on the same tasks and tested alike."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from htla.numerics import Floats, Indices
from htla.term_weighting.learning import learn
from htla.term_weighting.statistics import ClassStatistics, WeightFunction, naive_bayes, rocchio
from htla.term_weighting.tasks import FewShotTask
from htla.term_weighting.weighting import normalized_counts

TUNING_TASKS = 100  # Enough to choose among a few settings.

Classify = Callable[[FewShotTask], Indices]


class Trained(NamedTuple):
    classify: Classify
    setting: str


def accuracy(classify: Classify, task: FewShotTask) -> float:
    if not task.columns.size:  # With no word to go by, any class will do.
        return float(np.mean(task.test_classes == 0))
    return float(np.mean(classify(task) == task.test_classes))


def predict_with_weighting(g: WeightFunction, task: FewShotTask) -> Indices:
    weights = ClassStatistics.of(task.train, task.train_classes).weights(g)
    return np.asarray(np.argmax(normalized_counts(task.test) @ weights.T, axis=1))


def _weighted(task: FewShotTask, features: str) -> tuple[Floats, Floats, Floats]:
    """Both sets of rows, and the IDF. With `unit`, a row times the IDF has unit length."""
    train, test = task.train.toarray(), task.test.toarray()
    idf = np.log(len(train) / np.count_nonzero(train, axis=0))
    if features == "counts":
        return train, test, idf
    train, test = np.log1p(train), np.log1p(test)
    return (train, test, idf) if features == "log" else (_unit(train, idf), _unit(test, idf), idf)


def _unit(rows: Floats, idf: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows * idf, axis=1, keepdims=True), 1e-12))


def bayes_scores(task: FewShotTask, features: str, smoothing: float) -> Floats:
    train, test, idf = _weighted(task, features)
    if features == "unit":  # After Rennie et al. (2003).
        train, test = train * idf, test * idf
    found = ClassStatistics.of(sparse.csr_array(train), task.train_classes)
    weights = found.weights(naive_bayes(smoothing, len(idf)))
    return np.asarray(test @ weights.T + np.log(found.documents / len(train)))


def rocchio_scores(task: FewShotTask, features: str, cosine: bool) -> Floats:
    train, test, idf = _weighted(task, features)
    weights = ClassStatistics.of(sparse.csr_array(train), task.train_classes).weights(rocchio)
    if cosine:  # A centroid's length is one more thing that the five statistics lack.
        weights = _unit(weights, np.divide(1, idf, out=0 * idf, where=idf > 0))
    return np.asarray(test @ weights.T)


def _linear_scores(
    make: Callable[..., Any], task: FewShotTask, idf_floor: float, C: float
) -> Floats:
    train, test, idf = _weighted(task, "log")
    train, test = (_unit(rows, idf + idf_floor) * (idf + idf_floor) for rows in (train, test))
    # The weights lie in the span of the training rows, so those few coordinates are enough.
    values, axes = np.linalg.eigh(train @ train.T)
    basis = train.T @ axes / np.sqrt(np.maximum(values, 1e-12))
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        # Two documents a class are few on purpose, and a slow setting simply scores as it is.
        warnings.simplefilter("ignore", ConvergenceWarning)
        scores = make(C=C).fit(train @ basis, task.train_classes).decision_function(test @ basis)
    return np.asarray(scores if scores.ndim == 2 else np.column_stack([-scores, scores]))


def _tuned(
    scores: Callable[..., Floats],
    grid: Mapping[str, Sequence[Any]],
    tasks: Sequence[FewShotTask],
    _: Any,
) -> Trained:
    def trained(values: Sequence[Any]) -> Trained:
        setting = dict(zip(grid, values, strict=True))
        told = " ".join(f"{name}={value}" for name, value in setting.items())
        return Trained(lambda task: scores(task, **setting).argmax(axis=1), told)

    rivals = map(trained, product(*grid.values()))
    return max(
        rivals, key=lambda own: sum(accuracy(own.classify, task) for task in tasks[:TUNING_TASKS])
    )


def _learned(form: str, tasks: Sequence[FewShotTask], penalty: float | None) -> Trained:
    g = learn(tasks, form, penalty)
    return Trained(partial(predict_with_weighting, g), f"penalty={g.penalty:g}")


class Classifier(NamedTuple):
    title: str
    train: Callable[
        [Sequence[FewShotTask], float | None], Trained
    ]  # Only a learned g takes the penalty.


def _baseline(title: str, scores: Callable[..., Floats], **grid: Sequence[Any]) -> Classifier:
    return Classifier(title, partial(_tuned, scores, grid))


def _linear(title: str, make: Callable[..., Any], costs: Sequence[float]) -> Classifier:
    return _baseline(title, partial(_linear_scores, make), idf_floor=(0, 1), C=costs)


_FEATURES = "counts", "log", "unit"
_SVM = partial(LinearSVC, random_state=0)
LEARNED_FORMS = "linear", "kernel"
CLASSIFIERS = {
    "linear": Classifier("Learned g, linear", partial(_learned, "linear")),
    "kernel": Classifier("Learned g, kernel", partial(_learned, "kernel")),
    "naive-bayes": _baseline(
        "Naive Bayes", bayes_scores, features=_FEATURES, smoothing=(0.01, 0.1, 1)
    ),
    "rocchio": _baseline("Rocchio", rocchio_scores, features=_FEATURES, cosine=(True, False)),
    "svm": _linear("SVM, one against all", _SVM, (0.1, 1, 10)),
    "multiclass-svm": _linear(
        "SVM, multiclass", partial(_SVM, multi_class="crammer_singer"), (0.1, 1, 10)
    ),
    "softmax": _linear("Softmax regression", LogisticRegression, (1, 10, 100)),
}
