"""The estimator for two languages."""

import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from htla.active.learner import ActiveLearner
from htla.active.query import Item
from htla.active.strategies import parse_strategies, resolve
from htla.active.strategy import Strategy
from htla.datasets.classes import chosen, indicators
from htla.datasets.metrics import macro_f1
from htla.errors import InputError
from htla.estimators import inputs
from htla.estimators import labels as user_labels
from htla.estimators.base import RANDOM_STATE, Classifier
from htla.features.words import word_key
from htla.models.predictor import Predictor
from htla.models.shares import check_shares
from htla.models.thresholds import check_recall
from htla.numerics import BLAS_THREADS, Floats
from htla.settings import (
    ESTIMATOR_STRATEGY,
    PROJECT_SETTINGS,
    ExperimentConfig,
    LearnerConfig,
    parse_choices,
)
from htla.settings.kinds import Setting
from htla.settings.signatures import documented, taking

_SETTINGS = PROJECT_SETTINGS | {
    "strategy": Setting(
        ESTIMATOR_STRATEGY,
        "How `propose` chooses",
        'A name as in `run`, or your own, as `Query` describes. We recommend "mixed", which '
        "proposes single words too, and needs text.",
        takes="str, callable or object",
    ),
    "random_state": RANDOM_STATE,
}


