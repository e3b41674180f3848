"""A project's additions: listing them, and taking one back."""

from collections import Counter
from collections.abc import Iterable

from htla.errors import InputError
from htla.projects.file import ProjectFile
from htla.projects.log import LABELS, TRANSLATIONS, Entry, Kind
from htla.projects.state import ProjectState
from htla.projects.tables import Table
from htla.wording import plural

COLUMNS = (
    "addition", "time", "kind", "file", "translations", "labels", "documents", "withdrawn", "id",
    "target",
)  # fmt: skip
_COUNTED = TRANSLATIONS, LABELS, (Kind.DOCUMENT, Kind.DRAW)
_NOUNS: dict[str, str] = {
    Kind.DOCUMENT: "document", Kind.TRANSLATION: "translation", Kind.OWNED: "owned pair",
    Kind.LABEL: "label", Kind.REVIEW: "label", Kind.GIVEN: "label", Kind.DRAW: "random draw",
    Kind.RELEASE: "cancelled draw", Kind.SKIP: "skipped word",
}  # fmt: skip


def changes(state: ProjectState) -> dict[int, list[Entry]]:
    """By addition, in the order of their arrival, the entries that change something."""
    numbers = range(1, len(state.additions) + 1)
    groups: dict[int, list[Entry]] = {
        number: [] for number in sorted(numbers, key=lambda n: bool(state.additions[n - 1].time))
    }
    for entry in state.log:
        if entry.addition:
            groups[entry.addition].append(entry)
    return {n: [e for e in group if _has_effect(state, e)] or group for n, group in groups.items()}


def _has_effect(state: ProjectState, entry: Entry) -> bool:
    """Whether the entry is not in reserve, or what came before it has been withdrawn."""
    if not (entry.reserve and entry.text):
        return not entry.reserve
    i = entry.document
    found = state.given_labels.get(i) if entry.kind == Kind.GIVEN else state.versions_of(i)
    return not found or found[0].addition >= entry.addition


def history_table(state: ProjectState) -> Table:
    """Each addition, with how many of its entries are withdrawn, and its first one."""
    rows = []
    for number, entries in changes(state).items():
        (kind, file, time), first = state.additions[number - 1], entries[0]
        counts = (sum(entry.kind in kinds for entry in entries) for kinds in _COUNTED)
        withdrawn, row = sum(entry.withdrawn for entry in entries), state.rows[first.document]
        text = " ".join((first.text or row.target or row.source)[:40].split())
        rows.append((number, time, kind, file, *counts, withdrawn, row.id, text))
    return Table(COLUMNS, rows)


def describe(entries: Iterable[Entry]) -> str:
    """These entries in words, as in "3 translations and 1 label"."""
    counts = Counter(_NOUNS[entry.kind] for entry in entries)
    return " and ".join(plural(count, noun) for noun, count in counts.items())


def title(state: ProjectState, number: int, entries: Iterable[Entry]) -> str:
    file = state.additions[number - 1].file
    return f"{describe(entries)} from {file}" if file else describe(entries)


def withdraw(store: ProjectFile, number: int | None = None, *, undo: bool = False) -> str:
    """Let an addition no longer count, or count again. By default, the last for which that does."""
    with store.write() as transaction:
        groups = changes(transaction.state)
        if number is None:
            due = [n for n, entries in groups.items() if any(e.withdrawn == undo for e in entries)]
            if not due:
                raise InputError(f"There is no addition to {'restore' if undo else 'withdraw'}.")
            number = due[-1]
        if number not in groups:
            raise InputError(f"There is no addition {number}. The project has {len(groups):,}.")
        transaction.withdraw(number, undo=undo)
        _require_distinct_ids(state := transaction.state, number)
    what = f"Addition {number} ({title(state, number, groups[number])})"
    return f"{what} counts again." if undo else f"{what} is withdrawn, and stays on record."


def _require_distinct_ids(state: ProjectState, restored: int) -> None:
    for i, number in state.arrivals.items():
        if (other := state.index[id_ := state.rows[i].id]) != i:
            taker = state.arrivals[other] if number == restored else number
            raise InputError(
                f"Addition {taker} has given the id {id_!r} to another document. Withdraw that "
                "first, or add the file again."
            )
