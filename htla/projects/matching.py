"""Finding the document that a returned row means, whatever a spreadsheet did to it."""

from collections import defaultdict
from collections.abc import Iterable

import regex

from htla.errors import InputError
from htla.features.spelling import normalize
from htla.features.text import fold_text
from htla.projects.state import ProjectState
from htla.tables.cells import could_be_reformatted

_NOT_A_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]")
_AUTOCORRECTED = str.maketrans({"©": "c", "®": "r"})


class DocumentMatcher:
    """Matches rows to the "source" documents, or to the "target" ones."""

    def __init__(self, state: ProjectState, side: str) -> None:
        self._state, self._side = state, side
        documents = [*state.sources, *state.terms] if side == "source" else state.targets
        self._texts: dict[int, str] = {i: getattr(state.rows[i], side) for i in documents}
        self._by_text: dict[str, list[int]] = defaultdict(list)

    def find(self, id_: str, text: str, remedy: str = "") -> int:
        """The row's document. If a spreadsheet reformatted the id, the text confirms it."""
        exact = self._state.index.get(id_)
        if exact is not None and exact in self._texts and self._matches(exact, text):
            return exact
        matches = [
            i
            for i in self._candidates(text)
            if could_be_reformatted(id_, self._state.rows[i].id) and self._matches(i, text)
        ]
        if matches and (text or len(matches) == 1):
            return matches[0]
        if exact is None:
            raise InputError(f"the id {id_!r} is unknown.")
        if exact in self._texts:
            raise InputError(
                f"the {self._side} does not match the id {id_!r}, whose text starts "
                f"{self._texts[exact][:40]!r}.",
                remedy,
            )
        if self._side == "source":
            raise InputError(
                f"the id {id_!r} is a target document, with nothing to translate. Its class "
                "belongs in a column called label."
            )
        raise InputError(f"the id {id_!r} is a source document, and only target ones take labels.")

    def _matches(self, document: int, text: str) -> bool:
        own = self._texts[document]
        if not text or match_key(own) == match_key(text):
            return True
        # Saving in a code page turns an emoji or a foreign name into question marks.
        rest, returned = (
            match_key(each.encode("ascii", "ignore").decode()) for each in (own, text)
        )
        return "?" in text and rest == returned and 2 * len(rest) > len(match_key(own))

    def _candidates(self, text: str) -> Iterable[int]:
        if not text:
            return self._texts
        if not self._by_text:
            for i, own in self._texts.items():
                self._by_text[match_key(own)].append(i)
        return self._by_text[match_key(text)]


def match_key(text: str) -> str:
    """The text's letters and digits, since autocorrect changes quotes, dashes, dots and case."""
    return _NOT_A_LETTER.sub("", normalize(text).translate(_AUTOCORRECTED)) or fold_text(text)
