"""Which labels are one class, and whether a table's classes look right."""

import difflib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import regex

from htla.datasets.classes import NO_CLASS, members
from htla.datasets.corpus import Row
from htla.errors import InputError, Message, Remedy
from htla.features.spelling import normalize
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
_NUMBER = regex.compile(r"\+?(-?)0*(\d+)(?:[.,]0{1,2}|([.,]\d+))?")


def label_key(label: str) -> str:
    """A key that is equal for two spellings of one label."""
    key = regex.sub(r"[\p{Pd}−]", "-", normalize(label).translate(_LOOKALIKES))
    key = " ".join(regex.sub(r"(?<=\p{L})[-_](?=\p{L})|\p{Cc}", " ", key).split())
    key = regex.sub(r"^([\"'])(.+)\1$", r"\2", regex.sub(r"(?<=\w)\.$", "", key))
    if number := _NUMBER.fullmatch(key):
        return "".join(number.groups("")).replace(",", ".")
    return key


def class_columns(names: Iterable[str], classes: Sequence[str]) -> list[int | None]:
    """The place of each name among the classes, however it is spelt."""
    by_key = {label_key(name): column for column, name in enumerate(classes)}
    return [
        classes.index(name) if name in classes else by_key.get(label_key(name)) for name in names
    ]


def is_reserved(name: str) -> bool:
    """Whether, with several labels a document, this would read as a list or as no class."""
    return ";" in name or label_key(name) == NO_CLASS


def is_placeholder(label: str) -> bool:
    """Whether the label may only mean that there is none. A class can have such a name too."""
    return bool(_PLACEHOLDER.fullmatch(label_key(label.strip("<>()[]"))))


def placeholders(rows: Sequence[Row], classes: Collection[str], several: bool) -> list[str]:
    """The labels that only fill their cells. None is among the accepted `classes`.

    A target's label needs less to be one, if no source document has it: it may also stand on most
    of the rows, or in a column that has no class at all.
    """
    in_source = dict.fromkeys(row.label for row in rows if row.source and row.label not in classes)
    found = [label for label in in_source if _NO_LABEL.fullmatch(label_key(label))]
    counts = Counter(row.label for row in rows if row.label and not row.source)
    known = {*classes, *(name for label in in_source for name in members(label, several))}
    unknown = [x for x in counts if (own := members(x, several)) and known.isdisjoint(own)]
    most, has_no_class = max(counts.total(), MIN_JUDGED) / 2, len(unknown) == len(counts) > 1
    return found + [x for x in unknown if has_no_class or is_placeholder(x) or counts[x] > most]


class UnknownClasses(InputError):
    """Labels that are no class, and that the user may yet accept as new ones."""

    def __init__(self, *parts: object, names: Sequence[str] = ()) -> None:
        super().__init__(*parts)
        self.names = names


def require_classes(
    file: str, labels: Iterable[tuple[Place | None, str]], classes: Sequence[str], several: bool
) -> None:
    """Raise UnknownClasses if any of these labels, each with its place if it has one, is new."""
    named = ((place, name) for place, label in labels for name in members(label, several))
    if not (unknown := [(place, name) for place, name in named if name not in classes]):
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


def unknown_class(label: str, classes: Sequence[str]) -> str:
    """A clause that says that this is no class, and which one may be meant."""
    by_key = {label_key(name): name for name in classes}
    if nearest := difflib.get_close_matches(label_key(label), by_key, 1):
        return f"{shortened(label)!r} is no class (the nearest is {by_key[nearest[0]]!r})"
    listed = first_few([repr(shortened(name)) for name in classes], CLASSES_SHOWN)
    return f"{shortened(label)!r} is no class (they are {listed})"


def class_counts(labels: Iterable[str], several: bool) -> str:
    counts = _count(labels, several).most_common()
    return first_few([f"{shortened(label)} ({count:,})" for label, count in counts], CLASSES_SHOWN)


def source_classes(rows: Iterable[Row], several: bool) -> str:
    """The source documents' classes with their counts, as text."""
    return class_counts((row.label for row in rows if row.source), several) or "none"


def _count(labels: Iterable[str], several: bool) -> Counter[str]:
    """The documents of each class, and those that have none."""
    named = (members(label, several) or [NO_CLASS] for label in labels if label)
    return Counter(chain.from_iterable(named))


def doubts(rows: Sequence[Row], several: bool = False) -> list[str]:
    """What looks wrong with the labels, a sentence for each kind."""
    counts = _count((row.label for row in rows if row.source), several)
    if counts.total() >= MIN_JUDGED and len(counts) > counts.total() / 2:
        doubt = (
            f"The labels look wrong: {counts.total():,} labelled documents have {len(counts):,} "
            "different ones, and a class needs several documents. Check that the label column "
            "is the right one, or name it with "
        )
        return [Message(doubt, Remedy("columns", "label=NAME"), ".")]
    targets = _count((row.label for row in rows if not row.source), several)
    if several:
        del counts[NO_CLASS], targets[NO_CLASS]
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
