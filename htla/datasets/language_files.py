"""A file of one language's documents, with its owner's own column names and ids.

Its side is "source" or "target", which is also our name for its column of text.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import regex

from htla.datasets import label_columns, verdicts
from htla.datasets.classes import classes_in
from htla.datasets.table import Documents, parse_rows
from htla.errors import InputError, Message, Remedy
from htla.features.text import is_bag
from htla.tables import InputTable, ReadOptions, Schema, read
from htla.tables.cells import is_number_or_date
from htla.tables.layout import MAX_TITLE_BYTES, MAX_TITLE_WORDS, TEXT_TITLE, next_line
from htla.tables.sheets import Sheet, title_key
from htla.wording import first_few

SIDES = "source", "target"
COLUMNS = "text", "label", "id"
MAX_HEADER_LINE = 8
JUDGED_ROWS, JUDGED_CHARACTERS = 500, 200
_ID_TITLE = regex.compile(r"(?i:(?:^|[\W_])(?:id|no|nr|number|key|[gu]uid))\W*$|^#$|\p{Ll}I[dD]$")
_LABEL_TITLE = regex.compile(r"label|class|categor|sentiment|topic|intent|\btag|^target$")


def schema(side: str, known: Schema) -> Schema:
    """One side's file, given the texts and the labels that are `known` already."""
    optional = ("id",) if side == "source" and not known.classes else ("label", "id")
    guess = partial(_guess, side=side)
    return known._replace(names=COLUMNS, optional=optional, synonyms=SIDES, guess=guess)


def with_source_labels(known: Schema, documents: Documents) -> Schema:
    """What is known of the target's labels, once the source's are read."""
    classes = classes_in((row.label for row in documents.rows), documents.several)
    return known._replace(classes=[*known.classes, *classes], several=documents.several)


def read_files(paths: Mapping[str, Path], options: ReadOptions, known: Schema) -> list[Documents]:
    """Each side's documents, where one set of options names the sheets and columns of both."""
    either = known._replace(names=COLUMNS, optional=COLUMNS, synonyms=SIDES)
    tables = {side: _with_own_sheets(read(path, either, options)) for side, path in paths.items()}
    for name, title in options.columns.items():
        candidates = [tables[name]] if name in tables else list(tables.values())
        if title and candidates and not any(table.has(name) for table in candidates):
            candidates[0].require(name)
    if "id" in options.columns:  # It is meant for the file that has that column, or needs it.
        guessed = {side: _without_id_option(table) for side, table in tables.items()}
        if options.columns["id"]:
            others = [side for side, table in tables.items() if not table.has("id")]
        else:
            others = [side for side, table in guessed.items() if _are_ids(table.cells("id"))]
        if len(others) < len(tables):
            tables |= {side: guessed[side] for side in others}
    files: list[Documents] = []
    for side, table in tables.items():
        if files:  # The options are for the source's classes, which the target's file may lack.
            known = with_source_labels(known, files[0])
            table = table.using(label_columns=()).expecting(
                classes=known.classes, several=known.several
            )
        files.append(_parse_guessed(table, side))
    return files


def _without_id_option(table: InputTable) -> InputTable:
    columns = {name: title for name, title in table.options.columns.items() if name != "id"}
    return table.using(columns=columns)


def _with_own_sheets(table: InputTable) -> InputTable:
    if not isinstance(given := table.options.sheet, str):
        return table
    named = set(map(title_key, [given, *given.split(",")]))
    titles = (sheet.title for sheet in table.all_sheets if title_key(sheet.title) in named)
    return table.using(sheet=tuple(titles))


def _parse_guessed(table: InputTable, side: str) -> Documents:
    """The documents, with a notice of the columns that were a guess."""
    given, table = table.options.columns.values(), _guess(table, side)
    if not table.has("text"):
        empty = [repr(title) for title in table.titles.values() if not any(table.cells(title))]
        cause = f", and nothing under {first_few(empty)}" if empty else ""
        raise InputError(
            f"{table.name} has no column of text{cause}. If that is wrong, name it with ",
            Remedy("columns", f"{side}=NAME"),
            ".",
        )
    if side == "source" and not (
        table.schema.classes or table.has("label") or table.options.label_columns
    ):
        marked = ",".join(label_columns.candidates(table))
        raise InputError(
            f"It is not clear which column of {table.name} has the labels: its columns are "
            f"{first_few(list(map(repr, table.titles.values())), 10)}. Name it with ",
            Remedy("columns", "label=NAME"),
            Message(", or one for each class with ", Remedy("label_columns")) if marked else "",
            ".",
        )
    documents = parse(table, side)
    if guesses := [
        f"the {name} from {title!r}"
        for name, title in table.options.columns.items()
        if title and title_key(title) not in (name, side) and title not in given
    ]:
        took = f"{table.name}: took {', '.join(guesses)}. Choose others with "
        documents.notices.insert(0, Message(took, Remedy("columns"), "."))
    return documents


