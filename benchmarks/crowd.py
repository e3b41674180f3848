"""The main page under load, over real connections on loopback: fairness, a crowd, and memory."""

import argparse
import asyncio
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from itertools import count

import numpy as np
import psutil

from benchmarks.classroom import memory
from benchmarks.report import table, verdicts
from tests.support.client import Client, connect_client
from tests.support.driver import HTLA, serving

OPENING = "?model=dmmc&k=5&rounds=12&round=12"
HEAVY = {
    "μ = 1e-3, rank cap 300": "?mu=0.001&gamma=0.01&rank=300&seeds=30",
    "CLS books, μ = 1e-4": "?data=cls:books-de&mu=0.0001",
}
REPEATS, SETTINGS = 9, 400
_numbers = count(1)


def own_setting() -> str:
    """The opening, at a λ that nobody has had."""
    return f"{OPENING}&lam={1 + next(_numbers) / 1_000}"


async def first_result(visitor: Client) -> float:
    """The seconds from opening the page to receiving a point of Active (ours)."""
    started = time.perf_counter()
    await visitor.open()
    while not any("Active (ours)" in chart.spec for chart in visitor.showing("plotly_chart")):
        await visitor.tick()
    return visitor.first_seen("Active (ours)") - started


async def newcomer(url: str) -> float:
    async with connect_client(url, own_setting()) as visitor:
        return await first_result(visitor)


async def keep_ticking(visitor: Client) -> None:
    await visitor.open()
    await visitor.settle()


async def fairness(url: str) -> dict[str, float]:
    async def median_wait() -> float:
        waits = []
        for _ in range(REPEATS):
            await asyncio.sleep(1)
            waits.append(await newcomer(url))
        return float(np.median(waits))

    await median_wait()  # So that the idle server, too, has read its corpus.
    waits = {"Nobody": await median_wait()}
    for name, link in HEAVY.items():
        async with AsyncExitStack() as stack:
            for lam in (1, 2):
                other = await stack.enter_async_context(connect_client(url, f"{link}&lam={lam}"))
                stack.callback(asyncio.create_task(keep_ticking(other)).cancel)
            await asyncio.sleep(15)
            waits[f"Two runs at {name}"] = await median_wait()
    return waits


async def crowd(url: str, links: list[str]) -> list[list[float]]:
    """Visitors arrive at one instant and stay. Each one's first result, and then their Back."""
    everybody = asyncio.Barrier(len(links))

    async def visit(place: int, link: str) -> list[float]:
        async with connect_client(url, link) as visitor:
            first = await first_result(visitor)
            await everybody.wait()
            await asyncio.sleep(5 * place / len(links))
            visitor.arrivals.clear()
            started = time.perf_counter()
            await visitor.move(-1)
            back = visitor.first_seen("Active (ours)") - started
            await everybody.wait()
            return [first, back]

    return await asyncio.gather(*(visit(*each) for each in enumerate(links)))


async def memory_over_settings(url: str, server: psutil.Process) -> list[float]:
    """Gigabytes after every fifty settings, each computed to its end for a new visitor."""

    async def visit(number: int) -> None:
        noise = f"&data=sim:en-de&noise={number / 1_000}" * (number % 10 == 0)
        link = f"{own_setting()}&seeds=1&rounds=4&strategy=design{noise}"
        async with connect_client(url, link) as visitor:
            await keep_ticking(visitor)

    sizes = []
    for first in range(0, SETTINGS, 5):
        await asyncio.gather(*map(visit, range(first, first + 5)))
        if (first + 5) % 50 == 0:
            sizes.append(memory(server))
    return sizes


@contextmanager
def new_server() -> Iterator[tuple[str, psutil.Process]]:
    with tempfile.TemporaryDirectory() as os.environ["HTLA_CACHE"], serving(HTLA, None) as url:
        yield url, psutil.Process().children()[-1]


def measure_fairness() -> dict[str, bool]:
    with new_server() as (url, _):
        waits = asyncio.run(fairness(url))
    ratios = {name: wait / waits["Nobody"] for name, wait in waits.items()}
    rows = [[name, f"{waits[name]:.2f} s", f"{ratio:.1f}×"] for name, ratio in ratios.items()]
    table(f"A newcomer's first result, median of {REPEATS}", ["Beside", "Wait", "Over idle"], rows)
    return {"a newcomer waits at most 3× as long as on an idle server": max(ratios.values()) <= 3}


def measure_crowd() -> dict[str, bool]:
    async def rehearse(url: str) -> None:
        async with connect_client(url, OPENING) as visitor:
            await keep_ticking(visitor)

    rows = []
    with new_server() as (url, server):
        asyncio.run(rehearse(url))
        for size, own in (1, False), (30, False), (1, True), (15, True), (30, True):
            waits = asyncio.run(
                crowd(url, [own_setting() if own else OPENING for _ in range(size)])
            )
            cells = [
                f"{np.median(each):.2f} s, {max(each):.2f} s" for each in zip(*waits, strict=True)
            ]
            rows.append(
                [size, "Their own" if own else "Rehearsed", *cells, f"{memory(server):.2f} GB"]
            )
    header = ["Visitors", "Settings", "First result", "Back", "Memory"]
    table("The median and the longest wait", header, rows)
    return {}


def measure_memory() -> dict[str, bool]:
    with new_server() as (url, server):
        sizes = asyncio.run(memory_over_settings(url, server))
    counts = [str(number) for number in range(50, SETTINGS + 1, 50)]
    table("GB in all the processes, by settings seen", counts, [[f"{size:.2f}" for size in sizes]])
    return {"the second half of the settings adds under 10%": sizes[-1] < 1.1 * sizes[3]}


if __name__ == "__main__":
    parts = {"fairness": measure_fairness, "crowd": measure_crowd, "memory": measure_memory}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    verdicts({k: v for name in ([only] if only else parts) for k, v in parts[name]().items()})
