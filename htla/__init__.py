"""Cross-language text classification when translations cost money.

The names in `__all__` are the public interface. The submodules are internal and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from htla.errors import InputError

if TYPE_CHECKING:
    from htla.api import compare, run, sweep
    from htla.estimators import CrossLanguageClassifier, WeightingClassifier, load_project

__all__ = [
    "CrossLanguageClassifier",
    "InputError",
    "WeightingClassifier",
    "compare",
    "load_project",
    "run",
    "sweep",
]


def __getattr__(name: str) -> Any:
    # On first use, since SciPy, pandas and scikit-learn take seconds to import.
    if name not in __all__:
        raise AttributeError(f"module 'htla' has no attribute {name!r}")
    is_experiment = name in ("compare", "run", "sweep")
    return getattr(import_module("htla.api" if is_experiment else "htla.estimators"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
