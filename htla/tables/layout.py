"""Which of a sheet's rows is its header, and which others are no data: titles and totals.

Such rows lie at the table's ends, and their cells are unlike the rest of their columns.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile

import regex

from htla.features.text import count_words
from htla.features.words import word_key
from htla.tables.cells import is_number_or_date

Line = tuple[int, list[str]]  # The line number where a row starts, and its cells.

HEADER_SEARCH_ROWS = 30
MAX_LONE_TITLES = 2  # The lines above a single column's header.
MAX_END_ROWS = 3  # That are no data, at either end.
MIN_JUDGED_ROWS, JUDGED_ROWS = 5, 60
MAX_TITLE_WORDS, MAX_TITLE_BYTES = 4, 60

MAX_REMARKS = 10
_REMARK = regex.compile(r"# |\w+(?: \w+)?: ")  # As in "Exported: 3 May".

# Both lists are model-written.
TEXT_TITLE = regex.compile(
    r"(?i)(?:\w+ )?(?:te[xk]st?[eo]?|text[eo]?|message|comment(?:aire|o|ario|ário)?|review|feedback"
    r"|response|answer|content|body|tweet|sentence|nachricht|kommentar|antwort|mensa[jg]e[m]?"
    r"|messaggio|pesan|ujumbe|текст|сообщение|отзыв|комментарий|النص|الرسالة|内容|文本|本文)s?"
)
_TOTAL = regex.compile(
    r"(?i)(?:(?:grand|sub) ?)?(?:total[es]?|totaal|totaux|sum|summe|somme|suma|count|average|mean"
    r"|gesamt(?:ergebnis|summe)?|insgesamt|anzahl|jumlah|jumla|razem|celkem|toplam|итого|всего"
    r"|المجموع|合计|总计|合計|합계)(?: (?:rows|records|responses|messages|général|general))?"
    r"\W*\d[\W\d]*"
)


def find_header(lines: Sequence[Line], wanted: Collection[str]) -> tuple[int, int]:
    """The number of `wanted` title keys in the header, and the header's index in `lines`."""
    all_lines, lines = lines, lines[: HEADER_SEARCH_ROWS if lines[0][0] else 1]
    widths = [sum(map(bool, cells)) for _, cells in lines]
    matches, widest = [], 0
    for index, (line, cells) in enumerate(lines):
        count = len({word_key(cell) for cell in cells}.intersection(wanted))
        # Under a row about as wide as its own, a cell that reads "Target" or "ID" is only data.
        is_under_title = index == 1 and line > next_line(lines[0]) and widths[1] >= widest
        is_wider = widths[index] > widest if count > 1 else widths[index] >= 2 * widest
        is_mostly_ours = 2 * count > widest and (count > 1 or index <= MAX_LONE_TITLES)
        is_header = count > 2 or is_mostly_ours or is_wider or is_under_title
        matches.append(count if is_header else 0)
        widest = max(widest, widths[index])
    if any(matches):
        return max(matches), matches.index(max(matches))

    # Titles are narrower than the table, or stand apart from it.
    for index, (row, (below, _)) in enumerate(pairwise(lines)):
        is_joined = below <= next_line(row)
        if widths[index] == max(widths) or (2 * widths[index] > max(widths) and is_joined):
            return 0, index + _count_titles(all_lines[index:])
    return 0, widths.index(max(widths))


def next_line(row: Line) -> int:
    line, cells = row
    return line + 1 + sum(cell.count("\n") for cell in cells)


def count_subheaders(rows: Sequence[Line]) -> int:
    """How many of the rows under a header still describe the columns, as in a survey's export."""
    for count, (_, cells) in enumerate(rows[:MAX_END_ROWS]):
        if _count_misfits(cells, rows) < 2:
            return count
    return MAX_END_ROWS


def find_footer(rows: Sequence[Line]) -> int:
    """The index where totals, or a note that stands apart, begin. The length if there are none."""
    end = len(rows)
    while end > max(len(rows) - MAX_END_ROWS, 2):
        line, cells = rows[end - 1]
        if sum(not is_number_or_date(cell) for cell in cells if cell) > 1:
            break
        is_lone = line > next_line(rows[end - 2]) and not any(cells[1:])
        is_note = is_lone and all(sum(map(bool, row)) > 1 for _, row in rows[: end - 1])
        if not (is_note or _is_total(cells, rows) or _count_misfits(cells, rows) >= 2):
            break
        end -= 1
    return end


