"""Which of some files' documents are new to a project, and the ids that they get."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, count

import regex

from htla.datasets import labels
from htla.datasets.corpus import Row
from htla.datasets.table import Documents
from htla.tables.sheets import notices_at
from htla.wording import plural


def merge(
    existing: Sequence[Row],
    files: Sequence[Documents],
    classes: Sequence[str] = (),
    reserved_ids: Iterable[str] = (),
) -> Documents:
    """The files' rows that are not among the existing ones, with free ids and classes spelt alike.

    These `classes` keep their spelling. The target's ids go first,
    since its owner needs those to look up the labels.
    """
    taken = {*reserved_ids, *(row.id for row in existing)}
    notices = [notice for file in files for notice in file.notices]
    added: dict[int, list[Row]] = {}
    for place, file in sorted(enumerate(files), key=lambda entry: bool(entry[1].rows[0].source)):
        side = "source" if file.rows[0].source else "target"
        own = [row for row in existing if bool(row.source) == (side == "source")]
        is_new = _are_new(file.rows, own)
        repeats = [at for at, new in zip(file.places, is_new, strict=True) if not new]
        notices += notices_at(file.name, {"the project has that already": repeats})
        rows = list(compress(file.rows, is_new))
        added[place] = _with_free_ids(rows, side, len(own), taken)
        changes = [
            (a.id, b.id) for a, b in zip(rows, added[place], strict=True) if a.id not in ("", b.id)
        ]
        if changes:
            notices.append(
                f"{file.name}: {plural(len(changes), 'id')} in use already got a prefix, as "
                f"{changes[0][0]!r} became {changes[0][1]!r}."
            )
    rows = [row for place in sorted(added) for row in added[place]]
    known = [*classes, *(row.label for row in existing)] or [
        row.label for row in rows if row.source
    ]
    spelling = labels.spellings([row.label for row in rows], known)
    rows = [row._replace(label=spelling[row.label] or "") for row in rows]
    earlier = labels.doubts(existing)
    notices += [doubt for doubt in labels.doubts([*existing, *rows]) if doubt not in earlier]
    return Documents(files[-1].name, rows, [], notices, sum(file.left_out for file in files))


def _are_new(rows: Sequence[Row], existing: Sequence[Row]) -> list[bool]:
    """Whether each row is new, so that a file that has grown can be given again."""
    ids = {(row.source or row.target, id_) for row in existing for id_ in _given_ids(row.id)}
    copies = Counter(row.source or row.target for row in existing)

    def is_new(id_: str, text: str) -> bool:
        copies[text] -= 1
        return (text, id_) not in ids if id_ else copies[text] < 0

    return [is_new(row.id, row.source or row.target) for row in rows]


def _given_ids(id_: str) -> set[str]:
    return {id_, regex.sub(r"^(?:source|target)\d*-", "", id_)}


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
