"""The explorer file: from the command and from the page, offline, and on a phone."""

import pytest
from playwright.sync_api import expect

import htla
from htla import datasets
from htla.cli import main
from htla.compute.splits import Splits
from htla.experiments.grids import gamma_ticks
from tests.support.driver import Rounds, Visitor
from tests.support.samples import save, small_rows

RUN = {"model": "dmmc", "strategy": "random,design", "k": 10, "rounds": 3, "seeds": 2, "rank": 20}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return save(small_rows(), tmp_path_factory.mktemp("explorer") / "table.csv")


@pytest.fixture(scope="module")
def file(table):
    flags = [f"--{name}={value}" for name, value in RUN.items()]
    assert main(["run", f"--data={table}", *flags, f"--explore={table.parent / 'x.html'}"]) == 0
    return table.parent / "x.html"


def drawn(page, name="Active (ours)"):
    script = "(chart, name) => chart.data.find(trace => trace.name == name).y"
    return pytest.approx(page.locator("#chart").evaluate(script, name), abs=1e-5)


def test_each_slider_shows_what_the_library_computes_with_no_network(page, file, table):
    def computed(**changed):
        records = htla.run(table, **RUN | changed | {"strategy": "design"})
        return records.groupby("round")["accuracy"].mean().tolist()

    page.context.set_offline(True)
    page.goto(file.as_uri())
    visitor, chosen = Visitor(page), computed()
    assert drawn(page) == chosen
    visitor.sees("Up to 30 translations, Active (ours) is on average")
    visitor.sees("95% interval")
    visitor.sees("Your own table.")
    for symbol, name, key in (("γ", "gamma", "Home"), ("μ", "mu", "End"), ("λ", "lam", "Home")):
        slider = visitor.slider(symbol)
        slider.press(key)
        value = slider.get_attribute("aria-valuetext")
        assert drawn(page) == computed(**{name: float(value)}) != chosen
        visitor.sees(f"{symbol} = {value} against the chosen setting")
    expect(visitor.slider("μ")).to_have_attribute("aria-valuetext", "0")

    visitor.slider("Round").press("ArrowLeft")
    assert drawn(page) == computed(lam=0)[:2]
    visitor.sees("Up to 20 translations")
    page.get_by_role("button", name="Reset").click()
    expect(visitor.slider("λ")).to_have_attribute("aria-valuetext", "1")
    assert drawn(page) == chosen


def test_on_a_phone_the_sliders_are_in_sight_of_the_chart_and_a_swipe_scrolls(phone, file):
    phone.goto(file.as_uri())
    visitor = Visitor(phone)
    for part in (phone.locator("#chart"), visitor.slider("γ"), visitor.slider("Round")):
        expect(part).to_be_in_viewport(ratio=1)
    assert phone.evaluate("document.documentElement.scrollWidth") == 390
    visitor.slider("λ").tap(position={"x": 4, "y": 12})
    expect(visitor.slider("λ")).to_have_attribute("aria-valuetext", "0")
    assert visitor.swipe_up(phone.locator(".nsewdrag")) > 50


def test_one_click_computes_the_file_of_the_chart_on_show_even_if_the_page_is_left(
    page, url, tmp_path
):
    link = "seeds=1&rounds=1&strategy=design&model=dmmc&rank=10&metric=macro_f1"
    rounds = Rounds(page, f"{url}/?{link}")
    expect(rounds.button("Report")).to_be_enabled()
    sentence, gamma, ticks = page.locator(".headline").inner_text(), rounds.slider("γ"), set()
    with page.expect_download() as download:
        rounds.button("Explorer file").click()
        rounds.button("Cancel").wait_for()
        rounds.go("Lessons")
    download.value.save_as(file := tmp_path / "explorer.html")
    page.goto(file.as_uri())
    assert "macro-F1" in sentence
    rounds.sees(sentence)
    rounds.sees("Simulated data")
    for key in ("Home", "ArrowRight", "End", "ArrowLeft"):
        gamma.press(key)
        ticks.add(float(gamma.get_attribute("aria-valuetext")))
    spectrum = Splits(datasets.load("sim:en-de"))[0].featurized.spectrum
    assert len(ticks) == 4 and ticks <= set(gamma_ticks(spectrum))
