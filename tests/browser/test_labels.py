"""From two spreadsheets to labels, a score and a list to review."""

import json
import random
import re
from functools import partial

import pandas as pd
import pytest
from playwright.sync_api import expect

import htla
from htla.datasets.corpus import Row
from htla.datasets.simulator.generator import DocumentGenerator
from htla.datasets.simulator.grammar import render
from htla.projects.file import ProjectFile
from htla.tables.writing import table_bytes
from tests.support.documents import Translator, stored_project
from tests.support.driver import Rounds, until
from tests.support.samples import skewed_rows
from tests.support.translator import as_a_user_has_them, records, two_files

read_excel = partial(pd.read_excel, engine="calamine")
ROWS = [row._replace(label=row.label and f"<i>*{row.label}*") for row in skewed_rows()]
CLASSES = sorted({row.label for row in ROWS} - {""})
TRUTH = {row.target: row.label for row in ROWS if not row.source}


def labels_of(project):
    state = project.store.read()
    return {state.rows[i].id: state.current(i) for i in state.labels}


def test_from_two_spreadsheets_to_labels_a_score_and_a_review_list(page, url, tmp_path, command):
    generator, rng = DocumentGenerator(target=False, overlap=0.85, shift=0), random.Random(0)
    drawn = (generator.document(rng) for _ in range(300))
    sources = [
        Row("", render(text, "en"), render(text, "de"), f"<i>*{topic}*") for text, topic in drawn
    ]
    english, german = two_files([*sources, *(row for row in ROWS if not row.source)], tmp_path)
    visitor = Translator(page, url)
    visitor.upload(english, "source")
    visitor.sees("Now upload the other file")
    visitor.upload(german, "target")
    visitor.sees(f"{len(sources)} source and 250 target documents")
    visitor.button("Start the project").click()

    visitor.press("Step", "Keep")
    command(
        "project", "new", made := tmp_path / "made.htla", "--source", english, "--target", german
    )
    assert (
        ProjectFile(visitor.download("Project file", tmp_path)).read() == ProjectFile(made).read()
    )
    visitor.press("Step", "Translate")
    visitor.sees("Until then, every prediction is unchecked")
    visitor.press("Buy", "Documents")
    visitor.enter("Documents in the batch", 60)
    visitor.button("Choose the next batch").click()
    visitor.sees("To translate: 60 documents")
    page.get_by_role("tab", name="By spreadsheet").click()
    batch, translations = (
        read_excel(file := visitor.download("Batch as Excel", tmp_path)),
        {row.source: row.target for row in sources},
    )
    batch.assign(target=batch["source"].map(translations)).to_excel(file, index=False)
    visitor.upload(file)
    visitor.button("Add the translations").click()
    visitor.sees("Bought: 60 pairs")
    for step in ("Score", "Results"):
        visitor.press("Step", step)
        visitor.sees(
            "Buy 100 labels for $25 next" if step == "Score" else "with no probability: 250 of 250"
        )
        visitor.sees("htla assumes that the target documents have the classes in the source's")

    visitor.press("Step", "Label a sample")
    visitor.button("Draw a sample").click()
    for _ in range(10):
        text = page.locator(".editor-card p").text_content()
        page.keyboard.press(str(CLASSES.index(TRUTH[text]) + 1))
    visitor.sees("10 of 100 saved")
    page.get_by_role("tab", name="By spreadsheet").click()
    sample = read_excel(file := visitor.download("Sample as Excel", tmp_path))
    sample.assign(label=sample["target"].map(TRUTH)).to_excel(file, index=False)
    visitor.upload(file)
    visitor.sees("It has 90 labels to add")
    visitor.button("Add the labels").click()
    visitor.sees(re.compile("Bought: .* 100 labels"))

    visitor.press("Step", "Keep")
    status = json.loads(
        command(
            "project", "status", visitor.download("Project file", tmp_path), "--format", "json"
        )[1]
    )[0]
    visitor.press("Step", "Score")
    expect(page.locator(".st-key-headline")).to_contain_text(f"{status['accuracy']:.1%}")
    assert visitor.traces("review")["The riskiest first"] == status["reviewed_accuracy"]

    visitor.press("Step", "Results")
    visitor.sees("calibrated on your sample")
    visitor.sees(re.compile(r"<i>\*\w+\* rather than <i>"))
    labels = read_excel(visitor.download("Labels as Excel", tmp_path))
    guessed = labels[labels["basis"] != "person"]
    accuracy = (guessed["label"] == guessed["target"].map(TRUTH)).mean()
    assert (
        status["majority"] < accuracy
        and status["accuracy_low"] < accuracy < status["accuracy_high"]
    )
    review = records(visitor.download("Review list as CSV", tmp_path))
    assert sorted(int(row["id"]) for row in review) == labels["id"][labels["review"]].tolist()
    expect(page.locator(".explained")).to_have_text(review[0]["target"])

    sheet = pd.DataFrame(review)
    sheet.assign(label=sheet["target"].map(TRUTH)).to_csv(
        file := tmp_path / "done.csv", index=False
    )
    visitor.press("Step", "Label a sample")
    visitor.upload_batch(file)
    visitor.choose("Did a person check the rows that are unchanged too", "Yes")
    visitor.button("Add the labels").click()
    visitor.sees(re.compile(r"Labels: \d+ added, \d+ confirmed"))
    visitor.sees(re.compile(f"Bought: .* {100 + len(review)} labels"))


