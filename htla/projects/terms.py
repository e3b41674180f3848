"""A glossary's word pairs, as a project takes them in."""

from collections.abc import Container, Mapping, Sequence
from itertools import chain, count, islice

from htla.datasets.corpus import Row
from htla.errors import InputError
from htla.features.text import word_counts
from htla.features.words import word_id, word_key
from htla.projects.state import Term

CHECKED_DOCUMENTS = 2_000


def check_direction(entries: Mapping[str, str], documents: Sequence[Row]) -> None:
    """Raise InputError if the second column is the one in the source documents' language."""
    texts = islice((row.source for row in documents if row.source), CHECKED_DOCUMENTS)
    words = set(chain.from_iterable(map(word_counts, texts))) if entries else set()
    translations = (word_key(cell.partition(";")[0]) for cell in entries.values())
    if len(words.intersection(translations)) > len(words.intersection(entries)):
        raise InputError(
            "The glossary's translations look like words of the source documents. Swap its "
            "columns, or head them target and source. Nothing was added."
        )


def owned_terms(entries: Mapping[str, str], taken_ids: Container[str]) -> list[Term]:
    """A glossary's entries, each with an id that nothing has yet."""

    def free_id(word: str) -> str:
        ids = (word_id(word) + suffix for suffix in chain([""], (f"#{n}" for n in count(2))))
        return next(id_ for id_ in ids if id_ not in taken_ids)

    return [Term(free_id(word), word, cell) for word, cell in entries.items()]
