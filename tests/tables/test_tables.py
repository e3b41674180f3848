import contextlib
import csv
import gzip
import io
import json
import re
import subprocess
import sys
import tempfile
import unicodedata
import zipfile
from unittest.mock import Mock

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import MergedCellsNotLoaded

from htla import InputError
from htla.datasets.corpus import TABLE_COLUMNS, Row
from htla.datasets.table import NEW_DOCUMENTS, TABLE, parse_rows, parse_table
from htla.tables import File, ReadOptions, files, read, sheets, workbooks
from htla.tables.cells import could_be_reformatted
from htla.tables.encodings import is_mojibake
from htla.tables.saving import save
from htla.tables.writing import table_bytes
from tests.support.office import saved_by_libreoffice
from tests.support.samples import SPECIMENS

CLEAN = 'source,target,label\n"Good, very",,yes\nNA,"Zwei\nZeilen",\n,Schön; null,no\n'
CELLS = list(csv.reader(io.StringIO(CLEAN)))
ROWS = [
    Row("1", "Good, very", "", "yes"),
    Row("2", "NA", "Zwei\nZeilen", ""),
    Row("3", "", "Schön; null", "no"),
]


def file_of(content):
    return File("table", content.encode() if isinstance(content, str) else content)


def documents_of(content, **options):
    return parse_table(read(file_of(content), TABLE, ReadOptions(**options)))


def rows_of(content, **options):
    return documents_of(content, **options).rows


def notices(content, **options):
    return " ".join(documents_of(content, **options).notices)


def new_documents(content):
    return parse_rows(read(file_of(content), NEW_DOCUMENTS)).rows


def separated(delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(CELLS)
    return text.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


SAVED = {
    "clean": CLEAN,
    "BOM": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "header": CLEAN.replace("source,target,label", " Source , TARGET ,label,"),
    "blank rows": CLEAN.replace("yes\n", "yes \n\n,,\n"),
    "short row": CLEAN.replace('",\n', '"\n'),
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "sep": "sep=^\r\n" + separated("^"),
    "title": "Reviews, by source; 2026\n\n" + separated(";"),
    "header again": CLEAN.replace("yes\n", "yes\nsource,target,label\n"),
    "UTF-16": separated("\t").encode("utf-16"),
    "UTF-16 with no BOM": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "gzip": gzip.compress(CLEAN.encode()),
    "JSON Lines": "\n".join(
        json.dumps({key: cell or None for key, cell in zip(CELLS[0], row, strict=True)})
        for row in CELLS[1:]
    ),
    "Excel": workbook(Notes=[["Read me"]], Data=[["Title"], [], *([None, *row] for row in CELLS)]),
    "gzipped Excel": gzip.compress(workbook(Data=CELLS)),
}


@pytest.mark.parametrize("way", SAVED)
def test_ordinary_ways_of_saving_give_the_same_rows(way):
    assert rows_of(SAVED[way]) == ROWS


def test_tabs_with_no_quoting_and_one_column_with_commas():
    assert rows_of('source\ttarget\tlabel\n"Good" book\t\tyes\n')[0].source == '"Good" book'
    assert new_documents("Text\nja, gut\n") == [Row("1", "", "ja, gut", "")]


def test_labels_in_another_case_are_one_class():
    rows = rows_of(CLEAN + "a,,YES \nb,, yes.\nc,,1\nd,,1.0\n")
    assert [row.label for row in rows[3:]] == ["yes", "yes", "1", "1"]


def test_each_open_question_names_the_setting_that_settles_it():
    renamed = CLEAN.replace("source", "English")
    for content, flag, read_options, expected in [
        (renamed, "columns='source=NAME'", {"columns": {"source": "english"}}, ROWS),
        (workbook(A=CELLS[:2], B=CELLS), "keyword sheet", {"sheet": "b"}, ROWS),
    ]:
        with pytest.raises(InputError, match=flag):
            rows_of(content)
        assert rows_of(content, **read_options) == expected
    assert rows_of(separated("^"), delimiter="^") == ROWS


def test_rows_without_text_or_with_mojibake_are_left_out_with_a_warning():
    content = CLEAN + ",,no\n,???? ???,no\nFine,SchÃ¶n,\n"
    assert rows_of(content) == [*ROWS, Row("6", "Fine", "", "")]
    assert "line 6: a row with no text" in notices(content)
    assert "lines 7, 8: text that a wrong encoding has ruined" in notices(content)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("??? ?????, 2010", True), ("Sch\ufffdn", True), ("Vi?t Nam r?t ??p", True),
        ("किताब".encode().decode("latin-1"), True), ("itâ€™s", True),
        ("Really???", False), ("Wie? Was? Nein!", False), ("see a.org/x?y=1 a.org/?z", False),
        ("« Ça va ? »", False), ("NÃO", False), ("?", False),
        ("Ok???", False), ("Ok ???", False), ("Opo???? ????", False), ("Was??? Nie???", False),
        ("???", True), ("TV ???? ??????, ???", True), ("РїСЂРёРІРµС‚", True), ("Sch√∂n", True),
    ],
)  # fmt: skip
def test_what_counts_as_mojibake(text, expected):
    assert is_mojibake(text) == expected