def _guess(table: InputTable, side: str) -> InputTable:
    """The table with a column for the text, the label and the id, where its options name none."""
    given, named = table.options.columns, table.title
    if not table.options.header_lines and not any(map(table.has, (*COLUMNS, *SIDES))):
        lines = {sheet.title: _header_line(sheet, side) for sheet in table.sheets}
        return _guess(table.using(sheet=tuple(lines), header_lines=lines), side)
    columns = {title: table.cells(title) for title in table.titles.values()}
    id_, label = named("id"), named("label")
    others = [title for title in columns if title not in (id_, label)]
    # A column called source or target may as well hold a channel or a class.
    by_side = named(side) if side in given or not _are_labels(columns.get(named(side), ())) else ""
    if not (text := by_side if side in given else named("text") or by_side):
        text = _text_column({title: columns[title] for title in others})
    if "id" not in given and not id_ and text:
        id_ = _id_column({t: columns[t] for t in others if t != text}, columns[text])
    if table.options.label_columns or (not label and label_columns.find(table)):
        label = ""
    elif side == "source" and "label" not in given and not label:
        others = [title for title in others if title not in (text, id_)]
        label, marked = _label_column(table, {title: columns[title] for title in others})
        table = table.using(label_columns=marked)
    chosen = {"id": id_, "text": text, "label": label}
    return table.with_columns(chosen).using(columns=chosen)  # Without the other file's columns.


def _label_column(table: InputTable, columns: Mapping[str, Sequence[str]]) -> tuple[str, list[str]]:
    """The column of the labels, or else those for each class. Neither, if both could be."""
    fitting = [title for title, cells in columns.items() if _are_labels(cells)]
    verdict_titles = verdicts.rejecting_columns(table)
    fitting = [title for title in fitting if title not in verdict_titles] or fitting
    likely = [title for title in fitting if _LABEL_TITLE.search(title_key(title))]
    marked = [title for title in label_columns.candidates(table) if title in columns]
    if len(likely) != 1 and len(marked) > 1:
        return "", marked if set(marked) >= set(fitting) else []
    likely = likely or fitting
    return likely[0] if len(likely) == 1 else "", []


def _header_line(sheet: Sheet, side: str) -> int:
    """The line of a header that has none of our names; 0 if the first row reads like the others."""
    if len(sheet.header) == 1:  # Its width cannot tell a header from a title, but a gap can.
        gaps = [below for above, below in pairwise(sheet.lines) if below[0] > next_line(above)]
        if len(gaps) == 1 and gaps[0][0] <= MAX_HEADER_LINE and _are_titles(gaps[0][1]):
            return gaps[0][0]
    columns = [(first, sheet.cells(index)) for index, first in enumerate(sheet.header)]
    if side == "source":
        is_data = any(first and first in rest for first, rest in columns)
    else:  # A survey's question is as long as a document, but its neighbours give it away.
        is_data = not _are_titles(sheet.header) and all(
            _has_digit(first) for first, rest in columns if all(map(_has_digit, rest))
        )
    return 0 if is_data and sheet.header_line == 1 else sheet.header_line


def _are_titles(cells: Sequence[str]) -> bool:
    return all(
        len(c.split()) <= MAX_TITLE_WORDS and len(c.encode()) <= MAX_TITLE_BYTES for c in cells
    )


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _text_column(columns: Mapping[str, Sequence[str]]) -> str:
    """The title of the one with the most text. None has any, if all are dates, codes or choices."""
    sizes = {title: _letters(cells) for title, cells in columns.items()}
    if not sizes.get(best := max(sizes, key=sizes.__getitem__, default="")):
        return ""
    is_missing = any(TEXT_TITLE.fullmatch(t) and not any(cells) for t, cells in columns.items())
    is_choice = len(columns) > 1 and 4 * len(set(columns[best])) <= len(columns[best])
    is_doubtful = (is_missing or is_choice) and not TEXT_TITLE.fullmatch(best)
    is_short = all(len(cell.split()) <= 2 and len(cell.encode()) <= 24 for cell in columns[best])
    return "" if is_doubtful and is_short else best


def _id_column(columns: Mapping[str, Sequence[str]], texts: Sequence[str]) -> str:
    """The one that tells the texts apart, and repeats where annotators share a text."""
    sizes = {}
    for title in filter(_ID_TITLE.search, columns):
        pairs = [pair for pair in zip(columns[title], texts, strict=False) if pair[0]]
        if len(pairs) >= 0.9 * len(texts) and len(dict(pairs)) == len(set(pairs)):
            sizes[title] = len(set(pairs))
    return min(sizes, key=sizes.__getitem__, default="")


def _letters(cells: Sequence[str]) -> int:
    """How much text a column has. Repeats, addresses and codes count for nothing."""
    openings = {cell[:JUDGED_CHARACTERS] for cell in cells[:JUDGED_ROWS]}
    prose = (
        cell if is_bag(cell.rpartition(" ")[0]) else regex.sub(r"(?a)[!-~]*[\d@/_][!-~]*", "", cell)
        for cell in openings
        if not is_number_or_date(cell)
    )
    return sum(len(regex.sub(r"[^\p{L}\p{So}]+", "", cell).encode()) for cell in prose)


def _are_ids(cells: Sequence[str]) -> bool:
    return all(cells) and 0 < len(set(cells)) == len(cells)


def _are_labels(cells: Sequence[str]) -> bool:
    filled = [part.strip() for cell in cells for part in cell.split(";") if cell]
    return 2 <= len(set(filled)) <= max(len(filled) / 2, 2)


def parse(table: InputTable, side: str) -> Documents:
    """The usable rows. If the file has no ids, neither have they."""
    documents = parse_rows(table, side)
    if table.has("id"):
        return documents
    return documents._replace(rows=[row._replace(id="") for row in documents.rows])
