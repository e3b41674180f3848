"""English to Javanese in a real browser: five rounds, Back, and a slider."""

import argparse
import shutil

from playwright.sync_api import expect, sync_playwright

from benchmarks.report import table
from tests.driver import HTLA, Rounds, serving, walk_through

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--screenshot", help="where to save a picture of round 5")
    picture = parser.parse_args().screenshot
    expect.set_options(timeout=180_000)
    with (
        serving([*HTLA, "--data", "nusax:english-javanese"], folder=None) as url,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 826})
        page.set_default_timeout(180_000)
        curves = walk_through(Rounds(page, url))
        if picture:
            rounds = Rounds(page, url)
            rounds.button("Play").click()
            rounds.curve(5)
            page.mouse.move(0, 0)
            page.wait_for_timeout(2_000)
            page.screenshot(path=picture)
    steps = ["Step to round 5", "Back", "λ slider to 0"]
    table(
        "Active (ours), as drawn on the page",
        ["After", "Mean accuracy in %, by round"],
        [[s, " ".join(f"{100 * a:.1f}" for a in c)] for s, c in zip(steps, curves, strict=True)],
    )
