"""Reading word pairs: two columns with no header, or a table with `source` and `target`."""

from collections import defaultdict

from htla.datasets.table import ERROR_LEFT_OUT, LOST_LETTERS, RUINED_LEFT_OUT
from htla.errors import InputError
from htla.features.text import count_words, word_counts
from htla.features.words import join_translations, split_translations, word_key
from htla.tables import InputTable, Schema
from htla.tables.cells import is_error, is_failed_translation
from htla.tables.encodings import has_lost_letters, is_mojibake
from htla.tables.sheets import Place, notices_at, title_key

COLUMNS = "source", "target"
MAX_PHRASE_WORDS = 20
_TITLES = {"word", "term", "translation", "english", "en"}  # Of an owner's header. Model-written.


def _by_position(table: InputTable) -> InputTable:
    """The table with its two columns as ours. Its first row is a pair, unless it has titles."""
    if all(map(table.has, COLUMNS)):
        return table
    sheet, *others = table.sheets
    filled = [index for index, title in enumerate(sheet.header) if title]
    if others or len(filled) != len(COLUMNS):
        raise InputError(
            f"{table.name} must have two columns, a word and its translation, or else a header "
            "that names two of its columns source and target."
        )
    if _TITLES.isdisjoint(map(title_key, sheet.header)):
        table = table.using(sheet=(sheet.title,), header_lines={sheet.title: 0})
    titles = (table.sheets[0].titles[index] for index in filled)
    return table.with_columns(dict(zip(COLUMNS, titles, strict=True)))


GLOSSARY = Schema(COLUMNS, guess=_by_position)


def parse_glossary(table: InputTable) -> tuple[dict[str, str], list[str]]:
    """By `word_key`, the translations of all of a word's rows; and the notices."""
    cells: dict[str, list[str]] = defaultdict(list)
    problems: dict[str, list[Place]] = defaultdict(list)
    for place, row in table.rows():
        source, target = (row.get(name, "") for name in COLUMNS)
        if problem := _unusable(source, target):
            problems[problem].append(place)
            continue
        if has_lost_letters(target):
            problems[LOST_LETTERS].append(place)
        cells[word_key(source)].append(target)
    notices = notices_at(table.name, problems)
    if not cells:
        raise InputError(" ".join([f"{table.name} has no word with a translation.", *notices]))
    entries = {word: join_translations(targets) for word, targets in cells.items()}
    return entries, table.notices() + notices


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
