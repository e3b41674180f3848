import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import htla
from htla.datasets.table import TABLE, parse_table
from htla.tables import read
from tests.support.documents import Translator, stored_project
from tests.support.office import saved_by_libreoffice
from tests.support.samples import SPECIMENS, save, small_rows
from tests.support.translator import hand_back, records, untranslated

ROWS = [
    row._replace(
        source=row.source and f"<b>**{row.source}**</b>", label=row.label and f"<i>{row.label}"
    )
    for row in small_rows()
]


OWN_COLUMNS = {"source": "English review", "target": "German review", "label": "Sentiment"}


def test_the_whole_job_over_two_visits_and_on_from_its_file(page, url, tmp_path):
    run = htla.run(save(ROWS, tmp_path / "all.csv"), strategy="design", k=10, seeds=1)
    table = pd.DataFrame(untranslated(ROWS)).rename(columns={"source": "English"})
    table.to_excel(tmp_path / "mine.xlsx", index=False, startrow=2)
    visitor, texts = Translator(page, url), {row.id: row for row in ROWS}
    visitor.upload(tmp_path / "mine.xlsx")
    visitor.sees("Choose the column for source")
    visitor.choose("Column for source", "English")
    visitor.sees(re.compile("Labels: .*<i>food"))
    visitor.button("Start the project").click()
    visitor.sees(re.compile("The project is made. Labels: .*<i>food"))

    visitor.press("Buy", "Documents")
    visitor.enter("Documents in the batch", 10)
    for number, picks in enumerate(run["picks"], start=1):
        visitor.button("Choose the next batch").click()
        visitor.sees("To translate: 10 documents")
        if number == 1:
            visitor.sees(texts[picks[0]].source)
            for id_ in picks:
                visitor.type(id_, texts[id_].target)
        else:
            page.get_by_role("tab", name="By spreadsheet").click()
            batch = records(file := visitor.download("Batch as CSV", tmp_path))
            assert (file.name, [each["id"] for each in batch]) == ("mine-batch.csv", picks)
            visitor.upload(hand_back(file, batch, ROWS))
            visitor.button("Add the translations").click()
        visitor.sees(f"Bought: {10 * number} pairs")
        if number == 1:
            page.reload()

    visitor.press("Step", "Score")
    visitor.sees("Scored on 62 labels from your table, each by a fit that never saw it")
    visitor.choose("The target labels in your table", "Only score")
    visitor.sees("Scored on 62 labels from your table, which")
    visitor.press("Step", "Results")
    labels = pd.read_excel(visitor.download("Labels as Excel", tmp_path), engine="calamine")
    right = [
        texts[id_].label == label for id_, label in zip(labels["id"], labels["label"], strict=True)
    ]
    assert np.mean(right) == run["accuracy"].iloc[-1]
    visitor.press("Step", "Keep")
    backup = visitor.download("Project file", tmp_path)
    visitor.button("New project").click()
    visitor.sees("Download this as a template")
    visitor.upload(backup)
    visitor.sees("mine.htla is now a project here")
    visitor.sees("Bought: 50 pairs")


def test_every_specimen_table_is_understood(page, url):
    visitor = Translator(page, url)
    for path in sorted((SPECIMENS / "own-headers").iterdir()):
        visitor.upload(path)
        visitor.sees(path.name)
        visitor.sees("Choose the column for source and target and label")
        expect(page.locator("canvas th", has_text="German review")).to_be_attached()
        for name, title in OWN_COLUMNS.items():
            visitor.choose(f"Column for {name}", title)
        visitor.sees("8 labelled, 8 awaiting translation, 0 pairs, 6 to be labelled.")
    for name, expected in {
        "tsv-quote-swallows-rows/table.tsv": "Labels: pos (4), neg (4).",
        "error-cells-as-text/table-na.xlsx": "Labels: neg (4), pos (3).",
        "merged-labels/table.xlsx": "Labels: pos (4), neg (4).",
        "list-labels/table.csv": "Labels: pos (4), neg (4), food (2).",
        "list-labels/table.jsonl": "Labels: pos (4), neg (4).",
        "decimal-comma-labels/table.csv": "Labels: 1 (4), 0 (4).",
        "wrong-encoding-hint/table.csv": "give “Encoding” under “Not read correctly?”",
    }.items():
        visitor.button("Remove").click()
        visitor.sees("Download this as a template")
        visitor.upload(SPECIMENS / name)
        visitor.sees(expected)


