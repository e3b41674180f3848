"""Thirty visitors go through every lesson together, over real connections on loopback."""

import asyncio
import os
import random
import tempfile
import time

import numpy as np
import psutil

from benchmarks.report import table, verdicts
from htla.teaching.catalogue import LESSONS
from tests.support.client import connect_client
from tests.support.driver import HTLA, serving

CLASS = 30
READING_SECONDS = 3  # Far less than anyone needs, so that a first class waits for fits.
WINDOW_SECONDS = 2  # A class that is told to press Step does so within this.


async def attend(url: str, number: int, cue: asyncio.Barrier, window: float) -> list[float]:
    """The seconds from each Step to its chart."""
    waits, draw = [], random.Random(number)
    async with connect_client(url, f"lessons?lesson={next(iter(LESSONS))}") as visitor:
        await visitor.open()
        for place, lesson in enumerate(LESSONS.values(), start=1):
            await asyncio.sleep(READING_SECONDS)
            labels = [draw.choice(lesson.choices), *["Step"] * (len(lesson.steps) - 1)]
            for label in labels + ["Next lesson"] * (place < len(LESSONS)):
                await cue.wait()
                await asyncio.sleep(draw.uniform(0, window))
                started = time.perf_counter()
                await visitor.send(visitor.move(1) if label == "Step" else visitor.button(label))
                if label == "Step":
                    waits.append(time.perf_counter() - started)
                    assert visitor.charts
    return waits


def memory(server: psutil.Process) -> float:
    """The gigabytes of the server and its workers, with what they share counted once."""
    processes = server, *server.children(recursive=True)
    return sum(each.memory_full_info().pss for each in processes) / 1e9


async def hold_class(url: str, visitors: int, window: float) -> tuple[np.ndarray, float]:
    """Every Step's seconds, and the server's peak memory in GB. Any error ends the benchmark."""
    (server,), cue, peak = psutil.Process().children(), asyncio.Barrier(visitors), 0
    lessons = asyncio.gather(*(attend(url, number, cue, window) for number in range(visitors)))
    while not lessons.done():
        peak = max(peak, memory(server))
        await asyncio.sleep(2)
    return np.concatenate(await lessons), peak


def main() -> None:
    rows, measured = [], {}
    for visitors in (1, CLASS):
        with tempfile.TemporaryDirectory() as cache:
            os.environ["HTLA_CACHE"] = cache
            with serving(HTLA, cache) as url:
                runs = [("first", WINDOW_SECONDS), ("prepared", WINDOW_SECONDS)]
                for lessons, window in runs + [("prepared", 0)] * (visitors > 1):
                    waits, peak = asyncio.run(hold_class(url, visitors, window))
                    slow = measured[visitors, lessons, window] = np.quantile(waits, 0.95)
                    ratio = slow / measured[1, lessons, WINDOW_SECONDS]
                    times = (f"{1000 * each:,.0f} ms" for each in (np.median(waits), slow))
                    presses = f"within {window} s" if window else "at one instant"
                    rows.append(
                        [visitors, lessons, presses, *times, f"{ratio:.1f}×", f"{peak:.2f} GB"]
                    )
                    measured["peak"] = max(peak, measured.get("peak", 0))
    header = ["Visitors", "Lessons", "Presses", "Median", "95th percentile", "Over one's", "Memory"]
    table("From pressing Step to receiving its chart", header, rows)
    targets = {
        f"a Step's 95th percentile is within 5× of one visitor's, {lessons}": (
            measured[CLASS, lessons, WINDOW_SECONDS] <= 5 * measured[1, lessons, WINDOW_SECONDS]
        )
        for lessons in ("first", "prepared")
    }
    verdicts(targets | {"the server stays under 2 GB": measured["peak"] < 2})


if __name__ == "__main__":
    main()
