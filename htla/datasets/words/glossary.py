"""Reading word pairs: two columns with no header, or two of a table's columns."""

from collections import defaultdict
from collections.abc import Sequence, Set
from itertools import chain

import regex

from htla.datasets import verdicts
from htla.datasets.table import ERROR_LEFT_OUT, LOST_LETTERS, RUINED_LEFT_OUT
from htla.errors import InputError, Remedy
from htla.features.text import count_words, word_counts
from htla.features.words import join_translations, notes, split_headwords, split_translations
from htla.tables import InputTable, Schema
from htla.tables.cells import is_error, is_failed_translation
from htla.tables.encodings import has_lost_letters, is_mojibake
from htla.tables.sheets import Place, Sheet, notices_at, title_key

COLUMNS = "source", "target"
MAX_PHRASE_WORDS = 20
JUDGED_ROWS, MIN_JUDGED_ROWS = 200, 10
# The titles of an owner's columns of words, and of the others. Both lists are model-written.
_WORDS_TITLE = regex.compile(
    r"(?:(?:source|target|src|tgt|(?:head)?word|term|lemma|translation|original|language|text"
    r"|wort|begriff|übersetzung|mot|terme|traduction|palabra|término|traducción|kata|слово|термин"
    r"|en|eng|english|englisch|engels|anglais|ingl[eéê]se?|(?:bahasa )?inggris|kiingereza|angielski"
    r"|английский|英[语語文]|영어|الا?نجلیزیة|german|deutsch|french|français|spanish|español"
    r"|portuguese|português|italian|russian|русский|arabic|chinese|中文|indonesian|swahili)s?"
    r"(?:[ _-]|$))+(?:\(.*\)|\w\w)?"
)
_OTHER_TITLE = regex.compile(
    r"(?:.*[ _])?(?:id|no\.?|nr\.?|#|note|comment|remark|definition|description|example|context|pos"
    r"|part of speech|gender|status|domain|subject|category|type|author|date|usage|reference"
    r"|notiz(?:en)?|anmerkung(?:en)?|kommentar|bemerkung|beispiel|remarque|nota|comentario)s?"
)
_LANGUAGE_TAG = regex.compile(r"[a-z]{2,3}(?:[-_](?:[A-Z]{2}|[A-Z][a-z]{3}|\d{3}))+|[A-Z]{2}")


def _guess(table: InputTable) -> InputTable:
    """The table with its two columns of words as ours, where its options name none."""
    if all(map(table.has, COLUMNS)):
        return table
    given = {name: title for name in COLUMNS if (title := table.options.columns.get(name))}
    known = set(chain.from_iterable(map(word_counts, table.schema.like)))
    sheets = [sheet for sheet in table.sheets if len(sheet.header) > 1] or table.sheets
    lines = {sheet.title: _header_line(sheet, list(given.values()), known) for sheet in sheets}
    table = table.using(sheet=tuple(lines), header_lines={**lines, **table.options.header_lines})
    taken = set(map(table.title, given))
    titles = [title for title in _word_columns(table, known) if title not in taken]
    if len(missing := [name for name in COLUMNS if name not in given]) != len(titles):
        return table
    titles.sort(key=lambda title: "target" in title_key(title))
    return table.with_columns(dict(zip(missing, titles, strict=True)))


def _header_line(sheet: Sheet, given: Sequence[str], known: Set[str]) -> int:
    """The line of the header, or 0 if that row is a pair like the others."""
    if not (titles := [title for title in sheet.header if title]):
        return sheet.header_line
    keys, body = list(map(title_key, titles)), sheet.cells(sheet.header.index(titles[0]))
    is_named = _WORDS_TITLE.fullmatch(keys[0]) or any(map(_OTHER_TITLE.fullmatch, keys[2:]))
    is_capitalized = all(title[0].isupper() for title in titles) and len(body) >= MIN_JUDGED_ROWS
    stands_out = keys[0] not in known and not any(cell[:1].isupper() for cell in body)
    is_header = (
        is_named
        or (len(keys) > 2 and any(map(_WORDS_TITLE.fullmatch, keys)))
        or all(map(_LANGUAGE_TAG.fullmatch, titles[:2]))
        or (is_capitalized and stands_out)
        or not set(keys).isdisjoint(map(title_key, given))
    )
    return sheet.header_line if is_header else 0


