"""Lessons, the round taken apart, links and the report."""

import re
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from htla.teaching.catalogue import LESSONS
from tests.support.driver import Rounds, Visitor
from tests.support.samples import small_rows

SMALL = "seeds=2&rounds=2"


@pytest.fixture
def visit(page, url):
    def open_(path):
        page.goto(f"{url}/{path}")
        return Visitor(page)

    return open_


def query(page):
    return {name: value for name, (value,) in parse_qs(urlsplit(page.url).query).items()}


def reading(page):
    return page.locator(".st-key-reading").first


def test_a_newcomer_finishes_every_lesson_with_the_keyboard(visit, page):
    visitor = visit("lessons")
    visitor.button("1. No pairs").press("Enter")
    for number, lesson in enumerate(LESSONS.values(), start=1):
        visitor.sees(f"Lesson {number} of {len(LESSONS)}")
        visitor.sees("Make your prediction")
        expect(page.locator(".js-plotly-plot, [data-testid=stSidebar]")).to_have_count(0)
        visitor.button(lesson.choices[0]).press("Enter")
        for step in range(1, len(lesson.steps) + 1):
            visitor.sees(f"Step {step} of {len(lesson.steps)}")
            page.locator(".st-key-result .point").first.wait_for()
            if step < len(lesson.steps):
                expect(page.locator(".st-key-conclusion")).to_have_count(0)
                page.keyboard.press("ArrowRight")
        expect(page.locator(".st-key-conclusion")).to_contain_text("95% interval")
        expect(page.locator(".st-key-result .errorbar").first).to_be_attached()
        if number < len(LESSONS):
            visitor.button("Next lesson").press("Enter")
    visitor.button("Explore it yourself").press("Enter")
    visitor.sees("Cost in words")
    assert query(page)["strategy"] == "random,design,words"

    visit(f"lessons?lesson=shares&guess=1&step={len(LESSONS['shares'].steps)}")
    visitor.button("Explore it yourself").press("Enter")
    visitor.sees("Every strategy also has 30 target labels")
    assert query(page)["skew"] == "0.6"

    visit(f"lessons?lesson=transfer&guess=1&step={len(LESSONS['transfer'].steps)}")
    visitor.button("Explore it yourself").press("Enter")
    visitor.sees("Do and Ng (2005) learn that formula")

    visit(f"lessons?lesson=lambda&guess=1&step={len(LESSONS['lambda'].steps)}")
    visitor.button("Explore it yourself").press("Enter")
    visitor.sees(re.compile("Over 10 seeds, matching labels .*95% interval"))


def test_a_round_taken_apart_forwards_and_backwards_then_a_visitors_own(visit, page):
    visitor = visit("inside")
    for chart in ("matrix", "terms", "neighbours", "unmatched", "scores-mmd", "confusion"):
        page.locator(f".st-key-{chart} .js-plotly-plot").first.wait_for()
        visitor.button("Next").click()
    visitor.sees("Your line will appear here")
    page.get_by_role("searchbox", name="Your batch").fill("p7:")
    expect(page.get_by_role("checkbox")).to_have_count(1)
    page.get_by_text("P7:").click()
    page.wait_for_url(re.compile("basket=P7"))
    english, german = next(row[1:3] for row in small_rows() if row.id == "P7")
    expect(page.locator(".st-key-basket").first).to_contain_text(english)
    expect(page.get_by_text(german)).to_have_count(0)
    visitor.button("Buy").click()
    visitor.sees(re.compile("With 1 pair you label .* random draws of 1 pair,"))
    visitor.sees(german)
    visitor.sees("gets 5% of the content words wrong, on purpose")
    accuracy = re.search(r"[\d.]+%", reading(page).inner_text())[0]
    visitor.button("Back").click()
    visitor.sees(f"German texts correctly, or {accuracy}")

    visitor.press("Stage", "Completion")
    visitor.slider("Sweep").press("Home")
    visitor.sees("After 0 sweeps")
    page.reload()
    visitor.sees("After 0 sweeps")
    visitor.slider("Low-rank strength γ").press("End")
    visitor.sees("with 0 themes")
    visitor.button("Next").click()
    visitor.sees("The completion is zero")
    visit("inside?stage=7&picks=P1.P2").sees("unusable value for picks")


def test_undo_keeps_the_basket_and_the_settings_named_are_those_shown(visit, page):
    visitor = visit("inside?stage=7&picks=P3,P7,P11&basket=P15&buyer=you&batch=3")
    left = ("P3,P7", "Who buys: You"), ("P3", "Who buys: You · Round: 1"), (None, "Round: 3")
    for picks, named in left:
        visitor.button("Undo").click()
        visitor.reaches(picks=picks, basket="P15")
        visitor.button("Back").click()
        visitor.sees("German texts correctly")
        expect(page.locator(".st-key-settings button p").first).to_have_text(named)
        visitor.button("Next").click()


def test_a_full_basket_takes_no_more_until_a_text_is_taken_out(visit, page):
    basket = [f"P{3 + 4 * number}" for number in range(10)]
    visitor = visit(f"inside?stage=7&basket={'.'.join(basket)}")
    expect(page.get_by_role("checkbox", name="P43:")).to_be_disabled()
    page.locator(".st-key-texts").get_by_text("P3:").click()
    visitor.sees("9 of 10 chosen")
    page.get_by_text("P43:").click()
    visitor.reaches(basket=".".join([*basket[1:], "P43"]))


