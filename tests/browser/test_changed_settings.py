"""No setting affects a page from out of sight."""

from playwright.sync_api import expect

from htla.teaching.catalogue import LESSONS
from tests.support.driver import Visitor


def shows(page, setting):
    line = page.locator(".st-key-changed").get_by_role("button", name=setting)
    expect(line).to_be_in_viewport(ratio=1)
    return line


def reset(page, setting):
    shows(page, setting).click()
    page.get_by_role("button", name=f"Reset {setting}").click()


def test_a_gamma_from_a_click_is_shown_in_the_next_sweep_and_stays_on_its_corpus(page, url):
    page.set_viewport_size({"width": 1280, "height": 720})
    visitor = Visitor(page)
    page.goto(f"{url}/sensitivity?seeds=1&rounds=1&at=20")
    visitor.sees("All 9 done")
    expect(page.locator(".st-key-sweep .scatterlayer .point")).to_have_count(9)
    visitor.click_point("sweep", 7)
    visitor.sees("Round 10 of 10")
    gamma = visitor.link()["gamma"]
    shows(page, f"γ = {gamma}")

    visitor.go("Sensitivity")
    visitor.sees("All 9 done")
    visitor.choose("Parameter", "Rank cap")
    visitor.sees("at every value")
    reset(page, f"γ = {gamma}")
    visitor.sees("accuracy is highest at rank cap")
    visitor.reaches(gamma=None)

    page.go_back()
    shows(page, f"γ = {gamma}")
    visitor.go("Inside a round")
    visitor.sees("γ is back at auto")
    visitor.reaches(gamma=None)


def test_explore_opens_what_it_names_and_its_errors_are_shown_where_they_follow(page, url):
    page.set_viewport_size({"width": 1280, "height": 720})
    visitor, steps = Visitor(page), len(LESSONS["scanning"].steps)
    page.goto(f"{url}/lessons?lesson=scanning&guess=1&step={steps}&lam=3&rounds=2&pairs=20&noise=1")
    visitor.button("Explore it yourself: one letter in ten misread").click()
    visitor.sees("Round 5 of 5")
    assert visitor.link() == {
        "data": "sim:en-de",
        "model": "dmmc",
        "round": "5",
        "scan_errors": "0.1",
        "pin_a": "k:20,model:dmmc",
        **{"lesson": "scanning", "guess": "1", "step": str(steps), "pairs": "20"},  # Other pages'.
    }
    visitor.go("Compare methods")
    visitor.sees("Is matrix completion the best use")
    reset(page, "Scanning errors: 0.1")
    visitor.reaches(scan_errors=None, pairs="20")
    page.keyboard.press("Escape")
    visitor.button("Reset settings").click()
    expect(page.locator(".st-key-changed button:visible")).to_have_count(0)


def test_lessons_in_the_navigation_opens_the_list(page, url):
    visitor = Visitor(page)
    page.goto(f"{url}/lessons?lesson=mu")
    for detour in ([], ["Corpora"]):
        visitor.sees("Lesson 4 of")
        for title in (*detour, "Lessons"):
            visitor.go(title)
            visitor.sees("You predict a result" if title == "Lessons" else "A corpus is looked for")
        visitor.button("4. Pushing").click()


def test_a_phone_shows_the_settings_of_its_closed_sidebar(phone, url):
    phone.goto(f"{url}/inside?lam=0&buyer=random")
    shows(phone, "Who buys: Random")
    shows(phone, "λ = 0")
    Visitor(phone).button("Reset settings").tap()
    Visitor(phone).reaches(lam=None, buyer=None)
