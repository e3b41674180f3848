"""Budget, the slides and their report, and a project's money."""

import html
import re
import shlex

import pytest
from playwright.sync_api import expect

from htla.cli import main
from tests.support.documents import Translator, stored_project
from tests.support.driver import HTLA, Visitor, serving
from tests.support.samples import german_words, small_rows
from tests.support.translator import as_a_user_has_them


@pytest.fixture
def budget(page, url):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{url}/budget?seeds=2&rounds=1")
    (visitor := Visitor(page)).sees("To reach")
    return visitor


def answer(page):
    return page.locator(".st-key-answer").first


def test_prices_and_the_goal_are_typed_in_money_and_stay_as_typed(budget, page):
    for part in (answer(page), page.locator(".st-key-routes .main-svg").first):
        expect(part).to_be_in_viewport(ratio=1)
    suggested = re.search(r"To reach (\d+)%", answer(page).inner_text())[1]
    budget.type_in("Accuracy in %", suggested)
    budget.type_in("a label", "0,001")
    budget.reaches(target=suggested, label_price=0.001)
    expect(answer(page)).to_contain_text("labels alone: buy")
    budget.type_in("a label", "cheap")
    budget.sees("Price of a label must be a number")
    expect(budget.amount("a label")).to_have_value("0.001")
    budget.choose("Translators bill by", "Document")
    budget.type_in("a document", 5)
    budget.sees("$5 to translate a document, $0.10 a single word")
    budget.choose("Language pair", "Dutch")
    budget.reaches(data="sim:en-nl", target=suggested)


def test_the_report_is_of_what_was_typed_last_and_its_command_repeats_it(
    budget, page, tmp_path, monkeypatch
):
    for target, how in ((41, "click"), (42, "tap"), (43, "click")):
        budget.amount("Accuracy in %").fill(str(target))
        with page.expect_download() as download:
            button = budget.button("Report")  # A tap may leave the focus in the field.
            button.click() if how == "click" else button.dispatch_event("click")
        report = download.value.path().read_text(encoding="utf-8")
        assert f"<b>To reach {target}% accuracy" in report
    assert answer(page).locator("strong").inner_text() in html.unescape(report)
    monkeypatch.chdir(tmp_path)
    _, *words = shlex.split(
        html.unescape(re.search("<pre>(.*)</pre>", report.partition("<h1>")[2])[1])
    )
    assert main([*words, "--cache"]) == 0
    again = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert len({re.sub(r"[0-9a-f-]{36}", "", each) for each in (report, again)}) == 1


@pytest.mark.parametrize("goal", ["target=99.5", "aim=budget&budget=1500&labels=40&volume=90000"])
def test_each_slide_fits_a_projector_and_the_deck_reopens_on_its_first(page, url, goal):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{url}/budget?seeds=2&{goal}")
    visitor, headline = Visitor(page), answer(page).locator("strong").inner_text()
    asked = "99.5%" if "target" in goal else "$1,500"
    visitor.button("Present").click()
    expect(page.locator(".st-key-message h2").first).to_have_text(headline)
    expect(page.locator(".st-key-scene").first).to_contain_text("Simulated data")
    label = page.locator(".st-key-scene text", has_text=re.compile("Target: |Budget: "))
    for number, parts in enumerate(([label], []), start=1):
        visitor.sees(f"{number} of 2")
        expect(page.locator(".st-key-slide").first).to_contain_text(asked)
        for part in (
            *parts,
            *(page.locator(f".st-key-{key}") for key in ("topic", "body", "foot")),
        ):
            expect(part.first).to_be_in_viewport(ratio=0.999)
        page.keyboard.press("ArrowRight")
    page.go_back()
    page.go_forward()
    visitor.button("Exit").click()
    visitor.button("Present").click()
    visitor.sees("1 of 2")


def test_a_project_starts_free_keeps_to_its_budget_and_shows_its_curve(page, tmp_path):
    (folder := tmp_path / "gatitos").mkdir()
    words = {**german_words(), "the": "der", "and": "und"}
    lines = (f"{word}\t{cell}\n" for word, cell in words.items())
    (folder / "en_fr.tsv").write_text("".join(lines), encoding="utf-8")
    project = stored_project("Money", as_a_user_has_them(small_rows()), start=1_000)
    with serving(HTLA, tmp_path, HTLA_DATA=str(tmp_path)) as url:
        visitor = Translator(page, url, project)
        visitor.choose("Start free", "French")
        visitor.button("Add the free dictionary").click()
        visitor.sees("The dictionary is GATITOS, the work of Jones")
        visitor.button("Prices and budget").click()
        visitor.type_in("Budget", "7,5")
        visitor.sees("Spent: $0 of a budget of $7.50.")
        page.keyboard.press("Escape")
        visitor.press("Step", "Label a sample")
        visitor.button("Draw a sample").click()
        visitor.sees("To label: 30 documents, drawn at random. That will cost $7.50, and leave $0")
        with project.store.write() as transaction:
            state, labels = transaction.state, {row.id: row.label for row in small_rows()}
            answers = [state.answer(i, labels[state.rows[i].id]) for i in state.awaiting_label()]
            transaction.add("labels", ["sample.csv"], answers)
        visitor.press("Step", "Score")
        visitor.sees("Stop buying: the budget is as good as spent.")
        expect(page.locator(".st-key-returns .point")).to_have_count(5)
        visitor.press("Step", "Translate")
        visitor.button("Choose the next batch").click()
        visitor.sees("What is left of the budget pays for none")
