import csv
import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import save

from htla import InputError
from htla.corpora.corpus import Row
from htla.corpora.table import read_table

CLEAN = 'source,target,label\n"Good, very",,yes\nNA,"Zwei\nZeilen",\n,Schön,no\n'
ROWS = [
    Row("1", "Good, very", "", "yes"),
    Row("2", "NA", "Zwei\nZeilen", ""),
    Row("3", "", "Schön", "no"),
]


def read(tmp_path, content, name="table.csv"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("source,target,label", " Source , TARGET ,label,"),
        CLEAN.replace("yes\n", "yes \n\n,,\n"),
        CLEAN.replace('",\n', '"\n'),
    ],
)
def test_ordinary_ways_of_saving_give_the_same_rows(tmp_path, content):
    assert read(tmp_path, content) == ROWS


def test_gzip(tmp_path):
    assert read(tmp_path, gzip.compress(CLEAN.encode()), "table.csv.gz") == ROWS


def test_labels_that_differ_only_in_case_get_a_warning(tmp_path, caplog):
    read(tmp_path, CLEAN + "Fine,,Yes\n")
    assert "'yes' and 'Yes' count as two classes" in caplog.text


def test_a_row_without_text_is_left_out_with_a_warning(tmp_path, caplog):
    assert read(tmp_path, CLEAN + ",,no\n") == ROWS
    assert "line 6 has no text" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("source,target,label\n", "no documents"),
        ("source;target;label\na;b;c\n", "no 'source' column.*commas"),
        ("source,target\na,b\n", "no 'label' column"),
        ("source,target,label,source\na,b,c,d\n", "more than one 'source'"),
        (CLEAN + "a,b,c,d\n", "line 6: 4 cells under 3 columns"),
        (CLEAN + '"open,b,c\nd,e,f\n', "line 6 is not comma-separated"),
        (CLEAN.encode("cp1252"), "line 5 is not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("id,source,target,label\n7,a,,x\n7,b,,y\n", "line 3: the id '7' is on line 2"),
        ("id,source,target,label\n,a,,x\n", "line 2: the id is empty"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


cells = st.text("ab é'\",=+-@\n;书", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.builds(Row, cells, cells, cells, cells), min_size=1, unique_by=lambda r: r.id))
def test_text_comes_back_unchanged_and_never_looks_like_a_formula(tmp_path_factory, rows):
    path = save(rows, tmp_path_factory.getbasetemp() / "round-trip.csv")
    assert read_table(path) == rows
    with path.open(encoding="utf-8", newline="") as file:
        assert not any(cell[0] in "=+-@" for record in csv.reader(file) for cell in record)