def test_a_label_is_clicked_skipped_corrected_and_given_a_new_class(page, url):
    visitor = Translator(page, url, project := stored_project("card", as_a_user_has_them(ROWS)))
    visitor.press("Step", "Label a sample")
    visitor.enter("Documents in the sample", 4)
    visitor.button("Draw a sample").click()
    visitor.sees("0 of 4 saved")
    state = project.store.read()
    first, second, third, fourth = (state.rows[i].id for i in state.last_sample)

    visitor.button(CLASSES[1]).dblclick()
    visitor.sees("1 of 4 saved")
    visitor.button("Skip: it has no class").click()
    visitor.sees("1 of 3 saved")
    visitor.button("A class is missing").click()
    page.get_by_role("textbox", name="The new class").press_sequentially("1 spam")
    visitor.button("Add the class").click()
    visitor.button("1 spam").wait_for()
    page.keyboard.press("Escape")
    visitor.lag()
    for key in ("6", "ArrowLeft", "ArrowLeft", "ArrowLeft", "3", "1"):
        page.keyboard.press(key)
    until(lambda: labels_of(project) == {first: CLASSES[2], third: "1 spam", fourth: CLASSES[0]})
    visitor.sees("The sample is done")
    visitor.sees("3 of 3 saved")
    assert page.locator(".editor-choices span").all_inner_texts() == [*CLASSES, "1 spam"]

    page.reload()
    visitor.press("Step", "Saved")
    visitor.sees(f"On record: {CLASSES[1]}")
    visitor.button(f"Undo the skip of {second}").click()
    page.get_by_label(f"Label of {first}", exact=True).select_option(CLASSES[4])
    until(lambda: labels_of(project)[first] == CLASSES[4] and not project.store.read().skipped)


def test_more_documents_an_unknown_class_and_known_shares(page, url, tmp_path):
    visitor = Translator(page, url, project := stored_project("more", as_a_user_has_them(ROWS)))
    (more := tmp_path / "more.csv").write_bytes(
        table_bytes("a.csv", ["Text", "Art"], [("A song", "music"), ("Bread", CLASSES[0])])
    )
    visitor.press("Step", "Add documents")
    visitor.upload(more, "source")
    visitor.sees("'music' is no class")
    expect(visitor.button("Add them")).to_have_count(0)
    page.get_by_text("Accept the new classes", exact=True).click()
    visitor.button("Add them").click()
    visitor.sees("Added 2 source and 0 target documents")
    assert "music" in project.store.read().classes

    visitor.press("Step", "Score")
    for text, answer in (("musik=0.5", "the nearest is 'music'"), ("music=50%", None)):
        page.get_by_role("textbox", name="Class shares").fill(text)
        page.keyboard.press("Enter")
        if answer:
            visitor.sees(answer)
    expect(page.get_by_text("htla assumes")).to_have_count(0)
    assert project.store.read().settings.learner.class_shares == (("music", 0.5),)

    visitor.press("Step", "Saved")
    visitor.button("Withdraw").click()
    visitor.sees("(2 documents and 2 labels from more.csv) is withdrawn")
    assert "music" not in project.store.read().classes
    visitor.button("Restore").click()
    until(lambda: "music" in project.store.read().classes)


def test_the_first_step_leads_to_a_small_sample_and_any_document_can_be_skipped(page, url):
    visitor = Translator(page, url, project := stored_project("first", as_a_user_has_them(ROWS)))
    visitor.button("Label 30 documents").click()
    visitor.sees("0 of 30 saved")
    visitor.enter("Documents in the sample", 5)
    visitor.button("Resize the sample").click()
    visitor.sees("0 of 5 saved")
    state = project.store.read()
    secret = next(i for i in state.targets if i not in state.drawn)
    visitor.press("Step", "Saved")
    page.get_by_role("textbox", name="Find").fill(state.rows[secret].id)
    page.keyboard.press("Enter")
    page.get_by_role("button", name=f"Skip {state.rows[secret].id}", exact=True).click()
    until(lambda: project.store.read().skipped == {secret})


def test_the_main_chart_shows_macro_f1_with_labels_on_a_skewed_target(page, url):
    settings = {"strategy": "design", "rounds": 1, "seeds": 3, "skew": 0.6, "labels": 30}
    visitor, run = Rounds(page, url, data="sim:en-de", **settings), htla.run(**settings)
    assert visitor.curve(1) == pytest.approx([run["accuracy"].mean()], abs=1e-4)
    visitor.press("Measure", "Macro-F1")
    visitor.sees(f"has a macro-F1 of {run['macro_f1'].mean():.1%}")
    visitor.reaches(metric="macro_f1")
    assert visitor.curve(1) == pytest.approx([run["macro_f1"].mean()], abs=1e-4)
