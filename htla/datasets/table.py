"""The table format: the columns `source, target, label` and optionally `id`."""

import logging
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from itertools import chain, compress, count
from typing import NamedTuple

from htla.datasets import label_columns, labels, verdicts
from htla.datasets.classes import joined, members
from htla.datasets.corpus import TABLE_COLUMNS, Row
from htla.datasets.table_labels import TableLabels, several_left_out
from htla.errors import InputError, Remedy
from htla.tables import InputTable, Schema
from htla.tables.cells import is_error, is_failed_translation
from htla.tables.encodings import has_lost_letters, is_mojibake
from htla.tables.sheets import Place, format_places, notices_at
from htla.wording import plural

log = logging.getLogger(__name__)

MOJIBAKE = "text that a wrong encoding has ruined"
ERROR_LEFT_OUT = "a spreadsheet's error in place of text, which is left out"
LOST_LETTERS = "question marks may stand for letters that were lost when the file was saved"
RUINED_LEFT_OUT = f"{MOJIBAKE}, which is left out"
_OWN_OUTPUT = "basis", "predicted"
STRAY_TARGETS = 0.02  # Up to this share, a parallel table's rows without a source are only gaps.


class Documents(NamedTuple):
    """A table's usable rows, and all that its owner should know about how it was read."""

    name: str
    rows: list[Row]
    places: list[Place]
    notices: list[str]
    left_out: int
    several: bool = False  # Whether a document may have any number of classes.

    def summary(self) -> str:
        return (
            f"Labels: {labels.source_classes(self.rows, self.several)}. "
            f"Left out: {plural(self.left_out, 'row') if self.left_out else 'no row'}."
        )

    def sizes(self) -> str:
        sources = sum(bool(row.source) for row in self.rows)
        return f"{sources:,} source and {plural(len(self.rows) - sources, 'target document')}"

    def only(self, kept: Sequence[bool], cause: str) -> "Documents":
        """These rows alone, with a notice of why the others are left out."""
        others = [place for place, is_kept in zip(self.places, kept, strict=True) if not is_kept]
        rows, places = list(compress(self.rows, kept)), list(compress(self.places, kept))
        notices = self.notices + notices_at(self.name, {cause: others})
        return Documents(
            self.name, rows, places, notices, self.left_out + len(others), self.several
        )

    def for_simulation(self) -> "Documents":
        """The complete rows of a parallel table with gaps, which can then be split by seed."""
        complete = [bool(row.source and row.target and row.label) for row in self.rows]
        targets, share = sum(not row.source for row in self.rows), sum(complete) / len(complete)
        are_stray = targets <= max(1, STRAY_TARGETS * len(complete)) and share >= 0.8
        if not (are_stray if targets else share > 0.5):
            return self
        rest = f"so simulations run on the other {plural(sum(complete), 'row')}"
        return self.only(complete, f"a source, target or label is missing, {rest}")

    def logged(self) -> "Documents":
        """The documents, after a warning for each notice."""
        for notice in self.notices:
            log.warning(notice)
        return self


def _with_label_columns(table: InputTable) -> InputTable:
    """A table that has no label column may have one for each class."""
    if table.has("label") or table.options.label_columns or "label" in table.options.columns:
        return table
    titles = label_columns.candidates(table)
    return table.using(label_columns=titles) if len(titles) > 1 else table


def _with_text_as_target(table: InputTable) -> InputTable:
    if table.has("target") or not table.has("text"):
        return table
    return table.with_columns({"target": table.options.title("text")})


TABLE = Schema(TABLE_COLUMNS, guess=_with_label_columns)
NEW_DOCUMENTS = Schema(
    ("id", "target"), synonyms=("text",), guess=_with_text_as_target, stacks=True
)


def parse_table(table: InputTable) -> Documents:
    documents = parse_rows(table)
    doubts = labels.doubts(documents.rows, documents.several)
    return documents._replace(notices=documents.notices + doubts)


