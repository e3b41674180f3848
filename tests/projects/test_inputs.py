"""Files as people and their tools make them, from the command line to the project's rows."""

import json
from collections import Counter

import pytest

from tests.support.samples import SPECIMENS


@pytest.fixture
def start(job):
    """Makes a project from a specimen, and gives its rows."""

    def start(folder, *flags, **names):
        job.path.unlink(missing_ok=True)
        files = {"source": "source.csv", "target": "target.csv"} | names
        given = [
            each for k, name in files.items() for each in (f"--{k}", SPECIMENS / folder / name)
        ]
        status, _, said = job.run("new", *given, *flags)
        assert status == 0, said
        return job.table("export")

    return start


def classes(rows):
    return Counter(row["label"] for row in rows if row["source"])


def words(rows):
    return {row["source"]: row["target"] for row in rows if row["id"].startswith("word:")}


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("source.csv", "one-column.xlsx"),
        ("source.csv", "title-and-date.xlsx"),
        ("title-and-quarter.xlsx", "total-row.xlsx"),
    ],
)
def test_titles_and_totals_are_no_documents(start, source, target):
    rows = start("title-rows", source=source, target=target)
    assert (classes(rows), len(rows)) == ({"praise": 8, "complaint": 8}, 28)


@pytest.mark.parametrize("flags", [(), ("--columns", "id=ResponseId,text=Q1,label=Topic")])
def test_a_surveys_three_headers(start, flags):
    rows = start("qualtrics-three-headers", *flags)
    assert [row["id"][:2] for row in rows] == ["R_"] * 21
    assert classes(rows) == {"water": 4, "food": 4, "health": 4}


def test_dates_are_no_documents(start):
    with pytest.raises(AssertionError, match="no column of text, and nothing under 'Nachricht'"):
        start("target-without-text")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("two-annotators-repeat-id/source.csv", {"water": 4, "food": 4, "health": 4}),
        (
            "label-studio-json-labels/source.csv",
            {"water": 6, "food": 8, "health": 8, "health; water": 2},
        ),
        (
            "label-studio-json-labels/taxonomy.csv",
            {"needs > water": 8, "needs > food": 8, "needs > health": 8},
        ),
        ("prodigy-rejected-labels/source.jsonl", {"water": 4, "food": 4, "health": 4, "": 3}),
        (
            "class-name-with-separator/source.csv",
            {"Supplies": 8, "Supplies | Food": 8, "Health": 8},
        ),
        ("class-name-with-separator/ampersand.csv", {"Water": 8, "Water & Health": 8, "Health": 8}),
    ],
)
def test_the_classes(start, source, expected):
    folder, name = source.split("/")
    rows = start(folder, source=name)
    assert (classes(rows), rows[-1]["id"]) == (expected, "t24")


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("class-name-with-separator", {"t2": "Supplies | Food"}),
        ("class-turned-into-date", {"t1": "1-2", "t17": "3-4", "t21": "5"}),
    ],
)
def test_returned_labels_find_their_classes(job, start, folder, expected):
    start(folder)
    job.table("label", "--k", 24)
    assert job.run("add", SPECIMENS / folder / "labels.csv")[0] == 0
    assert {row["id"]: row["label"] for row in job.table("export")}.items() >= expected.items()


@pytest.mark.parametrize(
    "glossary",
    [
        "glossary-notes-column/glossary.csv",
        "glossary-header-as-pair/glossary.csv",
        "glossary-header-as-pair/german-titles.csv",
    ],
)
def test_a_glossarys_header_and_notes_are_no_pairs(start, glossary):
    folder, name = glossary.split("/")
    pairs = words(start(folder, glossary=name))
    assert (len(pairs), pairs["well"]) == (15, "Brunnen")


def test_a_glossarys_words_lose_their_notes(start):
    assert words(start("glossary-source-side-notes", glossary="glossary.csv")).keys() == {
        "well", "tap", "pump", "pumps", "medicine", "medication", "doctor", "bread", "clinic",
    }  # fmt: skip


def test_a_forbidden_term_is_not_learnt(start):
    rows = start("glossary-forbidden-term", glossary="glossary.csv")
    assert words(rows) == {"well": "Brunnen", "tap": "Hahn"}


def test_an_ending_teaches_what_the_whole_form_does(job, start):
    def predicted(glossary):
        start("glossary-slash-endings", glossary=glossary)
        return [(row["label"], row["score"]) for row in predictions(job)]

    assert predicted("glossary.csv") == predicted("spelt-out.csv")


def predictions(job):
    return json.loads(job.run("predict", "--format", "json")[1])


def test_emoji_carry_over_to_the_other_language(job, start):
    start("emoji-ignored", glossary="glossary.csv")
    assert [row["label"] for row in predictions(job)] == ["good", "bad"] * 7
