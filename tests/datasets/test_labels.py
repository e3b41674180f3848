import pytest

from htla.datasets.corpus import Row
from htla.datasets.label_cells import resolve, spellings
from htla.datasets.labels import doubts, is_placeholder


@pytest.mark.parametrize(
    "cells",
    [
        ["pos", "POS", "pos.", "p\u200bos", "po\u00ads", "\u200epos", "pоs", "ｐｏｓ", '"pos"'],
        ["pos", '["pos"]', "['Pos']", '["pos", "POS"]'],
        ["very good", "very\u00a0good", "very  good", "Very_Good", "very–good", "very\ngood"],
        ["1", "1.0", "1,0", "1,00", "01", "+1", "١", "[1]"],
        ["-0.5", "−0,5", "–0.5"],
        ["kızgın", "KIZGIN"],
        ["نیک", "نيك"],
        ["🙂", '["\\ud83d\\ude42", null]', "['\\ud83d\\ude42']"],
        ["❤", "❤\ufe0f"],
    ],
)
def test_spellings_of_one_class(cells):
    assert set(resolve(cells).values()) == {cells[0]}


def test_classes_that_differ_stay_apart():
    cells = ["1", "-1", "10", "1.1", "1.10", "1,000", "+", "-", "C", "C#", "C++", "[draft]", "food",
             "food, drink and fuel", "ROOM#PRICE", "ROOM#SIZE", "1,5", "5", "да", "дб"]  # fmt: skip
    assert list(resolve(cells).values()) == cells


def test_a_cell_with_no_label_or_with_several():
    several = ["pos#food", "food|pos", "pos, neg", "neg/pos", '["pos", "food"]']
    classes = resolve(["pos", "neg", "[]", '[""]', *several])
    assert list(classes.values()) == ["pos", "neg", "", "", *[None] * len(several)]


@pytest.mark.parametrize(
    ("labels", "target", "expected"),
    [
        (["positive", "negative"] * 5, "positive", ""),
        (list(map(str, range(350))), "", "350 labelled documents have 350 different ones"),
        (["positive"] * 8 + ["postive"] * 2, "", "'postive' for 'positive'"),
        (["a", "b"] * 5 + ["c"], "", "Only one document each has the label: 'c'"),
        (["a", "b", "nan"] * 5, "", "there is no label: 'nan'"),
        (["good", "bad"] * 5, "gut", "these labels: 'gut'"),
    ],
)
def test_labels_that_look_wrong(labels, target, expected):
    found = doubts([*(Row("", "text", "", label) for label in labels), Row("", "", "Text", target)])
    assert [expected in doubt for doubt in found] == [True] * bool(expected)


@pytest.mark.parametrize(
    "label", ["-1", "−1.0", "?", "—", "N/A", "n.a.", "Unknown", "unlabelled", "TBD", "<NA>"]
)
def test_a_placeholder_is_recognized(label):
    assert is_placeholder(label)


@pytest.mark.parametrize("label", ["", "0", "1", "-2", "other", "neutral", "unknown cause"])
def test_an_ordinary_label_is_no_placeholder(label):
    assert not is_placeholder(label)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ('{"choices": ["water"]}', "water"),
        ('{"choices": ["water", "food"]}', None),
        ('[{"taxonomy": [["needs", "water"]]}]', "needs > water"),
        ('[{"id": 7, "result": [{"type": "choices", "value": {"choices": ["water"]}}]}]', "water"),
        ("{'label': 'water', 'score': 0.9}", "water"),
        ('{"water": 1.0, "food": 0.0}', "water"),
        ('{"topic": "water"}', "water"),
        ("{}", ""),
        ("{draft}", "{draft}"),
    ],
)
def test_the_labels_inside_an_annotation(cell, expected):
    assert resolve([cell]) == {cell: expected}


@pytest.mark.parametrize(
    ("cells", "is_class"),
    [
        (["Water | Wells"], True), (["Water|Wells"] * 3, True), (["Water & Health"] * 3, True),
        (["Water | Health"] * 3, False), (["Water; Health"] * 3, False),
        (["Water, Health"] * 3, False), (["Water & Health"], True),
        (["Water#urgent"] * 3 + ["Health#urgent"], False),
    ],
)  # fmt: skip
def test_a_name_with_a_separator(cells, is_class):
    assert resolve(["Water", "Health", *cells])[cells[0]] == (cells[0] if is_class else None)
    assert spellings(cells, ["Water", "Health", cells[0]])[cells[0]] == cells[0]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("02-Jan", "1-2"), ("01. Feb", "1-2"), ("2026-01-02", "1-2"), ("2/1/26", "1-2"),
        ("04-Mrz", "3-4"), ("Oct-50", "10-50"), ("3月4日", "3-4"), ("WAHR", "true"),
        ("FAUX", "false"), ("50,00%", "50%"), ("0.5", "50%"), ("1.1", "1.10"),
        ("06-May", "06-May"), ("2-1", "2-1"), ("07-Aug", "07-Aug"), ("50", "50"),
    ],
)  # fmt: skip
def test_a_class_that_a_spreadsheet_reformatted_is_recognized_if_only_one_fits(cell, expected):
    classes = ["1-2", "3-4", "5-6", "6-5", "10-50", "true", "false", "50%", "1.10"]
    assert spellings([cell], classes)[cell] == expected
