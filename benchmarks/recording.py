"""Makes the README's recording: sliders moved on a new server, in real time."""

import io
import time
from base64 import b64decode
from bisect import bisect_right

import numpy as np
from PIL import Image
from playwright.sync_api import Page

from benchmarks.support.report import table
from benchmarks.support.scale import ROOT, Scale, run
from benchmarks.support.server import GAMMA, LAMBDA, Opening, new_page, new_server
from tests.support.driver import Rounds

MOVES = [(GAMMA, 3), (GAMMA, -3), (LAMBDA, -7)]
SIZE, COLOURS, FRAME_SECONDS = (960, 540), 48, 0.2


def frames_of(scale: Scale, page: Page, url: str) -> list[Image.Image]:
    """What the browser showed at even intervals. Recording a video would slow the fits."""
    opening, moments, pictures = Opening.at(scale), [], []
    (rounds := Rounds(page, url, **opening.settings)).sees("Random needs")
    session = page.context.new_cdp_session(page)

    def keep(frame: dict) -> None:
        moments.append(frame["metadata"]["timestamp"])
        pictures.append(b64decode(frame["data"]))
        session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "jpeg", "quality": 95})
    for label, ticks in scale.size(MOVES, MOVES[:1]):
        page.wait_for_timeout(scale.size(1_500, 0))
        rounds.drag(label, ticks)
        page.wait_for_timeout(1_000)
        rounds.curve(opening.rounds, faint=True)
    page.wait_for_timeout(scale.size(2_500, 0))
    session.send("Page.stopScreencast")
    times = np.arange(moments[0], time.time(), FRAME_SECONDS)
    shown = (pictures[bisect_right(moments, moment) - 1] for moment in times)
    return [Image.open(io.BytesIO(picture)).resize(SIZE) for picture in shown]


def recording(scale: Scale) -> None:
    with new_server(scale) as url, new_page(scale) as page:
        frames = frames_of(scale, page, url)
    # With one palette, a frame stores only what changed.
    palette = frames[-1].quantize(COLOURS, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    path = scale.output(ROOT / "docs/dashboard.gif")
    first.save(path, save_all=True, append_images=rest, duration=1_000 * FRAME_SECONDS, loop=0)
    row = [path.name, f"{len(frames) * FRAME_SECONDS:.1f}", path.stat().st_size // 1_000]
    table("The recording", ["File", "Seconds", "kB"], [row])


if __name__ == "__main__":
    run(__doc__, recording)
