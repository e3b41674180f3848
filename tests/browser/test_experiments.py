"""The Compare methods, Sensitivity and Solvers pages."""

import re
from urllib.parse import urlencode

import pandas as pd
import pytest
from playwright.sync_api import expect

import htla
from htla.experiments.grids import Axis
from htla.models.methods import METHODS, PAPER_METHODS
from htla.reporting.charts.sweep import diagnostics_chart
from tests.support.driver import HTLA, Visitor, serving
from tests.support.samples import save, small_rows


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return save(small_rows(), tmp_path_factory.mktemp("table") / "table.csv")


@pytest.fixture(scope="module")
def url(table):
    with serving([*HTLA, "--data", table], table.parent) as address:
        yield address


@pytest.fixture
def visit(page, url):
    def open_(path, **link):
        page.goto(f"{url}/{path}?{urlencode(link)}")
        visitor = Visitor(page)
        visitor.sees("Documents: 88 labelled")
        return visitor

    return open_


def drawn(visitor, chart, points):
    visitor.page.wait_for_function(
        "([selector, points]) => document.querySelectorAll(selector).length == points",
        arg=[f".st-key-{chart} .scatterlayer .point", points],
    )
    return visitor.traces(chart)


def test_compare_draws_what_the_command_computes_and_marks_hindsight(visit, page, table):
    visitor = visit("compare", seeds=2)
    visitor.sees("All 35 done")
    visitor.sees("Accuracy in % over 2 seeds")
    names = [*PAPER_METHODS, "refined"]
    expected = htla.compare(table, method=names, pairs="20,50,all", seeds=2, cache=False)
    means = expected.groupby(["method", "pairs"])["accuracy"].mean()
    assert drawn(visitor, "comparison", 21) == {
        METHODS[name].title: pytest.approx(means[name].tolist()) for name in names
    }
    visitor.sees(re.compile("With 20 pairs, DMMC is .* points against"))
    visitor.sees("has no figures for this data")
    page.get_by_text("Published figures").click()
    visitor.sees("77.47")

    for name in ("TSL", "DMMC", "OPCA", "Refined (ours)"):
        visitor.press("Methods", name)
    visitor.sees("All 15 done")
    visitor.press("Tuning", "Hindsight")
    visitor.sees("which no user has")
    expect(page.locator(".st-key-comparison").first).to_contain_text("Best in hindsight")


def test_a_study_stops_resumes_and_comes_back_from_the_cache(visit, page):
    def done():
        return int(re.search(r"(\d+) of 427", page.locator(".st-key-status").first.inner_text())[1])

    visitor = visit("compare", seeds=30)
    visitor.sees(re.compile(r"\d\d of 427 done, about \d+ \w+ left"))
    page.locator(".st-key-status").get_by_role("button", name="Stop").click()
    visitor.sees("Stopped with")
    page.wait_for_timeout(1_500)  # The fits that were under way may still end, and are kept.
    with page.expect_download() as download:
        visitor.button("Results as CSV").click()
    rows = len(pd.read_csv(download.value.path()))
    page.wait_for_timeout(1_500)
    with page.expect_download() as download:
        visitor.button("Results as CSV").click()
    assert len(pd.read_csv(download.value.path())) == rows

    stopped = done()
    visitor.button("Resume").click()
    visitor.sees(re.compile(rf"^({'|'.join(map(str, range(stopped + 20, 427)))}) of 427"))
    visitor = visit("compare", seeds=30)
    visitor.sees("of 427 done")
    assert done() >= stopped + 20


