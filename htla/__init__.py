"""Cross-language text classification when translations cost money.

The names in `__all__` are the public interface. The submodules are internal and may change.
"""

import lazy_loader

# The names are in __init__.pyi, and load on first use: SciPy, pandas and scikit-learn take seconds.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
