"""The scikit-learn estimators."""

from htla.estimators.cross_language import CrossLanguageClassifier
from htla.estimators.from_project import load_project
from htla.estimators.weighting_classifier import WeightingClassifier

__all__ = ["CrossLanguageClassifier", "WeightingClassifier", "load_project"]
