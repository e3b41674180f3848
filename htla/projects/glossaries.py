"""A glossary's word pairs, as a project takes them in."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count, islice
from typing import NamedTuple

from htla.datasets.corpus import Row
from htla.datasets.download import DownloadProgress
from htla.datasets.words import gatitos
from htla.errors import InputError, Message, Remedy
from htla.features.text import word_counts
from htla.features.words import word_id, word_key
from htla.projects.log import DICTIONARY, Entry, Kind
from htla.projects.transaction import Transaction
from htla.wording import plural

CHECKED_DOCUMENTS = 2_000
MIN_ENGLISH = 0.3


class GlossaryFile(NamedTuple):
    name: str
    cells: Mapping[str, str]  # By word, its translations.
    is_free: bool = False  # Whether it is the free dictionary.


def free_dictionary(code: str, progress: DownloadProgress = lambda *_: None) -> GlossaryFile:
    return GlossaryFile(f"{gatitos.NAME}:{code}", gatitos.entries(code, progress), is_free=True)


def check_english(entries: Mapping[str, str], documents: Sequence[Row]) -> None:
    """Raise InputError unless a dictionary from English has a fair share of the source's words."""
    is_known = [word in entries for word in _source_words(documents)]
    if (share := sum(is_known) / max(len(is_known), 1)) < MIN_ENGLISH:
        raise InputError(
            f"{gatitos.TITLE} translates from English, and has only {share:.0%} of the source "
            "documents' words. Nothing was added."
        )


def check_direction(entries: Mapping[str, str], documents: Sequence[Row]) -> None:
    """Raise InputError if the second column is the one in the source documents' language."""
    words = set(_source_words(documents)) if entries else set()
    translations = (word_key(cell.partition(";")[0]) for cell in entries.values())
    by_chance = len(entries) ** 0.5 / 10
    if len(words.intersection(translations)) > len(words.intersection(entries)) + by_chance:
        raise InputError(
            "The glossary's translations look like words of the source documents. Swap its "
            "columns, or head them target and source. Nothing was added."
        )


def _source_words(documents: Sequence[Row]) -> Iterator[str]:
    """The distinct words of each of the first source documents."""
    texts = islice((row.source for row in documents if row.source), CHECKED_DOCUMENTS)
    return chain.from_iterable(map(word_counts, texts))


def term_places(transaction: Transaction, words: Sequence[str]) -> list[int]:
    """Each word's place. One that has none gets it now, with an id that nothing has yet."""
    state = transaction.state

    def free_id(word: str) -> str:
        ids = (word_id(word) + suffix for suffix in chain([""], (f"#{n}" for n in count(2))))
        return next(id_ for id_ in ids if id_ not in state.index)

    places = {state.rows[i].source: i for i in state.terms}
    if new := [word for word in words if word not in places]:
        rows = [Row(free_id(word), word, "", "") for word in new]
        places.update(zip(new, transaction.store_terms(rows), strict=True))
    return [places[word] for word in words]


def glossary_entries(
    transaction: Transaction, glossary: GlossaryFile, *, replace: bool = False
) -> tuple[list[Entry], str]:
    """An entry for each pair, and a summary. One that differs from the project's is a reserve."""
    state, cells = transaction.state, glossary.cells
    (check_english if glossary.is_free else check_direction)(cells, state.documents)
    entries, kept, origin = [], 0, DICTIONARY if glossary.is_free else ""
    for place, cell in zip(term_places(transaction, list(cells)), cells.values(), strict=True):
        # A person's own pairs outrank the dictionary's.
        gives_way = place in state.dictionary and not glossary.is_free
        current = "" if gives_way else state.current(place)
        kept += (is_kept := current not in ("", cell) and not replace)
        entries.append(Entry(place, Kind.OWNED, cell, is_kept or current == cell, origin))
    summary = f"Added {plural(sum(not entry.reserve for entry in entries), 'word pair')}."
    if not kept:
        return entries if any(not entry.reserve for entry in entries) else [], summary
    others = (
        f" The project has a translation of the other {kept:,}, and keeps it. This glossary's "
        "counts once that is withdrawn, or with "
    )
    return entries, Message(summary, others, Remedy("replace"), ".")
