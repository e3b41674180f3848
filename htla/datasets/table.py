"""The table format: the columns `source, target, label` and optionally `id`."""

import logging
import re
from collections import Counter
from collections.abc import Sequence

from htla.datasets.corpus import Row
from htla.errors import InputError
from htla.features.text import fold_text
from htla.io.encodings import is_mojibake
from htla.io.files import AUTO_DETECT, File, ReadOptions
from htla.io.sheets import Sheet

log = logging.getLogger(__name__)

REQUIRED = ("source", "target", "label")
RUINED = "text that a wrong encoding has ruined"


def read_table(file: File, read_options: ReadOptions = AUTO_DETECT) -> list[Row]:
    return rows_of(Sheet.read(file, Row._fields, read_options))


def read_new_documents(file: File, read_options: ReadOptions = AUTO_DETECT) -> list[Row]:
    """Only to be labelled. Their column is `target`, or else `text`."""
    sheet = Sheet.read(file, ("id", "target", "text"), read_options)
    if sheet.column("target") is None and sheet.column("text") is not None:
        sheet = sheet.mapped({"target": dict(read_options.columns).get("text", "text")})
    return rows_of(sheet, ["target"])


def rows_of(sheet: Sheet, required: Sequence[str] = REQUIRED) -> list[Row]:
    """Columns that are not `required` stay empty."""
    rows, textless, ruined = [], [], []
    lines: dict[str, int] = {}
    for number, (line, cells) in enumerate(sheet.records(required, ["id"]), start=1):
        row = Row(cells.get("id", str(number)), *(cells.get(name, "") for name in REQUIRED))
        if not (row.source or row.target):
            textless.append(line)
            continue
        if not row.id:
            raise InputError(f"{sheet.name}, line {line}: the id is empty.")
        if (first := lines.setdefault(row.id, line)) != line:
            raise InputError(
                f"{sheet.name}, line {line}: the id {row.id!r} is on line {first} too. "
                "To number the rows instead, give --columns id=."
            )
        if any(map(is_mojibake, row[1:])):
            ruined.append(line)
            if not row.source or is_mojibake(row.source) or is_mojibake(row.label):
                continue
            row = row._replace(target="")
        rows.append(row)

    if ruined and not any(row.target if "target" in required else row for row in rows):
        raise InputError(f"{sheet.name}, {on_lines(ruined)}: {RUINED}. Save it again as UTF-8.")
    if not rows:
        raise InputError(f"{sheet.name} has a header but no documents.")
    for found, what in ((textless, "a row with no text"), (ruined, RUINED)):
        if found:
            log.warning("%s, %s: %s, which is left out.", sheet.name, on_lines(found), what)
    return _with_one_spelling_a_label(rows)


def on_lines(lines: Sequence[int]) -> str:
    more = f" and {len(lines) - 5:,} more" * (len(lines) > 5)
    return f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:5]))}{more}"


def _with_one_spelling_a_label(rows: list[Row]) -> list[Row]:
    """Labels that differ only in case, spacing or a final `.` or `.0` take the commonest form."""
    usual: dict[str, str] = {}
    spellings = {
        label: usual.setdefault(re.sub(r"(?<=\w)\.$|(?<=\d)\.0$", "", fold_text(label)), label)
        for label, _ in Counter(row.label for row in rows).most_common()
    }
    return [row._replace(label=spellings[row.label]) for row in rows]
