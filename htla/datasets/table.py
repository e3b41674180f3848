"""The table format: the columns `source, target, label` and optionally `id`."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from htla.datasets import labels
from htla.datasets.corpus import TABLE_COLUMNS, Row
from htla.errors import InputError, Remedy
from htla.tables.cells import is_error, is_failed_translation
from htla.tables.encodings import has_lost_letters, is_mojibake
from htla.tables.files import AUTO_DETECT, File, ReadOptions
from htla.tables.grids import Place, format_places
from htla.tables.sheets import Sheet
from htla.wording import plural

log = logging.getLogger(__name__)

REQUIRED = ("source", "target", "label")
NEW_COLUMNS = ("id", "target", "text")
MOJIBAKE = "text that a wrong encoding has ruined"
ERROR_LEFT_OUT = "a spreadsheet's error in place of text, which is left out"
LOST_LETTERS = "question marks may stand for letters that were lost when the file was saved"
RUINED_LEFT_OUT = f"{MOJIBAKE}, which is left out"
STRAY_TARGETS = 0.02  # Up to this share, a parallel table's rows without a source are only gaps.


class Documents(NamedTuple):
    """A table's usable rows, and all that its owner should know about how it was read."""

    name: str
    rows: list[Row]
    places: list[Place]
    notices: list[str]
    left_out: int

    def summary(self) -> str:
        return (
            f"Labels: {labels.source_classes(self.rows)}. "
            f"Left out: {plural(self.left_out, 'row') if self.left_out else 'no row'}."
        )

    def sizes(self) -> str:
        sources = sum(bool(row.source) for row in self.rows)
        return f"{sources:,} source and {plural(len(self.rows) - sources, 'target document')}"

    def for_simulation(self) -> "Documents":
        """The complete rows of a parallel table with gaps, which can then be split by seed."""
        rows = self.rows
        complete = [i for i, row in enumerate(rows) if row.source and row.target and row.label]
        targets, share = sum(not row.source for row in rows), len(complete) / len(rows)
        are_stray = targets <= max(1, STRAY_TARGETS * len(rows)) and share >= 0.8
        if share == 1 or not (are_stray if targets else share > 0.5):
            return self
        others = sorted(set(range(len(rows))).difference(complete))
        notice = (
            f"{self.name}, {format_places([self.places[i] for i in others])}: a source, target or "
            f"label is missing, so simulations run on the other {plural(len(complete), 'row')}."
        )
        rows, places = [rows[i] for i in complete], [self.places[i] for i in complete]
        return Documents(
            self.name, rows, places, [*self.notices, notice], self.left_out + len(others)
        )

    def logged(self) -> list[Row]:
        """The rows, after a warning for each notice."""
        for notice in self.notices:
            log.warning(notice)
        return self.rows


def read_table(file: File, options: ReadOptions = AUTO_DETECT) -> Documents:
    return parse_table(Sheet.read(file, TABLE_COLUMNS, options))


def parse_table(sheet: Sheet) -> Documents:
    documents = parse_rows(sheet, REQUIRED)
    return documents._replace(notices=documents.notices + labels.doubts(documents.rows))


def read_new_documents(file: File, options: ReadOptions = AUTO_DETECT) -> Documents:
    """Read documents that are only to be classified."""
    return parse_rows(with_text_as_target(Sheet.read(file, NEW_COLUMNS, options)), ["target"])


def with_text_as_target(sheet: Sheet) -> Sheet:
    if sheet.has("target") or not sheet.has("text"):
        return sheet
    return sheet.with_columns({"target": sheet.options.column_title("text")})


def parse_rows(sheet: Sheet, required: Sequence[str]) -> Documents:
    """The sheet's usable rows. Columns that are not `required` stay empty."""
    rows, places, number = [], dict[str, Place](), 0
    problems: dict[str, list[Place]] = defaultdict(list)
    records = sheet.records(required, ["id"], spanning=["label"])
    for number, (place, cells) in enumerate(records, start=1):
        given = Row(cells.get("id", str(number)), *(cells.get(name, "") for name in REQUIRED))
        row, problem = _usable(given)
        if problem and any(cells.values()):
            problems[problem].append(place)
        if not (row.source or row.target):
            continue
        if not row.id or places.setdefault(row.id, place) != place:
            cause = f"{row.id!r} is on {places[row.id]} too" if row.id else "is empty"
            raise InputError(
                f"{sheet.name}, {place}: the id {cause}. Have the rows numbered instead, with ",
                Remedy("columns", "id="),
                ".",
            )
        rows.append(row)

    ruined = problems.get(RUINED_LEFT_OUT)
    if ruined and not any(row.target if "target" in required else row for row in rows):
        raise InputError(
            f"{sheet.name}, {format_places(ruined)}: {MOJIBAKE}. Save it again as UTF-8."
        )
    if not rows:
        raise InputError(f"{sheet.name} has a header but no documents.")

    classes = labels.resolve([row.label for row in rows])
    if several := [places[row.id] for row in rows if classes[row.label] is None]:
        problems["several labels in one cell, so the document counts as unlabelled"] = several
    rows = [row._replace(label=classes[row.label] or "") for row in rows]
    notices = [f"{sheet.name}, {format_places(at)}: {what}." for what, at in problems.items()]
    notices = sheet.notices(["id", *required]) + notices
    return Documents(sheet.name, rows, list(places.values()), notices, number - len(rows))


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