@pytest.mark.parametrize(
    ("cell", "original", "could"),
    [
        ("7", "007", True), ("7.0", "7", True), ("1,234", "1234", True), ("'07", "07", True),
        ("1,23457E+15", "1234567890123456", True), ("1234567890123450", "1234567890123456", True),
        ("02-Jan", "1-2", True), ("2026-03-01", "MAR1", True), ("1.1", "1.10", True),
        ("8", "007", False), ("1.3E+15", "1134567890123456", False), ("7", "P7", False),
        ("0", "0.5", False),
    ],
)  # fmt: skip
def test_ids_that_a_spreadsheet_reformats(cell, original, could):
    assert could_be_reformatted(cell, original) == could


BAD = {
    "is empty": "",
    "no documents": "source,target,label\n",
    "no 'label' column": "source,target\na,b\n",
    "more than one 'source'": "source,target,label,source\na,b,c,d\n",
    "line 6: 4 cells under 3 columns": CLEAN + "a,b,c,d\n",
    "line 6 has a quotation mark": CLEAN + '"open,b,c\nd,e,f\n',
    "line 6 is not UTF-8": CLEAN.encode() + "é,,no".encode("cp1252"),
    "line 3: the id '7' is on line 2": "id,source,target,label\n7,a,,x\n7,b,,y\n",
    "line 2: the id is empty": "id,source,target,label\n,a,,x\n",
    "line 3: text that a wrong encoding": "source,target,label\na,,x\n,???,\n",
    "line 2 is not a JSON object": '{"source": "a"}\n[1]',
    "JSON Lines has one on each": '[\n{"source": "a"}\n]',
    "line 1 is not a JSON object": '{"source": ' + "[" * 100_000,
    "damaged or incomplete gzip": gzip.compress(CLEAN.encode())[:-9],
    "not a workbook": workbook(Data=CELLS)[:-40],
    "or is damaged": b"\xd0\xcf\x11\xe0\xa1",
    "is a project file": b"SQLite format 3\0" + bytes(100),
    "is not text": CLEAN + "\0",
    "limit of 1,000,000 characters": CLEAN + "x" * 1_000_001,
    "limit of 2,500 columns": CLEAN + "a," * 3_000,
}


@pytest.mark.parametrize("cause", BAD)
def test_bad_input_names_its_cause(cause):
    with pytest.raises(InputError, match=cause):
        rows_of(BAD[cause])


def merged_labels(suffix):
    return (SPECIMENS / f"merged-labels/table.{suffix}").read_bytes()


@pytest.mark.filterwarnings("error")  # python-calamine warns of a default that will change.
@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
def test_a_merged_label_counts_for_each_row_that_it_covers(suffix):
    labels = [row.label for row in rows_of(merged_labels(suffix))]
    assert labels[:10] == ["pos"] * 4 + ["neg"] * 4 + [""] * 2


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("xlsx", b"</sheetData>", b"</sheetDat"),
        ("xlsx", b"sheet1.xml", b"sheet9.xml"),
        ("ods", b"</table:table>", b""),
        ("ods", b'rows-spanned="4"', b'rows-spanned="x"'),
    ],
)
def test_a_whole_archive_with_broken_parts_is_damaged(suffix, old, new):
    whole, content = zipfile.ZipFile(io.BytesIO(merged_labels(suffix))), io.BytesIO()
    with zipfile.ZipFile(content, "w") as broken:
        for name in whole.namelist():
            broken.writestr(name, whole.read(name).replace(old, new))
    with pytest.raises(InputError, match="or is damaged"):
        rows_of(content.getvalue())


