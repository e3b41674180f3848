"""The scikit-learn estimator."""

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
from htla.config import (
    CompletionConfig,
    ExperimentConfig,
    LearnerConfig,
    SamplingConfig,
    parse_choices,
)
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


class CrossLanguageClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns from labelled documents in one language to label those in another.

    Documents are strings, or the rows of a sparse or dense matrix. The parameters are the flags
    of `htla run`. `fit` takes the documents, `propose` asks for translations and `receive` takes
    them. The other methods take documents in the target language, and need no refit.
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
        """`X` are the source documents, and `y` their labels: None, NaN or "" where there is none.

        Those without a label are offered for translation; if all have one, all are.
        `translations` are the pairs that are already owned, by row of `X`.
        """
        gamma = None if self.gamma == "auto" else self.gamma
        config = LearnerConfig.on(
            CompletionConfig(gamma, self.mu, self.lam, self.rank),
            model=self.model,
            encoder=self.encoder,
            pay=self.pay,
        )
        parse_choices("strategy", [self.strategy], STRATEGIES)
        sources, targets = _documents("X", X), _documents("target", target)
        keys = _keys(sources)
        labels = self._encode(y, len(keys))
        unlabelled = [row for row, label in enumerate(labels) if not label] or range(len(keys))
        pool = tuple(sorted({keys[row]: row for row in reversed(unlabelled)}.values()))
        ids = tuple(map(str, range(len(keys))))

        with threadpool_limits(BLAS_THREADS):
            if isinstance(sources, list) and isinstance(targets, list):
                featurized = FeaturizedTask(Task(ids, tuple(sources), labels, pool, tuple(targets)))
            elif sparse.issparse(sources) and sparse.issparse(targets):
                task = Task(ids, ("",) * len(ids), labels, pool, ())
                featurized = FeaturizedTask(
                    task, (VectorFeatures(sources), VectorFeatures(targets))
                )
            else:
                raise InputError("Give both languages as text, or both as features.")
        self._keys = keys
        self._widths = [getattr(own, "shape", (0, None))[1] for own in (sources, targets)]
        self._learner = ActiveLearner(
            featurized, config, ExperimentConfig(seed=self.random_state).seed
        )
        self._predictor: Predictor | None = None
        return self.receive(translations) if translations else self

    def propose(self, k: int = ExperimentConfig.k) -> Indices:
        """The rows of `X` to translate next, best first. Asked again, it answers the same."""
        check_is_fitted(self, "_learner")
        have = {self._keys[row] for row in self._learner.translations}
        copies = [row for row, key in enumerate(self._keys) if key in have]
        with threadpool_limits(BLAS_THREADS):
            ids = self._learner.propose(self.strategy, ExperimentConfig(k=k).k, skipped=copies).ids
        return np.array(ids, dtype=np.intp)

    def receive(self, translations: Mapping[int, Any]) -> Self:
        """Learn from translations, by row of `X`. A row's earlier translation is replaced."""
        check_is_fitted(self, "_learner")
        if not hasattr(translations, "items"):
            raise InputError("Give the translations as a mapping from rows of X to documents.")
        pairs = {}
        for row, given in translations.items():
            if not (isinstance(row, int | np.integer) and 0 <= row < len(self._keys)):
                raise InputError(f"{row!r} is no row of X, which has {len(self._keys):,}.")
            one = given if sparse.issparse(given) else np.asarray(given, dtype=object)
            one = [given] if isinstance(given, str) else one.reshape(1, -1)
            (pairs[int(row)],) = self._checked(f"The translation of row {row}", one)
        if pairs:
            with threadpool_limits(BLAS_THREADS):
                learner = self._learner.refit(pairs)
                predictor = learner.predictor()
            if not predictor:
                raise InputError("The completion is zero: gamma or mu erases every word.")
            if learner.fit and not learner.fit.converged:
                warnings.warn("The solver did not converge.", ConvergenceWarning, stacklevel=2)
            self._learner, self._predictor = learner, predictor
        return self

    def decision_function(self, X: Any) -> Floats:
        """A column for each of `classes_`; with two classes, one number that favours the second."""
        scores = self._fitted().scores(self._checked("X", X))
        return scores if scores.shape[1] > 2 else scores[:, 1] - scores[:, 0]

    def predict(self, X: Any) -> Any:
        scores = self._fitted().scores(self._checked("X", X))
        return self.classes_[scores.argmax(axis=1)]

    def transform(self, X: Any, *, language: Literal["source", "target"] = "target") -> Floats:
        """Each document's row in the space that both languages share."""
        source = parse_choices("language", [language], ("source", "target")) == ("source",)
        return self._fitted().latent(self._checked("X", X, source=source), source=source)

    def _fitted(self) -> Predictor:
        check_is_fitted(self, "_learner")
        if not self._predictor:
            raise InputError("Nothing links the languages yet: `receive` some translations first.")
        return self._predictor

    def _encode(self, y: Any, count: int) -> tuple[str, ...]:
        """Labels become strings that sort as the classes do."""
        given = np.asarray(y, dtype=object)
        if given.shape != (count,):
            raise InputError(f"y must have one entry for each of the {count:,} rows of X.")
        known = ~pd.isna(given)
        known[known] = given[known] != ""
        classes, codes = np.unique(given[known].tolist(), return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"y must have two classes or more, and has {len(classes)}.")
        self.classes_, given = classes, np.full(count, "", dtype=object)
        given[known] = [f"{code:09}" for code in codes]
        return tuple(given)

    def _checked(self, name: str, given: Any, *, source: bool = False) -> list[Any]:
        documents, width = _documents(name, given), self._widths[not source]
        if getattr(documents, "shape", (0, None))[1] != width:
            kind = f"have {width:,} features" if width else "be text"
            raise InputError(f"{name} must {kind}, like that language's documents in `fit`.")
        if isinstance(documents, list):
            return documents
        return [documents[row : row + 1] for row in range(documents.shape[0])]