def test_every_specimen_batch_is_understood_and_can_be_undone(page, url, tmp_path):
    tables = ("curly-quotes-in-source", "lowercase-x000d")
    rows = {
        row.id: row
        for name in tables
        for row in parse_table(read(SPECIMENS / name / "table.csv", TABLE)).rows
    }
    visitor = Translator(page, url, project := stored_project("specimens", list(rows.values())))
    note = SPECIMENS / "note-beside-row/batch.xlsx"
    for path, said, text in [
        (SPECIMENS / "ods-called-damaged/batch.ods", "4 translations to add", "das Essen ist gut"),
        (
            SPECIMENS / "curly-quotes-in-source/batch.xlsx",
            "2 translations to add",
            "die „Suite“ ist nicht gut",
        ),
        (SPECIMENS / "lowercase-x000d/batch.xlsx", "1 translation to add", "gut\nschlecht"),
        (saved_by_libreoffice(Path(shutil.copy(note, tmp_path)), "xls"), "column E (line 3)", None),
    ]:
        visitor.upload_batch(path)
        visitor.sees(said)
        visitor.button("Add the translations").click()
        visitor.sees(re.compile(r"Translations: \d added"))
        assert not text or text in project.texts().values()
        visitor.button("Undo").click()
        visitor.sees("Bought: 0 pairs")
    visitor.upload_batch(SPECIMENS / "error-cells-as-text/batch.xlsx")
    visitor.sees("Still untranslated: lines 2, 3, 4, 5.")
    visitor.upload(SPECIMENS / "latin-code-pages/mac_roman.csv")
    visitor.button("Add the translations").click()
    visitor.sees("2 added")
    assert project.texts()["p1"] == "Das Menü ist schön"


def test_an_upload_and_its_choices_wait(page, url, tmp_path):
    visitor = Translator(page, url, project := stored_project("waiting"))
    rows = [row for row in small_rows() if row.id in project.batch]
    visitor.upload_batch(save(rows, tmp_path / "back.csv"))
    visitor.sees("6 translations to add")
    visitor.button("New project").click()
    visitor.sees("Download this as a template")
    visitor.upload(SPECIMENS / "own-headers/title-row.xlsx")
    visitor.choose("Header row", "None")
    for name, title in zip(OWN_COLUMNS, "ABC", strict=True):
        visitor.choose(f"Column for {name}", f"Column {title}")
    visitor.sees("9 labelled")
    visitor.go("Corpora")
    visitor.sees("Webis")
    visitor.go("Your documents")
    visitor.sees("9 labelled")
    page.reload()
    visitor.sees("9 labelled")
    visitor.button("waiting").click()
    visitor.button("Add the translations").click()
    visitor.sees("Bought: 6 pairs")


def test_a_reload_stays_put_and_another_projects_batch_is_refused(page, url, tmp_path):
    french = [
        row._replace(target=row.target and f"Le {row.id}") for row in untranslated(small_rows())
    ]
    older, newer = stored_project("German"), stored_project("French", french)
    visitor = Translator(page, url, newer, older)
    page.get_by_role("tab", name="By spreadsheet").click()
    file = visitor.download("Batch as CSV", tmp_path)
    visitor.button("German").click()
    visitor.heading("German")
    page.reload()
    visitor.heading("German")
    visitor.upload_batch(hand_back(file, records(file), small_rows()))
    visitor.sees("another project wrote that")
    expect(visitor.button("Add the translations")).to_have_count(0)
    page.get_by_text("It is for this project", exact=True).click()
    visitor.button("Add the translations").dblclick()
    visitor.sees("Translations: 6 added. The project's labels: ")
    assert (len(older.texts()), newer.texts()) == (6, {})
    visitor.press("Step", "Saved")
    visitor.reaches(tab="saved")
    page.reload()
    visitor.sees("Addition 1: 6 translations from French-batch.csv")


def test_a_download_outlasts_the_redraws_around_its_click(page, url):
    project = stored_project("German")
    visitor = Translator(page, url, project)
    page.get_by_role("tab", name="By spreadsheet").click()
    visitor.button("Batch as CSV").wait_for()

    def redraw():
        for step, button in (("Keep", "Project file"), ("Translate", "Resize the batch")) * 2:
            visitor.press("Step", step)
            visitor.button(button).wait_for()

    send_click = visitor.delay_next_message()
    visitor.button("Batch as CSV").click()
    redraw()
    with page.expect_download() as download:
        send_click()
    assert [row["id"] for row in records(download.value.path())] == project.batch


def test_a_click_straight_after_renaming_saves_the_file_under_its_new_name(page, url):
    visitor = Translator(page, url, stored_project("Before"))
    visitor.press("Step", "Keep")
    page.get_by_role("textbox", name="Name").fill("After")
    visitor.lag()
    with page.expect_download() as download:
        visitor.button("Project file").click()
    assert download.value.suggested_filename.startswith("After")


