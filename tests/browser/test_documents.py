import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import htla
from tests.support.driver import Visitor
from tests.support.samples import save, small_rows
from tests.support.translator import hand_back, records, untranslated

ROWS = [
    row._replace(
        source=row.source and f"<b>**{row.source}**</b>", label=row.label and f"<i>{row.label}"
    )
    for row in small_rows()
]


def upload(page, label, path):
    field = page.get_by_test_id("stFileUploader").filter(has_text=label)
    field.locator("input[type=file]").set_input_files(path)


def download(visitor, label, path):
    with visitor.page.expect_download() as got:
        visitor.button(label).click()
    got.value.save_as(path)
    return path


def test_the_whole_job_over_two_visits_and_out_of_a_strangers_reach(page, browser, url, tmp_path):
    run = htla.run(save(ROWS, tmp_path / "all.csv"), strategy="design", k=10, seeds=1)
    table = pd.DataFrame(untranslated(ROWS)).rename(columns={"source": "English"})
    table.to_excel(tmp_path / "mine.xlsx", index=False, startrow=2)
    visitor, texts = Visitor(page), {row.id: row for row in ROWS}
    page.goto(f"{url}/documents")
    upload(page, "A table of your documents", tmp_path / "mine.xlsx")
    visitor.sees("Choose the column for source")
    visitor.choose("Column for source", "English")
    visitor.sees(re.compile("Labels: .*<i>food"))
    visitor.button("Start the project").click()

    visitor.enter("Documents in the batch", 10)
    for number, picks in enumerate(run["picks"], start=1):
        visitor.button("Choose the next batch").click()
        visitor.sees(texts[picks[0]].source)
        if number == 1:
            for id_ in picks:
                page.get_by_role("textbox", name=f"Translation of {id_}", exact=True).fill(
                    texts[id_].target
                )
            visitor.button("Save translations").click()
        else:
            page.get_by_role("tab", name="By spreadsheet").click()
            batch = records(download(visitor, "Batch as CSV", tmp_path / "batch.csv"))
            assert [each["id"] for each in batch] == picks
            upload(
                page, "with its targets filled in", hand_back(tmp_path / "back.csv", batch, ROWS)
            )
            visitor.button("Add the translations").click()
        visitor.sees(f"Bought: {10 * number} pairs")
        if number == 1:
            page.reload()

    visitor.press("Step", "Progress")
    visitor.sees("held-out translations")
    visitor.press("Step", "Labels")
    labels = pd.read_excel(download(visitor, "Labels as Excel", tmp_path / "labels.xlsx"))
    right = [
        texts[id_].label == label for id_, label in zip(labels["id"], labels["label"], strict=True)
    ]
    assert np.mean(right) == run["accuracy"].iloc[-1]
    visitor.press("Step", "Keep")
    backup = download(visitor, "Project file", tmp_path / "backup.htla")

    with browser.new_context() as context:
        stranger = Visitor(context.new_page())
        stranger.page.goto(page.url)
        stranger.page.get_by_text("Go on with a project file").click()
        expect(stranger.page.get_by_text("mine.xlsx")).to_have_count(0)
        upload(stranger.page, "A project from", backup)
        stranger.sees("Bought: 50 pairs")


def test_an_uploaded_table_opens_on_the_study_pages_for_its_owner_alone(page, url, tmp_path):
    visitor = Visitor(page)
    page.goto(f"{url}/documents?seeds=1&method=dmmc&pairs=20")
    upload(page, "A table of your documents", save(ROWS, tmp_path / "pairs.tsv"))
    visitor.button("Open in Compare methods").click()
    visitor.sees("pairs.tsv")
    for title, chart in {
        "Compare methods": "comparison",
        "Active rounds": "accuracy",
        "Sensitivity": "sweep",
    }.items():
        visitor.go(title)
        page.locator(f".st-key-{chart} .point").first.wait_for()
        visitor.sees("Your own table")
    page.goto(f"{url}/lessons?data=upload")  # A new session, like anyone else with the link.
    visitor.sees("unusable value for")
