"""Cross-language text classification when translations cost money.

The public interface is `run` and `InputError`. The submodules are internal and may change.
"""

from htla.api import run
from htla.errors import InputError

__all__ = ["InputError", "run"]
