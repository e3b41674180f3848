"""What the two estimators share."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from inspect import signature
from typing import Any, TypeVar, cast

from sklearn.base import BaseEstimator, ClassifierMixin

from htla.numerics import Floats
from htla.settings import ALL_OPTIONS
from htla.settings.kinds import Setting
from htla.settings.signatures import bind, documented, keywords

Method = TypeVar("Method", bound=Callable[..., Any])

RANDOM_STATE = replace(ALL_OPTIONS["seed"], title="Seed", help="It fixes every random draw.")


def taking(settings: Mapping[str, Setting]) -> Callable[[Method], Method]:
    """Put these settings in place of a method's `**keywords`, where scikit-learn looks for them."""

    def decorate(method: Method) -> Method:
        *own, _ = signature(method).parameters.values()
        whole = signature(method).replace(parameters=[*own, *keywords(settings)])

        @wraps(method)
        def call(*arguments: Any, **given: Any) -> Any:
            return method(**bind(method.__qualname__, whole, *arguments, **given))

        vars(call)["__signature__"], call.__doc__ = whole, documented(method, settings)
        return cast(Method, call)

    return decorate


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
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
        """
        best = self._scores(X).argmax(axis=1)  # First, since it checks that there was a fit.
        return self.classes_[best]
