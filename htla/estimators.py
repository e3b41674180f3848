"""The scikit-learn estimators."""

import hashlib
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted
from threadpoolctl import threadpool_limits

from htla.active.learner import ActiveLearner
from htla.active.strategies import STRATEGIES
from htla.config import ExperimentConfig, LearnerConfig, SamplingConfig, parse_choices
from htla.datasets.task import Task
from htla.errors import InputError
from htla.features.languages import VectorFeatures, featurize_texts
from htla.features.text import fold_text
from htla.models.featurized import FeaturizedTask
from htla.models.predictor import Predictor
from htla.numerics import BLAS_THREADS, Floats, Indices, Stream, seeded_rng
from htla.term_weighting.classifiers import LEARNED_FORMS
from htla.term_weighting.learning import learn
from htla.term_weighting.statistics import ClassStatistics
from htla.term_weighting.tasks import TopicCorpus
from htla.term_weighting.weighting import Weighting, normalized_counts


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Predictions from the `classes_` and the `_scores` of either estimator."""

    def decision_function(self, X: Any) -> Floats:
        """Compute class scores, which are not probabilities.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_documents, n_features)
            Documents of the kind that `fit` was given, in its target language if it had one.

        Returns
        -------
        scores : ndarray of shape (n_documents, n_classes) or (n_documents,)
            With two classes, one score for each document, positive for `classes_[1]`.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> model = CrossLanguageClassifier().fit(english, labels, target=["gut Brot", "übel Brot"])
        >>> (model.receive({2: "gut", 3: "übel"}).decision_function(["gut", "übel"]) > 0).tolist()
        [False, True]
        """
        scores: Floats = self._scores(X)
        return scores if scores.shape[1] > 2 else scores[:, 1] - scores[:, 0]

    def predict(self, X: Any) -> Any:
        """Predict the class of each document.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_documents, n_features)
            Documents, as for `decision_function`.

        Returns
        -------
        labels : ndarray of shape (n_documents,)

        Examples
        --------
        >>> texts, topics = ["red sun", "hot sun", "cold sea", "deep sea"], [0, 0, 1, 1]
        >>> model = WeightingClassifier.learn(texts, topics, train=1, learning_tasks=10)
        >>> model.fit(["ripe apple", "fast car"], ["fruit", "vehicle"]).predict(["a car"]).tolist()
        ['vehicle']
        """
        best = self._scores(X).argmax(axis=1)  # First, since it checks that there was a fit.
        return self.classes_[best]


class CrossLanguageClassifier(_Classifier):
    """Learn from labelled documents in one language to label those in another.

    The languages are linked by translated documents, called pairs. `fit` takes the documents,
    `propose` chooses which to translate, and `receive` learns from their translations. The other
    methods take new documents, and need no refit.

    Parameters
    ----------
    gamma : float or "auto", default="auto"
        γ, the weight of the nuclear norm. "auto" takes it from the data's singular values.
    mu : float, default=0.0
        μ, the weight of the L1 norm. Any value above 0 makes fitting much slower.
    lam : float, default=1.0
        λ, the weight of the maximum mean discrepancy (MMD) between the languages.
    rank : int, default=60
        The largest number of latent factors.
    model : {"refined", "dmmc"}, default="refined"
        "dmmc" is the paper's linear SVM on the latent factors. "refined" also learns from the
        pairs' n-grams, from strings that the languages share, and by self-training.
    encoder : bool, default=False
        Whether to blend in a pretrained multilingual encoder. It needs text, the refined model
        and the `encoder` extra.
    pay : {"document", "word"}, default="document"
        The unit of a translation's price. With "word", "design" prefers shorter documents.
    strategy : {"design", "mmd", "random"}, default="design"
        How `propose` chooses: by optimal experimental design, by the paper's rule, or uniformly.
    random_state : int, default=0
        The seed of random picks, and of the order in which ties are broken.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels, sorted.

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
    """

    def __init__(
        self,
        *,
        gamma: float | Literal["auto"] = "auto",
        mu: float = LearnerConfig.mu,
        lam: float = LearnerConfig.lam,
        rank: int = LearnerConfig.rank,
        model: str = LearnerConfig.model,
        encoder: bool = LearnerConfig.encoder,
        pay: str = LearnerConfig.pay,
        strategy: str = "design",
        random_state: int = ExperimentConfig.seed,
    ) -> None:
        self.gamma, self.mu, self.lam, self.rank = gamma, mu, lam, rank
        self.model, self.encoder, self.pay = model, encoder, pay
        self.strategy, self.random_state = strategy, random_state

    def fit(
        self, X: Any, y: Any, *, target: Any, translations: Mapping[int, Any] | None = None
    ) -> Self:
        """Take both languages' documents, and forget any earlier translations.

        Parameters
        ----------
        X : list of str, or {array-like, sparse matrix} of shape (n_source, n_source_features)
            The documents in the source language.
        y : array-like of shape (n_source,)
            Their labels, with None, NaN or "" where there is none. The unlabelled documents are
            offered for translation; if all have a label, all are.
        target : list of str, or {array-like, sparse matrix} of shape (n_target, n_target_features)
            Unlabelled documents in the target language: text if `X` is text, otherwise features.
        translations : mapping of int to document, optional
            Translations that are already at hand, as `receive` takes them.

        Returns
        -------
        self : CrossLanguageClassifier
            It can `propose`, and can predict once it has a translation.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> german = ["gut Essen", "schlecht Essen"]
        >>> CrossLanguageClassifier().fit(english, labels, target=german).classes_.tolist()
        ['+', '-']
        """
        config = LearnerConfig.from_options(self.get_params())
        parse_choices("strategy", [self.strategy], STRATEGIES)
        sources, targets = _as_documents("X", X), _as_documents("target", target)
        keys = _duplicate_keys(sources)
        labels = self._encode_labels(y, len(keys))
        unlabelled = [row for row, label in enumerate(labels) if not label] or range(len(keys))
        pool = tuple(sorted({keys[row]: row for row in reversed(unlabelled)}.values()))
        ids = tuple(map(str, range(len(keys))))

        with threadpool_limits(BLAS_THREADS):
            if isinstance(sources, list) and isinstance(targets, list):
                featurized = FeaturizedTask(Task(ids, tuple(sources), labels, pool, tuple(targets)))
            elif sparse.issparse(sources) and sparse.issparse(targets):
                languages = VectorFeatures(sources), VectorFeatures(targets)
                task = Task(ids, ("",) * len(ids), labels, pool, ())
                featurized = FeaturizedTask(task, languages)
            else:
                raise InputError("Give both languages as text, or both as features.")
        self._duplicate_keys, self._proposed = keys, set[int]()
        indexed = (each for each in (X, y) if isinstance(each, pd.Series | pd.DataFrame))
        self._index = next((each.index for each in indexed), None)
        self._n_features = _count_features(sources), _count_features(targets)
        seed = ExperimentConfig(seed=self.random_state).seed
        self._learner = ActiveLearner(featurized, config, seed)
        self._predictor: Predictor | None = None
        return self if translations is None or not len(translations) else self.receive(translations)

    def propose(self, k: int = ExperimentConfig.k) -> Indices:
        """Choose the documents to translate next. The choice only changes after `receive`.

        Parameters
        ----------
        k : int, default=20
            The number of documents.

        Returns
        -------
        rows : ndarray of int, of shape (n_proposed,)
            Rows of the `X` given to `fit`, best first; fewer than `k` when the pool runs out.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> model = CrossLanguageClassifier().fit(english, labels, target=["gut Brot", "übel Brot"])
        >>> sorted(model.propose(k=2).tolist())
        [2, 3]
        """
        check_is_fitted(self, "_learner")
        bought = {self._duplicate_keys[row] for row in self._learner.translations}
        duplicates = [row for row, key in enumerate(self._duplicate_keys) if key in bought]
        with threadpool_limits(BLAS_THREADS):
            ids, _ = self._learner.propose(self.strategy, ExperimentConfig(k).k, (), duplicates)
        self._proposed.update(map(int, ids))
        return np.array(ids, dtype=np.intp)

    def receive(self, translations: Mapping[int, Any]) -> Self:
        """Add translations, and refit.

        Parameters
        ----------
        translations : mapping of int to str, or to an array of shape (n_target_features,)
            By position in the `X` given to `fit`. A row's earlier translation is replaced.
            A pandas Series may have the index of `X` instead, as `column.iloc[rows]` does.

        Returns
        -------
        self : CrossLanguageClassifier

        Raises
        ------
        InputError
            If a translation is malformed, a Series could mean other rows, or the completion is
            zero. The estimator is unchanged.

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> model = CrossLanguageClassifier().fit(english, labels, target=["gut Brot", "übel Brot"])
        >>> model.receive({2: "gut"}).propose().tolist()
        [3]
        """
        check_is_fitted(self, "_learner")
        if not hasattr(translations, "items"):
            raise InputError("Give the translations as a mapping from rows of X to documents.")
        if isinstance(translations, pd.Series):
            translations = translations.set_axis(self._rows_of(translations.index))
        pairs, n_source = {}, len(self._duplicate_keys)
        for row, given in translations.items():
            if not (isinstance(row, int | np.integer) and 0 <= row < n_source):
                raise InputError(f"{row!r} is no row of X, which has {n_source:,}.")
            array = given if sparse.issparse(given) else np.asarray(given, dtype=object)
            document = [given] if isinstance(given, str) else array.reshape(1, -1)
            (pairs[int(row)],) = self._check_documents(f"The translation of row {row}", document)
        if pairs:
            with threadpool_limits(BLAS_THREADS):
                learner = self._learner.refit(pairs)
                predictor = learner.predictor()
            if not predictor:
                raise InputError("The completion is zero: gamma or mu erases every word.")
            if learner.summary and not learner.summary.converged:
                warnings.warn("The solver did not converge.", ConvergenceWarning, stacklevel=2)
            self._learner, self._predictor = learner, predictor
        return self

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

        Examples
        --------
        >>> english, labels = ["good food", "bad food", "good", "bad"], ["+", "-", None, None]
        >>> model = CrossLanguageClassifier().fit(english, labels, target=["gut Brot", "übel Brot"])
        >>> good = model.receive({2: "gut", 3: "übel"}).transform(["good"], language="source")
        >>> int((model.transform(["übel", "gut"]) @ good.T).argmax())
        1
        """
        source = parse_choices("language", [language], ("source", "target")) == ("source",)
        return self._fitted_predictor().latent(
            self._check_documents("X", X, source=source), source=source
        )

    def _rows_of(self, index: pd.Index) -> tuple[Any, ...]:
        """The rows that a Series means. Its index may hold positions, or labels from that of X."""
        positions, own = tuple(index), self._index
        readings = {positions} if index.isin(range(len(self._duplicate_keys))).all() else set()
        if own is not None and index.isin(own).all():
            readings.add(tuple(own.get_indexer_for(index)))
            is_ambiguous = len(readings) > 1
        else:  # X may be a list from a shuffled table, or a part of the Series' own table.
            is_ambiguous = bool(self._proposed) if own is None else index.isin(own).any()
        if is_ambiguous:
            readings = {rows for rows in readings if self._proposed >= set(rows)}
        if len(readings) != 1 or len(rows := readings.pop()) != len(index):
            raise InputError(
                "The index of these translations does not tell which rows of X they belong to. "
                "Give them by position, as in dict(zip(rows, translations))."
            )
        return rows

    def _scores(self, X: Any) -> Floats:
        return self._fitted_predictor().scores(self._check_documents("X", X))

    def _fitted_predictor(self) -> Predictor:
        check_is_fitted(self, "_learner")
        if not self._predictor:
            raise InputError("Nothing links the languages yet: `receive` some translations first.")
        return self._predictor

    def _encode_labels(self, y: Any, count: int) -> tuple[str, ...]:
        """Set `classes_`, and return the labels as strings that sort as the classes do."""
        labels = np.asarray(y, dtype=object)
        if labels.shape != (count,):
            raise InputError(f"y must have one entry for each of the {count:,} rows of X.")
        labelled = ~pd.isna(labels)
        labelled[labelled] = labels[labelled] != ""
        classes, codes = np.unique(labels[labelled].tolist(), return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"y must have two classes or more, and has {len(classes)}.")
        self.classes_, labels = classes, np.full(count, "", dtype=object)
        labels[labelled] = [f"{code:09}" for code in codes]
        return tuple(labels)

    def _check_documents(self, name: str, data: Any, *, source: bool = False) -> list[Any]:
        documents, n_features = _as_documents(name, data), self._n_features[not source]
        if _count_features(documents) != n_features:
            kind = f"have {n_features:,} features" if n_features else "be text"
            raise InputError(f"{name} must {kind}, like that language's documents in `fit`.")
        if isinstance(documents, list):
            return documents
        return [documents[row : row + 1] for row in range(documents.shape[0])]


