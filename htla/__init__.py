"""Cross-language text classification when translations cost money.

The names in `__all__` are the public interface. The submodules are internal and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from htla.errors import InputError

if TYPE_CHECKING:
    from htla.active.strategies.own import Query
    from htla.api import compare, run, sweep
    from htla.estimators import CrossLanguageClassifier, WeightingClassifier, load_project
    from htla.results import plot, summarize

__all__ = [
    "CrossLanguageClassifier",
    "InputError",
    "Query",
    "WeightingClassifier",
    "compare",
    "load_project",
    "plot",
    "run",
    "summarize",
    "sweep",
]
_MODULES = {
    "htla.active.strategies.own": ("Query",),
    "htla.api": ("compare", "run", "sweep"),
    "htla.estimators": ("CrossLanguageClassifier", "WeightingClassifier", "load_project"),
    "htla.results": ("plot", "summarize"),
}


def __getattr__(name: str) -> Any:
    # On first use, since SciPy, pandas and scikit-learn take seconds to import.
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'htla' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