def is_title(cell: str) -> bool:
    is_short = len(cell.split()) <= MAX_TITLE_WORDS and len(cell.encode()) <= MAX_TITLE_BYTES
    return is_short and _kind(cell) in ("words", "code") and not regex.search(r"\p{STerm}$", cell)


def _is_total(cells: Sequence[str], rows: Sequence[Line]) -> bool:
    """Whether this is "Total, 57", and not the text "Average" with the label 3."""
    if not _TOTAL.fullmatch(" ".join(filter(None, cells))):
        return False
    return not any(_recurs(cells, column, rows) for column, cell in enumerate(cells) if cell)


def _count_titles(rows: Sequence[Line]) -> int:
    """How many of these rows come before the header, though they are as wide as the table."""
    if len(rows[0][1]) == 1:
        return _count_lone_titles(rows)
    best = 0
    for index, (_, cells) in enumerate(rows[1 : MAX_END_ROWS + 1], start=1):
        above = rows[best][1]
        if _count_misfits(cells, rows) < (1 if any(map(is_number_or_date, above)) else 2):
            break
        if sum(map(is_title, cells)) >= sum(map(is_title, above)):
            best = index
    return best


def _count_lone_titles(rows: Sequence[Line]) -> int:
    """The same for a single column, where a short document looks much like a header."""
    first, *others = (cells[0] for _, cells in rows[:JUDGED_ROWS])
    remarks = len(list(takewhile(_REMARK.match, [first, *others[:MAX_REMARKS]])))
    are_apart = 0 < remarks < len(others) and not any(map(_REMARK.match, others[remarks:]))
    if are_apart and _is_brief(others[remarks - 1]):
        return remarks
    short = [index for index, cell in enumerate(others, start=1) if _is_brief(cell)]
    if TEXT_TITLE.fullmatch(first) or not short or short[0] > MAX_LONE_TITLES:
        return 0
    is_alone = len(short) == 1 and len(others) > MIN_JUDGED_ROWS
    if TEXT_TITLE.fullmatch(others[short[0] - 1]):
        return short[0] if is_alone or count_words(first) > 1 else 0
    is_dated = is_title(first) and regex.search(r"[\d,]", first)
    is_longer = 2 < count_words(first) < 6 and others[0].istitle() and " " not in others[0]
    return 1 if is_alone and short == [1] and (is_dated or is_longer) else 0


def _is_brief(cell: str) -> bool:
    is_short = len(cell.split()) == 1 and count_words(cell) <= 4
    return is_title(cell) and (is_short or count_words(cell) <= 2)


def _count_misfits(cells: Sequence[str], rows: Sequence[Line]) -> int:
    """How much speaks against this row's being data. Nothing, if a cell is clearly like others."""
    sample = [row for _, row in rows[MAX_END_ROWS:JUDGED_ROWS] if row is not cells]
    count = 0
    for index, cell in enumerate(cells):
        column = [row[index] for row in sample if any(row[index : index + 1])] if cell else []
        if len(column) < MIN_JUDGED_ROWS:
            continue
        kinds, kind = set(map(_kind, column)), _kind(cell)
        if "words" not in kinds:
            if kind in kinds:
                return 0
            count += 1
        elif 2 * len(set(column)) <= len(column) and all(map(is_title, column)):
            if _recurs(cells, index, rows):
                return 0
            count += min(Counter(column).values()) > 1  # Else a rare class is no surprise.
        elif kind in ("words", "code"):
            count += _is_brief(cell) and sum(map(_is_brief, column)) <= 0.2 * len(column)
        else:
            count += kind not in kinds
    return count and count + any(map(TEXT_TITLE.fullmatch, cells))


def _recurs(cells: Sequence[str], column: int, rows: Sequence[Line]) -> bool:
    others = (cell for _, row in rows if row is not cells for cell in row[column : column + 1])
    return cells[column].casefold() in map(str.casefold, others)


def _kind(cell: str) -> str:
    if not cell or is_number_or_date(cell):
        return cell and "number"
    if cell.startswith(('{"', '[{"')):
        return "json"
    return "code" if regex.fullmatch(r"(?=\D*\d)[!-~]+", cell) else "words"