def _as_documents(name: str, data: Any) -> Any:
    """The user's documents as a list of strings, or as a sparse matrix."""
    if isinstance(data, str):
        raise InputError(f"{name} must be a list of documents, not one string.")
    if not sparse.issparse(data):
        data = data if hasattr(data, "__array__") else np.array(list(data), dtype=object)
        data = np.asarray(data)
        one_column = data.size and data.size == len(data)
        if one_column and any(isinstance(entry, str) for entry in data.flat):
            if not all(isinstance(entry, str) for entry in data.flat):
                raise InputError(f"{name} mixes text with missing values or numbers.")
            return [str(entry) for entry in data.flat]
    try:
        rows = sparse.csr_array(check_array(data, accept_sparse="csr", dtype=float, copy=True))
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} is neither text nor features: {error}".splitlines()[0]) from None
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def _count_features(documents: Any) -> int | None:
    """The number of columns; None for text."""
    return None if isinstance(documents, list) else documents.shape[1]


def _duplicate_keys(documents: Any) -> list[object]:
    """A key for each document, equal for duplicates."""
    if isinstance(documents, list):
        return list(map(fold_text, documents))
    spans = map(slice, documents.indptr[:-1], documents.indptr[1:])
    entries = (documents.indices[span].tobytes() + documents.data[span].tobytes() for span in spans)
    return [hashlib.sha256(entry).digest() for entry in entries]


