"""Which labels are one class, and whether a table's classes look right."""

import ast
import difflib
import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain

import regex
from ftfy.fixes import fix_surrogates

from htla.datasets.corpus import Row
from htla.errors import InputError, Message, Remedy
from htla.features.spelling import normalize
from htla.tables.cells import is_same_value
from htla.tables.sheets import Place
from htla.wording import first_few

CLASSES_SHOWN = 12
MIN_JUDGED = 6  # With fewer labelled documents, classes of one document are no surprise.
# What stands where nobody has given a label yet. The list is model-written.
_NO_LABEL = regex.compile(r"\?+|nan|null|tb[acd]|to ?do|(?:un|not )label+ed|no label")
_PLACEHOLDER = regex.compile(
    r"[?.*_ -]+|-(?:1|9+|100)|n[/.]? ?a|nan|nil|null|tb[acd]|to ?do|pending|missing|blank"
    r"|empty|unk|un(?:known|label+ed|assigned|classified|defined|set)|no label|not (?:label+ed|set)"
)
# Cyrillic, Greek and Turkish letters that look like Latin ones, in one case or the other.
_LOOKALIKES = str.maketrans("авекмнорстухіјѕοı‘’“”„", 'abekmhopctyxijsoi\'\'"""')
# The keys under which annotation tools nest their labels, the innermost first. Model-written.
_NESTS = "choices", "taxonomy", "labels", "label", "cats", "value", "result", "name", "class"
# Tools join labels with the first kind, and people write names with the second too.
_TOOLS_SEPARATOR = regex.compile(r"[#;]|(?<! )\|")
_SEPARATOR = regex.compile(r"(?<!\d),|,(?!\d)|[/+&|]")
MIN_NAMED = 3  # Labels that so many documents have may be one name, in spite of a separator.
_NUMBER = regex.compile(r"\+?(-?)0*(\d+)(?:[.,]0{1,2}|([.,]\d+))?")


def label_key(label: str) -> str:
    """A key that is equal for two spellings of one label."""
    key = regex.sub(r"[\p{Pd}−]", "-", normalize(label).translate(_LOOKALIKES))
    key = " ".join(regex.sub(r"(?<=\p{L})[-_](?=\p{L})|\p{Cc}", " ", key).split())
    key = regex.sub(r"^([\"'])(.+)\1$", r"\2", regex.sub(r"(?<=\w)\.$", "", key))
    if number := _NUMBER.fullmatch(key):
        return "".join(number.groups("")).replace(",", ".")
    return key


def is_placeholder(label: str) -> bool:
    """Whether the label may only mean that there is none. A class can have such a name too."""
    return bool(_PLACEHOLDER.fullmatch(label_key(label.strip("<>()[]"))))


def placeholders(rows: Sequence[Row], classes: Collection[str]) -> list[str]:
    """The labels that only fill their cells. None is among the accepted `classes`.

    A target's label needs less to be one, if no source document has it: it may also stand on most
    of the rows, or in a column that has no class at all.
    """
    in_source = dict.fromkeys(row.label for row in rows if row.source and row.label not in classes)
    found = [label for label in in_source if _NO_LABEL.fullmatch(label_key(label))]
    counts = Counter(row.label for row in rows if row.label and not row.source)
    unknown = [label for label in counts if label not in classes and label not in in_source]
    most, has_no_class = max(counts.total(), MIN_JUDGED) / 2, len(unknown) == len(counts) > 1
    return found + [x for x in unknown if has_no_class or is_placeholder(x) or counts[x] > most]


def resolve(cells: Sequence[str]) -> dict[str, str | None]:
    """Each label cell's class, in its commonest spelling. None if the cell holds several."""
    entries = {cell: _list_entries(cell) for cell in dict.fromkeys(cells)}
    commonest, counts = dict[str, str](), Counter[str]()
    for label, count in Counter(label for cell in cells for label in entries[cell]).most_common():
        commonest.setdefault(label_key(label), label)
        counts[label_key(label)] += count
    joined = _joined_classes(counts)

    def class_of(labels: list[str]) -> str | None:
        keys = set(map(label_key, labels))
        if len(keys) > 1 or keys & joined:
            return None
        return commonest[keys.pop()] if keys else ""

    return {cell: class_of(labels) for cell, labels in entries.items()}


def spellings(cells: Sequence[str], classes: Sequence[str]) -> dict[str, str | None]:
    """As `resolve`, but a label that is one of these classes takes that class's spelling.

    So does one that a spreadsheet may have made of a single class, such as a date.
    """
    known = {label_key(name): name for name in reversed(dict.fromkeys(classes)) if name}

    def spelling(cell: str, name: str | None) -> str | None:
        if (key := label_key(name or cell)) in known:
            return known[key]
        originals = [each for each in known.values() if is_same_value(cell, each)]
        return originals[0] if len(originals) == 1 else name

    return {cell: spelling(cell, name) for cell, name in resolve([*cells, *known.values()]).items()}


