"""Titles, further headers and totals are no documents, and documents are none of those."""

import openpyxl
import pytest

from htla import InputError
from htla.datasets import language_files
from htla.tables import AUTO_DETECT, ReadOptions, Schema
from htla.tables.writing import table_bytes

THINGS = "pump", "tap", "well", "pipe", "road", "door", "roof", "bus"
TEXTS = [f"The {thing} is broken again" for thing in THINGS]
TEXTS += ["We have no rice left", "We have no bread left"]
LABELLED = [(text, "ab"[n % 2]) for n, text in enumerate(TEXTS)]
NUMBERED = [(f"T{n}", text) for n, text in enumerate(TEXTS)]
DATED = [(f"2026-03-{n + 10}", *row) for n, row in enumerate(LABELLED)]
ALONE = list(zip(TEXTS))


@pytest.fixture(params=["csv", "xlsx"])
def documents(tmp_path, request):
    def documents(options=AUTO_DETECT, **tables):
        paths = {side: tmp_path / f"{side}.{request.param}" for side in tables}
        for side, (first, *rows) in tables.items():
            paths[side].write_bytes(table_bytes(paths[side].name, first, rows))
        return [file.rows for file in language_files.read_files(paths, options, Schema())]

    return documents


@pytest.mark.parametrize(
    "lines",
    [
        [["Hotline, November"], ["Anliegen"], *ALONE],
        [["Hotline"], ["Nachricht"], *ALONE],
        [["All that came in last month."], ["Exported on 3 May"], ["Message"], *ALONE],
        [["# Source: hotline"], ["Exported: 3 May"], ["Rows: 10"], ["Anliegen"], *ALONE],
        [["Message"], *ALONE, ["Total: 10"]],
        [["Export", "30 Nov 2026"], ["Ticket", "Anliegen"], *NUMBERED],
        [["id", "text"], ["Case number", "Your problem"], *NUMBERED],
        [["id", "text"], *NUMBERED, ["Total", 10]],
        [["id", "text"], *NUMBERED, [""], ["Rivi yhteensä", 10]],
        [["text", "id"], *(row[::-1] for row in NUMBERED), [""], ["Made with a survey tool"]],
    ],
)
def test_the_targets_other_rows(documents, lines):
    assert [row.target for row in documents(target=lines)[0]] == TEXTS


@pytest.mark.parametrize(
    "lines",
    [
        [["Feedback", "Q3"], ["Remark", "Mood"], *LABELLED],
        [["When", "Q1", "Q2"], ["Start date", "What is wrong here?", "Which topic?"], *DATED],
        [["text", "label"], ['{"id": "Q1"}', '{"id": "Q2"}'], *LABELLED],
        [["text", "label"], *LABELLED, ["Summe", 10]],
    ],
)
def test_the_sources_other_rows(documents, lines):
    assert [(row.source, row.label) for row in documents(source=lines)[0]] == LABELLED


@pytest.mark.parametrize(
    ("header", "rows", "odd"),
    [
        (["Anliegen"], ALONE, ["Danke"]),
        (["Customer message"], ALONE, ["Thanks"]),
        (["text"], ALONE, ["Total"]),
        (["Ticket", "Anliegen"], NUMBERED, ["T77", "5"]),
        (["text", "label"], LABELLED, ["Average", "a"]),
        (["text", "label"], [(text, len(text) % 2) for text in TEXTS], ["Average", 1]),
        (["text", "label"], LABELLED, ["A text in a class of its own", "c"]),
        (["text", "label"], [*LABELLED * 9, ["Fine", "c"], *LABELLED], ["Great", "c"]),
    ],
)
def test_an_odd_document_at_either_end_stays(documents, header, rows, odd):
    for lines in ([header, odd, *rows], [header, *rows, odd]):
        assert len(documents(target=lines)[0]) == len(rows) + 1


