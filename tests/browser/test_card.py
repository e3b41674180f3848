"""The labelling card: which document it shows, and that it shows all of it."""

from playwright.sync_api import expect

from htla.projects import edits
from tests.support.documents import Translator, stored_project
from tests.support.samples import small_rows
from tests.support.translator import untranslated

DONE = "The sample is done. See its score under Score."


def open_card(page, url, size, ending=""):
    """The visitor and the card's text, for a project whose target documents have this ending."""
    rows = [
        row if row.source else row._replace(target=row.target + ending, label="")
        for row in untranslated(small_rows())
    ]
    edits.draw_sample((project := stored_project("Card", rows)).store, size)
    (visitor := Translator(page, url, project)).press("Step", "Label a sample")
    visitor.sees(f"0 of {size} saved")
    return visitor, page.locator(".editor-card p")


def waiting(visitor):
    state = visitor.project.store.read()
    return [state.rows[i] for i in state.awaiting_label()]


def test_each_further_sample_opens_on_its_first_document(page, url):
    visitor, text = open_card(page, url, size := 2)
    for next_size in (2, 1, 3):
        for row in waiting(visitor):
            expect(text).to_have_text(row.target)
            page.keyboard.press("1")
        visitor.sees(f"{size} of {size} saved")
        expect(text).to_have_text(DONE)
        visitor.enter("Documents in the sample", size := next_size)
        visitor.button("Draw a sample").click()
        visitor.sees(f"0 of {size} saved")
    expect(text).to_have_text(waiting(visitor)[0].target)


def test_the_card_follows_its_document_as_the_sample_changes(page, url):
    visitor, text = open_card(page, url, 4)
    first, second, third, last = waiting(visitor)
    text.click()  # The steps' control has the arrows until then.
    for row in (second, third, last, first, second, third):
        page.keyboard.press("ArrowRight")
        expect(text).to_have_text(row.target)
    for size, row in {6: third, 1: first}.items():
        visitor.enter("Documents in the sample", size)
        visitor.button("Resize the sample").click()
        visitor.sees(f"0 of {size} saved")
        expect(text).to_have_text(row.target)
    page.keyboard.press("1")
    visitor.sees("1 of 1 saved")
    assert waiting(visitor) == []


def test_a_long_text_is_whole_and_the_next_is_shown_from_its_start(page, url):
    page.set_viewport_size({"width": 1280, "height": 720})
    visitor, text = open_card(page, url, 2, "\nund so weiter" * 80)
    second = waiting(visitor)[1]
    assert text.evaluate("text => text.scrollHeight <= text.clientHeight")
    (choice := page.locator(".editor-choices button").first).scroll_into_view_if_needed()
    assert text.bounding_box()["y"] < 0
    choice.click()
    visitor.sees("1 of 2 saved")
    expect(text).to_have_text(second.target)
    header = page.locator("header").first.bounding_box()
    assert header["height"] <= text.bounding_box()["y"] < 360
