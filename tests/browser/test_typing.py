"""Nothing that a translator types is lost, and the page says truly whether it is saved."""

import sqlite3
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.documents import Translator, stored_project
from tests.support.driver import HTLA, serving, until


@pytest.fixture
def translator(page, url):
    return Translator(page, url, stored_project("reviews"))


def test_each_field_is_kept_whichever_way_it_is_left(page, url):
    other, project = stored_project("left for"), stored_project("typed in")  # Listed among others.
    translator = Translator(page, url, project, other)
    first, second, third, fourth, *_ = project.batch
    translator.field(first).fill("Opo???? ????")
    translator.press("Step", "Keep")
    translator.press("Step", "Translate")
    translator.field(second).fill("'=Zwei\nZeilen")
    translator.button(other.title).click()
    translator.heading(other.title)
    translator.button(project.title).click()
    translator.heading(project.title)
    translator.field(third).fill("#N/A")
    translator.go("Corpora")
    until(lambda: len(project.texts()) == 3)
    translator.go("Your documents")
    translator.field(fourth).fill("Half a sent")
    page.reload()
    translator.sees("4 of 6 saved")
    typed = ["Opo???? ????", "'=Zwei\nZeilen", "#N/A", "Half a sent"]
    assert (project.texts(), other.texts()) == (dict(zip(project.batch, typed, strict=False)), {})
    expect(translator.field(second)).to_have_value(typed[1])


def test_one_projects_fields_never_stand_under_anothers_name(page, url):
    project, slow = stored_project("quick to read"), stored_project("slow to read")
    translator = Translator(page, url, project, slow)
    (field := translator.field(project.batch[0])).wait_for()
    with closing(sqlite3.connect(slow.store.path)) as connection:
        connection.execute("BEGIN EXCLUSIVE")
        translator.button(slow.title).click()
        translator.heading(slow.title)
        assert not field.is_visible()
    translator.type(slow.batch[0], "Eins")
    translator.sees("1 of 6 saved")
    assert (project.texts(), slow.texts()) == ({}, {slow.batch[0]: "Eins"})


def test_typing_on_while_a_slow_line_saves_loses_no_letter(translator, page):
    translator.lag(0.5)
    batch = translator.project.batch
    translator.field(batch[0]).click()
    for id_ in batch:
        page.keyboard.type(f"Der Text von {id_}", delay=25)
        page.keyboard.press("Control+Enter")
    translator.sees("6 of 6 saved")
    assert translator.project.texts() == {id_: f"Der Text von {id_}" for id_ in batch}
    assert len(translator.project.store.read().log) == 6


def test_a_restart_in_mid_typing(page, tmp_path):
    older, newer = stored_project("older"), stored_project("newer")
    first, second, third, *_ = older.batch
    with serving(HTLA, tmp_path) as url:
        translator = Translator(page, url, older, newer)
        translator.type(first, "Eins")
        translator.sees("1 of 6 saved")
        translator.field(second).fill("Zw")
    page.get_by_role("dialog").get_by_role(
        "button", name="Close"
    ).click()  # Streamlit's own notice.
    translator.field(second).press("End")
    page.keyboard.type("ei")
    translator.field(third).fill("Dr")
    translator.sees("Not saved yet: the server does not answer")
    assert older.texts() == {first: "Eins"}
    with serving(HTLA, tmp_path, port=urlsplit(url).port):
        until(lambda: second in older.texts())
        translator.heading("older")
        expect(translator.field(third)).to_have_value("Dr")
        translator.type(third, "Drei")
        translator.sees("3 of 6 saved")
    assert (older.texts(), newer.texts()) == ({first: "Eins", second: "Zwei", third: "Drei"}, {})


def test_text_typed_with_no_network_is_saved_by_the_next_visit(translator, page, url):
    id_ = translator.project.batch[0]
    page.evaluate("WebSocket.prototype.send = () => {}")
    translator.type(id_, "Ohne Netz")
    translator.sees("Not saved: 1. The text stays in this browser")
    page.goto("about:blank")
    assert not translator.project.texts()
    page.goto(f"{url}/documents")
    translator.sees("1 of 6 saved")
    assert translator.project.texts() == {id_: "Ohne Netz"}


def test_a_refused_row_says_so_in_place_and_holds_back_no_other(translator):
    first, second, *_ = translator.project.batch
    translator.type(first, "x" * 1_000_001)
    translator.type(second, "Kurz")
    translator.sees("Bought: 1 pair")
    expect(translator.row(first)).to_contain_text("Not saved. A translation may have up to")
    translator.type(first, "Kürzer")
    translator.sees("2 of 6 saved")


def test_two_tabs_leave_both_versions_on_record(translator, page):
    id_ = translator.project.batch[0]
    with page.context.new_page() as tab:
        tab.goto(page.url)
        field = tab.get_by_role("textbox", name=f"Translation of {id_}", exact=True)
        field.wait_for()
        translator.type(id_, "From one")
        translator.sees("1 of 6 saved")
        field.fill("From the other")
        field.blur()
        tab.get_by_text("It replaces a version that was saved elsewhere").wait_for()
        assert translator.project.texts() == {id_: "From the other"}
        tab.get_by_text("On record: From one").wait_for()
        tab.get_by_role("button", name="Use this").dblclick()
        tab.get_by_text("On record: From the other").wait_for()
    assert translator.project.texts() == {id_: "From one"}


def test_a_batch_a_skip_and_a_translation_can_all_be_taken_back(translator):
    project = translator.project
    first, second, *_ = project.batch
    translator.type(first, "Flasch")
    translator.button(f"Skip {second}").dblclick()
    translator.sees("Skipped: 1.")
    for size in (30, 3):
        translator.enter("Documents in the batch", size)
        translator.button("Resize the batch").click()
        translator.sees(f"To translate: {size} documents")
    translator.button("Withdraw the batch").dblclick()
    translator.sees("of which 0 are in the open batch")
    translator.button("Undo").click()
    translator.sees("To translate: 3 documents")

    translator.press("Step", "Saved")
    translator.button(f"Undo the skip of {second}").click()
    translator.sees("Skipped: 0.")
    translator.type(first, "Falsch")
    translator.sees("On record: Flasch")
    assert project.texts() == {first: "Falsch"}
    translator.sees("Addition 1: 2 translations")
    translator.button("Withdraw").dblclick()
    translator.sees("Bought: 0 pairs")
    translator.button("Restore").click()
    expect(translator.field(first)).to_have_value("Falsch")
    translator.type(first, "")
    translator.sees("Bought: 0 pairs")
