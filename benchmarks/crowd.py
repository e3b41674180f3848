"""The main page under load, over real connections on loopback: fairness, a crowd, and memory."""

import argparse
import asyncio
import json
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from streamlit.proto.AutoRerun_pb2 import AutoRerun
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets import ConnectionClosed

from benchmarks.classroom import CLASS, memory
from benchmarks.release import RELEASE, ROOT, environment, released
from benchmarks.report import table, verdicts
from htla.dashboard.runtime.demand import ABANDONED_SECONDS
from tests.support.client import Client, connect_client
from tests.support.driver import HTLA, serving

OPENING = "?model=dmmc&k=5&rounds=12&round=12"
HEAVY = {
    "μ = 1e-3, rank cap 300": "?mu=0.001&gamma=0.01&rank=300&seeds=30",
    "CLS books, μ = 1e-4": "?data=cls:books-de&mu=0.0001",
}
ROUNDS, REPEATS = 12, 3
SETTINGS = range(150, 1_201, 150)  # Where memory is read. The caches are full after about 500.
WAITS = "First point", "Whole curve", "Redraw"
_numbers = count(1)


def own_setting() -> str:
    """The opening, at a λ that nobody has had."""
    return f"{OPENING}&lam={1 + next(_numbers) / 1_000}"


class Watcher(Client):
    """It reads the release's chart too, and keeps its timer as a browser would."""

    points = 0  # Of Active (ours).
    _timer: asyncio.Task | None = None

    def take(self, message: ForwardMsg) -> None:
        super().take(message)
        if message.HasField("navigation") and self._timer:
            self._timer.cancel()
        elif message.HasField("auto_rerun"):
            self._timer = asyncio.create_task(self._tick(message.auto_rerun))
        element = message.delta.new_element
        is_ours = '"figure":' in element.bidi_component.json
        figure = (
            json.loads(element.bidi_component.json)["figure"]
            if is_ours
            else element.plotly_chart.spec
        )
        for line in json.loads(figure)["data"] if figure else ():
            if line.get("name") == "Active (ours)":
                self.points = len(line["y"])

    async def _tick(self, timer: AutoRerun) -> None:
        with suppress(ConnectionClosed):
            while True:
                await asyncio.sleep(timer.interval)
                await self.start(fragment_id=timer.fragment_id, is_auto_rerun=True)


watch = partial(connect_client, kind=Watcher)


async def waits_for(visitor: Watcher, *points: int) -> list[float]:
    """The seconds from asking for the page to receiving so many points of Active (ours)."""
    started, seconds, visitor.points = time.perf_counter(), [], 0
    await visitor.start()
    for least in points:
        await visitor.until(lambda least=least: visitor.points >= least)
        seconds.append(time.perf_counter() - started)
    return seconds


async def newcomer(url: str) -> float:
    async with watch(url, own_setting()) as visitor:
        return (await waits_for(visitor, ROUNDS))[0]


async def stay(visitor: Watcher) -> None:
    await visitor.until(lambda: False)


async def fairness(url: str) -> dict[str, float]:
    async def longest_wait() -> float:
        waits = []
        for _ in range(REPEATS):
            await asyncio.sleep(ABANDONED_SECONDS + 3)  # So that the others have every core again.
            waits.append(await newcomer(url))
        return max(waits)

    await newcomer(url)  # So that the idle server, too, has read its corpus.
    waits = {"Nobody": await longest_wait()}
    for name, link in HEAVY.items():
        async with AsyncExitStack() as stack:
            for lam in (1, 2):
                other = await stack.enter_async_context(watch(url, f"{link}&lam={lam}"))
                await other.start()
                stack.callback(asyncio.create_task(stay(other)).cancel)
            waits[f"Two runs at {name}"] = await longest_wait()
    return waits