class WeightingClassifier(_Classifier):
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
    >>> model = model.fit(["ripe apple", "fast car"], ["fruit", "vehicle"])
    >>> model.score(["an apple", "a car"], ["fruit", "vehicle"])
    1.0
    """

    def __init__(self, weighting: Weighting) -> None:
        self.weighting = weighting

    @classmethod
    def learn(
        cls,
        X: Iterable[str],
        y: Any,
        *,
        form: str = "kernel",
        random_state: int = ExperimentConfig.seed,
        classes: int = SamplingConfig.classes,
        train: int = SamplingConfig.train,
        test: int = SamplingConfig.test,
        learning_tasks: int = SamplingConfig.learning_tasks,
        penalty: float | None = None,
    ) -> Self:
        """Learn the weight function g from small tasks sampled from labelled texts.

        Parameters
        ----------
        X : iterable of str, of length n_texts
            Texts on any topics. Two topics or more need `train + test` different texts each.
        y : array-like of shape (n_texts,)
            Their topics.
        form : {"kernel", "linear"}, default="kernel"
            The features φ: an RBF kernel's Nyström features, or products of the statistics.
        random_state : int, default=0
            The seed of the sampled tasks.
        classes, train, test : int, default=10, 2 and 1
            The classes in a task, and the training and test texts in each class.
        learning_tasks : int, default=300
            The number of tasks.
        penalty : float, optional
            The weight of the ℓ2 penalty. By default, it is tuned on the tasks.

        Returns
        -------
        classifier : WeightingClassifier
            It is not yet fitted.

        Examples
        --------
        >>> texts, topics = ["red sun", "hot sun", "cold sea", "deep sea"], [0, 0, 1, 1]
        >>> model = WeightingClassifier.learn(texts, topics, train=1, penalty=0.1)
        >>> model.weighting.penalty
        0.1
        """
        (form,) = parse_choices("form", [form], LEARNED_FORMS)
        config = SamplingConfig(classes, train, test, learning_tasks, penalty)
        texts = _check_texts(X)
        topics = TopicCorpus.of(texts, list(map(str, _check_labels(y, texts))))
        rng = seeded_rng(ExperimentConfig(seed=random_state).seed, Stream.LEARNING_TASKS)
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

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> texts, topics = ["red sun", "hot sun", "cold sea", "deep sea"], [0, 0, 1, 1]
        >>> model = WeightingClassifier.learn(texts, topics, train=1, learning_tasks=10)
        >>> with TemporaryDirectory() as folder:
        ...     model.save(f"{folder}/g.json")
        ...     loaded = WeightingClassifier.load(f"{folder}/g.json")
        >>> loaded.fit(texts, topics).predict(["sun"]).tolist()
        [0]
        """
        return cls(Weighting.load(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Save the weight function, and nothing of the texts that it was learned from or fitted to.

        Parameters
        ----------
        path : str or path-like
            The JSON file to write.

        Examples
        --------
        >>> from tempfile import TemporaryDirectory
        >>> texts, topics = ["red sun", "hot sun", "cold sea", "deep sea"], [0, 0, 1, 1]
        >>> model = WeightingClassifier.learn(texts, topics, train=1, learning_tasks=10)
        >>> with TemporaryDirectory() as folder:
        ...     model.save(f"{folder}/g.json")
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

        Examples
        --------
        >>> texts, topics = ["red sun", "hot sun", "cold sea", "deep sea"], [0, 0, 1, 1]
        >>> model = WeightingClassifier.learn(texts, topics, train=1, learning_tasks=10)
        >>> model.fit(["ripe apple", "fast car"], ["fruit", "vehicle"]).classes_.tolist()
        ['fruit', 'vehicle']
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