@pytest.mark.parametrize("fault", [MergedCellsNotLoaded, TypeError, KeyError, MemoryError])
def test_a_fault_of_ours_or_of_a_library_is_not_called_damage(monkeypatch, fault):
    monkeypatch.setattr(
        workbooks.calamine.CalamineWorkbook, "get_sheet_by_name", Mock(side_effect=fault)
    )
    with pytest.raises(fault):
        rows_of(SAVED["Excel"])


def test_the_limits_on_size_and_rows(monkeypatch):
    long = CLEAN + "a,,yes\n" * 20_000
    compressed = gzip.compress(long.encode()), workbook(Data=CELLS * 500)
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    for content, cause in [
        (long, "table is larger"),
        *((content, "unpacked") for content in compressed),
    ]:
        with pytest.raises(InputError, match=cause):
            rows_of(content)
    monkeypatch.setattr(sheets, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2 rows"):
        rows_of(CLEAN)


cells = st.text("ab é'\",=+-@\n\t\x01;书0", min_size=1).map(str.strip).filter(bool)
cells |= st.sampled_from(["a_x000D_b _x0041_", "<r>a</r>"])
tables = st.lists(
    st.builds(Row, cells, cells, cells, st.sampled_from(["=a", "-1", "'@b"])),
    min_size=1,
    unique_by=lambda row: row.id,
)


@given(tables, st.sampled_from(["a.csv", "a.tsv", "a.csv.gz", "a.jsonl", "a.xlsx"]))
def test_text_comes_back_unchanged(rows, name):
    assert rows_of(table_bytes(name, TABLE_COLUMNS, rows)) == rows


@given(tables)
def test_no_cell_is_written_as_a_formula(rows):
    text = table_bytes("a.csv", TABLE_COLUMNS, rows).decode("utf-8-sig")
    assert not any(cell[0] in "=+-@" for row in csv.reader(io.StringIO(text)) for cell in row)
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes("a.xlsx", TABLE_COLUMNS, rows))).active
    assert {cell.data_type for row in sheet for cell in row} == {"s"}


@given(st.sampled_from(list(SAVED)), st.integers(0, 5_000), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_is_read_or_refused_and_never_crashes(way, place, noise, cut):
    content = file_of(SAVED[way]).content
    place %= len(content)
    with contextlib.suppress(InputError):
        rows = rows_of(content[:place] + noise + (b"" if cut else content[place + 1 :]))
        assert all(row.id and (row.source or row.target) for row in rows)


def test_a_failed_write_leaves_no_trace_and_excel_never_cuts_a_text(tmp_path):
    with pytest.raises(InputError, match="Could not write"):
        save(tmp_path / "missing" / "a.csv", b"")
    with pytest.raises(InputError, match="only 32,767"):
        table_bytes("a.xlsx", ["source"], [["x" * 40_000]])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["utf-16", "unicode_escape", "hex", "nonsense"])
def test_an_encoding_that_cannot_be_right_is_refused(encoding):
    with pytest.raises(InputError, match="keyword encoding"):
        rows_of("source,target,label\n\\ud800,,yes", encoding=encoding)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Очень хорошая книга", "cp1251"), ("Jídlo bylo výborné, pokoj příliš malý", "cp1250"),
        ("Το φαγητό ήταν υπέροχο", "cp1253"), ("الطعام كان لذيذا جدا", "cp1256"),
        ("อาหารอร่อยมาก", "cp874"), ("この図書館はとても良い", "cp932"),
        ("음식이 맛있어요", "cp949"), ("Viel Spaß", "cp1252"),
        ("Ça coûte 5 €, c’est très cher", "cp1252"),
    ],
)  # fmt: skip
def test_a_code_page_is_found_after_any_amount_of_english_and_the_guess_is_quoted(text, encoding):
    table = "source,target,label\n" + "Some English words,,yes\n" * 10_000 + f',"{text}",\n' * 3
    documents = documents_of(table.encode(encoding))
    assert documents.rows[-1].target == text
    assert f"Line 10002 then has ',\"{text}\",'" in documents.notices[0]
    assert "guess" not in notices(table.encode(encoding), encoding=encoding) + notices(table)


