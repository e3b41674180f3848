"""From label cells as people write them to labels, and whether a file has several a document."""

import ast
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import regex
from ftfy.fixes import fix_surrogates

from htla.datasets.classes import NO_CLASS, joined
from htla.datasets.labels import label_key, shortened
from htla.errors import InputError, Message, Remedy
from htla.tables.cells import is_same_value

MIN_NAMED = 3  # Labels that so many documents have may be one name, in spite of a separator.
MIN_LISTS = 0.02  # Of the labelled documents. Fewer lists are slips in a file of single labels.
MAX_NAME_PARTS = 8
# The keys under which annotation tools nest their labels, the innermost first. Model-written.
_NESTS = "choices", "taxonomy", "labels", "label", "cats", "value", "result", "name", "class"
# Tools join labels with the first kind, and people write names with the second too.
_TOOLS_SEPARATOR = regex.compile(r"[#;]|(?<! )\|")
_SEPARATOR = regex.compile(r"(?<!\d),|,(?!\d)|[\n/+&|]")
_ANY_SEPARATOR = regex.compile(r"( {0,3}(?:,? and |[\n#|,/+&])\s{0,3})")


class Conclusion(NamedTuple):
    several: bool
    notice: str = ""


def conclude(file: str, cells: Sequence[str]) -> Conclusion:
    """Whether these source labels give a document several classes. Raises InputError in doubt."""
    counts, classes = Counter(filter(None, cells)), resolve(cells)
    lists = Counter({cell: n for cell, n in counts.items() if classes[cell] is None})
    keys = {label_key(name) for name in classes.values() if name}
    has_none, is_common = NO_CLASS in keys, lists.total() >= MIN_LISTS * counts.total()
    if not lists:
        parts = {name: _parts(_SEPARATOR, name) for name in classes.values() if name}
        name = next((name for name, own in parts.items() if own and keys >= set(own)), "")
        doubt = f"{file}: {shortened(name)!r} counts as one class. If it names several, give "
        return Conclusion(False, name and Message(doubt, Remedy("several_labels", "yes"), "."))
    if not (is_common or has_none):
        return Conclusion(False)
    cell = lists.most_common(1)[0][0]
    is_plain = len(lists) == 1 and _entries(cell) is None and not _TOOLS_SEPARATOR.search(cell)
    if is_plain and not has_none:
        raise InputError(
            f"{file}: {shortened(cell)!r} may be one class or several. Say which with ",
            Remedy("several_labels", "yes"),
            " or ",
            Remedy("several_labels", "no"),
            ".",
        )
    found = f"{file}: a document may have several labels, or none, since {lists.total():,} of them "
    found += f"read like {shortened(cell)!r}. If each cell is one class, give "
    return Conclusion(True, Message(found, Remedy("several_labels", "no"), "."))


def may_be_lists(cells: Sequence[str]) -> bool:
    """Whether any cell could be read as several labels."""
    return any(_ANY_SEPARATOR.search(cell) or ";" in cell for cell in set(cells))


def plain_cells(cells: Sequence[str]) -> list[str]:
    """The cells that are no annotation tool's list."""
    return [cell for cell in cells if cell and _entries(cell) is None]


def resolve(cells: Sequence[str]) -> dict[str, str | None]:
    """Each label cell's class, in its commonest spelling. None if the cell holds several."""
    entries = {cell: _entries_or_itself(cell) for cell in dict.fromkeys(cells)}
    names = Counter(label for cell in cells for label in entries[cell])
    commonest, counts = _commonest(names)
    lists = _lists_among(names, counts)

    def class_of(labels: list[str]) -> str | None:
        keys = set(map(label_key, labels))
        if len(keys) > 1 or keys & lists:
            return None
        return commonest[keys.pop()] if keys else ""

    return {cell: class_of(labels) for cell, labels in entries.items()}


def spellings(
    cells: Sequence[str], classes: Sequence[str], several: bool = False
) -> dict[str, str | None]:
    """Each cell's label, in the spelling of these classes where it names any.

    So is a class that a spreadsheet may have turned into a date. Unless a document may have
    `several`, a cell that holds several has None.
    """
    known = {label_key(name): name for name in reversed(dict.fromkeys(classes)) if name}

    def spelling(cell: str, name: str | None) -> str | None:
        if (key := label_key(name or cell)) in known:
            return known[key]
        originals = [each for each in known.values() if is_same_value(cell, each)]
        return originals[0] if len(originals) == 1 else name

    if not several:
        resolved = resolve([*cells, *known.values()])
        return {cell: spelling(cell, name) for cell, name in resolved.items()}
    lists = _name_lists(Counter(cells), known)
    commonest, _ = _commonest(Counter(name for cell in cells for name in lists[cell] or ()))
    spelt = {key: spelling(name, name) or name for key, name in commonest.items()}
    return {
        cell: "" if names is None else joined(spelt[label_key(name)] for name in names)
        for cell, names in lists.items()
    }


def _commonest(names: Counter[str]) -> tuple[dict[str, str], Counter[str]]:
    """By key, the commonest spelling and the count of all."""
    commonest, counts = dict[str, str](), Counter[str]()
    for name, count in names.most_common():
        commonest.setdefault(key := label_key(name), name)
        counts[key] += count
    return commonest, counts


def _entries(cell: str) -> list[str] | None:
    """The labels in a tool's list or object, in JSON's or Python's way. None for any other cell."""
    for parse in (json.loads, ast.literal_eval) if cell.startswith(("[", "{")) else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return list(filter(None, _labels_in(parse(cell))))
    return None


def _entries_or_itself(cell: str) -> list[str]:
    entries = _entries(cell)
    return list(filter(None, [cell])) if entries is None else entries


