from htla.active.query import Query
from htla.active.strategy import require_picklable

__all__ = ["Query", "require_picklable"]
