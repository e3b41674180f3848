import re

import pandas as pd
import pytest
from playwright.sync_api import expect

import htla
from tests.support.driver import HTLA, Rounds, serving, walk_through
from tests.support.samples import save, small_rows


@pytest.fixture
def rounds(page, url):
    return Rounds(page, url, seeds=2, strategy="design")


def test_steps_back_a_slider_and_reset(rounds, page):
    expected = htla.run(strategy="design", seeds=2).groupby("round")["accuracy"].mean().tolist()
    curve, _, moved = walk_through(rounds)
    assert curve == pytest.approx(expected)
    expect(page.locator(".st-key-map .point").first).to_be_attached()
    rounds.button(re.compile("Reset$")).click()
    assert rounds.curve(1, faint=True) == moved[:1]


def test_play_runs_to_the_end_and_the_chart_never_blanks(rounds, page):
    rounds.curve(1)
    page.evaluate("""() => {
        window.seen = {frames: 0, blank: 0};
        (function look() {
            seen.frames++;
            seen.blank += !document.querySelector('.st-key-accuracy .point');
            requestAnimationFrame(look);
        })();
    }""")
    rounds.button("Play").click()
    rounds.curve(5)
    expect(rounds.button("Pause")).to_be_disabled()
    seen = page.evaluate("seen")
    assert seen["frames"] > 20
    assert seen["blank"] == 0
    rounds.button("Play").click()  # At the end, it starts again.
    rounds.sees("With 20 translations, Active")
    rounds.curve(5)


def test_step_back_and_play_need_no_server(page, url):
    rounds = Rounds(page, url, seeds=2, round=5)
    whole = rounds.curve(5)
    page.evaluate("WebSocket.prototype.send = () => {}")
    for label, number in ("Back", 4), ("Back", 3), ("Step", 4), (re.compile("^Reset$"), 1):
        rounds.button(label).click()
        assert rounds.curve(number) == whole[:number]
        rounds.sees(f"Up to {20 * number} translations, Active (ours) is on average")
    rounds.button("Play").click()
    rounds.sees("Up to 100 translations")
    assert rounds.curve(5) == whole


def test_play_adds_one_entry_to_the_browsers_history(rounds, page):
    entries = page.evaluate("navigation.currentEntry.index")
    rounds.button("Play").click()
    rounds.reaches(round=5)
    assert page.evaluate("navigation.currentEntry.index") == entries + 1
    page.go_back()
    rounds.sees("Round 1 of 5")


def test_pause_holds_and_downloads_work_every_time_while_playing(page, url):
    rounds, downloads = Rounds(page, url, seeds=2, k=5, strategy="mmd,design"), []
    page.on("download", lambda download: downloads.append(download))
    rounds.more()
    rounds.enter("Rounds", 50)
    rounds.sees("Round 1 of 50")
    rounds.button("Play").click()
    rounds.sees(re.compile(r"Round ([3-9]|\d\d) of 50"))
    # At its worst, a click arrives after the round that it was made in, and twice.
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (message) {
            for (const delay of [3000, 4500]) setTimeout(() => send.call(this, message), delay);
        };
    }""")
    for _ in range(2):
        with page.expect_download() as download:
            rounds.button("Results as CSV").click()
        results = pd.read_csv(download.value.path())
        assert set(results["strategy"]) == {"mmd", "design"}
        assert results["simulated"].all()
    rounds.button("Pause").click()
    expect(rounds.button("Play")).to_be_enabled()
    paused = rounds.number()
    rounds.reaches(round=paused)
    with page.expect_download():
        rounds.button("Results as CSV").click()
    rounds.button("Pin").click()  # A further redraw, by which Play would have moved on.
    page.wait_for_url(re.compile("pin_a="))
    assert rounds.number() == paused
    assert [each.suggested_filename for each in downloads] == ["htla-results.csv"] * 3


def test_leaving_while_playing_keeps_the_settings(rounds, page):
    rounds.slider("Translations a round k").press("ArrowLeft")
    rounds.sees("With 15 translations")
    rounds.button("Play").click()
    rounds.sees(re.compile("Round [2-5] of 5"))
    rounds.go("Corpora")
    rounds.sees("Prettenhofer and Stein")
    expect(page.locator(".st-key-accuracy")).to_have_count(0)
    rounds.go("Active rounds")
    rounds.sees(re.compile(r"With (15|30|45|60|75) translations, Active"))
    rounds.sees("Means of 2 seeds")


def test_a_zero_completion_and_an_empty_pool_get_notices(rounds, page):
    rounds.slider("Translations a round k").press("End")
    rounds.sees("Round 1 of 2")
    rounds.button("Step").click()
    rounds.sees("The pool is empty after round 2")
    rounds.slider("Low-rank strength γ").press("End")
    rounds.sees("no shared space to draw")
    expect(page.locator(".st-key-notices").first).to_contain_text("completion is zero in 4 of 4")
    assert rounds.lines("Active (ours)") == []


def test_mu_the_simulators_controls_and_the_strategies_reach_the_chart(page, url):
    rounds = Rounds(page, url, seeds=2, rounds=1, model="dmmc", strategy="design")
    before = rounds.curve(1)
    rounds.slider("Sparsity μ").press("End")
    rounds.sees("μ from 0 to 0.1")
    assert rounds.curve(1, faint=True) < before
    rounds.slider("Sparsity μ").press("Home")
    rounds.sees("μ from 0.1 to 0")
    assert rounds.curve(1, faint=True) == before

    rounds.choose("Language pair", "Turkish")
    rounds.sees("label Turkish ones")
    turkish = rounds.curve(1)
    rounds.more()
    rounds.slider("Translation noise").press("End")
    assert rounds.curve(1, faint=True) < turkish

    rounds.sees("Choose Random and an active strategy")
    page.get_by_test_id("stSidebar").get_by_text("Random", exact=True).click()
    rounds.sees("Gain in points")


def test_a_table_opens_and_its_markup_stays_text(page, tmp_path):
    rows = [row._replace(label=row.label and f"<b>{row.label}</b>") for row in small_rows()]
    table = save(rows, tmp_path / "*my* :red[table].csv")
    with serving([*HTLA, "--data", table], tmp_path) as url:
        rounds = Rounds(page, f"{url}/?seeds=1")
        rounds.sees("*my* :red[table].csv")
        rounds.sees("<b>food</b>")
        page.get_by_test_id("stDataFrame").first.hover()
        rounds.button("Search").wait_for()
        expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)
