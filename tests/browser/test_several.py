"""A hotline's whole job: several needs a message, and a recall to reach."""

import json
import re
from functools import partial

import pandas as pd
from playwright.sync_api import expect

import htla
from htla.datasets.classes import members
from tests.support.documents import Translator
from tests.support.samples import NEEDS, save, several_rows

read_excel = partial(pd.read_excel, engine="calamine", keep_default_na=False)
ROWS = several_rows()
TRUTH = {row.target: members(row.label, True) for row in ROWS}


def marks(texts, truth=TRUTH):
    return {need: ["x" * (need in truth[text]) for text in texts] for need in NEEDS}


def test_from_columns_of_needs_to_routed_messages(page, url, tmp_path, command):
    sources = {row.source: row.target for row in ROWS if row.source}
    english, messages = tmp_path / "english.xlsx", tmp_path / "messages.xlsx"
    pd.DataFrame({"Message": [*sources], **marks(sources.values())}).to_excel(english, index=False)
    pd.DataFrame({"Text": [r.target for r in ROWS if not r.source]}).to_excel(messages, index=False)
    visitor = Translator(page, url)
    visitor.upload(english, "source")
    visitor.sees("Now upload the other file")
    visitor.upload(messages, "target")
    visitor.sees("a document may have several labels, or none")
    visitor.button("Start the project").click()

    visitor.press("Buy", "Documents")
    visitor.enter("Documents in the batch", 40)
    visitor.button("Choose the next batch").click()
    visitor.sees("To translate: 40 documents")
    page.get_by_role("tab", name="By spreadsheet").click()
    batch = read_excel(file := visitor.download("Batch as Excel", tmp_path))
    batch.assign(target=batch["source"].map(sources)).to_excel(file, index=False)
    visitor.upload(file)
    visitor.button("Add the translations").click()
    visitor.sees("Bought: 40 pairs")

    visitor.press("Step", "Label a sample")
    visitor.button("Draw a sample").click()
    visitor.sees("Keys toggle the classes")
    for _ in range(12):
        text = page.locator(".editor-card p").text_content()
        for need in ("money", "money", *reversed(TRUTH[text])):  # The first is toggled back.
            page.keyboard.press(str(NEEDS.index(need) + 1))
        expect(page.locator(".editor-choices [aria-pressed=true] span")).to_have_text(TRUTH[text])
        page.keyboard.press("Enter")
    visitor.sees("12 of 100 saved")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".editor-choices [aria-pressed=true] span")).to_have_text(TRUTH[text])
    page.get_by_role("tab", name="By spreadsheet").click()
    sample = read_excel(file := visitor.download("Sample as Excel", tmp_path))
    sample.assign(**marks(sample["target"])).to_excel(file, index=False)
    visitor.upload(file)
    visitor.sees("It has 88 labels to add")
    visitor.button("Add the labels").click()
    visitor.sees(re.compile("Bought: .* 100 labels"))

    visitor.press("Step", "Score")
    expect(page.locator(".st-key-headline")).to_contain_text(re.compile("^Macro-F1"))
    assert set(visitor.traces("recall")) == set(NEEDS)
    page.get_by_role("slider", name="Recall").press("End")
    visitor.sees("To catch 95% of food, health, money")
    visitor.sees("too few examples to promise")

    visitor.press("Step", "Results")
    visitor.sees("calibrated on your sample")
    labels = read_excel(visitor.download("Labels as Excel", tmp_path))
    true = pd.DataFrame(marks(labels["target"])) == "x"
    is_guess = labels["basis"] != "person"
    assert (labels[NEEDS][~is_guess] == true[~is_guess]).all(axis=None)
    assert labels[NEEDS][is_guess].to_numpy()[true[is_guess].to_numpy()].mean() > 0.88

    visitor.press("Step", "Keep")
    path = visitor.download("Project file", tmp_path)
    (status,) = json.loads(command("project", "status", path, "--format", "json")[1])
    assert (status["recall"], status["routed"]) == ("0.95", (labels["label"] != "none").sum())


def test_a_doubtful_label_is_a_question(page, url, tmp_path):
    names = {"food": "Sales", "health": "Marketing", "money": "Sales, Marketing"}
    rows = [row._replace(label=names[row.label]) for row in ROWS if row.label in names]
    visitor = Translator(page, url)
    visitor.upload(save(rows, tmp_path / "table.csv"))
    visitor.sees("'Sales, Marketing' may be one class or several")
    visitor.choose("Several labels a document", "No")
    visitor.sees(re.compile(r"Labels: .*Sales, Marketing \(\d+\)"))


def test_a_table_with_several_labels_leads_with_macro_f1_on_every_page(page, url, tmp_path):
    visitor = Translator(page, url)
    page.goto(f"{url}/documents?rounds=1&seeds=1&strategy=design&pairs=20&method=dmmc")
    visitor.upload(table := save(ROWS, tmp_path / "table.csv"))
    visitor.button("Open in Active rounds").click()
    (macro_f1,) = htla.run(table, strategy="design", rounds=1, seeds=1)["macro_f1"]
    visitor.sees(f"has a macro-F1 of {macro_f1:.1%}")
    visitor.press("Measure", "Accuracy")
    visitor.sees(re.compile(r"is [\d.]+% accurate"))
    visitor.press("Measure", "Macro-F1")
    visitor.reaches(metric=None)
    for title, text in {
        "Budget": "% macro-F1,",
        "Compare methods": "Macro-F1 in % over",
    }.items():
        visitor.go(title)
        visitor.sees(text)
