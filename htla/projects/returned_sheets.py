"""Reading a sheet of translations or labels that has come back, before it meets a project."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from htla.datasets.label_cells import spellings
from htla.datasets.labels import label_key
from htla.errors import InputError
from htla.projects import marks
from htla.projects.class_columns import ClassColumns
from htla.projects.marks import Mark
from htla.projects.matching import match_key
from htla.projects.state import ProjectState
from htla.projects.tables import EXPORT_COLUMNS, PREDICTION_COLUMNS, PROBABILITY_PREFIX
from htla.tables import File, InputTable, Schema, read
from htla.tables.cells import is_error
from htla.tables.sheets import Place, notices_at

COLUMNS = "id", "source", "target", "label"
BATCH = Schema(COLUMNS, optional=COLUMNS[1:])
_FURTHER = "predicted", "basis", "state", "words", "example", marks.COLUMN


class BatchRow(NamedTuple):
    place: Place
    id: str
    source: str  # May be empty.
    target: str
    label: str = ""
    predicted: str = ""
    basis: str = ""
    mark: Mark | None = None


class Batch(NamedTuple):
    name: str
    rows: list[BatchRow]
    notices: Sequence[str] = ()
    has_named_encoding: bool = False
    columns: Collection[str] = COLUMNS[:3]  # Those of ours that it has.
    may_lack_letters: bool = False  # Whether it is in a code page, or in nothing but ASCII.

    @property
    def is_export(self) -> bool:
        return all(name in self.columns for name in (*COLUMNS, "state"))


def parse_batch(table: InputTable) -> Batch:
    by_class = ClassColumns(table)
    columns = [name for name in (*COLUMNS, *_FURTHER) if table.has(name)]
    table.require("id", *(() if by_class.titles else ["label" if "label" in columns else "target"]))
    columns += ["label"] if by_class.titles and "label" not in columns else []
    if "label" in columns and table.has("score") and "predicted" not in columns:
        raise InputError(
            f"{table.name} looks like predictions, which nothing may be learnt from. Keep only "
            "the rows that a person has checked, and only their id, target and label."
        )
    rows, textless = [], []
    ours = {*COLUMNS, *columns, *(PREDICTION_COLUMNS if "predicted" in columns else ())}
    ours.update(
        title
        for title in table.titles.values()
        if title.startswith(PROBABILITY_PREFIX) and "predicted" in columns
    )
    ours.update(EXPORT_COLUMNS if "state" in columns else ())
    for place, cells in table.rows(*COLUMNS, *_FURTHER):
        texts = [cells.get(name, "") for name in (*COLUMNS, "predicted", "basis")]
        row = BatchRow._make([place, *texts, Mark.parse(cells.get(marks.COLUMN, ""))])
        row = row._replace(label=by_class.label(place, row.label, row.predicted, row.mark))
        if cells.get(marks.COLUMN) and not row.mark:
            ours.discard(marks.COLUMN)
        if _is_displaced(cells):
            if row.target and table.decoding and not row.mark:
                raise InputError(
                    f"{table.name}, {place}: the translation runs on into the next column. Put "
                    "text that holds the separator in double quotes. Nothing was added."
                )
            ours.discard("words")
        if row.source or row.target or row.label:
            rows.append(row)
        elif row.id and "target" in columns:
            textless.append(place)
    notices = table.notices(*ours, *by_class.titles) + by_class.notices()
    notices += notices_at(table.name, {"a row with no text": textless})
    is_ascii = table.decoding == "utf-8" and all(row.target.isascii() for row in rows)
    is_narrow = is_ascii or not (table.decoding or "utf").startswith("utf")
    return Batch(table.name, rows, notices, bool(table.options.encoding), columns, is_narrow)


def _is_displaced(cells: dict[str, str]) -> bool:
    """Whether something else stands where we wrote the number of words."""
    after = cells.get("example", cells.get(marks.COLUMN, ""))
    return "words" in cells and (after.isdecimal() or any(map(str.isalpha, cells["words"])))


def unadded_work(state: ProjectState, file: File) -> str:
    """What any sheet has that the project lacks: "translations", "labels" or nothing."""
    known = {"", *(row.target for row in state.rows), *(entry.text for entry in state.log)}
    with suppress(InputError):  # Then it is no table, or has only predictions.
        workbook = read(file, state.expecting(BATCH))
        tables = (workbook.using(sheet=(sheet.title,)) for sheet in workbook.all_sheets)
        sheets = (t for t in tables if t.has("id") and t.has("target") and not t.has("predicted"))
        for _, id_, source, target, label, *_ in chain(*(parse_batch(t).rows for t in sheets)):
            document = state.index.get(id_)
            own = source if document is None else state.rows[document].source
            is_new = source and target not in known and not is_error(target)
            if is_new or (source and match_key(source) != match_key(own)):
                return "translations"
            if label and not own and document is not None:
                given = [state.current(document), state.rows[document].label]
                given += state.on_record.get(document, [])
                spelt = spellings([label], state.classes, True)[label] if state.several else label
                if label_key(spelt or label) not in map(label_key, given):
                    return "labels"
    return ""
