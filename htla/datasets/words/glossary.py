"""Reading word pairs: two columns with no header, or a table with `source` and `target`."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from htla.datasets.table import ERROR_LEFT_OUT, LOST_LETTERS, RUINED_LEFT_OUT
from htla.errors import InputError
from htla.features.text import count_words, word_counts
from htla.features.words import join_translations, split_translations, word_key
from htla.tables.cells import is_error, is_failed_translation
from htla.tables.encodings import has_lost_letters, is_mojibake
from htla.tables.files import AUTO_DETECT, File, ReadOptions
from htla.tables.grids import Place, format_places, title_key
from htla.tables.sheets import Sheet

COLUMNS = "source", "target"
MAX_PHRASE_WORDS = 20
_TITLES = {"word", "term", "translation", "english", "en"}  # Of an owner's header. Model-written.


class GlossaryFile(NamedTuple):
    name: str
    entries: dict[str, str]  # By `word_key`, the translations of all of a word's rows.
    notices: list[str]


def read_glossary(file: File, options: ReadOptions = AUTO_DETECT) -> GlossaryFile:
    sheet = Sheet.read(file, COLUMNS, options)
    return parse_glossary(sheet if all(map(sheet.has, COLUMNS)) else _by_position(sheet))


def _by_position(sheet: Sheet) -> Sheet:
    """The sheet with its two columns as ours. Its first row is a pair, unless it has titles."""
    part, *others = sheet.parts
    if others or sum(map(bool, part.header)) != len(COLUMNS):
        raise InputError(
            f"{sheet.name} must have two columns, a word and its translation, or else a header "
            "that names two of its columns source and target."
        )
    filled = [index for index, title in enumerate(part.header) if title]
    if _TITLES.isdisjoint(map(title_key, part.header)):
        title = part.grid.title
        options = replace(sheet.options, sheet=(title,), header_lines=((title, 0),))
        sheet = Sheet.of(sheet.book, COLUMNS, options)
    titles = (sheet.parts[0].titles[index] for index in filled)
    return sheet.with_columns(dict(zip(COLUMNS, titles, strict=True)))


def parse_glossary(sheet: Sheet) -> GlossaryFile:
    cells: dict[str, list[str]] = defaultdict(list)
    problems: dict[str, list[Place]] = defaultdict(list)
    for place, record in sheet.records(COLUMNS):
        source, target = (record.get(name, "") for name in COLUMNS)
        if problem := _unusable(source, target):
            problems[problem].append(place)
            continue
        if has_lost_letters(target):
            problems[LOST_LETTERS].append(place)
        cells[word_key(source)].append(target)
    notices = [f"{sheet.name}, {format_places(at)}: {what}." for what, at in problems.items()]
    if not cells:
        raise InputError(" ".join([f"{sheet.name} has no word with a translation.", *notices]))
    entries = {word: join_translations(targets) for word, targets in cells.items()}
    return GlossaryFile(sheet.name, entries, sheet.notices(COLUMNS) + notices)


def _unusable(source: str, target: str) -> str:
    if is_error(source) or is_failed_translation(target, source):
        return ERROR_LEFT_OUT
    if is_mojibake(source) or is_mojibake(target):
        return RUINED_LEFT_OUT
    if not (word_counts(source) and split_translations(target)):
        return "a word or its translation is missing, so the row is left out"
    if count_words(source) > MAX_PHRASE_WORDS:
        return "a text that is too long for a glossary, which is left out"
    return ""