def parse_rows(table: InputTable, side: str = "") -> Documents:
    """The table's usable rows. With a `side`, its column called text is their source or target."""
    found: list[tuple[Place, Row]] = []
    problems: dict[str, list[Place]] = defaultdict(list)
    names = ["text" if name == side else name for name in ("source", "target")]
    reader = TableLabels(table, side)
    table, rejected, number = reader.table, set(), 0
    has_labels = reader.columns or ("label" in table.schema.names and table.has("label"))
    rejecting = verdicts.rejecting_columns(table) if has_labels else {}
    rejecting = {title: cells for title, cells in rejecting.items() if title not in reader.columns}
    for number, (place, cells) in enumerate(table.rows(*rejecting, *_OWN_OUTPUT), start=1):
        texts = (cells.get(name, "") for name in names)
        given = Row._make([cells.get("id", str(number)), *texts, reader.cell(place, cells)])
        row, problem = _usable(given)
        if row.label and (verdict := verdicts.of_row(cells, rejecting)):
            row, problem = row._replace(label=""), f"{verdict}, so the rejected label is left out"
            rejected.add(place)
        if row.label and reader.is_prediction(place, cells):
            row, problem = row._replace(label=""), "htla's own prediction, which is no label"
        if problem and any(cells.values()):
            problems[problem].append(place)
        if row.source or row.target:
            found.append((place, row))
    rows = [row for _, row in found]

    ruined = problems.get(RUINED_LEFT_OUT)
    if ruined and not any(side == "source" or row.target for row in rows):
        raise InputError(
            f"{table.name}, {format_places(ruined)}: {MOJIBAKE}. Save it again as UTF-8."
        )
    if not rows:
        raise InputError(f"{table.name} has a header but no documents.")

    several, classes = reader.resolve(rows)
    left_out = several_left_out(table.schema)
    problems[left_out] = [place for place, row in found if classes[row.label] is None]
    found = [(place, row._replace(label=classes[row.label] or "")) for place, row in found]
    if rejected and not table.has("id"):
        found = _without_rejected_copies(found, rejected)
    merged = _merge_repeats(found, problems, several)
    documents = _with_own_ids(table.name, merged, problems, bool(side))
    notices = reader.notices + table.notices(*rejecting, *reader.columns)
    notices += notices_at(table.name, problems)
    places, kept = list(documents), list(documents.values())
    return Documents(table.name, kept, places, notices, number - len(kept), several)


def _without_rejected_copies(
    rows: Sequence[tuple[Place, Row]], rejected: Container[Place]
) -> list[tuple[Place, Row]]:
    """A tool that asks about one label at a time writes a row for each answer."""
    texts = {(row.source, row.target): place for place, row in rows if place in rejected}
    texts |= {(row.source, row.target): place for place, row in rows if place not in rejected}
    return [(at, r) for at, r in rows if at not in rejected or texts[r.source, r.target] == at]


def _merge_repeats(
    rows: Sequence[tuple[Place, Row]], problems: dict[str, list[Place]], several: bool
) -> dict[Place, Row]:
    """Rows with one id and one text, as several annotators give them, are one document."""
    merged, firsts = dict[Place, Row](), dict[object, Place]()
    votes: dict[Place, Counter[str]] = {}
    for place, row in rows:
        if (first := firsts.setdefault(row[:3] if row.id else place, place)) == place:
            merged[place] = row
        else:
            votes.setdefault(first, Counter([merged[first].label]))[row.label] += 1
            problems["the id and text of an earlier row, so they are one document"].append(place)
    for place, labelled in votes.items():
        del labelled[""]
        (label, most), (_, second), *_ = [*labelled.most_common(2), ("", 0), ("", 0)]
        outcome = "the commonest counts"
        if most == second:
            every = joined(name for each in labelled for name in members(each, several))
            label, outcome = (
                (every, "all count") if several and most else ("", "it counts as unlabelled")
            )
        merged[place] = merged[place]._replace(label=label)
        if second:
            problems[f"the document's rows have different labels, so {outcome}"].append(place)
    return merged


def _with_own_ids(
    name: str, rows: dict[Place, Row], problems: dict[str, list[Place]], renames: bool
) -> dict[Place, Row]:
    """The rows, where one whose id is empty or taken is refused, or else gets another."""
    places, taken = dict[str, Place](), {row.id for row in rows.values()}
    for place, row in rows.items():
        if row.id and places.setdefault(row.id, place) == place:
            continue
        if not renames:
            cause = f"{row.id!r} is on {places[row.id]} too" if row.id else "is empty"
            raise InputError(
                f"{name}, {place}: the id {cause}. Have the rows numbered instead, with ",
                Remedy("columns", "id="),
                ".",
            )
        stem = f"{row.id}-line-{place.line}".removeprefix("-")
        ids = chain([stem], (f"{stem}-{number}" for number in count(2)))
        taken.add(id_ := next(each for each in ids if each not in taken))
        rows[place] = row._replace(id=id_)
        problems["the id is empty or another text's, so the line's number is added"].append(place)
    return rows


def _usable(row: Row) -> tuple[Row, str]:
    """The row without the cells that nothing may be learnt from, and what was wrong with it."""
    nothing = Row(row.id, "", "", "")
    if not (row.source or row.target):
        return nothing, "a row with no text, which is left out"
    if is_mojibake(row.source) or is_mojibake(row.label):
        return nothing, RUINED_LEFT_OUT
    if is_error(row.source):
        return nothing, ERROR_LEFT_OUT
    problem = LOST_LETTERS if has_lost_letters(row.source) or has_lost_letters(row.target) else ""
    if is_error(row.label):
        row, problem = row._replace(label=""), ERROR_LEFT_OUT
    if is_failed_translation(row.target, row.source):
        row, problem = row._replace(target=""), ERROR_LEFT_OUT
    if is_mojibake(row.target):
        row, problem = row._replace(target=""), RUINED_LEFT_OUT
    return row, problem
