"""What the two estimators share."""

from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin

from htla.numerics import Floats
from htla.settings import ALL_SETTINGS

RANDOM_STATE = replace(ALL_SETTINGS["seed"], title="Seed", help="It fixes every random draw.")


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Predictions from the `classes_` and the `_scores` of either estimator."""

    @property
    def _several(self) -> bool:
        """Whether a document may have any number of classes."""
        return False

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
            With several labels a document, one for each class, positive where it is predicted.
        """
        scores: Floats = self._scores(X)
        return scores if self._several or scores.shape[1] > 2 else scores[:, 1] - scores[:, 0]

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
