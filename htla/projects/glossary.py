"""A project's single words: those that were owned, and those that come back with no translation."""

from collections.abc import Container, Mapping, Sequence
from itertools import chain, count, takewhile

from htla.features.words import word_id
from htla.projects.state import Term

UNFINISHED = 3  # A sheet that ends in this many blank words has not been finished.


def owned_terms(entries: Mapping[str, str], taken_ids: Container[str]) -> list[Term]:
    """A glossary's entries, each with an id that nothing has yet."""

    def free_id(word: str) -> str:
        ids = (word_id(word) + suffix for suffix in chain([""], (f"#{n}" for n in count(2))))
        return next(id_ for id_ in ids if id_ not in taken_ids)

    return [Term(free_id(word), word, cell) for word, cell in entries.items()]


def rows_reached(cells: Sequence[str]) -> int:
    """How many of a sheet's rows its translator has seen, judging by their target cells."""
    blanks = len(list(takewhile(lambda cell: not cell, reversed(cells))))
    return len(cells) - blanks * (blanks >= min(UNFINISHED, len(cells)))
