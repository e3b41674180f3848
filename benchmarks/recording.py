"""The README's recording: sliders moved on a cold server, on English to Javanese, in real time."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from base64 import b64decode
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.tasks import JAVANESE
from tests.support.driver import HTLA, Rounds, serving

_GIF = "fps=5,scale=960:-1,split[a][b];[a]palettegen=48[p];[b][p]paletteuse=dither=none"


def perform(rounds: Rounds) -> None:
    for label, ticks in (
        ("Low-rank strength γ", 3),
        ("Low-rank strength γ", -3),
        ("Language matching λ", -7),
    ):
        rounds.page.wait_for_timeout(1_500)
        rounds.drag(label, ticks)
        rounds.page.wait_for_timeout(1_000)
        rounds.curve(12, faint=True)
    rounds.page.wait_for_timeout(2_500)


def record(page: Page, url: str, folder: Path) -> Path:
    """The frames that the browser drew, as a list for ffmpeg. A video would slow the fits."""
    (rounds := Rounds(page, url)).sees("Random needs")
    frames, session = [], page.context.new_cdp_session(page)

    def keep(frame: dict) -> None:
        frames.append((frame["metadata"]["timestamp"], frame["data"]))
        session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "jpeg", "quality": 95})
    perform(rounds)
    session.send("Page.stopScreencast")
    lines, ends = [], [moment for moment, _ in frames[1:]] + [time.time()]
    for number, ((start, picture), end) in enumerate(zip(frames, ends, strict=True)):
        (folder / f"{number}.jpg").write_bytes(b64decode(picture))
        lines += [f"file {number}.jpg", f"duration {end - start}"]
    (listing := folder / "frames.txt").write_text("\n".join([*lines, lines[-2]]), encoding="utf-8")
    return listing


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gif", help="where to save it")
    gif = parser.parse_args().gif
    with tempfile.TemporaryDirectory() as os.environ["HTLA_CACHE"], sync_playwright() as playwright:
        with serving([*HTLA, "--data", JAVANESE], folder=None) as url:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            listing = record(page, url, Path(os.environ["HTLA_CACHE"]))
        source = "-f", "concat", "-i", listing
        subprocess.run(["ffmpeg", "-v", "error", "-y", *source, "-vf", _GIF, gif], check=True)
