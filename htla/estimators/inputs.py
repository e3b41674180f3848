"""A caller's documents and translations, in the forms that the learner takes."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from scipy import sparse
from sklearn.utils.validation import check_array

from htla.active.query import Item
from htla.datasets.task import Task, distinct_pool
from htla.errors import InputError
from htla.features.languages import Features, TextFeatures, VectorFeatures
from htla.features.text import fold_text, is_word
from htla.features.words import join_translations, split_translations, word_key
from htla.models.featurized import FeaturizedTask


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


def documents_like(language: Features, name: str, data: Any) -> list[Any]:
    """The user's documents one by one, which must be of this language's kind."""
    documents = as_documents(name, data)
    width = None if isinstance(language, TextFeatures) else language.rows.shape[1]
    if width != (None if isinstance(documents, list) else documents.shape[1]):
        kind = f"have {width:,} features" if width else "be text"
        raise InputError(f"{name} must {kind}, like that language's documents in `fit`.")
    return [documents[row : row + 1] for row in range(documents.shape[0])] if width else documents


def featurize(sources: Any, labels: tuple[str, ...], targets: Any, several: bool) -> FeaturizedTask:
    """The task whose pool is the unlabelled documents, or all if none is."""
    if isinstance(sources, list) != isinstance(targets, list):
        raise InputError("Give both languages as text, or both as features.")
    ids = tuple(map(str, range(len(labels))))
    offered = [row for row, label in enumerate(labels) if not label] or range(len(labels))
    if isinstance(sources, list):
        pool, duplicates = distinct_pool(list(map(fold_text, sources)), offered)
        task = Task(ids, tuple(sources), labels, pool, tuple(targets), duplicates, several)
        return FeaturizedTask(task)
    spans = map(slice, sources.indptr[:-1], sources.indptr[1:])
    entries = (sources.indices[span].tobytes() + sources.data[span].tobytes() for span in spans)
    pool, duplicates = distinct_pool([hashlib.sha256(each).digest() for each in entries], offered)
    task = Task(ids, ("",) * len(ids), labels, pool, (), duplicates, several)
    return FeaturizedTask(task, (VectorFeatures(sources), VectorFeatures(targets)))


def pairs(
    translations: Any, featurized: FeaturizedTask, index: pd.Index | None, proposed: frozenset[Item]
) -> dict[Any, Any]:
    """The translations by row or by word. `index` is that of the source documents."""
    if not hasattr(translations, "items"):
        raise InputError("Give the translations as a mapping from rows of X to documents.")
    source, n_source = featurized.source, len(featurized.labels)
    words = {item for item in proposed if isinstance(item, str)}
    if isinstance(translations, pd.Series) and words.isdisjoint(translations.index):
        translations = translations.set_axis(
            _rows_of(translations.index, index, n_source, proposed)
        )
    of_words, by_row = [], {}
    for key, given in translations.items():
        if key in words or _is_word_of(source, key):
            of_words.append((key, given))
            continue
        check_row(key, "X", n_source)
        array = given if sparse.issparse(given) else np.asarray(given, dtype=object)
        document = [given] if isinstance(given, str) else array.reshape(1, -1)
        name = f"The translation of row {key}"
        (by_row[int(key)],) = documents_like(featurized.target, name, document)
    return {**word_pairs(of_words), **by_row}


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


def _rows_of(
    index: pd.Index, own: pd.Index | None, n_source: int, proposed: frozenset[Item]
) -> tuple[Any, ...]:
    """The rows that a Series means. Its index may hold positions, or labels from X's `own`."""
    readings = {tuple(index)} if index.isin(range(n_source)).all() else set()
    if own is not None and index.isin(own).all():
        readings.add(tuple(own.get_indexer_for(index)))
        is_ambiguous = len(readings) > 1
    else:  # X may be a list from a shuffled table, or a part of the Series' own table.
        is_ambiguous = bool(proposed) if own is None else index.isin(own).any()
    if is_ambiguous:
        readings = {rows for rows in readings if proposed >= set(rows)}
    if len(readings) != 1 or len(rows := readings.pop()) != len(index):
        raise InputError(
            "The index of these translations does not tell which rows of X they belong to. "
            "Give them by position, as in dict(zip(rows, translations))."
        )
    return rows


def _is_word_of(source: Features, key: object) -> bool:
    if not (isinstance(key, str) and isinstance(source, TextFeatures)):
        return False
    return is_word(word := word_key(key)) and word in source.words.terms


def check_row(row: object, name: str, count: int) -> None:
    if not (isinstance(row, int | np.integer) and 0 <= row < count):
        raise InputError(f"{row!r} is no row of {name}, which has {count:,}.")
