"""A caller's documents and word pairs, in the forms that the learner takes."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from scipy import sparse
from sklearn.utils.validation import check_array

from htla.errors import InputError
from htla.features.text import fold_text
from htla.features.words import join_translations, split_translations, word_key


def word_pairs(entries: Iterable[tuple[Any, Any]]) -> dict[str, str]:
    """Each word's translations in one cell, which is empty if it has none."""
    pairs: dict[str, str] = {}
    for word, given in entries:
        cells = [
            each
            for each in (given if is_list_like(given) else [given])
            if pd.isna(each) is not True
        ]
        if not (isinstance(word, str) and all(isinstance(cell, str) for cell in cells)):
            raise InputError(f"{word!r} must be a word, with text, a list of texts or None.")
        key = word_key(word)
        pairs[key] = join_translations([pairs.get(key, ""), *filter(split_translations, cells)])
    return pairs


def index_of(*tables: Any) -> pd.Index | None:
    return next((each.index for each in tables if isinstance(each, pd.Series | pd.DataFrame)), None)


def as_documents(name: str, data: Any) -> Any:
    """The user's documents as a list of strings, or as a sparse matrix."""
    if isinstance(data, str):
        raise InputError(f"{name} must be a list of documents, not one string.")
    if not sparse.issparse(data):
        data = data if hasattr(data, "__array__") else np.array(list(data), dtype=object)
        data = np.asarray(data)
        one_column = data.size and data.size == len(data)
        if one_column and any(isinstance(entry, str) for entry in data.flat):
            if not all(isinstance(entry, str) for entry in data.flat):
                raise InputError(f"{name} mixes text with missing values or numbers.")
            return [str(entry) for entry in data.flat]
    try:
        rows = sparse.csr_array(check_array(data, accept_sparse="csr", dtype=float, copy=True))
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} is neither text nor features: {error}".splitlines()[0]) from None
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def count_features(documents: Any) -> int | None:
    """The number of columns; None for text."""
    return None if isinstance(documents, list) else documents.shape[1]


def duplicate_keys(documents: Any) -> list[object]:
    """A key for each document, equal for duplicates."""
    if isinstance(documents, list):
        return list(map(fold_text, documents))
    spans = map(slice, documents.indptr[:-1], documents.indptr[1:])
    entries = (documents.indices[span].tobytes() + documents.data[span].tobytes() for span in spans)
    return [hashlib.sha256(entry).digest() for entry in entries]