def _labels_in(value: object) -> list[str]:
    if isinstance(value, list | set):
        # A list within a list is a path, from a class down to its subclass.
        paths = ((each, _labels_in(each)) for each in value)
        nested = ([" > ".join(path)] if isinstance(each, list) else path for each, path in paths)
        return list(chain.from_iterable(nested))
    if not isinstance(value, dict):
        return [] if value is None else [fix_surrogates(str(value)).strip()]
    if nest := next((key for key in _NESTS if key in value), None):
        return _labels_in(value[nest])
    with suppress(ValueError, TypeError):  # A score or a truth value for each class.
        return _labels_in([key for key, score in value.items() if float(score) >= 0.5])
    return [label for each in value.values() for label in _labels_in(each)]


def _parts(separator: regex.Pattern[str], name: str) -> list[str]:
    """The keys of the parts between separators, if there are several and none is empty."""
    parts = list(map(label_key, separator.split(name.strip("; "))))
    return parts if len(parts) > 1 and all(parts) else []


def _lists_among(names: Collection[str], counts: Mapping[str, int]) -> set[str]:
    """The keys like `pos#food` beside `pos`, and not one name such as `food, drink and fuel`."""
    by_tools, by_people = (
        {label_key(name): parts for name in names if (parts := _parts(separator, name))}
        for separator in (_TOOLS_SEPARATOR, _SEPARATOR)
    )
    uses = Counter(chain(counts, *by_tools.values()))
    # A class need never stand alone, if it goes with several others that do.
    partners = Counter(chain(*(parts for parts in by_people.values() if counts.keys() & parts)))

    def is_name(key: str) -> bool:
        """Whether it recurs, and has a part that is no label anywhere else."""
        has_own_part = any(uses[part] == 1 for part in by_tools[key])
        return counts[key] >= MIN_NAMED and has_own_part

    def is_list(key: str, parts: list[str]) -> bool:
        if "&" in key and (counts[key] >= MIN_NAMED or len(by_people) == 1):
            return False
        return counts.keys() >= set(parts) or (
            "," in key and all(part in counts or partners[part] > 1 for part in parts)
        )

    def is_joined(key: str, parts: list[str]) -> bool:
        is_shared = ";" in key and any(uses[part] > 1 for part in parts)
        return bool(is_shared or (counts.keys() & parts and not is_name(key)))

    lists = {key for key, parts in by_tools.items() if is_joined(key, parts)}
    return lists | {key for key, parts in by_people.items() if is_list(key, parts)}


def _name_lists(cells: Counter[str], known: Collection[str]) -> dict[str, list[str] | None]:
    """The classes that each cell names, or None if it is empty. `known` has the keys of some."""
    entries = {cell: _entries(cell) if cell != "{}" else None for cell in cells}
    listed = {label_key(name) for names in entries.values() for name in names or ()}
    pieces = {
        cell: [piece for piece in map(str.strip, cell.split(";")) if piece and cell != "{}"]
        for cell, names in entries.items()
        if names is None
    }
    counts = Counter[str]()
    for cell, own in pieces.items():
        counts.update(dict.fromkeys(own, cells[cell]))
    has_semicolons = any(len(own) > 1 for own in pieces.values())
    parts = _split(counts, {*known, *listed}, has_semicolons)

    def names_in(cell: str) -> list[str] | None:
        if (names := entries[cell]) is None:
            if not pieces[cell]:
                return None
            names = [part for piece in pieces[cell] for part in parts[piece]]
        return [name.replace(";", ",") for name in names if label_key(name) != NO_CLASS]

    return {cell: names_in(cell) for cell in cells}


def _split(pieces: Counter[str], known: set[str], has_semicolons: bool) -> dict[str, list[str]]:
    """The names in each piece. The shortest go first, so that longer ones can be made of them."""
    tokens = {piece: _ANY_SEPARATOR.split(piece) for piece in pieces}
    keys = {piece: frozenset(map(label_key, own[::2])) for piece, own in tokens.items()}
    names = known | {label_key(piece) for piece, own in tokens.items() if len(own) == 1}
    company: dict[str, set[frozenset[str]]] = defaultdict(set)  # The parts that each occurs with.
    votes = Counter[str]()  # For the file's own separator.
    for piece, together in keys.items():
        for key in together:
            company[key].add(together)
        if names & together and "" not in together and label_key(piece) not in known:
            votes.update({each.strip(" "): pieces[piece] for each in tokens[piece][1::2]})
    separator = ";" if has_semicolons else max(votes, key=votes.__getitem__, default=";")

    def names_in(piece: str) -> list[str]:
        recurs = pieces[piece] >= MIN_NAMED
        if label_key(piece) in names or ("&" in piece and separator != "&" and recurs):
            return [piece]
        if made := _made_of(tokens[piece], names):
            return made
        parts = [part.strip() for part in piece.split(separator) if part.strip()]
        occur_apart = [
            key in names or not all(keys[piece] <= others for others in company[key])
            for key in map(label_key, parts)
        ]
        return parts if all(occur_apart) or (any(occur_apart) and not recurs) else [piece]

    found = {}
    for piece in sorted(pieces, key=lambda piece: len(tokens[piece])):
        found[piece] = names_in(piece)
        names.update(map(label_key, found[piece]))
    return found


def _made_of(tokens: Sequence[str], names: Collection[str]) -> list[str]:
    """The names that these parts and separators spell out, the longest first; else nothing."""
    found, start = [], 0
    while start < len(tokens):
        ends = range(start + 1, min(start + 2 * MAX_NAME_PARTS, len(tokens)) + 1, 2)
        runs = ((end, "".join(tokens[start:end])) for end in reversed(ends))
        if not (run := next((run for run in runs if label_key(run[1]) in names), None)):
            return []
        start = run[0] + 1
        found.append(run[1])
    return found