def _word_columns(table: InputTable, known: Set[str]) -> list[str]:
    """The titles of the columns that may hold the words, as far as they can be narrowed to two."""
    columns = {title: table.cells(title)[:JUDGED_ROWS] for title in table.titles.values()}
    titles = [title for title, cells in columns.items() if any(cells)]

    def has_words(title: str) -> bool:
        return any(regex.search(r"\p{L}", cell) for cell in columns[title])

    def is_unnamed(title: str) -> bool:
        return not (_OTHER_TITLE.fullmatch(title_key(title)) or verdicts.is_rejection(title))

    def is_varied(title: str) -> bool:
        return 2 * len(set(columns[title]) - {""}) > len(columns[title])

    def is_short(title: str) -> bool:
        return sum(len(cell.split()) for cell in columns[title]) <= 4 * len(columns[title])

    for test in (has_words, is_unnamed, is_varied, is_short):
        if len(kept := list(filter(test, titles))) >= len(COLUMNS):
            titles = kept
    if len(titles) > len(COLUMNS) and known:  # Several languages, and two are ours.
        hits = {t: sum(title_key(cell) in known for cell in columns[t]) for t in titles}
        _, second, third, *_ = sorted(hits.values(), reverse=True)
        return [title for title in titles if hits[title] >= second or second <= 2 * third]
    return titles


GLOSSARY = Schema(COLUMNS, guess=_guess)


def parse_glossary(table: InputTable) -> tuple[dict[str, str], list[str]]:
    """By `word_key`, the translations of all of a word's rows; and the notices."""
    if not all(table.has(name) or table.options.columns.get(name) for name in COLUMNS):
        raise InputError(
            f"{table.name} must have two columns, a word and its translation. If it has more, "
            "name those two with ",
            Remedy("columns", "source=NAME,target=NAME"),
            ".",
        )
    cells: dict[str, list[str]] = defaultdict(list)
    problems: dict[str, list[Place]] = defaultdict(list)
    rejecting = verdicts.rejecting_columns(table, among_others=True)
    for place, row in table.rows(*rejecting):
        source, target = (row.get(name, "") for name in COLUMNS)
        # In a third language, the word "forbidden" may look just the same.
        if not verdicts.is_rejection(source) and (verdict := verdicts.of_row(row, rejecting)):
            problems[f"{verdict}, so the pair is left out"].append(place)
            continue
        if (allowed := _allowed(target)) != target:
            problems["a note forbids a translation, which is left out"].append(place)
            if not (target := allowed):
                continue
        if problem := _unusable(source, target):
            problems[problem].append(place)
            continue
        if has_lost_letters(target):
            problems[LOST_LETTERS].append(place)
        for word in split_headwords(source, target):
            cells[word].append(target)
    notices = notices_at(table.name, problems)
    if not cells:
        raise InputError(" ".join([f"{table.name} has no word with a translation.", *notices]))
    entries = {word: join_translations(targets) for word, targets in cells.items()}
    return entries, table.notices(*rejecting) + notices


def _allowed(cell: str) -> str:
    """The cell without the translations whose note says, for example, "do not use"."""
    if not any(map(verdicts.is_rejection, notes(cell))):
        return cell
    parts = regex.split(r" *[;,/] *", cell)
    return "; ".join(part for part in parts if not any(map(verdicts.is_rejection, notes(part))))


def _unusable(source: str, target: str) -> str:
    if is_error(source) or is_failed_translation(target, source):
        return ERROR_LEFT_OUT
    if is_mojibake(source) or is_mojibake(target):
        return RUINED_LEFT_OUT
    if not (split_translations(source) and split_translations(target)):
        return "a word or its translation is missing, so the row is left out"
    if count_words(source) > MAX_PHRASE_WORDS:
        return "a text that is too long for a glossary, which is left out"
    return ""
