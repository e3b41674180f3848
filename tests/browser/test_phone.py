"""Swipes and taps, on a phone's screen."""

import re

import pytest
from playwright.sync_api import expect

from htla.teaching.catalogue import LESSONS
from tests.support.driver import Visitor
from tests.support.samples import small_rows

SHORT = {"width": 390, "height": 664}  # What a browser's own bars leave.
_AXES = "chart => [chart._fullLayout.xaxis.range, chart._fullLayout.yaxis.range]"


@pytest.mark.parametrize(
    ("path", "chart", "last_drawn"),
    [
        ("?seeds=2&rounds=2&round=2", "accuracy", "One task's saving swings"),
        ("inside", "matrix", "A small English to German sample"),
    ],
)
def test_a_swipe_over_a_chart_scrolls_the_page(phone, url, path, chart, last_drawn):
    phone.goto(f"{url}/{path}")
    Visitor(phone).sees(last_drawn)
    plot = phone.locator(f".st-key-{chart} .js-plotly-plot").first
    plot.locator(".nsewdrag").wait_for()
    axes = plot.evaluate(_AXES)
    assert Visitor(phone).swipe_up(plot.locator(".nsewdrag")) > 50
    assert plot.evaluate(_AXES) == axes
    expect(plot.locator(".modebar")).to_be_hidden()


def test_each_point_that_a_lesson_reveals_is_in_sight(phone, url):
    visitor, lesson = Visitor(phone), LESSONS["no-pairs"]
    phone.goto(f"{url}/lessons?lesson=no-pairs")
    visitor.button(lesson.choices[0]).tap()
    points = phone.locator(".st-key-result .scatterlayer .point")
    for step in range(1, len(lesson.steps) + 1):
        if step > 1:
            visitor.button("Step").tap()
        expect(points).to_have_count(step)
        expect(points.last).to_be_in_viewport(ratio=1)
        expect(visitor.button("Step")).to_be_in_viewport(ratio=1)
    visitor.touch(points.nth(1))
    expect(phone.locator(".st-key-result .hovertext")).to_contain_text("20: ")


@pytest.mark.parametrize("name", ["no-pairs", "shares"])
def test_a_conclusion_appears_in_sight_and_what_follows_opens_at_its_top(phone, url, name):
    phone.set_viewport_size(SHORT)
    visitor, lesson = Visitor(phone), LESSONS[name]
    phone.goto(f"{url}/lessons?lesson={name}")
    visitor.button(lesson.choices[0]).tap()
    for _ in lesson.steps[1:]:
        visitor.button("Step").tap()
    expect(phone.locator(".st-key-conclusion strong")).to_be_in_viewport(ratio=1)
    expect(phone.locator(".st-key-result .scatterlayer .point").last).to_be_in_viewport(ratio=1)

    for press, sign in (
        ("Next lesson", "Make your prediction"),
        ("Explore it", "Documents: |A small"),
    ):
        visitor.button(press).tap()
        visitor.sees(re.compile(sign))
        assert visitor.scrolled() == 0
        phone.go_back()


def test_a_text_can_be_read_whole_before_it_is_chosen(phone, url):
    phone.set_viewport_size(SHORT)
    visitor = Visitor(phone)
    phone.goto(f"{url}/inside?stage=7")
    english = next(row[1] for row in small_rows() if row.id == "P11")
    text = phone.get_by_text(f"P11: {english}")
    expect(text).to_be_in_viewport(ratio=0.99)
    assert text.evaluate("text => text.scrollWidth <= text.clientWidth")
    text.tap()
    visitor.reaches(basket="P11")
    expect(visitor.button("Buy")).to_be_in_viewport(ratio=1)


def test_the_first_tap_on_a_point_of_a_sweep_opens_its_setting(phone, url):
    visitor = Visitor(phone)
    phone.goto(f"{url}/sensitivity?seeds=1&rounds=1&param=lam&values=paper&at=20")
    visitor.sees("All 5 done")
    points = phone.locator(".st-key-sweep .scatterlayer .point")
    expect(points).to_have_count(5)
    visitor.touch(points.nth(2), (8, 8))  # A finger slips.
    visitor.sees(re.compile("From the Sensitivity page: λ ="))


def test_a_slide_fits_a_phone(phone, url):
    phone.goto(f"{url}/slides?seeds=2")
    expect(phone.locator(".st-key-scene .xtitle")).to_have_css("font-size", "14px")
    for part in (".st-key-message", ".st-key-scene .main-svg", ".stepper"):
        expect(phone.locator(part).first).to_be_in_viewport(ratio=1)