@pytest.mark.parametrize(
    ("lesson", "set_by_it"),
    [
        ("one-pair", {"stage": "3", "seeds": "2", "k": "7"}),
        ("gamma", {"stage": "7", "buyer": "you", "k": "7", "at": "20"}),
        ("active", {"stage": "7", "buyer": "you", "model": "dmmc", "k": "10", "rounds": "3"}),
    ],
)
def test_exploring_a_lesson_keeps_the_visitors_own_work(visit, page, lesson, set_by_it):
    own = {"picks": "P3.P7,P11", "basket": "P15", "price": "3", "budget": "90", "pin_a": "k:9"}
    link = own | {"lam": 0, "seeds": 2, "k": 7, "stage": 7, "buyer": "you"}
    step = len(LESSONS[lesson].steps)
    visitor = visit(f"lessons?lesson={lesson}&guess=1&step={step}&{urlencode(link)}")
    visitor.button("Explore it yourself").click()
    page.wait_for_url(lambda address: "/lessons" not in address)
    visitor.reaches(**dict.fromkeys(link) | own | set_by_it)


@pytest.mark.parametrize(
    ("path", "press", "sign"),
    [
        ("lessons?lesson=no-pairs&guess=1&step=3&lam=0", "Explore it", "Every text is a row"),
        ("lessons?lesson=no-pairs&guess=1&step=3", "Next lesson", "Make your prediction"),
        (f"budget?{SMALL}", "Present", "1 of 2"),
        (f"slides?{SMALL}", "Exit", "We have a"),
        (f"budget?{SMALL}&gamma=1", "Inside a round", "Every text is a row"),
    ],
)
def test_going_elsewhere_adds_one_entry_to_the_history(visit, page, path, press, sign):
    visitor = visit(path)
    here = visitor.button("Present" if press == "Inside a round" else press)
    here.wait_for()
    before = visitor.history()
    if press == "Inside a round":
        visitor.go(press)
    else:
        here.click()
    visitor.sees(sign)
    after = [*before, page.url]
    assert visitor.history() == after
    page.go_back()
    here.wait_for()
    assert visitor.history() == before
    page.go_forward()
    visitor.sees(sign)
    assert visitor.history() == after


def test_a_link_survives_a_change_of_page_and_shows_the_same_in_a_fresh_browser(page, url):
    chosen = f"{SMALL}&round=2&lam=0.3&overlap=0.5&strategy=design"
    rounds = Rounds(page, f"{url}/?{chosen}")
    curve, link = rounds.curve(2), page.url
    assert parse_qs(chosen).items() <= parse_qs(urlsplit(link).query).items()
    rounds.go("Lessons")
    rounds.sees("You predict a result")
    assert urlsplit(page.url).query == urlsplit(link).query
    with page.context.browser.new_context() as fresh:
        fresh.set_default_timeout(90_000)
        assert Rounds(fresh.new_page(), link).curve(2) == curve


def test_controls_reach_the_link_and_the_browsers_back_button_undoes_them(page, url):
    rounds = Rounds(page, f"{url}/?{SMALL}&strategy=design")
    rounds.button("Step").click()
    second = rounds.curve(2)
    rounds.button("Pin").click()
    rounds.sees("Move a slider to compare")
    rounds.slider("Language matching λ").press("Home")
    rounds.sees("λ from 1 to 0")
    assert second in rounds.lines("Pinned setting")
    assert query(page).items() >= {"round": "2", "lam": "0", "pin_a": "k:20"}.items()
    page.go_back()
    expect(rounds.slider("Language matching λ")).to_have_attribute("aria-valuetext", "1")
    page.go_forward()
    expect(rounds.slider("Language matching λ")).to_have_attribute("aria-valuetext", "0")


def test_a_malformed_link_falls_back_with_a_notice_and_reads_no_file(visit, page):
    visitor = visit(f"?{SMALL}&data={__file__}&k=1000000&mu=**x**")
    visitor.sees("unusable value for data, k, mu")
    visitor.sees("With 20 translations")
    assert query(page) == {"data": "sim:en-de", "seeds": "2", "rounds": "2"}
    visit(f"?{SMALL}&data=table").sees("unusable value for data")


def saved_pictures(page):
    for kind, start in (("PNG", b"\x89PNG"), ("SVG", b"<svg")):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Save the chart as {kind}").first.click()
        assert download.value.path().read_bytes().startswith(start)


def test_charts_and_the_report_download_and_the_report_opens_offline(page, url, tmp_path):
    rounds = Rounds(page, f"{url}/?{SMALL}&round=2")
    rounds.curve(2)
    expect(rounds.button("Report")).to_be_enabled()
    saved_pictures(page)
    message = page.locator(".headline").inner_text()
    with page.expect_download() as download:
        rounds.button("Report").click()
    download.value.save_as(report := tmp_path / "report.html")

    page.context.set_offline(True)
    page.goto(report.as_uri())
    rounds.sees(message)
    rounds.sees("htla run --data=sim:en-de")
    expect(page.locator(".js-plotly-plot .cartesianlayer")).to_have_count(2)
    saved_pictures(page)
