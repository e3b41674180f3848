"""The mark on each row of a sheet that we write: whose row it is, and what it had as it went out.

It is in the row, so it outlasts sorting, filtering and pasting, and the project need store nothing.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from itertools import islice
from typing import Any, NamedTuple

from htla.datasets.corpus import Row
from htla.tables.cells import clean

COLUMN = "project"
MARKED_CELLS = 8  # A probability for each class may follow, and tells nothing more.
_MARK = re.compile(r"htla-([0-9a-f]{6})-([0-9a-f]{4})-([0-9a-f]{4})([0-9a-f]{6})")


class Mark(NamedTuple):
    """Four short digests."""

    project: str
    row: str  # Of its cells, so that it differs in the predictions of another fit.
    document: str
    cell: str  # Of the translation or the label.

    @classmethod
    def parse(cls, text: str) -> "Mark | None":
        return cls(*match.groups()) if (match := _MARK.fullmatch(text.lower())) else None

    def is_from(self, identity: str) -> bool:
        return identity.startswith(self.project)

    def is_for(self, row: Row) -> bool:
        return self.document == _digest(4, row.id, row.source or row.target)

    def had(self, text: str, *, predicted: bool = False) -> bool:
        """Whether the row went out with this text: as a person's, or as `predicted`."""
        return self.cell == _digest(6, clean(text), predicted)


def mark_of(identity: str, cells: Mapping[str, Any]) -> str:
    """The mark for a row with these cells, in a sheet of the project with this identity."""
    id_, source, target, label = (cells.get(name, "") for name in Row._fields)
    row = _digest(4, *islice(cells.values(), MARKED_CELLS))
    document = _digest(4, id_, source or target)
    cell = _digest(6, clean(target if source else label), bool(cells.get("predicted")))
    return f"htla-{identity[:6]}-{row}-{document}{cell}"


def _digest(length: int, *values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:length]
