"""Several labels a document, as people write them."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from htla.datasets import label_cells, label_columns, language_files
from htla.datasets.classes import joined
from htla.datasets.table import TABLE, parse_table
from htla.errors import InputError
from htla.tables import AUTO_DETECT, ReadOptions, Schema, read
from htla.tables.writing import table_bytes

SETS = [["food"], ["water"], ["food", "water"], [], ["medical", "water"], ["food", "medical"]] * 3
NEEDS, LABELS = ["water", "food", "medical"], list(map(joined, SETS))


def parsed(columns, **options):
    count = len(next(iter(columns.values())))
    frame = pd.DataFrame({"source": [f"text {n}" for n in range(count)], "target": "", **columns})
    return parse_table(read(frame, TABLE, ReadOptions(**options)))


def labels_of(documents):
    return [row.label for row in documents.rows]


@pytest.mark.parametrize(
    "write",
    [
        *(
            separator.join
            for separator in ("; ", ";", ", ", ",", "|", " | ", "#", "/", "\n", " + ")
        ),
        lambda names: "; ".join(reversed(names)) + ";" * bool(names),
        json.dumps,
        repr,
        lambda names: json.dumps({"choices": names}),
        lambda names: json.dumps({name: int(name in names) for name in NEEDS}),
    ],
)
def test_a_list_in_a_cell(write):
    documents = parsed({"label": [write(names) or "None" for names in SETS] + [""]})
    assert (labels_of(documents), documents.several) == ([*LABELS, ""], True)
    assert "may have several labels" in documents.notices[0]


@pytest.mark.parametrize(
    ("yes", "no"),
    [("1", "0"), ("1.0", "0.0"), ("Yes", "no"), ("x", ""), ("TRUE", "FALSE"), ("✓", "")],
)
@pytest.mark.parametrize("named", [(), "Water, food,medical"])
def test_a_column_for_each_class(yes, no, named):
    columns = {
        need: [yes if need in names else no for names in SETS] + [no and "NA"] for need in NEEDS
    }
    documents = parsed(columns, label_columns=named)
    # Where a file can say no, a blank row is one that nobody has labelled.
    assert (labels_of(documents), documents.several) == ([*LABELS, "" if no else "none"], True)
    assert not any("not used" in notice for notice in documents.notices)


def test_columns_with_one_mark_a_row_are_one_label():
    documents = parsed({"spam": [*"1010"], "ham": [*"0101"]})
    assert (labels_of(documents), documents.several) == (["spam", "ham"] * 2, False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({}, "no 'label' column"), ({"label_columns": "a,b"}, "line 3: 'maybe' under 'b' is no mark"),
     ({"label_columns": "a,c"}, "no 'c' column")],
)  # fmt: skip
def test_columns_that_are_no_marks(options, cause):
    with pytest.raises(InputError, match=cause):
        parsed({"a": [*"101"], "b": ["1", "0", "maybe"]}, **options)


@pytest.mark.parametrize(
    "name", ["food, drink and fuel", "Health & Safety", "food & water", "R&D", "A/B tests", "1,5"]
)
@pytest.mark.parametrize("separator", ["; ", ", "])
def test_a_name_with_a_separator_stays_one_class(name, separator):
    single = parsed({"label": ["food", "water", name] * 3})
    assert (set(labels_of(single)), single.several) == ({"food", "water", name}, False)
    sets = [*SETS, *[[name]] * 3, [name, "medical"]]
    several = parsed({"label": [separator.join(names) or "none" for names in sets]})
    assert labels_of(several) == list(map(joined, sets))


def test_in_doubt_it_asks_and_takes_either_answer():
    cells = ["Sales", "Marketing", "Sales, Marketing"] * 3
    with pytest.raises(InputError, match="'Sales, Marketing' may be one class or several"):
        parsed({"label": cells})
    assert labels_of(parsed({"label": cells}, several_labels=False)) == cells
    assert labels_of(parsed({"label": cells}, several_labels=True))[2] == "Marketing; Sales"


def test_a_stray_list_does_not_decide_for_a_whole_file():
    documents = parsed({"label": ["a", "b"] * 50 + ["a; b"]})
    assert (documents.several, labels_of(documents)[-1]) == (False, "")
    assert "line 101: several labels in one cell" in documents.notices[0]


def test_empty_cells_beside_lists_are_not_taken_for_no_class_in_silence():
    documents = parsed({"label": ["; ".join(names) for names in SETS]})
    assert any("an empty cell is unlabelled, as 3 are" in notice for notice in documents.notices)


@given(st.lists(st.sets(st.sampled_from(["a", "b c", "d, e", "R&D", "x/y", "1"])), min_size=1))
def test_what_htla_writes_reads_back(sets):
    cells, classes = list(map(joined, sets)), sorted(set().union(*sets))
    assert label_cells.spellings(cells, classes, several=True) == {cell: cell for cell in cells}


def test_the_target_file_follows_the_source_and_a_blank_row_there_is_unlabelled(tmp_path):
    marks = [["x" * (need in names) for need in NEEDS] for names in SETS]
    tables = {
        "source": (["Message", *NEEDS], [[f"We need it {n}", *row] for n, row in enumerate(marks)]),
        "target": (
            ["Mesaj", "Food", "Read"],
            [["Nou grangou anpil", "x", "x"], ["Bonjou tout moun", "", "x"]],
        ),
    }
    paths = {side: tmp_path / f"{side}.xlsx" for side in tables}
    for side, path in paths.items():
        path.write_bytes(table_bytes(path.name, *tables[side]))
    source, target = language_files.read_files(paths, AUTO_DETECT, Schema())
    assert (labels_of(source), labels_of(target)) == (LABELS, ["food", ""])


def test_marks_beside_another_column_of_classes_are_a_question(tmp_path):
    rows = [[f"A good long text {n}", "ab"[n % 2], n % 2, n // 2 % 2] for n in range(12)]
    (path := tmp_path / "a.csv").write_bytes(
        table_bytes("a.csv", ["Text", "Stars", "new", "seen"], rows)
    )
    with pytest.raises(InputError, match="or one for each class with"):
        language_files.read_files({"source": path}, AUTO_DETECT, Schema())


@pytest.mark.parametrize(
    ("rows", "looked_at"), [("x..x.", 5), ("x.x.....", 3), (".....", 0), ("x.0x.", 0), ("..x", 3)]
)
def test_blank_rows_have_no_class_as_far_as_the_marks_go(rows, looked_at):
    marked = [{"x": ["food"], "0": [], ".": None}[row] for row in rows]
    assert label_columns.blank_rows_without_class(marked) == looked_at
