"""Single documents and words of a completed matrix, and its shared space laid flat."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from htla.completion.solution import Completion
from htla.features import text
from htla.model import Model
from htla.teaching.anatomy import SEED, Anatomy, small_splits

TOP = 10


class Guess(NamedTuple):
    words: pd.DataFrame  # word, weight, and whether it is `found` in the true translation.
    by_chance: float  # How many of them another pool document's translation has, on average.


def guess(anatomy: Anatomy, row: int) -> Guess:
    """The words that this document's missing half gets more of than the others' do."""
    found, split, documents = anatomy.completion, anatomy.matrix.source_columns, anatomy.documents
    pool = documents.index[documents["role"] == "pool"]
    weights = (found.a[row] - found.a[pool].mean(axis=0)) @ found.b[split:].T
    best = np.argsort(-weights)[:TOP]
    words = anatomy.vocabulary[split:][best]
    terms = documents["target"][pool].map(text.words)
    hits = pd.DataFrame([[word in own for word in words] for own in terms], index=pool)
    table = pd.DataFrame(
        {"word": words, "weight": weights[best], "found": hits.loc[row].to_numpy()}
    )
    return Guess(table, float(hits.drop(index=row).sum(axis=1).mean()))


def neighbours(anatomy: Anatomy, column: int) -> pd.DataFrame:
    """The other language's words whose completed columns correlate most with this one."""
    found, split = anatomy.completion, anatomy.matrix.source_columns
    columns = normalize(found.b @ (found.a - found.a.mean(axis=0)).T)
    other = np.arange(split, len(columns)) if column < split else np.arange(split)
    likeness = columns[other] @ columns[column]
    best = np.argsort(-likeness)[:TOP]
    return pd.DataFrame({"word": anatomy.vocabulary[other[best]], "weight": likeness[best]})


class Flat(NamedTuple):
    places: pd.DataFrame  # The documents, with x and y.
    shown: float  # The share of the space's variance that the two axes hold.
    accuracy: float | None


def flat(anatomy: Anatomy, completion: Completion) -> Flat:
    """The rows that the classifier sees, on their two principal axes."""
    rows = normalize(completion.latent)
    left, values, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    x, y = np.pad(left * values, ((0, 0), (0, 1)))[:, :2].T
    shown = np.square(values[:2]).sum() / max(np.square(values).sum(), 1e-300)
    predictions = Model.fit(completion.latent, anatomy.groundwork.labels).predict_targets()
    accuracy = small_splits()[SEED].scorer.accuracy(predictions)
    return Flat(anatomy.documents.assign(x=x, y=y), float(shown), accuracy)
