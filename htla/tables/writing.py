"""Writing tables. Text that looks like a formula stays text, and reads back as it was."""

import csv
import gzip
import io
import json
from collections.abc import Iterable, Sequence

from htla.errors import InputError
from htla.tables.cells import escape_formula

Rows = Iterable[Sequence[object]]


def table_text(header: Sequence[str], rows: Rows, delimiter: str = ",") -> str:
    text = io.StringIO()
    escaped = (
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    csv.writer(text, delimiter=delimiter).writerows([header, *escaped])
    return text.getvalue()


def is_workbook(name: str) -> bool:
    """Whether `table_bytes` writes a workbook for this name."""
    return name.lower().removesuffix(".gz").endswith(".xlsx")


def table_bytes(name: str, header: Sequence[str], rows: Rows, classes: Sequence[str] = ()) -> bytes:
    """The table as a file, in the format of the name's extension, and otherwise as CSV.

    A workbook offers the `classes` in its label column.
    """
    name = name.lower()
    if name.endswith(".gz"):
        return gzip.compress(table_bytes(name.removesuffix(".gz"), header, rows, classes), mtime=0)
    if name.endswith((".xls", ".ods", ".json")):
        raise InputError(f"{name} is in no format that htla writes: .csv, .tsv, .xlsx or .jsonl.")
    if not name.endswith((".xlsx", ".jsonl")):
        # Without the byte-order mark, Excel takes UTF-8 for its local encoding.
        return table_text(header, rows, "\t" if name.endswith(".tsv") else ",").encode("utf-8-sig")
    # These formats run no formulas, so only a cell that already looks escaped is escaped.
    rows = (
        [escape_formula(c) if isinstance(c, str) and c[:1] == "'" else c for c in row]
        for row in rows
    )
    if name.endswith(".jsonl"):
        records = (dict(zip(header, row, strict=True)) for row in rows)
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
    from htla.tables.xlsx import write_workbook  # XlsxWriter takes long to import.

    return write_workbook(header, rows, classes)
