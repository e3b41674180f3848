"""Buying single words: on the main page, for a budget holder, and in a project."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import htla
from tests.support.documents import Translator, stored_project
from tests.support.driver import Rounds
from tests.support.samples import german_words


def test_one_click_shows_words_by_their_cost_and_leads_on_to_the_budget(page, url):
    visitor = Rounds(page, url, seeds=2, rounds=1)
    visitor.press("Horizontal axis", "Words")
    visitor.sees("Cost in words")
    visitor.button("Buy words first").click()
    visitor.reaches(strategy="random,design,mixed", pay="word")
    visitor.more()
    visitor.enter("Rounds", 2)
    visitor.sees(re.compile(r"Up to 20 words, Words first is on average .* at the same cost"))
    records = htla.run(strategy="mixed", pay="word", k=10, rounds=2, seeds=2)
    assert visitor.curve(2, "Words first") == pytest.approx(htla.summarize(records)["accuracy"])
    visitor.sees("10 single words")
    word = records["picks"][1][0].removeprefix("word:")
    table = page.get_by_test_id("stDataFrame").first
    table.hover()
    expect(table.locator("td").filter(has_text=re.compile(f"^{word}$")).first).to_be_attached()
    visitor.sees("the simulator's model-written list")

    visitor.type_in("$ a single word", "0,3")
    visitor.reaches(word_price=0.3)
    visitor.sees("A single word costs as much as 3 words of running text")
    visitor.press("Strategies", "Labels alone")
    visitor.sees("Money spent")
    visitor.press("Look inside the first seed of", "Labels alone")
    visitor.sees("Labelled in round")
    visitor.go("Budget")
    visitor.sees("$0.30 a single word")


def test_a_project_buys_words_here_and_by_spreadsheet_and_takes_a_glossary(page, url, tmp_path):
    visitor, german = Translator(page, url, project := stored_project("Words")), german_words()
    visitor.button("Withdraw the batch").click()
    visitor.press("Buy", "Words first")
    visitor.enter("Words or documents", 8)
    visitor.button("Choose the next batch").click()
    visitor.sees("To translate: 8 single words")

    state = project.store.read()
    first, second, *_ = (state.rows[i] for i in state.open_batch)
    expect(visitor.row(first.id)).to_contain_text(f"As in: {state.terms[state.open_batch[0]]}")
    visitor.type(first.id, f"{german[first.source]}; noch eins")
    visitor.button(f"Skip {second.id}").click()
    visitor.sees("To translate: 6 single words")

    page.get_by_role("tab", name="By spreadsheet").click()
    sheet = pd.read_excel(file := visitor.download("Batch as Excel", tmp_path), engine="calamine")
    sheet["target"] = sheet["source"].map(german).fillna("das").where(sheet.index > 0)
    sheet.to_excel(file, index=False)
    for undo in (True, False):
        visitor.upload(file)
        visitor.sees("1 skipped word to add")
        visitor.button("Add the translations").click()
        visitor.sees("6 pairs (6 single words among them)")
        if undo:
            visitor.button(re.compile("^Undo$")).click()
            visitor.sees("To translate: 6 single words")
            page.get_by_role("tab", name="By spreadsheet").click()

    visitor.press("Step", "Add documents")
    (tmp_path / "own.csv").write_text("<b>bold</b>;fett\nunheard;unerhört\n", encoding="utf-8")
    visitor.sees("Or a glossary that you own")
    visitor.upload(tmp_path / "own.csv")
    visitor.button("Add the 2 word pairs").click()
    visitor.sees("Owned: 2 pairs")
    visitor.press("Step", "Saved")
    page.get_by_role("textbox", name="Find").fill("unerhört")
    page.keyboard.press("Enter")
    visitor.type("word:unheard", "ungehört")
    visitor.sees("On record: unerhört")
    visitor.sees("Owned: 2 pairs")
    visitor.press("Step", "Score")
    visitor.sees("Scored on 62 labels from your table")
