"""From labels to classes and back.

A label is text, and "" is none yet. It names one class, or where a task has `several` labels a
document, any number of them: `food; water`, or `none`.
"""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from htla.numerics import Flags, Floats, Labels

SEPARATOR, NO_CLASS = "; ", "none"


def members(label: str, several: bool) -> list[str]:
    """The classes that a label names."""
    if not label or (several and label == NO_CLASS):
        return []
    return label.split(SEPARATOR) if several else [label]


def joined(names: Iterable[str]) -> str:
    """The label that names these classes."""
    return SEPARATOR.join(sorted(set(names))) or NO_CLASS


def classes_in(labels: Iterable[str], several: bool) -> list[str]:
    """The classes that these labels name, sorted."""
    return sorted({name for label in set(labels) for name in members(label, several)})


def indicators(labels: Sequence[str] | Labels, classes: Labels, several: bool) -> Flags:
    """A row for each label and a column for each class."""
    columns = {name: column for column, name in enumerate(classes.tolist())}
    distinct, codes = np.unique(np.asarray(labels, str), return_inverse=True)
    rows = np.zeros((len(distinct), len(classes)), bool)
    for row, label in zip(rows, distinct.tolist(), strict=True):
        row[[columns[name] for name in members(label, several)]] = True
    return rows[codes]


def paired_indicators(
    truth: Labels, predictions: Labels, several: bool
) -> tuple[Labels, Flags, Flags]:
    """The classes that either names, and the `indicators` of both."""
    classes = np.array(classes_in([*truth.tolist(), *predictions.tolist()], several))
    return classes, indicators(truth, classes, several), indicators(predictions, classes, several)


def chosen(scores: Floats, several: bool) -> Flags:
    """The classes that scores give: all that are positive, or else the highest."""
    return scores > 0 if several else np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]


def labels_of(scores: Floats | Flags, classes: Labels, several: bool) -> Labels:
    """The labels that scores or indicators give."""
    if not several:
        return np.asarray(classes[scores.argmax(axis=1)])
    names = classes.tolist()
    return np.array([joined(compress(names, row)) for row in (scores > 0).tolist()], str)
