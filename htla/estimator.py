"""The scikit-learn estimator."""

import hashlib
import warnings
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_array, check_is_fitted
from threadpoolctl import threadpool_limits

from htla.arrays import BLAS_THREADS, Floats, Indices
from htla.errors import InputError
from htla.features.languages import Vectors
from htla.features.text import folded
from htla.groundwork import Groundwork
from htla.labeller import Labeller
from htla.loop import Loop
from htla.selection import STRATEGIES
from htla.settings import Learner, Parameters, Plan, chosen
from htla.task import Task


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
        mu: float = Learner.mu,
        lam: float = Learner.lam,
        rank: int = Learner.rank,
        model: str = Learner.model,
        encoder: bool = Learner.encoder,
        pay: str = Learner.pay,
        strategy: str = "design",
        random_state: int = Plan.seed,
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
        learner = Learner.on(
            Parameters(gamma, self.mu, self.lam, self.rank),
            model=self.model,
            encoder=self.encoder,
            pay=self.pay,
        )
        chosen("strategy", [self.strategy], STRATEGIES)
        sources, targets = _documents("X", X), _documents("target", target)
        keys = _keys(sources)
        labels = self._encode(y, len(keys))
        unlabelled = [row for row, label in enumerate(labels) if not label] or range(len(keys))
        pool = tuple(sorted({keys[row]: row for row in reversed(unlabelled)}.values()))
        ids = tuple(map(str, range(len(keys))))

        with threadpool_limits(BLAS_THREADS):
            if isinstance(sources, list) and isinstance(targets, list):
                groundwork = Groundwork(Task(ids, tuple(sources), labels, pool, tuple(targets)))
            elif sparse.issparse(sources) and sparse.issparse(targets):
                task = Task(ids, ("",) * len(ids), labels, pool, ())
                groundwork = Groundwork(task, (Vectors(sources), Vectors(targets)))
            else:
                raise InputError("Give both languages as text, or both as features.")
        self._keys = keys
        self._widths = [getattr(own, "shape", (0, None))[1] for own in (sources, targets)]
        self._loop = Loop(groundwork, learner, Plan(seed=self.random_state).seed)
        self._labeller: Labeller | None = None
        return self.receive(translations) if translations else self

    def propose(self, k: int = Plan.k) -> Indices:
        """The rows of `X` to translate next, best first. Asked again, it answers the same."""
        check_is_fitted(self, "_loop")
        have = {self._keys[row] for row in self._loop.translations}
        copies = [row for row, key in enumerate(self._keys) if key in have]
        with threadpool_limits(BLAS_THREADS):
            ids = self._loop.propose(self.strategy, Plan(k=k).k, skipped=copies).ids
        return np.array(ids, dtype=np.intp)

    def receive(self, translations: Mapping[int, Any]) -> Self:
        """Learn from translations, by row of `X`. A row's earlier translation is replaced."""
        check_is_fitted(self, "_loop")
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
                loop = self._loop.refit(pairs)
                labeller = loop.labeller()
            if not labeller:
                raise InputError("The completion is zero: gamma or mu erases every word.")
            if loop.fit and not loop.fit.converged:
                warnings.warn("The solver did not converge.", ConvergenceWarning, stacklevel=2)
            self._loop, self._labeller = loop, labeller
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
        source = chosen("language", [language], ("source", "target")) == ("source",)
        return self._fitted().latent(self._checked("X", X, source=source), source=source)

    def _fitted(self) -> Labeller:
        check_is_fitted(self, "_loop")
        if not self._labeller:
            raise InputError("Nothing links the languages yet: `receive` some translations first.")
        return self._labeller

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
        return list(map(folded, documents))
    spans = map(slice, documents.indptr[:-1], documents.indptr[1:])
    entries = (documents.indices[span].tobytes() + documents.data[span].tobytes() for span in spans)
    return [hashlib.sha256(each).digest() for each in entries]
