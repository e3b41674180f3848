"""A user's own strategy: the query that it gets, and the check of its answer."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pickle import PicklingError
from typing import Any

import cloudpickle
import numpy as np
from scipy import sparse

from htla.errors import InputError
from htla.numerics import Floats, Indices, Labels


@dataclass(frozen=True, eq=False, repr=False)
class Query:
    """All that your own strategy may know when it chooses. It is read-only.

    A strategy is a function from a query to the rows to translate next, best first. It may also be
    an object that is callable or has such a ``select`` method. Its name in the records is its
    ``name`` attribute, or else the name of the function or the class. A row is a position among the
    source documents. No target label is here, and no translation that was not bought.

    Parameters
    ----------
    k : int
        The most rows to give. There are at least as many candidates.
    candidates : ndarray of int, of shape (n_candidates,)
        The rows on offer, in an order that the seed has shuffled.
    bought : ndarray of int, of shape (n_bought,)
        The rows that are translated already.
    translations : mapping of int to str
        Their translations, by row.
    texts : tuple of str, of length n_source
        The source documents. They are empty if the estimator was given features.
    features : sparse array of shape (n_source, n_terms)
        Their TF-IDF rows, of unit length.
    labels : tuple of str, of length n_source
        Their labels, with "" for none. The estimator gives codes that sort as its classes do.
    classes : ndarray of shape (n_classes,)
        The distinct labels, sorted.
    scores : ndarray of shape (n_source, n_classes)
        Their class scores, by the SVM on the latent rows. The highest is the predicted class.
    latent : ndarray of shape (n_source, n_factors)
        Their rows in the latent space. Before the first pairs, that is the source language's own.
    target_latent : ndarray of shape (n_target, n_factors)
        The target documents' rows in that space. It has no rows before the first pairs.
    prices : ndarray of shape (n_source,)
        Each document's words with ``pay="word"``, and otherwise 1.
    rng : numpy.random.Generator
        Seeded by the seed and the round. Draw from it, and keep no state between calls, so that
        the results are the same with any number of ``jobs``.

    Examples
    --------
    >>> import htla
    >>> def longest(query):
    ...     return sorted(query.candidates, key=lambda row: -len(query.texts[row]))[: query.k]
    >>> records = htla.run(strategy=["random", longest], k=10, rounds=1, seeds=1)
    >>> records["strategy"].tolist(), bool(records["words"].is_monotonic_increasing)
    (['random', 'longest'], True)
    """

    k: int
    candidates: Indices
    bought: Indices
    translations: Mapping[int, Any]
    texts: tuple[str, ...]
    features: sparse.csr_array
    labels: tuple[str, ...]
    classes: Labels
    scores: Floats
    latent: Floats
    target_latent: Floats
    prices: Floats
    rng: np.random.Generator

    def __post_init__(self) -> None:
        # Copies, since the originals serve the other strategies too.
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray | sparse.csr_array):
                object.__setattr__(self, name, _read_only(value.copy()))


def _read_only(array: Any) -> Any:
    if sparse.issparse(array):
        array.sum_duplicates()  # Or SciPy would later, in place.
    for part in (array.data, array.indices, array.indptr) if sparse.issparse(array) else [array]:
        part.flags.writeable = False
    return array


@dataclass(frozen=True, eq=False)
class OwnStrategy:
    """A user's function or object. No two are equal, since either may have changed."""

    name: str
    function: Callable[[Query], Any]

    @classmethod
    def of(cls, given: Any) -> "OwnStrategy":
        function = getattr(given, "select", given)
        if isinstance(given, type):
            raise InputError(f"{given.__name__} is a class. Give a strategy as {given.__name__}().")
        if not callable(function):
            raise InputError(
                f"A strategy is a name, a function or an object with `select`, not {given!r}."
            )
        named = given.func if isinstance(given, partial) else given
        default = getattr(named, "__name__", type(named).__name__).strip("<>")
        return cls(str(getattr(given, "name", None) or default), function)

    def select(self, query: Query) -> Indices:
        """The function's rows. Raises InputError unless they are up to k distinct candidates."""
        answer = self.function(query)
        is_listed = isinstance(answer, Iterable) and not isinstance(answer, str | Mapping)
        if not is_listed or getattr(answer, "ndim", 1) != 1:
            raise self._wrong(f"a value of type {type(answer).__name__}, and not a list of rows")
        rows = list(answer)
        for row in rows:
            if isinstance(row, bool) or not isinstance(row, int | np.integer):
                raise self._wrong(f"{row!r}, which is no row: give whole numbers")
        if not 1 <= len(rows) <= query.k:
            raise self._wrong(f"{len(rows):,} rows, where from 1 to k = {query.k:,} are allowed")
        row, count = Counter(rows).most_common(1)[0]
        if count > 1:
            raise self._wrong(f"row {row} more than once: rows may not repeat")
        offered = set(query.candidates.tolist())
        for row in rows:
            if row not in offered:
                why = "is bought already" if row in query.bought else "is not on offer"
                raise self._wrong(f"row {row}, which {why}: choose among query.candidates")
        return np.array(rows, np.intp)

    def _wrong(self, what: str) -> InputError:
        return InputError(f"The strategy {self.name!r} gave {what}.")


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