class UnknownClasses(InputError):
    """Labels that are no class, and that the user may yet accept as new ones."""

    def __init__(self, *parts: object, names: Sequence[str] = ()) -> None:
        super().__init__(*parts)
        self.names = names


def require_classes(
    file: str, labels: Iterable[tuple[Place | None, str]], classes: Sequence[str]
) -> None:
    """Raise UnknownClasses if any of these labels, each with its place if it has one, is new."""
    if not (unknown := [(place, label) for place, label in labels if label not in classes]):
        return
    (place, _), names = unknown[0], list(dict.fromkeys(label for _, label in unknown))
    others = f", and neither is {first_few([repr(shortened(name)) for name in names[1:]])}"
    raise UnknownClasses(
        f"{file}{f', {place}' if place else ''}: {unknown_class(names[0], classes)}"
        f"{others if names[1:] else ''}. Correct it, or accept a new class with ",
        Remedy("new_class", "NAME"),
        ". Nothing was added.",
        names=names,
    )


def _list_entries(cell: str) -> list[str]:
    """The labels in a cell. Annotation tools write lists and objects, in JSON's or Python's way."""
    for parse in (json.loads, ast.literal_eval) if cell.startswith(("[", "{")) else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return list(filter(None, _labels_in(parse(cell))))
    return [cell] if cell else []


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


def _joined_classes(counts: Mapping[str, int]) -> set[str]:
    """The keys like `pos#food` beside `pos`, and not one name such as `food, drink and fuel`."""

    def split(separator: regex.Pattern[str]) -> dict[str, list[str]]:
        parts = {key: list(map(label_key, separator.split(key))) for key in counts}
        return {key: own for key, own in parts.items() if len(own) > 1 and all(own)}

    by_tools, by_people = split(_TOOLS_SEPARATOR), split(_SEPARATOR)
    uses = Counter(chain(counts, *by_tools.values()))

    def is_name(key: str) -> bool:
        """Whether it recurs, and has a part that is no label anywhere else."""
        has_own_part = any(uses[part] == 1 for part in by_tools[key])
        return counts[key] >= MIN_NAMED and has_own_part and ";" not in key

    return {
        key for key, parts in by_tools.items() if counts.keys() & parts and not is_name(key)
    } | {
        key
        for key, parts in by_people.items()
        if counts.keys() >= set(parts) and not ("&" in key and counts[key] >= MIN_NAMED)
    }


def unknown_class(label: str, classes: Sequence[str]) -> str:
    """A clause that says that this is no class, and which one may be meant."""
    by_key = {label_key(name): name for name in classes}
    if nearest := difflib.get_close_matches(label_key(label), by_key, 1):
        return f"{shortened(label)!r} is no class (the nearest is {by_key[nearest[0]]!r})"
    listed = first_few([repr(shortened(name)) for name in classes], CLASSES_SHOWN)
    return f"{shortened(label)!r} is no class (they are {listed})"


def class_counts(labels: Iterable[str]) -> str:
    counts = Counter(labels).most_common()
    return first_few([f"{shortened(label)} ({count:,})" for label, count in counts], CLASSES_SHOWN)


def source_classes(rows: Iterable[Row]) -> str:
    """The source documents' classes with their counts, as text."""
    return class_counts(row.label for row in rows if row.source and row.label) or "none"


def doubts(rows: Sequence[Row]) -> list[str]:
    """What looks wrong with the labels, a sentence for each kind."""
    counts = Counter(row.label for row in rows if row.source and row.label)
    if counts.total() >= MIN_JUDGED and len(counts) > counts.total() / 2:
        doubt = (
            f"The labels look wrong: {counts.total():,} labelled documents have {len(counts):,} "
            "different ones, and a class needs several documents. Check that the label column "
            "is the right one, or name it with "
        )
        return [Message(doubt, Remedy("columns", "label=NAME"), ".")]
    targets = dict.fromkeys(row.label for row in rows if row.label and not row.source)
    kinds = {
        "Only one document each has the label": [
            repr(label) for label, n in counts.items() if n == 1 and counts.total() >= MIN_JUDGED
        ],
        "These labels may be misspelt": _near_misses(counts),
        "These count as classes, though they may mean that there is no label": [
            repr(label) for label in counts if _is_unlikely_class(label)
        ],
        "Only target documents have these labels": [
            repr(label) for label in targets if label not in counts
        ],
    }
    return [f"{kind}: {first_few(labels)}." for kind, labels in kinds.items() if labels]


def _is_unlikely_class(label: str) -> bool:
    return is_placeholder(label) and label_key(label) not in ("-", "-1")  # The negative one, often.


def _near_misses(counts: Counter[str]) -> list[str]:
    """Labels that are nearly a much commoner one."""
    common = counts.most_common(300)  # Every two are compared.
    return [
        f"{label!r} for {match!r}"
        for label, count in common
        if not regex.search(r"\d", label)
        for match in difflib.get_close_matches(
            label, [c for c, n in common if n >= 3 * count], 1, 0.8
        )
    ]


def shortened(label: str) -> str:
    return " ".join(label[:30].split())