@pytest.mark.parametrize(
    "cells",
    [
        lambda n: (f"{n + 1} March 2026", ""),
        lambda n: (f"user{n}@example.org", ""),
        lambda n: (["phone", "letter"][n % 2], ""),
        lambda n: ("abcdefghij"[n] * 5, ""),
    ],
)
def test_a_file_without_text_is_refused(documents, cells):
    with pytest.raises(InputError, match="no column of text, and nothing under 'Message'"):
        documents(target=[["About", "Message"], *map(cells, range(10))])


def test_annotators_who_share_an_id_vote(documents):
    votes = ["aa", "aab", "ab", ["", "b"]]
    rows = [(n, TEXTS[n], label) for n, labels in enumerate(votes) for label in labels]
    for title in ("id", "task_id"):
        lines = [["annotation_id", title, "text", "label"], *((n, *r) for n, r in enumerate(rows))]
        assert [(row.id, row.label) for row in documents(source=lines)[0]] == [
            ("0", "a"), ("1", "a"), ("2", ""), ("3", "b"),
        ]  # fmt: skip


def test_faulty_ids_cost_no_other_ids(documents):
    source = [["id", "text", "label"], *((id_, *LABELLED[n]) for n, id_ in enumerate([7, 7, ""]))]
    target = [["id", "text"], *NUMBERED]
    for columns, expected in (({}, ["7", "7-line-3", "line-4"]), ({"id": ""}, [""] * 3)):
        sources, targets = documents(ReadOptions(columns=columns), source=source, target=target)
        assert ([row.id for row in sources], targets[0].id) == (expected, "T0")
    source[0][0] = "Case"
    assert (
        documents(ReadOptions(columns={"id": "Case"}), source=source, target=target)[1] == targets
    )


@pytest.mark.parametrize(
    ("title", "good", "bad", "label"),
    [
        ("answer", "accept", "reject", ""), ("Review", "Approved", "Discarded", ""),
        ("rejected", "", "x", ""), ("is_correct", "TRUE", "FALSE", ""),
        ("Claim", "paid", "rejected", "b"),
    ],
)  # fmt: skip
def test_a_rejected_label_is_left_out(documents, title, good, bad, label):
    lines = [
        ["text", "label", title],
        *((*row, good) for row in LABELLED[1:]),
        (TEXTS[0], "b", bad),
    ]
    assert [(row.source, row.label) for row in documents(source=lines)[0]] == [
        *LABELLED[1:], (TEXTS[0], label),
    ]  # fmt: skip


def test_a_text_with_a_rejected_and_an_accepted_label_is_one_document(documents):
    lines = [["text", "what", "answer"], (TEXTS[0], "b", "reject")]
    lines += [(*row, "accept") for row in LABELLED]
    assert [(row.source, row.label) for row in documents(source=lines)[0]] == LABELLED


def test_a_guessed_id_column_may_have_a_gap(documents):
    rows = documents(target=[["Nr", "Anliegen"], ("", TEXTS[0]), *NUMBERED[1:]])[0]
    assert [row.id for row in rows[:2]] == ["line-2", "T1"]


def test_a_short_sheet_is_passed_over_unless_it_has_the_same_header(tmp_path):
    def read(*other):
        book = openpyxl.Workbook()
        for sheet, rows in ((book.active, other), (book.create_sheet(), [["Anliegen"], *ALONE])):
            for row in rows:
                sheet.append(row)
        book.save(path := tmp_path / "target.xlsx")
        return language_files.read_files({"target": path}, AUTO_DETECT, Schema())[0].rows

    assert [row.target for row in read(["About"], ["Made in May"])] == TEXTS
    with pytest.raises(InputError, match="Choose one or more"):
        read(["Anliegen"], ["A late one"])


def test_semicolons_in_the_last_document_make_no_header_of_it(documents):
    lines = [["Nr", "Anliegen"], *NUMBERED, ["T77", "We need rice; bread; and water"]]
    assert len(documents(target=lines)[0]) == len(NUMBERED) + 1


def test_a_short_first_document_stays_among_other_rare_classes(documents):
    lines = [["Remark", "Topic"], ["Stop alarms", "c"], *LABELLED, ["We want a song", "d"]]
    assert len(documents(source=lines)[0]) == len(LABELLED) + 2
