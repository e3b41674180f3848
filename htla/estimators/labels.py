"""A caller's labels, as the learner's codes and back: single ones, sets or an indicator matrix."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from scipy import sparse

from htla.datasets.classes import classes_in, joined
from htla.datasets.labels import class_columns, unknown_class
from htla.errors import InputError
from htla.estimators.inputs import check_row
from htla.models.limits import check_class_count
from htla.numerics import Flags
from htla.settings import ClassShares


def is_matrix(y: Any) -> bool:
    """Whether these labels have a column for each class. Lists of 0 and 1 of one length do."""
    if hasattr(y, "shape"):
        return len(y.shape) == 2
    rows = [each if isinstance(each, list | tuple | np.ndarray) else () for each in y]
    cells = (cell for row in rows for cell in row)
    is_regular = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return is_regular and all(pd.isna(cell) is True or cell in (0, 1) for cell in cells)


def encode(y: Any, count: int) -> tuple[Any, tuple[str, ...], bool]:
    """The classes; the labels as codes that sort as those do; and whether they have several."""
    if not is_list_like(y):
        raise InputError(f"y must have one entry for each of the {count:,} rows of X.")
    y = y if hasattr(y, "shape") else list(y)
    if is_matrix(y):
        matrix = y.toarray() if sparse.issparse(y) else y
        classes = np.array(list(getattr(y, "columns", range(np.shape(matrix)[1]))))
        entries = _marked(matrix, classes.tolist())
    else:
        entries = [
            each if is_list_like(each) or not (pd.isna(each) or each == "") else None for each in y
        ]
    if len(entries) != count:
        raise InputError(f"y must have one entry for each of the {count:,} rows of X.")
    several = any(map(is_list_like, entries))
    sets = [
        None if each is None else list(each) if is_list_like(each) else [each] for each in entries
    ]
    used = [name for names in sets for name in names or ()]
    if not is_matrix(y):
        classes = np.unique(used)
    elif unused := [name for name in classes.tolist() if name not in set(used)]:
        raise InputError(f"No document has the class in y's column {unused[0]!r}. Leave it out.")
    # Mixed types become text in an array.
    codes = {str(name): f"{column:09}" for column, name in enumerate(classes.tolist())}
    check_class_count(codes.values())
    codes = {name: f"{column:09}" for column, name in enumerate(classes.tolist())} | codes
    labels = tuple(
        "" if names is None else joined(codes.get(n) or codes[str(n)] for n in names)
        for names in sets
    )
    if len(distinct := set(labels) - {""}) < 2:
        raise InputError(f"y must have two classes or more, and has {len(distinct)}.")
    return classes, labels, several


def _marked(matrix: Any, classes: Sequence[Any]) -> list[Any]:
    """Each row's classes, or None if all of its cells are missing."""
    cells = pd.DataFrame(matrix)
    is_missing = cells.isna().all(axis=1)
    if not cells[~is_missing].isin([0, 1]).all(axis=None):
        raise InputError("An indicator matrix holds 0 and 1, or a whole row of NaN for no label.")
    rows = zip(is_missing, cells.isin([1]).to_numpy(), strict=True)
    return [None if missing else list(compress(classes, row)) for missing, row in rows]


def encode_by_class(
    given: ClassShares, classes: Any, labels: Sequence[str], several: bool
) -> ClassShares:
    """Shares or recalls, with codes for the classes that they name."""
    codes = classes_in(labels, several)
    columns = class_columns((name for name, _ in given), list(map(str, classes.tolist())))
    pairs = zip(given, columns, strict=True)
    return tuple(
        (name if column is None else codes[column], share) for (name, share), column in pairs
    )


def as_sets(indicators: Flags, classes: Any) -> Any:
    names = classes.tolist()
    return np.array([set(compress(names, row)) for row in indicators.tolist()], object)


def target_labels(
    labels: Any,
    codes: Mapping[Any, str],
    n_target: int,
    index: pd.Index | None,
    several: bool,
    as_matrix: bool,
) -> dict[int, str]:
    """The code of each label, by target row. `index` is that of the target documents."""
    if not hasattr(labels, "items") or isinstance(labels, pd.DataFrame):
        raise InputError("Give the labels as a mapping from rows of target to labels.")
    is_reindexed = index is not None and not index.equals(pd.RangeIndex(n_target))
    if is_reindexed and isinstance(labels, pd.Series):
        raise InputError("Give these labels by position, as in dict(zip(rows, labels)).")
    encoded = {}
    for row, label in labels.items():
        check_row(row, "target", n_target)
        names = list(label) if several and is_list_like(label) else [label]
        if as_matrix and not isinstance(label, set | frozenset):
            if len(names) != len(codes) or pd.isna(names).any():
                raise InputError(f"The label of row {row} must have a 0 or 1 for each class.")
            (names,) = _marked([names], list(codes))
        for name in names:
            if not isinstance(name, Hashable) or name not in codes:
                raise InputError(f"{unknown_class(str(name), list(map(str, codes)))}.")
        encoded[int(row)] = joined(codes[name] for name in names)
    return encoded
