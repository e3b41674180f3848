"""A caller's labels, as the learner's codes and back: single ones, sets or an indicator matrix."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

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


class Encoded(NamedTuple):
    classes: Any
    labels: tuple[str, ...]  # Of codes that sort as the classes do.
    several: bool
    as_matrix: bool


def encode(y: Any, count: int) -> Encoded:
    y = y.toarray() if sparse.issparse(y) else y
    y = y if getattr(y, "ndim", 1) == 2 else list(y) if is_list_like(y) else []
    if len(y) != count:
        raise InputError(f"y must have one entry for each of the {count:,} rows of X.")
    if as_matrix := _is_matrix(y):
        classes = np.array(list(pd.DataFrame(y).columns))
        sets = _marked(y, classes.tolist())
    else:
        sets = [list(each) if is_list_like(each) else _as_list(each) for each in y]
        classes = np.unique([name for names in sets for name in names or ()])
    codes = {name: f"{column:09}" for column, name in enumerate(classes.tolist())}
    check_class_count(codes.values())
    # An array turns mixed types into text.
    code_of = {n: codes.get(n) or codes[str(n)] for names in sets for n in names or ()}
    if unused := [name for name, code in codes.items() if code not in code_of.values()]:
        raise InputError(f"No document has the class in y's column {unused[0]!r}. Leave it out.")
    labels = tuple("" if own is None else joined(map(code_of.__getitem__, own)) for own in sets)
    if len(distinct := set(labels) - {""}) < 2:
        raise InputError(f"y must have two classes or more, and has {len(distinct)}.")
    return Encoded(classes, labels, as_matrix or any(map(is_list_like, y)), as_matrix)


def _as_list(label: Any) -> list[Any] | None:
    return None if pd.isna(label) or label == "" else [label]


def _is_matrix(y: Any) -> bool:
    """Whether these labels have a column for each class. Lists of 0 and 1 of one length do."""
    if not isinstance(y, list):
        return True
    rows = [each if isinstance(each, list | tuple | np.ndarray) else () for each in y]
    cells = (cell for row in rows for cell in row)
    is_regular = len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    return is_regular and all(pd.isna(cell) is True or cell in (0, 1) for cell in cells)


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
