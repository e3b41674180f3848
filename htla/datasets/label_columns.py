"""Labels as a column for each class, with a mark in every row that has the class."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from htla.datasets import verdicts
from htla.datasets.classes import NO_CLASS
from htla.datasets.labels import is_placeholder, label_key, shortened
from htla.errors import InputError, Remedy
from htla.settings import parse_list
from htla.tables import InputTable
from htla.tables.cells import is_error
from htla.tables.sheets import Place, title_key

# The lists are model-written. A spreadsheet saves truth values in its own language.
_YES = {*map(label_key, parse_list("1,x,×,✓,✔,☑,✅,yes,y,true,ja,oui,sí,si,sim,wi,wahr,vrai"))}
_NO = {*map(label_key, parse_list("0,-,☐,no,n,false,nein,non,não,falsch,faux,falso"))}
# Before the title of a class that has the name of one of our own columns.
_PREFIX = "class "
_OURS = {
    "id", "source", "target", "label", "text", "score", "probability", "review", "risk", "basis",
    "predicted", "state", "words", "example", "project",
}  # fmt: skip


def title_of(name: str) -> str:
    """The title of a class's column in a sheet that we write."""
    is_taken = title_key(name) in _OURS or title_key(name).startswith(("p_", _PREFIX))
    return _PREFIX + name if is_taken else name


def find(table: InputTable) -> dict[str, str]:
    """By title, the class of each column that the options name, or that is named for a class."""
    classes = {title_key(title_of(name)): name for name in table.schema.classes}
    if not (named := table.options.label_columns):
        named = [title for key, title in table.titles.items() if key in classes]
        if not table.has("project"):  # Outside our own sheets, it may be text with a class's name.
            named = [title for title in named if _marks(table, title) - {""} != {"other"}]
        if not table.schema.several and (len(named) < 2 or table.has("label")):
            return {}
        named += [table.titles[NO_CLASS]] if named and NO_CLASS in table.titles else []
    elif isinstance(named, str):
        named = [named] if title_key(named) in table.titles else named.split(",")
    if missing := [title for title in named if title_key(title) not in table.titles]:
        cause = f"{table.name} has no {missing[0].strip()!r} column. Check "
        raise InputError(cause, Remedy("label_columns"), ".")
    titles = (table.titles[title_key(title)] for title in named)
    return {title: classes.get(title_key(title), title) for title in titles}


def candidates(table: InputTable) -> list[str]:
    """The further columns that hold nothing but marks, of which some say yes."""
    taken = {*map(table.title, table.schema.names), *verdicts.rejecting_columns(table)}
    titles = (title for title in table.titles.values() if title not in taken)
    return [title for title in titles if _marks(table, title) - {"", "no"} == {"yes"}]


def read(table: InputTable, columns: Mapping[str, str]) -> dict[Place, list[str] | None]:
    """The classes that each row is marked with. None if it says neither yes nor no to any."""
    meanings = {title: _meanings(title, table.cells(title)) for title in columns}
    found: dict[Place, list[str] | None] = {}
    for place, cells in table.rows(*columns):
        said = {title: meanings[title][cells.get(title, "")] for title in columns}
        if title := next((title for title, word in said.items() if word == "other"), None):
            raise InputError(
                f"{table.name}, {place}: {shortened(cells[title])!r} under {title!r} is no mark. "
                "Use 1 and 0, yes and no, or x and nothing."
            )
        names = [columns[title] for title, word in said.items() if word == "yes"]
        found[place] = names if any(said.values()) else None
    return found


def blank_rows_without_class(marked: Sequence[list[str] | None]) -> int:
    """How many of a sheet's first rows were looked at, so that a blank one has no class.

    None were if any row says so itself. Otherwise all were, but for a gap at the end that is
    longer than any before it.
    """
    places = [-1, *(place for place, names in enumerate(marked) if names), len(marked)]
    *gaps, last = (after - before for before, after in pairwise(places))
    if says_no(marked) or not gaps:
        return 0
    return len(marked) if last <= max(gaps) else places[-2] + 1


def says_no(marked: Iterable[list[str] | None]) -> bool:
    """Whether any row is said to have no class, so that a blank one has only not been labelled."""
    return any(names is not None and {*map(label_key, names)} <= {NO_CLASS} for names in marked)


def as_cell(names: Sequence[str] | None) -> str:
    """The label cell that names these classes, whatever is in their names."""
    return "" if names is None else json.dumps(names, ensure_ascii=False)


def _marks(table: InputTable, title: str) -> set[str]:
    return set(_meanings(title, table.cells(title)).values())


def _meanings(title: str, cells: Iterable[str]) -> dict[str, str]:
    """What each cell says: "yes", "no", nothing or "other". Surveys repeat the title for yes."""
    meanings = defaultdict(lambda: "other", {"": ""})
    for cell in dict.fromkeys(filter(None, cells)):
        is_yes = (key := label_key(cell)) in _YES or key == label_key(title)
        meanings[cell] = "yes" if is_yes else "no" if key in _NO else "other"
        if meanings[cell] == "other" and (is_placeholder(cell) or is_error(cell)):
            meanings[cell] = ""
        if meanings[cell] == "other":  # It may be a column of long texts.
            break
    return meanings