def test_deleting_names_one_project_and_can_be_undone(page, url):
    doomed, spared = stored_project("doomed"), stored_project("spared")
    visitor, content = Translator(page, url, doomed, spared), doomed.store.path.read_bytes()

    def delete():
        visitor.press("Step", "Keep")
        visitor.button("Delete from this server").click()
        visitor.sees("Delete doomed?")
        visitor.button("Delete it").dblclick()
        visitor.sees("doomed is deleted")
        assert (doomed.store.path.exists(), spared.store.path.exists()) == (False, True)

    delete()
    page.reload()
    visitor.button("Undo").dblclick()
    visitor.sees("Bought:")
    assert doomed.store.path.read_bytes() == content
    delete()
    visitor.button("Erase for good").click()
    visitor.button("Erase it").dblclick()
    visitor.sees("doomed is erased")
    assert not list(doomed.store.path.parent.rglob(doomed.store.path.name))
    assert spared.store.path.exists()


def test_other_documents_get_their_own_labels_or_none(page, url, tmp_path):
    visitor = Translator(page, url, stored_project("labels", small_rows()))
    visitor.press("Step", "Results")
    visitor.sees("62 documents of the project labels labelled")
    page.get_by_text("Label other documents instead").click()
    (tmp_path / "mine.csv").write_text("Nr,Review\n1,Brot\n2,Ball\n")
    visitor.upload(tmp_path / "mine.csv")
    visitor.sees("There are no labels until mine.csv is understood")
    expect(visitor.button("Labels as CSV")).to_have_count(0)
    visitor.choose("Column for target", "Review")
    visitor.sees("2 documents of mine.csv labelled")
    (tmp_path / "long.csv").write_text(f"text\n{'Brot ' * 7_000}\n")
    visitor.upload(tmp_path / "long.csv")
    visitor.sees("1 document of long.csv labelled")
    visitor.sees("An Excel cell holds only 32,767 characters, and the row with the id '1'")
    file = visitor.download("Labels as CSV", tmp_path)
    assert (file.name, records(file)[0]["label"]) == ("labels-labels-long.csv", "food")


def test_only_what_can_work_is_offered_and_the_template_starts(page, url, tmp_path):
    visitor = Translator(page, url)
    template = visitor.download("Download this as a template", tmp_path)
    rows = parse_table(read(SPECIMENS / "interval-beyond-100/table.csv", TABLE)).rows
    rows[3] = rows[3]._replace(target="")
    visitor.upload(save(rows, tmp_path / "parallel.csv"))
    visitor.sees("line 5: a source, target or label is missing, so simulations run on the other 20")
    visitor.sees("This table cannot start a project")
    expect(visitor.button("Start the project")).to_have_count(0)
    visitor.button("Open in Active rounds").click()
    page.locator(".st-key-accuracy .point").first.wait_for()
    visitor.go("Your documents")
    visitor.upload(template)
    visitor.button("Start the project").click()
    visitor.press("Buy", "Documents")
    visitor.sees("Documents in the batch")
    visitor.button("Choose the next batch").click()
    visitor.type("3", "Der Film ist gut")
    visitor.type("4", "Der Film ist langweilig")
    visitor.sees("Bought: 2 pairs")
    visitor.press("Step", "Results")
    visitor.sees("positive (1), negative (1)")


def test_an_uploaded_table_opens_on_the_study_pages_for_its_owner_alone(page, url, tmp_path):
    visitor = Translator(page, url)
    page.goto(f"{url}/documents?seeds=1&method=dmmc&pairs=20")
    visitor.upload(save(ROWS, tmp_path / "pairs.tsv"))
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


def test_the_specimens_in_other_scripts(page, url, tmp_path):
    def start(folder):
        page.goto(f"{url}/documents?project=new")
        visitor.upload(SPECIMENS / folder / "table.csv")
        visitor.button("Start the project").click()
        visitor.sees("The project is made")

    visitor, scores = Translator(page, url), {}
    for folder in ("persian-spellings", "short-thai-words"):
        start(folder)
        visitor.press("Step", "Results")
        page.get_by_text("Label other documents instead").click()
        visitor.upload(SPECIMENS / folder / "new.csv")
        visitor.sees("3 documents of new.csv labelled")
        labels = records(visitor.download("Labels as CSV", tmp_path))
        scores[folder] = [float(record["score"]) for record in labels]
    (persian, arabic, unknown), (good, _, no_thai) = scores.values()
    assert persian == arabic != unknown
    assert good > 3 * no_thai
    start("word-count-amharic-tibetan")
    visitor.press("Buy", "Documents")
    visitor.sees("Documents in the batch")
    visitor.button("Choose the next batch").click()
    visitor.sees("To translate: 2 documents, 17 words.")
