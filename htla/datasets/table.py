"""The table format: the columns `source, target, label` and optionally `id`."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

from htla.datasets.corpus import TABLE_COLUMNS, Row
from htla.errors import InputError
from htla.features.text import fold_text
from htla.io.encodings import is_mojibake
from htla.io.files import AUTO_DETECT, File, ReadOptions
from htla.io.sheets import Sheet

log = logging.getLogger(__name__)

REQUIRED = ("source", "target", "label")
MOJIBAKE = "text that a wrong encoding has ruined"


def read_table(file: File, read_options: ReadOptions = AUTO_DETECT) -> list[Row]:
    return parse_rows(Sheet.read(file, TABLE_COLUMNS, read_options))


def read_new_documents(file: File, read_options: ReadOptions = AUTO_DETECT) -> list[Row]:
    """Read documents that are only to be classified, from the column `target`, or else `text`."""
    sheet = Sheet.read(file, ("id", "target", "text"), read_options)
    if sheet.column("target") is None and sheet.column("text") is not None:
        sheet = sheet.with_columns({"target": read_options.column_title("text")})
    return parse_rows(sheet, ["target"])


def parse_rows(sheet: Sheet, required: Sequence[str] = REQUIRED) -> list[Row]:
    """The sheet's usable rows, with a warning about the rest. Columns not `required` stay empty."""
    rows, empty, garbled = [], [], []
    line_by_id: dict[str, int] = {}
    for number, (line, cells) in enumerate(sheet.records(required, ["id"]), start=1):
        row = Row(cells.get("id", str(number)), *(cells.get(name, "") for name in REQUIRED))
        if not (row.source or row.target):
            empty.append(line)
            continue
        if not row.id:
            raise InputError(f"{sheet.name}, line {line}: the id is empty.")
        if (first := line_by_id.setdefault(row.id, line)) != line:
            raise InputError(
                f"{sheet.name}, line {line}: the id {row.id!r} is on line {first} too. "
                "To number the rows instead, give --columns id=."
            )
        if any(map(is_mojibake, row[1:])):
            garbled.append(line)
            if not row.source or is_mojibake(row.source) or is_mojibake(row.label):
                continue
            row = row._replace(target="")
        rows.append(row)

    if garbled and not any(row.target if "target" in required else row for row in rows):
        where = format_lines(garbled)
        raise InputError(f"{sheet.name}, {where}: {MOJIBAKE}. Save it again as UTF-8.")
    if not rows:
        raise InputError(f"{sheet.name} has a header but no documents.")
    for lines, problem in ((empty, "a row with no text"), (garbled, MOJIBAKE)):
        if lines:
            log.warning("%s, %s: %s, which is left out.", sheet.name, format_lines(lines), problem)
    return _normalize_labels(rows)


def format_lines(lines: Sequence[int]) -> str:
    more = f" and {len(lines) - 5:,} more" * (len(lines) > 5)
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:5]))}{more}"


def _normalize_labels(rows: list[Row]) -> list[Row]:
    """Give labels that differ only in case, spacing or a final `.` or `.0` their commonest form."""
    commonest: dict[str, str] = {}
    spellings = {
        label: commonest.setdefault(re.sub(r"(?<=\w)\.$|(?<=\d)\.0$", "", fold_text(label)), label)
        for label, _ in Counter(row.label for row in rows).most_common()
    }
    return [row._replace(label=spellings[row.label]) for row in rows]