async def crowd(url: str, links: list[str]) -> list[list[float]]:
    """Visitors arrive at one instant. Each waits for a point, a whole curve, and then a redraw."""
    everybody = asyncio.Barrier(len(links))

    async def visit(place: int, link: str) -> list[float]:
        async with watch(url, link) as visitor:
            waits = await waits_for(visitor, 1, ROUNDS)
            staying = asyncio.create_task(stay(visitor))
            await everybody.wait()
            await asyncio.sleep(5 * place / len(links))
            staying.cancel()
            await asyncio.wait([staying])
            waits += await waits_for(visitor, ROUNDS)
            staying = asyncio.create_task(stay(visitor))
            await everybody.wait()
            staying.cancel()
            return waits

    return await asyncio.gather(*(visit(*each) for each in enumerate(links)))


async def memory_over_settings(url: str, server: psutil.Process) -> list[float]:
    """Gigabytes after so many settings, each computed to its end for a new visitor."""

    async def visit(number: int) -> None:
        noise = f"&data=sim:en-de&noise={number / 1_000}" * (number % 10 == 0)
        link = f"{own_setting()}&seeds=1&rounds=4&strategy=design{noise}"
        async with connect_client(url, link) as visitor:
            await visitor.open()

    sizes = []
    for first in range(0, SETTINGS[-1], 5):
        await asyncio.gather(*map(visit, range(first, first + 5)))
        if first + 5 in SETTINGS:
            sizes.append(memory(server))
    return sizes


@contextmanager
def new_server(folder: Path = ROOT) -> Iterator[tuple[str, psutil.Process]]:
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, environment(folder), HTLA_CACHE=cache),
        serving(HTLA, folder) as url,
    ):
        yield url, psutil.Process().children()[-1]


def measure_fairness() -> dict[str, bool]:
    with released() as release:
        waits = []
        for folder in (ROOT, release):
            with new_server(folder) as (url, _):
                waits.append(asyncio.run(fairness(url)))
    now, then = waits
    rows = [[name, f"{now[name]:.2f} s", f"{then[name]:.2f} s"] for name in now]
    table(f"A newcomer's first whole curve, longest of {REPEATS}", ["Beside", "Now", RELEASE], rows)
    return {f"a newcomer waits no longer beside: {name}": now[name] <= then[name] for name in now}


def measure_crowd() -> dict[str, bool]:
    async def rehearse(url: str) -> None:
        async with watch(url, OPENING) as visitor:
            await visitor.start()
            await visitor.until(
                lambda: any("Random needs" in e.markdown.body for e in visitor.seen[-3:])
            )

    rows, medians = [], {}
    with released() as release:
        for version, folder in ("Now", ROOT), (RELEASE, release):
            with new_server(folder) as (url, server):
                asyncio.run(rehearse(url))
                for settings, link in ("Rehearsed", lambda: OPENING), ("Their own", own_setting):
                    waits = np.array(asyncio.run(crowd(url, [link() for _ in range(CLASS)])))
                    medians[version, settings] = np.median(waits, axis=0)
                    cells = [f"{np.median(each):.2f} s, {max(each):.2f} s" for each in waits.T]
                    rows.append([settings, version, *cells, f"{memory(server):.2f} GB"])
    header = ["Settings", "Version", *WAITS, "Memory"]
    table(f"The median and the longest wait of {CLASS} visitors", header, sorted(rows))
    return {
        f"{settings}: {wait} is no later": ours <= theirs
        for settings in ("Rehearsed", "Their own")
        for wait, ours, theirs in zip(
            WAITS, medians["Now", settings], medians[RELEASE, settings], strict=True
        )
    }


def measure_memory() -> dict[str, bool]:
    with new_server() as (url, server):
        sizes = asyncio.run(memory_over_settings(url, server))
    counts = [str(number) for number in SETTINGS]
    table("GB in all the processes, by settings seen", counts, [[f"{size:.2f}" for size in sizes]])
    return {"the second half of the settings adds under 10%": sizes[-1] < 1.1 * sizes[3]}


if __name__ == "__main__":
    parts = {"fairness": measure_fairness, "crowd": measure_crowd, "memory": measure_memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    verdicts({k: v for name in ([only] if only else parts) for k, v in parts[name]().items()})