def test_all_text_that_is_not_used_is_named_with_its_place():
    rows = [
        ["Spring"],
        [*CELLS[0], "Shop"],
        [*CELLS[1], "A"],
        [*CELLS[2], None, "A note"],
        CELLS[3],
    ]
    assert notices(workbook(Data=rows, Old=[["Draft"]])).startswith(
        "table has text that is not used: line 1, above the header; the column 'Shop' (line 3); "
        "column E (line 4); the sheet 'Old'."
    )
    assert "the column 'note' (line 1)" in notices(
        SAVED["JSON Lines"].replace("{", '{"note": "x", ', 1)
    )


def test_a_quotation_mark_that_may_have_swallowed_rows_is_named():
    table = 'source,target,label\n"a good room,,yes\nfine,,yes\na screen of 24",,no\n'
    assert "line 2: a quotation mark joins" in notices(table)
    assert "line 2: a quotation mark joins" in notices(
        table.replace(",,yes\n", "\t\n").replace(",", "\t")
    )
    assert len(rows_of(table.replace(",", "\t"))) == 3


@pytest.mark.parametrize(
    "cell",
    ["#N/A", "#NV", "#WERT!", "#¡VALOR!", "#NOM?", "#ЗНАЧ!", "#Н/Д", "#DIV/0!", "#GETTING_DATA",
     "Err:502", "####", "Loading...", "Wird geladen…"],
)  # fmt: skip
def test_a_spreadsheets_error_is_no_translation(cell):
    assert rows_of(f"{CLEAN}Fine,{cell},\n")[-1] == Row("4", "Fine", "", "")
    assert "line 6: a spreadsheet's error" in notices(f"{CLEAN}Fine,{cell},\n")


def test_text_that_is_only_like_an_error_is_kept():
    rows = rows_of(f"{CLEAN}Loading...,Wird geladen…,#1\n#love,#Liebe!,#TOP\n")[3:]
    assert rows == [
        Row("4", "Loading...", "Wird geladen…", "#1"),
        Row("5", "#love", "#Liebe!", "#TOP"),
    ]


def with_stray_cell(address, title):
    book, content = openpyxl.load_workbook(io.BytesIO(workbook(Data=CELLS, Old=[]))), io.BytesIO()
    book[title][address] = "A note"
    book.save(content)
    return content.getvalue()


def test_a_limit_refuses_only_a_sheet_that_is_read(monkeypatch):
    with pytest.raises(InputError, match="line 1048576 is beyond the limit of 2,500 columns"):
        rows_of(with_stray_cell("XFD1048576", "Data"))
    assert rows_of(with_stray_cell("XFD1048576", "Old")) == ROWS
    for limit, unit in (("MAX_ROWS", "rows"), ("MAX_CELLS", "cells"), ("MAX_CELL", "characters")):
        with monkeypatch.context() as patch:
            patch.setattr(sheets, limit, 20)
            content = workbook(Data=CELLS, Log=[["x" * 30]] * 30)
            assert rows_of(content) == ROWS
            with pytest.raises(InputError, match=f"limit of 20 {unit}"):
                rows_of(content, sheet="Log")


