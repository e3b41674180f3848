"""What files of documents add to a project: new documents, and labels for those that it has."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import regex

from htla.datasets import labels
from htla.datasets.classes import members
from htla.datasets.corpus import Row
from htla.datasets.label_cells import spellings
from htla.datasets.table import Documents
from htla.errors import Message, Remedy
from htla.projects.log import Entry, Kind
from htla.projects.state import ProjectState
from htla.tables.sheets import Place, notices_at
from htla.wording import first_few, plural

CONFLICT = Message(
    "the project has another version, and keeps it. ", Remedy("replace"), " takes the file's"
)


class Merged(NamedTuple):
    new: Documents  # With free ids, and classes spelt alike.
    order: list[int | Row]  # Each of the files' rows: its place in the project, or else itself.
    labels: list[Entry]  # For the documents that the project has.
    placeholders: list[str]  # The labels that count as none.

    @property
    def is_new(self) -> bool:
        return bool(self.new.rows) or any(not entry.reserve for entry in self.labels)

    def summary(self) -> str:
        count = sum(not entry.reserve for entry in self.labels)
        more = f", and {plural(count, 'label')} of earlier ones" if count else ""
        return self.new.sizes() + more


def merge(
    state: ProjectState,
    files: Sequence[Documents],
    new_classes: Sequence[str] = (),
    *,
    replace: bool = False,
) -> Merged:
    """Compare each language's file with the project, so a file that grew can be given again."""
    several, classes = files[0].several, [*state.classes, *new_classes]
    files = _spelt_alike(files, classes, several)
    every = [row for file in files for row in file.rows]
    placeholders = labels.placeholders(every, set(classes), several)
    files = [without_labels(file, placeholders) for file in files]
    notices, taken = [notice for file in files for notice in file.notices], set(state.index)
    orders: dict[int, list[int | Row]] = {}
    entries = []
    # The target's ids go first, since its owner needs those to look up the labels.
    for position, file in sorted(enumerate(files), key=lambda each: bool(each[1].rows[0].source)):
        side, own = ("source", state.sources) if file.rows[0].source else ("target", state.targets)
        places = _places(state, own, file.rows)
        rows = [row for row, place in zip(file.rows, places, strict=True) if place is None]
        added = _with_free_ids(rows, side, len(own), taken)
        changes = [(a.id, b.id) for a, b in zip(rows, added, strict=True) if a.id not in ("", b.id)]
        if changes:
            notices.append(
                f"{file.name}: {plural(len(changes), 'id')} in use already got a prefix, as "
                f"{changes[0][0]!r} became {changes[0][1]!r}."
            )
        fresh = iter(added)
        orders[position] = [next(fresh) if place is None else place for place in places]
        conflicts: list[Place] = []
        for row, place, at in zip(file.rows, places, file.places, strict=True):
            if place is not None and row.label:
                entry, is_conflict = label_entry(state, place, row.label, replace)
                entries += [entry] if entry else []
                conflicts += [at] if is_conflict else []
        notices += notices_at(file.name, {CONFLICT: conflicts})
    order = [each for position in sorted(orders) for each in orders[position]]
    rows = [each for each in order if isinstance(each, Row)]
    earlier, now = (labels.doubts([*state.documents, *new], several) for new in ([], rows))
    notices += [each for each in now if each not in earlier]
    left_out = sum(file.left_out for file in files)
    new = Documents(files[-1].name, rows, [], notices, left_out, several)
    return Merged(new, order, entries, placeholders)


def _spelt_alike(
    files: Sequence[Documents], classes: Sequence[str], several: bool
) -> list[Documents]:
    """The files with one spelling of each class, which is theirs for these `classes`."""
    rows = [row for file in files for row in file.rows]
    known = [
        *classes,
        *(name for row in rows if row.source for name in members(row.label, several)),
    ]
    spelling = spellings([row.label for row in rows], list(dict.fromkeys(known)), several)
    return [
        file._replace(rows=[row._replace(label=spelling[row.label] or "") for row in file.rows])
        for file in files
    ]


def without_labels(documents: Documents, placeholders: Sequence[str]) -> Documents:
    """The documents without these labels, and with a notice if they had any."""
    if not (found := {row.label for row in documents.rows}.intersection(placeholders)):
        return documents
    notice = Message(
        f"{documents.name}: the documents with {first_few(sorted(map(repr, found)))} count as "
        "unlabelled. If that is a class, accept it with ",
        Remedy("new_class", "NAME"),
        ".",
    )
    rows = [row._replace(label="") if row.label in found else row for row in documents.rows]
    return documents._replace(rows=rows, notices=[*documents.notices, notice])


def _places(state: ProjectState, own: Sequence[int], rows: Sequence[Row]) -> list[int | None]:
    """Each row's place: by its text and id, or with no id, as the next copy of its text."""
    by_id: dict[tuple[str, str], int] = {}
    copies: dict[str, list[int]] = defaultdict(list)
    for i in reversed(own):
        id_, source, target, _ = state.rows[i]
        by_id[source or target, regex.sub(r"^(?:source|target)\d*-", "", id_)] = i
        by_id[source or target, id_] = i
        copies[source or target].append(i)

    def place(id_: str, text: str) -> int | None:
        if id_:
            return by_id.get((text, id_))
        return copies[text].pop() if copies[text] else None

    return [place(row.id, row.source or row.target) for row in rows]


def label_entry(
    state: ProjectState, place: int, label: str, replace: bool
) -> tuple[Entry | None, bool]:
    """The entry for a label of a document that the project has, and whether it is a conflict."""
    row = state.rows[place]
    current = row.label if row.source else state.known(place)
    was_given = any(entry.text == label for entry in state.given_labels.get(place, ()))
    if was_given and label != current:  # The file is as it was, and the project has newer work.
        return None, False
    is_conflict = current not in ("", label) and not replace
    return Entry(place, Kind.GIVEN, label, reserve=is_conflict or current == label), is_conflict


def _with_free_ids(rows: Sequence[Row], side: str, n_existing: int, taken: set[str]) -> list[Row]:
    """Rows keep their own ids where they can, and are numbered if they have none."""
    auto = "source-" if side == "source" else ""
    wanted = [row.id or f"{auto}{number}" for number, row in enumerate(rows, start=n_existing + 1)]
    clashes = taken.intersection(wanted)
    taken.update(wanted)

    def free(id_: str) -> str:
        ids = (f"{side}{number if number > 1 else ''}-{id_}" for number in count(1))
        taken.add(id_ := next(each for each in ids if each not in taken))
        return id_

    ids = [free(id_) if id_ in clashes else id_ for id_ in wanted]
    return [row._replace(id=id_) for row, id_ in zip(rows, ids, strict=True)]
