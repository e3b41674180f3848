"""Two files in place of one table, and more documents later."""

import re

import pandas as pd
import pytest

from htla.models import limits
from htla.projects.file import ProjectFile
from tests.support.samples import ROOT, german_words, skewed_rows, small_rows
from tests.support.translator import as_a_user_has_them, two_files

ROWS = small_rows()
ENGLISH = [(row.source, row.label) for row in ROWS if row.source and row.label]
GERMAN = [row.target for row in ROWS if not row.source]


def stored(job):
    rows = ProjectFile(job.path).read().rows
    return [(row.source, row.label) for row in rows if row.source], [
        r.target for r in rows if r.target
    ]


def test_two_workbooks_are_taken_as_they_are(job, tmp_path):
    english, german = two_files(ROWS, tmp_path)
    status, _, errors = job.run("new", "--source", english, "--target", german)
    assert (status, stored(job)) == (0, (ENGLISH, GERMAN))
    assert "the text from 'Review', the label from 'Topic'" in errors
    assert "'1' became 'source-1'" in errors
    ids = [row["id"] for row in job.table("export")]
    assert (ids[len(ENGLISH) :], len(set(ids))) == ([str(n + 1) for n in range(62)], len(ids))
    assert len(job.batch(5)) == 5


@pytest.mark.parametrize(
    ("header", "cells", "flags"),
    [
        (["text", "label"], lambda text, label, n: (text, label), []),
        (["source", "body", "target"], lambda text, label, n: ("ab"[n % 2], text, label), []),
        (["Thema", "Inhalt"], lambda text, label, n: (label, text), []),
        (
            ["url", "lang", "body", "Category"],
            lambda text, label, n: (f"https://a.example/{'x' * 900}/{n}", "ab"[n % 2], text, label),
            [],
        ),
        (["A", "B", "C"], lambda text, label, n: (text, n % 2, label), ["--columns", "label=C"]),
        (
            ["A", "B", "label"],
            lambda text, label, n: (2 * text, text, label),
            ["--columns", "source=B"],
        ),
        (None, lambda text, label, n: (text, label), []),
    ],
)
def test_the_columns_are_found_or_named(job, write, header, cells, flags):
    rows = [cells(*row, n) for n, row in enumerate(ENGLISH)]
    source = write("en.csv", header or rows[0], rows if header else rows[1:])
    target = write("de.csv", ["Nachricht" if header else GERMAN[0]], zip(GERMAN[not header :]))
    assert job.run("new", "--source", source, "--target", target, *flags)[0] == 0
    assert stored(job) == (ENGLISH, GERMAN)


@pytest.mark.parametrize("title", ["客户留言内容", "What did you think about our service today?"])
def test_a_long_title_is_no_document(job, write, title):
    target = write("de.csv", ["When", title], (("5 Jan", text) for text in GERMAN))
    job.run("new", "--source", write("en.csv", ["a", "b"], ENGLISH), "--target", target)
    assert stored(job) == (ENGLISH, GERMAN)


def test_a_title_above_a_single_column_is_no_document(job, write):
    target = write("de.csv", ["Messages of the month of May"], [[""], ["Nachricht"], *zip(GERMAN)])
    errors = job.run("new", "--source", write("en.csv", ["a", "b"], ENGLISH), "--target", target)[2]
    assert (stored(job), "line 1, above the header" in errors) == ((ENGLISH, GERMAN), True)


def test_what_is_unclear_is_asked_about(job, write):
    source = write("en.csv", ["A", "B", "C"], [(*row, n % 2) for n, row in enumerate(ENGLISH)])
    files = "--source", source, "--target", write("de.csv", ["text"], zip(GERMAN))
    for flags, cause in (
        (files, "--columns label=NAME"),
        ((*files, "--columns", "label=B,target=Q"), "de.csv has no 'Q' column"),
        (files[:2], "either --source and --target, or --data"),
        ((*files, "--data", source), "either --source and --target, or --data"),
        ((), "either --source and --target, or --data"),
    ):
        status, _, errors = job.run("new", *flags)
        assert (status, errors.count("\n"), cause in errors, job.path.exists()) == (
            2,
            1,
            True,
            False,
        )


