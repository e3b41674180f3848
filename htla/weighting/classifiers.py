"""The learned weightings and their baselines, each tuned on the same tasks and tested alike."""

import warnings
from collections.abc import Callable, Sequence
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
from htla.weighting.forms import normalized_counts
from htla.weighting.learning import learn
from htla.weighting.statistics import ClassStatistics, WeightFunction, naive_bayes, rocchio
from htla.weighting.tasks import FewShotTask

TUNING_TASKS = 100  # Enough to choose among a few settings.

Classify = Callable[[FewShotTask], Indices]


class TrainedClassifier(NamedTuple):
    classify: Classify
    setting: str


class Classifier(NamedTuple):
    title: str
    # From the learning tasks and the penalty, which only a learned g uses.
    train: Callable[[Sequence[FewShotTask], float | None], TrainedClassifier]


def accuracy(classify: Classify, task: FewShotTask) -> float:
    if not task.columns.size:  # With no word to go by, any class will do.
        return float(np.mean(task.y_test == 0))
    return float(np.mean(classify(task) == task.y_test))


def predict_with_weighting(g: WeightFunction, task: FewShotTask) -> Indices:
    weights = ClassStatistics.of(task.train, task.y_train).weights(g)
    return np.asarray(np.argmax(normalized_counts(task.test) @ weights.T, axis=1))


def _term_features(task: FewShotTask, features: str) -> tuple[Floats, Floats, Floats]:
    """The training rows, the test rows and the IDF. With `unit`, row × IDF has unit length."""
    train, test = task.train.toarray(), task.test.toarray()
    idf = np.log(len(train) / np.count_nonzero(train, axis=0))
    if features != "counts":
        train, test = np.log1p(train), np.log1p(test)
    if features == "unit":
        train, test = _normalize(train, idf), _normalize(test, idf)
    return train, test, idf


def _normalize(rows: Floats, idf: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows * idf, axis=1, keepdims=True), 1e-12))


def naive_bayes_scores(task: FewShotTask, features: str, smoothing: float) -> Floats:
    train, test, idf = _term_features(task, features)
    if features == "unit":  # After Rennie et al. (2003).
        train, test = train * idf, test * idf
    statistics = ClassStatistics.of(sparse.csr_array(train), task.y_train)
    weights = statistics.weights(naive_bayes(smoothing, len(idf)))
    return np.asarray(test @ weights.T + np.log(statistics.class_documents / len(train)))


def rocchio_scores(task: FewShotTask, features: str, cosine: bool) -> Floats:
    train, test, idf = _term_features(task, features)
    weights = ClassStatistics.of(sparse.csr_array(train), task.y_train).weights(rocchio)
    if cosine:  # A centroid's length is one more thing that the five statistics lack.
        weights = _normalize(weights, np.divide(1, idf, out=0 * idf, where=idf > 0))
    return np.asarray(test @ weights.T)


def _linear_scores(
    estimator: Callable[..., Any], task: FewShotTask, idf_floor: float, C: float
) -> Floats:
    train, test, idf = _term_features(task, "log")
    train, test = (_normalize(rows, idf + idf_floor) * (idf + idf_floor) for rows in (train, test))
    # The weights lie in the span of the training rows, so those few coordinates are enough.
    values, axes = np.linalg.eigh(train @ train.T)
    basis = train.T @ axes / np.sqrt(np.maximum(values, 1e-12))
    with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
        # Two documents a class are few on purpose, and a slow setting simply scores as it is.
        warnings.simplefilter("ignore", ConvergenceWarning)
        scores = estimator(C=C).fit(train @ basis, task.y_train).decision_function(test @ basis)
    return np.asarray(scores if scores.ndim == 2 else np.column_stack([-scores, scores]))


def _baseline(title: str, scores: Callable[..., Floats], **grid: Sequence[Any]) -> Classifier:
    """A fixed formula, with the setting from `grid` that does best on the learning tasks."""

    def configure(values: Sequence[Any]) -> TrainedClassifier:
        setting = dict(zip(grid, values, strict=True))
        description = " ".join(f"{name}={value}" for name, value in setting.items())
        return TrainedClassifier(lambda task: scores(task, **setting).argmax(axis=1), description)

    def tune(tasks: Sequence[FewShotTask], _: float | None) -> TrainedClassifier:
        def total_accuracy(candidate: TrainedClassifier) -> float:
            return sum(accuracy(candidate.classify, task) for task in tasks[:TUNING_TASKS])

        return max(map(configure, product(*grid.values())), key=total_accuracy)

    return Classifier(title, tune)


def _learn(form: str, tasks: Sequence[FewShotTask], penalty: float | None) -> TrainedClassifier:
    g = learn(tasks, form, penalty)
    return TrainedClassifier(partial(predict_with_weighting, g), f"penalty={g.penalty:g}")


def _linear(title: str, estimator: Callable[..., Any], c_values: Sequence[float]) -> Classifier:
    return _baseline(title, partial(_linear_scores, estimator), idf_floor=(0, 1), C=c_values)


_FEATURES = "counts", "log", "unit"
_SVM = partial(LinearSVC, random_state=0)
LEARNED_FORMS = "linear", "kernel"
CLASSIFIERS = {
    "linear": Classifier("Learned g, linear", partial(_learn, "linear")),
    "kernel": Classifier("Learned g, kernel", partial(_learn, "kernel")),
    "naive-bayes": _baseline(
        "Naive Bayes", naive_bayes_scores, features=_FEATURES, smoothing=(0.01, 0.1, 1)
    ),
    # Rocchio's classifier, which Do and Ng name after its weights.
    "rocchio": _baseline("TF-IDF", rocchio_scores, features=_FEATURES, cosine=(True, False)),
    "svm": _linear("SVM, one against all", _SVM, (0.1, 1, 10)),
    "multiclass-svm": _linear(
        "SVM, multiclass", partial(_SVM, multi_class="crammer_singer"), (0.1, 1, 10)
    ),
    "softmax": _linear("Softmax regression", LogisticRegression, (1, 10, 100)),
}
