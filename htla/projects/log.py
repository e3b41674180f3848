"""A project's log: its additions, and their entries. All that a project knows is read from it."""

from collections.abc import Container, Iterable
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """What an entry says of its document. The values are part of the file format."""

    DOCUMENT = "document"  # It is in the project.
    TRANSLATION = "translation"
    OWNED = "owned"  # A translation that cost nothing.
    LABEL = "label"
    REVIEW = "review"  # A label from a sheet of predictions.
    GIVEN = "given"  # A label that came with the document.
    DRAW = "draw"  # It was drawn at random.
    RELEASE = "release"  # Its label is no longer awaited.
    SKIP = "skip"
    UNSKIP = "unskip"


TRANSLATIONS, LABELS = (Kind.TRANSLATION, Kind.OWNED), (Kind.LABEL, Kind.REVIEW, Kind.GIVEN)
DICTIONARY = "gatitos:"  # The origin of the free dictionary's entries.
NO_ADDITION = 0  # For what the project started with, and for skips that were asked for.


class Addition(NamedTuple):
    """One change to a project, which is withdrawn and restored whole."""

    kind: str  # translations, labels, documents, glossary or sample.
    file: str  # Empty for what was typed or drawn.
    time: str  # In UTC. Empty where an older format kept none.


class Entry(NamedTuple):
    """One fact about one document. A later one overrules it, and an empty text takes it away."""

    document: int
    kind: str
    text: str = ""
    # It changed nothing when it arrived, and counts only if what came before it is withdrawn.
    reserve: bool = False
    origin: str = ""  # The row that brought it: a part of its mark, or else its file's name.
    batch: int = 0  # The latest batch when it arrived. For a draw, its sample.
    addition: int = NO_ADDITION
    withdrawn: bool = False

    @property
    def is_from_dictionary(self) -> bool:
        return self.kind == Kind.OWNED and self.origin == DICTIONARY


def versions(entries: Iterable[Entry], kinds: Container[str]) -> dict[int, list[Entry]]:
    """By document, the entries of these kinds that took effect. The last one counts."""
    found: dict[int, list[Entry]] = {}
    for entry in entries:
        if entry.kind not in kinds or (entry.reserve and entry.document in found):
            continue
        if entry.text:
            found.setdefault(entry.document, []).append(entry)
        else:
            found.pop(entry.document, None)
    return found