def test_more_documents_lose_nothing_and_never_share_an_id(job, write):
    job.new(as_a_user_has_them(ROWS[:-40]))
    for _ in range(2):
        job.add(job.batch(10))
    job.label({row["id"]: "food" for row in job.table("label", "--k", 20)})
    open_batch, before = job.batch(5), job.table("export")

    more = write("more.csv", ["id", "text"], [(ROWS[n].id, t) for n, t in enumerate(GERMAN[-40:])])
    assert "Added 0 source and 40 target documents" in job.run("extend", "--target", more)[2]
    after = job.table("export")
    assert (after[: len(before)], len({row["id"] for row in after})) == (before, len(before) + 40)
    assert [row["target"] for row in job.table("predict")] == GERMAN
    assert job.batch(5) == open_batch
    assert "too few of the documents that came later" in job.status()["reading"]
    job.label({row["id"]: "food" for row in job.table("label", "--k", 25)})
    assert "came later" not in job.status()["reading"]

    content = job.path.read_bytes()
    assert "has all of that already" in job.run("extend", "--target", more)[2]
    assert job.path.read_bytes() == content
    grown = write("all.csv", ["text"], zip([*GERMAN, GERMAN[0], "Ganz neu"]))
    assert "and 2 target documents" in job.run("extend", "--target", grown)[2]


def test_more_source_documents_keep_the_classes_spelling_and_ask_about_a_new_one(job, write):
    job.new()
    more = write("more.csv", ["text", "label"], [("Fresh bread", "FOOD"), ("A song", "music")])
    assert "'music' is no class" in job.run("extend", "--source", more)[2]
    assert job.run("extend", "--source", more, "--new-class", "music")[0] == 0
    assert stored(job)[0][-2:] == [("Fresh bread", "food"), ("A song", "music")]
    pool = job.status()["pool"]
    job.run("extend", "--source", write("pool.csv", ["text"], [["Old bread"]]))
    assert job.status()["pool"] == pool + 1


def test_the_readmes_commands_give_labels_a_score_and_rows_to_review(
    command, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    two_files(skewed_rows(), tmp_path)[1].rename("messages.xlsx")
    english = pd.read_excel("english.xlsx", engine="calamine")
    # The translator writes a target document of the same topic, which links the languages too.
    targets = [row for row in skewed_rows() if not row.source]
    by_topic, topics = (
        {row.label: row.target for row in targets},
        dict(zip(english["Review"], english["Topic"], strict=True)),
    )
    answers = {
        "batch.xlsx": lambda sheet: sheet.assign(
            target=sheet["source"]
            .map(topics)
            .map(by_topic)
            .fillna(sheet["source"].map(german_words()))
        ),
        "sample.xlsx": lambda sheet: sheet.assign(
            label=sheet["target"].map({r.target: r.label for r in targets})
        ),
    }
    printed = ""
    for line in re.findall(
        r"^    htla (project [^#\n]*)", (ROOT / "README.md").read_text(), re.MULTILINE
    ):
        *_, last = words = line.split()
        if "add" in words:
            answers[last](pd.read_excel(last, engine="calamine")).to_excel(last, index=False)
        status, output, errors = command(*words)
        assert status == 0, errors
        printed += output
    assert "single words among them" in printed
    assert "Scored on 100 labels of the random sample" in printed
    labels = pd.read_excel("labels.xlsx", engine="calamine")
    assert (len(labels), labels["review"].any(), labels["review"].all()) == (250, True, False)


def test_too_many_classes_are_refused_but_a_project_that_has_them_goes_on(job, write, monkeypatch):
    job.new()
    job.add(job.batch(5))
    monkeypatch.setattr(limits, "MAX_CLASSES", 4)
    assert job.run("predict")[0] == 0
    more = write("more.csv", ["text", "label"], [("A song", "music")])
    assert "at most 4" in job.run("extend", "--source", more, "--new-class", "music")[2]
    assert "at most 4" in job.label({ROWS[-1].id: "music"}, "--new-class", "music")[2]
    job.path.unlink()
    assert ("at most 4" in job.new()[2], job.path.exists()) == (True, False)
