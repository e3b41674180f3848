"""The estimator with a learned term weighting."""

import os
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from htla.errors import InputError
from htla.estimators.base import RANDOM_STATE, Classifier
from htla.features.languages import featurize_texts
from htla.numerics import Floats, Stream, seeded_rng
from htla.settings import ExperimentConfig, SamplingConfig, parse_choices
from htla.settings.kinds import Setting
from htla.settings.signatures import taking
from htla.weighting.classifiers import LEARNED_FORMS
from htla.weighting.forms import Weighting, normalized_counts
from htla.weighting.learning import learn
from htla.weighting.statistics import ClassStatistics
from htla.weighting.tasks import TopicCorpus

_FORM = Setting(
    "kernel",
    "The features φ",
    "An RBF kernel's Nyström features, or products of the statistics.",
    takes='{"kernel", "linear"}',
)
_LEARNING = {"form": _FORM, "random_state": RANDOM_STATE, **SamplingConfig.settings()}


class WeightingClassifier(Classifier):
    """Classify texts from a few examples a class, with a term weighting learned on other topics.

    Get one from `learn` or `load`, then `fit` it to the classes at hand.

    Parameters
    ----------
    weighting : Weighting
        The learned weight function g.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.
    coef_ : ndarray of shape (n_classes, n_terms)
        θ, the weight of each term of the training texts in each class.

    Notes
    -----
    Class k scores `Σ_i θ_ki x_i`, where x is `log(1 + count)` at unit length and `θ_ki = g(u_ki)`
    is a function of term i's training statistics in class k. As in [1]_, `g(u) = βᵀφ(u)` minimises
    the mean softmax loss on the test documents of many small tasks, plus `penalty·‖β‖²`.

    References
    ----------
    .. [1] C. B. Do and A. Y. Ng, "Transfer Learning for Text Classification", NIPS 2005.

    Examples
    --------
    >>> texts, topics = ["red sun", "hot sun", "cold sea", "deep sea"], [0, 0, 1, 1]
    >>> model = WeightingClassifier.learn(texts, topics, train=1, learning_tasks=10)
    >>> model.save("g.json")
    >>> model = WeightingClassifier.load("g.json")
    >>> model = model.fit(["ripe apple", "fast car"], ["fruit", "vehicle"])
    >>> model.score(["an apple", "a car"], ["fruit", "vehicle"])
    1.0
    """

    def __init__(self, weighting: Weighting) -> None:
        self.weighting = weighting

    @classmethod
    @taking(_LEARNING)
    def learn(cls, X: Iterable[str], y: Any, **keywords: Any) -> Self:
        """Learn the weight function g from small tasks sampled from labelled texts.

        Parameters
        ----------
        X : iterable of str, of length n_texts
            Texts on any topics. Two topics or more need `train + test` different texts each.
        y : array-like of shape (n_texts,)
            Their topics.
        {parameters}

        Returns
        -------
        classifier : WeightingClassifier
            It is not yet fitted.
        """
        config = SamplingConfig.from_options(keywords)
        (form,) = parse_choices("form", [keywords["form"]], LEARNED_FORMS)
        texts = _check_texts(X)
        topics = TopicCorpus.of(texts, list(map(str, _check_labels(y, texts))))
        rng = seeded_rng(
            ExperimentConfig(seed=keywords["random_state"]).seed, Stream.LEARNING_TASKS
        )
        usable = topics.usable_topics(config.train + config.test, 2)
        tasks = topics.sample(usable, config, config.learning_tasks, rng)
        return cls(learn(tasks, form, config.penalty, by_ngrams=topics.by_ngrams))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Load a weight function that `save` or `htla meta --save` wrote.

        Parameters
        ----------
        path : str or path-like
            The JSON file. A damaged one, or a later format, raises `InputError`.

        Returns
        -------
        classifier : WeightingClassifier
            It is not yet fitted.
        """
        return cls(Weighting.load(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the weight function, and nothing of the texts that it was learned from or fitted to.

        Parameters
        ----------
        path : str or path-like
            The JSON file to write.
        """
        self.weighting.save(path)

    def fit(self, X: Iterable[str], y: Any) -> Self:
        """Compute each class's term weights from labelled texts. g itself does not change.

        Parameters
        ----------
        X : iterable of str, of length n_texts
            The training texts. One for each class is enough.
        y : array-like of shape (n_texts,)
            Their labels, in two classes or more.

        Returns
        -------
        self : WeightingClassifier
        """
        texts = _check_texts(X)
        classes, codes = np.unique(_check_labels(y, texts), return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"y must have two classes or more, and has {len(classes)}.")
        self._features = featurize_texts(texts, self.weighting.by_ngrams)
        counts = self._features.occurrences()
        if not counts.nnz:
            raise InputError("The texts have no words.")
        self.coef_ = ClassStatistics.of(counts, codes).weights(self.weighting)
        self.classes_ = classes
        return self

    def _scores(self, X: Iterable[str]) -> Floats:
        check_is_fitted(self)
        texts = _check_texts(X)
        counts = self._features.occurrences(texts)[-len(texts) :, : self.coef_.shape[1]]
        return np.asarray(normalized_counts(counts) @ self.coef_.T)


def _check_texts(X: Iterable[str]) -> list[str]:
    texts = list(X)
    if isinstance(X, str) or not texts or not all(isinstance(entry, str) for entry in texts):
        raise InputError("X must be a list of texts.")
    return texts


def _check_labels(y: Any, texts: list[str]) -> Any:
    if np.shape(y) != (len(texts),):
        raise InputError(f"y must have one entry for each of the {len(texts):,} texts.")
    return np.asarray(y)