class CrossLanguageClassifier(Classifier):
    """Learn from labelled documents in one language to label those in another.

    The languages are linked by translated documents, called pairs. `fit` takes the documents,
    `propose` chooses which to translate, and `receive` learns from their translations.
    `receive_labels` learns from labels of target documents. The other methods take new documents,
    and need no refit.

    Parameters
    ----------
    {parameters}

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted. For an indicator matrix, its columns.

    Notes
    -----
    M has a row for each document, and a column for each term of either language. The mask P marks
    a document's own language as observed, and both for a pair. As in [1]_, the completion X
    minimises::

        ½‖P∘(X − M)‖² + γ‖X‖_* + μ‖X‖₁ + (λ/2)·MMD² / (1/n_source + 1/n_target)

    References
    ----------
    .. [1] J. T. Zhou, S. J. Pan, I. W. Tsang and S.-S. Ho, "Transfer Learning for Cross-Language
       Text Categorization through Active Correspondences Construction", AAAI 2016.

    Examples
    --------
    >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
    >>> german = ["gut Essen", "schlecht Essen"]
    >>> model = CrossLanguageClassifier().fit(english, labels, target=german)
    >>> translator = {"good": "gut", "bad": "schlecht"}
    >>> model = model.receive({row: translator[english[row]] for row in model.propose(k=2)})
    >>> model.score(german, ["+", "-"])
    1.0
    >>> model = model.receive_labels({0: "+"})
    >>> (model.predict_proba(["gut"]) > 0.5).tolist()
    [[True, False]]

    With single words:

    >>> model = CrossLanguageClassifier(strategy="words").fit(english, labels, target=german)
    >>> {word: model.example(word) for word in sorted(model.propose(k=2))}
    {'bad': 'bad', 'good': 'good'}
    >>> model.receive({"good": ["gut", "fein"], "bad": "schlecht"}).predict(["fein"]).tolist()
    ['+']

    With several labels a document:

    >>> english = ["food please", "water please", "food, water please", "hello", "thanks"] * 2
    >>> needs = [{"food"}, {"water"}, {"food", "water"}, set(), set()] * 2
    >>> spanish = ["comida ya", "agua ya", "comida, agua ya", "hola", "gracias"]
    >>> glossary = {"food": "comida", "water": "agua"}
    >>> model = CrossLanguageClassifier().fit(english, needs, target=spanish, glossary=glossary)
    >>> [sorted(classes) for classes in model.predict(spanish)]
    [['food'], ['water'], ['food', 'water'], [], []]
    """

    learner_: ActiveLearner  # With `classes_`, all that was learnt.
    _as_matrix = False  # Whether several labels came as an indicator matrix, and not as sets.
    # These only serve to tell which rows a pandas Series means.
    _index: pd.Index | None = None
    _target_index: pd.Index | None = None
    _proposed: frozenset[Item] = frozenset()

    @taking(_SETTINGS)
    def __init__(self, **keywords: Any) -> None:
        self.__dict__.update(keywords)

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        target: Any,
        translations: Mapping[Any, Any] | None = None,
        glossary: Mapping[str, Any] | None = None,
    ) -> Self:
        """Take both languages' documents, and forget any earlier translations and labels.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_source, n_source_features)
            The documents in the source language.
        y : array-like of shape (n_source,) or (n_source, n_classes)
            Their labels, with None, NaN or "" where there is none. The unlabelled documents are
            offered for translation; if all have a label, all are. For several labels a document,
            give sets of classes, or a matrix of 0 and 1 whose unlabelled rows are NaN.
        target : list of str, or {array-like, sparse matrix} of shape (n_target, n_target_features)
            Unlabelled documents in the target language: text if `X` is text, otherwise features.
        translations : mapping of int to document, optional
            Translations that are already at hand, as `receive` takes them.
        glossary : mapping of str to str or list of str, optional
            Words or short phrases whose translations are already at hand.

        Returns
        -------
        self : CrossLanguageClassifier
            It can `propose`, and can predict once it has a translation.
        """
        config, strategy = LearnerConfig.from_options(self.get_params()), self._strategy()
        sources, targets = inputs.as_documents("X", X), inputs.as_documents("target", target)
        count = len(sources) if isinstance(sources, list) else sources.shape[0]
        classes, labels, several, as_matrix = user_labels.encode(y, count)
        check_shares(config.class_shares, map(str, classes.tolist()), several)
        check_recall(config.recall, map(str, classes.tolist()))
        shares, recall = (
            user_labels.encode_by_class(given, classes, labels, several)
            for given in (config.class_shares, config.recall)
        )
        config = replace(config, class_shares=shares, recall=recall)
        with threadpool_limits(BLAS_THREADS):
            featurized = inputs.featurize(sources, labels, targets, several)
        if strategy.buys_words:
            featurized.texts()  # It refuses features.
        seed = ExperimentConfig(seed=self.random_state).seed
        self.learner_, self.classes_ = ActiveLearner(featurized, config, seed), classes
        self._index, self._target_index = inputs.index_of(X, y), inputs.index_of(target)
        self._proposed, self._as_matrix = frozenset(), as_matrix
        pairs = {} if translations is None or not len(translations) else self._pairs(translations)
        if glossary is not None:
            if not hasattr(glossary, "items"):
                raise InputError("Give the glossary as a mapping from words to translations.")
            pairs = {**inputs.word_pairs(glossary.items()), **pairs}
        return self._learn(self._with_pairs(pairs))

    def propose(self, k: int = ExperimentConfig.k) -> Any:
        """Choose what to translate next. The choice only changes after `receive`.

        Parameters
        ----------
        k : int, default=20
            The number of documents or words.

        Returns
        -------
        rows : ndarray of int, of shape (n_proposed,)
            Rows of the `X` given to `fit`, best first; fewer than `k` when the pool runs out.
            With a strategy that buys words, the array holds objects, and a str is a single word.
        """
        learner, strategy = self._learner(), self._strategy()
        with threadpool_limits(BLAS_THREADS):
            items = learner.propose(strategy, ExperimentConfig(k).k).items
        self._proposed = self._proposed.union(items)
        return np.array(items, dtype=object if strategy.buys_words else np.intp)

    def example(self, word: str) -> str:
        """Find a sentence that shows a translator how a proposed word is used.

        Parameters
        ----------
        word : str
            A word of the source language.

        Returns
        -------
        sentence : str
            From the `X` given to `fit`; empty if none has the word.
        """
        return self._learner().featurized.example(word_key(word))

    def receive(self, translations: Mapping[Any, Any]) -> Self:
        """Add translations, and refit.

        Parameters
        ----------
        translations : mapping of int to str, or to an array of shape (n_target_features,)
            By position in the `X` given to `fit`. A row's earlier translation is replaced.
            A pandas Series may have the index of `X` instead, as `column.iloc[rows]` does.
            A key may also be a word of `X`, with one translation, a list of several, or None.
            A word with none is not proposed again.

        Returns
        -------
        self : CrossLanguageClassifier

        Raises
        ------
        InputError
            If a translation is malformed, a Series could mean other rows, or the completion is
            zero. The estimator is unchanged.
        """
        return self._learn(self._with_pairs(self._pairs(translations)))

    def receive_labels(self, labels: Mapping[int, Any], *, random: bool = True) -> Self:
        """Add labels of target documents, and refit. They do not change what `propose` chooses.

        Parameters
        ----------
        labels : mapping of int to label
            By position in the `target` given to `fit`. A row's earlier label is replaced. Several
            labels are a set, or a row of 0 and 1 if `y` was a matrix.
        random : bool, default=True
            Whether these documents were drawn at random. Only then do their labels estimate the
            class shares and calibrate `predict_proba`. Pass False for any that you chose.

        Returns
        -------
        self : CrossLanguageClassifier

        Raises
        ------
        InputError
            If a row is no target document, or a label is not in `classes_`. The estimator is
            unchanged.
        """
        learner = self._learner()
        added = self._encoded(labels, learner.featurized.n_target, self._target_index)
        return self._learn(learner.with_labels(learner.labels.added(added, random=random)))

    def predict(self, X: Any) -> Any:
        """Predict the classes of each document, in the form that `y` had.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_documents, n_features)
            Documents in the target language, of the kind that `fit` was given.

        Returns
        -------
        labels : ndarray of shape (n_documents,) or (n_documents, n_classes)
            A class for each document, a set of classes, or a row of 0 and 1.
        """
        if not self._several:
            return super().predict(X)
        given = chosen(self._scores(X), several=True)
        return given.astype(int) if self._as_matrix else user_labels.as_sets(given, self.classes_)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Measure the accuracy, or with several labels a document, the macro-F1.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_documents, n_features)
            Documents in the target language, of the kind that `fit` was given.
        y : array-like of shape (n_documents,) or (n_documents, n_classes)
            Their true labels, in the form that `fit` was given.
        sample_weight : array-like of shape (n_documents,), optional
            How much each document counts.

        Returns
        -------
        score : float
        """
        if not self._several:
            return float(super().score(X, y, sample_weight))
        given = chosen(self._scores(X), several=True)
        rows = np.asarray(y.toarray() if sparse.issparse(y) else y) if self._as_matrix else y
        truth = self._encoded(dict(enumerate(rows)), len(given), None)
        if len(truth) != len(given):
            raise InputError(f"y must have one entry for each of the {len(given):,} rows of X.")
        weights = np.ones(len(given)) if sample_weight is None else np.asarray(sample_weight, float)
        return float(
            macro_f1(weights, indicators([*truth.values()], self.learner_.classes, True), given)
        )

    def predict_proba(self, X: Any) -> Floats:
        """Estimate the probability of each class.

        They are calibrated on the random labels from `receive_labels`. Without
        those they are rough, and far too sure if the class shares differ from those assumed.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_documents, n_features)
            Documents in the target language, of the kind that `fit` was given.

        Returns
        -------
        probabilities : ndarray of shape (n_documents, n_classes)
            In the order of `classes_`. With several labels a document, they need not add up to 1.
        """
        scores = self._scores(X)
        with threadpool_limits(BLAS_THREADS):  # Several labels' scores are logits already.
            scale = 1.0 if self._several else self.learner_.calibration().scale
        return self.learner_.classifier().probabilities(scores, scale)

    def transform(self, X: Any, *, language: Literal["source", "target"] = "target") -> Floats:
        """Project documents into the latent space that both languages share.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_documents, n_features)
            Documents in `language`, of the kind that `fit` was given.
        language : {"target", "source"}, default="target"
            The documents' language.

        Returns
        -------
        latent : ndarray of shape (n_documents, n_factors)
            At most `rank` latent factors. They change with each `receive`.
        """
        is_source = parse_choices("language", [language], ("source", "target")) == ("source",)
        predictor, featurized = self._predictor(), self.learner_.featurized
        like = featurized.source if is_source else featurized.target
        return predictor.latent(inputs.documents_like(like, "X", X), source=is_source)

    def _scores(self, X: Any) -> Floats:
        predictor, like = self._predictor(), self.learner_.featurized.target
        return predictor.scores(inputs.documents_like(like, "X", X))

    @property
    def _several(self) -> bool:
        return self._learner().featurized.several

    def _encoded(self, labels: Any, count: int, index: pd.Index | None) -> dict[int, str]:
        codes = dict(zip(self.classes_.tolist(), self.learner_.classes.tolist(), strict=True))
        return user_labels.target_labels(
            labels, codes, count, index, self._several, self._as_matrix
        )

    def _strategy(self) -> Strategy:
        if (strategy := resolve(*parse_strategies([self.strategy]))).buys_labels:
            raise InputError("Only a simulation buys labels as a strategy. Use receive_labels.")
        return strategy

    def _learner(self) -> ActiveLearner:
        check_is_fitted(self, "learner_")
        return self.learner_

    def _predictor(self) -> Predictor:
        if not self._learner().is_taught:
            raise InputError("Nothing links the languages yet: `receive` some translations first.")
        return self.learner_.predictor()

    def _pairs(self, translations: Any) -> dict[Any, Any]:
        return inputs.pairs(translations, self._learner().featurized, self._index, self._proposed)

    def _with_pairs(self, pairs: Mapping[Any, Any]) -> ActiveLearner:
        blank = {word for word, cell in pairs.items() if isinstance(word, str) and not cell}
        translated = {item: given for item, given in pairs.items() if item not in blank}
        return self.learner_.receive(translated).skip(blank)

    def _learn(self, learner: ActiveLearner) -> Self:
        """Fit this learner now, so that a failure leaves the estimator as it was."""
        if learner.is_taught:
            with threadpool_limits(BLAS_THREADS):
                if learner.predictions() is None:
                    raise InputError("The completion is zero: gamma or mu erases every word.")
            if not learner.summary.converged:
                warnings.warn("The solver did not converge.", ConvergenceWarning, stacklevel=3)
        self.learner_ = learner
        return self


CrossLanguageClassifier.__doc__ = documented(CrossLanguageClassifier, _SETTINGS)
