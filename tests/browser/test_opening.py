"""The first screen, with and without the data folder."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

import htla
from htla.analysis.intervals import format_points
from htla.dashboard.state.comparison import DWELL_SECONDS
from htla.datasets.words import gatitos
from tests.support.driver import HTLA, Rounds, serving

SMALL = {"model": "dmmc", "k": 5, "rounds": 4, "round": 4, "seeds": 3}
SLIDERS = "Translations a round k", "Low-rank strength γ", "Sparsity μ", "Language matching λ"


def last_accuracies(strategy, **changes):
    options = {name: value for name, value in SMALL.items() if name != "round"} | changes
    return htla.run(strategy=strategy, **options).query("round == 4")["accuracy"].to_numpy()


def paired(after, before):
    low, high = map(format_points, stats.ttest_rel(after, before).confidence_interval())
    return f"{format_points(np.mean(after - before))} points (95% interval {low} to {high}"


def check_first_screen(page, url):
    page.set_viewport_size({"width": 1280, "height": 720})
    rounds = Rounds(page, url)
    rounds.reaches(model="dmmc", k=5, rounds=12, round=12)
    rounds.sees("Round 12 of 12")
    rounds.sees("over 10 seeds")
    headline = page.locator(".headline").inner_text()
    assert re.fullmatch(
        r"Up to 60 translations, \D+ on average \d+\.\d points \D+ Random.*\.", headline
    )
    rounds.sees(re.compile("This is the paper's model. With the same 60 translations"))
    for part in (
        page.get_by_role("combobox", name="Language pair"),
        *(page.get_by_test_id("stSlider").filter(has_text=label) for label in SLIDERS),
        page.get_by_text("More", exact=True),
        page.locator(".player"),
        rounds.button("Play"),
    ):
        expect(part.first).to_be_in_viewport(ratio=0.99)
    for later in ("Gain in points", "Use the refined model", "Macro-F1"):
        expect(page.get_by_text(later).first).not_to_be_in_viewport()
    expect(rounds.slider("Rank cap")).to_be_hidden()
    expect(page.get_by_text(re.compile(r"^\d+ more$"))).to_be_hidden()
    return rounds


def test_the_first_screen_and_a_download_with_no_data_and_no_network(page, url):
    rounds = check_first_screen(page, url)
    expect(page.locator(".st-key-accuracy").first).to_contain_text("Simulated data")
    rounds.choose("Corpus", "Webis-CLS-10")
    rounds.sees("is not on this computer yet")
    rounds.button("Download English to German").click()
    rounds.sees("cls-acl10-processed.tar.gz yourself and save it as")


def test_it_opens_on_a_real_pair_with_a_dictionary(page, real, tmp_path):
    real(spec := "nusax:english-acehnese")
    if not gatitos.on_disk_for(spec):
        pytest.skip("GATITOS is not under HTLA_DATA")
    with serving(HTLA, tmp_path) as url:
        rounds = check_first_screen(page, url)
        rounds.sees("NusaX, English to Acehnese")
        rounds.sees("Winata et al. (2023). Terms: CC BY-SA 4.0")
        expect(page.get_by_text("Simulated data")).to_have_count(0)


def test_the_data_fills_an_axis_that_holds_still(page, url):
    def axis():
        return page.evaluate(
            "document.querySelector('.st-key-accuracy .js-plotly-plot').layout.yaxis.range"
        )

    rounds = Rounds(page, url, **SMALL)
    rounds.sees("Random needs")
    for note in ("↑ Whole pool translated", "Always the commonest class"):
        expect(page.locator(".st-key-accuracy").first).to_contain_text(note)
    curves, whole = rounds.traces("accuracy"), axis()
    assert list(curves) == ["Random", "Active (paper)", "Active (ours)"]
    assert np.ptp(list(curves.values())) >= 0.6 * np.ptp(whole)
    for number in (3, 2, 1):
        rounds.button("Back").click()
        assert rounds.curve(number) == curves["Active (ours)"][:number]
        assert axis() == whole


def test_a_slider_and_the_other_model_get_a_sentence_with_a_paired_interval(page, url):
    rounds, design = Rounds(page, url, **SMALL), last_accuracies("design")
    refined = last_accuracies("design", model="refined")
    model, change = page.locator(".st-key-model"), page.locator(".change")
    expect(model).to_contain_text(f"is {refined.mean():.1%} accurate: {paired(refined, design)}")

    rounds.slider("Language matching λ").press("Home")
    expect(change).to_contain_text("λ from 1 to 0")
    for name, title in {"design": "Active (ours)", "random": "Random"}.items():
        effect = paired(last_accuracies(name, lam=0), last_accuracies(name))
        expect(change).to_contain_text(f"{title} {effect}")

    page.go_back()
    rounds.reaches(lam=None)
    expect(change).to_contain_text("λ from 0 to 1")
    rounds.button("Use the refined model").click()
    expect(model).to_contain_text("γ, μ and λ matter less here")
    assert rounds.curve(4, faint=True)[-1] == pytest.approx(refined.mean())


def test_a_pin_stays_the_comparison_and_travels_in_a_link(page, url):
    rounds, change = Rounds(page, url, **SMALL), page.locator(".change")
    pinned = rounds.curve(4)
    rounds.button("Pin").dblclick()
    rounds.reaches(pin_a="k:5,model:dmmc")
    for key, lam in {"Home": 0, "ArrowRight": 0.001}.items():
        rounds.slider("Language matching λ").press(key)
        expect(change).to_contain_text(f"λ from 1 to {lam}")
        page.wait_for_timeout(1_000 * DWELL_SECONDS)  # Sooner, and the slider only passed through.
    assert pinned in rounds.lines("Pinned setting")
    rounds.button("Unpin").click()
    expect(change).to_contain_text("λ from 0 to 0.001")

    page.goto(f"{url}/?seeds=3&rounds=4&round=4&pin_a=k:5,model:dmmc&k=5&lam=0&model=dmmc")
    effect = paired(last_accuracies("design", lam=0), last_accuracies("design"))
    expect(change).to_contain_text(f"With 20 translations: Active (ours) {effect}")
