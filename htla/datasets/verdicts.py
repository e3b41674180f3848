"""Further columns that reject some rows' labels or terms. The word lists are model-written."""

from collections.abc import Mapping

import regex

from htla.tables import InputTable

_REJECTED = regex.compile(
    r"(?i)(?:is.)?(?:reject(?:ed)?|ignored?|skip(?:ped)?|discard(?:ed)?|incorrect|wrong|invalid"
    r"|forbidden|prohibited|banned|blacklisted|deprecated|obsolete|superseded|avoid"
    r"|(?:do not|don.t|never) use|not.?(?:recommended|allowed|approved|accepted)"
    r"|abgelehnt|verboten|veraltet|interdit|rejeté|prohibido|proibido|rechazado)"
    r"(?:.?term)?(?:-admn-sts)?[.!?]?"
)
_ACCEPTED = regex.compile(
    r"(?i)(?:is.)?(?:accept(?:ed)?|approved?|allowed|correct|valid(?:ated)?|confirmed|ok|submitted"
    r"|pending|draft|akzeptiert|accepté|aceptado)\??"
)
_YES, _NO = {"true", "yes", "y", "x", "1"}, {"false", "no", "n", "0"}


def is_rejection(text: str) -> bool:
    return bool(_REJECTED.fullmatch(text))


def rejecting_columns(table: InputTable, *, among_others: bool = False) -> dict[str, set[str]]:
    """By title, the cells that reject a row, in the columns that the schema does not use.

    Unless they may be `among_others`, a column has to hold nothing but verdicts. Otherwise the
    status of a customer's claim would pass for one.
    """
    own, found = set(map(table.title, table.schema.names)), {}
    for title in (title for title in table.titles.values() if title not in own):
        cells = set(table.cells(title)) - {""}
        if is_rejection(title) or _ACCEPTED.fullmatch(title):
            rejecting = _YES if is_rejection(title) else _NO
            found[title] = {cell for cell in cells if cell.lower() in rejecting}
        if not found.get(title) and (among_others or all(map(_is_verdict, cells))):
            found[title] = set(filter(is_rejection, cells))
    return {title: cells for title, cells in found.items() if cells}


def of_row(cells: Mapping[str, str], columns: Mapping[str, set[str]]) -> str:
    """In words, what rejects a row with these cells. Empty if nothing does."""
    found = (title for title, rejecting in columns.items() if cells.get(title) in rejecting)
    return next((f"the column {title!r} says {cells[title]!r}" for title in found), "")


def _is_verdict(cell: str) -> bool:
    return is_rejection(cell) or bool(_ACCEPTED.fullmatch(cell))
