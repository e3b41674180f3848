"""The most classes that a task may have."""

from collections.abc import Iterable

from htla.errors import InputError

MAX_CLASSES = 1_000  # A fit's time and memory grow with the documents times the classes.


def check_class_count(labels: Iterable[str]) -> None:
    """Raise InputError if these labels, where "" is none, have too many classes."""
    if (count := len(set(labels) - {""})) > MAX_CLASSES:
        raise InputError(
            f"The labels have {count:,} classes, and at most {MAX_CLASSES:,} are allowed. "
            "Merge rare classes, or check that the labels are the right column."
        )
