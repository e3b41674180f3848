"""Cross-language text classification when translations cost money.

The names in `__all__` are the public interface. The submodules are internal and may change.
"""

from htla.api import compare, run, sweep
from htla.errors import InputError
from htla.estimators import CrossLanguageClassifier, WeightingClassifier

__all__ = [
    "CrossLanguageClassifier",
    "InputError",
    "WeightingClassifier",
    "compare",
    "run",
    "sweep",
]