def _documents(name: str, given: Any) -> Any:
    """A list of strings, or a sparse matrix."""
    if isinstance(given, str):
        raise InputError(f"{name} must be a list of documents, not one string.")
    if not sparse.issparse(given):
        given = given if hasattr(given, "__array__") else np.array(list(given), dtype=object)
        given = np.asarray(given)
        if given.size and given.size == len(given) and any(isinstance(e, str) for e in given.flat):
            if not all(isinstance(each, str) for each in given.flat):
                raise InputError(f"{name} mixes text with missing values or numbers.")
            return [str(each) for each in given.flat]
    try:
        rows = sparse.csr_array(check_array(given, accept_sparse="csr", dtype=float, copy=True))
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} is neither text nor features: {error}".splitlines()[0]) from None
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def _keys(documents: Any) -> list[object]:
    """Equal for copies of a document."""
    if isinstance(documents, list):
        return list(map(fold_text, documents))
    spans = map(slice, documents.indptr[:-1], documents.indptr[1:])
    entries = (documents.indices[span].tobytes() + documents.data[span].tobytes() for span in spans)
    return [hashlib.sha256(each).digest() for each in entries]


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
        random_state: int = ExperimentConfig.seed,
        **sampling: Any,
    ) -> Self:
        """Learn g from other topics' texts. `sampling` takes the flags of `htla meta`."""
        (form,), sizes = parse_choices("form", [form], LEARNED_FORMS), SamplingConfig(**sampling)
        texts = _texts(X)
        topics = TopicCorpus.of(texts, list(map(str, _labels(y, texts))))
        rng = seeded_rng(ExperimentConfig(seed=random_state).seed, Stream.LEARNING_TASKS)
        usable = topics.usable(sizes.train + sizes.test, 2)
        tasks = topics.sample(usable, sizes, sizes.learning_tasks, rng)
        return cls(learn(tasks, form, sizes.penalty, by_ngrams=topics.by_ngrams))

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
        self._known = featurize_texts(texts, self.weighting.by_ngrams)
        counts = self._known.terms().counts
        if not counts.nnz:
            raise InputError("The texts have no words.")
        self.classes_, self.coef_ = (
            classes,
            ClassStatistics.of(counts, numbers).weights(self.weighting),
        )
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
        return np.asarray(normalized_counts(counts) @ self.coef_.T)


def _texts(given: Iterable[str]) -> list[str]:
    texts = list(given)
    if isinstance(given, str) or not texts or not all(isinstance(each, str) for each in texts):
        raise InputError("X must be a list of texts.")
    return texts


def _labels(y: Any, texts: list[str]) -> Any:
    if np.shape(y) != (len(texts),):
        raise InputError(f"y must have one entry for each of the {len(texts):,} texts.")
    return np.asarray(y)
