"""A table in the forms that people and their programs give it."""

import csv
import gzip
import io
import json
import random
import unicodedata

import openpyxl
import pytest
from openpyxl.comments import Comment

from htla import InputError
from htla.datasets.corpus import Row
from htla.datasets.table import TABLE, parse_table
from htla.tables import File, ReadOptions, read
from tests.support.office import saved_by_libreoffice

NAMES = "source", "target", "label"
ENGLISH = [
    "a good room",
    "Target",
    "ID",
    'a 24" screen',
    "good, very; yes",
    "Ok???",
    "two\nlines",
    "NA",
    "007",
]
LANGUAGES = {
    "cp1252": ["Das Menü war schön", "Die Größe ist übel, für Gäste", "„Süß“ und hübsch"],
    "cp1250": [
        "Jedzenie było świetne",
        "Obsługa była miła, ale pokój brudny",
        "Nie wrócę tu więcej",
    ],
    "cp1251": ["Еда была отличная", "Номер грязный, но большой", "Очень хорошая книга"],
    "cp932": ["この図書館はとても良い", "部屋が汚かったです", "料理はおいしかった"],
}


def random_table(rng, texts):
    labelled = [(rng.choice(ENGLISH), "", label) for label in ("yes", "no") * 5]
    others = [(rng.choice(ENGLISH), rng.choice(["", *texts]), "") for _ in range(4)]
    cells = labelled + others + [("", text, "") for text in texts]
    rng.shuffle(cells)
    return [Row(str(number), *row) for number, row in enumerate(cells, start=1)]


def random_form(rng, rows, code_page):
    """The file, and its titles for our columns."""

    def sometimes():
        return rng.random() < 0.3

    titles = rng.choice([NAMES, ("Source", "TARGET", " label"), ("English", "Other", "Class")])
    respelt = {
        "yes": [" Yes", "YES", "y\u200bes", '["yes"]'],
        "no": ["No.", "no\u00a0", "['no']"],
        "": ["[]"],
    }
    grid = [list(titles), *(list(row[1:]) for row in rows)]
    kind = rng.choice(["text", "text", "xlsx", "jsonl"])
    encoding = (
        rng.choice(["utf-8", "utf-8-sig", "utf-16", code_page]) if kind == "text" else "utf-8"
    )
    if encoding != code_page:
        for cells in rng.sample(grid[1:], 2):
            cells[1:] = unicodedata.normalize("NFD", cells[1]), rng.choice(respelt[cells[2]])
    if sometimes():
        grid = [
            [*cells, rng.choice(["Target", "Corner"]) if n else "Shop"]
            for n, cells in enumerate(grid)
        ]
    order = rng.sample(range(len(grid[0])), len(grid[0]))
    grid = [[cells[column] for column in order] for cells in grid]
    if kind == "jsonl":
        objects = (dict(zip(grid[0], cells, strict=True)) for cells in grid[1:])
        return "\n".join(
            json.dumps(each, ensure_ascii=sometimes()) for each in objects
        ).encode(), titles

    if sometimes():
        grid.insert(rng.randrange(2, len(grid)), rng.choice([[], grid[0]]))
    if sometimes():
        grid = [["Guest reviews, spring"], *[[]] * rng.randrange(2), *grid]
    if kind == "xlsx":
        book, content, margin = openpyxl.Workbook(), io.BytesIO(), [None] * rng.randrange(2)
        for cells in grid:
            book.active.append(margin + cells)
        if sometimes():
            book.active.cell(len(grid), 8, "A note")
        if sometimes():
            book.create_sheet("Read me", 0).append(["About these reviews"])
        book.save(content)
        return content.getvalue(), titles
    text, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    ends = rng.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=rng.choice(",;\t|"), lineterminator=ends, quoting=quoting).writerows(
        grid
    )
    content = text.getvalue().encode(encoding)
    return gzip.compress(content) if sometimes() else content, titles


@pytest.mark.parametrize("seed", range(4))
def test_random_ordinary_forms_give_the_same_rows_or_name_the_cause(seed):
    rng, exact = random.Random(seed), 0
    for _ in range(100):
        code_page = rng.choice(list(LANGUAGES))
        rows = random_table(rng, LANGUAGES[code_page])
        content, titles = random_form(rng, rows, code_page)
        file, columns = File("table", content), dict(zip(NAMES, titles, strict=True))
        documents = parse_table(read(file, TABLE, ReadOptions(columns=columns)))
        if documents.rows != rows:  # Only a guess may be wrong, and the flag then settles it.
            assert "give the keyword encoding" in documents.notices[0]
            options = ReadOptions(code_page, columns=columns)
            assert parse_table(read(file, TABLE, options)).rows == rows
            continue
        exact += 1
        # As on the page, where the header is found before its titles are known.
        table = read(file, TABLE)
        if len(table.sheets) == 1:
            assert parse_table(table.with_columns(columns)).rows == rows
        if titles[0] == "English":
            with pytest.raises(InputError, match=r"no 'source' column.*columns="):
                parse_table(table)
    assert exact >= 95


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_workbooks_that_libreoffice_saved(tmp_path, suffix):
    book = openpyxl.Workbook()
    sheet = book.active
    for cells in [
        ["Reviews"], [], [None, "id", *NAMES], [None, 1, "good\nfood", None, "yes"],
        [None, 2, "good  room"], [None, 3, "bad", "=1/0", 0],
        [None, 4, "worse", "=NOSUCH()", "=NA()"],
        [None, 5, None, "Schön 书", 1.5, None, "A note"],
    ]:  # fmt: skip
        sheet.append(cells)
    sheet.merge_cells("A1:E1")
    sheet.merge_cells("E4:E5")
    sheet["C5"].comment = Comment("Check this", "")
    book.create_sheet("Hidden").append(NAMES)
    book["Hidden"].sheet_state = "hidden"
    book.save(tmp_path / "table.xlsx")

    documents = parse_table(read(saved_by_libreoffice(tmp_path / "table.xlsx", suffix), TABLE))
    assert documents.rows == [
        Row("1", "good\nfood", "", "yes"), Row("2", "good  room", "", "yes"),
        Row("3", "bad", "", "0"), Row("4", "worse", "", ""), Row("5", "", "Schön 书", "1.5"),
    ]  # fmt: skip
    said = " ".join(documents.notices)
    assert "line 1, above the header; column G (line 8); the hidden sheet 'Hidden'" in said
    assert "the comment on C5" in said or suffix == "xls"