PEAK_MEMORY = """
import sys
from pathlib import Path
from htla.datasets.table import TABLE, parse_table
from htla.tables import read

def peak():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])

before = peak()
documents = parse_table(read(Path(sys.argv[1]), TABLE))
print(peak() - before, len(documents.rows), *documents.notices)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it reads the peak memory from /proc")
@pytest.mark.parametrize(
    ("suffix", "column", "line"),
    [("xlsx", "CV", 10**6), ("ods", "CV", 10**6), ("xls", "IV", 65536)],
)
def test_a_stray_cell_far_from_the_table_is_named_and_fills_no_memory(
    tmp_path, suffix, column, line
):
    (path := tmp_path / "table.xlsx").write_bytes(with_stray_cell(f"{column}{line}", "Data"))
    command = [sys.executable, "-c", PEAK_MEMORY, saved_by_libreoffice(path, suffix)]
    kilobytes, rows, said = subprocess.check_output(command, text=True).split(maxsplit=2)
    assert (int(kilobytes) < 50_000, rows) == (True, "3")
    assert f"column {column} (line {line})" in said


def test_cells_without_addresses_keep_their_places():
    rows = [["source", "target", "label"], ["a", "b", "yes"], ["c", "d", "no"]]
    whole, content = zipfile.ZipFile(io.BytesIO(workbook(Data=rows))), io.BytesIO()
    with zipfile.ZipFile(content, "w") as bare:
        for name in whole.namelist():
            bare.writestr(name, re.sub(rb'<(c|row) r="\w+"', rb"<\1", whole.read(name)))
    assert [list(row[1:]) for row in rows_of(content.getvalue())] == rows[1:]


def test_a_header_beyond_the_limit_is_not_read_as_one_column():
    content = "\n".join(",".join(f"{word}{n}" for n in range(2_501)) for word in ("a", "b", "c"))
    with pytest.raises(InputError, match="line 1 is beyond the limit of 2,500 columns"):
        read(file_of(content), NEW_DOCUMENTS)


def test_two_titles_for_one_column_are_refused():
    options = dict.fromkeys(["encoding", "delimiter", "sheet"]) | {"columns": "label=a,label=b"}
    with pytest.raises(InputError, match="Only one column can be the label, not 'a' and 'b'"):
        ReadOptions.from_options(options)


def test_a_workbook_is_written_without_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert rows_of(table_bytes("a.xlsx", TABLE_COLUMNS, ROWS, ["yes", "no"])) == ROWS


@pytest.mark.parametrize(("column", "parallel"), [(None, 20), (1, 19), (2, 19), (3, 19)])
def test_a_parallel_table_with_a_gap_is_simulated_on_its_complete_rows(column, parallel):
    rows = [[str(n), f"text {n}", f"Text {n}", "ab"[n % 2]] for n in range(20)]
    if column:
        rows[4][column] = ""
    documents = documents_of(table_bytes("a.csv", TABLE_COLUMNS, rows)).for_simulation()
    assert [all(row) for row in documents.rows] == [True] * parallel
    assert ["line 6: a source, target or label" in each for each in documents.notices] == [
        True
    ] * bool(column)


def test_a_sheet_with_none_of_the_chosen_columns_is_named_as_unused():
    content = workbook(About=[["Read me"]], Data=[["English", "German", "Class"], *CELLS[1:]])
    table = read(file_of(content), TABLE)
    assert list(table.titles.values()) == ["Read me", "English", "German", "Class"]
    documents = parse_table(
        table.with_columns({"source": "English", "target": "German", "label": "Class"})
    )
    assert documents.rows == ROWS
    assert "not used: the sheet 'About'" in documents.notices[0]


@pytest.mark.parametrize("word", ["Target", "ID", "text"])
def test_a_document_in_a_single_column_is_not_taken_for_its_header(word):
    file = file_of(f"Review\nGut\nSchlecht\n{word}\nSchön\n")
    assert read(file, NEW_DOCUMENTS).sheets[0].titles == ["Review"]
    assert len(new_documents("Reviews\n\ntext\nGut\n")) == 1


@pytest.mark.parametrize("title", ["target", "text"])
def test_new_documents_are_read_from_every_sheet_that_has_them(title):
    content = workbook(May=[[title], ["Gut"]], About=[["Read me"]], June=[[title], ["Schön"]])
    assert new_documents(content) == [Row("1", "", "Gut", ""), Row("2", "", "Schön", "")]


def test_a_few_words_that_fit_several_code_pages_are_read_as_the_commonest():
    content = "source,target\nword,perché\nword,è\nword,così\n".encode("cp1252")
    rows = read(file_of(content), NEW_DOCUMENTS).rows()
    assert [cells["target"] for _, cells in rows] == ["perché", "è", "così"]