def test_a_sweep_says_why_and_a_click_takes_its_setting_to_the_main_page(visit, page, table):
    visitor = visit("sensitivity", seeds=1)
    visitor.press("Pairs", "50")
    page.wait_for_url(re.compile("at=50"))
    visitor.enter("Seeds", 2)
    visitor.sees("All 18 done")
    visitor.sees("Means of 2 seeds")
    expected = htla.sweep(table, param="gamma", pairs=50, seeds=2, cache=False)
    means = expected.groupby("value")[["accuracy", "solution_rank", "sparsity", "mmd"]].mean()
    assert drawn(visitor, "sweep", 9)["DMMC"] == pytest.approx(means["accuracy"].tolist())
    assert list(drawn(visitor, "why", 27).values()) == [
        pytest.approx(means[name].tolist()) for name in means.columns[1:]
    ]

    visitor.click_point("sweep", 5)
    visitor.sees("Round 10 of 10")
    visitor.sees("Means of 2 seeds")
    with page.expect_download() as download:
        visitor.button("Results as CSV").click()
    assert set(pd.read_csv(download.value.path())["gamma"]) == {means.index[5]}
    expect(page.locator(".levels")).to_have_text(
        re.compile(f"With 50 translations: .* Random {means['accuracy'].iloc[5]:.1%}")
    )

    visitor.go("Sensitivity")
    visitor.sees("All 18 done")
    visitor.press("Values", "The paper's")
    visitor.sees("The completion is zero in 4 of 10 fits")
    visitor.sees("The paper uses 10")
    visitor.choose("Parameter", "Language matching")
    page.wait_for_url(re.compile("param=lam"))


def test_a_negligible_rank_or_sparsity_does_not_fill_its_axis(page):
    means = pd.DataFrame({"value": [2, 5], "solution_rank": 1, "sparsity": 0.01, "mmd": 4e-4})
    page.set_content(diagnostics_chart(means, Axis("rank", (2, 5)), simulated=True).to_html())
    expect(page.locator(".ytick text")).to_have_text(["0", "5", "10"])
    expect(page.locator(".y2tick text")).to_have_text(["0%", "50%", "100%"])


@pytest.mark.parametrize("chart", ["sweep", "why"])
def test_a_click_on_a_cell_of_either_heat_map_opens_it_and_back_returns(visit, page, chart):
    visitor = visit("sensitivity", seeds=1, values="paper", param="lam")
    visitor.choose("Heat map against", "Rank cap")
    visitor.sees("All 25 done")
    visitor.press("Beside accuracy", "Language gap MMD²")
    expect(page.locator(".st-key-why .textpoint").first).to_contain_text("e-")
    drawn(visitor, "sweep", 25)
    drawn(visitor, "why", 25)
    cell = page.locator(".st-key-sweep .textpoint").nth(21).text_content()
    before = visitor.history()
    visitor.click_point(chart, 21)
    visitor.sees("From the Sensitivity page: λ = 0.429, rank cap = 50")
    expect(page.locator(".levels")).to_have_text(re.compile(f"With 100 trans.* Random {cell}"))
    visitor.more()
    expect(visitor.slider("Rank cap")).to_have_attribute("aria-valuetext", "50")
    expect(visitor.slider("Language matching")).to_have_attribute("aria-valuetext", "0.429")
    assert visitor.history() == [*before, page.url]
    page.go_back()
    visitor.sees("All 25 done")
    assert visitor.history() == before


def test_the_corpus_and_the_parameters_follow_the_visitor_to_the_solvers(visit, page):
    visitor = visit("", seeds=1)
    visitor.choose("Corpus", "Simulated")
    visitor.sees("label German ones")
    visitor.more()
    visitor.slider("Rank cap").press("Home")
    expect(visitor.slider("Rank cap")).to_have_attribute("aria-valuetext", "2")
    page.wait_for_url(re.compile("rank=2"))
    visitor.go("Solvers")
    visitor.sees("Simulated data")
    visitor.slider("Passes").press("Home")
    visitor.sees("SSGD (paper) ends at F")
    visitor.sees("Give it more passes")
    expect(page.get_by_text("erase every word")).to_have_count(0)
    expect(visitor.slider("Rank cap")).to_have_attribute("aria-valuetext", "2")
    expect(page.locator(".st-key-solvers .scatterlayer .js-line")).to_have_count(2)
    assert all(line[-1] < line[0] for line in visitor.traces("solvers").values())
