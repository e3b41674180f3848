"""The scikit-learn classifier that weights words by a learned g."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from htla.arrays import Floats, Stream, generator
from htla.errors import InputError
from htla.features.languages import counted_texts
from htla.meta.classifiers import LEARNED
from htla.meta.learning import learn
from htla.meta.statistics import Statistics
from htla.meta.tasks import Topics
from htla.meta.weighting import Weighting, as_asked
from htla.settings import Plan, Sampling, chosen


class WeightingClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Labels texts from a few examples a class. Get one from `learn` or `load`, then `fit` it."""

    def __init__(self, weighting: Weighting) -> None:
        self.weighting = weighting

    @classmethod
    def learn(
        cls,
        X: Iterable[str],
        y: Any,
        *,
        form: str = "kernel",
        random_state: int = Plan.seed,
        **sampling: Any,
    ) -> Self:
        """Learn g from other topics' texts. `sampling` takes the flags of `htla meta`."""
        (form,), sizes = chosen("form", [form], LEARNED), Sampling(**sampling)
        texts = _texts(X)
        topics = Topics.of(texts, list(map(str, _labels(y, texts))))
        rng = generator(Plan(seed=random_state).seed, Stream.LEARNING_TASKS)
        usable = topics.usable(sizes.train + sizes.test, 2)
        tasks = topics.sample(usable, sizes, sizes.learning_tasks, rng)
        return cls(learn(tasks, form, sizes.penalty, by_parts=topics.by_parts))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        return cls(Weighting.load(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Saves g, and nothing of the texts that it was learned from or fitted to."""
        self.weighting.save(path)

    def fit(self, X: Iterable[str], y: Any) -> Self:
        texts = _texts(X)
        classes, numbers = np.unique(_labels(y, texts), return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"y must have two classes or more, and has {len(classes)}.")
        self._known = counted_texts(texts, self.weighting.by_parts)
        counts = self._known.terms().counts
        if not counts.nnz:
            raise InputError("The texts have no words.")
        self.classes_, self.coef_ = classes, Statistics.of(counts, numbers).weights(self.weighting)
        return self

    def decision_function(self, X: Iterable[str]) -> Floats:
        scores = self._scores(X)
        return scores if scores.shape[1] > 2 else scores[:, 1] - scores[:, 0]

    def predict(self, X: Iterable[str]) -> Any:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def _scores(self, X: Iterable[str]) -> Floats:
        check_is_fitted(self)
        texts = _texts(X)
        counts = self._known.terms(texts).counts[-len(texts) :, : self.coef_.shape[1]]
        return np.asarray(as_asked(counts) @ self.coef_.T)


def _texts(given: Iterable[str]) -> list[str]:
    texts = list(given)
    if isinstance(given, str) or not texts or not all(isinstance(each, str) for each in texts):
        raise InputError("X must be a list of texts.")
    return texts


def _labels(y: Any, texts: list[str]) -> Any:
    if np.shape(y) != (len(texts),):
        raise InputError(f"y must have one entry for each of the {len(texts):,} texts.")
    return np.asarray(y)
