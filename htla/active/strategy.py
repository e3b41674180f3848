"""A strategy, built in or a user's own, and the check of its answer."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from math import isfinite
from numbers import Real
from pickle import PicklingError
from typing import Any

import cloudpickle
import numpy as np

from htla.active.query import Item, Query
from htla.errors import InputError


@dataclass(frozen=True, eq=False)
class Strategy:
    """A function of a `Query`. No two are equal, since a user's function may have changed."""

    name: str
    select: Callable[[Query], Any]
    buys_words: bool = False
    buys_documents: bool = True
    buys_labels: bool = False  # Its candidates are then target rows, which only simulations offer.
    title: str = ""
    description: str = ""
    score_description: str = ""
    place: float = 0  # In lists. A sentence about several strategies leads with the last.

    @classmethod
    def of(cls, given: Any) -> "Strategy":
        """A user's function or object."""
        select = getattr(given, "select", given)
        if isinstance(given, type):
            raise InputError(f"{given.__name__} is a class. Give a strategy as {given.__name__}().")
        if not callable(select):
            raise InputError(
                f"A strategy is a name, a function or an object with `select`, not {given!r}."
            )
        inner = given.func if isinstance(given, partial) else given
        default = getattr(inner, "__name__", type(inner).__name__).strip("<>")
        name = str(getattr(given, "name", None) or default)
        words = getattr(given, "buys_words", getattr(inner, "buys_words", False))
        documents = getattr(given, "buys_documents", getattr(inner, "buys_documents", True))
        if not (words or documents):
            raise InputError(f"The strategy {name!r} buys neither words nor documents.")
        return cls(name, select, bool(words), bool(documents))

    def choose(self, query: Query) -> tuple[list[Item], list[float] | None]:
        """The picks, and their scores if it gives any. Raises InputError for a wrong answer."""
        answer = self.select(query)
        is_listed = isinstance(answer, Iterable) and not isinstance(answer, str)
        if not is_listed or getattr(answer, "ndim", 1) != 1:
            raise self._wrong(f"a value of type {type(answer).__name__}, and not a list of rows")
        items = [self._item(entry) for entry in answer]
        if not 1 <= len(items) <= query.k:
            raise self._wrong(f"{len(items):,} rows, where from 1 to k = {query.k:,} are allowed")
        offered = {*query.candidates.tolist(), *query.words}
        for item, count in Counter(items).items():
            if count > 1:
                raise self._wrong(f"{_named(item)} more than once: rows may not repeat")
            if item not in offered:
                is_bought = item in query.glossary or item in query.bought.tolist()
                why = "is bought already" if is_bought else "is not on offer"
                field = "words" if isinstance(item, str) else "candidates"
                raise self._wrong(f"{_named(item)}, which {why}: choose among query.{field}")
        scores = list(map(self._score, answer.values())) if isinstance(answer, Mapping) else None
        return items, scores

    def _item(self, entry: object) -> Item:
        if isinstance(entry, int | np.integer) and not isinstance(entry, bool):
            return int(entry)
        if isinstance(entry, str) and self.buys_words:
            return str(entry)
        hint = ", or set its `buys_words` to True" if isinstance(entry, str) else ""
        raise self._wrong(f"{entry!r}, which is no row: give whole numbers{hint}")

    def _score(self, score: object) -> float:
        if not (isinstance(score, Real) and isfinite(score)):
            raise self._wrong(f"the score {score!r}, which is no finite number")
        return float(score)

    def _wrong(self, what: str) -> InputError:
        return InputError(f"The strategy {self.name!r} gave {what}.")


def _named(item: Item) -> str:
    return f"the word {item!r}" if isinstance(item, str) else f"row {item}"


def require_picklable(strategies: Iterable[object]) -> None:
    """Raise InputError unless every strategy could be sent to another process."""
    for strategy in strategies:
        try:
            cloudpickle.dumps(strategy)
        except (PicklingError, TypeError) as error:
            raise InputError(
                f"The strategy {getattr(strategy, 'name', '')!r} cannot be sent to a worker: "
                f"{error}. Use jobs=1."
            ) from None
