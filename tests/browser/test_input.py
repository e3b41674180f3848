"""No input is lost or counted twice, on a lagging connection to a busy server."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.client import kept_busy
from tests.support.driver import Visitor

POINTS = "document.querySelectorAll('.st-key-sweep .point')"


@pytest.fixture
def visit(page, url):
    def open_(path, sign):
        page.goto(f"{url}/{path}")
        visitor = Visitor(page)
        visitor.sees(sign)
        visitor.lag()
        return visitor

    with kept_busy(url):
        yield open_


def test_every_step_key_and_typed_value_counts_while_the_curves_arrive(visit, page):
    visitor = visit("?model=dmmc&k=5&rounds=12&round=12&seeds=30&rank=59", "of 30 seeds ready")
    expect(page.get_by_role("button", name="Stop")).to_be_hidden()
    for label in ["Back"] * 5 + ["Step"]:
        visitor.button(label).click()
    visitor.button("Back").dblclick()
    for _ in range(3):
        visitor.slider("Language matching λ").press("ArrowLeft")
    visitor.more()
    visitor.enter("Seeds", 29)
    visitor.button("Use the refined model").click()
    visitor.press("Unit paid for", "Word")
    chosen = {"round": 6, "lam": 0.03, "seeds": 29, "model": None, "pay": "word"}
    visitor.reaches(**chosen)
    visitor.sees("Up to 30 translations, Active (ours) is")
    visitor.sees("Round 6 of 12")
    visitor.button("Pin").click()  # Once this is answered, so is all that was sent before it.
    visitor.reaches(**chosen, pin_a="k:5,lam:0.03,rank:59,pay:word")
    expect(visitor.slider("Language matching λ")).to_have_attribute("aria-valuetext", "0.03")


def test_three_quick_arrow_keys_make_three_moves(visit, page):
    visitor = visit("lessons?lesson=gamma&guess=1", "Step 1 of 5")
    visitor.button("Back").wait_for()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    visitor.reaches(step=4)
    visitor.sees("4 of 5")


def test_a_double_click_on_stop_stops(visit, page):
    visitor = visit("sensitivity?param=lam&seeds=30&mu=0.0003", re.compile(r"\d+ of 270 done"))
    box = visitor.button("Stop").bounding_box()
    visitor.button("Stop").dblclick(delay=100)
    visitor.sees("Stopped with")
    page.mouse.click(box["x"] + 20, box["y"] + 20)  # A second click that came after the redraw.
    visitor.press("Values", "The paper's")
    visitor.reaches(values="paper")
    visitor.press("Values", "Ours")
    visitor.reaches(values=None)
    visitor.sees(re.compile(r"Stopped with \d+ of 270"))


def test_a_double_click_buys_or_undoes_one_batch(visit, page):
    visitor = visit("inside?stage=7&picks=P3&basket=P7.P11", "Your batch for round 2")
    visitor.button("Buy").dblclick()
    visitor.sees("With 3 pairs you label")
    visitor.reaches(picks="P3,P7.P11", basket=None, buyer="you")
    visitor.button("Undo").dblclick()
    visitor.sees("With 1 pair you label")
    visitor.reaches(picks="P3")


def first_point(page):
    """The centre of the sweep's first point, and the number of points in that same drawing."""
    return page.wait_for_function(f"""() => {{
        const box = {POINTS}[0]?.getBoundingClientRect();
        return box?.width && [box.x + box.width / 2, box.y + box.height / 2, {POINTS}.length];
    }}""").json_value()


def test_a_click_on_a_running_heat_map_counts_even_across_a_redraw(visit, page):
    visitor = visit("sensitivity?param=lam&versus=rank&seeds=30&at=20&mu=0.0001", " done")
    x, y, drawn = first_point(page)
    page.mouse.move(x, y)
    page.mouse.down()
    page.wait_for_function(f"{POINTS}.length > {drawn}")
    page.mouse.up()
    visitor.sees("From the Sensitivity page: λ =")
    visitor.reaches(model="dmmc")
