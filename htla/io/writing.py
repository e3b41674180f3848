"""Tables out. Text that looks like a formula stays text, and reads back as it was."""

import csv
import gzip
import io
import json
import os
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

from htla.errors import InputError
from htla.io.cells import escape_formula

Table = Iterable[Sequence[object]]


def as_text(header: Sequence[str], rows: Table, delimiter: str = ",") -> str:
    text = io.StringIO()
    guarded = (
        [escape_formula(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    csv.writer(text, delimiter=delimiter).writerows([header, *guarded])
    return text.getvalue()


def as_file(name: str, header: Sequence[str], rows: Table) -> bytes:
    """In the format that the name's ending asks for, and otherwise as CSV."""
    name = name.lower()
    if name.endswith(".gz"):
        return gzip.compress(as_file(name.removesuffix(".gz"), header, rows), mtime=0)
    if name.endswith((".xls", ".ods", ".json")):
        raise InputError(f"{name} is in no format that htla writes: .csv, .tsv, .xlsx or .jsonl.")
    if not name.endswith((".xlsx", ".jsonl")):
        # Without the byte-order mark, Excel takes UTF-8 for its local encoding.
        return as_text(header, rows, "\t" if name.endswith(".tsv") else ",").encode("utf-8-sig")
    # These have cells of text, so only what already looks guarded needs a guard to lose.
    rows = (
        [escape_formula(c) if isinstance(c, str) and c[:1] == "'" else c for c in row]
        for row in rows
    )
    if name.endswith(".jsonl"):
        records = (dict(zip(header, row, strict=True)) for row in rows)
        return "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in records).encode()
    from htla.io.workbooks import workbook

    return workbook(header, rows)


def save(path: Path, content: bytes) -> None:
    """A file that is already there stays whole unless the new one is."""
    try:
        if path.exists() and not path.is_file():  # Such as a pipe.
            path.write_bytes(content)
            return
        final = Path(os.path.realpath(path))
        draft = final.with_name(f".{uuid.uuid4().hex}.part")
        try:
            draft.write_bytes(content)
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Could not write {path}: {error.strerror}.") from None
